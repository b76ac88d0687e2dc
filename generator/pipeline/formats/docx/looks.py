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
# The styles of word/parts.xml: by an element's class, tag or alignment, and by Pygments' classes.
CLASS_STYLES = {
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
TAG_STYLES = {
    "blockquote": "Block Text",
    "caption": "Table Caption",
    "dd": "Definition",
    "details": "Box",
    "dt": "Definition Term",
}
SIDE_STYLES = {"center": "Centred", "right": "Flush Right"}
TOKENS = {"k|ow": "Keyword", "n[fcd]|fm": "Name", "s": "String", "m": "Number", "c": "Comment"}
INDENT = 18  # points


@dataclass(frozen=True)
class Context:
    """What some nodes inherit from the elements around them."""

    room: float  # the width, in points
    style: str = ""  # of paragraphs
    in_note: bool = False
    in_code: bool = False
    width: float = 0  # of pictures, if the author gave their figure one
    height: float = 0
    alt: str = ""  # for panels, whose text alternative is their group's

    def within(self, indent: float, style: str = "") -> "Context":
        return replace(self, room=max(36, self.room - indent), style=style or self.style)


def is_block(each: Node) -> bool:
    if isinstance(each, Formula):
        return each.is_display and bool(each.mathml)
    if isinstance(each, Element):  # a link, or a <font>, may hold a table
        children = (child for child in each.children if not isinstance(child, Formula))
        return each.tag in BLOCK_TAGS or any(map(is_block, children))
    return isinstance(each, Code)


def inside(element: Element, context: Context) -> Context:
    """The context of an element's contents."""
    classes = classes_of(element)
    if "sized" in classes:
        rules = style_of(element)
        width, height = (length(rules.get(side, ""), context.room) for side in ("width", "height"))
        return replace(
            context, room=min(context.room, width or context.room), width=width, height=height
        )
    match element:
        case Element("p", _, [Element("strong")]) if context.style.startswith("Box"):  # its title
            return replace(context, style=f"{context.style} Kept")
    if "rich" in classes and context.style in ("Figure", "Picture"):
        return replace(context, style="")
    style = _paragraph_style(element)
    if not style:
        return context
    is_indented = style not in ("Figure", "Picture", *SIDE_STYLES.values())
    return context.within(INDENT if is_indented else 0, style)


def _paragraph_style(element: Element) -> str:
    classes = classes_of(element)
    if named := [style for name, style in CLASS_STYLES.items() if name in classes]:
        return named[-1]  # "alert-info" rather than "alert"
    return TAG_STYLES.get(element.tag) or SIDE_STYLES.get(side_of(element), "")


def with_looks_of(block: Element) -> list[Node]:
    """A block's contents, in which each run of text has the block's colours and effects."""
    if block.tag in BLOCK_TAGS and block.tag != "th" and "style" not in block.attributes:
        return block.children
    if block.tag in BLOCK_TAGS:
        rules = block.attributes.get("style", "")
        if block.tag in ("td", "th"):  # whose shading is the whole cell's
            rules = re.sub(r"background[^;]*", "", rules)
        tag, attributes = "b" if block.tag == "th" else "span", {"style": rules}
    else:  # an inline element that holds blocks
        tag, attributes = block.tag, {n: v for n, v in block.attributes.items() if n != "id"}
    nodes: list[Node] = []
    for are_blocks, group in groupby(block.children, is_block):
        run = [*group]
        is_blank = all(isinstance(each, str) and not each.strip() for each in run)
        nodes += run if are_blocks or is_blank else [Element(tag, attributes, run)]
    return nodes


def character_style(element: Element, context: Context) -> str:
    if context.in_code:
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
    for effect, (name, pattern) in CSS_EFFECTS.items():
        if effect not in effects and re.search(pattern, rules.get(name, "")):
            effects.append(effect)
    return effects
