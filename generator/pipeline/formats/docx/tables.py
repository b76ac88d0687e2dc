"""Tables that fit their column: in smaller type if need be, and then in several pieces."""

import itertools
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from generator.pages.markup.nodes import Element, Formula, text_of, walk
from generator.pipeline.formats.docx.html_reader import (
    children_of,
    classes_of,
    elements_in,
    side_of,
)
from generator.pipeline.formats.docx.pandoc import NO_ATTRIBUTES, Json, node, raw_block
from generator.pipeline.formats.docx.styles import background_of

SCALES = {"Table Text": 0.9, "Table Small": 0.73}  # of each style's type, as in word/parts.xml
PADDING = 12  # points, on both sides of a cell together
LETTER = 0.57  # a letter's width, as a share of the type's size
LONGEST_WORD = 24  # characters. A longer one may be broken.
SHORT_LINE = 12  # characters, which are never broken
SHORT_TABLE = 16  # rows, which stay on one page
ALIGNMENTS = {"center": "AlignCenter", "right": "AlignRight"}
GAP = raw_block('<w:p><w:pPr><w:pStyle w:val="Gap"/></w:pPr></w:p>')  # or two tables would join

Fill = Callable[[Element, str, float], list[Json]]  # a cell's blocks, in this style and width


@dataclass(eq=False)
class Cell:
    element: Element
    rows: range
    columns: range


class Need(NamedTuple):
    """How wide a cell or a column must be so as to break no word or number, and no line."""

    least: float
    most: float


def table(element: Element, fill: Fill, room: float, font_size: float) -> list[Json]:
    heads = [row for head in children_of(element, "thead") for row in children_of(head, "tr")]
    if not any(cell.children for row in heads for cell in children_of(row, "td", "th")):
        heads = []  # as a series with no name has
    groups = [element, *children_of(element, "tbody", "tfoot")]
    grid = _grid([*heads, *(row for group in groups for row in children_of(group, "tr"))])
    if not grid or not grid[0]:
        return []
    for style in SCALES:
        size = max(7, SCALES[style] * font_size)
        needs = [_column_need(column, size) for column in zip(*grid, strict=True)]
        least = [need.least for need in needs]
        if sum(least) <= room:
            break
    # The columns that name the rows stand in every piece.
    names = len([*itertools.takewhile(lambda cell: cell.element.tag == "th", grid[-1])])
    if sum(least[:names]) >= room / 2:
        names = 0
    blocks = []
    for columns in _pieces(least, room, names):
        widths = _widths([needs[column] for column in columns], room)
        rows = [*_rows(grid, dict(zip(columns, widths, strict=True)), style, fill)]
        specs = [[node("AlignDefault"), node("ColWidth", width / room)] for width in widths]
        head, foot = [NO_ATTRIBUTES, rows[: len(heads)]], [NO_ATTRIBUTES, []]
        body = [NO_ATTRIBUTES, 0, [], rows[len(heads) :]]
        blocks += [node("Table", NO_ATTRIBUTES, [None, []], specs, head, [body], foot), GAP]
    return blocks


def length_of(words: str) -> int:
    """In letters. A Chinese character is as wide as two."""
    return sum(2 if unicodedata.east_asian_width(sign) in "WF" else 1 for sign in words)


def _grid(rows: list[Element]) -> list[list[Cell]]:
    """The cell at each row and column. One that spans several is in each of them."""
    cells: dict[tuple[int, int], Cell] = {}
    count = sum(len(children_of(row, "td", "th")) for row in rows)  # colspan=99 means "all"
    for y, row in enumerate(rows):
        for element in children_of(row, "td", "th"):
            x = next(x for x in itertools.count() if (y, x) not in cells)
            down = range(y, min(len(rows), y + _span(element, "rowspan")))
            across = range(x, x + min(_span(element, "colspan"), count))
            first_taken = next((column for column in across if (y, column) in cells), across.stop)
            across = range(x, first_taken)
            cells |= dict.fromkeys(itertools.product(down, across), Cell(element, down, across))

    def cell_at(y: int, x: int) -> Cell:
        return cells.get((y, x)) or Cell(Element("td", {}, []), range(y, y + 1), range(x, x + 1))

    width = max((x + 1 for _, x in cells), default=0)
    return [[cell_at(y, x) for x in range(width)] for y in range(len(rows))]


def _span(cell: Element, name: str) -> int:
    written = cell.attributes.get(name, "")
    return max(1, int(written[:4])) if written.isdecimal() else 1


def _column_need(column: Iterable[Cell], size: float) -> Need:
    """In points. A cell that spans several columns asks the same of each."""
    least = most = 0.0
    for cell in column:
        need = _cell_need(cell.element)
        least = max(least, need.least / len(cell.columns))
        most = max(most, need.most / len(cell.columns))
    return Need(PADDING + LETTER * size * least, PADDING + LETTER * size * most)


def _cell_need(cell: Element) -> Need:
    """In letters."""
    if any(each.tag in ("img", "table") for each in elements_in([cell])):
        return Need(SHORT_LINE, 60)
    words = text_of(cell).split()
    line = length_of(" ".join(words))
    formulas = [text_of(each) for each in walk([cell]) if isinstance(each, Formula)]
    formula = 3 * max(map(length_of, formulas), default=0) // 2  # it is spaced, and stays whole
    if formula:
        return Need(max(formula, min(line, SHORT_LINE)), max(formula, line))
    if line <= SHORT_LINE or (cell.tag == "td" and "n" in classes_of(cell)):
        return Need(line, line)
    unbroken = (min(length_of(w), LONGEST_WORD if w.isascii() else SHORT_LINE) for w in words)
    return Need(max(8, *unbroken), line)


def _pieces(least: list[float], room: float, names: int) -> Iterator[list[int]]:
    """The columns of each piece of the table."""
    piece = [*range(names)]
    for column in range(names, len(least)):
        if len(piece) > names and sum(least[each] for each in [*piece, column]) > room:
            yield piece
            piece = [*range(names)]
        piece.append(column)
    yield piece


def _widths(needs: list[Need], room: float) -> list[float]:
    """Spare room goes to the columns whose lines would be broken."""
    least, most = sum(need.least for need in needs), sum(need.most for need in needs)
    if least >= room:
        return [need.least * room / least for need in needs]
    share = min(1, (room - least) / (most - least or 1))
    return [need.least + share * (need.most - need.least) for need in needs]


def _rows(
    grid: list[list[Cell]], widths: dict[int, float], style: str, fill: Fill
) -> Iterator[list[object]]:
    for y, row in enumerate(grid):
        # Whether it stays on one page with the next row.
        is_kept = y < len(grid) - 1 and (len(grid) <= SHORT_TABLE or y < 2)
        cells = []
        for cell in dict.fromkeys(row[x] for x in widths if row[x].rows.start == y):
            spanned = [widths[x] for x in cell.columns if x in widths]
            blocks = fill(
                cell.element, f"{style} Kept" if is_kept else style, sum(spanned) - PADDING
            )
            if background := background_of(cell.element):
                shading = raw_block(f'<w:shd w:val="clear" w:color="auto" w:fill="{background}"/>')
                blocks = [shading, *blocks]
            alignment = node(ALIGNMENTS.get(_side(cell), "AlignLeft"))
            cells.append([NO_ATTRIBUTES, alignment, len(cell.rows), len(spanned), blocks])
        yield [NO_ATTRIBUTES, cells]


def _side(cell: Cell) -> str:
    if side := side_of(cell.element):
        return side
    if "n" in classes_of(cell.element):  # a number
        return "right"
    return "center" if len(cell.columns) > 1 else ""
