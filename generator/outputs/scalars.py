"""Any library's single values as Python's own.

Only a value's type is asked what it is. Even `isinstance` would wake a lazy object.
"""

from __future__ import annotations

import datetime
import sys
from collections.abc import Callable
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from pathlib import PurePath
from typing import Any

from generator.outputs.numbers import STRUCT_CODES, OldDtype, Typed, typed, untyped

PLAIN = frozenset({type(None), bool, int, float, str})
ARRAY_LIBRARIES = ("numpy", "pandas", "torch", "jax", "jaxlib", "cupy", "mlx")
MAX_SHORT_TEXT = 200  # characters, or digits
NOT_SCALAR: Any = object()


def scalar(value: Any, otherwise: Callable[[Any], Any] = lambda _: NOT_SCALAR) -> Any:
    """One value as None, a boolean, a number or a text. Anything else goes to `otherwise`."""
    kind = type(value)
    if kind in PLAIN:
        return value
    if issubclass(kind, Typed):
        return untyped(value)
    if kind.__name__ in ("NAType", "NaTType"):  # pandas' missing values
        return None
    if is_array(value) and value.shape == ():
        item = (value.astype("datetime64[us]") if kind.__name__ == "datetime64" else value).item()
        return float(item) if type(item) is kind else scalar(item, otherwise)  # a long double
    if issubclass(kind, Enum):
        return value._name_
    for base, convert in ((str, str.__str__), (int, int.__int__), (float, float.__float__)):
        if issubclass(kind, base):
            return convert(value)
    if kind in (Decimal, Fraction):
        return float(value)
    if kind is complex:
        return f"{value:g}".replace("j", "i").replace("-", "−")
    if issubclass(kind, (datetime.date, datetime.time, datetime.timedelta)):
        return str(value).removesuffix(" 00:00:00")
    if issubclass(kind, PurePath):
        return value.name  # the folders above it belong to the author's machine
    return otherwise(value)


def short_scalar(value: Any) -> Any:
    """A number, a boolean or a short text, which readouts and redraws can use. Otherwise None."""
    plain = scalar(value)
    if plain is None or plain is NOT_SCALAR:
        return None
    if isinstance(plain, str):
        return plain if len(plain) <= MAX_SHORT_TEXT else None
    if isinstance(plain, int) and abs(plain) >= 10**MAX_SHORT_TEXT:
        return None
    dtype = dtype_of(value) if is_array(value) else None
    return typed(plain, dtype) if dtype else plain


def is_array(value: Any) -> bool:
    """Whether it is an array or a number of NumPy or the like, already computed."""
    kind = type(value)
    return library_of(kind) in ARRAY_LIBRARIES and hasattr(kind, "tolist")


def dtype_of(array: Any) -> str | None:
    """The dtype in which its items do arithmetic, if they are numbers."""
    name = str(array.dtype).rpartition(".")[2]
    if name not in STRUCT_CODES:
        return None
    is_numpy = library_of(type(array)) == "numpy"
    return OldDtype(name) if is_numpy and sys.modules["numpy"].__version__[:2] == "1." else name


def library_of(kind: type) -> str:
    return str(kind.__module__).partition(".")[0]
