"""Tables that fit their column: in smaller type if need be, and then in several pieces."""

import itertools
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from generator.pages.markup.nodes import Element, Formula, text_of, walk
from generator.pipeline.formats.docx.html_reader import children_of, classes_of, side_of
from generator.pipeline.formats.docx.pandoc import NO_ATTRIBUTES, Json, node, raw_block
from generator.pipeline.formats.docx.styles import paper_of

SCALES = {"Table Text": 0.9, "Table Small": 0.73}  # of each style's type, as in word/parts.xml
PADDING = 12  # points, on both sides of a cell together
LETTER = 0.57  # a letter's width, as a share of the type's size
LONGEST_WORD = 24  # characters. A longer one may be broken.
SHORT_TABLE = 16  # rows, which stay on one page
ALIGNMENTS = {"center": "AlignCenter", "right": "AlignRight"}
GAP = raw_block('<w:p><w:pPr><w:pStyle w:val="Gap"/></w:pPr></w:p>')  # or two tables would join

Fill = Callable[[Element, str, float], list[Json]]  # a cell's blocks, in this style and width


@dataclass(eq=False)
class Cell:
    element: Element
    rows: range
    columns: range


def table(element: Element, fill: Fill, room: float, font_size: float) -> list[Json]:
    heads = [row for head in children_of(element, "thead") for row in children_of(head, "tr")]
    if not any(cell.children for row in heads for cell in children_of(row, "td", "th")):
        heads = []  # as a series with no name has
    groups = [element, *children_of(element, "tbody", "tfoot")]
    grid = _grid([*heads, *(row for group in groups for row in children_of(group, "tr"))])
    if not grid or not grid[0]:
        return []
    for style in SCALES:
        least, most = _widths(grid, max(7, SCALES[style] * font_size))
        if sum(least) <= room:
            break
    # The columns that name the rows stand in every piece.
    names = len([*itertools.takewhile(lambda cell: cell.element.tag == "th", grid[-1])])
    blocks = []
    for columns in _pieces(least, room, names if sum(least[:names]) < room / 2 else 0):
        widths = _shared([least[c] for c in columns], [most[c] for c in columns], room)
        rows = [*_rows(grid, dict(zip(columns, widths, strict=True)), style, fill)]
        specs = [[node("AlignDefault"), node("ColWidth", width / room)] for width in widths]
        head, foot = [NO_ATTRIBUTES, rows[: len(heads)]], [NO_ATTRIBUTES, []]
        body = [NO_ATTRIBUTES, 0, [], rows[len(heads) :]]
        blocks += [node("Table", NO_ATTRIBUTES, [None, []], specs, head, [body], foot), GAP]
    return blocks


def length_of(words: str) -> int:
    """In letters. A Chinese character is as wide as two."""
    return sum(1 + (unicodedata.east_asian_width(sign) in "WF") for sign in words)


def _grid(rows: list[Element]) -> list[list[Cell]]:
    """The cell at each row and column. One that spans several is in each of them."""
    cells: dict[tuple[int, int], Cell] = {}
    count = sum(len(children_of(row, "td", "th")) for row in rows)  # colspan=99 means "all"
    for y, row in enumerate(rows):
        for element in children_of(row, "td", "th"):
            x = next(x for x in itertools.count() if (y, x) not in cells)
            down = range(y, min(len(rows), y + _span(element, "rowspan")))
            across = range(x, x + min(_span(element, "colspan"), count))
            across = range(x, next((c for c in across if (y, c) in cells), across.stop))
            cells |= dict.fromkeys(itertools.product(down, across), Cell(element, down, across))

    def at(y: int, x: int) -> Cell:
        return cells.get((y, x)) or Cell(Element("td", {}, []), range(y, y + 1), range(x, x + 1))

    width = max((x + 1 for _, x in cells), default=0)
    return [[at(y, x) for x in range(width)] for y in range(len(rows))]


def _span(cell: Element, name: str) -> int:
    written = cell.attributes.get(name, "")
    return max(1, int(written[:4])) if written.isdecimal() else 1


def _widths(grid: list[list[Cell]], size: float) -> tuple[list[float], list[float]]:
    """What each column needs so as to break no word or number, and so as to break no line."""
    least, most = [], []
    for column in zip(*grid, strict=True):
        needs = [(_need(cell.element), len(cell.columns)) for cell in column]
        least.append(PADDING + LETTER * size * max(word / count for (word, _), count in needs))
        most.append(PADDING + LETTER * size * max(line / count for (_, line), count in needs))
    return least, most


def _need(cell: Element) -> tuple[int, int]:
    """The lengths of its longest word and of all its text."""
    if any(isinstance(each, Element) and each.tag in ("img", "table") for each in walk([cell])):
        return 12, 60
    words = text_of(cell).split()
    line = length_of(" ".join(words))
    formulas = [each for each in walk([cell]) if isinstance(each, Formula)]
    if widest := max((3 * length_of(text_of(each)) // 2 for each in formulas), default=0):
        return max(widest, min(line, 12)), max(widest, line)  # which is spaced, and stays whole
    if line <= 12 or (cell.tag == "td" and "n" in classes_of(cell)):
        return line, line
    return max(8, *(min(length_of(w), LONGEST_WORD if w.isascii() else 12) for w in words)), line


def _pieces(least: list[float], room: float, names: int) -> Iterator[list[int]]:
    piece = [*range(names)]
    for column in range(names, len(least)):
        if len(piece) > names and sum(least[each] for each in [*piece, column]) > room:
            yield piece
            piece = [*range(names)]
        piece.append(column)
    yield piece


def _shared(least: list[float], most: list[float], room: float) -> list[float]:
    """Spare room goes to the columns whose lines would be broken."""
    if sum(least) >= room:
        return [width * room / sum(least) for width in least]
    share = min(1, (room - sum(least)) / (sum(most) - sum(least) or 1))
    return [low + share * (high - low) for low, high in zip(least, most, strict=True)]


def _rows(
    grid: list[list[Cell]], widths: dict[int, float], style: str, fill: Fill
) -> Iterator[list[object]]:
    for y, row in enumerate(grid):
        is_kept = y < len(grid) - 1 and (len(grid) <= SHORT_TABLE or y < 2)
        cells = []
        for cell in dict.fromkeys(row[x] for x in widths if row[x].rows.start == y):
            spanned = [widths[x] for x in cell.columns if x in widths]
            classes, side = classes_of(cell.element), side_of(cell.element)
            side = side or ("right" if "n" in classes else "center" if cell.columns[1:] else "")
            blocks = fill(cell.element, style + " Kept" * is_kept, sum(spanned) - PADDING)
            if paper := paper_of(cell.element):
                shading = raw_block(f'<w:shd w:val="clear" w:color="auto" w:fill="{paper}"/>')
                blocks = [shading, *blocks]
            alignment = node(ALIGNMENTS.get(side, "AlignLeft"))
            cells.append([NO_ATTRIBUTES, alignment, len(cell.rows), len(spanned), blocks])
        yield [NO_ATTRIBUTES, cells]
