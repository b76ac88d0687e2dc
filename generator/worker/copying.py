"""A plain copy of one variable, made at little cost and without running the author's code.

The copy is made to be pickled. It loads as one of the forms in outputs/variables.py.
"""

from __future__ import annotations

import copy
import datetime
import math
import sys
from collections.abc import Callable, Collection
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from itertools import chain
from typing import Any

from generator.outputs import variables as forms
from generator.outputs.numbers import STRUCT_CODES
from generator.outputs.scalars import (
    NOT_SCALAR,
    PLAIN,
    dtype_of,
    is_array,
    library_of,
    scalar,
    short_scalar,
)
from generator.worker.inspecting import (
    attributes_of,
    by_class,
    fields_of,
    is_collection,
    is_frame,
    is_pandas,
    is_public,
    is_span,
    members_of,
)

MAX_VALUES = 100_000  # the budget for one variable, in which a plain value costs 1
ITEM_COST, ARRAY_COST, OBJECT_COST = 4, 20, 200  # these take longer to copy
CHARACTERS_IN_A_VALUE = 100
MAX_DEPTH = 5
MAX_TEXT = 10_000
MAX_SUMMARISED = 10**7  # a larger array gets no statistics
MAX_SUMMARIES = 200  # arrays and columns with statistics, in one variable
MIN_PACKED = 20  # a longer list of NumPy's numbers is copied as an array

STATISTICS = ("mean", "std", "min", "max", "sum")
# What a fitted model or a sparse matrix works out only when asked, and people cite.
COMPUTED = {
    "scipy": "shape nnz",
    "sklearn": "coef_ feature_importances_",
    "statsmodels": "aic bic bse fvalue llf nobs params pvalues rsquared rsquared_adj tvalues",
}


class TooLarge(Exception):
    pass


class Deferred:
    """It pickles as a call, which is made only if the variable is cited."""

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        self._call = function, arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return self._call


