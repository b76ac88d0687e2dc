"""Quarto's options for a code cell, such as `#| echo: false`."""

import re
import textwrap
from contextlib import suppress
from typing import Any

Options = dict[str, str | list[str]]

# Its name, the rest of its line, and any lines that are indented or listed below it.
OPTION = re.compile(r"^# ?\| *([\w.-]+) *:(.*)((?:\n# ?\|(?:  | - |$).*)*)\n?", re.MULTILINE)
BACKSLASH = re.compile(r'\\\\|\\(?=[^"])')  # doubled as YAML asks, or single as TeX has it
# As the tags that Jupyter Book and nbconvert use.
TAGS = {
    ("echo", "false"): "remove-input",
    ("output", "false"): "remove-output",
    ("include", "false"): "remove-cell",
    ("warning", "false"): "remove-stderr",
    ("message", "false"): "remove-stderr",
    ("code-fold", "true"): "hide-input",
    ("error", "true"): "raises-exception",
    ("eval", "false"): "skip-execution",
}
SWITCHES = {name for name, _ in TAGS}
TEXTS = {"label", "fig-cap", "tbl-cap", "fig-alt", "code-summary"}
OTHER_VALUES = {("output", "asis"), ("code-fold", "show"), ("fig-align", "center")}
NEEDLESS = {"cache", "freeze", "daemon", "enabled"}  # they only tell Quarto when to run


def read_options(source: str) -> Options:
    options: Options = {}
    for name, line, below in OPTION.findall(source):
        name = re.sub("[._]", "-", name.lower())
        options[name] = _value(name, line.strip(), re.sub(r"\n# ?\|", "\n", below))
    return options


def document_options(front_matter: dict[str, Any]) -> Options:
    """What a notebook's front matter sets for all its cells."""
    formats = _table(front_matter.get("format"))
    options = _table(front_matter.get("execute"))
    if fold := _table(formats.get("html")).get("code-fold", front_matter.get("code_fold")):
        options = options | {"code-fold": fold}
    return {name: str(value).lower() for name, value in options.items() if name != "label"}


def as_tags(options: Options) -> set[str]:
    tags = {tag for (name, value), tag in TAGS.items() if options.get(name) == value}
    listed = options.get("tags", [])
    return tags | {tag.lower().replace("_", "-") for tag in listed if isinstance(listed, list)}


def ignored(options: Options) -> tuple[str, ...]:
    """A notice for each option that has no effect."""
    written = [
        f"{name}: {value}" if name in SWITCHES else name
        for name, value in options.items()
        if not _is_known(name, str(value))
    ]
    return tuple(f"The option '{option}' has no effect in fitbook." for option in written)


def _is_known(name: str, value: str) -> bool:
    is_switch = name in SWITCHES and value in ("true", "false")
    return is_switch or name in {"tags", *TEXTS, *NEEDLESS} or (name, value) in OTHER_VALUES


def _value(name: str, line: str, below: str) -> str | list[str]:
    """It is YAML, but captions such as `Loss: run #2` and `"$\\theta$"` are taken as meant."""
    if below or line.startswith(("'", '"', "[")):
        import yaml

        text = f"value: {line}{textwrap.indent(below, ' ')}"
        text = re.sub(r'"(?:\\.|[^"\\])*"', lambda quoted: BACKSLASH.sub(r"\\\\", quoted[0]), text)
        with suppress(yaml.YAMLError):
            value = yaml.load(text, yaml.BaseLoader)["value"]
            return [*map(str, value)] if isinstance(value, list) else str(value).strip()
    if name in TEXTS - {"label"}:
        return " ".join((line + below).split())
    word = re.sub(r"\s+#.*", "", line)
    return word if name == "label" else word.lower()


def _table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
