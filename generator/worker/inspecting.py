"""What a value is and what it holds, found without running any of the author's code.

So these functions ask only the value's type: even `isinstance` may call a `__class__` property.
"""

from __future__ import annotations

import functools
import sys
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from types import GetSetDescriptorType, MemberDescriptorType, ModuleType
from typing import Any, TypeVar

from generator.outputs.scalars import library_of
from generator.worker.tracking.log import is_authors

FRAME_LIBRARIES = ("pandas", "geopandas", "polars", "pyarrow", "modin")
FRAME_CLASSES = ("DataFrame", "Series", "Table", "GeoDataFrame")
UNCITED_LIBRARIES = ("matplotlib", "mpl_toolkits", "seaborn", "IPython", "os", "typing")
DICT_VIEWS: Any = type({}.keys()), type({}.values())
COLLECTIONS: Any = (dict, list, tuple, set, frozenset, range, deque, *DICT_VIEWS)
COLLECTION_METHODS = {"__getattribute__", "__getitem__", "__iter__", "__len__", "items", "values"}

Result = TypeVar("Result")


def by_class(function: Callable[[type], Result]) -> Callable[[type], Result]:
    """A cache whose key is a class, which mypy does not know to be hashable."""
    return functools.lru_cache(256)(function)


def is_frame(value: Any) -> bool:
    """Whether it is a frame or a column of pandas, Polars or the like, already computed."""
    return type(value).__name__ in FRAME_CLASSES and library_of(type(value)) in FRAME_LIBRARIES


def is_pandas(value: Any) -> bool:
    """Whether it is a frame or a column with pandas' labels."""
    return is_frame(value) and hasattr(type(value), "iloc")


def is_span(value: Any) -> bool:
    """Whether it is an interval or a period of pandas, which `str` writes well."""
    return type(value).__name__ in ("Interval", "Period") and library_of(type(value)) == "pandas"


def is_data(value: Any) -> bool:
    """Not a function or a module. A class is data if the author keeps settings in it."""
    kind = type(value)
    if issubclass(kind, type):
        return is_authors_class(value) and bool(_class_attributes(value))
    is_code = callable(value) or issubclass(kind, ModuleType)
    return not is_code and library_of(kind) not in UNCITED_LIBRARIES


def is_collection(value: Any, kinds: Any = COLLECTIONS) -> bool:
    """Whether it is one of these kinds, and can be read without the author's code."""
    return issubclass(type(value), kinds) and not _overrides(type(value), COLLECTION_METHODS)


def attributes_of(value: Any) -> dict[str, Any]:
    """The public data that an object or a class stores. No property is called."""
    kind = type(value)
    if not is_data(value):
        return {}
    if issubclass(kind, type):
        return _class_attributes(value)
    if _overrides(kind, {"__getattribute__"}):
        return {}
    members, found = members_of(kind), _class_attributes(kind)
    if type(members.get("__dict__")) in (GetSetDescriptorType, MemberDescriptorType):
        found.update(members["__dict__"].__get__(value))
    for name, member in members.items():
        if type(member) is property:  # it would decide what the attribute gives
            found.pop(name, None)
        elif type(member) is MemberDescriptorType and is_public(name):  # a slot
            with suppress(AttributeError):
                found[name] = member.__get__(value)
    return {name: item for name, item in found.items() if is_public(name) and is_data(item)}


def fields_of(value: Any) -> tuple[str, ...]:
    """The names in a named tuple. Anything else has none."""
    kind = type(value)
    return members_of(kind).get("_fields", ()) if issubclass(kind, tuple) else ()


@by_class
def members_of(kind: type) -> dict[str, Any]:
    return {name: member for base in kind.__mro__[::-1] for name, member in vars(base).items()}


@by_class
def is_authors_class(kind: type) -> bool:
    """Whether it comes from the script or a helper, and not from Python or a library."""
    return kind.__module__ == "__main__" or is_authors_module(sys.modules.get(kind.__module__))


def is_authors_module(module: object) -> bool:
    file = file_of(module)
    return bool(file) and is_authors(file)


def file_of(module: object) -> str:
    """Without waking a lazy module. A built-in one has none."""
    file = getattr(module, "__dict__", {}).get("__file__")
    return file if isinstance(file, str) else ""


def is_public(name: Any) -> bool:
    return type(name) is str and not name.startswith("_")


def _overrides(kind: type, methods: set[str]) -> bool:
    """Whether the author has written any of these methods of the class."""
    return any(is_authors_class(base) and methods & vars(base).keys() for base in kind.__mro__)


def _class_attributes(kind: type) -> dict[str, Any]:
    bases = filter(is_authors_class, kind.__mro__[::-1])
    found = {name: member for base in bases for name, member in vars(base).items()}
    return {
        name: member
        for name, member in found.items()
        if is_public(name) and not callable(member) and "__get__" not in members_of(type(member))
    }