class Copier:
    """Copies one variable, until it has spent its budget."""

    def __init__(self) -> None:
        self._budget, self._summaries_left = MAX_VALUES, MAX_SUMMARIES

    def copy(self, value: Any, depth: int = 0) -> Any:
        """A value that can't be copied becomes `Omitted`, and keeps its shape and statistics."""
        facts: dict[str, Any] = {}
        what = type(value).__name__
        try:
            plain = scalar(value)
            if plain is not NOT_SCALAR:
                return _copy_scalar(value, plain)
            facts = self._facts(value)
            if depth > MAX_DEPTH:
                raise TooLarge
            if is_frame(value) or is_array(value):
                return self._array(value, facts, depth + 1)
            if is_collection(value):
                return self._collection(value, depth + 1)
            return self._object(value, depth + 1)
        except TooLarge:
            what = f"large {what}"
        except Exception:  # a library may refuse anything
            pass
        return forms.Omitted(f"This is a {what}, which prose can't cite. {forms.ADVICE}", facts)

    def _spend(self, cost: int) -> None:
        if cost > self._budget:
            raise TooLarge
        self._budget -= cost

    def _grant_labels(self, count: int) -> None:
        """Add what the labels will cost, so that only their values count."""
        if count > self._budget:
            raise TooLarge
        self._budget += count

    def _facts(self, value: Any) -> dict[str, Any]:
        """Its shape and statistics. Its own library works them out, as each has its own `std`."""
        if not (is_frame(value) or is_array(value)):
            return {"shape": (len(value),)} if is_collection(value) else {}
        shape = tuple(value.shape) if hasattr(value, "shape") else (len(value),)
        facts: dict[str, Any] = {"shape": shape, "size": math.prod(shape)}
        if facts["size"] <= MAX_SUMMARISED and self._summaries_left and _holds_numbers(value):
            self._summaries_left -= 1
            for name in STATISTICS:
                with suppress(Exception):
                    facts[name] = forms.Answer(short_scalar(getattr(value, name)()))
        return facts

    def _collection(self, value: Any, depth: int) -> Any:
        kind = type(value)
        if issubclass(kind, dict):
            self._grant_labels(len(value))
            keys, items = self._labels(value, depth), self._items(value.values(), depth)
            _check_keys(keys)
            return Deferred(dict if kind is dict else forms.Group, Deferred(zip, keys, items))
        items = self._items(value, depth)
        if fields := fields_of(value):
            return Deferred(forms.record, fields, items)
        if kind is range:
            return value
        for base, form in ((list, list), (tuple, tuple), ((set, frozenset), forms.Set)):
            if issubclass(kind, base):
                return Deferred(form, items)
        return Deferred(forms.Array, items)

    def _items(self, items: Collection[Any], depth: int) -> Any:
        """A list of their copies. The usual kinds of long list need no loop in Python."""
        self._spend(len(items))
        kinds = set(map(type, items))
        if len(items) > MIN_PACKED and len(kinds) == 1 and _is_numpy_number(*kinds):
            return self._flat(sys.modules["numpy"].array(list(items)), depth)
        if kinds <= PLAIN:
            self._spend(_cost_of_texts(items, kinds))
            return list(items)
        if kinds <= {list, tuple, dict} and sum(map(len, items)) <= self._budget:
            cells = _cells_of(items)
            cell_kinds = set(map(type, cells))
            if cell_kinds <= PLAIN:
                self._spend(sum(map(len, items)))
                self._spend(_cost_of_texts(cells, cell_kinds))
                return list(items)
        self._spend((ITEM_COST - 1) * len(items))
        return [self.copy(item, depth) for item in items]

    def _labels(self, labels: Collection[Any], depth: int) -> Any:
        """A dict's keys or a frame's labels."""
        if any(library_of(kind) == "pandas" for kind in set(map(type, labels))):
            self._spend(ITEM_COST * len(labels))
            return [self._label(label, depth) for label in labels]
        return self._items(labels, depth)

    def _label(self, label: Any, depth: int) -> Any:
        return forms.StandIn(label) if is_span(label) else self.copy(label, depth)

    def _array(self, value: Any, facts: dict[str, Any], depth: int) -> Any:
        """An array, a column or a frame."""
        if facts["size"] > self._budget or max(value.shape) > MAX_VALUES:
            raise TooLarge
        if not is_frame(value):
            self._spend(ARRAY_COST if depth > 1 else 0)
            flat = self._flat(value.reshape(-1) if value.ndim > 1 else value, depth)
            return Deferred(forms.shaped, flat, facts["shape"], facts)
        labels = self._index(value.index, depth) if is_pandas(value) else None
        if len(value.shape) == 1:
            return self._column(value, labels, facts, depth)
        return self._frame(value, labels, facts, depth)

    def _frame(self, frame: Any, labels: Any, facts: dict[str, Any], depth: int) -> Any:
        self._spend(ARRAY_COST * max(frame.shape[1] - MAX_SUMMARIES, 0))
        names = list(frame.column_names if library_of(type(frame)) == "pyarrow" else frame.columns)
        keys = [self._label(name, depth) for name in names]
        _check_keys(keys)
        columns = []
        for column in (frame[name] for name in names):
            try:
                columns.append(self._column(column, labels, self._facts(column), depth))
            except TooLarge:
                columns.append(forms.Omitted(f"This column is too large to cite. {forms.ADVICE}"))
        return Deferred(forms.Frame, keys, columns, labels, facts, _public_names(type(frame)))

    def _index(self, index: Any, depth: int) -> Any:
        self._grant_labels(len(index))
        if type(index).__name__ == "RangeIndex":
            self._spend(len(index))
            return range(index.start, index.stop, index.step)
        if _is_packed(index):
            return self._flat(index.to_numpy(), depth)
        return self._labels(index.tolist(), depth)

    def _column(self, column: Any, labels: Any, facts: dict[str, Any], depth: int) -> Any:
        """Only pandas has labels."""
        if labels is None:
            is_arrow = library_of(type(column)) == "pyarrow"
            items = self._items(column.to_pylist() if is_arrow else column.to_list(), depth)
            return Deferred(forms.Array, items, facts)
        if _is_packed(column):
            items = self._flat(column.to_numpy(), depth)
        else:
            items = self._items(column.to_list(), depth)
        return Deferred(forms.Labelled, items, labels, facts, _public_names(type(column)))

    def _flat(self, array: Any, depth: int) -> Any:
        """The items of an array of one dimension, as its own bytes where that is possible."""
        dtype = dtype_of(array)
        if library_of(type(array)) == "torch" and dtype:
            with suppress(Exception):  # NumPy may be missing
                array = array.detach().cpu().numpy()
        if type(array).__name__ not in ("ndarray", "memmap") or not _is_packed(array):
            return self._items(array.tolist(), depth)
        self._spend(len(array))
        if array.dtype.kind == "M":
            array = array.astype("datetime64[us]")
        return Deferred(forms.unpacked, array.tobytes(), str(array.dtype), dtype)

    def _object(self, value: Any, depth: int) -> Any:
        self._spend(OBJECT_COST)
        attributes = attributes_of(value) | (_computed(value) if depth == 1 else {})
        if not attributes:
            raise TypeError("it holds nothing to cite")
        self._spend(len(attributes))
        copies = {name: self.copy(item, depth) for name, item in attributes.items()}
        has_own_truth = bool(members_of(type(value)).keys() & {"__bool__", "__len__"})
        return forms.Instance(copies, has_own_truth)


