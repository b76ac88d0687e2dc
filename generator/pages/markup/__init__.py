"""Markdown as people write it on GitHub, HackMD, Typora and Jupyter.

1. markdown-it finds the blocks (`blocks.py`), which become a tree of elements (`elements.py`).
2. Formulas, HTML tags and roles are taken out of each block's text (`spans.py`).
3. Python-Markdown renders the rest of the text (`inline.py`).
4. nh3 reads the HTML as a browser would, and keeps only what is allowed (`tags.py`).

The result is a `Document`, which is edited in place and then finished as the nodes of `nodes.py`.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import Literal
from xml.etree.ElementTree import Element

from markupsafe import Markup

from generator.errors import ReportError
from generator.pages.article.sources import Prose
from generator.pages.languages.language import Language
from generator.pages.markup import nodes
from generator.pages.markup.blocks import outline, parse_blocks
from generator.pages.markup.breaks import close_chinese_breaks, keeps_every_break
from generator.pages.markup.code import without_comments
from generator.pages.markup.elements import MAX_DEPTH, Builder
from generator.pages.markup.html_writer import as_html
from generator.pages.markup.inline import inline_renderer, render_inline
from generator.pages.markup.lines import Lines
from generator.pages.markup.maths import Formulas, UnreadFormulas
from generator.pages.markup.sanitise import BLOCK_TAGS
from generator.pages.markup.spans import Spans
from generator.pages.markup.stash import Stash
from generator.pages.markup.tags import as_tree
from generator.pages.markup.trees import HEADINGS, Content, Slot, contents, is_blank, make, refill
from generator.project.languages import ENGLISH

CODE_TAGS = ("code", "kbd", "pre", "samp", "tt")
RESERVED = re.compile("[\0\2\3\r\x1e\x1f]")  # control characters that the parsers use as markers
# How much of a text to parse: all of it, all but its TeX, or only its headings, pictures and links.
Reading = Literal["all", "words", "outline"]


class Document:
    """Parsed prose: a tree to take apart, in whose text a token stands for each finished node.

    The address of a link is in `data-href`, and that of a picture in `data-src`, until the
    caller has checked it.
    """

    def __init__(
        self,
        lines: Lines,
        stash: Stash,
        language: Language,
        has_bibliography: bool = False,
        reads: Reading = "all",
    ) -> None:
        self.stash, self.lines, self.language = stash, lines, language
        self._has_bibliography = has_bibliography
        self.keeps_breaks = keeps_every_break(lines.text)
        self.untranslated: dict[str, int] = {}  # the fault of each such label, and its line
        self.note_untranslated(0)

        self.root, self._indexes = as_tree(self._html(reads))  # each element's line in the text
        self._check_depth()
        for element in self.root.iter():
            element.attrib = {name: stash.as_text(v) for name, v in element.attrib.items()}
        refill(self.root, _blocks(self.root))

    def _html(self, reads: Reading) -> str:
        lines = self.lines
        tokens, links = parse_blocks(RESERVED.sub("", lines.text))
        renderer = inline_renderer(lines.text, links, self._has_bibliography)
        kind = Formulas if reads == "all" else UnreadFormulas
        spans = Spans(kind(self.stash, lines, self.language.simplify), renderer.htmlStash, lines)
        builder = Builder(spans, self.stash, lines, self.language, self.keeps_breaks)
        root = builder.build(outline(tokens) if reads == "outline" else tokens)
        spans.finish()
        try:
            return render_inline(root, renderer)
        except RecursionError:
            raise lines.too_deep(0) from None

    def _check_depth(self) -> None:
        level = [self.root]
        for _ in range(MAX_DEPTH + 10):  # the blocks' own limit, and room for the text in them
            level = [child for element in level for child in element]
        if level:
            raise self.lines.too_deep(self.line(level[0]))

    def line(self, element: Element) -> int:
        """The index of its first line in the text, for the methods of `lines`."""
        return next((self._indexes[each] for each in element.iter() if each in self._indexes), 0)

    def phrase(self, text: str, beside: Element) -> Element:
        """A paragraph from outside the text, whose faults are blamed on that element's line."""
        text = without_comments(" ".join(text.split()))
        lines = Lines(self.lines.prose, text)
        parsed = Document(lines, self.stash, self.language, self._has_bibliography).root
        paragraph = parsed[0] if [block.tag for block in parsed] == ["p"] else make("p", text)
        self._indexes |= dict.fromkeys(paragraph.iter(), self.line(beside))
        return paragraph

    @contextmanager
    def blamed(self, element: Element, near: str) -> Iterator[None]:
        """Give the element's line to an error, and to any label that lacks a translation."""
        try:
            yield
        except ReportError as error:
            if error.file:
                raise
            raise self.lines.error(error.message, self.line(element), near) from error.__cause__
        self.note_untranslated(self.line(element), near)

    def note_untranslated(self, index: int, near: str = "") -> None:
        """Blame this line for the labels that have lacked a translation since the last call."""
        for fault in self.language.take_missing():
            self.untranslated.setdefault(fault, self.lines.number(index, near))

    def simplify(self, *apart: Element) -> None:
        """Convert the words to a derived language, here and in the trees that were taken `apart`.

        Code, addresses and cited values stay as they are.
        """
        if not self.language.derived:
            return
        elements = [element for tree in (*apart, self.root) for element in tree.iter()]
        slots = _wording(elements)
        texts = self.language.simplify("\x1e".join(slot.read() for slot in slots))  # in one call
        for slot, text in zip(slots, texts.split("\x1e"), strict=False):
            slot.write(text)
        for element in elements:
            for name in {"alt", "title"} & element.attrib.keys():
                element.set(name, self.language.simplify(element.attrib[name]))

    def running_text(self) -> str:
        """The author's own words: no code, formula, address or cited value."""
        return " ".join(slot.read() for slot in _wording([*self.root.iter()]))

    def finished(self, element: Element) -> list[nodes.Node]:
        """What the element holds, as finished nodes."""
        close_chinese_breaks(element)
        return self._nodes(element)

    def _nodes(self, element: Element) -> list[nodes.Node]:
        found: list[nodes.Node] = []
        for node in contents(element):
            if isinstance(node, str):
                found += self.stash.nodes(node)
            elif "data-held" in node.attrib:  # a wrapper that kept the place of a stashed block
                found += self._nodes(node)
            else:
                found.append(nodes.Element(node.tag, node.attrib, self._nodes(node)))
        return found


