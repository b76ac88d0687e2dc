"""What a reader should know of a table before trusting a fit to it, in sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np

from generator.data.table import Column, Columns, label
from generator.data.table.description import REASONS, value_text
from generator.learning.arrays import Floats, Indices
from generator.learning.outliers import far_residuals, far_values
from generator.text import named, say

MOST_NAMES, MOST_ROWS, MOST_WARNINGS = 12, 5, 8


@dataclass(frozen=True)
class Wild:
    """Rows whose value in one column is so far out that they decide the fit."""

    column: str
    rows: list[int]  # the first few, numbered as in the file
    count: int
    sentence: str


def listed(names: Sequence[str], count: int = 0) -> str:
    """The first few names, of a list that may be `count` long."""
    text = reduce(partial(say, "{}, {}"), names[:MOST_NAMES])
    rest = max(count, len(names)) - len(names[:MOST_NAMES])
    return say("{} and {} more", text, f"{rest:,}") if rest else text


def omissions(table: Columns) -> list[str]:
    """Which rows and columns the fit goes without, and why."""
    sentences = []
    if table.left_out:
        gaps = {label(one.name): sum(one.marks.values()) for one in table.columns if one.marks}
        worst_first = sorted(gaps, key=lambda name: -gaps[name])
        columns = listed([say("{} ({})", name, f"{gaps[name]:,}") for name in worst_first])
        counts = f"{table.left_out:,}", f"{len(table.complete):,}"
        sentences.append(
            say("Left out: {} of the {} rows, for a missing value in {}.", *counts, columns)
        )
    unused = unused_columns(table)
    if unused:
        reasons = {name: say(why) if why in REASONS else named(why) for name, why in unused.items()}
        columns = listed([say("{} ({})", label(name), why) for name, why in reasons.items()])
        sentences.append(say("Columns not used: {}.", columns))
    return sentences


def unused_columns(table: Columns) -> dict[str, str]:
    return table.source.omitted | table.unused


def wild_rows(table: Columns, residuals: Floats | None = None) -> list[Wild]:
    """Values far from the rest of their column. Failing those, rows far from the fit."""
    found = [
        wild
        for column in [table.target, *table.features]
        if column.kind != "category"
        for wild in _in_column(table, column)
    ]
    if found or residuals is None:
        return found[:MOST_WARNINGS]
    rows = far_residuals(residuals)
    words = "In {}, {} is far from what the other rows suggest."
    return [_wild(table, table.target, rows, words)] if len(rows) else []


def _in_column(table: Columns, column: Column) -> Iterator[Wild]:
    for rows in far_values(column.values):
        # Only the furthest value is quoted: as an end of the column's range, it is shown anyway.
        values = column.values[rows]
        furthest = values.max() if values.max() == column.values.max() else values.min()
        if np.ptp(values):
            words = "In {}, {} goes as far as {}, well beyond its other values."
        elif len(rows) > 1 or furthest in (-99, -999, -9999):
            words = "In {}, {} is {}, which may mark a missing value."
        else:
            words = "In {}, {} is {}, far from its other values."
        yield _wild(table, column, rows, words, value_text(column, float(furthest)))


def _wild(table: Columns, column: Column, rows: Indices, words: str, *value: str) -> Wild:
    lines = table.lines[table.complete][rows[:MOST_ROWS]].tolist()
    place = say("rows {}" if len(rows) > 1 else "row {}", listed([*map(str, lines)], len(rows)))
    name = label(column.name)
    return Wild(name, lines, len(rows), say(words, place, name, *value))
