"""A notebook or a script as Markdown: its own text, with each code cell placed as an exhibit."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import unquote

from generator.project.notebook import Cell, joined

FENCE = re.compile(r"^ {0,3}(`{3,}|~{3,})(?![^\n]*`)", re.MULTILINE)


def as_markdown(cells: list[Cell]) -> Iterator[tuple[Cell, str]]:
    """Each cell that is shown, with its Markdown."""
    for index, cell in enumerate(cells):
        if "remove-cell" in cell.tags:
            continue
        if cell.kind == "code":
            heading = f"## {cell.heading}\n\n" if cell.heading else ""
            yield cell, f"{heading}![](cell:{cell.label or cell.number})"
        elif cell.kind == "markdown" or (index == 0 and cell.source.startswith("---")):
            yield cell, _closed(_with_attachments(cell))
        else:
            yield cell, f"~~~~text\n{cell.source}\n~~~~"


def docstring_title(cells: list[Cell]) -> str:
    """The first line of a script's docstring, if it is short enough for a title."""
    with suppress(SyntaxError, ValueError, IndexError, StopIteration):
        lines = (ast.get_docstring(ast.parse(cells[0].source)) or "").splitlines()
        line = next(line.strip() for line in lines if any(map(str.isalpha, line)))
        if len(line) <= 100 and not line.startswith(("Created on", ">>>", "@")):  # as Spyder's do
            return line.strip("# ").removesuffix(".")
    return ""


def _with_attachments(cell: Cell) -> str:
    """A picture that was pasted into the cell is kept in the notebook itself."""

    def embedded(link: re.Match[str]) -> str:
        for kind, data in cell.attachments.get(unquote(link[1]), {}).items():
            return f"data:{kind};base64,{''.join(joined(data).split())}"
        return link[0]

    return re.sub(r"attachment:([^)\"'>\n]+?)(?=[)\"'>]| \")", embedded, cell.source)


def _closed(text: str) -> str:
    """A fence that one cell leaves open must not swallow the next."""
    opening = ""
    for fence in FENCE.findall(text):
        opening = fence if not opening else "" if fence.startswith(opening) else opening
    return f"{text}\n{opening}".rstrip("\n")
