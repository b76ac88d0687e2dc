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
from generator.pages.markup.faults import Faults
from generator.pages.markup.html_writer import as_html
from generator.pages.markup.nodes import Code, Diagram, Shown
from generator.pages.markup.sanitise import BLOCK_TAGS
from generator.pages.markup.trees import HEADINGS, Content, contents, is_blank, make, refill, words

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
    """Numbers a page's exhibits at once, so that links can name them. `finish` then makes them."""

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
        faults = Faults()
        for image in [*title.iter("img"), *document.root.iter("img")]:
            _read_size(image)
            if _target(image).startswith("attachment:"):
                with faults.caught():
                    self._unpack(image)
        faults.raise_first()
        refill(document.root, self._arranged(document.root))
        for image in [*title.iter("img"), *document.root.iter("img")]:
            with faults.caught():
                self._keep_in_text(image)
        faults.raise_first()

    @property
    def labels(self) -> dict[str, tuple[str, str]]:
        """The anchor and the label of each figure or table that the author named, in any way."""
        return self._exhibits.labels | self._labels

    def finish(self) -> dict[str, Exhibit]:
        """Make the exhibits in order, and leave a node in the place of each."""
        made, faults = {}, Faults()
        for element in [*self._document.root.iter()]:
            if element in self.placed:
                image, target, anchor, label = self.placed[element]
                alt = " ".join(image.get("alt", "").split())
                shown = Shown(target, anchor, label, alt, self._document.finished(element))
                with faults.caught():
                    made[anchor] = self._make(shown, image)
                refill(element, [self._document.stash.hold(shown)]).set("data-held", "")
                self._pass_on_notices(image, target)
            elif "data-held" in element.attrib:
                self._draw_diagram(element)
        faults.raise_first()
        return made

    def _keep_in_text(self, image: Element) -> None:
        target = image.attrib.pop("data-src", "")
        with self._document.blamed(image, target):
            if is_exhibit(target):
                raise ReportError("An exhibit can't be in a heading, a link or emphasis.")
            if self._exhibits.is_withheld(target):
                image.tag, image.attrib = "span", {}
            else:
                image.attrib |= {"src": self._address(target), "alt": image.get("alt", "")}

    def _draw_diagram(self, holder: Element) -> None:
        document, token = self._document, words(holder)
        code = document.stash[token]
        if isinstance(code, Code) and code.language == "mermaid":
            source = document.language.simplify(code.text)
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
                self._address(shown.target)  # to report a target that is no picture either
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
        caption = None  # of the last exhibit. It takes all that follows, up to the next block.
        for node in contents(parent):
            if isinstance(node, Element) and node.tag == "img" and is_exhibit(_target(node)):
                caption = self._place(node)
                yield caption
            elif isinstance(node, Element) and node.tag in BLOCK_TAGS:
                caption = None
                if node.tag == "p":
                    yield from self._paragraphs(node, parent is self._document.root)
                else:
                    self._arrange_block(node)
                    yield node
            elif caption is not None:
                is_break = isinstance(node, Element) and node.tag == "br"
                if not (is_break and is_blank(contents(caption))):
                    refill(caption, [*contents(caption), node])
            else:
                yield node

    def _arrange_block(self, block: Element) -> None:
        around = self._outer
        if kind := block.attrib.pop("data-kind", ""):
            self._outer = OuterFigure(self._number(block, kind), count())
        if block.tag not in HEADINGS:
            refill(block, self._arranged(block))
        self._outer = around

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
        """What is left of it, and then its exhibits. A picture that opens it may be a figure."""
        nodes = [*self._arranged(paragraph)]
        captions = [node for node in nodes if isinstance(node, Element) and node in self.placed]
        nodes = nodes[: len(nodes) - len(captions)]
        refill(paragraph, nodes)
        images, text = [*paragraph.iter("img")], words(paragraph)
        is_named = any(image.get("id", "").startswith("fig-") for image in images)
        # On HackMD and in Typora, the text on the next line is no caption.
        has_caption = is_named or not self._document.keeps_breaks
        if len(images) == 1 and nodes[0] is images[0] and (has_caption or not text):
            image, caption = images[0], nodes[1:]
            target = self._exhibits.resolve(_target(image))
            image.set("data-src", target)
            is_numbered = is_named or (may_number and bool(text) and not self._has_own_numbers)
            if is_numbered or is_exhibit(target):
                paragraph = self._place(image, is_numbered or target in self._linked)
                refill(paragraph, caption)
            elif text:
                paragraph = make("figure", image, make("figcaption", *caption), class_="picture")
        if images and not text and paragraph not in self.placed:
            paragraph.set("class", "pictures")
        if not is_blank(nodes):
            yield paragraph
        yield from captions

    def _place(self, image: Element, is_numbered: bool = True) -> Element:
        """Give an exhibit its anchor and label. The result is the paragraph for its caption."""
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
