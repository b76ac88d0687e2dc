"""A plain copy of one variable, made at little cost and without running the author's code."""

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

MAX_VALUES = 100_000  # in one variable
MAX_DEPTH = 5
MAX_TEXT = 10_000
MAX_SUMMARISED = 10**7  # a larger array gets no mean and so on
MAX_SUMMARIES = 200  # in one variable
# What counts for more than one value, because it takes longer to copy.
ITEM_COST, ARRAY_COST, OBJECT_COST = 4, 20, 200
CHARACTERS_IN_A_VALUE = 100

STATISTICS = ("mean", "std", "min", "max", "sum")
# What a fitted model or a sparse matrix works out only when asked, and people cite.
COMPUTED = {
    "scipy": "shape nnz",
    "sklearn": "coef_ feature_importances_",
    "statsmodels": "aic bic bse fvalue llf nobs params pvalues rsquared rsquared_adj tvalues",
}


class TooLarge(Exception):
    pass


class OnLoading:
    """Pickles as a call, which is made only if the variable is cited."""

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        self._call = function, arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return self._call


class Copier:
    """Copies until it has used up its allowance of values."""

    def __init__(self) -> None:
        self._allowance, self._summaries = MAX_VALUES, MAX_SUMMARIES

    def copy(self, value: Any, depth: int = 0) -> Any:
        facts: dict[str, Any] = {}  # what is kept even of a value that is too large
        what = type(value).__name__
        try:
            plain = scalar(value)
            if plain is not NOT_SCALAR:
                return self._single(value, plain)
            if is_frame(value) or is_array(value):
                facts = self._facts(value)
            elif is_collection(value):
                facts = {"shape": (len(value),)}
            if depth > MAX_DEPTH:
                raise TooLarge
            if "size" in facts:
                return self._array(value, facts, depth + 1)
            return (self._collection if facts else self._object)(value, depth + 1)
        except TooLarge:
            what = f"large {what}"
        except Exception:  # a library may refuse anything
            pass
        return forms.Omitted(f"This is a {what}, which prose can't cite. {forms.ADVICE}", facts)

    def _spend(self, cost: int) -> None:
        if cost > self._allowance:
            raise TooLarge
        self._allowance -= cost

    def _allow_labels(self, count: int) -> None:
        """A label and its value count as one."""
        self._spend(count)
        self._allowance += 2 * count

    def _single(self, value: Any, plain: Any) -> Any:
        kind = type(value)
        if not isinstance(plain, str):
            number = value if kind in (Decimal, Fraction) else short_scalar(value)
            return plain if number is None else number
        if len(plain) > MAX_TEXT:
            raise TooLarge
        if issubclass(kind, str):
            return plain if plain == str.__str__(value) else forms.StandIn(plain)
        is_date = issubclass(kind, datetime.date) and getattr(value, "tzinfo", None) is None
        return (forms.Date if is_date or kind.__name__ == "datetime64" else forms.StandIn)(plain)

    def _items(self, items: Collection[Any], depth: int) -> Any:
        """A list of their copies. The usual kinds of long list need no loop in Python."""
        self._spend(len(items))
        kinds, cells = set(map(type, items)), items
        numpy = sys.modules.get("numpy")
        if numpy and len(kinds) == 1 and len(items) > ARRAY_COST and _is_numpys_number(*kinds):
            return self._flat(numpy.array(list(items)), depth)
        if kinds and kinds <= {list, tuple, dict} and sum(map(len, items)) <= self._allowance:
            dicts = [row for row in items if type(row) is dict]
            cells = [*chain.from_iterable(map(dict.values, dicts)), *chain.from_iterable(items)]
            kinds = set(map(type, cells))
            if kinds <= PLAIN:
                self._spend(sum(map(len, items)))
        if kinds <= PLAIN:
            texts = [cell for cell in cells if type(cell) is str] if str in kinds else []
            self._spend(sum(map(len, texts)) // CHARACTERS_IN_A_VALUE)
            return list(items)
        self._spend((ITEM_COST - 1) * len(items))
        return [self.copy(item, depth) for item in items]

    def _labels(self, labels: Collection[Any], depth: int) -> Any:
        """Keys or labels. pandas' own objects, such as intervals, go by their words."""
        if any(library_of(kind) == "pandas" for kind in set(map(type, labels))):
            self._spend(ITEM_COST * len(labels))
            return [self._label(label, depth) for label in labels]
        return self._items(labels, depth)

    def _label(self, label: Any, depth: int) -> Any:
        return forms.StandIn(label) if is_span(label) else self.copy(label, depth)

    def _collection(self, value: Any, depth: int) -> Any:
        kind = type(value)
        if issubclass(kind, dict):
            self._allow_labels(len(value))
            keys, items = self._labels(value, depth), self._items(value.values(), depth)
            _check_keys(keys)
            return OnLoading(dict if kind is dict else forms.Group, OnLoading(zip, keys, items))
        items = self._items(value, depth)
        if fields := fields_of(value):
            return OnLoading(forms.record, fields, items)
        if kind is range:
            return value
        for base, form in ((list, list), (tuple, tuple), ((set, frozenset), forms.Set)):
            if issubclass(kind, base):
                return OnLoading(form, items)
        return OnLoading(forms.Array, items)

    def _array(self, value: Any, facts: dict[str, Any], depth: int) -> Any:
        if facts["size"] > self._allowance or max(value.shape) > MAX_VALUES:
            raise TooLarge
        if not is_frame(value):
            self._spend(ARRAY_COST if depth > 1 else 0)
            flat = self._flat(value.reshape(-1) if value.ndim > 1 else value, depth)
            return OnLoading(forms.shaped, flat, facts["shape"], facts)
        labels = None
        if is_pandas(value):
            self._allow_labels(len(value))
            labels = self._index(value.index, depth)
        if len(value.shape) == 1:
            return self._column(value, labels, facts, depth)
        self._spend(ARRAY_COST * max(value.shape[1] - MAX_SUMMARIES, 0))
        names = list(value.column_names if library_of(type(value)) == "pyarrow" else value.columns)
        keys = [self._label(name, depth) for name in names]
        _check_keys(keys)
        columns = []
        for column in (value[name] for name in names):
            try:
                columns.append(self._column(column, labels, self._facts(column), depth))
            except TooLarge:
                columns.append(forms.Omitted(f"This column is too large to cite. {forms.ADVICE}"))
        return OnLoading(forms.frame, keys, columns, labels, facts, _names(type(value)))

    def _index(self, index: Any, depth: int) -> Any:
        if type(index).__name__ == "RangeIndex":
            self._spend(len(index))
            return range(index.start, index.stop, index.step)
        if _is_packed(index):
            return self._flat(index.to_numpy(), depth)
        return self._labels(index.tolist(), depth)

    def _column(self, column: Any, labels: Any, facts: Any, depth: int) -> Any:
        if labels is not None and _is_packed(column):
            items = self._flat(column.to_numpy(), depth)
        else:
            is_arrow = library_of(type(column)) == "pyarrow"
            items = self._items(column.to_pylist() if is_arrow else column.to_list(), depth)
        if labels is None:
            return OnLoading(forms.shaped, items, (len(column),), facts)
        return OnLoading(forms.labelled, items, labels, facts, _names(type(column)))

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
        return OnLoading(forms.unpacked, array.tobytes(), str(array.dtype), dtype)

    def _facts(self, array: Any) -> dict[str, Any]:
        """The library works these out, since NumPy's `std` is not pandas'."""
        shape = tuple(array.shape) if hasattr(array, "shape") else (len(array),)
        facts: dict[str, Any] = {"shape": shape, "size": math.prod(shape)}
        is_table = is_frame(array) and len(shape) == 2
        if is_table or facts["size"] > MAX_SUMMARISED or not self._summaries:
            return facts
        dtype = str(getattr(array, "dtype", "")).lower().rpartition(".")[2]
        if dtype.startswith(("int", "uint", "float", "bool")):
            self._summaries -= 1
            for name in STATISTICS:
                with suppress(Exception):
                    facts[name] = forms.Answer(short_scalar(getattr(array, name)()))
        return facts

    def _object(self, value: Any, depth: int) -> Any:
        self._spend(OBJECT_COST)
        attributes = attributes_of(value) | (_computed(value) if depth == 1 else {})
        if not attributes:
            raise TypeError
        self._spend(len(attributes))
        is_true = not members_of(type(value)).keys() & {"__bool__", "__len__"}
        return forms.Instance({k: self.copy(v, depth) for k, v in attributes.items()}, is_true)


def _check_keys(keys: Any) -> None:
    """Refuse keys that prose could not tell apart: objects, or two paths with one name."""
    if not isinstance(keys, list):  # they are packed numbers
        return
    if set(map(type, keys)) & {forms.Instance, forms.Omitted} or len(set(keys)) < len(keys):
        raise TypeError


def _is_numpys_number(kind: type) -> bool:
    return library_of(kind) == "numpy" and kind.__name__ in STRUCT_CODES


def _is_packed(array: Any) -> bool:
    """Whether its items lie in memory as numbers or dates of NumPy's."""
    name = str(array.dtype).rpartition(".")[2]
    return name in STRUCT_CODES or (name.startswith("datetime64") and "," not in name)


@by_class
def _names(kind: type) -> frozenset[str]:
    return frozenset(filter(is_public, members_of(kind)))


def _computed(model: Any) -> dict[str, Any]:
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
