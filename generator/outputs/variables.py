"""The plain forms that a script's arrays, frames and objects take, so that prose can cite them.

Whatever prose does with a form gives what it would give with the original, or is refused.
worker/copying.py makes them, and each is kept as a pickle until a page cites it.
"""

from __future__ import annotations

import datetime
import pickle
import re
import struct
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from generator.outputs.numbers import STRUCT_CODES, typed, untyped

ADVICE = "Put the number that you want in a variable of its own, and cite that."
ARITHMETIC = "add radd sub rsub mul rmul truediv rtruediv floordiv rfloordiv mod rmod pow rpow"
ORDER = "lt le gt ge"
AS_ONE_VALUE = f"{ARITHMETIC} {ORDER} eq ne neg pos abs round str format"

Form = TypeVar("Form", bound=type)


def refuses(operations: str) -> Callable[[Form], Form]:
    """Have these special methods of a class raise its `refusal()`."""

    def refuse(self: Any, *_: Any) -> Any:
        raise self.refusal()

    def decorate(form: Form) -> Form:
        for name in operations.split():
            setattr(form, f"__{name}__", refuse)
        return form

    return decorate


class HasFacts:
    facts: Mapping[str, Any] = {}  # the attributes that prose can cite, such as `shape` and `mean`
    taken: Collection[str] = ()  # the names of all the original's attributes, which win over labels


@refuses(f"{AS_ONE_VALUE} bool")
class Array(HasFacts, list[Any]):
    """An array or a column, on which `*` and `+` must not repeat and join as on a list."""

    def __init__(self, items: Iterable[Any], facts: Mapping[str, Any] | None = None) -> None:
        super().__init__(items)
        self.facts = facts or {}

    def __getitem__(self, key: Any) -> Any:
        if isinstance(untyped(key), bool):
            raise self.refusal()
        item = super().__getitem__(key)
        return Array(item) if isinstance(key, slice) else item

    def refusal(self) -> ValueError:
        return ValueError(f"Prose can't calculate with a whole array, or test one. {ADVICE}")


class Labelled(Array):
    """A pandas column. As there, `[key]` and `in` go by label, and `.iloc[n]` by place."""

    def __init__(
        self,
        items: Iterable[Any],
        labels: Sequence[Any],
        facts: Mapping[str, Any],
        taken: Collection[str],
    ) -> None:
        super().__init__(items, {**facts, "index": Index(labels)})
        self.labels, self.taken = labels, taken

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            if any(isinstance(label, float) for label in self.labels):  # pandas' versions differ
                raise ValueError("These labels are numbers. Slice by place, as in .iloc[:3].")
            return self.iloc[key]
        places = self._places.get(_lookup_key(key), [])
        if len(places) > 1:
            raise ValueError(f"Several rows have the label {key!r}. Use .iloc[n] for the nth.")
        if not places:
            raise KeyError(key)
        return super().__getitem__(places[0])

    def __contains__(self, key: Any) -> bool:
        is_found = _lookup_key(key) in self._places
        if not is_found and any(isinstance(label, (tuple, StandIn)) for label in self.labels):
            raise self.refusal()  # pandas would also match a part of such a label
        return is_found

    def __iter__(self) -> Iterator[Any]:
        return map(untyped, super().__iter__())  # pandas gives a loop Python's own numbers

    @cached_property
    def iloc(self) -> Array:
        return Places(super().__iter__(), self)

    def items(self) -> list[tuple[Any, Any]]:
        return list(zip(map(untyped, self.labels), self))

    @cached_property
    def _places(self) -> dict[Any, list[int]]:
        places: dict[Any, list[int]] = {}
        for place, label in enumerate(self.labels):
            places.setdefault(_lookup_key(label), []).append(place)
        return places


class Places(Array):
    """What `.iloc` gives. A slice of it keeps its labels."""

    def __init__(self, items: Iterable[Any], owner: Labelled | Frame) -> None:
        super().__init__(items)
        self._owner = owner

    def __getitem__(self, key: Any) -> Any:
        found = super().__getitem__(key)
        if not isinstance(key, slice):
            return found
        if isinstance(self._owner, Frame):
            raise ValueError("Prose can't slice a frame. Slice a column, as in frame.a.iloc[:3].")
        return Labelled(found, self._owner.labels[key], {}, self._owner.taken)


