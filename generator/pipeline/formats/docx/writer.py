"""An article's tree as Pandoc's. An element that has no rule here gives its contents."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from urllib.parse import quote

from generator.pages.languages.language import Language
from generator.pages.layout.inlining import resolve
from generator.pages.markup.code import highlighted
from generator.pages.markup.nodes import Code, Element, Formula, Node, Value, text_of
from generator.pages.markup.sanitise import BLOCK_TAGS
from generator.pages.markup.trees import HEADINGS
from generator.pipeline.formats.docx import looks, tables
from generator.pipeline.formats.docx.equations import Equations
from generator.pipeline.formats.docx.exhibits import notice
from generator.pipeline.formats.docx.html_reader import (
    children_of,
    classes_of,
    read_html,
    style_of,
)
from generator.pipeline.formats.docx.looks import Setting
from generator.pipeline.formats.docx.pandoc import (
    NO_ATTRIBUTES,
    Json,
    node,
    paragraph,
    raw_block,
    span,
    text,
)
from generator.pipeline.formats.docx.pictures import Pictures, Unreadable
from generator.pipeline.formats.docx.plotly import Charts
from generator.pipeline.formats.docx.references import References
from generator.pipeline.formats.docx.styles import Colours, Page

LIST_TYPES = {"a": "LowerAlpha", "A": "UpperAlpha", "i": "LowerRoman", "I": "UpperRoman"}
SEQUENCES = {"is-table": "Table", "is-code": "Listing"}
PAGE_BREAK = raw_block('<w:p><w:r><w:br w:type="page"/></w:r></w:p>')
NARROWEST_PANEL = 214  # points, at which its text has 7


@dataclass(frozen=True)
class Shared:
    """What all the articles of a document use."""

    page: Page
    language: Language
    base_url: str
    slugs: list[str]
    tell: Callable[[str], None]
    pictures: Pictures
    charts: Charts
    equations: Equations
    references: References
    colours: Colours


class Writer:
    def __init__(self, shared: Shared, slug: str, nodes: list[Node], top_level: int) -> None:
        """`top_level` is the level in Word of the article's sections."""
        self._shared, self._slug, self._top_level = shared, slug, top_level
        self._references = shared.references
        lists = [each for each in nodes if isinstance(each, Element)]
        items = [e for each in lists if "footnotes" in classes_of(each) for e in each.children]
        self._notes = {e.attributes.get("id"): e for e in items if isinstance(e, Element)}
        self._used_notes: set[str] = set()

    def blocks(self, nodes: list[Node], at: Setting) -> list[Json]:
        made: list[Json] = []
        for is_block, group in groupby(nodes, looks.is_block):
            if is_block:
                made += [block for each in group for block in self._block(each, at)]
            elif inlines := self.line([*group], at):
                made.append(paragraph(at.style, inlines) if at.style else node("Para", inlines))
        return made

    def line(self, nodes: list[Node], at: Setting) -> list[Json]:
        """A paragraph's inlines, with no space at either end."""
        inlines = self._inlines(nodes, at)
        for end, strip in ((0, str.lstrip), (-1, str.rstrip)):
            while inlines and inlines[end]["t"] == "Str":
                inlines[end] = text(strip(inlines[end]["c"], " "))
                if inlines[end]["c"]:
                    break
                del inlines[end]
        return inlines

    def _block(self, each: Node, at: Setting) -> list[Json]:
        match each:
            case Code(code, language):
                return self._listing(read_html(highlighted(code, language)), "Source Code", at)
            case Formula(numbers=()):
                return [paragraph(at.style or "Body Text", self._inline(each, at))]
            case Formula():
                return [*self._shared.equations.numbered(each, self._equation, at.room), tables.GAP]
        assert isinstance(each, Element)
        blocks, rules = self._element(each, looks.inside(each, at)), style_of(each)
        if "id" in each.attributes and each.tag not in (*HEADINGS, "figure"):
            self._mark(blocks, each.attributes["id"])
        breaks = {name.rpartition("-")[2] for name in rules if rules[name] in ("page", "always")}
        return [PAGE_BREAK] * ("before" in breaks) + blocks + [PAGE_BREAK] * ("after" in breaks)

    def _element(self, element: Element, at: Setting) -> list[Json]:
        (tag, attributes, children), classes = element, classes_of(element)
        if tag in HEADINGS:
            inlines = self.line(children, at)
            if "id" in attributes:
                inlines = [self._references.target(self._place(attributes["id"]), inlines)]
            return [
                node("Header", max(1, int(tag[1]) - 2 + self._top_level), NO_ATTRIBUTES, inlines)
            ]
        if "plotly" in classes:
            return self.blocks([self._plotly(element)], at)
        if "panels" in classes:
            return self._panels(element, at)
        if "in-a-row" in classes:
            return [block for child in children for block in self.blocks([child], at)]
        if "references" in classes:
            return [self._work(item, at) for item in children_of(element, "li")]
        if "footnotes" in classes:  # those that no mark refers to
            unused = [note for name, note in self._notes.items() if name not in self._used_notes]
            return self.blocks([*unused], at.within(0, "footnote text"))
        match tag:
            case "pre":
                return self._listing(children, "Output" if children_of(element, "samp") else "", at)
            case "ul" | "ol":
                return self._list(element, at)
            case "table":
                caption = self.blocks([*children_of(element, "caption")], at)
                size = self._shared.page.font_size
                return caption + tables.table(element, self._cell_filler(at), at.room, size)
            case "figure":
                return self._figure(element, at)
            case "hr":
                return [node("HorizontalRule")]
        return self.blocks(looks.with_looks_of(element), at)

    def _list(self, element: Element, at: Setting) -> list[Json]:
        is_boxed = at.style.startswith(("Box", "Block Text"))
        inside = at.within(36, "" if is_boxed else "Compact")
        filled = (
            each for each in element.children if isinstance(each, Element) or text_of(each).strip()
        )
        items = [self.blocks([item], inside) for item in filled]
        for item in items:  # only a paragraph can bear the item's number
            if not item or item[0]["t"] in ("RawBlock", "Table"):
                item.insert(0, paragraph(inside.style, [text("\xa0")]))
        if element.tag == "ul":
            return [node("BulletList", items)]
        start = element.attributes.get("start", "")
        kind = node(LIST_TYPES.get(element.attributes.get("type", ""), "Decimal"))
        numbering = [int(start[:9]) if start.isdecimal() else 1, kind, node("Period")]
        return [node("OrderedList", numbering, items)]

    def _listing(self, nodes: list[Node], style: str, at: Setting) -> list[Json]:
        inlines = self._inlines(nodes, replace(at, in_code=True))
        while inlines and inlines[-1]["t"] == "LineBreak":
            inlines.pop()
        if style == "Output":  # a printed table is hard to read once its lines wrap
            longest = max(map(tables.length_of, "".join(map(text_of, nodes)).split("\n")))
            if 0.6 * 0.77 * self._shared.page.font_size * longest > at.room:
                style = "Wide Output"
        return [paragraph(style or "Source Code", inlines)] if inlines else []

    def _cell_filler(self, at: Setting) -> tables.Fill:
        def fill(cell: Element, style: str, room: float) -> list[Json]:
            blocks = self.blocks(looks.with_looks_of(cell), replace(at, room=room, style=style))
            return blocks or [paragraph(style, [text("\xa0")])]

        return fill

    def _figure(self, figure: Element, at: Setting) -> list[Json]:
        """A table's caption goes above it, as is usual in Word."""
        classes, anchor = classes_of(figure), figure.attributes.get("id", "")
        parts = [each for part in children_of(figure, "figcaption") for each in part.children]
        body = [each for each in figure.children if each not in children_of(figure, "figcaption")]
        if classes & {"is-cell", "is-output"}:
            blocks = self.blocks(body, at) + self.blocks(parts, at.within(0, "caption"))
            return self._mark(blocks, anchor)
        keys = [e for e in parts if isinstance(e, Element) and classes_of(e) & {"legend", "note"}]
        caption = [each for each in parts if each not in keys]
        sequence = next((SEQUENCES[name] for name in classes & SEQUENCES.keys()), "Figure")
        sequence = "Table" if anchor.startswith("tbl-") else sequence
        has_caption = bool("".join(map(text_of, caption)).strip())
        for each in caption:
            match each:
                case Element("p", _, [Element("b", attributes, [str()]), *_]) if anchor:
                    attributes |= {"labels": anchor, "sequence": sequence}
        if sequence == "Figure":
            inside = at.within(0, "Figure" if has_caption else "Picture")
            blocks = self.blocks([*body, *keys], inside)
            blocks += self.blocks(caption, at.within(0, "Image Caption"))
        else:
            blocks = self.blocks(caption, at.within(0, "Table Caption"))
            blocks += self.blocks([*body, *keys], at)
        return self._mark(blocks, anchor)

    def _panels(self, group: Element, at: Setting) -> list[Json]:
        panels = children_of(group, "svg")
        is_paired = len(panels) > 1 and at.room > 2 * NARROWEST_PANEL
        room = at.room / 2 - 2 if is_paired else at.room
        inside = replace(at, room=room, alt=group.attributes.get("aria-label", ""))
        return self.blocks([*panels], inside)

    def _plotly(self, box: Element) -> Element:
        if drawn := self._shared.charts.picture(box):
            alt = box.attributes.get("aria-label", "")
            return Element("img", {"src": drawn[0], "width": str(drawn[1]), "alt": alt}, [])
        english = "This chart shows only on the web page."
        self._shared.tell(f"The document lacks a chart. {self._shared.charts.failure or english}")
        return notice(self._shared.language.say(english))

    def _work(self, item: Element, at: Setting) -> Json:
        anchor = item.attributes["id"]
        number = self._references.numbered(self._place(anchor), anchor[len("ref.") :], "Reference")
        return paragraph(
            "Bibliography", [text("["), number, text("]\t"), *self.line(item.children, at)]
        )

    def _equation(self, number: str) -> Json:
        return self._references.numbered(self._place(f"equation {number}"), number, "Equation")

    def _inlines(self, nodes: list[Node], at: Setting) -> list[Json]:
        return [inline for each in nodes for inline in self._inline(each, at)]

    def _inline(self, each: Node, at: Setting) -> list[Json]:
        match each:
            case str() if at.in_code:
                return [*_lines(each)]
            case str():
                return [text(re.sub(r"[ \t\r\n]+", " ", each))]
            case Value():
                return self._inlines(read_html(each.html), at)
            case Formula():
                return self._formula(each)
            case Element():
                inlines = self._phrase(each, at)
                if anchor := each.attributes.get("id"):
                    return [self._references.target(self._place(anchor), []), *inlines]
                return inlines
        return self._inline(text_of(each), replace(at, in_code=True))

    def _formula(self, formula: Formula) -> list[Json]:
        if number := re.fullmatch(r"\\text\{(\([^{}\\]*\))\}", formula.tex):  # from \eqref
            place = self._place(f"equation {number[1]}")
            return [self._references.link(place, [text(number[1])], number[1])]
        numbers = [self._equation(number) for number in formula.numbers if number]
        return [self._shared.equations.inline(formula), *numbers] if formula.mathml else []

    def _phrase(self, element: Element, at: Setting) -> list[Json]:
        (tag, attributes, children), classes = element, classes_of(element)
        if "footnote-mark" in classes:
            return self._note(children_of(element, "a")[0].attributes["href"][1:], at)
        match tag:
            case "br":
                return [node("LineBreak")]
            case "img" | "svg":
                return self._picture(element, at)
            case "a":
                return self._link(element, at)
            case "q":
                return [node("Quoted", node("DoubleQuote"), self._inlines(children, at))]
            case "rt":
                return self._inlines(["(", *children, ")"], at)
            case "rp":
                return []
        if "labels" in attributes:
            place, label = self._place(attributes["labels"]), text_of(element)
            inlines = [
                self._references.numbered(place, label, attributes["sequence"], is_bold=True)
            ]
        else:
            inlines = self._inlines(children, at)
        if tag in BLOCK_TAGS:  # where only a line of text can stand
            inlines.append(text(" "))
        if style := self._shared.colours.style_for(element) or looks.character_style(element, at):
            inlines = [span(inlines, style)]
        for effect in looks.effects_of(element):
            inlines = [node(effect, inlines)]
        return inlines

    def _note(self, name: str, at: Setting) -> list[Json]:
        """Word has no note within a note, so that one's text stands in brackets."""
        place, note = self._place(name), self._notes[name]
        is_new = name not in self._used_notes
        self._used_notes.add(name)
        if at.in_note and is_new:
            return [text(" ["), *self.line(note.children, at), text("]")]
        if not is_new:
            return self._references.note_again(place)
        blocks: list[Json] = []  # filled once it has its number
        mark = self._references.note(place, blocks)
        blocks += self.blocks(
            note.children, replace(at, room=self._shared.page.column_width, style="", in_note=True)
        )
        return [mark]

    def _link(self, link: Element, at: Setting) -> list[Json]:
        shared, inlines = self._shared, self._inlines(link.children, at)
        address = link.attributes.get("href", "")
        if not re.match(r"(?i)(https?|ftp|mailto|tel):", address):
            file, anchor = resolve(address, f"{shared.language.code}/{self._slug}.html")
            slug = file.removeprefix(f"{shared.language.code}/").removesuffix(".html")
            if slug in shared.slugs:
                return [self._references.link(f"{slug}#{anchor}", inlines, text_of(link))]
            if not shared.base_url:
                if not file.endswith(".html"):
                    shared.tell(f"The link to {file.rpartition('/')[2]} is only text in Word.")
                return inlines
            address = f"{shared.base_url.rstrip('/')}/{quote(file)}#{anchor}".removesuffix("#")
        return [node("Link", NO_ATTRIBUTES, inlines, [address, ""])]

    def _picture(self, element: Element, at: Setting) -> list[Json]:
        pictures, attributes = self._shared.pictures, element.attributes
        address, alt = attributes.get("src", ""), attributes.get("alt", at.alt)
        try:
            if element.tag == "img":
                picture = pictures.at(address)
            else:
                picture = pictures.figure(attributes["source"])
        except Unreadable:
            is_on_web = re.match(r"(?i)https?:", address)
            name = "" if address.startswith("data:") else address.rpartition("/")[2]
            reason = "is on the web. Save it beside the text" if is_on_web else "can't be read"
            self._shared.tell(f"The document lacks the picture {name or alt}, which {reason}.")
            words = [text(self._shared.language.say("[Missing picture: {}]", alt or name))]
            return [node("Link", NO_ATTRIBUTES, words, [address, ""])] if is_on_web else words
        rules = style_of(element)
        height = looks.length(rules.get("height", ""), at.room) or at.height
        width = looks.length(rules.get("width") or attributes.get("width", ""), at.room)
        width = at.width or width or height * picture.width / picture.height or picture.width
        alt = alt or attributes.get("aria-label", "")
        return [pictures.placed(picture, alt, min(width, at.room))]

    def _mark(self, blocks: list[Json], anchor: str) -> list[Json]:
        """Let links lead to the first paragraph of these blocks."""
        if anchor and (inlines := next(_paragraphs(blocks), None)) is not None:
            inlines.insert(0, self._references.target(self._place(anchor), []))
        return blocks

    def _place(self, anchor: str) -> str:
        return f"{self._slug}#{anchor}"


def _lines(code: str) -> Iterator[Json]:
    for piece in filter(None, re.split("(\n)", code)):
        yield node("LineBreak") if piece == "\n" else text(piece)


def _paragraphs(tree: object) -> Iterator[list[Json]]:
    """The inlines of each paragraph in some of Pandoc's blocks."""
    if isinstance(tree, dict) and tree["t"] == "Para":
        yield tree["c"]
    elif isinstance(tree, dict | list | tuple):
        for part in [tree.get("c")] if isinstance(tree, dict) else tree:
            yield from _paragraphs(part)
