"""The first and last rows of a data frame, an array, a dict or a list of dicts.

Every variable becomes a table in case a page shows it, and most are never shown. So only the ends
are read, and none of the author's code runs: an object's `__repr__` may never end.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from generator.outputs.scalars import NOT_SCALAR, PLAIN, is_array, library_of, scalar
from generator.worker.inspecting import fields_of, is_collection, is_frame, is_pandas, is_span

MAX_WIDTH = 5_000  # anything wider is no table
MAX_COLUMNS = 500  # a longer dict holds rows
ROWS_CHECKED = 60  # of a list, to tell whether it is a table
MAX_ITEMS, MAX_CHARACTERS = 12, 200  # of a list, and of each text in it, within one cell


class Heading(NamedTuple):
    text: str
    group: str = ""


@dataclass(frozen=True)
class Excerpt:
    headings: list[Heading]
    rows: list[Sequence[Any]]
    labels: int = 0  # how many of the first columns hold the rows' labels
    frame: Any = None  # the same rows, if they came from pandas


def is_tabular(value: Any) -> bool:
    if is_array(value) and type(value).__module__ == "numpy":
        return bool(value.ndim == 1 or (value.ndim == 2 and value.shape[1] <= MAX_WIDTH))
    if is_collection(value, (list, tuple)):
        rows = value[:ROWS_CHECKED]
        return bool(rows) and all(is_collection(row, (dict, list, tuple, range)) for row in rows)
    return is_frame(value) or (is_collection(value, dict) and len(value) > 0)


def row_count(value: Any) -> int:
    if not _is_dict_of_columns(value):
        return len(value)
    (length,) = set(map(len, value.values()))  # columns of different lengths are no table
    return length


def excerpt_of(value: Any, top: int, bottom: int, is_displayed: bool, numbered: bool) -> Excerpt:
    """So many rows from each end. A pandas frame keeps its row numbers if it is `numbered`."""
    length = row_count(value)
    positions = [*range(top), *range(length - bottom, length)]
    if is_pandas(value):
        return _from_pandas(value, positions, is_displayed, numbered)
    if is_frame(value):  # of Polars or PyArrow
        frame = value.to_frame() if hasattr(value, "to_frame") else value
        rows = [*_rows_of(frame.slice(0, top)), *_rows_of(frame.slice(length - bottom, bottom))]
        return Excerpt([*map(Heading, getattr(frame, "column_names", frame.columns))], rows)
    if _is_dict_of_columns(value):
        columns = [column.iloc if is_pandas(column) else column for column in value.values()]
        rows = [[column[n] for column in columns] for n in positions]
        return Excerpt([Heading(str(plain(key))) for key in value], rows)
    if is_collection(value, dict):
        last = list(islice(reversed(value.items()), bottom))
        return _from_rows([*islice(value.items(), top), *reversed(last)], are_numbered=False)
    if type(value).__name__ == "matrix" and _is_numpy(value):  # whose every row is a matrix again
        value = value.A
    return _from_rows([(n, value[n]) for n in positions], are_numbered=True)


def plain(value: Any) -> Any:
    """None, a boolean, a number or a text."""
    return scalar(value, otherwise=_short_repr)


def _short_repr(value: Any, depth: int = 0) -> str:
    """Much as `repr` would write it, but with an object as its class's name."""
    kind, single = type(value), scalar(value)
    if single is not NOT_SCALAR:
        return repr(single[:MAX_CHARACTERS] if isinstance(single, str) else single)
    if is_span(value):
        return str(value)
    if is_array(value) and value.shape == ():  # such as a record or bytes of NumPy's
        return _short_repr(value.item(), depth)
    if kind is bytes:
        return repr(value[:MAX_CHARACTERS])
    if depth == 2 or not (is_collection(value) or _is_numpy(value)):
        return kind.__name__
    items = [_short_repr(item, depth + 1) for item in islice(value, MAX_ITEMS)]
    if issubclass(kind, dict):
        pairs = zip(items, value.values())
        items = [f"{key}: {_short_repr(item, depth + 1)}" for key, item in pairs]
    if len(value) > MAX_ITEMS:
        items.append("…")
    opening, closing = "{}" if issubclass(kind, (dict, set)) else "()" if kind is tuple else "[]"
    return opening + ", ".join(items) + closing


