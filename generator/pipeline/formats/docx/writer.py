"""An article's tree as Pandoc's. An element that has no rule here is replaced by its contents."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from generator.pages.languages.language import Language
from generator.pages.layout.inlining import resolve
from generator.pages.layout.links import hosted_address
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
    words_of,
)
from generator.pipeline.formats.docx.looks import Context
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
NARROWEST_PANEL = 214  # points, at which its text is 7 pt
OUTPUT_LETTER = 0.6 * 0.77  # the width of a printed letter, as a share of the prose's size


@dataclass(frozen=True)
class Shared:
    """What all the articles of a document use."""

    page: Page
    language: Language
    base_url: str
    slugs: list[str]
    warn: Callable[[str], None]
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
        self._notes = _footnotes(nodes)
        self._used_notes: set[str] = set()

    def blocks(self, nodes: list[Node], context: Context) -> list[Json]:
        made: list[Json] = []
        for is_block, group in groupby(nodes, looks.is_block):
            if is_block:
                made += [block for each in group for block in self._block(each, context)]
            elif inlines := self.line([*group], context):
                made.append(
                    paragraph(context.style, inlines) if context.style else node("Para", inlines)
                )
        return made

    def line(self, nodes: list[Node], context: Context) -> list[Json]:
        """A paragraph's inlines, with no space at either end."""
        inlines = self._inlines(nodes, context)
        for end, strip in ((0, str.lstrip), (-1, str.rstrip)):
            while inlines and inlines[end]["t"] == "Str":
                inlines[end] = text(strip(inlines[end]["c"], " "))
                if inlines[end]["c"]:
                    break
                del inlines[end]
        return inlines

    def _block(self, each: Node, context: Context) -> list[Json]:
        match each:
            case Code(code, language):
                return self._listing(read_html(highlighted(code, language)), "Source Code", context)
            case Formula(numbers=()):
                return [paragraph(context.style or "Body Text", self._inline(each, context))]
            case Formula():
                return [
                    *self._shared.equations.numbered(each, self._equation, context.room),
                    tables.GAP,
                ]
        assert isinstance(each, Element)
        blocks = self._element(each, looks.inside(each, context))
        if "id" in each.attributes and each.tag not in (*HEADINGS, "figure"):
            self._mark(blocks, each.attributes["id"])
        breaks = [name for name, value in style_of(each).items() if value in ("page", "always")]
        if any(name.endswith("break-before") for name in breaks):
            blocks = [PAGE_BREAK, *blocks]
        if any(name.endswith("break-after") for name in breaks):
            blocks = [*blocks, PAGE_BREAK]
        return blocks

    def _element(self, element: Element, context: Context) -> list[Json]:
        (tag, attributes, children), classes = element, classes_of(element)
        if tag in HEADINGS:
            inlines = self.line(children, context)
            if "id" in attributes:
                inlines = [self._references.target(self._place(attributes["id"]), inlines)]
            level = max(1, int(tag[1]) - 2 + self._top_level)  # a section's heading is an <h2>
            return [node("Header", level, NO_ATTRIBUTES, inlines)]
        if "plotly" in classes:
            return self.blocks([self._plotly(element)], context)
        if "panels" in classes:
            return self._panels(element, context)
        if "in-a-row" in classes:
            return [block for child in children for block in self.blocks([child], context)]
        if "references" in classes:
            return [self._cited_work(item, context) for item in children_of(element, "li")]
        if "footnotes" in classes:  # those that no mark refers to
            unused = [note for name, note in self._notes.items() if name not in self._used_notes]
            return self.blocks([*unused], context.within(0, "footnote text"))
        match tag:
            case "pre":
                style = "Output" if children_of(element, "samp") else "Source Code"
                return self._listing(children, style, context)
            case "ul" | "ol":
                return self._list(element, context)
            case "table":
                caption = self.blocks([*children_of(element, "caption")], context)
                size = self._shared.page.font_size
                return caption + tables.table(
                    element, self._cell_filler(context), context.room, size
                )
            case "figure":
                return self._figure(element, context)
            case "hr":
                return [node("HorizontalRule")]
        return self.blocks(looks.with_looks_of(element), context)

    def _list(self, element: Element, context: Context) -> list[Json]:
        is_boxed = context.style.startswith(("Box", "Block Text"))
        inside = context.within(36, "" if is_boxed else "Compact")
        filled = (e for e in element.children if isinstance(e, Element) or text_of(e).strip())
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

    def _listing(self, nodes: list[Node], style: str, context: Context) -> list[Json]:
        inlines = self._inlines(nodes, replace(context, in_code=True))
        while inlines and inlines[-1]["t"] == "LineBreak":
            inlines.pop()
        if style == "Output":  # a printed table is hard to read once its lines wrap
            longest = max(map(tables.length_of, words_of(nodes).split("\n")))
            if OUTPUT_LETTER * self._shared.page.font_size * longest > context.room:
                style = "Wide Output"
        return [paragraph(style, inlines)] if inlines else []

    def _cell_filler(self, context: Context) -> tables.Fill:
        def fill(cell: Element, style: str, room: float) -> list[Json]:
            blocks = self.blocks(
                looks.with_looks_of(cell), replace(context, room=room, style=style)
            )
            return blocks or [paragraph(style, [text("\xa0")])]

        return fill

    def _figure(self, figure: Element, context: Context) -> list[Json]:
        """A table's caption goes above it, as is usual in Word."""
        classes, anchor = classes_of(figure), figure.attributes.get("id", "")
        captions = children_of(figure, "figcaption")
        parts = [each for caption in captions for each in caption.children]
        body = [each for each in figure.children if each not in captions]
        if classes & {"is-cell", "is-output"}:
            blocks = self.blocks(body, context) + self.blocks(parts, context.within(0, "caption"))
            return self._mark(blocks, anchor)
        keys = [e for e in parts if isinstance(e, Element) and classes_of(e) & {"legend", "note"}]
        caption = [each for each in parts if each not in keys]
        sequence = next((SEQUENCES[name] for name in classes & SEQUENCES.keys()), "Figure")
        sequence = "Table" if anchor.startswith("tbl-") else sequence
        for each in caption:  # `_phrase` makes a field of the label's number
            match each:
                case Element("p", _, [Element("b", attributes, [str()]), *_]) if anchor:
                    attributes |= {"labels": anchor, "sequence": sequence}
        if sequence == "Figure":
            inside = context.within(0, "Figure" if words_of(caption).strip() else "Picture")
            blocks = self.blocks([*body, *keys], inside)
            blocks += self.blocks(caption, context.within(0, "Image Caption"))
        else:
            blocks = self.blocks(caption, context.within(0, "Table Caption"))
            blocks += self.blocks([*body, *keys], context)
        return self._mark(blocks, anchor)

    def _panels(self, group: Element, context: Context) -> list[Json]:
        panels = children_of(group, "svg")
        is_paired = len(panels) > 1 and context.room > 2 * NARROWEST_PANEL
        room = context.room / 2 - 2 if is_paired else context.room
        inside = replace(context, room=room, alt=group.attributes.get("aria-label", ""))
        return self.blocks([*panels], inside)

    def _plotly(self, box: Element) -> Element:
        if drawn := self._shared.charts.picture(box):
            address, width = drawn
            alt = box.attributes.get("aria-label", "")
            return Element("img", {"src": address, "width": str(width), "alt": alt}, [])
        english = "This chart shows only on the web page."
        self._shared.warn(f"The document lacks a chart. {self._shared.charts.failure or english}")
        return notice(self._shared.language.say(english))

    def _cited_work(self, item: Element, context: Context) -> Json:
        anchor = item.attributes["id"]
        number = self._references.numbered(self._place(anchor), anchor[len("ref.") :], "Reference")
        description = self.line(item.children, context)
        return paragraph("Bibliography", [text("["), number, text("]\t"), *description])

    def _equation(self, number: str) -> Json:
        return self._references.numbered(self._place(f"equation {number}"), number, "Equation")

    def _inlines(self, nodes: list[Node], context: Context) -> list[Json]:
        return [inline for each in nodes for inline in self._inline(each, context)]

    def _inline(self, each: Node, context: Context) -> list[Json]:
        match each:
            case str() if context.in_code:
                return list(_lines(each))
            case str():
                return [text(re.sub(r"[ \t\r\n]+", " ", each))]
            case Value():
                return self._inlines(read_html(each.html), context)
            case Formula():
                return self._formula(each)
            case Element():
                inlines = self._phrase(each, context)
                if anchor := each.attributes.get("id"):
                    return [self._references.target(self._place(anchor), []), *inlines]
                return inlines
        return self._inline(text_of(each), replace(context, in_code=True))

    def _formula(self, formula: Formula) -> list[Json]:
        if number := re.fullmatch(r"\\text\{(\([^{}\\]*\))\}", formula.tex):  # from \eqref
            place = self._place(f"equation {number[1]}")
            return [self._references.link(place, [text(number[1])], number[1])]
        numbers = [self._equation(number) for number in formula.numbers if number]
        return [self._shared.equations.inline(formula), *numbers] if formula.mathml else []

    def _phrase(self, element: Element, context: Context) -> list[Json]:
        (tag, attributes, children), classes = element, classes_of(element)
        if "footnote-mark" in classes:
            return self._note(children_of(element, "a")[0].attributes["href"][1:], context)
        match tag:
            case "br":
                return [node("LineBreak")]
            case "img" | "svg":
                return self._picture(element, context)
            case "a":
                return self._link(element, context)
            case "q":
                return [node("Quoted", node("DoubleQuote"), self._inlines(children, context))]
            case "rt":
                return self._inlines(["(", *children, ")"], context)
            case "rp":
                return []
        if "labels" in attributes:
            place, sequence = self._place(attributes["labels"]), attributes["sequence"]
            inlines = [self._references.numbered(place, text_of(element), sequence, is_bold=True)]
        else:
            inlines = self._inlines(children, context)
        if tag in BLOCK_TAGS:  # where only a line of text can stand
            inlines.append(text(" "))
        if style := self._shared.colours.style_for(element) or looks.character_style(
            element, context
        ):
            inlines = [span(inlines, style)]
        for effect in looks.effects_of(element):
            inlines = [node(effect, inlines)]
        return inlines

    def _note(self, name: str, context: Context) -> list[Json]:
        """Word has no note within a note, so that one's text stands in brackets."""
        place, note = self._place(name), self._notes[name]
        is_new = name not in self._used_notes
        self._used_notes.add(name)
        if context.in_note and is_new:
            return [text(" ["), *self.line(note.children, context), text("]")]
        if not is_new:
            return self._references.note_again(place)
        blocks: list[Json] = []  # filled once it has its number
        mark = self._references.note(place, blocks)
        inside = replace(context, room=self._shared.page.column_width, style="", in_note=True)
        blocks += self.blocks(note.children, inside)
        return [mark]

    def _link(self, link: Element, context: Context) -> list[Json]:
        shared, inlines = self._shared, self._inlines(link.children, context)
        address = link.attributes.get("href", "")
        if not re.match(r"(?i)(https?|ftp|mailto|tel):", address):
            file, anchor = resolve(address, f"{shared.language.code}/{self._slug}.html")
            slug = file.removeprefix(f"{shared.language.code}/").removesuffix(".html")
            if slug in shared.slugs:
                return [self._references.link(f"{slug}#{anchor}", inlines, text_of(link))]
            if not shared.base_url:
                if not file.endswith(".html"):
                    shared.warn(f"The link to {file.rpartition('/')[2]} is only text in Word.")
                return inlines
            address = hosted_address(shared.base_url, file, anchor)
        return [node("Link", NO_ATTRIBUTES, inlines, [address, ""])]

    def _picture(self, element: Element, context: Context) -> list[Json]:
        pictures, attributes = self._shared.pictures, element.attributes
        address, alt = attributes.get("src", ""), attributes.get("alt", context.alt)
        try:
            if element.tag == "img":
                picture = pictures.load(address)
            else:
                picture = pictures.figure(attributes["source"])
        except Unreadable:
            return self._missing_picture(address, alt)
        rules = style_of(element)
        height = looks.length(rules.get("height", ""), context.room) or context.height
        width = looks.length(rules.get("width") or attributes.get("width", ""), context.room)
        width = context.width or width or height * picture.width / picture.height or picture.width
        alt = alt or attributes.get("aria-label", "")
        return [pictures.placed(picture, alt, min(width, context.room))]

    def _missing_picture(self, address: str, alt: str) -> list[Json]:
        is_on_web = re.match(r"(?i)https?:", address)
        name = "" if address.startswith("data:") else address.rpartition("/")[2]
        reason = "is on the web. Save it beside the text" if is_on_web else "can't be read"
        self._shared.warn(f"The document lacks the picture {name or alt}, which {reason}.")
        words = [text(self._shared.language.say("[Missing picture: {}]", alt or name))]
        return [node("Link", NO_ATTRIBUTES, words, [address, ""])] if is_on_web else words

    def _mark(self, blocks: list[Json], anchor: str) -> list[Json]:
        """Let links lead to the first paragraph of these blocks."""
        inlines = next(_paragraphs(blocks), None)
        if anchor and inlines is not None:
            inlines.insert(0, self._references.target(self._place(anchor), []))
        return blocks

    def _place(self, anchor: str) -> str:
        return f"{self._slug}#{anchor}"


def _footnotes(nodes: list[Node]) -> dict[str, Element]:
    """An article's notes, by their anchors."""
    notes: dict[str, Element] = {}
    for each in nodes:
        if isinstance(each, Element) and "footnotes" in classes_of(each):
            notes |= {note.attributes.get("id", ""): note for note in children_of(each, "li")}
    return notes


def _lines(code: str) -> Iterator[Json]:
    for piece in filter(None, re.split("(\n)", code)):
        yield node("LineBreak") if piece == "\n" else text(piece)


def _paragraphs(tree: object) -> Iterator[list[Json]]:
    """The inlines of each paragraph in some of Pandoc's blocks."""
    match tree:
        case {"t": "Para", "c": inlines}:
            yield inlines
        case {"c": contents}:
            yield from _paragraphs(contents)
        case [*parts]:
            for part in parts:
                yield from _paragraphs(part)
