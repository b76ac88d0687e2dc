"""Where a page's prose comes from."""

import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from generator.errors import ReportError
from generator.project.front_matter import read_front_matter, without_front_matter
from generator.project.inputs import Inputs
from generator.project.languages import ENGLISH, SIMPLIFIED, TRADITIONAL, source_of
from generator.project.notebook import Cell, is_notebook, read_all
from generator.project.report import Chapter, Report
from generator.project.settings import read_text
from generator.project.solutions import WITHHELD, for_students

CHINESE = re.compile("[\u3400-\u9fff]")


class Origin(NamedTuple):
    """Where a cell's text is."""

    line: int  # in the prose
    name: str
    first_line: int  # in a script
    place: int  # among the cells
    file: Path


class Mark(NamedTuple):
    """A fault that the page shows. The nth stands in the text as the stash's nth token."""

    line: int | None
    message: str
    source: str | None  # what it quotes of the text that it replaced. None: it replaced nothing


@dataclass(frozen=True)
class Prose:
    file: Path
    text: str
    title: str = ""  # for a text that has none of its own
    origins: tuple[Origin, ...] = ()  # if the text is made of cells
    marks: tuple[Mark, ...] = ()
    answers_left_out: int = 0
    answer_cells: tuple[str, ...] = ()  # the cells that only those answers placed

    def origin(self, line: int) -> Origin:
        return max(origin for origin in self.origins if origin.line <= line)

    def fault(self, message: str, line: int | None) -> ReportError:
        """An error at a line of the text, placed where the author will find it."""
        if not (self.origins and line):
            return ReportError(message, self.file, line)
        start, cell, first_line, _, file = self.origin(line)
        if is_notebook(file) and cell == "A code cell":  # the message names it
            return ReportError(message, file)
        if is_notebook(file):
            return ReportError(f"{cell}, line {line - start + 1}: {message}", file)
        return ReportError(message, file, first_line + line - start)

    @contextmanager
    def located(self) -> Iterator[None]:
        try:
            yield
        except ReportError as error:
            if error.file == self.file and error.line and self.origins:
                raise self.fault(error.message, error.line) from error.__cause__
            raise


def source_languages(report: Report) -> dict[str, str]:
    """The language whose files each one reads."""
    codes = report.settings.languages
    return {code: source_of(code, codes) for code in codes}


def read_texts(report: Report, inputs: Inputs) -> dict[str, dict[str, Prose]]:
    """Every page's prose, by slug and then by language."""
    sources = source_languages(report)
    first = sources[report.settings.languages[0]]
    read = _prose if report.settings.answers else _students_prose
    return {
        page.slug: {c: read(page, source, source == first, inputs) for c, source in sources.items()}
        for page in report.pages
    }


def explored_figures(
    texts: Mapping[str, Mapping[str, Prose]], slugs: Collection[str] | None = None
) -> dict[str, set[str]]:
    """The figures that sliders must draw, by chapter. "*" is one that only the run will name.

    Give the `slugs` of the chapters that have sliders, and no other text need be parsed.
    """
    found: dict[str, set[str]] = {slug: set() for slug in (texts if slugs is None else slugs)}
    for page, translations in texts.items() if found else ():
        for prose in {prose for prose in translations.values() if "explorer:" in prose.text}:
            targets = ["explorer:<%"]  # any, if the text has a fault: writing it will say which
            with suppress(ReportError):
                targets = [*_targets(prose)]
            for target in targets:
                kind, _, path = target.partition(":")
                slug, _, name = path.rpartition("/")
                if kind == "explorer" or "<%" in kind:
                    is_anywhere = "<%" in kind or "<%" in slug
                    for each in found if is_anywhere else found.keys() & {slug or page}:
                        found[each].add("*" if "<%" in target else name)
    return {slug: names for slug, names in found.items() if names}


def linked_files(prose: Prose) -> set[str]:
    """Whatever the text shows or links to, by its path. Only some of it will be files."""
    paths = {target.replace("\\", "/") for target in _targets(prose) if ":" not in target}
    paths |= {re.split("[?#]", path)[0] for path in paths}
    return {os.path.normpath(each) for path in paths if path for each in (path, unquote(path))}


