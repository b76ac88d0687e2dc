"""What the commands print. Users' text is shown as text, never as markup or escape codes."""

import re
import sys
from typing import TYPE_CHECKING

from generator.text import unmarked

if TYPE_CHECKING:
    from generator.exhibits import Table


def harmless(text: str) -> str:
    """In English, and without the control characters that a terminal would obey."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", "�", unmarked(text))


def status(text: str) -> None:
    """Show progress on one line of a terminal, and nothing in a pipe. "" clears the line."""
    if sys.stderr.isatty():
        print(f"\r{text[:70]:70}\r", end="", file=sys.stderr, flush=True)


def print_text(text: str) -> None:
    print(harmless(text), flush=True)


def print_notice(text: str) -> None:
    status("")
    print(harmless(text), file=sys.stderr, flush=True)


def print_table(table: "Table") -> None:
    """Whole, however narrow the terminal. A star marks the best value of a column."""
    from rich import box
    from rich.console import Console
    from rich.table import Table as Grid
    from rich.text import Text

    from generator.pages.exhibits.tables import columns_of, formatted_rows

    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    group = ""
    for index, column in enumerate(columns_of(table)):
        heading = f"{column.group}\n{column.heading}" if column.group not in ("", group) else None
        grid.add_column(
            Text(harmless(heading or column.heading)), justify="right" if index else "left"
        )
        group = column.group
    for row in formatted_rows(table):
        texts = [(harmless(cell.text), cell.best) for cell in row]
        grid.add_row(*(Text(f"*{text}", "bold") if best else Text(text) for text, best in texts))
    Console(width=10_000).print(grid)
    if table.note:
        print_text(table.note)
