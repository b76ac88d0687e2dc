"""A copy of all that some values hold, from which they can be put back in place.

Unlike a deep copy, this keeps every object's identity. So views of an array still share its
memory, and closures, classes and libraries still hold the very objects that the variables do.
"""

from __future__ import annotations

import collections
import functools
import gc
import io
import itertools
import operator
import pickle
import sys
import time
import types
import weakref
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any, cast

from generator.worker.resuming.libraries import Saved, Unfaithful, library_saver
from generator.worker.tracking.log import is_authors

ATOMS = {type(None), bool, int, float, complex, str, bytes, range, types.CodeType, type(...)}
# They never change, but what they hold may.
HOLDERS: tuple[type, ...] = (
    *(tuple, frozenset, slice, property, staticmethod, classmethod, functools.partial),
    *(types.MethodType, types.BuiltinMethodType, types.MappingProxyType),
    *(type({}.keys()), type({}.values()), type({}.items())),
)
# Compiled types from these hold no state that a result depends on.
CONSTANT = (
    *("_abc", "_thread", "datetime", "decimal", "re", "types", "typing", "weakref", "zoneinfo"),
    *("contourpy", "kiwisolver", "matplotlib", "pandas", "pyarrow"),
)
LEFT_ALONE = (
    "IPython.",
    "generator.",
    "logging.Manager",
    "matplotlib.cbook.CallbackRegistry",
    "traitlets.",
)
# These are written in Python, but stand for something outside it.
OPAQUE = ("asyncio.", "concurrent.", "multiprocessing.", "PIL.", "subprocess.", "threading.")
HEAP_TYPE, IMMUTABLE_TYPE = 1 << 9, 1 << 8
OBJECT_BYTES = 200  # what a copy holds for each object, beyond an array's data


class Memory:
    """What can't be put back, such as a generator, matters only if a later cell uses it."""

    def __init__(self, roots: Iterable[object], seconds: float, room: int) -> None:
        self.size = 0
        self._saved: dict[int, tuple[object, Saved]] = {}  # by id
        self._opaque: dict[int, int | None] = {}  # by id: its checksum, if it has one
        deadline, queue = time.monotonic() + seconds, list(roots)
        while queue:
            if id(value := queue.pop()) in self._saved:
                continue
            saved = self._save(value, room - self.size)
            saved = saved._replace(parts=[part for part in saved.parts if type(part) not in ATOMS])
            self._saved[id(value)] = value, saved
            self.size += saved.size + OBJECT_BYTES
            queue += saved.parts
            if self.size > room:
                raise Unfaithful("the variables are too large to copy")
            if time.monotonic() > deadline:
                raise Unfaithful("the variables take too long to copy")

    def spoilt(self, value: object) -> str | None:
        """The type of something in this value that can't be put back, and may have changed."""
        queue, seen = [value], set()
        while queue:
            if id(part := queue.pop()) not in seen and id(part) in self._saved:
                seen.add(id(part))
                queue += self._saved[id(part)][1].parts
                then = self._opaque.get(id(part), 0)
                if id(part) in self._opaque and (then is None or then != _checksum(part)):
                    return type(part).__name__
        return None

    def restore(self) -> None:
        for _, saved in self._saved.values():
            for step in saved.steps:
                step()

    def _save(self, value: Any, room: int) -> Saved:
        kind = type(value)
        name = f"{kind.__module__}.{kind.__qualname__}"
        if name.startswith(LEFT_ALONE) or _is_inert(value):
            return Saved()
        if issubclass(kind, (type, types.ModuleType)):
            return _definition(value)
        try:
            own = None if name.startswith(OPAQUE) else _contents(value, room)
        except Unfaithful:
            raise
        except Exception:  # such as a sparse tensor
            own = None
        if own is None:
            self._opaque[id(value)] = _checksum(value)
            return Saved()
        slots = _slots(value, kind)
        parts = [*own.parts, *slots.parts, kind, *_attributes(value)]
        return Saved(parts, [*own.steps, *slots.steps], own.size)


def _contents(value: Any, room: int) -> Saved | None:
    """What the compiled part of the object holds, or None if that can't be put back."""
    kind: Any = type(value)
    base: Any = _compiled_base(kind)
    if (
        base is object
        or base in ATOMS
        or issubclass(base, (BaseException, types.SimpleNamespace, weakref.ref))
    ):
        return Saved()
    if issubclass(base, dict):
        return _mapping(value, collections.OrderedDict if base is collections.OrderedDict else dict)
    if base in (list, set, collections.deque, bytearray):
        return _collection(value, base)
    if base is types.FunctionType:
        return _function(value)
    if base is types.CellType:
        return _fields(value, [vars(types.CellType)["cell_contents"]])
    if issubclass(base, HOLDERS):
        return Saved(gc.get_referents(value))
    if saver := library_saver(base):
        return saver(value, room)
    owner = kind if base.__name__ == "pybind11_object" else base  # which all such libraries share
    is_code = "descriptor" in base.__name__ or "function_record" in base.__name__
    return Saved() if is_code or owner.__module__.partition(".")[0] in CONSTANT else None


