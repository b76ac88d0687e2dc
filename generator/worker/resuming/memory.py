"""A copy of all that some values hold, from which they can be put back in place.

Unlike a deep copy, this keeps every object's identity. So views of an array still share its
memory, and closures, classes and libraries still hold the very objects that the variables do.

Each object is `Saved` as its parts, and as steps that put it back. One whose state is out of
Python's reach, such as a generator, is "opaque": all that is kept is a checksum, if it pickles.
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
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from generator.outputs.scalars import library_of
from generator.worker.inspecting import by_class, is_authors_class, is_authors_module
from generator.worker.resuming.libraries import CannotRestore, Saved, check_room, library_saver
from generator.worker.tracking.log import is_authors

ATOMS = {type(None), bool, int, float, complex, str, bytes, range, types.CodeType, type(...)}
# They never change, but what they hold may.
IMMUTABLE: tuple[type, ...] = (
    *(tuple, frozenset, slice, property, staticmethod, classmethod, functools.partial),
    *(types.MethodType, types.BuiltinMethodType, types.MappingProxyType),
    *(type({}.keys()), type({}.values()), type({}.items())),
)
ONLY_ATTRIBUTES = (
    BaseException,
    types.SimpleNamespace,
    weakref.ref,
)  # they hold nothing else to save
# Compiled types from these hold no state that a result depends on.
STATELESS_PACKAGES = (
    *("_abc", "_thread", "datetime", "decimal", "re", "types", "typing", "weakref", "zoneinfo"),
    *("contourpy", "kiwisolver", "matplotlib", "pandas", "pyarrow"),
)
# By the start of a class's full name: these are the machinery, and not the program's state.
LEFT_ALONE = (
    "IPython.",
    "generator.",
    "logging.Manager",
    "matplotlib.cbook.CallbackRegistry",
    "traitlets.",
)
# These are written in Python, but stand for something outside it.
OPAQUE = ("asyncio.", "concurrent.", "multiprocessing.", "PIL.", "subprocess.", "threading.")
HEAP_TYPE, IMMUTABLE_TYPE = 1 << 9, 1 << 8  # in a class's `__flags__`
EMPTY = object()  # the contents of a slot that is not set
OBJECT_BYTES = 200  # what a copy holds for each object, beyond an array's data


class Memory:
    def __init__(self, roots: Iterable[object], seconds: float, room: int) -> None:
        """Save all that the roots reach, within that many seconds and bytes."""
        self.size = 0
        self._objects: list[object] = []  # while they live, their ids stay theirs
        self._saved: dict[int, Saved] = {}  # by id
        self._checksums: dict[int, int | None] = {}  # of the opaque objects, by id
        deadline, queue = time.monotonic() + seconds, list(roots)
        while queue:
            value = queue.pop()
            if id(value) in self._saved:
                continue
            saved = self._save(value, room - self.size)
            saved = saved._replace(parts=[part for part in saved.parts if type(part) not in ATOMS])
            self._objects.append(value)
            self._saved[id(value)] = saved
            self.size += saved.size + OBJECT_BYTES
            queue += saved.parts
            check_room(self.size, room)
            if time.monotonic() > deadline:
                raise CannotRestore("the variables take too long to copy")

    def lost_part(self, value: object) -> str | None:
        """The type of an opaque object in this value that may have changed, if there is one."""
        queue, seen = [value], set()
        while queue:
            part = queue.pop()
            if id(part) in seen or id(part) not in self._saved:
                continue
            seen.add(id(part))
            queue += self._saved[id(part)].parts
            if id(part) in self._checksums:
                checksum = self._checksums[id(part)]
                if checksum is None or checksum != _checksum(part):
                    return type(part).__name__
        return None

    def restore(self) -> None:
        for saved in self._saved.values():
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
        except CannotRestore:
            raise
        except Exception:  # such as a sparse tensor
            own = None
        if own is None:
            self._checksums[id(value)] = _checksum(value)
            return Saved()
        slots = _fields(value, _slots_of(kind))
        parts = [*own.parts, *slots.parts, kind, *_attributes(value)]
        return Saved(parts, [*own.steps, *slots.steps], own.size)


def _contents(value: Any, room: int) -> Saved | None:
    """What the compiled part of the object holds, or None if that can't be put back."""
    kind: Any = type(value)
    base: Any = _compiled_base(kind)
    if base is object or base in ATOMS or issubclass(base, ONLY_ATTRIBUTES):
        return Saved()
    if issubclass(base, dict):
        return _mapping(value, collections.OrderedDict if base is collections.OrderedDict else dict)
    if base in (list, set, collections.deque, bytearray):
        return _collection(value, base)
    if base is types.FunctionType:
        return _function(value)
    if base is types.CellType:
        return _fields(value, [vars(types.CellType)["cell_contents"]])
    if issubclass(base, IMMUTABLE):
        return Saved(gc.get_referents(value))
    if saver := library_saver(base):
        return saver(value, room)
    owner = kind if base.__name__ == "pybind11_object" else base  # which all such libraries share
    is_code = "descriptor" in base.__name__ or "function_record" in base.__name__
    return Saved() if is_code or library_of(owner) in STATELESS_PACKAGES else None


