"""A report as its `content/` folder describes it, or as one file does."""

import datetime
import hashlib
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from msgspec import Meta

from generator.errors import ReportError, suggest
from generator.outputs import Constant
from generator.params import Settings
from generator.project.languages import ENGLISH, source_of
from generator.project.lengths import length_faults
from generator.project.one_file import OneFile, describe, expanded, is_one_file
from generator.project.settings import convert, line_of, read_toml
from generator.project.workspace import file_workspace, report_workspace

HOME = "index"
ONLY = "report"  # the chapter that one file makes
RESERVED_SLUGS = {HOME, "reproduce", "search", "terms"}
MAX_SEED = 2**63 - 1
PAPERS = ("A3", "A4", "A5", "B4", "B5", "Letter", "Legal")  # as CSS names them

LanguageCode = Literal["en", "zh-Hant", "zh-Hans"]
# A chapter's prose and word lists.
WORDING_FILES = [code + suffix for code in get_args(LanguageCode) for suffix in (".md", ".toml")]
Translated = str | dict[str, str]  # one text for all languages, or one for each


class ReportSettings(Settings, frozen=True):
    title: Translated
    chapters: tuple[str, ...] = ()
    languages: Annotated[tuple[LanguageCode, ...], Meta(min_length=1)] = ("en",)
    seed: Annotated[int, Meta(ge=0, le=MAX_SEED)] = 0
    author: Translated = ""
    student_id: str | int = ""
    course: Translated = ""
    date: Any = ""
    paper: str = "A4"
    code: Literal["show", "hide", "appendix"] = "show"
    font_size: str | float = ""  # in points, or with a unit
    margin: str | float = ""
    columns: Literal[1, 2] = 1
    max_pages: Annotated[int, Meta(ge=1)] | None = None
    answers: bool = True
    keep_going: bool = False
    base_url: str = ""
    bibliography: str = ""  # a .bib file, from content/
    parts: dict[str, Translated] = {}  # noqa: RUF012

    def faults(self) -> Iterator[tuple[str, str]]:
        """What the annotations can't check: the key of each bad setting, and its fix."""
        for slug in self.chapters:
            if fault := slug_fault(slug):
                yield "chapters", fault
        for key, names in [("chapters", self.chapters), ("languages", self.languages)]:
            for name in (name for name in names if names.count(name) > 1):
                yield key, f"'{name}' is listed twice. Remove one."
        for slug in sorted(self.parts.keys() - set(self.chapters)):
            yield slug, f"A part can't start at '{slug}'. {suggest(slug, self.chapters)}"
        written = {source_of(code, self.languages) for code in self.languages}
        texts = {key: getattr(self, key) for key in ("title", "author", "course", "date")}
        for key, text in (texts | self.parts).items():
            if isinstance(text, dict) and (missing := sorted(written - text.keys())):
                yield key, f"Add {missing[0]} = \"…\" to the translations of '{key}'."
        if not isinstance(self.date, str | dict | datetime.date):
            yield "date", 'Write the date as 2027-03-01, or in quotes: "Spring 2027".'
        if self.paper.capitalize() not in PAPERS:
            yield "paper", f"There is no paper '{self.paper}'. Choose from: {', '.join(PAPERS)}."
        yield from length_faults(self.font_size, self.margin)
        if self.base_url and not re.fullmatch(r"https?://[^\s/?#]+(/[^\s?#]*)?", self.base_url):
            yield "base_url", "Write base_url in full, such as https://example.org/course/."
        elif self.base_url.lower().endswith((".html", ".htm")):
            folder = self.base_url.rpartition("/")[0]
            yield "base_url", f"Give the site's folder, and not a page in it: {folder}/"


class ChapterSettings(Settings, frozen=True):
    """The keys of chapter.toml that are not the experiment's."""

    experiment: str = ""
    script: str | tuple[str, ...] = ""  # names or wildcards
    needs: tuple[str, ...] = ()  # the chapters whose files its code reads
    bibliography: str = ""  # a .bib file, from the chapter's folder
    png_names: dict[str, str] = {}  # noqa: RUF012


class Redraws(Settings, frozen=True):
    count: Annotated[int, Meta(ge=2)]
    vary: str = ""


class ScriptSettings(Settings, frozen=True):
    """The other keys of a chapter.toml that names a script."""

    run: bool = True
    publish: bool = False
    args: tuple[str | int | float, ...] = ()
    set: dict[str, Any] = {}  # noqa: RUF012
    readouts: tuple[str, ...] = ()
    sliders: dict[str, Annotated[list[Constant], Meta(min_length=1)]] = {}  # noqa: RUF012
    redraws: Redraws | None = None


