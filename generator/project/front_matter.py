"""The YAML block that may open a Markdown file or a notebook, and the settings that it means."""

import datetime
import re
import shlex
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from generator.errors import ReportError, suggest
from generator.project.files import files_beside, is_notebook
from generator.project.settings import line_of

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
BOOLEANS = {"true": True, "yes": True, "false": False, "no": False}
LANGUAGE_TAGS = {
    "en": r"en(-\w+)?|english",
    "zh-Hant": r"zh-(hant(-\w+)?|tw|hk|mo)",
    "zh-Hans": r"zh-(hans(-\w+)?|cn|sg)",
}


class FrontMatter:
    """The settings that we know. Other tools keep theirs here too, so the rest are passed over."""

    def __init__(self, text: str, file: Path) -> None:
        self._values, self._file = read_front_matter(text, file), file

    def text(self, *names: str) -> str:
        """The value of the first of these settings that is there."""
        return next((_one_line(self._values[name]) for name in names if name in self._values), "")

    def texts(self, name: str) -> list[str]:
        value = self._values.get(name) or []
        return [*map(_one_line, value if isinstance(value, list) else [value])]

    def report_settings(self) -> dict[str, Any]:
        """What report.toml would hold, but for the title and the language."""
        names = "student_id", "course", "date", "paper", "seed", "code", "font_size", "margin"
        settings: dict[str, Any] = {name: self.text(name) for name in names}
        settings["author"] = self.text("author", "authors")
        if settings["date"] in ("today", r"\today"):
            settings["date"] = str(datetime.date.today())
        for name in ("columns", "max_pages"):
            settings[name] = _whole_number(self.text(name))
        answers = self.text("answers").lower()
        settings["answers"] = BOOLEANS.get(answers, answers)
        return {name: value for name, value in settings.items() if value != ""}

    def script_settings(self) -> dict[str, Any]:
        """What chapter.toml would hold. A parameter stays text, until the script shows its type."""
        settings = {name: self._values.get(name) for name in ("set", "sliders", "redraws", "args")}
        settings["readouts"] = self.texts("readouts")
        settings = {name: value for name, value in settings.items() if value}
        args, redraws = settings.get("args"), settings.get("redraws")
        if isinstance(args, str):
            settings["args"] = shlex.split(args.replace("\\", "\\\\"))
        if isinstance(redraws, str):
            redraws = {"count": redraws}
        if isinstance(redraws, dict) and isinstance(redraws.get("count"), str):
            settings["redraws"] = redraws | {"count": _whole_number(redraws["count"])}
        if BOOLEANS.get(self.text("run").lower()) is False:
            settings["run"] = False
        return settings

    def language(self) -> str | None:
        """`lang` is also Pandoc's and HackMD's, and may name one that we have no words for."""
        tag = self.text("language", "lang").lower().replace("_", "-")
        for code, tags in LANGUAGE_TAGS.items():
            if re.fullmatch(tags, tag):
                return code
        if self.text("language") and tag != "zh":
            problem = f"There is no language '{self.text('language')}'."
            raise self._error("language", f"{problem} Choose from: {', '.join(LANGUAGE_TAGS)}.")
        return None

    def bibliography(self) -> Path | None:
        if not (written := self.text("bibliography")):
            return None
        file = self._file.parent / written.replace("\\", "/")
        if file.suffix.lower() != ".bib" or not file.is_file():
            advice = suggest(written, [path.name for path in files_beside(self._file, (".bib",))])
            raise self._error("bibliography", f"There is no .bib file '{written}'. {advice}")
        return file

    def _error(self, name: str, message: str) -> ReportError:
        return ReportError(message, self._file, line_of([name], self._file))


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


def _one_line(value: Any) -> str:
    """Quarto lists authors, each perhaps as a table with a `name`."""
    if isinstance(value, dict):
        return _one_line(value.get("name") or " ".join(map(_one_line, value.values())))
    if isinstance(value, list):
        return ", ".join(map(_one_line, value))
    return " ".join(value.split())


def _whole_number(text: str) -> int | str:
    """Any other text stays as it is, for the check of the settings to refuse."""
    return int(text) if text.isdecimal() else text


def _quoted(value: str) -> str:
    return "'" + value.strip().replace("'", "''") + "'"
