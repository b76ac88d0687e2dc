"""Which encoding a text file is in."""

import codecs
import re
from collections.abc import Sequence
from pathlib import Path

from generator.data.table.source import option, tidy
from generator.errors import ReportError

# The bytes of each encoding's everyday characters. On a short header, charset-normalizer's first
# choice is wrong about one time in ten, and a wrong reading is made of rare characters.
EVERYDAY = {
    "cp950": rb"[\xa1-\xc6][\x40-\x7e\xa1-\xfe]",
    "gb18030": rb"[\xa1-\xa3\xa6\xb0-\xd7][\xa1-\xfe]",
    "cp1252": rb"[\x80-\xa0\xa3\xa7\xa9-\xab\xae\xb0-\xb3\xb5\xb7\xba-\xff]"
    rb"[\xa0\xb2\xb3\xc0-\xff]?",
}


def find_encoding(file: Path, names: Sequence[str]) -> str:
    """The encoding of `file`, in which the user expects to find `names`."""
    sample = _sample(file)
    if sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    clues = [name for name in names if not name.isascii()]
    try:
        sample.decode()
    except UnicodeDecodeError:
        return _legacy_encoding(sample, clues)
    # A little GBK can pass for UTF-8: 学校 reads as ѧУ.
    is_gbk = bool(clues) and all(clue in sample.decode("gb18030", "replace") for clue in clues)
    return "gb18030" if is_gbk else "utf-8"


def _sample(file: Path) -> bytes:
    """The first lines that are not plain ASCII, however far down they start."""
    with file.open("rb") as stream:
        while block := stream.read(1 << 16) + stream.readline(1 << 20):
            if not block.isascii():
                return b"\n".join(line for line in block.splitlines() if not line.isascii())
    return b""


def _legacy_encoding(sample: bytes, clues: Sequence[str]) -> str:
    from charset_normalizer import from_bytes

    matches = from_bytes(sample, cp_isolation=list(EVERYDAY), threshold=10, enable_fallback=False)
    readings = {match.encoding: str(match) for match in matches}
    named = [key for key, text in readings.items() if any(clue in text for clue in clues)]
    likely = named or [key for key in readings if _is_everyday(sample, key)]
    if len(likely) == 1:
        return likely[0]
    choices = [
        f"As {key}, it holds '{tidy(readings[key].splitlines()[0])}'." for key in likely or readings
    ]
    advice = f"Save it as UTF-8, or name its encoding with {option('encoding', 'NAME')}."
    raise ReportError(" ".join(["Can't tell how the file's text is encoded.", *choices, advice]))


def _is_everyday(sample: bytes, encoding: str) -> bool:
    # Without two high bytes in a row, this is °C or µm, not the Big5 character with those bytes.
    if encoding != "cp1252" and not re.search(rb"[\x80-\xff]{2}", sample):
        return False
    characters = re.findall(rb"[\x80-\xff]+" if encoding == "cp1252" else rb"[\x80-\xff].", sample)
    common = sum(bool(re.fullmatch(EVERYDAY[encoding], one)) for one in characters)
    return common >= 0.9 * len(characters)
