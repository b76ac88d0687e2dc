"""What `![…](…)` and `<img>` show: a numbered exhibit, or a picture in the text."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

from markupsafe import Markup

from generator.errors import ReportError, suggest
from generator.pages.article.attachments import Pasted
from generator.pages.exhibits.catalogue import Exhibit, Exhibits
from generator.pages.markup import Document
from generator.pages.markup.html_writer import as_html
from generator.pages.markup.nodes import Code, Diagram, Shown
from generator.pages.markup.sanitise import BLOCK_TAGS
from generator.pages.markup.trees import Content, contents, is_blank, make, refill, words

SCHEMES = ("figure", "table", "explorer", "code", "cell", "output", "redraws")
LENGTH = r"(\d+(?:\.\d+)?)(%|px|r?em|cm|mm|in|pt)?"
OWN_NUMBER = re.compile(r"\W*(fig(ure)?|table|圖|图|表)\W*[\d一二三四五六七八九十]", re.IGNORECASE)


class Placed(NamedTuple):
    """An exhibit that has its number, and waits for its caption to be finished."""

    image: Element
    target: str
    anchor: str
    label: str


class OuterFigure(NamedTuple):
    """A numbered figure, whose own pictures are (a), (b) and so on."""

    label: str
    parts: Iterator[int]


class Pictures:
    def __init__(self, document: Document, exhibits: Exhibits, title: Element) -> None:
        self._document, self._exhibits = document, exhibits
        self.placed: dict[Element, Placed] = {}  # by the paragraph that is its caption
        self._labels: dict[str, tuple[str, str]] = {}  # anchor and label, by the author's name
        self._outer: OuterFigure | None = None  # the one whose contents are being arranged
        self._has_own_numbers = any(
            OWN_NUMBER.match(words(block))
            for block in document.root
            if block.find("img") is not None
        )
        self._pasted = Pasted(exhibits.chapter.scripts, exhibits.attachments.read)
        self._linked = {link.get("data-href") for link in document.root.iter("a")}
        for image in [*title.iter("img"), *document.root.iter("img")]:
            _read_size(image)
            if _target(image).startswith("attachment:"):
                self._unpack(image)
        refill(document.root, self._arranged(document.root))
        for image in [*title.iter("img"), *document.root.iter("img")]:
            target = image.attrib.pop("data-src", "")
            with document.blamed(image, target):
                if is_exhibit(target):
                    raise ReportError("An exhibit can't be in a heading, a link or emphasis.")
                if exhibits.is_withheld(target):
                    image.tag, image.attrib = "span", {}
                    continue
                image.attrib |= {"src": self._address(target), "alt": image.get("alt", "")}

    @property
    def labels(self) -> dict[str, tuple[str, str]]:
        """The anchor and the label of each figure or table that the author named, in any way."""
        return self._exhibits.labels | self._labels

    def finish(self) -> dict[str, Exhibit]:
        """Make the exhibits in order, and leave a node in the place of each."""
        made = {}
        for element in [*self._document.root.iter()]:
            if element in self.placed:
                image, target, anchor, label = self.placed[element]
                alt = " ".join(image.get("alt", "").split())
                shown = Shown(target, anchor, label, alt, self._document.finished(element))
                made[anchor] = self._make(shown, image)
                refill(element, [self._document.stash.hold(shown)]).set("data-held", "")
                self._pass_on_notices(image, target)
            elif "data-held" in element.attrib:
                self._draw(element)
        return made

    def _draw(self, holder: Element) -> None:
        document, token = self._document, words(holder)
        if isinstance(code := document.stash[token], Code) and code.language == "mermaid":
            source = document.language.localise(code.text)
            with document.blamed(holder, ""):
                document.stash[token] = Diagram(source, str(self._exhibits.diagram(source)))
            self._pass_on_notices(holder, "")

    def _pass_on_notices(self, element: Element, near: str) -> None:
        while self._exhibits.notices:
            message = self._exhibits.notices.pop(0)
            self._document.lines.notice(message, self._document.line(element), near)

    def _make(self, shown: Shown, image: Element) -> Exhibit:
        with self._document.blamed(image, shown.target):
            if not is_exhibit(shown.target):
                self._address(shown.target)
            caption = Markup(as_html(shown.caption).strip())
            exhibit = self._exhibits.make(
                shown.target, shown.anchor, shown.label, shown.alt, caption
            )
        if style := image.get("style"):
            sized = Markup('<div class="sized" style="{}">{}</div>').format(style, exhibit.body)
            return replace(exhibit, body=sized)
        return exhibit

    def _unpack(self, image: Element) -> None:
        """A picture that was pasted into a Markdown cell is kept in the notebook itself."""
        document, name = self._document, _target(image).removeprefix("attachment:")
        prose, line = document.lines.prose, document.lines.number(document.line(image))
        place = prose.origin(line).place if prose.origins else None
        with document.blamed(image, name):
            image.set("data-src", self._pasted.address(name, place))

    def _address(self, target: str) -> str:
        if kind := re.match(r"(?!data:|https?:|file:)([a-z]{2,}):", target):
            raise ReportError(f"'{kind[1]}' is not a kind of exhibit. {suggest(kind[1], SCHEMES)}")
        return self._exhibits.attachments.picture_address(target)

    def _arranged(self, parent: Element) -> Iterator[Content]:
        """The parent's contents, in which each exhibit has become a paragraph of its own."""
        caption = None
        for node in contents(parent):
            if isinstance(node, Element) and node.tag == "img" and is_exhibit(_target(node)):
                yield (caption := self._place(node))
            elif isinstance(node, Element) and node.tag in BLOCK_TAGS:
                caption = None
                if node.tag == "p":
                    yield from self._paragraphs(node, parent is self._document.root)
                elif kind := node.attrib.pop("data-kind", ""):
                    around = self._outer
                    self._outer = OuterFigure(self._number(node, kind), count())
                    refill(node, self._arranged(node))
                    self._outer = around
                    yield node
                else:
                    is_heading = re.fullmatch(r"h\d", node.tag)
                    yield node if is_heading else refill(node, self._arranged(node))
            elif caption is not None:
                is_break = isinstance(node, Element) and node.tag == "br"
                if not (is_break and is_blank(contents(caption))):
                    refill(caption, [*contents(caption), node])
            else:
                yield node

    def _number(self, figure: Element, kind: str) -> str:
        """Caption a block of the prose's own, and give its label. It has one if it has a name."""
        caption = figure.find("figcaption")
        if caption is None:  # in Quarto, the last paragraph
            is_written = len(figure) > 1 and figure[-1].tag == "p" and words(figure[-1])
            caption = figure[-1] if is_written else SubElement(figure, "p")
        figure.remove(caption)
        text: list[Content] = contents(caption)
        label = ""
        if name := figure.get("id"):
            with self._document.blamed(figure, name):
                _, label = self._exhibits.announce(f"{kind}:")
            self._labels[name] = name, label
            text = [make("b", self._document.stash.hold(label)), " ", *text]
        figure.set("class", "written")
        figure.append(make("figcaption", make("p", *text)))
        return label

    def _paragraphs(self, paragraph: Element, may_number: bool) -> Iterator[Element]:
        nodes = [*self._arranged(paragraph)]
        captions = [node for node in nodes if isinstance(node, Element) and node in self.placed]
        refill(paragraph, nodes := nodes[: len(nodes) - len(captions)])
        images, text = [*paragraph.iter("img")], words(paragraph)
        # On HackMD and in Typora, the text on the next line is no caption.
        is_named = any(image.get("id", "").startswith("fig-") for image in images)
        has_caption = is_named or not self._document.keeps_breaks
        if len(images) == 1 and nodes[0] is images[0] and (has_caption or not text):
            image, caption = images[0], nodes[1:]
            image.set("data-src", target := self._exhibits.resolve(_target(image)))
            is_numbered = is_named or (may_number and bool(text) and not self._has_own_numbers)
            if is_numbered or is_exhibit(target):
                paragraph = refill(
                    self._place(image, is_numbered or target in self._linked), caption
                )
            elif text:
                paragraph = make("figure", image, make("figcaption", *caption), class_="picture")
        if images and not text and paragraph not in self.placed:
            paragraph.set("class", "pictures")
        if not is_blank(nodes):
            yield paragraph
        yield from captions

    def _place(self, image: Element, is_numbered: bool = True) -> Element:
        target, caption, unnumbered = _target(image), Element("p"), f"picture-{len(self.placed)}"
        if is_numbered and self._outer and self._outer.label and not is_exhibit(target):
            anchor, label = unnumbered, f"({chr(ord('a') + next(self._outer.parts) % 26)})"
            in_full = f"{self._outer.label} {label}"
        else:
            with self._document.blamed(image, target):
                anchor, label = self._exhibits.announce(target) if is_numbered else (unnumbered, "")
            in_full = label
        self.placed[caption] = Placed(image, target, anchor, label)
        if name := image.get("id"):
            self._labels[name] = anchor, in_full
        return caption


def is_exhibit(target: str) -> bool:
    return ":" in target and target.partition(":")[0] in SCHEMES


def picture_targets(block: Element) -> Iterator[str]:
    """What each picture or exhibit in a newly parsed block shows."""
    for image in block.iter("img"):
        _read_size(image)
        yield _target(image)


def _target(image: Element) -> str:
    return image.get("data-src", "").strip()


def _read_size(image: Element) -> None:
    """Put the size into the style, whichever editor's way it was written in."""
    sizes = {name: image.attrib.pop(name, "") for name in ("width", "height")}
    if found := re.fullmatch(r"(?s)(.*?)\s+=([\d.]*%?)(?:x([\d.]*%?))?", _target(image)):  # HackMD
        image.set("data-src", found[1])
        sizes = {"width": found[2], "height": found[3] or ""}
    if found := re.fullmatch(r"(?s)(.*)\|(\d+)(?:x\d+)?", image.get("alt", "")):  # Obsidian
        image.set("alt", found[1])
        sizes["width"] = found[2]
    for name in ("width", "height"):  # one is enough, and keeps the picture's shape
        if length := re.fullmatch(LENGTH, sizes[name].strip()):
            image.set("style", f"{name}:{length[1]}{length[2] or 'px'}")
            break
