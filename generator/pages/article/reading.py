"""Reading each page's prose from its Markdown file, or from the cells of its scripts."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from generator.errors import ReportError
from generator.pages.article.sources import CODE_CELL, Origin, Prose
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
    written = dict.fromkeys(sources.values())
    texts = {}
    for page in report.pages:
        by_source = {source: read(page, source, source == first, inputs) for source in written}
        texts[page.slug] = {code: by_source[source] for code, source in sources.items()}
    return texts


def script_prose(files: Sequence[Path], adapt: Callable[[Cell, Path], Cell] | None = None) -> Prose:
    """Notebooks or scripts as their own write-up. Each of several has its name as a heading."""
    from generator.pages.article.notebooks import as_markdown, docstring_title

    shown = [(file, adapt(cell, file) if adapt else cell) for file, cell in read_all(files)]
    text, origins, line = "", [], 1
    for file in files:
        places = [place for place, (owner, _) in enumerate(shown) if owner == file]
        cells = [shown[place][1] for place in places]
        heading = f"## `{file.name}`\n\n" if len(files) > 1 else ""
        for index, markdown in as_markdown(cells):
            first_line = cells[index].line - heading.count("\n")
            origins.append(Origin(line, _name(cells, index), first_line, places[index], file))
            if heading:
                markdown = heading + without_front_matter(markdown)
                heading = ""
            text += f"{markdown}\n\n"
            line += markdown.count("\n") + 2
    title = files[0].parent.name if len(files) > 1 else docstring_title(cells) or files[0].stem
    return Prose(files[0], text, title, tuple(origins))


def _name(cells: list[Cell], index: int) -> str:
    if cells[index].kind == "code":
        return CODE_CELL
    return f"Markdown cell {sum(cell.kind != 'code' for cell in cells[: index + 1])}"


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
    is_lone_script = chapter.scripts and chapter.number == 0 and not chapter.document
    if not is_lone_script:  # an en.md beside that is none of its own
        inputs.digest([file])
        if file.is_file():
            return Prose(file, read_text(file), file.stem if chapter.document else chapter.slug)
    if chapter.scripts and is_original:
        inputs.digest(chapter.scripts)
        if not all(script.is_file() for script in chapter.scripts):
            return Prose(file, "")  # planning the runs will report it
        return script_prose(chapter.scripts, None if has_answers else for_students)
    advice = f"Write it, or take {code} out of the languages in report.toml."
    for other in chapter.folder.iterdir():
        if other.name.lower().startswith(file.name.lower()):
            advice = f"Rename {other.name}, if that is it."
    raise ReportError(f"This page's {code} text is missing. {advice}", file)