@by_class
def _compiled_base(kind: type) -> type:
    """The first of its classes that is not written in Python."""
    for base in kind.__mro__:
        makes_its_own = isinstance(vars(base).get("__new__"), types.BuiltinFunctionType)
        if makes_its_own or base.__flags__ & IMMUTABLE_TYPE or not base.__flags__ & HEAP_TYPE:
            return base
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
    """One of the author's also reaches the globals that it names."""
    parts = [function.__defaults__, function.__kwdefaults__, function.__closure__]
    if is_authors(function.__code__.co_filename):
        parts += [function.__globals__.get(name) for name in _names(function.__code__)]
    return Saved(parts)


def _names(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, types.CodeType):
            yield from _names(inner)


def _definition(value: Any) -> Saved:
    """The author's own modules and classes hold state. A library's are left alone."""
    if not isinstance(value, type):
        return Saved([vars(value)] if is_authors_module(value) else [])
    if not is_authors_class(value):
        return Saved()
    members = dict(vars(value))

    def restore() -> None:
        for name in vars(value).keys() - members.keys():
            type.__delattr__(value, name)
        for name, member in members.items():
            if name not in vars(value) or vars(value)[name] is not member:
                type.__setattr__(value, name, member)

    return Saved([*members.values(), *value.__bases__], [restore])


def _attributes(value: object) -> list[object]:
    try:
        return [object.__getattribute__(value, "__dict__")]
    except AttributeError:
        return []


@by_class
def _slots_of(kind: type) -> list[Any]:
    bases = [base for base in kind.__mro__ if "__slots__" in vars(base)]
    members = [member for base in bases for member in vars(base).values()]
    return [member for member in members if isinstance(member, types.MemberDescriptorType)]


def _fields(value: object, fields: list[Any]) -> Saved:
    """Each field is the descriptor of a slot or of a closure's cell."""
    if not fields:
        return Saved()
    contents = [_read(field, value) for field in fields]

    def restore() -> None:
        for field, then in zip(fields, contents):
            if _read(field, value) is then:
                continue
            if then is EMPTY:
                field.__delete__(value)
            else:
                field.__set__(value, then)

    return Saved([part for part in contents if part is not EMPTY], [restore])


def _read(field: Any, value: object) -> object:
    try:
        return field.__get__(value)
    except (AttributeError, ValueError):
        return EMPTY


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
    try:
        state = value.cache_info() if hasattr(value, "cache_info") else value  # of an lru_cache
        return zlib.crc32(pickle.dumps(state, protocol=5))
    except Exception:
        return None
