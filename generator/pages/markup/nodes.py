"""Finished prose as a tree, from which each form of a page is written.

Structure has HTML's names: "p", "h2", "table", "a". What HTML would flatten has a type of its own.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from generator.pages.fragments import plain_text


class Element(NamedTuple):
    tag: str
    attributes: dict[str, str]
    children: list["Node"]


class Value(NamedTuple):
    """A cited result, in the page's language."""

    text: str
    html: str


class Formula(NamedTuple):
    tex: str  # stands alone: macros are expanded, references resolved, and labels and tags gone
    is_display: bool
    mathml: str = ""  # empty if it only defines macros
    numbers: tuple[str, ...] = ()  # of a numbered equation's rows: "(1)", or "" for one without


class Code(NamedTuple):
    text: str
    language: str


class Diagram(NamedTuple):
    source: str  # in Mermaid
    html: str


class Shown(NamedTuple):
    """An exhibit's place in the text. Its body is in `Article.exhibits`, under its anchor."""

    target: str  # "figure:data", "cell:3", or a picture's file
    anchor: str
    label: str
    alt: str
    caption: list["Node"]


Node = str | Element | Value | Formula | Code | Diagram | Shown


def walk(nodes: Iterable[Node]) -> Iterator[Node]:
    """These nodes and all that they hold, in reading order."""
    for node in nodes:
        yield node
        if isinstance(node, Element):
            yield from walk(node.children)
        elif isinstance(node, Shown):
            yield from walk(node.caption)


def text_of(node: Node) -> str:
    match node:
        case Element():
            return "".join(map(text_of, node.children))
        case Formula():
            return plain_text(node.mathml)
        case Value() | Code():
            return node.text
        case Diagram():
            return node.source
        case Shown():
            return node.alt
    return node
