"""The YAML block that may open a Markdown file or a notebook."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from generator.errors import ReportError
from generator.project.notebook import is_notebook

# Its first entry must look like a setting, or this is text between two rules.
FRONT_MATTER = re.compile(
    r"\A\s*---[ \t]*\n(?P<yaml>(?:[ \t]*(?:#.*)?\n)*[\w\"'-]+[ \t]*:(?s:.*?)\n)"
    r"(?:---|\.\.\.)[ \t]*$",
    re.MULTILINE,
)
# YAML refuses `title: Homework 1: Regression`, which can mean only one thing.
WITH_COLON = re.compile(r"^([\w-]+: +)([^\s\"'\[{|>#][^\n]*: [^\n]*)", re.MULTILINE)
SETTINGS = """
    abstract answers args author authors bibliography code columns course date execute font_size
    lang language margin max_pages paper readouts redraws run script seed set sliders student_id
    subtitle title
"""
# What other tools keep here: none of it is text for the reader.
OTHERS_SETTINGS = re.compile(
    r"(aliases|breaks|categor(y|ies)|comments|csl|cssclass(es)?|description|documentclass|draft"
    r"|editor|embed_resources|engine|exports|formats?|geometry|header_includes|highlight|image"
    r"|jupyte(r|xt)|kernelspec|keywords|layout|marp|math(jax)?|nbconvert|output|paginate|permalink"
    r"|published|robots|self_contained|slideoptions|slug|tags|theme|toc|type|typora|\w+font)(_\w+)?"
)


def without_front_matter(text: str) -> str:
    """The text with blank lines in its place, so that every line keeps its number."""
    return FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), text)


def read_front_matter(text: str, file: Path) -> dict[str, Any]:
    """Its settings, by their names in lower case. Every value is text, so 0123 keeps its 0."""
    found = FRONT_MATTER.match(text)
    if found is None:
        return {}

    import yaml

    source = WITH_COLON.sub(lambda entry: entry[1] + _quoted(entry[2]), found["yaml"])
    try:
        settings = yaml.load(source.expandtabs(2), yaml.BaseLoader)
    except yaml.YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", error)
        line = text.count("\n", 0, found.start("yaml")) + 1 + mark.line if mark else None
        advice = "Write each setting as `name: value`, with quotes round a value that has symbols."
        message = f"The front matter is not valid YAML: {problem}. {advice}"
        raise ReportError(message, file, None if is_notebook(file) else line) from error
    if not isinstance(settings, dict):
        raise ReportError("In the front matter, put a space after each name's colon.", file)
    return {_setting(name): value for name, value in settings.items()}


def unread_entries(text: str, file: Path) -> Iterator[tuple[int, str]]:
    """A notice, with its line, for each entry that no tool reads, such as `Name: Lin`."""
    found = FRONT_MATTER.match(text)
    names = read_front_matter(text, file).keys() - SETTINGS.split()
    for line, entry in enumerate(found[0].split("\n") if found else (), start=1):
        written = entry.partition(":")[0].rstrip().strip("\"'")
        if (name := _setting(written)) in names and not OTHERS_SETTINGS.fullmatch(name):
            advice = "To show it, move it below the front matter."
            for near in get_close_matches(name, SETTINGS.split(), n=1, cutoff=0.8):
                advice = f"Did you mean '{near}'?"
            yield line, f"'{written}' is not a setting, and is left out. {advice}"


def _setting(name: str) -> str:
    return re.sub("[ -]", "_", name.lower())


def line_in(text: str, name: str) -> int | None:
    found = re.search(rf"^(# )?{name}\s*:", text, re.MULTILINE | re.IGNORECASE)
    return text.count("\n", 0, found.start()) + 1 if found else None


def _quoted(value: str) -> str:
    return "'" + value.strip().replace("'", "''") + "'"
