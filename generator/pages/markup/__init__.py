"""Markdown as people write it on GitHub, HackMD, Typora and Jupyter.

markdown-it finds the blocks, Python-Markdown renders the text in them, and nh3 reads the result
as a browser would, keeping only the HTML that is allowed. The result is a `Document`,
which is edited in place and then finished as the nodes of `nodes.py`.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import Literal
from xml.etree.ElementTree import Element

from markdown.util import HTML_PLACEHOLDER_RE
from markupsafe import Markup

from generator.errors import ReportError
from generator.pages.article.sources import Prose
from generator.pages.languages.language import Language
from generator.pages.markup import nodes
from generator.pages.markup.blocks import outline, parse_blocks
from generator.pages.markup.breaks import close_chinese_breaks
from generator.pages.markup.code import without_comments
from generator.pages.markup.elements import BARE, MAX_DEPTH, Elements
from generator.pages.markup.html_writer import as_html
from generator.pages.markup.inline import inline_renderer, render_inline
from generator.pages.markup.lines import Lines
from generator.pages.markup.maths import Formulas, UnreadFormulas
from generator.pages.markup.sanitise import BLOCK_TAGS
from generator.pages.markup.stash import Stash
from generator.pages.markup.tags import as_tree
from generator.pages.markup.trees import HEADINGS, Content, contents, is_blank, make, refill
from generator.project.languages import ENGLISH

CODE_TAGS = ("code", "kbd", "pre", "samp", "tt")
# How much of a text to parse: all of it, all but its TeX, or only its headings, pictures and links.
Reading = Literal["all", "words", "outline"]


class Document:
    """Parsed prose: a tree to take apart, in whose text a token stands for each finished node.

    The address of a link is in `data-href`, and that of a picture in `data-src`, until the
    caller has checked it.
    """

    def __init__(
        self,
        text: str,
        lines: Lines,
        stash: Stash,
        language: Language,
        has_bibliography: bool = False,
        reads: Reading = "all",
    ) -> None:
        self.stash, self.lines, self.language = stash, lines, language
        self._has_bibliography = has_bibliography
        self.untranslated: dict[str, int] = {}
        self.note_untranslated(0)
        tokens, links = parse_blocks(re.sub("[\0\2\3\r\x1e\x1f]", "", text))
        renderer = inline_renderer(text, links, has_bibliography)
        if reads == "outline":
            tokens = outline(tokens)
        formulas = (Formulas if reads == "all" else UnreadFormulas)(stash, lines, language.localise)
        elements = Elements(stash, renderer.htmlStash, lines, language, formulas)
        root, self.keeps_breaks = elements.build(tokens), elements.keeps_breaks
        try:
            render_inline(root, renderer)
        except RecursionError:
            raise lines.too_deep(0) from None
        for element in root.iter():
            element.attrib = {
                f"data-{name}" if name in ("href", "src") else name: HTML_PLACEHOLDER_RE.sub("", v)
                for name, v in element.attrib.items()
            }
        markup = re.sub(f"</?{BARE}[^>]*>", "", renderer.serializer(root))
        for postprocessor in renderer.postprocessors:
            markup = postprocessor.run(markup)
        self.root, self._lines = as_tree(markup)
        level = [self.root]
        for _ in range(MAX_DEPTH + 10):  # the blocks' own limit, and room for the text in them
            level = [child for element in level for child in element]
        if level:
            raise lines.too_deep(self.line(level[0]))
        for element in self.root.iter():
            element.attrib = {name: stash.as_text(v) for name, v in element.attrib.items()}
        refill(self.root, self._blocks(self.root))

    def line(self, element: Element) -> int:
        """Where it starts in the text, for `lines`."""
        return next((self._lines[each] for each in element.iter() if each in self._lines), 0)

    def phrase(self, text: str, beside: Element) -> Element:
        """A paragraph from outside the text, whose faults are blamed on that element's line."""
        text = without_comments(" ".join(text.split()))
        lines = Lines(self.lines.prose, text)
        parsed = Document(text, lines, self.stash, self.language, self._has_bibliography).root
        paragraph = parsed[0] if [block.tag for block in parsed] == ["p"] else make("p", text)
        self._lines |= dict.fromkeys(paragraph.iter(), self.line(beside))
        return paragraph

    def source(self, element: Element) -> str:
        """Its first line, as written."""
        return self.lines.text[self.line(element)]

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
        for advice in self.language.take_missing():
            self.untranslated.setdefault(advice, self.lines.number(index, near))

    def localise(self, *apart: Element) -> None:
        """Convert the words of a derived language. Code, addresses and cited values stay."""
        if not self.language.derived:
            return
        elements = [element for tree in (*apart, self.root) for element in tree.iter()]
        places = _wording(elements)
        texts = self.language.localise("\x1e".join(getattr(*place) for place in places))
        for (element, name), text in zip(places, texts.split("\x1e"), strict=False):
            setattr(element, name, text)
        for element in elements:
            for name in {"alt", "title"} & element.attrib.keys():
                element.set(name, self.language.localise(element.attrib[name]))

    def running_text(self) -> str:
        """The author's own words: no code, formula, address or cited value."""
        return " ".join(getattr(*place) for place in _wording([*self.root.iter()]))

    def finished(self, element: Element) -> list[nodes.Node]:
        """What the element holds, as finished nodes."""
        close_chinese_breaks(element)
        return self._nodes(element)

    def _nodes(self, element: Element) -> list[nodes.Node]:
        found: list[nodes.Node] = []
        for node in contents(element):
            if isinstance(node, str):
                found += self.stash.nodes(node)
            elif "data-held" in node.attrib:  # it only keeps a block's place
                found += self._nodes(node)
            else:
                found.append(nodes.Element(node.tag, node.attrib, self._nodes(node)))
        return found

    def _blocks(self, parent: Element) -> Iterator[Element]:
        """The page's blocks. Loose text gets a paragraph, and headings leave their wrappers."""
        for is_block, group in groupby(contents(parent), _is_block):
            run = list(group)
            if not is_block:
                run = [] if is_blank(run) else [make("p", *run)]
            for block in (node for node in run if isinstance(node, Element)):
                if _only_wraps_headings(block):
                    side = "center" if block.tag == "center" else block.get("align")
                    for inner in self._blocks(block):
                        if side and inner.tag == "p":
                            inner.attrib.setdefault("align", side)
                        yield inner
                elif (
                    block.tag not in ("p", *HEADINGS)
                    or "id" in block.attrib
                    or not is_blank(contents(block))
                ):
                    yield block


