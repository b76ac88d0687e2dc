"""Numbers and dates as people write them. Each function gives null for a cell it can't read."""

from itertools import product

import polars as pl

MICROSECONDS_A_DAY = 86_400e6

LOOKALIKES = dict(
    zip("０１２３４５６７８９．＋－−–’\xa0\u2009\u202f", "0123456789.+---'   ", strict=True)
)
GROUP_MARKS = {".": ", '", ",": ". '"}

DAYS = ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y年%m月%d日", "%d %B %Y", "%d-%B-%Y", "%B %d, %Y"]
MONTHS = ["%Y-%m", "%Y/%m", "%Y年%m月", "%B %Y"]
ORDERS = {"dmy": ["%d/%m/", "%d.%m.", "%d-%m-"], "mdy": ["%m/%d/", "%m.%d.", "%m-%d-"]}
CLOCKS = ["%H:%M:%S%.f", "%H:%M", "%H:%M:%S%.f%#z", "%H:%M%#z"]
HALF_DAYS = [" %I:%M:%S %p", " %I:%M %p", " %p %I:%M:%S", " %p %I:%M"]
TIMES = ["", *(gap + clock for clock in CLOCKS for gap in " T"), *HALF_DAYS]


def read_numbers(cells: pl.Series, decimal: str) -> pl.Series:
    """Finite numbers with this decimal mark, and perhaps another mark between thousands."""
    values = _plain_numbers(cells, decimal)
    if values.null_count() > (cells == "").sum():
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
    return values.set(~values.is_finite(), None)


def read_dates(cells: pl.Series, order: str, short_years: bool = False) -> pl.Series:
    """Days since 1970-01-01. `order` is that of day and month where the year comes last."""
    days = DAYS + [start + "%Y" for start in ORDERS[order]]
    if short_years:
        days += [start + "%y" for start in [*ORDERS[order], "%d-%B-"]]
    formats = [day + time for time, day in product(TIMES, days)] + MONTHS
    cells = cells.str.replace_many({"上午": "AM", "下午": "PM"})
    values = pl.repeat(None, len(cells), dtype=pl.Float64, eager=True)
    # Each round reads every cell that is written like the first one still unread.
    while len(unread := cells.filter(values.is_null() & (cells != ""))):
        fitting = next((form for form in formats if _days(unread[:1], form).count()), None)
        if fitting is None:
            break
        formats.remove(fitting)
        values = values.fill_null(_days(cells, fitting))
    return values


def _days(cells: pl.Series, form: str) -> pl.Series:
    moments = cells.str.to_datetime(form, time_unit="us", strict=False, cache=False)
    # Polars would multiply by the reciprocal, which can miss by one in the last place.
    days = pl.Series(moments.dt.epoch("us").to_numpy() / MICROSECONDS_A_DAY, nan_to_null=True)
    # %Y also matches the 03 of 03/04/26.
    return days.set(moments.dt.year() < 1000, None)
