"""A data frame, an array or a list of dicts as a table in the house style."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

from generator.exhibits import Cell, Column, Table
from generator.outputs.files import to_csv
from generator.outputs.scalars import scalar
from generator.text import say
from generator.worker.excerpts import excerpt_of, plain, row_count
from generator.worker.inspecting import is_frame, is_pandas

GAP = "…"  # stands for the rows or columns that are left out
MOST_ROWS, MOST_COLUMNS = 2000, 500  # that a page can bear, whatever pandas' options allow
MAX_DECIMALS = 6
PANDAS_PRECISION, PANDAS_TEXT, PANDAS_COLUMNS = 6, 50, 20  # the options' defaults


@dataclass(frozen=True)
class Limits:
    """How much of a table shows."""

    rows: int = 60
    cut_rows: int = 20  # what a longer one keeps, half from each end
    columns: int = 40
    characters: int | None = 200  # in a cell


def to_table(value: Any, offers_whole: bool = False, is_displayed: bool = False) -> Table:
    """A long or wide table shows both ends, and says so. Its CSV is whole only if asked for.

    A frame that a cell displays keeps its row numbers and its objects' text, as in Jupyter.
    """
    limits = _pandas_limits(is_displayed) if is_pandas(value) else Limits()
    length = row_count(value)
    top, bottom = _ends(length, limits.rows, limits.cut_rows)
    excerpt = excerpt_of(value, top, bottom, is_displayed, numbered=is_displayed or top < length)
    labels, width = excerpt.labels, len(excerpt.headings) - excerpt.labels
    left, right = _ends(width, limits.columns, limits.columns)
    kept = [*range(labels + left), *range(labels + width - right, labels + width)]

    write = str if is_frame(value) else plain
    rows = [[_cell(row[index], write, limits.characters) for index in kept] for row in excerpt.rows]
    has_own_format = is_pandas(value) and _has_own_format()
    columns = []
    for place, index in enumerate(kept):
        heading, group = excerpt.headings[index]
        column = Column(heading, group, digits=4, decimals=_decimals(row[place] for row in rows))
        if has_own_format and index >= labels:
            texts = _as_pandas_writes(excerpt.frame.iloc[:, [index - labels]])
            if top < length:
                texts.insert(top, GAP)
            column = replace(column, texts=tuple(texts))
        columns.append(column)

    notes = []
    if top < length:
        rows.insert(top, [GAP] * len(kept))
        notes.append(say("{} of {} rows.", f"{top + bottom:,}", f"{length:,}"))
    if left < width:
        columns.insert(labels + left, Column(GAP))
        for row in rows:
            row.insert(labels + left, GAP)
        notes.append(say("{} of {} columns.", f"{left + right:,}", f"{width:,}"))
    whole = _whole_csv(value, write, is_displayed) if notes and offers_whole else None
    return Table(columns, rows, " ".join(notes), whole=whole)


def _pandas_limits(is_displayed: bool) -> Limits:
    options = sys.modules["pandas"].options.display
    rows = Limits.rows if options.max_rows == 0 else options.max_rows  # 0 is a terminal's size
    rows = min(rows or MOST_ROWS, MOST_ROWS)
    cut_rows = min(options.min_rows or rows, rows) if options.max_rows else rows
    columns = min(options.max_columns or MOST_COLUMNS, MOST_COLUMNS)
    if options.max_columns == 0 or (columns == PANDAS_COLUMNS and not is_displayed):
        columns = Limits.columns
    characters = Limits.characters if options.max_colwidth == PANDAS_TEXT else options.max_colwidth
    return Limits(rows, cut_rows, columns, characters)


def _has_own_format() -> bool:
    options = sys.modules["pandas"].options.display
    return options.float_format is not None or options.precision != PANDAS_PRECISION


def _as_pandas_writes(column: Any) -> list[str]:
    lines = column.to_string(index=False, header=False).split("\n") if len(column) else []
    return [line.strip() for line in lines]


def _ends(count: int, most: int, cut: int) -> tuple[int, int]:
    """How many to keep from the start, and how many from the end."""
    return (count, 0) if count <= most else (max(cut // 2, 1), cut // 2)


def _whole_csv(value: Any, write: Callable[[Any], str], is_displayed: bool) -> bytes:
    whole = excerpt_of(value, row_count(value), 0, is_displayed, numbered=False)
    names = [f"{heading.group} {heading.text}".strip() for heading in whole.headings]
    return to_csv([names, *([_cell(cell, write, None) for cell in row] for row in whole.rows)])


def _cell(value: Any, write: Callable[[Any], str], limit: int | None) -> Cell:
    """`write` gives the text of anything but a scalar."""
    cell: Cell = scalar(value, otherwise=write)
    if isinstance(cell, bool):
        return str(cell)
    if isinstance(cell, str) and limit and len(cell) > limit:
        return cell[:limit] + "…"
    return cell


def _decimals(cells: Iterable[Cell]) -> int | None:
    """All that a rounded column has, and otherwise enough for four digits of its least number."""
    numbers = [c for c in cells if isinstance(c, (int, float)) and c and math.isfinite(c)]
    if not any(isinstance(number, float) for number in numbers) or max(map(abs, numbers)) >= 1e12:
        return None
    for decimals in range(MAX_DECIMALS + 1):
        if all(math.isclose(round(n, decimals), n, rel_tol=1e-13) for n in numbers):
            return decimals
    needed = 3 - math.floor(math.log10(min(map(abs, numbers))))
    if needed > MAX_DECIMALS + 1:
        return None
    # An accuracy of 0.99999 must not read as perfect.
    gaps = (abs(abs(number) - 1) for number in numbers)
    least_gap = min((gap for gap in gaps if gap >= 0.5 * 10**-MAX_DECIMALS), default=1)
    to_show_gap = math.ceil(-math.log10(2 * least_gap))
    return min(max(needed, to_show_gap, 2), MAX_DECIMALS)