def _rows_of(frame: Any) -> Iterable[Sequence[Any]]:
    if hasattr(frame, "iter_rows"):
        return list(frame.iter_rows())
    return zip(*(column.to_pylist() for column in frame.columns))


def _from_pandas(whole: Any, positions: list[int], is_displayed: bool, numbered: bool) -> Excerpt:
    frame = whole.iloc[positions]
    if frame.ndim == 1:
        frame = frame.to_frame("" if frame.name is None else frame.name)
    if not is_displayed and _holds_objects(frame):
        frame = frame.apply(_plain_column)
    group = str(frame.columns.name or "")  # as in a cross-tabulation
    headings = [_heading(name, group) for name in frame.columns]
    rows, index = list(frame.itertuples(index=False, name=None)), frame.index
    # Labels that happen to run 0, 1, 2, such as those of counted classes, are still labels.
    is_range = type(whole.index).__name__ == "RangeIndex" and index.names == [None]
    has_no_labels = is_range and whole.ndim == 2 and index.tolist() == positions
    is_matrix = frame.columns.tolist() == list(range(len(headings)))  # it needs its row numbers
    if has_no_labels and not (is_matrix or numbered):
        return Excerpt(headings, rows, frame=frame)
    labels = index if index.nlevels > 1 else zip(index)
    levels = [Heading("" if name is None else str(name)) for name in index.names]
    rows = rows or [()] * len(index)  # with no columns, pandas gives no rows
    rows = [label + row for label, row in zip(labels, rows)]
    return Excerpt(levels + headings, rows, len(levels), frame)


def _heading(name: Any, group: str) -> Heading:
    if type(name) is tuple:  # of a MultiIndex
        return Heading(str(name[-1]), " ".join(map(str, name[:-1])))
    return Heading(str(name), group)


def _holds_objects(frame: Any) -> bool:
    places = [place for place, dtype in enumerate(frame.dtypes) if dtype == "object"]
    return bool(places) and not set(map(type, frame.iloc[:, places].to_numpy().flat)) <= PLAIN


def _plain_column(column: Any) -> Any:
    if column.dtype != "object":
        return column
    return type(column)([*map(plain, column)], column.index, dtype=object, name=column.name)


def _from_rows(labelled: list[tuple[Any, Any]], are_numbered: bool) -> Excerpt:
    """Each row is a dict, a sequence or one value. Dicts that are only numbered need no label."""
    records = [_record(row) for _, row in labelled]
    keys = list(dict.fromkeys(key for record in records for key in record))
    headings = [Heading(str(key)) for key in keys]
    rows: list[Sequence[Any]] = [[record.get(key) for key in keys] for record in records]
    if are_numbered and keys and all(key and type(key) is str for key in keys):
        return Excerpt(headings, rows)
    rows = [[label, *row] for (label, _), row in zip(labelled, rows)]
    return Excerpt([Heading(""), *headings], rows, labels=1)


def _record(row: Any) -> Mapping[Any, Any]:
    """A row's cells, by their headings."""
    if not (is_collection(row, dict) or _is_sequence(row)):
        return {"": row}
    if len(row) > MAX_WIDTH:
        raise ValueError("too wide for a table")
    if is_collection(row, dict):
        return {plain(key): cell for key, cell in row.items()}
    return dict(zip(fields_of(row), row)) or dict(enumerate(row))


def _is_dict_of_columns(value: Any) -> bool:
    is_short_dict = is_collection(value, dict) and len(value) <= MAX_COLUMNS
    return is_short_dict and all(map(_is_sequence, value.values()))


def _is_sequence(value: Any) -> bool:
    if is_frame(value) or is_array(value):
        return len(value.shape) > 0
    return is_collection(value, (list, tuple, range))


def _is_numpy(value: Any) -> bool:
    return is_array(value) and library_of(type(value)) == "numpy"
