"""Which encoding a text file is in."""

import re
from contextlib import suppress
from pathlib import Path

from generator.data.table.source import option
from generator.errors import ReportError

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp950", "gb18030", "cp1252"]
DOUBTFUL = 0.01  # below this confidence, a "Chinese" character may as well be °C or µm
ADVICE = (
    "Save it as UTF-8, or name its encoding, such as cp950 (Big5), gbk or cp1252, "
    f"with {option('encoding', 'NAME')}."
)


def find_encoding(file: Path) -> str:
    words = _cells_beyond_ascii(file)
    with suppress(UnicodeDecodeError):
        if "\0" not in words.decode("utf-8"):  # NULs are a sign of UTF-16
            return "utf-8"
    import chardet  # slow to load

    found = chardet.detect(words, include_encodings=ENCODINGS, no_match_encoding=None)
    encoding = found["encoding"]
    if encoding is None or found["confidence"] < DOUBTFUL:
        raise ReportError(f"Can't tell how the file's text is encoded. {ADVICE}")
    return encoding


def _cells_beyond_ascii(file: Path) -> bytes:
    """The first of them, however far down. Digits and repeats would only drown the evidence."""
    with file.open("rb") as stream:
        while block := stream.read(1 << 16) + stream.readline(1 << 20):
            if not block.isascii():
                cells = dict.fromkeys(re.split(rb"[,;\t\r\n]", block))
                return b"\n".join(cell for cell in cells if not cell.isascii())
    return b""