def _copy_scalar(value: Any, plain: Any) -> Any:
    """`plain` is what `scalar` made of the value."""
    kind = type(value)
    if kind in (Decimal, Fraction):
        return value
    if not isinstance(plain, str):
        number = short_scalar(value)  # which keeps its dtype
        return plain if number is None else number
    if len(plain) > MAX_TEXT:
        raise TooLarge
    if issubclass(kind, str) and plain == str.__str__(value):  # an enum gives its name instead
        return plain
    is_date = issubclass(kind, datetime.date) and getattr(value, "tzinfo", None) is None
    return forms.Date(plain) if is_date or kind.__name__ == "datetime64" else forms.StandIn(plain)


def _cells_of(rows: Collection[Any]) -> list[Any]:
    """All that some lists, tuples and dicts hold, keys included."""
    dicts = [row for row in rows if type(row) is dict]
    return [*chain.from_iterable(rows), *chain.from_iterable(map(dict.values, dicts))]


def _cost_of_texts(cells: Collection[Any], kinds: set[type]) -> int:
    if str not in kinds:
        return 0
    return sum(len(cell) for cell in cells if type(cell) is str) // CHARACTERS_IN_A_VALUE


def _holds_numbers(array: Any) -> bool:
    if (
        is_frame(array) and len(getattr(array, "shape", ())) == 2
    ):  # `dtype` may be one of its columns
        return False
    dtype = str(getattr(array, "dtype", "")).lower().rpartition(".")[2]
    return dtype.startswith(("int", "uint", "float", "bool"))


def _check_keys(keys: Any) -> None:
    """Refuse keys that prose could not tell apart: objects, or two paths with one name."""
    if not isinstance(keys, list):  # they are packed numbers
        return
    if set(map(type, keys)) & {forms.Instance, forms.Omitted} or len(set(keys)) < len(keys):
        raise TypeError("its keys are not distinct")


def _is_numpy_number(kind: type) -> bool:
    return library_of(kind) == "numpy" and kind.__name__ in STRUCT_CODES


def _is_packed(array: Any) -> bool:
    """Whether its items lie in memory as numbers or dates of NumPy's."""
    name = str(array.dtype).rpartition(".")[2]
    return name in STRUCT_CODES or (name.startswith("datetime64") and "," not in name)


@by_class
def _public_names(kind: type) -> frozenset[str]:
    return frozenset(filter(is_public, members_of(kind)))


def _computed(model: Any) -> dict[str, Any]:
    """Its attributes that are listed in COMPUTED."""
    names = COMPUTED.get(library_of(type(model)), "").split()
    if names and "_results" in vars(model):  # statsmodels would keep the answers in the model
        results = copy.copy(model._results)
        results._cache = dict(getattr(results, "_cache", {}))
        model = type(model)(results)
    found = {}
    for name in names:
        with suppress(Exception):
            found[name] = getattr(model, name)
    return {name: value for name, value in found.items() if not callable(value)}
