"""What a line break within a paragraph becomes: a space, a new line, or in Chinese nothing."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from xml.etree.ElementTree import Element

from markdown.util import ETX

# One line of "Name: Lin" and "ID: 42". HackMD and Typora keep such lines apart.
FIELD = re.compile(r"[*_]*(?:\w+ ?){1,3}[*_]*(?::[*_]* |：).{0,60}(?<![,，、。；])")
# Only a text from HackMD or Typora has these, and there every line break is kept.
EDITORS_MARK = re.compile(
    r"^###### tags:|^\s*```\w*=|^\{%\s?hackmd|hackmd\.io/_uploads|\[name=|^\.markdown-body"
    r'|/image-20\d{15}\.|style="zoom:'
)
# Where one piece of text ends: at a tag that leaves the sentence running on, or at any other.
SEAM, EDGE = "\x1e", "\x1f"
RUNNING_ON = ("a", "em", "strong")
# A line break, and the characters on either side of it.
BREAK = re.compile(f"(([^\n{SEAM}]?){SEAM}*)\n *(?={SEAM}*(.?))")


def keeps_every_break(lines: list[str]) -> bool:
    return any(map(EDITORS_MARK.search, lines))


def with_breaks(text: str, is_display: Mapping[str, bool], keeps_all: bool) -> str:
    """Mark the lines that are clearly meant to stay apart. `is_display` has the formulas."""
    lines = text.split("\n")
    are_apart = keeps_all or all(FIELD.fullmatch(line.strip()) for line in lines)
    for index, (above, below) in enumerate(pairwise([line.strip() for line in lines])):
        are_formulas = is_display.get(above) is False and is_display.get(below) is False
        is_broken = above.endswith(("\\", ETX))  # the latter ends a tag, such as <br>
        is_broken |= is_display.get(above[-1:], False) or is_display.get(below[:1], False)
        if (are_apart or are_formulas) and not is_broken:
            lines[index] += "  "
    return "\n".join(lines)


def close_chinese_breaks(block: Element) -> None:
    """Chinese has no spaces, so a line break beside its characters must not become one."""

    def closed(found: re.Match[str]) -> str:
        sides = found[2], found[3]
        is_closed = any(map(_is_punctuation, sides)) or all(map(_is_han, sides))
        return found[1] if is_closed else found[0]

    whole = "".join(block.itertext())
    if whole.isascii() or "\n" not in whole:
        return
    places = list(_places(block))
    joined = "".join(mark + (getattr(element, name) or "") for mark, element, name in places)
    texts = re.split(f"[{SEAM}{EDGE}]", BREAK.sub(closed, joined))[1:]
    for (_, element, name), text in zip(places, texts, strict=True):
        setattr(element, name, text)


def _places(element: Element) -> Iterator[tuple[str, Element, str]]:
    """Where each piece of the text is kept, after the mark for the tag that precedes it."""
    yield SEAM if element.tag in RUNNING_ON else EDGE, element, "text"
    for child in element:
        yield from _places(child)
        yield SEAM if child.tag in RUNNING_ON else EDGE, child, "tail"


def _is_han(c: str) -> bool:
    return (
        "\u2e80" <= c <= "\u9fff" or "\uf900" <= c <= "\ufaff" or "\U00020000" <= c <= "\U0003ffff"
    )


def _is_punctuation(c: str) -> bool:
    return "\u3000" <= c <= "\u303f" or "\uff00" <= c <= "\uffef"
