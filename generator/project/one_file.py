"""What a Markdown file, a notebook or a script says of itself, when it is the whole report."""

import datetime
import glob
import os
import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from generator.errors import ReportError, suggest
from generator.project.front_matter import read_front_matter
from generator.project.notebook import read_cells
from generator.project.settings import line_of, read_text

MARKDOWN = (".md", ".markdown")
CODE = (".ipynb", ".py")
SUFFIXES = MARKDOWN + CODE

AS_WRITTEN = ("student_id", "course", "paper", "seed", "code", "font_size", "margin")
BOOLEANS = {"true": True, "yes": True, "false": False, "no": False}
LANGUAGE_TAGS = {
    "en": r"en(-\w+)?|english",
    "zh-Hant": r"zh-(hant(-\w+)?|tw|hk|mo)",
    "zh-Hans": r"zh-(hans(-\w+)?|cn|sg)",
}


@dataclass(frozen=True)
class OneFile:
    file: Path
    title: str
    language: str
    settings: dict[str, Any]  # the others that report.toml would hold
    document: Path | None
    script_names: tuple[str, ...]  # or wildcards
    scripts: tuple[Path, ...]
    params: dict[str, Any]  # the others that chapter.toml would hold
    bibliography: Path | None


class FrontMatter:
    """The settings that we know. Other tools keep theirs here too, so the rest are passed over."""

    def __init__(self, text: str, file: Path) -> None:
        self._values, self._file = read_front_matter(text, file), file

    def text(self, *names: str) -> str:
        return next((_words(self._values[name]) for name in names if name in self._values), "")

    def value(self, name: str) -> Any:
        return self._values.get(name)

    def texts(self, name: str) -> list[str]:
        value = self._values.get(name) or []
        return [*map(_words, value if isinstance(value, list) else [value])]

    def file(self, name: str, suffixes: tuple[str, ...]) -> Path | None:
        if not (written := self.text(name)):
            return None
        file = self._file.parent / written.replace("\\", "/")
        if file.suffix.lower() not in suffixes or not file.is_file():
            advice = suggest(written, [path.name for path in _beside(self._file, suffixes)])
            raise self.error(
                name, f"There is no {' or '.join(suffixes)} file '{written}'. {advice}"
            )
        return file

    def error(self, name: str, message: str) -> ReportError:
        return ReportError(message, self._file, line_of([name], self._file))


def is_one_file(path: Path) -> bool:
    """Whether the user means a file by this path, rather than a report's folder."""
    return path.is_file() or (path.suffix.lower() in SUFFIXES and not path.is_dir())


def check_source(file: Path) -> None:
    if not file.is_file():
        advice = suggest(file.name, [path.name for path in _beside(file, SUFFIXES)])
        raise ReportError(f"There is no such file. {advice}", file)
    if file.suffix.lower() not in SUFFIXES:
        raise ReportError("Give a .md, .ipynb or .py file, or a report's folder.", file)


def expanded(names: str | Sequence[str], folder: Path) -> tuple[Path, ...]:
    """The scripts that these names or wildcards mean. main_p10.py comes after main_p2.py."""

    def natural(file: Path) -> list[str]:
        return [
            part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", str(file))
        ]

    found: list[Path] = []
    for name in filter(None, [names] if isinstance(names, str) else names):
        file = folder / name.replace("\\", "/")
        matches = [] if file.exists() else _matches(name, folder)
        found += sorted((match for match in matches if match.suffix in CODE), key=natural) or [file]
    return tuple(dict.fromkeys(Path(os.path.normpath(file)) for file in found))


def _matches(pattern: str, folder: Path) -> list[Path]:
    """Unlike Path.glob, this takes an absolute pattern too."""
    return [folder / name for name in glob.glob(pattern, root_dir=folder)]  # noqa: PTH207


