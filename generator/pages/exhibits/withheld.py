"""What a page must not publish, once its answers are left out or its code is hidden."""

import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from generator.outputs import Bundle, Figure, Outputs
from generator.outputs.bundles import picture_in
from generator.pages.article.attachments import Reader
from generator.project.files import SUFFIXES
from generator.project.notebook import NBGRADER_SOLUTION, Cell, read_all
from generator.project.report import Chapter, Report
from generator.project.solutions import (
    CODE_STUBS,
    DELIMITER,
    WITHHELD,
    for_students,
    left_out,
    without_blocks,
)

# hw3.html and hw3.slides.html may have been made from hw3.ipynb, with all that it holds.
PRODUCTS = (".docx", ".html", ".pdf")
ANSWER = re.compile(rf"""{DELIMITER.pattern}|["'](answer|solution)s?["']""")


class Withheld:
    def __init__(
        self, report: Report, chapter: Chapter, read: Reader, answer_cells: Collection[str]
    ) -> None:
        """`answer_cells` name the chapter's cells that its prose places only in answers."""
        self._report, self._chapter, self._read = report, chapter, read
        self._answer_cells, self._has_answers = answer_cells, report.settings.answers

    def cells(self, chapter: Chapter, sources: Collection[str] = ()) -> list[Cell]:
        """The code cells as readers get them. `sources` are their code as it ran."""
        found = read_all([*filter(self._read, chapter.scripts)])
        code = [(file, cell) for file, cell in found if cell.kind == "code"]
        ran = sources or [cell.source for _, cell in code]
        return [
            self._shown(replace(cell, source=source), file, chapter)
            for (file, cell), source in zip(code, ran, strict=False)
        ]

    def has_figure(self, slug: str, figure: Figure, outputs: Outputs) -> bool:
        """A figure that was only saved may be from any cell, so the worst is assumed."""
        if self._has_answers:
            return False
        cells = self.cells(next(page for page in self._report.pages if page.slug == slug))
        if not any(WITHHELD in cell.tags for cell in cells):
            return False
        kept = [
            picture_in(output) if isinstance(output, Bundle) else output
            for cell, shown in zip(cells, outputs.cells, strict=False)
            if WITHHELD not in cell.tags
            for output in shown
        ]
        return figure not in kept

    def has_file(self, file: Path) -> bool:
        if self._has_answers and self._report.settings.code != "hide":
            return False
        suffix = file.suffix.lower()
        sources = [script for page in self._report.pages for script in page.scripts]
        if not self._has_answers:
            for page in self._report.pages:
                if page.document:
                    sources.append(page.document)
                if page.has_own_experiment:
                    sources.append(page.folder / page.settings.experiment)
            if suffix in SUFFIXES and ANSWER.search((self._read(file) or b"").decode("latin-1")):
                return True
        return suffix in SUFFIXES + PRODUCTS and any(_are_namesakes(file, s) for s in sources)

    def lines(self, file: Path, code: str) -> list[str | None]:
        """A Python file's lines, with None for each that is left out."""
        if self._has_answers:
            return [*code.split("\n")]
        lines = without_blocks(code, CODE_STUBS["python"], file)
        scripts = self._chapter.scripts
        cells = read_all([*filter(self._read, scripts)] if file in scripts else [file])
        for cell in (cell for owner, cell in cells if owner == file):
            if file in scripts and cell.kind == "code":
                shown = self._shown(cell, file, self._chapter)
            else:
                shown = for_students(cell, file)
            is_stub = NBGRADER_SOLUTION in cell.tags and "BEGIN SOLUTION" not in cell.source
            if is_stub or not shown.source:
                start, count = cell.line - 1, cell.source.count("\n") + 1
                # The line of its `# %%` may hold a heading.
                marker = max((n for n in range(start) if lines[n] != ""), default=start)
                lines[marker : start + count] = [None] * (start + count - marker)
        return lines

    def _shown(self, cell: Cell, file: Path, chapter: Chapter) -> Cell:
        if self._has_answers:
            return cell
        names = {str(cell.number), cell.label}
        is_answer = chapter.slug == self._chapter.slug and not names.isdisjoint(self._answer_cells)
        return left_out(cell) if is_answer else for_students(cell, file)


def _are_namesakes(file: Path, source: Path) -> bool:
    """In any case, which Windows and macOS ignore, and through any symbolic link."""
    path = str(file.resolve()).casefold()
    stem = str(source.resolve().with_suffix("")).casefold()
    return path.startswith(f"{stem}.") and not path.startswith(f"{stem}.student.")