class Index(Array):
    """A column's or a frame's labels."""

    def __getitem__(self, key: Any) -> Any:
        found = super().__getitem__(key)
        return Index(found) if isinstance(key, slice) else found

    def __contains__(self, key: Any) -> bool:
        return key in Labelled(self, self, {}, ())


def _lookup_key(label: Any) -> tuple[bool, Any]:
    """To pandas, the label True is not the label 1."""
    return isinstance(untyped(label), bool), untyped(label)


@refuses(f"{ARITHMETIC} {ORDER} eq ne")
class Group(HasFacts, dict[Any, Any]):
    """A subclass of dict, such as a Counter, which may have operators of its own."""

    def refusal(self) -> ValueError:
        return ValueError(f"Prose can't calculate with a group of values. {ADVICE}")


@refuses(f"{AS_ONE_VALUE} bool")
class Frame(Group):
    """A frame's columns by name. Its length is its number of rows."""

    def __init__(
        self,
        names: list[Any],
        columns: list[Any],
        labels: Sequence[Any] | None,
        facts: Mapping[str, Any],
        taken: Collection[str],
    ) -> None:
        """Only a frame of pandas has labels for its rows."""
        super().__init__(zip(names, columns))
        self.facts, self.taken = facts, taken
        if labels is not None:
            self.facts = {**facts, "index": Index(labels), "columns": Index(names)}

    def __len__(self) -> int:
        return int(self.facts["shape"][0])

    def __iter__(self) -> Iterator[Any]:
        if "index" not in self.facts:  # in Polars, a loop gives the columns and not their names
            raise self.refusal()
        return super().__iter__()

    @property
    def labels(self) -> Collection[Any]:
        return self.keys()

    @cached_property
    def iloc(self) -> Array:
        names, columns = list(self.keys()), map(list.__iter__, self.values())
        taken = {*self.taken, "name", "dtype"}
        return Places((Labelled(row, names, {}, taken) for row in zip(*columns)), self)


class Record(HasFacts, tuple[Any, ...]):
    """A named tuple."""


class Set(frozenset[Any]):
    """A set whose order is the same in every build."""

    def __iter__(self) -> Iterator[Any]:
        def order(item: Any) -> tuple[bool, Any]:
            return (False, item) if isinstance(item, (int, float)) else (True, repr(item))

        return iter(sorted(super().__iter__(), key=order))


@refuses(f"{ARITHMETIC} {ORDER} len iter getitem contains")
class StandIn(str):
    """The text that shows a value which is no string, such as a path or a complex number."""

    def __bool__(self) -> bool:
        raise self.refusal()

    def refusal(self) -> ValueError:
        return ValueError(f"Prose can show {self}, but can't calculate with it. {ADVICE}")


class Date(StandIn):
    """A date, whose text sorts as it does."""

    __lt__, __le__, __gt__, __ge__ = str.__lt__, str.__le__, str.__gt__, str.__ge__

    def __bool__(self) -> bool:
        return True


@refuses(f"{AS_ONE_VALUE} bool")
@dataclass(frozen=True, eq=False)
class Answer:
    """What a method returned when the script ended."""

    value: Any

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        if arguments or options:
            raise ValueError(f"In prose, this takes no arguments. {ADVICE}")
        return self.value

    def refusal(self) -> ValueError:
        return ValueError("This is a method. Call it, as in scores.mean().")


@refuses(f"{AS_ONE_VALUE} bool iter getitem contains")
class Omitted(HasFacts):
    """A value too large or too strange to keep, or a name that several scripts have."""

    def __init__(self, reason: str, facts: Mapping[str, Any] | None = None) -> None:
        self.reason, self.facts = reason, facts or {}

    def __len__(self) -> int:
        if "shape" not in self.facts:
            raise self.refusal()
        return int(self.facts["shape"][0])

    def refusal(self) -> ValueError:
        return ValueError(self.reason)


