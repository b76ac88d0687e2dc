"""What a line break within a paragraph becomes: a space, a new line, or in Chinese nothing."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from xml.etree.ElementTree import Element

from markdown.util import ETX

from generator.pages.markup.trees import Slot

# One line of "Name: Lin" and "ID: 42". HackMD and Typora keep such lines apart.
FIELD = re.compile(r"[*_]*(?:\w+ ?){1,3}[*_]*(?::[*_]* |：).{0,60}(?<![,，、。；])")
# Only a text from HackMD or Typora has these, and there every line break is kept.
EDITORS_MARK = re.compile(
    r"^###### tags:|^\s*```\w*=|^\{%\s?hackmd|hackmd\.io/_uploads|\[name=|^\.markdown-body"
    r'|/image-20\d{15}\.|style="zoom:'
)
# While a block's texts are joined, one of these stands for each tag between them.
INLINE_TAG, OTHER_TAG = "\x1e", "\x1f"
INLINE_TAGS = ("a", "em", "strong")  # a sentence runs on through these
BREAK = re.compile(
    f"(?P<kept>(?P<left>[^\n{INLINE_TAG}]?){INLINE_TAG}*)\n *(?={INLINE_TAG}*(?P<right>.?))"
)


def keeps_every_break(text: str) -> bool:
    return any(map(EDITORS_MARK.search, text.split("\n")))


def with_breaks(text: str, is_display: Mapping[str, bool], keeps_all: bool) -> str:
    """End with two spaces each line that is clearly meant to stay apart from the next.

    `is_display` has the token of each formula.
    """
    lines = text.split("\n")
    are_apart = keeps_all or all(FIELD.fullmatch(line.strip()) for line in lines)
    for index, (above, below) in enumerate(pairwise([line.strip() for line in lines])):
        are_formulas = is_display.get(above) is False and is_display.get(below) is False
        is_beside_display = is_display.get(above[-1:]) or is_display.get(below[:1])
        has_own_break = above.endswith(("\\", ETX))  # ETX ends a stashed tag, such as <br>
        if (are_apart or are_formulas) and not (is_beside_display or has_own_break):
            lines[index] += "  "
    return "\n".join(lines)


def close_chinese_breaks(block: Element) -> None:
    """Chinese has no spaces, so a line break beside its characters must not become one."""

    def closed(found: re.Match[str]) -> str:
        sides = found["left"], found["right"]
        is_closed = any(map(_is_punctuation, sides)) or all(map(_is_han, sides))
        return found["kept"] if is_closed else found[0]

    whole = "".join(block.itertext())
    if whole.isascii() or "\n" not in whole:
        return
    slots = list(_slots(block))
    joined = "".join(_tag_before(slot) + slot.read() for slot in slots)
    texts = re.split(f"[{INLINE_TAG}{OTHER_TAG}]", BREAK.sub(closed, joined))[1:]
    for slot, text in zip(slots, texts, strict=True):
        slot.write(text)


def _slots(element: Element) -> Iterator[Slot]:
    """In reading order."""
    yield Slot(element, "text")
    for child in element:
        yield from _slots(child)
        yield Slot(child, "tail")


def _tag_before(slot: Slot) -> str:
    return INLINE_TAG if slot.element.tag in INLINE_TAGS else OTHER_TAG


def _is_han(c: str) -> bool:
    return (
        "\u2e80" <= c <= "\u9fff" or "\uf900" <= c <= "\ufaff" or "\U00020000" <= c <= "\U0003ffff"
    )


def _is_punctuation(c: str) -> bool:
    return "\u3000" <= c <= "\u303f" or "\uff00" <= c <= "\uffef"
