"""Where a page's prose comes from."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from generator.errors import ReportError
from generator.project.inputs import Inputs
from generator.project.notebook import is_notebook, read_cells
from generator.project.report import Chapter, Report
from generator.project.settings import read_text


@dataclass(frozen=True)
class Prose:
    file: Path
    text: str
    title: str = ""  # for a text that has none of its own
    origins: tuple[tuple[int, str, int], ...] = ()  # of cells: line here, name, line in the file

    def fault(self, message: str, line: int | None) -> ReportError:
        """An error at a line of the text, placed where the author will find it."""
        if not (self.origins and line):
            return ReportError(message, self.file, line)
        start, cell, first_line = max(origin for origin in self.origins if origin[0] <= line)
        if is_notebook(self.file):
            return ReportError(f"{cell}, line {line - start + 1}: {message}", self.file)
        return ReportError(message, self.file, first_line + line - start)

    @contextmanager
    def located(self) -> Iterator[None]:
        try:
            yield
        except ReportError as error:
            if error.file == self.file and error.line and self.origins:
                raise self.fault(error.message, error.line) from error.__cause__
            raise


def source_languages(report: Report) -> dict[str, str]:
    """The language whose files each one reads: Simplified is derived from Traditional."""
    codes = report.settings.languages
    return {c: "zh-Hant" if c == "zh-Hans" and "zh-Hant" in codes else c for c in codes}


def read_texts(report: Report, inputs: Inputs) -> dict[str, dict[str, Prose]]:
    """Every page's prose, by slug and then by language."""
    sources = source_languages(report)
    first = sources[report.settings.languages[0]]
    return {
        page.slug: {
            c: _prose(page, source, source == first, inputs) for c, source in sources.items()
        }
        for page in report.pages
    }


def explored_figures(texts: Mapping[str, Mapping[str, Prose]]) -> dict[str, set[str]]:
    """The figures that sliders must draw, by the slug of their chapter."""
    found = defaultdict(set)
    for slug, translations in texts.items():
        for prose in translations.values():
            for other, name in re.findall(r"\(<?explorer:(?:([\w-]+)/)?([\w.-]+)", prose.text):
                found[other or slug].add(name)
    return found


def script_prose(file: Path) -> Prose:
    """A notebook or a script as its own write-up."""
    from generator.pages.article.notebooks import as_markdown, docstring_title

    cells = read_cells(file)
    ordinals = {id(c): n for n, c in enumerate((c for c in cells if c.kind != "code"), start=1)}
    text, line, origins = "", 1, []
    for cell, markdown in as_markdown(cells):
        name = f"Markdown cell {ordinals[id(cell)]}" if id(cell) in ordinals else "A code cell"
        origins.append((line, name, cell.line))
        line += markdown.count("\n") + 2
        text += f"{markdown}\n\n"
    return Prose(file, text, docstring_title(cells) or file.stem, tuple(origins))


def _prose(chapter: Chapter, code: str, is_original: bool, inputs: Inputs) -> Prose:
    file = chapter.document or chapter.folder / f"{code}.md"
    if not (chapter.script and chapter.number == 0 and not chapter.document):  # or it stands alone
        inputs.digest([file])
        if file.is_file():
            return Prose(file, read_text(file), file.stem if chapter.document else chapter.slug)
    if chapter.script and is_original:
        inputs.digest([chapter.script])
        return script_prose(chapter.script) if chapter.script.is_file() else Prose(file, "")
    advice = f"Write it, or take {code} out of the languages in report.toml."
    for twin in chapter.folder.iterdir():
        if twin.name.lower().startswith(file.name.lower()):
            advice = f"Rename {twin.name}, if that is it."
    raise ReportError(f"This page's {code} text is missing. {advice}", file)
