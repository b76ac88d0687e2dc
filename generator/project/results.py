"""Results as plain data, and the JSON and CSV files that hold them."""

import csv
import dataclasses
import datetime
import io
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from pathlib import PurePath
from typing import Any

import msgspec

from generator.outputs.variables import Omitted
from generator.text import spoken

FORMAT = 1  # of results.json; raise it only with a migration
NUMBER = re.compile(r"\s*[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?%?\s*")


def plain(value: Any) -> Any:
    """Turn dataclasses, settings and arrays into dicts, lists and Python numbers."""
    if getattr(getattr(value, "dtype", None), "kind", "O") in "biufU" and hasattr(value, "flat"):
        return value.tolist()
    if isinstance(value, Omitted):
        return None
    if dataclasses.is_dataclass(value):
        fields = [field.name for field in dataclasses.fields(value) if field.repr]
        properties = [
            name
            for name, member in _members(type(value)).items()
            if isinstance(member, property) and not name.startswith("_")
        ]
        return {name.removesuffix("_"): plain(getattr(value, name)) for name in fields + properties}
    if isinstance(value, msgspec.Struct):
        names = value.__struct_encode_fields__
        return dict(zip(names, map(plain, msgspec.structs.astuple(value)), strict=True))
    if isinstance(value, Mapping):
        return {_key(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain(item) for item in value]
    return scalar(value, otherwise=_plain_array)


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
    match value:
        case Enum():
            return value.name
        case str() | int():
            return str(value) if isinstance(value, str) else int(value)
        case float() | Decimal() | Fraction():
            return float(value)
        case complex():
            return f"{value:g}".replace("j", "i").replace("-", "−")
        case datetime.date() | datetime.time() | datetime.timedelta():
            return str(value).removesuffix(" 00:00:00")
        case PurePath():
            return value.name  # the folders above it belong to the author's machine
    return otherwise(value)


def to_json(data: Any) -> bytes:
    """Strict JSON at full precision, with labels in English. NaN and infinity become null."""
    return spoken(msgspec.json.encode(data).decode()).encode() + b"\n"


def to_csv(rows: Iterable[Sequence[Any]]) -> bytes:
    """Floats read back bit for bit, and text never turns into a spreadsheet formula."""
    out = io.StringIO()
    csv.writer(out).writerows([_defused(cell) for cell in row] for row in rows)
    text = out.getvalue()
    # Excel needs a byte-order mark to recognise UTF-8; other readers are happier without.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def dataset_files(values: Mapping[str, Any]) -> dict[str, bytes]:
    """A CSV file for each dataset that a result lists. One that it only describes has none."""
    files = {}
    for name, dataset in values.get("datasets", {}).items():
        if not isinstance(dataset, dict):
            raise TypeError("`datasets` must have the form {name: {column: values}}")
        columns = {spoken(key): cells for key, cells in dataset.items() if isinstance(cells, list)}
        is_only_described = isinstance(dataset.get("rows"), int)
        if columns and not is_only_described:
            if len(set(map(len, columns.values()))) > 1:
                raise ValueError(f"the columns of the dataset '{name}' differ in length")
            rows = zip(*columns.values(), strict=True)
            files[f"{file_name(name)}.csv"] = to_csv([list(columns), *rows])
    return files


def file_name(name: str) -> str:
    """The name, with nothing left in it that a file system or a link would act on."""
    return re.sub(r"[^\w.-]+", "-", name).strip(".-")[:80] or "data"


def _plain_array(value: Any) -> Any:
    """A frame as its columns, and a column or an array as a list."""
    if hasattr(value, "columns") and hasattr(value, "shape"):
        index: Any = getattr(value, "index", range(len(value)))  # pandas keeps labels there
        labels = {} if list(index) == list(range(len(value))) else {index.name or "index": index}
        return plain(labels | {name: value[name] for name in value.columns})
    if hasattr(value, "to_list") or hasattr(value, "tolist"):
        return [plain(item) for item in value]
    raise TypeError(f"a result can't hold a {type(value).__name__}; declare it field(repr=False)")


def _key(key: Any) -> Any:
    """JSON's keys can only be texts and numbers."""
    plain_key = scalar(key, otherwise=str)
    return str(plain_key) if plain_key is None or isinstance(plain_key, bool) else plain_key


def _members(kind: type) -> dict[str, Any]:
    return {name: member for base in kind.__mro__[::-1] for name, member in vars(base).items()}


def _defused(cell: Any) -> Any:
    if not isinstance(cell, str):
        return cell
    text = spoken(cell)
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and not NUMBER.fullmatch(text)
    return f"'{text}" if is_formula else text
