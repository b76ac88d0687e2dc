"""A data frame, an array or a list of dicts as a table in the house style."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from generator.exhibits import Cell, Column, Table
from generator.outputs.files import to_csv
from generator.outputs.scalars import scalar
from generator.text import say

GAP = "…"  # stands for the rows or columns that are left out
MOST_ROWS, MOST_COLUMNS = 2000, 500  # that a page can bear, whatever pandas' options allow
MAX_DECIMALS = 6
PANDAS_PRECISION, PANDAS_TEXT, PANDAS_COLUMNS = 6, 50, 20  # the options' defaults

Heading = tuple[str, str]  # its group, and its own words


@dataclass(frozen=True)
class Limits:
    """How much of a table shows."""

    rows: int = 60
    cut_rows: int = 20  # what a longer one keeps, half from each end
    columns: int = 40
    characters: int | None = 200  # in a cell


@dataclass(frozen=True)
class Excerpt:
    headings: list[Heading]
    rows: list[Sequence[Any]]
    labels: int = 0  # how many of the first columns hold the rows' labels


def is_frame(value: Any) -> bool:
    """Whether it is a frame or a column of pandas, Polars or the like, already computed."""
    library = type(value).__module__.partition(".")[0]
    is_eager = type(value).__name__ in ("DataFrame", "Series", "Table", "GeoDataFrame")
    return is_eager and library in ("pandas", "geopandas", "polars", "pyarrow", "modin")


def is_tabular(value: Any) -> bool:
    if type(value).__module__ == "numpy":
        return getattr(value, "ndim", 0) in (1, 2)
    if isinstance(value, (list, tuple)) and value:
        return all(isinstance(row, (dict, list, tuple)) for row in value[: Limits.rows])
    return is_frame(value) or (isinstance(value, dict) and bool(value))


def to_table(value: Any, offers_whole: bool = False, is_displayed: bool = False) -> Table:
    """A long or wide table shows both ends, and says so. Its CSV is whole only if asked for.

    A frame that a cell displays keeps its row numbers, as in Jupyter.
    """
    is_pandas = hasattr(value, "iloc")
    limits = _pandas_limits(is_displayed) if is_pandas else Limits()
    length = _length(value)
    top, bottom = _ends(length, limits.rows, limits.cut_rows)
    excerpt = _excerpt(value, top, bottom, keeps_numbers=is_displayed or top < length)
    labels, width = excerpt.labels, len(excerpt.headings) - excerpt.labels
    left, right = _ends(width, limits.columns, limits.columns)
    kept = _positions(labels + width, labels + left, right)

    rows = [[_cell(row[index], limits.characters) for index in kept] for row in excerpt.rows]
    columns = []
    for place, index in enumerate(kept):
        group, heading = excerpt.headings[index]
        column = Column(heading, group, digits=4, decimals=_decimals(row[place] for row in rows))
        if is_pandas and index >= labels and _has_own_format():
            texts = _as_pandas_writes(value, _positions(length, top, bottom), index - labels)
            texts[top:top] = [GAP] * (top < length)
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
    whole = _whole_csv(value) if notes and offers_whole else None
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


def _as_pandas_writes(frame: Any, rows: list[int], column: int) -> list[str]:
    cells = frame.iloc[rows].to_frame() if frame.ndim == 1 else frame.iloc[rows, [column]]
    lines = cells.to_string(index=False, header=False).split("\n") if rows else []
    return [line.strip() for line in lines]


def _ends(count: int, most: int, cut: int) -> tuple[int, int]:
    """How many to keep from the start, and how many from the end."""
    return (count, 0) if count <= most else (max(cut // 2, 1), cut // 2)


def _positions(count: int, first: int, last: int) -> list[int]:
    return [*range(first), *range(count - last, count)]


def _whole_csv(value: Any) -> bytes:
    whole = _excerpt(value, _length(value), 0, keeps_numbers=False)
    names = [" ".join(heading).strip() for heading in whole.headings]
    return to_csv([names, *([_cell(cell, None) for cell in row] for row in whole.rows)])


def _length(value: Any) -> int:
    if not _is_dict_of_columns(value):
        return len(value)
    (length,) = set(map(len, value.values()))  # columns of different lengths are no table
    return length


def _excerpt(value: Any, top: int, bottom: int, keeps_numbers: bool) -> Excerpt:
    """So many rows from each end."""
    length = _length(value)
    positions = _positions(length, top, bottom)
    if hasattr(value, "iloc"):
        return _from_pandas(value, positions, keeps_numbers)
    if is_frame(value):  # of Polars or PyArrow
        frame = value.to_frame() if hasattr(value, "to_frame") else value
        ends = frame.slice(0, top), frame.slice(length - bottom, bottom)
        names = getattr(frame, "column_names", frame.columns)
        return Excerpt([("", name) for name in names], [row for e in ends for row in _rows_of(e)])
    if _is_dict_of_columns(value):
        columns = [getattr(column, "iloc", column) for column in value.values()]
        rows: list[Sequence[Any]] = [[column[n] for column in columns] for n in positions]
        return Excerpt([("", str(key)) for key in value], rows)
    if isinstance(value, dict):
        last = list(islice(reversed(value.items()), bottom))
        return _from_rows([*islice(value.items(), top), *reversed(last)], are_numbered=False)
    return _from_rows([(n, value[n]) for n in positions], are_numbered=True)


def _rows_of(frame: Any) -> Iterable[Sequence[Any]]:
    if hasattr(frame, "iter_rows"):
        return list(frame.iter_rows())
    return zip(*(column.to_pylist() for column in frame.columns))


def _from_pandas(whole: Any, positions: list[int], keeps_numbers: bool) -> Excerpt:
    frame = whole.iloc[positions]
    if frame.ndim == 1:
        frame = frame.to_frame("" if frame.name is None else frame.name)
    group = str(frame.columns.name or "")  # as in a cross-tabulation
    headings = [
        (" ".join(map(str, name[:-1])), str(name[-1]))
        if type(name) is tuple
        else (group, str(name))
        for name in frame.columns
    ]
    rows, index = list(frame.itertuples(index=False, name=None)), frame.index
    # Labels that happen to run 0, 1, 2, such as those of counted classes, are still labels.
    is_numbered = type(whole.index).__name__ == "RangeIndex" and index.names == [None]
    is_numbered = is_numbered and whole.ndim == 2 and index.tolist() == positions
    is_matrix = frame.columns.tolist() == list(range(len(headings)))  # it needs its row numbers
    if is_numbered and not (is_matrix or keeps_numbers):
        return Excerpt(headings, rows)
    labels = index if index.nlevels > 1 else zip(index)
    headings[:0] = [("", "" if name is None else str(name)) for name in index.names]
    rows = rows or [()] * len(index)  # with no columns, pandas gives no rows
    return Excerpt(headings, [label + row for label, row in zip(labels, rows)], index.nlevels)


def _from_rows(labelled: list[tuple[Any, Any]], are_numbered: bool) -> Excerpt:
    """Each row is a dict, a sequence or one value. Dicts that are only numbered need no label."""
    records = [_record(row) for _, row in labelled]
    keys = list(dict.fromkeys(key for record in records for key in record))
    headings = [("", str(key)) for key in keys]
    rows: list[Sequence[Any]] = [[record.get(key) for key in keys] for record in records]
    if are_numbered and keys and all(key and type(key) is str for key in keys):
        return Excerpt(headings, rows)
    rows = [[label, *row] for (label, _), row in zip(labelled, rows)]
    return Excerpt([("", ""), *headings], rows, labels=1)


def _is_dict_of_columns(value: Any) -> bool:
    return isinstance(value, dict) and all(map(_is_sequence, value.values()))


def _record(row: Any) -> Mapping[Any, Any]:
    if hasattr(row, "_asdict"):
        return dict(row._asdict())
    if isinstance(row, dict):
        return row
    return dict(enumerate(row)) if _is_sequence(row) else {"": row}


def _is_sequence(value: Any) -> bool:
    return isinstance(value, (list, tuple, range)) or getattr(value, "ndim", 0) > 0


def _cell(value: Any, limit: int | None) -> Cell:
    plain: Cell = scalar(value, otherwise=str)
    if isinstance(plain, bool):
        return str(plain)
    if isinstance(plain, str) and limit and len(plain) > limit:
        return plain[:limit] + "…"
    return plain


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
    gaps = [gap for n in numbers if (gap := abs(abs(n) - 1)) >= 0.5 * 10**-MAX_DECIMALS]
    telling = math.ceil(-math.log10(2 * min(gaps, default=1)))
    return min(max(needed, telling, 2), MAX_DECIMALS)
