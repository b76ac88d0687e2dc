"""Empty markers that say where a notebook's cells start, and what kind of slide each is."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element

from generator.pages.markup import Document, nodes
from generator.pages.markup.trees import make, refill
from generator.project.notebook import Cell

CLASS = "slide-mark"


def mark_slides(document: Document, cells: Sequence[Cell]) -> None:
    """Put one before each cell's blocks, if any cell has slide metadata."""
    if not any(cell.slide for cell in cells):
        return
    waiting, blocks = list(document.lines.prose.origins), []
    for block in document.root:
        line = document.lines.number(document.line(block))
        while waiting and waiting[0].line <= line:
            blocks.append(slide_mark(cells[waiting.pop(0).place].slide or "-"))
        blocks.append(block)
    refill(document.root, blocks)


def slide_mark(kind: str) -> Element:
    return make("div", class_=CLASS, data_slide=kind)


def is_slide_mark(node: nodes.Node) -> bool:
    return isinstance(node, nodes.Element) and node.attributes.get("class") == CLASS
