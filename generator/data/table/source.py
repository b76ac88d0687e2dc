"""What goes into the reader, its limits, and the wording of its messages."""

import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from msgspec import field

from generator.params import Settings

MAX_BYTES = 4 * 10**9
MAX_COLUMNS = 16_384
MAX_FEATURES = 1000
MAX_CATEGORIES = 200  # In a column to predict from.
MAX_LABELS = 10_000  # In a column of classes, of which a few may be picked.
MAX_NAME = 100
HEAD_ROWS = 200  # The header is looked for in this many rows.

MISSING_MARKS = (
    *("NA", "N/A", "n/a", "N.A.", "n.a.", "#N/A", "<NA>"),
    *("NaN", "nan", "NAN", "NaT", "null", "Null", "NULL", "?", "…", "...", ".."),
)

# Control characters, and those that change the direction of writing or that XML forbids.
UNSAFE = re.compile(
    "[\0-\x1f\x7f-\x9f\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\ufffe\uffff]"
)


class TableFile(Settings, frozen=True):
    """The `[data]` table of a chapter.toml: a file, and what the file leaves unsaid."""

    file: Path
    encoding: str | None = None
    decimal: Literal[".", ","] | None = None
    dates: Literal["dmy", "mdy", "ymd", "roc"] | None = None
    sheet: str | None = None
    header: bool | None = None
    missing: tuple[str, ...] | None = None
    categories: tuple[str, ...] = ()  # Columns whose numbers are only labels.
    group: str | None = None  # The column that says which rows belong together. "" for none.
    omitted: dict[str, str] = field(default_factory=dict)  # Columns not copied here, and why.
    publish: bool = False  # Whether the site may offer the rows for download.
    licence: Path | None = None  # A file to publish beside the rows.

    @property
    def marks(self) -> list[str]:
        """Every way of writing a missing value."""
        marks = MISSING_MARKS if self.missing is None else self.missing
        return ["", *(mark.strip() for mark in marks)]


def tidy(text: str) -> str:
    """A file's text as one short line that is safe to print."""
    line = unicodedata.normalize("NFC", " ".join(UNSAFE.sub(" ", text).split()))
    return line if len(line) <= MAX_NAME else line[: MAX_NAME - 1] + "…"


def folded(name: str) -> str:
    """Without the differences of letter case, of width, and between a space and _."""
    return unicodedata.normalize("NFKC", tidy(name)).casefold().replace("_", " ")


def listing(names: Iterable[str]) -> str:
    quoted = [f"'{tidy(name)}'" for name in names]
    return ", ".join(quoted[:40]) + (f" and {len(quoted) - 40} more" if len(quoted) > 40 else "")


def option(key: str, value: str) -> str:
    """A setting, spelt for both the command line and chapter.toml."""
    argument = value if value.isalnum() else f'"{value}"'
    setting = f'["{value}"]' if key in ("missing", "ignore") else f'"{value}"'
    return f"--{key} {argument} (in chapter.toml, {key} = {setting} under [data])"