@refuses(f"{AS_ONE_VALUE} len iter contains")
class Instance(HasFacts):
    """An object or a class, of which only the attributes are known."""

    def __init__(self, facts: Mapping[str, Any], has_own_truth: bool = False) -> None:
        self.facts, self._has_own_truth = facts, has_own_truth

    def __bool__(self) -> bool:
        if self._has_own_truth:  # its `__bool__` or `__len__` would decide
            raise self.refusal()
        return True

    def refusal(self) -> ValueError:
        return ValueError(f"This is a group of values. Choose from: {', '.join(self.facts)}.")


class Pickled(bytes):
    """A variable as it is kept. Few are ever cited, so few are ever loaded."""

    scalars: dict[str, Any]  # its short scalars, by what follows its name: "" or ".lr"


class Variables(Mapping[str, Any]):
    """Pickled variables, each loaded when it is first asked for."""

    def __init__(self, pickled: Mapping[str, bytes]) -> None:
        self._pickled = pickled
        self._loaded: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        if name not in self._loaded:
            self._loaded[name] = pickle.loads(self._pickled[name])
        return self._loaded[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._pickled)

    def __len__(self) -> int:
        return len(self._pickled)


def pickled(value: Any, scalars: dict[str, Any]) -> Pickled:
    data = Pickled(pickle.dumps(value, protocol=5))
    data.scalars = scalars
    return data


def scalars_of(variables: Mapping[str, bytes]) -> dict[str, Any]:
    """The numbers, booleans and short texts, under names such as `K` and `config.lr`."""
    return {
        name + path: value
        for name, data in variables.items()
        for path, value in getattr(data, "scalars", {}).items()
        if not name.startswith("_")
    }


def grouped(variables: Mapping[str, bytes]) -> Pickled:
    """Several variables as one, such as `main` in `main.accuracy`."""
    scalars = {f".{name}": value for name, value in scalars_of(variables).items()}
    return pickled(Instance(Variables(variables)), scalars)


def as_name(stem: str) -> str:
    """How prose names a script: main-p2.py is `main_p2`."""
    return re.sub(r"\W|^(?=\d)", "_", stem)


def merge_variables(by_script: dict[str, dict[str, bytes]]) -> dict[str, bytes]:
    """The variables of a page's scripts, given by stem. None of them is loaded.

    Each script is also a group of its own variables, unless a variable has its name.
    """
    scripts = {as_name(stem): each for stem, each in by_script.items()}
    owners: dict[str, list[str]] = {}  # the scripts that have each variable
    for script, variables in scripts.items():
        for name in variables:
            owners.setdefault(name, []).append(script)
    merged: dict[str, bytes] = {
        script: grouped(variables) for script, variables in scripts.items() if script not in owners
    }
    for name, holders in owners.items():
        if len(holders) == 1:
            merged[name] = scripts[holders[0]][name]
            continue
        ways = [
            f"rename the script {script}" if script in owners else f"write <%= {script}.{name} %>"
            for script in holders
        ]
        reason = f"Several scripts have a variable '{name}'. To choose, {' or '.join(ways)}."
        merged[name] = pickled(Omitted(reason), {})
    return merged


# A pickle calls these as it loads, so the work is done only for a variable that is cited.


def unpacked(data: bytes, stored: str, dtype: str | None) -> list[Any]:
    """The items in an array's memory. With no dtype, they are Python's own numbers."""
    if stored == "datetime64[us]":
        return [_date(count) for (count,) in struct.iter_unpack("=q", data)]
    items = struct.iter_unpack("=" + STRUCT_CODES[stored], data)
    return [typed(item, dtype) if dtype else item for (item,) in items]


def shaped(items: list[Any], shape: tuple[int, ...], facts: Mapping[str, Any]) -> Array:
    """The items as nested arrays, row by row."""
    if len(shape) > 1:
        step = len(items) // max(shape[0], 1)
        rows = (items[row * step : (row + 1) * step] for row in range(shape[0]))
        items = [shaped(row, shape[1:], {}) for row in rows]
    return Array(items, facts)


def record(fields: Sequence[str], items: list[Any]) -> Record:
    row = Record(items)
    row.facts = dict(zip(fields, items))
    return row


def _date(microseconds: int) -> Date | None:
    if microseconds == -(2**63):  # NaT
        return None
    moment = datetime.datetime(1970, 1, 1) + datetime.timedelta(microseconds=microseconds)
    return Date(str(moment).removesuffix(" 00:00:00"))
