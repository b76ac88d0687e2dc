"""A cell as students get it: without what a tag or nbgrader marks as the teacher's."""

import re
from dataclasses import replace
from pathlib import Path

from generator.errors import ReportError
from generator.project.files import is_notebook
from generator.project.notebook import NBGRADER_SOLUTION, Cell

TAGS = {"answer", "answers", "solution", "solutions"}
WITHHELD = "withheld"  # the tag of a cell that has lost something, and so its outputs too
# nbgrader takes any line that holds these words. In backticks, they are only being mentioned.
DELIMITER = re.compile(r"(BEGIN|END) (SOLUTION|HIDDEN TESTS|MARK SCHEME)(?!`)")
TEXT_STUB = "YOUR ANSWER HERE"
CODE_STUBS = {
    "python": "# YOUR CODE HERE\nraise NotImplementedError()",
    "r": "# YOUR CODE HERE\nfail()",
}


def for_students(cell: Cell, file: Path) -> Cell:
    if cell.tags & TAGS:
        return left_out(cell)
    is_code = cell.kind == "code"
    stub = CODE_STUBS.get(cell.language, "YOUR CODE HERE") if is_code else TEXT_STUB
    if NBGRADER_SOLUTION in cell.tags and "BEGIN SOLUTION" not in cell.source:
        return _withheld(cell, stub)
    if not DELIMITER.search(cell.source):
        return cell
    try:
        lines = without_blocks(cell.source, stub, file, cell.line)
    except ReportError as error:
        if not is_notebook(file):
            raise
        place = f"Code cell {cell.number}" if is_code else "A Markdown cell"
        raise ReportError(f"{place}, line {error.line}: {error.message}", file) from None
    if is_code:
        return _withheld(cell, "\n".join(line for line in lines if line is not None))
    return _withheld(cell, "\n".join(line or "" for line in lines))  # errors give prose's lines


def with_delimiters(cell: Cell, file: Path) -> Cell:
    """A copy of its text has no tags, so the text itself must say that it is a solution."""
    if cell.kind == "code" or for_students(cell, file) is cell or DELIMITER.search(cell.source):
        return cell
    source = f"<!-- BEGIN SOLUTION -->\n\n{cell.source}\n\n<!-- END SOLUTION -->"
    return replace(cell, source=source)


def left_out(cell: Cell) -> Cell:
    return replace(_withheld(cell, ""), heading="", tags=frozenset({WITHHELD, "remove-cell"}))


def without_blocks(text: str, stub: str, file: Path, first_line: int = 1) -> list[str | None]:
    """Each line, or None for one in a block of nbgrader's. The stub takes a solution's first."""
    lines: list[str | None] = []
    opened: tuple[str, int] | None = None
    for number, line in enumerate(text.split("\n"), start=first_line):
        kept = None if opened or DELIMITER.search(line) else line
        for edge, kind in DELIMITER.findall(line):
            if edge == "BEGIN" and not opened:
                opened, indent = (kind, number), line[: len(line) - len(line.lstrip())]
                if kind == "SOLUTION":
                    kept = "\n".join(indent + each for each in stub.split("\n"))
            elif edge == "END" and not opened:
                raise ReportError(f"END {kind} ends nothing. Add BEGIN {kind} above.", file, number)
            elif edge == "END" and opened and opened[0] == kind:
                opened = None
        lines.append(kept)
    if opened:
        kind, number = opened
        raise ReportError(f"BEGIN {kind} is never closed. Add END {kind} below.", file, number)
    return lines


def _withheld(cell: Cell, source: str) -> Cell:
    """Its label stays, as prose may place it by that. A caption could give the answer away."""
    options = {name: value for name, value in cell.options.items() if name == "label"}
    tags = cell.tags | {WITHHELD}
    return replace(cell, source=source, options=options, notices=(), outputs=[], tags=tags)
