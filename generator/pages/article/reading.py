"""Reading each page's prose from its Markdown file, or from the cells of its scripts."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from generator.errors import ReportError
from generator.pages.article.sources import Origin, Prose
from generator.project.front_matter import without_front_matter
from generator.project.inputs import Inputs
from generator.project.languages import source_of
from generator.project.notebook import Cell, read_all
from generator.project.report import Chapter, Report
from generator.project.settings import read_text
from generator.project.solutions import WITHHELD, for_students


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