def _wording(elements: list[Element]) -> list[tuple[Element, str]]:
    """The elements and attributes that hold words, rather than code or a bare address."""
    code = {inner for e in elements if e.tag in CODE_TAGS for inner in e.iter()}
    code |= {a for a in elements if a.tag == "a" and a.text == a.get("data-href")}
    return [
        (element, name)
        for element in elements
        for name in ("text", "tail")
        if getattr(element, name) and (name == "tail" or element not in code)
    ]


def _is_block(node: Content) -> bool:
    return isinstance(node, Element) and node.tag in BLOCK_TAGS


def _only_wraps_headings(block: Element) -> bool:
    is_wrapper = block.tag in ("center", "div", "section")
    is_plain = block.attrib.keys().isdisjoint({"class", "data-note", "hidden", "id"})
    return is_wrapper and is_plain and any(inner.tag in HEADINGS for inner in block.iter())


def render_markdown(text: str, picture_address: Callable[[str], str] | None = None) -> Markup:
    """Markdown that a program displayed: it has maths, but cites nothing and places no exhibits.

    `picture_address` publishes a picture's file, and gives its address. Without it there is none.
    """
    try:
        document = parse_markdown(text)
    except ReportError:  # an output is no reason to stop the build
        return Markup("<pre>{}</pre>").format(text)
    for element in document.root.iter():
        element.tag = "h2" if element.tag == "h1" else element.tag
        for name in ("id", "name", "data-kind", "data-refers"):
            element.attrib.pop(name, None)
        if re.match("https?://|mailto:", address := element.attrib.pop("data-href", "")):
            element.set("href", address)
        address = element.attrib.pop("data-src", "")
        if address and not re.match("https?://|data:image/", address):
            address = picture_address(address) if picture_address else ""
        if address:
            element.set("src", address)
    return Markup("\n").join(as_html([block]) for block in document.finished(document.root))


def parse_markdown(text: str) -> Document:
    """A text that is no page's prose, and so has no template tags."""
    lines = Lines(Prose(Path(), ""), text)
    return Document(without_comments(text), lines, Stash(), Language(ENGLISH))
