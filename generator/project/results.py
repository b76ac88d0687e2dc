"""Results as plain data, and the files that hold them."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import msgspec

from generator.outputs.files import file_name, to_csv
from generator.outputs.scalars import scalar
from generator.outputs.variables import Instance, Omitted, Set
from generator.text import unmarked

FORMAT = 1  # of results.json; raise it only with a migration


def plain(value: Any) -> Any:
    """Turn dataclasses, settings and arrays into dicts, lists and Python numbers."""
    if getattr(getattr(value, "dtype", None), "kind", "O") in "biufU" and hasattr(value, "flat"):
        return value.tolist()
    if isinstance(value, Omitted):
        return None
    if isinstance(value, Instance):
        return plain(value.facts)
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
    if isinstance(value, list | tuple | range | Set):
        return [plain(item) for item in value]
    return scalar(value, otherwise=_plain_array)


def to_json(data: Any) -> bytes:
    """Strict JSON at full precision, with labels in English. NaN and infinity become null."""
    return unmarked(msgspec.json.encode(data).decode()).encode() + b"\n"


def dataset_files(values: Mapping[str, Any]) -> dict[str, bytes]:
    """A CSV file for each dataset that a result lists. One that it only describes has none."""
    files = {}
    for name, dataset in values.get("datasets", {}).items():
        if not isinstance(dataset, dict):
            raise TypeError("`datasets` must have the form {name: {column: values}}")
        columns = {
            unmarked(key): cells for key, cells in dataset.items() if isinstance(cells, list)
        }
        is_only_described = isinstance(dataset.get("rows"), int)
        if columns and not is_only_described:
            if len(set(map(len, columns.values()))) > 1:
                raise ValueError(f"the columns of the dataset '{name}' differ in length")
            rows = zip(*columns.values(), strict=True)
            files[f"{file_name(name)}.csv"] = to_csv([list(columns), *rows])
    return files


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
