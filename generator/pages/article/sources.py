"""A page's prose before it is parsed, and the place in the author's files of each line."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from generator.errors import ReportError
from generator.project.files import is_notebook

TEMPLATE_TAG = re.compile(r"<%.*?%>", re.DOTALL)
CODE_CELL = "A code cell"


class Origin(NamedTuple):
    """Where a cell's text is."""

    line: int  # in the prose
    name: str  # for messages: "Markdown cell 2"
    first_line: int  # in a script
    place: int  # among the cells
    file: Path


class Mark(NamedTuple):
    """A fault that the page shows, under --keep-going.

    The marks are the first nodes in a page's stash, so the text holds the nth token for the nth.
    """

    line: int | None
    message: str
    source: str | None  # a quote of the text that it replaced, or None if it is of the whole page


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
        if is_notebook(file) and cell == CODE_CELL:  # the message itself names the cell
            return ReportError(message, file)
        if is_notebook(file):
            return ReportError(f"{cell}, line {line - start + 1}: {message}", file)
        return ReportError(message, file, first_line + line - start)

    @contextmanager
    def located(self) -> Iterator[None]:
        """Turn an error at a line of the text into one at its place in a cell."""
        try:
            yield
        except ReportError as error:
            if error.file == self.file and error.line and self.origins:
                raise self.fault(error.message, error.line) from error.__cause__
            raise


def line_breaks(text: str) -> str:
    """What to leave of a text that is removed, so that the lines below keep their numbers."""
    return "\n" * text.count("\n")


def template_comment(text: str) -> str:
    """The same inside a template's comment, where it does not end a paragraph."""
    return f"<%#{line_breaks(text)}%>"


def span_of_lines(text: str, start: int, stop: int | None) -> tuple[int, int]:
    """Where these lines start and end, in characters. They count from 0, as in a slice."""
    lines = text.split("\n")
    return sum(len(line) + 1 for line in lines[:start]), len("\n".join(lines[:stop]))
