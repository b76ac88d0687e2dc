"""Faults in a page's pictures, links, formulas and citations, found many at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from generator.errors import ReportError


class PieceError(ReportError):
    """A fault in one piece of the prose. `near` is some of that piece's text, if it is known."""

    def __init__(self, message: str, file: Path, line: int, near: str) -> None:
        super().__init__(message, file, line)
        self.near = near
        self.later: list[PieceError] = []  # the other faults of the same step


class Faults:
    """A step over many pieces goes on past each fault, and raises the first at its end.

    That one carries the rest, so that --keep-going need not write the page again for each.
    """

    def __init__(self) -> None:
        self.found: list[PieceError] = []

    @contextmanager
    def caught(self) -> Iterator[None]:
        try:
            yield
        except PieceError as error:
            self.found.append(error)

    def raise_first(self) -> None:
        if self.found:
            first = self.found[0]
            first.later = self.found[1:]
            raise first
