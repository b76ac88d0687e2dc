"""Writing a file among the author's own, where a mark tells fitbook's from theirs."""

import hashlib
import io
import logging
import os
import re
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from generator.errors import ReportError
from generator.pipeline.transaction import commit
from generator.project.files import SUFFIXES

MAKER = "fitbook"
PAGE_MARK = re.compile(rf'<meta name="generator" content="({MAKER}[^"]*)">')
COMMANDS = {".html": "build", ".pdf": "pdf", ".docx": "word"}

logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # its remarks are of no use to an author


class Destination:
    """The file that the user named, or else the default. It is checked before any long work.

    Its mark gives the kind of file that it was made from, as hw.md and hw.py would share a name.
    """

    def __init__(self, default: Path, named: Path | None, source: Path | None) -> None:
        self.path = with_ending(named, default.suffix) if named else default
        # A Word document is there to be edited, so even naming it is no leave to replace it.
        self._is_word = default.suffix == ".docx"
        self._is_named, self._source = named == self.path, source
        self.mark = _mark_for(source) if source else MAKER
        self._check()

    def marked(self, page: str) -> str:
        return page.replace("<head>", f'<head>\n<meta name="generator" content="{self.mark}">', 1)

    def write(self, data: bytes) -> None:
        self._check()  # again, since the code may have written a file of this name
        data = _sealed(data, self.mark) if self._is_word else data
        staging = self.path.with_name(f".fitbook-{os.getpid()}")
        commit(self.path.parent, [(self.path.name, data)], staging)

    def _check(self) -> None:
        if self._is_word and self.path.exists() and not _mark_of(self.path):
            problem = "This document was edited, or written by another program"
            advice = "Move or delete it, or give another name with --out."
            raise ReportError(f"{problem}, so fitbook won't replace it. {advice}", self.path)
        if self._is_named or not self.path.exists():
            return
        advice = "Move or delete it, or name the file to write with --out."
        if not (mark := _mark_of(self.path)):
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


def _sealed(document: bytes, mark: str) -> bytes:
    """A .docx is a ZIP archive. Its comment gets the mark, and a digest that any edit breaks."""
    with ZipFile(data := io.BytesIO(document), "a") as archive:
        archive.comment = f"{mark}\n{_digest(archive)}".encode()
    return data.getvalue()


def _digest(archive: ZipFile) -> str:
    parts = [(part.filename, part.CRC, part.file_size) for part in archive.infolist()]
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _mark_of(file: Path) -> str | None:
    data = file.read_bytes() if file.is_file() else b""
    if file.suffix.lower() == ".docx":
        with suppress(BadZipFile, ValueError), ZipFile(io.BytesIO(data)) as archive:
            mark, _, digest = archive.comment.decode().partition("\n")
            return mark if digest == _digest(archive) else None
        return None
    if not data.startswith(b"%PDF"):
        found = PAGE_MARK.search(data[:1000].decode("latin-1"))
        return found[1] if found else None

    from pypdf import PdfReader

    try:
        # An editor usually names itself the producer, which keeps a copy with notes in it safe.
        metadata = PdfReader(io.BytesIO(data)).metadata
        return metadata.creator if metadata and metadata.producer == MAKER else None
    except Exception:  # another's PDF may have any fault
        return None
