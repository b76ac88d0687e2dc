"""What a report is: its settings, and its chapters."""

import datetime
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from msgspec import Meta

from generator.errors import ReportError, suggest
from generator.params import Settings
from generator.project.languages import source_of
from generator.project.lengths import PAPER_MILLIMETRES, length_faults
from generator.project.settings import line_of
from generator.project.workspace import file_workspace, report_workspace

HOME = "index"
ONLY = "report"  # the slug of a FileReport's one chapter
RESERVED_SLUGS = {HOME, "reproduce", "search", "terms"}
MAX_SEED = 2**63 - 1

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

    @property
    def paper_millimetres(self) -> tuple[float, float]:
        return PAPER_MILLIMETRES[self.paper.capitalize()]

    def faults(self) -> Iterator[tuple[str, str]]:
        """What the annotations can't check: the key of each bad setting, and its fix."""
        for slug in self.chapters:
            if fault := slug_fault(slug):
                yield "chapters", fault
        for key, names in [("chapters", self.chapters), ("languages", self.languages)]:
            for name in names:
                if names.count(name) > 1:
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
        if self.paper.capitalize() not in PAPER_MILLIMETRES:
            papers = ", ".join(PAPER_MILLIMETRES)
            yield "paper", f"There is no paper '{self.paper}'. Choose from: {papers}."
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

    @property
    def script_names(self) -> tuple[str, ...]:
        if isinstance(self.script, str):
            return (self.script,) if self.script else ()
        return self.script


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
    sliders: dict[str, Annotated[list[bool | int | float | str], Meta(min_length=1)]] = {}  # noqa: RUF012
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
class Report(ABC):
    root: Path
    settings: ReportSettings
    chapters: list[Chapter]
    python: str | None = None  # from --python
    set_values: dict[str, str] = field(default_factory=dict)  # from --set

    @property
    @abstractmethod
    def content(self) -> Path:
        """The folder of its prose."""

    @property
    @abstractmethod
    def file(self) -> Path:
        """The file that holds its settings."""

    @property
    @abstractmethod
    def workspace(self) -> Path:
        """The folder of its cache."""

    @property
    def pages(self) -> list[Chapter]:
        """Everything that has prose."""
        return self.chapters

    @property
    def source(self) -> Path | None:
        """The one file that is the whole report."""
        return None

    @property
    def glossary(self) -> Path | None:
        return None

    @property
    def templates(self) -> Path | None:
        """The folder whose files take the place of the packaged templates."""
        return None

    def product(self, ending: str, slug: str | None = None) -> Path:
        """The default name of a file made from it, such as hw3.student.pdf."""
        name = self.source.stem if self.source else slug or "report"
        return self.root / f"{name}{'' if self.settings.answers else '.student'}{ending}"


class FolderReport(Report):
    """A folder with `content/`, which is built into `site/`."""

    @property
    def content(self) -> Path:
        return self.root / "content"

    @property
    def file(self) -> Path:
        return self.content / "report.toml"

    @property
    def workspace(self) -> Path:
        return report_workspace(self.root)

    @property
    def pages(self) -> list[Chapter]:
        home = Chapter(HOME, 0, self.content, ChapterSettings(), {}, self.bibliography)
        return [home, *self.chapters]

    @property
    def glossary(self) -> Path:
        return self.content / "glossary.toml"

    @property
    def templates(self) -> Path:
        return self.root / "templates"

    @property
    def bibliography(self) -> Path | None:
        """For the pages that have none of their own."""
        return self.content / self.settings.bibliography if self.settings.bibliography else None


class FileReport(Report):
    """One Markdown file, notebook or script, as a single chapter. Its folder may hold anything."""

    @property
    def content(self) -> Path:
        return self.root

    @property
    def file(self) -> Path:
        return self.chapters[0].file

    @property
    def source(self) -> Path:
        return self.file

    @property
    def workspace(self) -> Path:
        return file_workspace(self.file)


def slug_fault(slug: str) -> str | None:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,79}", slug):
        return f"'{slug}' can't name a chapter. Use a-z, 0-9, '-' and '_'."
    if slug in RESERVED_SLUGS:
        return f"'{slug}' is the name of a built-in page. Choose another."
    return None


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
