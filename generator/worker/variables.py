"""A script's top-level variables in plain form, kept so that citing one reruns nothing."""

from __future__ import annotations

import math
import pickle
import warnings
from collections.abc import Mapping
from contextlib import suppress
from types import ModuleType
from typing import Any

from generator.exhibits import Table
from generator.outputs import Constant
from generator.outputs.scalars import scalar
from generator.outputs.variables import Answer, Array, Frame, Group, Labelled, Omitted
from generator.worker.frames import is_frame, is_tabular, to_table

MAX_VALUES = 100_000  # in one variable
MAX_SUMMARISED = 10**7  # a larger array gets no mean and so on
MAX_TEXT = 10_000
OBJECT_COST = 200  # in values: a fitted forest holds a great many objects that nobody cites
STATISTICS = ("mean", "std", "min", "max", "sum")
# What a fitted model works out only when asked, and people cite.
COMPUTED = {
    "sklearn": "coef_ feature_importances_",
    "statsmodels": "aic bic bse fvalue llf nobs params pvalues rsquared rsquared_adj tvalues",
}
UNCITED_LIBRARIES = ("matplotlib", "mpl_toolkits", "seaborn", "IPython", "os")


def snapshot(variables: Mapping[str, Any]) -> dict[str, bytes]:
    with warnings.catch_warnings(action="ignore"):
        data = {name: value for name, value in variables.items() if _is_data(value)}
        return {name: pickle.dumps(Copier().copy(value)) for name, value in data.items()}


def tables_in(variables: Mapping[str, Any], offers_whole: bool) -> dict[str, Table]:
    tables = {}
    for name, value in variables.items():
        with suppress(Exception):  # most were never meant to be tables
            if _is_data(value) and is_tabular(value):
                tables[name] = to_table(value, offers_whole)
    return tables


def constants_in(variables: Mapping[str, Any]) -> dict[str, Constant]:
    """The numbers, booleans and short texts, which are all that a variation keeps."""
    values = {n: scalar(v, otherwise=lambda _: None) for n, v in variables.items() if _is_data(v)}
    return {
        name: value
        for name, value in values.items()
        if value is not None and len(str(value)) <= 200 and not name.startswith("_")
    }


class Copier:
    """Copies one variable, until it has used up its allowance of values."""

    def __init__(self) -> None:
        self.allowance = MAX_VALUES

    def copy(self, value: Any, depth: int = 0) -> Any:
        try:
            plain = scalar(value, otherwise=lambda other: self._container(other, depth))
        except Exception:  # an object may refuse anything
            return Omitted(f"a {type(value).__name__}", {})
        if isinstance(plain, str) and len(plain) > MAX_TEXT:
            return Omitted(f"a text of {len(plain):,} characters", {})
        return plain

    def _container(self, value: Any, depth: int) -> Any:
        is_array = is_frame(value) or (hasattr(value, "shape") and hasattr(value, "tolist"))
        is_sized = isinstance(value, dict | list | tuple | set | frozenset | range)
        facts = self._facts(value) if is_array else {}
        size = facts["size"] if is_array else len(value) if is_sized else OBJECT_COST
        if size > self.allowance or depth > 5:
            shape = {"shape": [size]} if is_sized else {}
            return Omitted(f"a large {type(value).__name__}", shape | facts)
        self.allowance -= size

        if is_frame(value) and len(value.shape) == 2:
            self.allowance += size  # each column is charged in its turn
            names = getattr(value, "column_names", value.columns)
            columns = ((scalar(name, str), self.copy(value[name], depth + 1)) for name in names)
            return _with_facts(Frame(columns), facts)
        if is_frame(value):
            values = [self.copy(item, depth + 1) for item in value.to_list()]
            if not hasattr(value, "iloc"):
                return _with_facts(Array(values), facts)
            facts |= {"index": [scalar(label, str) for label in value.index], "iloc": values}
            is_numbered = facts["index"] == list(range(len(values)))
            return _with_facts((Array if is_numbered else Labelled)(values), facts)
        if is_array and getattr(value, "dtype", None) != "O" and _is_numeric(value):
            return _with_facts(Array(value.tolist()), facts)
        if is_array:
            contents = value.tolist()
        elif hasattr(value, "_asdict"):
            facts = {key: self.copy(item, depth + 1) for key, item in value._asdict().items()}
            contents = value
        elif is_sized:
            contents = value
        elif _is_data(value):
            contents = {k: v for k, v in vars(value).items() if k[0] != "_" and _is_data(v)}
            contents |= _computed(value) if depth == 0 else {}
        else:
            raise TypeError

        if isinstance(contents, dict):
            pairs = ((scalar(k, str), self.copy(v, depth + 1)) for k, v in contents.items())
            return _with_facts(Group(pairs), facts)
        return _with_facts(Array(self.copy(item, depth + 1) for item in contents), facts)

    def _facts(self, array: Any) -> dict[str, Any]:
        """The library works these out, since NumPy's `std` is not pandas'."""
        facts: dict[str, Any] = {"shape": list(array.shape), "size": math.prod(array.shape)}
        is_table = is_frame(array) and len(array.shape) == 2
        if not is_table and facts["size"] <= MAX_SUMMARISED and _is_numeric(array):
            for name in STATISTICS:
                with suppress(Exception):
                    facts[name] = Answer(scalar(getattr(array, name)(), otherwise=float))
        return facts


def _computed(model: Any) -> dict[str, Any]:
    found = {}
    for name in COMPUTED.get(type(model).__module__.partition(".")[0], "").split():
        with suppress(Exception):
            found[name] = getattr(model, name)
    return {name: value for name, value in found.items() if not callable(value)}


def _is_numeric(array: Any) -> bool:
    return (
        str(array.dtype).lower().removeprefix("torch.").startswith(("int", "uint", "float", "bool"))
    )


def _is_data(value: Any) -> bool:
    library = type(value).__module__.partition(".")[0]
    return not (callable(value) or isinstance(value, ModuleType) or library in UNCITED_LIBRARIES)


def _with_facts(container: Array | Group, facts: dict[str, Any]) -> Array | Group:
    container.facts = facts
    return container
