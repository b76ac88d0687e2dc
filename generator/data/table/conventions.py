"""The decimal mark and the order of dates: shown by some cell, or else asked for."""

import re
from collections.abc import Callable, Mapping

import numpy as np
import polars as pl

from generator.data.table.body import Body
from generator.data.table.columns import Notation
from generator.data.table.header import figures
from generator.data.table.notation import (
    LAST_YEAR_SHORT,
    read_dates,
    read_numbers,
    short_year,
    without_unit,
)
from generator.data.table.source import option, tidy
from generator.errors import ReportError
from generator.learning.arrays import Floats

# For each setting: its two values and what they mean, and the cells on which it has any bearing.
MEANINGS = {
    "decimal": {".": "the decimal mark is a point", ",": "it is a comma"},
    "dates": {"dmy": "the day comes first", "mdy": "the month does"},
}
AFFECTED = {"decimal": "[.,]", "dates": "^[0-9][0-9]?[-/.][0-9]"}
CENTURY = 36_525  # days


def decimal_mark(body: Body, numbers: Mapping[int, Notation], usual: str | None) -> str:
    """The one mark of all these columns. `usual` stands in where no cell shows it."""
    separator, doubtful = body.cells.separator, {}
    has_commas = any("," in "".join(figures(row)) for row in body.head)
    # Where commas separate, 1 beside 1.125 is only a number written short.
    whole = re.compile(r"[^\d.,]*\d\d+[^\d.,]*" if separator == "," else r"[^\d.,]*\d+[^\d.,]*")
    for index in numbers:
        # Beside 940, or in a file that has decimal commas, 1.050 may well be 1050.
        cells = [row[index] for row in body.head if index < len(row)]
        has_whole = any(whole.fullmatch(cell) for cell in cells)
        may_group = has_whole or separator == ";" or (separator != "," and has_commas)
        doubtful[index] = "[.,]" if separator and may_group else ","

    def read(cells: pl.Series, index: int, mark: str) -> pl.Series:
        return read_numbers(without_unit(cells, numbers[index].unit), mark)

    return _settle(body, "decimal", doubtful, read, usual)


def date_order(body: Body, index: int, sample: pl.Series, usual: str | None) -> str:
    if body.source.dates:
        return body.source.dates
    is_roc = usual == "roc" or sample.str.contains(r"^(?:民國|1\d\d[-/.年])").any()
    if is_roc and not sample.str.contains(r"\d{4}").any():
        body.notes["roc"] = "Read years as Taiwan counts them: 113 is 2024."
        return "roc"
    if len(sample) and all(map(_is_season, sample)):
        raise body.error(
            _row_of(body, index, sample[0]),
            index,
            "can be read two ways. If it is a season or a school year, write its first year alone.",
            f"If it is a month, use {option('dates', 'ymd')}.",
        )
    return _settle(body, "dates", {index: ""}, _read_dates, usual)


def check_century(body: Body, index: int, sample: pl.Series, order: str, days: Floats) -> None:
    """Two-digit years are read as 1950 to 2049, which would tear 48, 49, 50 apart."""
    if order == "roc" or not sample.str.contains(short_year(order)).any():
        return
    body.notes["century"] = "Read two-digit years as 1950 to 2049."
    known = np.unique(days[~np.isnan(days)])
    if len(known) > 1 and np.diff(known).max() >= CENTURY - np.ptp(known):
        problem = "leaves its century unclear. Write the years with four digits."
        raise body.error(_row_of(body, index, sample[0]), index, problem)


def advice(cell: pl.Series, notation: Notation, mark: str) -> str:
    """How to mend a cell that can't be read."""
    text = tidy(cell[0])
    example = text if re.fullmatch(r"[\w./…—–-]{1,12}", text) else "MARK"
    missing = f"If it marks a missing value, use {option('missing', example)}."
    if notation.kind == "date":
        if any(read_dates(cell, order, True).count() for order in ("dmy", "mdy", "ymd")):
            orders = "dmy, mdy or ymd, or roc for Taiwan's years"
            year = "year" if cell.str.contains(LAST_YEAR_SHORT).any() else "order"
            return (
                f"Its {year} is unclear. Write every date in one order, with four-digit years, or "
                f"give the order ({orders}) with {option('dates', 'ORDER')}."
            )
        return f"Write it like 2026-03-31. {missing}"
    other = "," if mark == "." else "."
    if read_numbers(without_unit(cell, notation.unit), other).count():
        return (
            f"The decimal mark is taken to be '{mark}'. Use one mark throughout; "
            f"if it is '{other}', use {option('decimal', other)}."
        )
    unit = f"the column's unit, {notation.unit}" if notation.unit else "no unit or symbol"
    return f"Write it like -1234.5, with {unit}. {missing}"


def _settle(
    body: Body,
    key: str,
    doubtful: Mapping[int, str],
    read: Callable[[pl.Series, int, str], pl.Series],
    usual: str | None,
) -> str:
    """The value of a setting, as shown by the first cell that only one value can read.

    Without such a cell, one that matches its column's `doubtful` pattern and that the two values
    read differently is an error.
    """
    one, other = MEANINGS[key]
    doubt: ReportError | None = None
    for batch in body.batches(list(doubtful)):
        for index, pattern in doubtful.items():
            column = str(index)
            marked = batch.select("row", column).filter(batch[column].str.contains(AFFECTED[key]))
            cells = marked[column]
            if not len(cells):
                continue
            first, second = read(cells, index, one), read(cells, index, other)
            telling = first.filter(first.is_null() != second.is_null())
            if len(telling):
                return other if telling[0] is None else one
            differing = marked.filter((first != second) & cells.str.contains(pattern))
            if doubt is None and differing.height:
                ways = [f"If {case}, use {option(key, to)}." for to, case in MEANINGS[key].items()]
                doubt = body.error(differing, index, "can be read two ways.", *ways)
    if doubt and not usual:
        raise doubt
    return usual or one


def _read_dates(cells: pl.Series, _index: int, order: str) -> pl.Series:
    return read_dates(cells, order)


def _is_season(cell: str) -> bool:
    match = re.fullmatch(r"(\d{4})[-/](\d\d)", cell)
    return match is not None and (int(match[1]) + 1) % 100 == int(match[2])


def _row_of(body: Body, index: int, cell: str) -> pl.DataFrame:
    rows = (batch.filter(batch[str(index)] == cell) for batch in body.batches([index]))
    return next(found for found in rows if found.height)