def _blocks(parent: Element) -> Iterator[Element]:
    """The page's blocks. Loose text gets a paragraph, and headings leave their wrappers."""
    for block in _with_paragraphs(contents(parent)):
        if _only_wraps_headings(block):
            side = "center" if block.tag == "center" else block.get("align")
            for inner in _blocks(block):
                if side and inner.tag == "p":
                    inner.attrib.setdefault("align", side)
                yield inner
        elif not _is_empty_text(block):
            yield block


def _with_paragraphs(content: list[Content]) -> Iterator[Element]:
    for is_block, group in groupby(content, _is_block):
        run = list(group)
        if is_block:
            yield from (block for block in run if isinstance(block, Element))
        elif not is_blank(run):
            yield make("p", *run)


def _is_block(node: Content) -> bool:
    return isinstance(node, Element) and node.tag in BLOCK_TAGS


def _is_empty_text(block: Element) -> bool:
    return block.tag in ("p", *HEADINGS) and "id" not in block.attrib and is_blank(contents(block))


def _only_wraps_headings(block: Element) -> bool:
    is_wrapper = block.tag in ("center", "div", "section")
    is_plain = block.attrib.keys().isdisjoint({"class", "data-note", "hidden", "id"})
    return is_wrapper and is_plain and any(inner.tag in HEADINGS for inner in block.iter())


def _wording(elements: list[Element]) -> list[Slot]:
    """The slots that hold words, rather than code or a bare address."""
    code = {inner for each in elements if each.tag in CODE_TAGS for inner in each.iter()}
    code |= {a for a in elements if a.tag == "a" and a.text == a.get("data-href")}
    slots = []
    for element in elements:
        if element.text and element not in code:
            slots.append(Slot(element, "text"))
        if element.tail:
            slots.append(Slot(element, "tail"))
    return slots


def render_markdown(text: str, picture_address: Callable[[str], str] | None = None) -> Markup:
    """Markdown that a program displayed: it has maths, but cites nothing and places no exhibits.

    `picture_address` publishes a picture's file, and gives its address. Without it there is none.
    """
    try:
        document = parse_markdown(text)
    except ReportError:  # an output is no reason to stop the build
        return Markup("<pre>{}</pre>").format(text)
    for element in document.root.iter():
        if element.tag == "h1":
            element.tag = "h2"
        for name in ("id", "name", "data-kind", "data-refers"):
            element.attrib.pop(name, None)
        address = element.attrib.pop("data-href", "")
        if re.match("https?://|mailto:", address):
            element.set("href", address)
        address = element.attrib.pop("data-src", "")
        if address and not re.match("https?://|data:image/", address):
            address = picture_address(address) if picture_address else ""
        if address:
            element.set("src", address)
    return Markup("\n").join(as_html([block]) for block in document.finished(document.root))


def parse_markdown(text: str) -> Document:
    """A text that is no page's prose, and so has no template tags."""
    lines = Lines(Prose(Path(), ""), without_comments(text))
    return Document(lines, Stash(), Language(ENGLISH))
