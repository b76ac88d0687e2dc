"""A data frame, an array or a list of dicts as a table in the house style."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

from generator.exhibits import Cell, Column, Table
from generator.outputs.files import to_csv
from generator.outputs.scalars import scalar
from generator.text import say

MAX_ROWS = 60  # a longer table shows only its first rows
CUT_ROWS = 20
MAX_COLUMNS = 40
MAX_TEXT = 200
MAX_DECIMALS = 6

Heading = tuple[str, str]  # its group, and its own words


def is_frame(value: Any) -> bool:
    """Whether it is a frame or a column of pandas, Polars or the like, already computed."""
    library = type(value).__module__.partition(".")[0]
    is_eager = type(value).__name__ in ("DataFrame", "Series", "Table", "GeoDataFrame")
    return is_eager and library in ("pandas", "geopandas", "polars", "pyarrow", "modin")


def is_tabular(value: Any) -> bool:
    if type(value).__module__ == "numpy":
        return getattr(value, "ndim", 0) in (1, 2)
    if isinstance(value, list | tuple) and value:
        return all(isinstance(row, dict | list | tuple) for row in value[:MAX_ROWS])
    return is_frame(value) or (isinstance(value, dict) and bool(value))


def to_table(value: Any, offers_whole: bool = False) -> Table:
    """A long or wide table is cut, and says so. Its CSV is whole only if that is asked for."""
    length, headings, rows = _unpack(value, MAX_ROWS)
    shown = length if length <= MAX_ROWS else CUT_ROWS
    cells = [[_cell(cell) for cell in row[:MAX_COLUMNS]] for row in islice(rows, shown)]
    columns = [
        Column(heading, group, digits=4, decimals=_decimals(row[index] for row in cells))
        for index, (group, heading) in enumerate(headings[:MAX_COLUMNS])
    ]
    notes = []
    if shown < length:
        notes.append(say("The first {} of {} rows.", shown, f"{length:,}"))
    if len(columns) < len(headings):
        notes.append(say("The first {} of {} columns.", len(columns), f"{len(headings):,}"))
    whole = None
    if notes and offers_whole:
        _, headings, rows = _unpack(value, length)
        names = [" ".join(heading).strip() for heading in headings]
        whole = to_csv([names, *([_cell(cell, None) for cell in row] for row in rows)])
    return Table(columns, cells, " ".join(notes), whole=whole)


def _unpack(value: Any, limit: int) -> tuple[int, list[Heading], Iterable[Any]]:
    """The number of rows, the headings, and the first rows up to the limit."""
    if hasattr(value, "iloc"):
        return len(value), *_unpack_pandas(value.iloc[:limit])
    if is_frame(value):
        import narwhals

        frame = narwhals.from_native(value, eager_only=True, allow_series=True).head(limit)
        frame = frame.to_frame() if isinstance(frame, narwhals.Series) else frame
        return len(value), [("", name) for name in frame.columns], frame.iter_rows()
    if isinstance(value, dict):
        if all(_is_sequence(item) for item in value.values()):  # of columns
            columns = zip(*(islice(column, limit) for column in value.values()), strict=True)
            return len(next(iter(value.values()))), [("", str(key)) for key in value], columns
        return len(value), *_unpack_rows(list(islice(value.items(), limit)))
    return len(value), *_unpack_rows(list(enumerate(value[:limit])))


def _unpack_pandas(frame: Any) -> tuple[list[Heading], Iterable[Any]]:
    if frame.ndim == 1:
        frame = frame.to_frame("" if frame.name is None else frame.name)
    group = str(frame.columns.name or "")  # as in a cross-tabulation
    headings = [
        (" ".join(map(str, name[:-1])), str(name[-1]))
        if type(name) is tuple
        else (group, str(name))
        for name in frame.columns
    ]
    rows, index = frame.itertuples(index=False, name=None), frame.index
    is_numbered = index.names == [None] and index.tolist() == list(range(len(index)))
    is_matrix = frame.columns.tolist() == list(range(len(headings)))  # it needs its row numbers
    if is_numbered and not is_matrix:
        return headings, rows
    labels = index if index.nlevels > 1 else zip(index)
    headings[:0] = [("", "" if name is None else str(name)) for name in index.names]
    return headings, (label + row for label, row in zip(labels, rows, strict=True))


def _unpack_rows(labelled: list[tuple[Any, Any]]) -> tuple[list[Heading], Iterable[Any]]:
    """Each row is a dict, a sequence or one value. Dicts that are only numbered need no label."""
    records = [_record(row) for _, row in labelled]
    keys = list(dict.fromkeys(key for record in records for key in record))
    headings = [("", str(key)) for key in keys]
    rows = [[record.get(key) for key in keys] for record in records]
    labels = [label for label, _ in labelled]
    if (
        labels == list(range(len(labels)))
        and keys
        and all(key and type(key) is str for key in keys)
    ):
        return headings, rows
    return [("", ""), *headings], [[label, *row] for label, row in zip(labels, rows, strict=True)]


def _record(row: Any) -> Mapping[Any, Any]:
    if hasattr(row, "_asdict"):
        return dict(row._asdict())
    if isinstance(row, dict):
        return row
    return dict(enumerate(row)) if _is_sequence(row) else {"": row}


def _is_sequence(value: Any) -> bool:
    return isinstance(value, list | tuple | range) or getattr(value, "ndim", 0) > 0


def _cell(value: Any, limit: int | None = MAX_TEXT) -> Cell:
    plain: Cell = scalar(value, otherwise=str)
    if isinstance(plain, bool):
        return str(plain)
    if isinstance(plain, str) and limit and len(plain) > limit:
        return plain[:limit] + "…"
    return plain


def _decimals(cells: Iterable[Cell]) -> int | None:
    """All that a rounded column has, and otherwise enough for four digits of its least number."""
    numbers = [c for c in cells if isinstance(c, int | float) and c and math.isfinite(c)]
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
