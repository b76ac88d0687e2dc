"""Writing a page or a PDF among the author's files, where a mark tells fitbook's from theirs."""

import io
import logging
import os
from pathlib import Path

from generator.errors import ReportError
from generator.pipeline.transaction import commit
from generator.project.one_file import SUFFIXES

MAKER = "fitbook"
PAGE_MARK = f'<meta name="generator" content="{MAKER}">'

logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # its remarks are of no use to an author


class Destination:
    """The file that the user named, or else the default. It is checked before any long work."""

    def __init__(self, default: Path, named: Path | None) -> None:
        self.path, self._is_named = named or default, named is not None
        if self.path.suffix.lower() in SUFFIXES:
            raise ReportError(f"--out names a source file. End it in {default.suffix}.", named)
        self._check()

    def write(self, data: bytes) -> None:
        self._check()  # again, since the code may have written a file of this name
        staging = self.path.with_name(f".fitbook-{os.getpid()}")
        commit(self.path.parent, [(self.path.name, data)], staging)

    def _check(self) -> None:
        if not self._is_named and self.path.exists() and not _is_ours(self.path):
            advice = "Move or delete it, or name the file to write with --out."
            message = f"fitbook did not write this file, and won't replace it. {advice}"
            raise ReportError(message, self.path)


def marked(page: str) -> str:
    return page.replace("<head>", f"<head>\n{PAGE_MARK}", 1)


def _is_ours(file: Path) -> bool:
    data = file.read_bytes() if file.is_file() else b""
    if not data.startswith(b"%PDF"):
        return PAGE_MARK.encode() in data[:1000]

    from pypdf import PdfReader

    try:
        # An editor usually names itself the producer, which keeps a copy with notes in it safe.
        metadata = PdfReader(io.BytesIO(data)).metadata
        return metadata is not None and metadata.producer == MAKER
    except Exception:  # another's PDF may have any fault
        return False
