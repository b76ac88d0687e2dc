"""A page's prose before it is parsed, and the place in the author's files of each line."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from generator.errors import ReportError
from generator.project.notebook import is_notebook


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
