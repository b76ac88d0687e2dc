"""A notebook or a script as Markdown: its own text, with each code cell placed as an exhibit."""

import ast
from collections.abc import Iterator
from contextlib import suppress

from generator.project.front_matter import without_front_matter
from generator.project.notebook import Cell, uncommented


def as_markdown(cells: list[Cell]) -> Iterator[tuple[int, str]]:
    """The index of each cell that is shown, and its Markdown."""
    for index, cell in enumerate(cells):
        if "remove-cell" in cell.tags:
            continue
        if index == 0 and _is_commented_front_matter(cell):
            yield index, uncommented(cell.source).rstrip()
        elif cell.kind == "code":
            heading = f"## {cell.heading}\n\n" if cell.heading else ""
            yield index, f"{heading}![](cell:{cell.label or cell.number})"
        elif cell.kind == "markdown" or (index == 0 and cell.source.startswith("---")):
            yield index, cell.source.rstrip("\n")
        else:
            yield index, f"~~~~text\n{cell.source}\n~~~~"


def docstring_title(cells: list[Cell]) -> str:
    """The first line of a script's docstring, if it is short enough for a title."""
    with suppress(SyntaxError, ValueError, IndexError, StopIteration):
        lines = (ast.get_docstring(ast.parse(cells[0].source)) or "").splitlines()
        line = next(line.strip() for line in lines if any(map(str.isalpha, line)))
        if len(line) <= 100 and not line.startswith(("Created on", ">>>", "@")):  # as Spyder's do
            return line.strip("# ").removesuffix(".")
    return ""


def _is_commented_front_matter(cell: Cell) -> bool:
    """Whether it is a code cell that holds front matter, each line after a #, and nothing else."""
    lines = cell.source.strip().split("\n")
    is_comments = all(line.startswith("#") for line in lines if line)
    if cell.kind != "code" or cell.heading or not is_comments:
        return False
    text = uncommented(cell.source)
    return bool(text.strip()) and not without_front_matter(text).strip()
