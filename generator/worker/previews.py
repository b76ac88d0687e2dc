"""A variable as a table, in case a page shows it. Most are never shown, so it must be cheap.

`to_table` calls `str` on a cell, which may run the author's code and may never end. So each cell
that it will read is first put into words here.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import islice
from typing import Any

from generator.exhibits import Table
from generator.outputs.scalars import PLAIN, is_array, library_of, scalar
from generator.worker.copying import fields_of, is_collection
from generator.worker.frames import MOST_COLUMNS, MOST_ROWS, Limits, is_frame, is_tabular, to_table

MAX_WIDTH = 5_000
MAX_WRITTEN = 12  # items of a list or a dict in one cell


def preview(value: Any, offers_whole: bool) -> Table | None:
    rows = None if offers_whole else Limits.rows
    if is_frame(value):
        value = _pandas(value, offers_whole) if hasattr(type(value), "iloc") else value
    elif _is_numpy(value):
        if value.ndim not in (1, 2) or (value.ndim == 2 and value.shape[1] > MAX_WIDTH):
            return None
        value = _at_ends(value, _row, rows) if value.dtype.hasobject else value
    elif not (is_collection(value) and isinstance(value, (dict, list, tuple))):
        return None
    elif isinstance(value, dict):
        value = _dict(value, rows)
    elif all(map(is_collection, value[: Limits.rows])):
        value = _at_ends(value, _row, rows)
    else:
        return None
    return to_table(value, offers_whole) if is_tabular(value) else None


def _dict(value: dict[Any, Any], rows: int | None) -> dict[Any, Any]:
    if rows is None or len(value) <= MOST_COLUMNS:
        if all(map(_is_column, value.values())):
            return {_cell(key): _column(column, rows) for key, column in value.items()}
        return {_cell(key): _row(row) for key, row in value.items()}
    last = list(islice(reversed(value.items()), rows))[::-1]
    middle = dict.fromkeys(range(len(value) - 2 * rows))  # which is only counted
    ends = [
        {str(_cell(k)): _row(row) for k, row in end} for end in (islice(value.items(), rows), last)
    ]
    return {**ends[0], **middle, **ends[1]}


def _column(column: Any, rows: int | None) -> Any:
    is_flat = (is_frame(column) or _is_numpy(column)) and len(column.shape) == 1
    if is_flat and str(column.dtype) != "object":
        return column
    return _at_ends(getattr(column, "iloc", column), _cell, rows, len(column))


def _at_ends(items: Any, convert: Callable[[Any], Any], rows: int | None, length: int = 0) -> Any:
    """A list as long as the items, with so many converted at each end, and nothing between."""
    length = length or len(items)
    if rows is None or length <= 2 * rows:
        return [convert(items[n]) for n in range(length)]
    converted = [None] * length
    for n in (*range(rows), *range(length - rows, length)):
        converted[n] = convert(items[n])
    return converted


def _pandas(frame: Any, offers_whole: bool) -> Any:
    if "object" not in map(str, frame.dtypes if frame.ndim == 2 else [frame.dtype]):
        return frame
    ends = [frame] if offers_whole else [frame.iloc[:MOST_ROWS], frame.iloc[-MOST_ROWS:]]
    objects = (end.select_dtypes("object") if end.ndim == 2 else end for end in ends)
    if all(set(map(type, each.to_numpy().flat)) <= PLAIN for each in objects):
        return frame

    def converted(column: Any) -> Any:
        if str(column.dtype) != "object":
            return column
        rows = MOST_ROWS if column.size <= MOST_ROWS else Limits.rows
        cells = _at_ends(column.to_numpy(), _cell, None if offers_whole else rows)
        return type(column)(cells, column.index, dtype=object, name=column.name)

    return converted(frame) if frame.ndim == 1 else frame.apply(converted)


def _row(row: Any) -> Any:
    if not (_is_column(row) or (is_collection(row) and isinstance(row, dict))):
        return _cell(row)
    if len(row) > MAX_WIDTH:
        raise ValueError("too wide for a table")
    if isinstance(row, dict):
        return {_cell(key): _cell(cell) for key, cell in row.items()}
    cells = list(row)
    cells = cells if set(map(type, cells)) <= PLAIN else list(map(_cell, cells))
    return dict(zip(fields_of(row), cells)) or cells


def _cell(value: Any) -> Any:
    return scalar(value, otherwise=_words)


def _words(value: Any, depth: int = 0) -> str:
    """Much as `repr` would write it, but short, and with an object as its class's name."""
    if (plain := scalar(value, otherwise=lambda _: _words)) is not _words:
        return repr(plain[: Limits.characters] if isinstance(plain, str) else plain)
    kind = type(value)
    if kind.__name__ in ("Interval", "Period") and library_of(kind) == "pandas":
        return str(value)
    if depth == 2 or not (is_collection(value) or _is_numpy(value)):
        return kind.__name__
    items = [_words(item, depth + 1) for item in islice(value, MAX_WRITTEN)]
    if isinstance(value, dict):
        items = [f"{key}: {_words(item, depth + 1)}" for key, item in zip(items, value.values())]
    brackets = "{}" if isinstance(value, (dict, set)) else "()" if kind is tuple else "[]"
    return brackets[0] + ", ".join(items + ["…"] * (len(value) > MAX_WRITTEN)) + brackets[1]


def _is_column(value: Any) -> bool:
    if is_frame(value) or is_array(value):
        return len(value.shape) > 0
    return is_collection(value) and isinstance(value, (list, tuple, range))


def _is_numpy(value: Any) -> bool:
    return is_array(value) and library_of(type(value)) == "numpy"