@dataclass(frozen=True)
class Chapter:
    slug: str
    number: int  # 0 for the home page
    folder: Path
    settings: ChapterSettings
    params: dict[str, Any]  # the experiment's settings, or the script's
    bibliography: Path | None = None  # its own, or else the report's
    document: Path | None = None  # its prose in every language, in place of en.md and the like
    title: str = ""  # from front matter, in place of the text's own
    source: Path | None = None  # the one file whose front matter stands for chapter.toml
    scripts: tuple[Path, ...] = ()  # in the order in which they run

    @property
    def has_code(self) -> bool:
        return bool(self.settings.experiment or self.settings.script)

    @property
    def file(self) -> Path:
        return self.source or self.folder / "chapter.toml"

    @property
    def script_names(self) -> tuple[str, ...]:
        names = self.settings.script
        return (names,) if isinstance(names, str) and names else tuple(names)

    @property
    def has_own_experiment(self) -> bool:
        return self.settings.experiment.endswith(".py")

    @property
    def named_files(self) -> list[Path]:
        """Every file that a setting might name, found without importing the experiment."""
        return [self.folder / text for text in _strings([self.settings.experiment, self.params])]

    def error(self, message: str, *keys: str) -> ReportError:
        """An error at the line of one of its settings."""
        return ReportError(message, self.file, line_of(list(keys), self.file))


@dataclass(frozen=True)
class Report:
    root: Path
    settings: ReportSettings
    chapters: list[Chapter]
    source: Path | None = None  # the one file that is the whole report, in a folder of others
    python: str | None = None  # from --python
    set_values: dict[str, str] = field(default_factory=dict)  # from --set

    @property
    def content(self) -> Path:
        return self.root if self.source else self.root / "content"

    @property
    def file(self) -> Path:
        return self.source or self.content / "report.toml"

    @property
    def workspace(self) -> Path:
        return file_workspace(self.source) if self.source else report_workspace(self.root)

    def product(self, ending: str, slug: str | None = None) -> Path:
        """The default name of a file made from it, such as hw3.student.pdf."""
        name = self.source.stem if self.source else slug or "report"
        return self.root / f"{name}{'' if self.settings.answers else '.student'}{ending}"

    @property
    def pages(self) -> list[Chapter]:
        """Everything that has prose: the home page, then the chapters."""
        if self.source:
            return self.chapters
        bibliography = _shared_bibliography(self.settings, self.content)
        home = Chapter(HOME, 0, self.content, ChapterSettings(), {}, bibliography)
        return [home, *self.chapters]


def load_report(
    path: Path, language_of: Callable[[str], str] = lambda _: ENGLISH, **overrides: Any
) -> Report:
    """Read the settings of a report's folder, or of one file. None overrides nothing.

    `language_of` judges the text of a file that declares no language.
    """
    given = {key: value for key, value in overrides.items() if value not in (None, ())}
    python, set_values = given.pop("python", None), dict(given.pop("set_values", ()))
    shows_saved, scripts = given.pop("saved", False), given.pop("scripts", ())
    if is_one_file(path):
        report = _load_file(describe(path, scripts, language_of), given, shows_saved)
    elif shows_saved or scripts:
        option, setting = ("--saved", "run = false") if shows_saved else ("--script", "script")
        raise ReportError(f"{option} is for one file. In a report, set {setting} in a chapter.")
    else:
        report = _load_folder(path, given)
    return replace(report, python=python, set_values=set_values)


def _load_file(found: OneFile, given: dict[str, object], shows_saved: bool) -> Report:
    file = found.file
    values = {"title": found.title or file.stem, "chapters": [ONLY], "languages": [found.language]}
    settings = _checked(values | found.settings, given, file)
    params = _dotted(found.params, found.scripts) | ({"run": False} if shows_saved else {})
    own = ChapterSettings(script=found.script_names)
    prose = found.bibliography, found.document, found.title
    chapter = Chapter(ONLY, 0, file.parent, own, params, *prose, file, found.scripts)
    return Report(file.parent, settings, [chapter], file)