@functools.cache
def _compiled_base(kind: Any) -> type:
    """The first of its classes that is not written in Python."""
    for base in kind.__mro__:
        makes_its_own = isinstance(vars(base).get("__new__"), types.BuiltinFunctionType)
        if makes_its_own or base.__flags__ & IMMUTABLE_TYPE or not base.__flags__ & HEAP_TYPE:
            return cast(type, base)
    return object


def _mapping(value: Any, base: Any) -> Saved:
    keys, items = list(base.keys(value)), list(base.values(value))
    if items and isinstance(items[0], weakref.ref):
        return Saved()  # a table of weak references looks after itself

    def restore() -> None:
        if not (_same(keys, base.keys(value)) and _same(items, base.values(value))):
            base.clear(value)
            for key, item in zip(keys, items):
                base.__setitem__(value, key, item)

    return Saved([*keys, *items], [restore], 16 * len(keys))


def _collection(value: Any, base: Any) -> Saved:
    items = list(base.__iter__(value))

    def restore() -> None:
        if not _same(items, list(base.__iter__(value))):
            base.clear(value)
            (base.update if base is set else base.extend)(value, items)

    return Saved(items, [restore], 8 * len(items))


def _function(function: types.FunctionType) -> Saved:
    parts = [function.__defaults__, function.__kwdefaults__, function.__closure__]
    if is_authors(function.__code__.co_filename):
        parts += [function.__globals__.get(name) for name in _names(function.__code__)]
    return Saved(parts)


def _names(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, types.CodeType):
            yield from _names(inner)


def is_authors_module(module: object) -> bool:
    file = getattr(module, "__dict__", {}).get("__file__")
    return isinstance(file, str) and is_authors(file)


def _definition(value: Any) -> Saved:
    """The author's own modules and classes hold state. A library's are left alone."""
    if not isinstance(value, type):
        return Saved([vars(value)] if is_authors_module(value) else [])
    if value.__module__ != "__main__" and not is_authors_module(sys.modules.get(value.__module__)):
        return Saved()
    members = dict(vars(value))

    def restore() -> None:
        for name in vars(value).keys() - members.keys():
            type.__delattr__(value, name)
        for name, member in members.items():
            if vars(value).get(name, restore) is not member:
                type.__setattr__(value, name, member)

    return Saved([*members.values(), *value.__bases__], [restore])


def _attributes(value: object) -> list[object]:
    try:
        return [object.__getattribute__(value, "__dict__")]
    except AttributeError:
        return []


def _slots(value: object, kind: Any) -> Saved:
    fields = _slots_of(kind)
    return _fields(value, fields) if fields else Saved()


@functools.cache
def _slots_of(kind: Any) -> list[Any]:
    members = (m for base in kind.__mro__ if "__slots__" in vars(base) for m in vars(base).values())
    return [member for member in members if isinstance(member, types.MemberDescriptorType)]


def _fields(value: object, fields: list[Any]) -> Saved:
    """Each field is a descriptor, and may be empty."""

    def contents(field: Any) -> list[object]:
        try:
            return [field.__get__(value)]
        except (AttributeError, ValueError):
            return []

    before = [(field, contents(field)) for field in fields]

    def restore() -> None:
        for field, then in before:
            if not _same(then, contents(field)):
                field.__set__(value, *then) if then else field.__delete__(value)

    return Saved([part for _, then in before for part in then], [restore])


def _same(before: list[Any], now: Collection[Any]) -> bool:
    return len(before) == len(now) and all(map(operator.is_, before, now))


def _is_inert(value: object) -> bool:
    """Python's own streams and built-ins, and files that are closed."""
    if any(value is each for each in (sys.stdout, sys.stderr, sys.modules, __builtins__)):
        return True
    is_file = type(value) in (io.TextIOWrapper, io.BufferedReader, io.BufferedWriter, io.FileIO)
    return is_file and value.closed  # type: ignore[attr-defined]


def _checksum(value: Any) -> int | None:
    """Enough to tell that a fitted tree, say, has only been read."""
    if type(value) is itertools.count:  # which Python 3.14 no longer pickles
        value = repr(value)
    describe: Callable[[], object] = getattr(value, "cache_info", lambda: value)
    try:
        return zlib.crc32(pickle.dumps(describe(), protocol=5))
    except Exception:
        return None