def language_of(text: str) -> str:
    """A Chinese report often has English terms and headings, and an English one a Chinese name."""
    if not CHINESE.search(text):
        return ENGLISH
    from generator.pages.article.parsing import parse_unfilled

    matter = " ".join(map(str, read_front_matter(text, Path()).values()))
    words = f"{matter} {parse_unfilled(Prose(Path(), text)).document.running_text()}"
    chinese = "".join(CHINESE.findall(words))
    if 4 * len(chinese) <= len(re.findall("[A-Za-z]{2,}", words)):
        return ENGLISH
    # Each old encoding holds only the characters of its own script.
    traditional, simplified = (len(chinese.encode(name, "ignore")) for name in ("big5", "gb2312"))
    return SIMPLIFIED if simplified > traditional else TRADITIONAL


def _targets(prose: Prose) -> Iterator[str]:
    """Where the pictures and links lead. A part that depends on the results holds a <% tag."""
    from generator.pages.article.parsing import parse_unfilled
    from generator.pages.article.pictures import picture_targets

    root = parse_unfilled(prose).document.root
    yield from picture_targets(root)
    yield from (link.get("data-href", "").strip() for link in root.iter("a"))


def script_prose(files: Sequence[Path], adapt: Callable[[Cell, Path], Cell] | None = None) -> Prose:
    """Notebooks or scripts as their own write-up. Each of several has its name as a heading."""
    from generator.pages.article.notebooks import as_markdown, docstring_title

    shown = ((file, adapt(cell, file) if adapt else cell) for file, cell in read_all(files))
    cells, text, origins, line = [*enumerate(shown)], "", [], 1
    for file in files:
        places = {id(cell): place for place, (owner, cell) in cells if owner == file}
        own = [cell for _, (owner, cell) in cells if owner == file]
        ordinals = {id(c): n for n, c in enumerate((c for c in own if c.kind != "code"), start=1)}
        heading = f"## `{file.name}`\n\n" * (len(files) > 1)
        for cell, markdown in as_markdown(own):
            name = f"Markdown cell {ordinals[id(cell)]}" if id(cell) in ordinals else "A code cell"
            first_line = cell.line - heading.count("\n")
            origins.append(Origin(line, name, first_line, places[id(cell)], file))
            markdown = heading + without_front_matter(markdown) if heading else markdown
            text, line, heading = f"{text}{markdown}\n\n", line + markdown.count("\n") + 2, ""
    title = files[0].parent.name if len(files) > 1 else docstring_title(own) or files[0].stem
    return Prose(files[0], text, title, tuple(origins))


def _students_prose(chapter: Chapter, code: str, is_original: bool, inputs: Inputs) -> Prose:
    from generator.pages.article.answers import without_answers

    prose = without_answers(_prose(chapter, code, is_original, inputs, has_answers=False))
    inputs.digest(chapter.scripts)
    cells = read_all([script for script in chapter.scripts if script.is_file()])
    solutions = sum(WITHHELD in for_students(cell, file).tags for file, cell in cells)
    return replace(prose, answers_left_out=prose.answers_left_out + solutions)


def _prose(
    chapter: Chapter, code: str, is_original: bool, inputs: Inputs, has_answers: bool = True
) -> Prose:
    file = chapter.document or chapter.folder / f"{code}.md"
    if not (chapter.scripts and chapter.number == 0 and not chapter.document):  # or it stands alone
        inputs.digest([file])
        if file.is_file():
            return Prose(file, read_text(file), file.stem if chapter.document else chapter.slug)
    if chapter.scripts and is_original:
        inputs.digest(chapter.scripts)
        are_there = all(script.is_file() for script in chapter.scripts)  # or the plan will say
        adapt = None if has_answers else for_students
        return script_prose(chapter.scripts, adapt) if are_there else Prose(file, "")
    advice = f"Write it, or take {code} out of the languages in report.toml."
    for twin in chapter.folder.iterdir():
        if twin.name.lower().startswith(file.name.lower()):
            advice = f"Rename {twin.name}, if that is it."
    raise ReportError(f"This page's {code} text is missing. {advice}", file)
