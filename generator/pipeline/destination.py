"""Writing a file among the author's own, where a mark tells fitbook's from theirs."""

import os
from pathlib import Path

from generator.errors import ReportError
from generator.pipeline.file_marks import MAKER, read_mark, with_mark
from generator.pipeline.transaction import commit
from generator.project.files import SUFFIXES

COMMANDS = {".html": "build", ".pdf": "pdf", ".docx": "word"}


class Destination:
    """The file that the user named, or else the default. It is checked before any long work.

    Its mark gives the kind of file that it was made from, as hw.md and hw.py would share a name.
    """

    def __init__(self, default: Path, named: Path | None, source: Path | None) -> None:
        self.path = with_ending(named, default.suffix) if named else default
        self._suffix = default.suffix
        self._is_named, self._source = named == self.path, source
        self.mark = _mark_for(source) if source else MAKER
        self._check()

    def write(self, data: bytes) -> None:
        self._check()  # again, since the code may have written a file of this name
        data = with_mark(data, self._suffix, self.mark)
        staging = self.path.with_name(f".fitbook-{os.getpid()}")
        commit(self.path.parent, [(self.path.name, data)], staging)

    def _check(self) -> None:
        # A Word document is there to be edited, so even --out does not replace an edited one.
        is_word = self._suffix == ".docx"
        if not self.path.exists() or (self._is_named and not is_word):
            return
        mark = read_mark(self.path.read_bytes(), self._suffix) if self.path.is_file() else None
        if is_word and not mark:
            problem = "This document was edited, or written by another program"
            advice = "Move or delete it, or give another name with --out."
            raise ReportError(f"{problem}, so fitbook won't replace it. {advice}", self.path)
        if self._is_named:
            return
        advice = "Move or delete it, or name the file to write with --out."
        if not mark:
            message = f"fitbook did not write this file, and won't replace it. {advice}"
            raise ReportError(message, self.path)
        if mark != self.mark and self._source:
            for other in map(self._source.with_suffix, SUFFIXES):
                if other.suffix == self._source.suffix.lower():
                    continue
                if mark == _mark_for(other):
                    raise ReportError(f"This was made from {other.name}. {advice}", self.path)
                if mark == MAKER and other.exists():  # a mark that names no kind may mean any
                    problem = f"This may have been made from {other.name}."
                    raise ReportError(f"{problem} {advice}", self.path)


def with_ending(named: Path, suffix: str) -> Path:
    """The file that `--out` means. A name for another kind of file is refused."""
    ending = ".html" if named.suffix.lower() == ".htm" else named.suffix.lower()
    if ending in SUFFIXES:
        raise ReportError(f"--out names a source file. End it in {suffix}.", named)
    if ending != suffix and ending in COMMANDS:
        advice = f"Use `fitbook {COMMANDS[ending]}` for that, or end the name in {suffix}."
        raise ReportError(f"This command does not write {ending} files. {advice}", named)
    return named if ending == suffix else named.with_name(named.name + suffix)


def _mark_for(source: Path) -> str:
    return f"{MAKER}, from a {source.suffix.lower()} file"
