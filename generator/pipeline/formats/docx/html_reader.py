"""An exhibit's HTML as the nodes that prose is made of, so that one writer serves for both."""

import re
from collections.abc import Iterable
from html.parser import HTMLParser

from generator.pages.markup.html_writer import VOID
from generator.pages.markup.nodes import Element, Formula, Node, text_of, walk

# Text in a page is escaped, so every "<" starts a tag.
FOREIGN_TAG = re.compile(r"<(/?)(svg|math)\b[^>]*>")


def read_html(html: str) -> list[Node]:
    """A formula has only its MathML, and an <svg> keeps its markup in the attribute `source`."""
    html, reader = str(html), _Reader()
    depth = 0  # of <svg> and <math> elements
    start = 0  # of what is still to be read
    for tag in FOREIGN_TAG.finditer(html):
        is_closing, name = tag.groups()
        if depth == 0:
            reader.read(html[start : tag.start()])
            start = tag.start()
        depth += -1 if is_closing else 1
        if depth == 0:
            source, start = html[start : tag.end()], tag.end()
            if name == "svg":
                reader.add(Element("svg", {"source": source}, []))
            else:
                reader.add(Formula("", source.startswith('<math display="block"'), source))
    reader.read(html[start:])
    return reader.open[0].children


def words_of(nodes: Iterable[Node]) -> str:
    return "".join(map(text_of, nodes))


def elements_in(nodes: Iterable[Node]) -> list[Element]:
    """Among these nodes and all that they hold."""
    return [each for each in walk(nodes) if isinstance(each, Element)]


def classes_of(element: Element) -> set[str]:
    return set(element.attributes.get("class", "").split())


def style_of(element: Element) -> dict[str, str]:
    rules = (rule.partition(":") for rule in element.attributes.get("style", "").split(";"))
    return {name.strip().lower(): value.strip() for name, _, value in rules}


def side_of(element: Element) -> str:
    """The side to which its text is aligned, or ""."""
    side = style_of(element).get("text-align") or element.attributes.get("align", "")
    return "center" if element.tag == "center" else side.lower()


def children_of(element: Element, *tags: str) -> list[Element]:
    return [child for child in element.children if isinstance(child, Element) and child.tag in tags]


class _Reader(HTMLParser):
    """Reads our templates' HTML and nh3's, in which every element is closed."""

    def __init__(self) -> None:
        super().__init__()
        self.open = [Element("div", {}, [])]

    def read(self, html: str) -> None:
        self.feed(html)
        self.close()  # or it would hold back the last text

    def add(self, node: Node) -> None:
        self.open[-1].children.append(node)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        element = Element(tag, {name: value or "" for name, value in attrs}, [])
        self.add(element)
        if tag not in VOID and tag != "source":
            self.open.append(element)

    def handle_endtag(self, tag: str) -> None:
        if len(self.open) > 1 and self.open[-1].tag == tag:
            self.open.pop()

    def handle_data(self, data: str) -> None:
        self.add(data)
