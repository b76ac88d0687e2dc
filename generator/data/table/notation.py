"""Numbers and dates as people write them. Each function gives null for a cell it can't read."""

import re
from itertools import product

import numpy as np
import polars as pl

from generator.data.table.source import tidy
from generator.errors import ReportError

MICROSECONDS_A_DAY = 86_400e6

LOOKALIKES = dict(
    zip("０１２３４５６７８９．＋－−–’\xa0\u2009\u202f", "0123456789.+---'   ", strict=True)
)
GROUP_MARKS = {".": ", '", ",": ". '"}

CURRENCIES = r"(?:NT|US|HK|[ACRS])?\$|[€£¥￥₩₹]"
UNITS = (
    rf"{CURRENCIES}|[%％‰°]|°[CF]|[℃℉]|[kcmµμn]?m[²³23]?|[kmµμ]?g|m?[sLlV]|mA|[kM]?(?:Hz|Pa|Wh?|J)"
    "|k?m/[sh]|mph|lbs?|ft|min|sec|h|years?|days?|USD|EUR|TWD|[萬万]?元|公[分斤里尺克]|[歲岁坪秒人度年]"
)
MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[A-Za-z]*"

DAYS = [
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y年%m月%d日"),
    *("%d %B %Y", "%d-%B-%Y", "%B %d, %Y", "%B %d %Y"),
]
MONTHS = ["%B %Y", "%B-%Y", "%Y-%B", "%Y %B"]
# Each pattern is rewritten, so that one of the formats above reads it.
RESPELLINGS = {
    "([年月]) +([0-9])": "${1}${2}",
    r"^(\d{4})(?:[-/M](\d\d?)|年(\d\d?)月)$": "${1}-${2}${3}-1",
    r"^(\d\d?)/(\d{4})$": "${2}-${1}-1",
    r"^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)": "${1}-${2}-${3}T${4}:${5}:${6}",
    r"\bSept\b": "Sep",
    " UTC$": "",
}
ORDERS = {"dmy": ["%d/%m/", "%d.%m.", "%d-%m-"], "mdy": ["%m/%d/", "%m.%d.", "%m-%d-"]}
LAST_YEAR_SHORT = r"^(\d\d?[-/.]\d\d?[-/.]|(?:\d\d?[- ])?[A-Za-z]+[- ])(\d\d)(\s.*)?$"
FIRST_YEAR_SHORT = r"^()(\d\d)([-/.年]\d.*)$"
ROC_YEAR = r"^(?:民國)?()(\d{2,3})([-/.年] ?\d.*)$"  # Taiwan counts its years from 1912.
CLOCKS = ["%H:%M:%S%.f", "%H:%M", "%H:%M:%S%.f%#z", "%H:%M%#z"]
HALF_DAYS = [" %I:%M:%S %p", " %I:%M %p", " %p %I:%M:%S", " %p %I:%M"]
TIMES = ["", *(gap + clock for clock in CLOCKS for gap in " T"), *HALF_DAYS]


def read_numbers(cells: pl.Series, decimal: str) -> pl.Series:
    """Finite numbers with this decimal mark, and perhaps another mark between thousands."""
    values = _plain_numbers(cells, decimal)
    if values.has_nulls() and values.null_count() > (cells == "").sum():
        cells, marks = cells.str.replace_many(LOOKALIKES), list(GROUP_MARKS[decimal])
        groups = "|".join(f"(?:[{mark}][0-9]{{3}})+" for mark in marks)
        grouped = cells.str.contains(f"^[+-]?[1-9][0-9]?[0-9]?(?:{groups})(?:[{decimal}][0-9]*)?$")
        ungrouped = cells.str.replace_many(dict.fromkeys(marks, ""))
        values = _plain_numbers(ungrouped.zip_with(grouped, cells), decimal)
    return values


def _plain_numbers(cells: pl.Series, decimal: str) -> pl.Series:
    if decimal == ",":
        has_point = cells.str.contains(".", literal=True)
        cells = cells.str.replace(",", ".", literal=True).set(has_point, None)
    values = cells.cast(pl.Float64, strict=False)
    return values if _are_finite(values) else values.set(~values.is_finite(), None)


def are_plain(cells: pl.Series) -> bool:
    """Whether every cell is like -12.5. Most columns are, and this is the quickest way to tell."""
    return _are_finite(cells.cast(pl.Float64, strict=False))


def _are_finite(values: pl.Series) -> bool:
    # Polars would plan a query for this, which takes longer than a short column does.
    return not values.has_nulls() and bool(np.isfinite(values.to_numpy()).all())


