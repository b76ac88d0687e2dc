"""Reading TOML into checked settings, with errors that give the line and the likely fix."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from generator.errors import ReportError, suggest
from generator.project.files import is_notebook

T = TypeVar("T")


def read_text(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise ReportError("This file is not UTF-8. Save it again as UTF-8.", file) from error


def read_toml(file: Path) -> dict[str, Any]:
    return parse_toml(read_text(file), file)


def parse_toml(text: str, file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"at line (\d+)", str(error))
        advice = "Check the quotes, commas and brackets, and write a path with / rather than \\."
        message = f"This is not valid TOML: {error}. {advice}"
        raise ReportError(message, file, int(line[1]) if line else None) from error


def convert(
    values: Mapping[str, Any], kind: type[T], folder: Path = Path(), file: Path | None = None
) -> T:
    """Check values against a settings class. Paths are relative to `folder`."""

    def locate(wanted: type, value: Any) -> Path:
        if wanted is not Path or not isinstance(value, str | Path):
            raise TypeError(f"Expected `{wanted.__name__}`, got `{type(value).__name__}`")
        return folder / value

    try:
        return msgspec.convert(values, kind, dec_hook=locate)
    except msgspec.ValidationError as error:
        keys, message = _explain(error, kind)
        raise ReportError(message, file, line_of(keys, file) if file else None) from error


def line_of(keys: list[str], file: Path) -> int | None:
    """The line that sets the last key, looking after each earlier key in turn."""
    if not file.exists() or is_notebook(file):
        return None
    text, position = read_text(file), None
    for key in keys:
        in_toml = rf"^[^#\n]*?(?<![\w-]){re.escape(key)}[\"']?\s*[=\].]"
        in_front_matter = rf"(?i)^#? *{re.escape(key)}\s*:"
        setting = re.compile(in_toml if file.suffix == ".toml" else in_front_matter, re.MULTILINE)
        if found := setting.search(text, position or 0):
            position = found.start()
    return None if position is None else text.count("\n", 0, position) + 1


def _explain(error: msgspec.ValidationError, kind: type) -> tuple[list[str], str]:
    """The keys that lead to the fault, and a message for it."""
    problem, _, place = str(error).partition(" - at `$")
    keys = re.findall(r"\.([\w-]+)", place)
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", problem):
        advice = suggest(unknown[1], _choices(kind, keys))
        if keys and unknown[1] in _choices(kind, []):
            advice = "Move it above the first [table]."
        return [*keys, unknown[1]], f"There is no setting '{unknown[1]}'. {advice}"
    if missing := re.fullmatch(r"Object missing required field `(.*)`", problem):
        return keys, f"The setting '{'.'.join([*keys, missing[1]])}' is missing. Add it."
    if invalid := re.fullmatch(r"Invalid enum value '?(.*?)'?", problem):
        problem = f"'{invalid[1]}' is not allowed. {suggest(invalid[1], _choices(kind, keys))}"
    if problem.startswith("Expected `array"):
        problem += ". Put the value in square brackets."
    if place.endswith("[...]`"):
        problem += ". A setting that is not this table's goes above the first [table]."
    return keys, f"Bad value for '{place.strip('.`')}': {problem}" if keys else problem


def _choices(kind: type, keys: list[str]) -> list[str]:
    """The names or values that `kind` allows after these keys."""
    from msgspec import inspect

    def search(info: inspect.Type, keys: list[str]) -> list[str]:
        match info:
            case inspect.UnionType():
                return [choice for member in info.types for choice in search(member, keys)]
            case inspect.CollectionType():
                return search(info.item_type, keys)
            case inspect.DictType():
                return search(info.value_type, keys)
            case inspect.LiteralType():
                return [str(value) for value in info.values]
            case inspect.StructType():
                fields = {field.encode_name: field.type for field in info.fields}
                return (
                    search(fields.get(keys[0], inspect.AnyType()), keys[1:]) if keys else [*fields]
                )
        return []

    return search(inspect.type_info(kind), keys)
