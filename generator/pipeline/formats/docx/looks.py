"""Which of Word's styles and effects stand for an element's tag, classes and CSS."""

import re
from dataclasses import dataclass, replace
from itertools import groupby

from generator.pages.markup.nodes import Code, Element, Formula, Node
from generator.pages.markup.sanitise import BLOCK_TAGS
from generator.pipeline.formats.docx.html_reader import classes_of, side_of, style_of
from generator.project.lengths import points

EFFECTS = {
    "Strong": ("b", "strong", "th"),
    "Emph": ("cite", "em", "i", "var"),
    "Strikeout": ("del", "s", "strike"),
    "Underline": ("ins", "u"),
    "Subscript": ("sub",),
    "Superscript": ("sup",),
}
CSS_EFFECTS = {
    "Strong": ("font-weight", "bold|[6-9]00"),
    "Emph": ("font-style", "italic"),
    "Strikeout": ("text-decoration", "line-through"),
    "Underline": ("text-decoration", "underline"),
}
# The styles of word/parts.xml: by an element's class, by its alignment, and by Pygments' classes.
PARAGRAPH_STYLES = {
    "alert": "Box",
    "alert-danger": "Box Danger",
    "alert-info": "Box Info",
    "alert-success": "Box Success",
    "alert-warning": "Box Warning",
    "fault": "Box Danger",
    "file": "File Name",
    "legend": "Figure",
    "left-out": "Notice",
    "note": "Table Note",
    "notice": "Notice",
    "pictures": "Picture",
    "to-code": "File Name",
}
SIDES = {"center": "Centred", "right": "Flush Right"}
TOKENS = {"k|ow": "Keyword", "n[fcd]|fm": "Name", "s": "String", "m": "Number", "c": "Comment"}


@dataclass(frozen=True)
class Setting:
    """Where some nodes stand."""

    room: float  # the width, in points
    style: str = ""  # of paragraphs
    in_note: bool = False
    in_code: bool = False
    width: float = 0  # of pictures, if the author gave their figure one
    height: float = 0
    alt: str = ""  # for panels, whose text alternative is their group's

    def within(self, indent: float, style: str = "") -> "Setting":
        return replace(self, room=max(36, self.room - indent), style=style or self.style)


def is_block(each: Node) -> bool:
    if isinstance(each, Formula):
        return each.is_display and bool(each.mathml)
    if isinstance(each, Element):  # a link, or a <font>, may hold a table
        return each.tag in BLOCK_TAGS or (
            each.tag != "svg" and any(map(_is_whole_block, each.children))
        )
    return isinstance(each, Code)


def _is_whole_block(each: Node) -> bool:
    return not isinstance(each, Formula) and is_block(each)


def inside(element: Element, at: Setting) -> Setting:
    """The setting of an element's contents."""
    classes = classes_of(element)
    if "sized" in classes:
        rules = style_of(element)
        width, height = (length(rules.get(side, ""), at.room) for side in ("width", "height"))
        return replace(at, room=min(at.room, width or at.room), width=width, height=height)
    match element:
        case Element("p", _, [Element("strong")]) if at.style.startswith("Box"):  # its title
            return replace(at, style=f"{at.style} Kept")
    styles = {"blockquote": "Block Text", "caption": "Table Caption", "details": "Box"}
    styles |= {"dd": "Definition", "dt": "Definition Term"}
    named = [style for name, style in PARAGRAPH_STYLES.items() if name in classes]
    if "rich" in classes and at.style in ("Figure", "Picture"):
        return replace(at, style="")
    if style := (
        named[-1] if named else styles.get(element.tag) or SIDES.get(side_of(element), "")
    ):
        return at.within(0 if style in ("Figure", "Picture", *SIDES.values()) else 18, style)
    return at


def with_looks_of(block: Element) -> list[Node]:
    """A block's contents, in which each run of text has the block's colours and effects."""
    if block.tag in BLOCK_TAGS and block.tag != "th" and "style" not in block.attributes:
        return block.children
    tag, attributes = block.tag, {n: v for n, v in block.attributes.items() if n != "id"}
    if tag in BLOCK_TAGS:
        rules = attributes.get("style", "")
        if tag in ("td", "th"):  # whose shading is the whole cell's
            rules = re.sub(r"background[^;]*", "", rules)
        tag, attributes = "b" if tag == "th" else "span", {"style": rules}
    nodes: list[Node] = []
    for are_blocks, group in groupby(block.children, is_block):
        run = [*group]
        is_blank = all(isinstance(each, str) and not each.strip() for each in run)
        nodes += run if are_blocks or is_blank else [Element(tag, attributes, run)]
    return nodes


def character_style(element: Element, at: Setting) -> str:
    if at.in_code:
        name = element.attributes.get("class", "")
        return next((f"Code {kind}" for start, kind in TOKENS.items() if re.match(start, name)), "")
    if element.tag == "mark":
        return "Best" if "title" in element.attributes else "Marked"
    return "Verbatim Char" if element.tag in ("code", "kbd", "samp", "tt") else ""


def length(css: str, room: float) -> float:
    """In points, or 0 if it is no length."""
    if found := re.fullmatch(r"(\d+\.?\d*)(%|r?em)", css):
        return float(found[1]) * (room / 100 if found[2] == "%" else 12)
    try:
        return points(css, "px")
    except ValueError:
        return 0


def effects_of(element: Element) -> list[str]:
    rules = style_of(element)
    effects = [effect for effect, tags in EFFECTS.items() if element.tag in tags]
    effects += [e for e, (name, v) in CSS_EFFECTS.items() if re.search(v, rules.get(name, ""))]
    return [*dict.fromkeys(effects)]
