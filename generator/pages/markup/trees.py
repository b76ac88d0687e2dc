"""Edits to a tree of elements, which keeps text in each element's `text` and `tail`."""

from collections.abc import Iterable
from typing import NamedTuple
from xml.etree.ElementTree import Element

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
Content = Element | str  # what an element holds while the tree can still be edited


class Slot(NamedTuple):
    """Where a piece of text is kept."""

    element: Element
    name: str  # "text" or "tail"

    def read(self) -> str:
        return getattr(self.element, self.name) or ""

    def write(self, text: str) -> None:
        setattr(self.element, self.name, text)


def contents(element: Element) -> list[Content]:
    """The element's text and children, in order."""
    nodes: list[Content | None] = [element.text]
    for child in element:
        nodes += [child, child.tail]
    return [node for node in nodes if node is not None and node != ""]


def refill(element: Element, nodes: Iterable[Content]) -> Element:
    """Give the element these contents in place of its own."""
    nodes = list(nodes)
    element.text, element[:] = "", []
    for node in nodes:
        if isinstance(node, Element):
            node.tail = ""
            element.append(node)
        elif len(element):
            element[-1].tail = f"{element[-1].tail}{node}"
        else:
            element.text += node
    return element


def make(tag: str, *nodes: Content, **attributes: str) -> Element:
    """Write `class_` for the attribute `class`, and `data_note` for `data-note`."""
    named = {name.rstrip("_").replace("_", "-"): value for name, value in attributes.items()}
    return refill(Element(tag, named), nodes)


def is_blank(nodes: Iterable[Content]) -> bool:
    return all(isinstance(node, str) and not node.strip() for node in nodes)


def words(element: Element) -> str:
    return "".join(element.itertext()).strip()
