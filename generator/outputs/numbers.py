"""NumPy's and PyTorch's single numbers, with their arithmetic but without the libraries.

They differ from Python's own: float32(0.9) >= 0.9, round(float64(0.925), 2) is 0.92 and not 0.93,
a uint8 wraps round at 256, and True + True is True.
"""

from __future__ import annotations

import functools
import math
import operator
import struct
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any

STRUCT_CODES = {
    **{"float16": "e", "float32": "f", "float64": "d", "bool": "?"},
    **{"int8": "b", "int16": "h", "int32": "i", "int64": "q"},
    **{"uint8": "B", "uint16": "H", "uint32": "I", "uint64": "Q"},
}


class OldDtype(str):
    """A dtype of NumPy 1, beside which a number of Python's own counts as having 64 bits."""


class Typed:
    """A number that remembers its dtype."""

    dtype: str

    def __neg__(self) -> Any:
        return _fitted(-untyped(self), self.dtype)

    def __abs__(self) -> Any:
        return _fitted(abs(untyped(self)), self.dtype)

    def __round__(self, decimals: Any = None) -> Any:
        if decimals is None or self.dtype == "bool":
            return round(untyped(self))
        if not isinstance(self, float) or not math.isfinite(self):
            return _fitted(round(untyped(self), decimals), self.dtype)
        scale = _fitted(10.0 ** abs(decimals), self.dtype)
        if decimals < 0:
            return _fitted(round(self / scale), self.dtype) * scale
        return _fitted(round(self * scale), self.dtype) / scale

    def __repr__(self) -> str:
        value = untyped(self)
        if self.dtype in ("float16", "float32"):  # the fewest digits that give it back
            shorter = (float(f"{value:.{digits}g}") for digits in range(1, 10))
            value = next((each for each in shorter if _fitted(each, self.dtype) == self), value)
        return repr(value)

    def __format__(self, spec: str) -> str:
        return format(untyped(self), spec) if spec else repr(self)

    def __hash__(self) -> int:
        return hash(untyped(self))


class Float(Typed, float):
    pass


class Integer(Typed, int):
    """A boolean too, since `bool` can have no subclass."""


def typed(value: float, dtype: str) -> Any:
    number = Float(value) if dtype.startswith("float") else Integer(value)
    number.dtype = dtype
    return number


def untyped(value: Any) -> Any:
    if not isinstance(value, Typed):
        return value
    if isinstance(value, float):
        return float(value)
    return bool(value) if value.dtype == "bool" else int(value)  # type: ignore[call-overload]


def calculate(operation: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
    """As NumPy does it: since version 2, a number of Python's own takes the other's dtype."""
    both = [_dtype(left), _dtype(right)]
    version = OldDtype if any(isinstance(each, OldDtype) for each in both) else str
    if version is OldDtype:
        both = [f"{each}64" if each in ("int", "float") else each for each in both]
    dtype = _common_dtype(*both)
    if dtype == "bool" and operation not in (operator.add, operator.mul):
        dtype = "int8"
    left, right = untyped(left), untyped(right)
    if dtype in ("float16", "float32"):
        left, right = float(_fitted(left, dtype)), float(_fitted(right, dtype))
    elif dtype == "float64":
        left, right = float(left), float(right)
    result = operation(left, right)
    if isinstance(result, bool):
        return typed(result, version("bool"))
    if isinstance(result, complex):
        raise ValueError("This has no real value.")
    is_quotient = isinstance(result, float) and not dtype.startswith("float")
    return _fitted(result, version("float64" if is_quotient else dtype))


def _dtype(number: Any) -> str:
    """Python's own numbers go by "int" and "float", and give way to a library's."""
    if isinstance(number, Typed):
        return number.dtype
    if isinstance(number, bool):
        return "bool"
    return "int" if isinstance(number, int) else "float"


@functools.cache
def _common_dtype(*both: str) -> str:
    dtypes = set(both) - {"bool", "int", "float"}
    if not any(dtype.startswith("float") for dtype in both):
        if not dtypes:
            return "int64" if "int" in both else "bool"
        if all(dtype.startswith("uint") for dtype in dtypes):
            return max(dtypes, key=_size)
        # An unsigned integer needs a signed one of twice its size.
        size = max(_size(dtype) * (2 if dtype.startswith("uint") else 1) for dtype in dtypes)
        return f"int{8 * size}" if size <= 8 else "float64"
    if not any(dtype.startswith("float") for dtype in dtypes):
        return "float64"
    # An integer needs a float of twice its size.
    size = max(_size(dtype) * (1 if dtype.startswith("float") else 2) for dtype in dtypes)
    return f"float{8 * min(size, 8)}"


def _size(dtype: str) -> int:
    return struct.calcsize(STRUCT_CODES[dtype])


def _fitted(value: float, dtype: str) -> Any:
    """The nearest number of that dtype. NumPy would let one that is too large wrap round."""
    code = "=" + STRUCT_CODES[dtype]
    try:
        [stored] = struct.unpack(code, struct.pack(code, value))
    except (struct.error, OverflowError):
        stored = None
    if stored is None or (dtype == "bool" and stored != value):
        raise ValueError(f"NumPy's {dtype} can't hold {value}. Write `| int` or `| float` first.")
    return typed(stored, dtype)


def _method(operation: Callable[[Any, Any], Any], is_reflected: bool = False) -> Any:
    def method(self: Typed, other: Any) -> Any:
        pair = (other, self) if is_reflected else (self, other)
        if isinstance(other, (int, float)):
            return calculate(operation, *pair)
        if isinstance(other, (list, tuple)):  # NumPy would make an array of it
            raise ValueError("Prose can't calculate with a whole array, or test one.")
        result = operation(*map(untyped, pair))
        if not isinstance(result, bool):
            return result
        if isinstance(self.dtype, OldDtype):
            return typed(result, OldDtype("bool"))
        return result if isinstance(other, (Decimal, Fraction)) else typed(result, "bool")

    return method


for _name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow"):
    setattr(Typed, f"__{_name}__", _method(getattr(operator, _name)))
    setattr(Typed, f"__r{_name}__", _method(getattr(operator, _name), is_reflected=True))
for _name in ("eq", "ne", "lt", "le", "gt", "ge"):
    setattr(Typed, f"__{_name}__", _method(getattr(operator, _name)))
