"""How a page, a PDF or a Word document says that fitbook wrote it."""

import hashlib
import io
import re
from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from zipfile import ZipFile

    from pypdf import PdfReader

MAKER = "fitbook"
PAGE_MARK = re.compile(rf'<meta name="generator" content="({MAKER}[^"]*)">'.encode())
PDF_MARK = re.compile(rf"%({MAKER}.*)\nstartxref\n\d+\n%%EOF\n\Z".encode())


def with_mark(data: bytes, suffix: str, mark: str) -> bytes:
    if suffix == ".docx":
        return _with_word_mark(data, mark)
    if suffix == ".pdf":
        before, keyword, after = data.rpartition(b"startxref")
        return before + f"%{mark}\n".encode() + keyword + after
    tag = f'<meta name="generator" content="{mark}">'
    return data.replace(b"<head>", f"<head>\n{tag}".encode(), 1)


def read_mark(data: bytes, suffix: str) -> str | None:
    if suffix == ".docx":
        return _word_mark(data)
    if data.startswith(b"%PDF"):
        return _pdf_mark(data)
    found = PAGE_MARK.search(data[:1000])
    return found[1].decode("latin-1") if found else None


def read_pdf(data: bytes) -> "PdfReader":
    import logging

    from pypdf import PdfReader

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # its remarks are of no use to an author
    return PdfReader(io.BytesIO(data))


def _pdf_mark(data: bytes) -> str | None:
    """From the closing comment, if nothing was appended, or else slowly from the metadata."""
    if found := PDF_MARK.search(data[-200:]):
        return found[1].decode("latin-1")

    try:
        # An editor usually names itself the producer, which keeps a copy with notes in it safe.
        metadata = read_pdf(data).metadata
        return metadata.creator if metadata and metadata.producer == MAKER else None
    except Exception:  # another's PDF may have any fault
        return None


def _with_word_mark(document: bytes, mark: str) -> bytes:
    """A .docx is a ZIP archive. Its comment gets the mark, and a digest that any edit breaks."""
    from zipfile import ZipFile

    data = io.BytesIO(document)
    with ZipFile(data, "a") as archive:
        archive.comment = f"{mark}\n{_digest(archive)}".encode()
    return data.getvalue()


def _word_mark(document: bytes) -> str | None:
    from zipfile import BadZipFile, ZipFile

    with suppress(BadZipFile, ValueError), ZipFile(io.BytesIO(document)) as archive:
        mark, _, digest = archive.comment.decode().partition("\n")
        if digest == _digest(archive):
            return mark
    return None


def _digest(archive: "ZipFile") -> str:
    parts = [(part.filename, part.CRC, part.file_size) for part in archive.infolist()]
    return hashlib.sha256(repr(parts).encode()).hexdigest()