def describe(file: Path, scripts: Sequence[str], language_of: Callable[[str], str]) -> OneFile:
    """`scripts` are from the command line, and take the place of the front matter's."""
    check_source(file)
    is_code = file.suffix.lower() in CODE
    opening, prose = texts_of_code(file) if is_code else (read_text(file),) * 2
    front = FrontMatter(opening, file)
    if is_code and scripts:
        raise ReportError("--script goes with a Markdown file, whose code it names.", file)
    given = [str(script) for script in expanded(scripts, Path.cwd())]
    names = (file.name,) if is_code else tuple(given or front.texts("script"))
    bibliographies = _beside(file, (".bib",))
    only_bibliography = bibliographies[0] if len(bibliographies) == 1 else None
    return OneFile(
        file=file,
        title=front.text("title"),
        language=_declared_language(front) or language_of(prose),
        settings=settings_in(front),
        document=None if is_code else file,
        script_names=names,
        scripts=expanded(names, file.parent),
        params=_params(front) if names else {},
        bibliography=front.file("bibliography", (".bib",)) or only_bibliography,
    )


def texts_of_code(file: Path) -> tuple[str, str]:
    """The text that may start with front matter, and the text that shows the language."""
    cells = read_cells(file)
    opening = cells[0].source if cells else ""
    if cells and cells[0].kind == "code":  # Jupytext writes it as comments
        opening = re.sub(r"(?m)^# ?", "", opening)
    prose = "\n".join(cell.source for cell in cells if cell.kind != "code")
    code = "\n".join(cell.source for cell in cells)
    remarks = "\n".join(re.findall(r'"""(?s:.*?)"""|#.*', code))
    return opening, prose or remarks


def settings_in(front: FrontMatter) -> dict[str, Any]:
    settings: dict[str, Any] = {name: front.text(name) for name in AS_WRITTEN}
    date = front.text("date")
    settings["date"] = str(datetime.date.today()) if date in ("today", r"\today") else date
    settings["author"] = front.text("author", "authors")
    settings = {name: value for name, value in settings.items() if value}
    for name in ("columns", "max_pages"):
        if written := front.text(name):
            settings[name] = int(written) if written.isdecimal() else written
    if written := front.text("answers").lower():
        settings["answers"] = BOOLEANS.get(written, written)
    return settings


def _params(front: FrontMatter) -> dict[str, Any]:
    """Parameters' values stay as they were typed, until the script shows which are texts."""
    params = {name: front.value(name) for name in ("set", "sliders", "redraws", "args")}
    params["readouts"] = front.texts("readouts")
    if isinstance(params["args"], str):
        params["args"] = shlex.split(params["args"].replace("\\", "\\\\"))
    if isinstance(params["redraws"], str) and params["redraws"]:
        params["redraws"] = {"count": params["redraws"]}
    if isinstance(redraws := params["redraws"], dict) and str(redraws.get("count")).isdecimal():
        params["redraws"] = redraws | {"count": int(redraws["count"])}
    is_run = BOOLEANS.get(front.text("run").lower(), True)
    return {name: value for name, value in params.items() if value} | (
        {} if is_run else {"run": False}
    )


def _declared_language(front: FrontMatter) -> str | None:
    """`lang` is also Pandoc's and HackMD's, and may name a language that we have no words for."""
    tag = front.text("language", "lang").lower().replace("_", "-")
    for code, tags in LANGUAGE_TAGS.items():
        if re.fullmatch(tags, tag):
            return code
    if front.text("language") and tag != "zh":
        advice = f"Choose from: {', '.join(LANGUAGE_TAGS)}."
        raise front.error("language", f"There is no language '{front.text('language')}'. {advice}")
    return None


def _words(value: Any) -> str:
    """A value as one line. Quarto lists authors, each perhaps as a table with a `name`."""
    if isinstance(value, dict):
        return _words(value.get("name") or " ".join(map(_words, value.values())))
    if isinstance(value, list):
        return ", ".join(map(_words, value))
    return " ".join(value.split())


def _beside(file: Path, suffixes: tuple[str, ...]) -> list[Path]:
    found = (path for path in file.parent.glob("[!.]*") if path.suffix.lower() in suffixes)
    return sorted(path for path in found if path.is_file())
