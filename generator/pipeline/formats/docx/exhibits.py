"""The page's exhibits restated as plain HTML elements, for a medium in which nothing moves.

This is all that the Word writer knows of their templates.
"""

from collections.abc import Callable, Iterable, Iterator

from generator.pages.article.model import Article
from generator.pages.exhibits.catalogue import Exhibit
from generator.pages.languages.language import Language
from generator.pages.markup.nodes import Diagram, Element, Node, Shown, text_of
from generator.pages.markup.sanitise import sanitise
from generator.pipeline.formats.docx.html_reader import (
    children_of,
    classes_of,
    elements_in,
    read_html,
)

# Controls, and what is there only for a dark page or for a reader with a mouse.
SCREEN_TAGS = {"audio", "button", "data", "noscript", "script", "select", "template", "video"}
SCREEN_CLASSES = {"back", "downloads", "in-dark", "pending", "screen-only"}


class StillArticle:
    def __init__(self, article: Article, language: Language, warn: Callable[[str], None]) -> None:
        self._article, self._language, self._warn = article, language, warn
        self.title = self._still(article.tree.title)
        self.blocks = self._still(article.tree.blocks)

    def _still(self, nodes: Iterable[Node]) -> list[Node]:
        return [still for node in nodes for still in self._restated(node)]

    def _restated(self, node: Node) -> Iterator[Node]:
        match node:
            case Shown():
                yield from self._restated(_figure(node, self._article.exhibits[node.anchor]))
            case Diagram():
                yield Element("figure", {}, self._still(read_html(node.html)))
            case Element():
                yield from self._element(node, classes_of(node))
            case _:
                yield node

    def _element(self, element: Element, classes: set[str]) -> Iterator[Node]:
        tag, attributes, children = element
        if tag in SCREEN_TAGS or classes & SCREEN_CLASSES or "hidden" in attributes:
            return
        if tag == "input":
            if attributes.get("type") == "checkbox":
                yield "☒" if "checked" in attributes else "☐"
        elif tag == "summary":
            yield Element("p", {}, [Element("strong", {}, self._still(children))])
        elif tag == "iframe":
            yield from self._still(read_html(sanitise(attributes.get("srcdoc", ""))))
            english = "This output works only on the web page, so this is only its text."
            self._warn(f"The document says, of an output: {english}")
            yield notice(self._language.say(english))
        elif "folded" in classes:  # the author hid it, or it is warnings, which may name files
            summary = " ".join(map(text_of, children_of(element, "summary")))
            self._warn(f"The document leaves out what the page folds away under '{summary}'.")
        elif "omitted" in classes:
            yield from self._still(children_of(element, "pre", "div", "p"))
        elif "printed" in classes:
            yield from _joined(self._still(children))
        elif "controls" in classes:
            yield _line(self._still(children), lambda each: "control" in classes_of(each))
        elif "readouts" in classes:
            yield _line(self._still(children), lambda each: each.tag == "div")
        elif "legend" in classes:
            yield _legend(element)
        else:
            if classes & {"unprinted", "left-out"}:
                self._warn(f"The document says, of an output: {text_of(element)}")
            yield Element(tag, attributes, self._still(children))


def notice(words: str) -> Element:
    return Element("p", {"class": "notice"}, [words])


def _figure(shown: Shown, exhibit: Exhibit) -> Element:
    """As the page has it, except that the caption comes from the tree, where formulas have TeX."""
    caption = read_html(exhibit.legend)
    if shown.caption or (shown.label and exhibit.kind != "code"):
        label: list[Node] = [Element("b", {}, [shown.label]), " "] if shown.label else []
        caption.append(Element("p", {}, [*label, *shown.caption]))
    children = [*read_html(exhibit.body), Element("figcaption", {}, caption)]
    return Element("figure", {"id": shown.anchor, "class": f"is-{exhibit.kind}"}, children)


def _joined(nodes: list[Node]) -> list[Element]:
    """Printed text in one piece, though the page folds its middle."""
    joined: list[Element] = []
    for each in nodes:
        if not isinstance(each, Element):
            continue
        if joined and joined[-1].tag == each.tag == "pre":
            joined[-1].children.extend(["\n", *each.children])
        else:
            joined.append(each)
    return joined


def _legend(legend: Element) -> Element:
    """Its entries on one line."""
    line: list[Node] = []
    for entry in children_of(legend, "li"):
        symbol, *label = entry.children
        line += [symbol, "\xa0", *label, "\u2003"]
    return Element("p", {"class": "legend"}, line)


def _line(nodes: list[Node], is_entry: Callable[[Element], bool]) -> Element:
    """An explorer's settings or readouts, as "Degree: 3    Noise: 0.1"."""
    entries = []
    for entry in filter(is_entry, elements_in(nodes)):
        parts = [part for part in elements_in([entry]) if part.tag in ("span", "dt", "dd")]
        entries.append(": ".join(text_of(part).strip() for part in parts))
    return Element("p", {"class": "legend"}, ["\u2003".join(entries)])