def units_of(cells: pl.Series) -> pl.Series:
    """The $ of -$5, or the kg of 5kg. After a space, any word that all cells share will do."""
    before = cells.str.extract(rf"^[-+−]?({CURRENCIES}) ?[-−.\d]")
    after = cells.str.extract(rf"\d\s?({UNITS})$")
    word = cells.str.extract(r"^[-+−]?[\d.,]+ ([A-Za-z][A-Za-z/²³]*)$")
    known = before.fill_null(after)
    # Not so "0 No" and "1 Yes", or the days of a month.
    is_unit = word.drop_nulls().n_unique() == 1 and cells.filter(word.is_not_null()).n_unique() > 2
    return known.fill_null(word) if is_unit and not word.str.contains(f"^{MONTH}$").any() else known


def without_unit(cells: pl.Series, unit: str) -> pl.Series:
    """The numbers alone. A cell that lacks the unit may be on another scale, so it gives ""."""
    if not unit:
        return cells
    sign = pl.escape_regex(unit)
    bare = cells.str.replace(rf"^([-+−]?){sign}\s?|\s?{sign}$", "${1}")
    return bare.set(bare == cells, "")


def read_typed(text: str, is_date: bool, order: str | None) -> float:
    cell = pl.Series([text.strip()])
    if is_date:
        orders = [order] if order else [*ORDERS]
        orders += ["roc"] if cell.str.contains(r"^(?:民國|1\d\d\D)")[0] else []
        readings = [read_dates(cell, one, bool(order)) for one in orders]
    else:
        readings = [read_numbers(cell, mark) for mark in (".," if "," in text else ".")]
    values: set[float] = {reading[0] for reading in readings if reading.count()}
    if len(values) != 1:
        expected = "a date like 2026-03-31" if is_date else "a number like 1234.5"
        problem = "can be read two ways. Give" if values else "is not"
        raise ReportError(f"'{tidy(text)}' {problem} {expected}.")
    return values.pop()


def read_dates(cells: pl.Series, order: str, short_years: bool = False) -> pl.Series:
    """Days since 1970-01-01. `order` decides what a cell doesn't: "dmy", "mdy", "ymd" or "roc"."""
    days = DAYS + [start + "%Y" for start in ORDERS.get(order, [])]
    formats = [day + time for time, day in product(TIMES, days)] + MONTHS
    if short_years or order == "roc":
        cells = _with_full_years(cells, order)
    cells = cells.str.replace_many({"上午": "AM", "下午": "PM"})
    for pattern, spelling in RESPELLINGS.items():
        if cells.str.contains(pattern).any():
            cells = cells.str.replace_all(pattern, spelling)
    values = pl.repeat(None, len(cells), dtype=pl.Float64, eager=True)
    # Each round reads every cell that is written like the first one still unread.
    unread = cells.filter(cells != "")
    while len(unread):
        likely = (form for form in formats if _could_fit(form, unread[0]))
        fitting = next((form for form in likely if _days(unread[:1], form).count()), None)
        if fitting is None:
            break
        formats.remove(fitting)
        values = values.fill_null(_days(cells, fitting))
        unread = cells.filter(values.is_null() & (cells != ""))
    return values


def short_year(order: str) -> str:
    """The pattern of a date with a short year: what comes before it, the year, and the rest."""
    return {"roc": ROC_YEAR, "ymd": FIRST_YEAR_SHORT}.get(order, LAST_YEAR_SHORT)


def _with_full_years(cells: pl.Series, order: str) -> pl.Series:
    before, digits, after = cells.str.extract_groups(short_year(order)).struct.unnest()
    year = digits.cast(pl.Int32, strict=False)
    year = year + 1911 if order == "roc" else (year + 50) % 100 + 1950
    return (before + year.cast(pl.String) + after.fill_null("")).fill_null(cells)


def _could_fit(form: str, cell: str) -> bool:
    """Trying a format is slow, and most have some mark that the cell lacks."""
    marks = set(re.sub(r"%[#.]?\w| ", "", form))
    return marks <= set(cell) and (":" in marks) == (":" in cell)


def _days(cells: pl.Series, form: str) -> pl.Series:
    moments = cells.str.to_datetime(form, time_unit="us", strict=False, cache=False)
    # Polars would multiply by the reciprocal, which can miss by one in the last place.
    days = pl.Series(moments.dt.epoch("us").to_numpy() / MICROSECONDS_A_DAY, nan_to_null=True)
    # %Y also matches the 03 of 03/04/26.
    return days.set(moments.dt.year() < 1000, None)
