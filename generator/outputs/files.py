"""The files that a page offers: their names, and tables as CSV."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import Any

from generator.text import unmarked

NUMBER = re.compile(r"\s*[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?%?\s*")


def to_csv(rows: Iterable[Sequence[Any]]) -> bytes:
    """Floats read back bit for bit, and text never turns into a spreadsheet formula."""
    out = io.StringIO()
    csv.writer(out).writerows([_defused(cell) for cell in row] for row in rows)
    text = out.getvalue()
    # Excel needs a byte-order mark to recognise UTF-8; other readers are happier without.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def file_name(name: str) -> str:
    """The name, with nothing left in it that a file system or a link would act on."""
    return re.sub(r"[^\w.-]+", "-", name).strip(".-")[:80] or "data"


def _defused(cell: Any) -> Any:
    if not isinstance(cell, str):
        return cell
    text = unmarked(cell)
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and not NUMBER.fullmatch(text)
    return f"'{text}" if is_formula else text
