"""Any library's single values as Python's own."""

import datetime
from collections.abc import Callable
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from pathlib import PurePath
from typing import Any


def scalar(value: Any, otherwise: Callable[[Any], Any]) -> Any:
    """One value as None, a boolean, a number or a text. Anything else goes to `otherwise`."""
    if value is None or type(value) in (bool, int, float, str):
        return value
    if type(value).__name__ in ("NAType", "NaTType"):  # pandas' missing values
        return None
    if type(value).__name__ == "datetime64":
        value = value.astype("datetime64[us]")
    if getattr(value, "shape", None) == () and hasattr(value, "item"):
        return scalar(value.item(), otherwise)
    if isinstance(value, Enum):
        return value.name
    if isinstance(value, (str, int)):
        return str(value) if isinstance(value, str) else int(value)
    if isinstance(value, (float, Decimal, Fraction)):
        return float(value)
    if isinstance(value, complex):
        return f"{value:g}".replace("j", "i").replace("-", "−")
    if isinstance(value, (datetime.date, datetime.time, datetime.timedelta)):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, PurePath):
        return value.name  # the folders above it belong to the author's machine
    return otherwise(value)