def _checked(values: dict[str, Any], given: dict[str, object], file: Path) -> ReportSettings:
    values = values | given
    settings = convert(values | {"seed": _seed(values.get("seed", 0))}, ReportSettings, file=file)
    for key, fault in settings.faults():
        if key in given:
            raise ReportError(f"Bad value for --{key.replace('_', '-')}: {fault}")
        raise ReportError(fault, file, line_of([key], file))
    return settings


def _seed(written: object) -> object:
    """A text, such as a student's id, stands for a number that any library takes as a seed."""
    if not isinstance(written, str):
        return written
    text = unicodedata.normalize("NFKC", written).strip()
    if re.fullmatch("[0-9]{1,19}", text) and int(text) <= MAX_SEED:
        return int(text)
    if not text:
        raise ReportError("The seed is empty. Give a whole number, or any text.")
    return int.from_bytes(hashlib.sha256(text.encode()).digest()) % 2**31


def _load_folder(root: Path, given: dict[str, object]) -> Report:
    file = report_file(root)
    settings = _checked(read_toml(file), given, file)
    shared = _shared_bibliography(settings, file.parent)
    chapters = [
        _load_chapter(slug, number, file, shared)
        for number, slug in enumerate(settings.chapters, start=1)
    ]
    _check_needs(chapters)
    return Report(root, settings, chapters)


def _check_needs(chapters: list[Chapter]) -> None:
    by_slug = {chapter.slug: chapter for chapter in chapters if chapter.has_code}
    for chapter in chapters:
        for slug in (slug for slug in chapter.settings.needs if slug not in by_slug):
            raise chapter.error(f"No chapter '{slug}' has code. {suggest(slug, by_slug)}", "needs")
    try:
        TopologicalSorter({slug: each.settings.needs for slug, each in by_slug.items()}).prepare()
    except CycleError as error:
        circle = error.args[1][::-1]
        message = f"No chapter can go first, as {' needs '.join(circle)}. Remove one of these."
        raise by_slug[circle[0]].error(message, "needs") from None


def report_file(root: Path) -> Path:
    file = root / "content" / "report.toml"
    if not file.is_file():
        advice = "Run this in a report's folder, or start one with `fitbook init DIR`."
        for above in (f for f in root.parents if (f / "content" / "report.toml").is_file()):
            advice = f"Run this in the report's folder, {above}."
        raise ReportError(f"There is no such file. {advice}", file)
    return file


def slug_fault(slug: str) -> str | None:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,79}", slug):
        return f"'{slug}' can't name a chapter. Use a-z, 0-9, '-' and '_'."
    if slug in RESERVED_SLUGS:
        return f"'{slug}' is the name of a built-in page. Choose another."
    return None


def _shared_bibliography(settings: ReportSettings, content: Path) -> Path | None:
    return content / settings.bibliography if settings.bibliography else None


def _load_chapter(slug: str, number: int, report_file: Path, bibliography: Path | None) -> Chapter:
    folder = report_file.with_name(slug)
    if not folder.is_dir():
        advice = suggest(slug, sorted(path.name for path in folder.parent.glob("*/")))
        line = line_of(["chapters"], report_file)
        raise ReportError(f"The chapter '{slug}' has no folder. {advice}", report_file, line)
    file = folder / "chapter.toml"
    params = read_toml(file) if file.exists() else {}
    own = {key: params.pop(key) for key in ChapterSettings.__struct_fields__ if key in params}
    settings = convert(own, ChapterSettings, file=file)
    if settings.experiment and settings.script:
        message = "A chapter has a script or an experiment, not both. Remove one of the two lines."
        raise ReportError(message, file, line_of(["script"], file))
    if params and not (settings.experiment or settings.script):
        raise ReportError('These settings need a line such as experiment = "polynomial".', file)
    bibliography = folder / settings.bibliography if settings.bibliography else bibliography
    scripts = expanded(settings.script, folder)
    return Chapter(
        slug, number, folder, settings, _dotted(params, scripts), bibliography, scripts=scripts
    )


def _dotted(params: dict[str, Any], scripts: tuple[Path, ...]) -> dict[str, Any]:
    """TOML reads `config.lr = 0.1` as a table in a table, where a parameter's name is meant."""

    def flat(table: dict[str, Any]) -> Iterator[tuple[str, Any]]:
        for name, value in table.items():
            if isinstance(value, dict):
                yield from ((f"{name}.{entry}", inner) for entry, inner in flat(value))
            else:
                yield name, value

    keys = [key for key in ("set", "sliders") if scripts and isinstance(params.get(key), dict)]
    return params | {key: dict(flat(params[key])) for key in keys}


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
