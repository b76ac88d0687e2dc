"""A page's prose without its answers.

They leave the source before anything reads it, so nothing that only they cite, show or link to can
reach the page, the search or the downloads. Every line keeps its number.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from markdown_it.token import Token

from generator.pages.article.parsing import with_cell_breaks
from generator.pages.article.sources import (
    TEMPLATE_TAG,
    Prose,
    line_breaks,
    span_of_lines,
    template_comment,
)
from generator.pages.markup.blocks import parse_blocks
from generator.pages.markup.boxes import ANSWERS, Box
from generator.pages.markup.code import only_prose
from generator.project.solutions import TEXT_STUB, without_blocks

FOLD = re.compile(r"<(?P<slash>/?)details\b(?P<attributes>[^>]*)>", re.IGNORECASE)
SUMMARY = re.compile(r"\s*<summary\b[^>]*>(.*?)</summary>", re.IGNORECASE | re.DOTALL)
NAME = f"(?:{'|'.join(ANSWERS)})s?"
CLASS = re.compile(rf"""class\s*=\s*(?:["'](?:[^"']*\s)?)?{NAME}(?![\w-])""", re.IGNORECASE)
CALLOUT = re.compile(rf"[^\[]*\[!{NAME}\]", re.IGNORECASE)
TITLE = re.compile(
    rf"""\W*(?:(?:click|here|to|for|show|see|view|reveal|the|model|sample)\W+)*
         {NAME}(?:[\W\d]*|\ (?:to|for)\ .*)
       | \W*(?:[點点][我擊击開开]|[顯显]示|查?看|[參参]考)*(?:答案|解答|[詳详]解)[\W\d]*""",
    re.IGNORECASE | re.VERBOSE,
)
ASSIGNMENT = re.compile(r"<%-?\s*set\s+([\w\s,]+)=")
PLACED_CELL = re.compile(r"\b(?:cell|output):([\w-]+)")

Span = tuple[int, int]  # of characters


def without_answers(prose: Prose) -> Prose:
    with prose.located():
        lines = without_blocks(prose.text, TEXT_STUB, prose.file)
    text = with_cell_breaks("\n".join(line or "" for line in lines), prose)
    spans = list(_folds(only_prose(text)))
    spans += [span_of_lines(text, start, stop) for start, stop in _boxes(parse_blocks(text)[0])]
    count = len(spans) + text.count(TEXT_STUB) - prose.text.count(TEXT_STUB)
    text = _without_unused_values(_without_unused_notes(_blanked(text, spans), prose.text))
    cells = set(PLACED_CELL.findall(prose.text)) - set(PLACED_CELL.findall(text))
    return replace(prose, text=text, answers_left_out=count, answer_cells=tuple(sorted(cells)))


def _folds(text: str) -> Iterator[Span]:
    """Each <details> that is an answer. One that is never closed takes all that follows."""
    opened: list[int | None] = []  # where each starts, or None if it is no answer
    for tag in FOLD.finditer(text):
        if not tag["slash"]:
            summary = SUMMARY.match(text, tag.end())
            is_answer = CLASS.search(tag["attributes"]) or (summary and _is_title(summary[1]))
            opened.append(tag.start() if is_answer else None)
        elif opened and (start := opened.pop()) is not None:
            yield start, tag.end()
    yield from ((start, len(text)) for start in opened if start is not None)


def _boxes(tokens: list[Token]) -> Iterator[tuple[int, int | None]]:
    """The lines of each fence, directive or callout that is an answer."""
    fences: list[int | None] = []  # where each open one starts, or None if it is no answer
    for index, token in enumerate(tokens):
        start, stop = token.map or (0, 0)
        box = token.meta.get("box")
        if token.type == "container" and box:
            fences.append(start if _is_answer(box) else None)
        elif token.type == "container":
            if fences and (first := fences.pop()) is not None:
                yield first, stop
        elif token.type == "box_open" and _is_answer(box):
            yield start, stop
        elif token.type == "blockquote_open":
            opening = tokens[index + 2 : index + 3]  # the text of its first paragraph
            if opening and CALLOUT.match(opening[0].content):
                yield start, stop
    yield from ((start, None) for start in fences if start is not None)


def _is_answer(box: Box | None) -> bool:
    return box is not None and (box.is_answer or _is_title(box.title))


def _is_title(markup: str) -> bool:
    return TITLE.fullmatch(re.sub("<[^>]*>", "", markup).strip()) is not None


def _without_unused_notes(text: str, whole: str) -> str:
    """A footnote that nothing refers to would still be shown."""
    for token in parse_blocks(text)[0] if "[^" in text else ():
        if token.type == "footnote_open" and token.map:
            mark = f"[^{token.attrs['data-note']}]".lower()
            rest = _blanked(text, [span_of_lines(text, *token.map)])
            if mark not in rest.lower() and whole.lower().count(mark) > 1:
                return _without_unused_notes(rest, whole)
    return text


def _without_unused_values(text: str) -> str:
    """Whatever a `set` reads counts as cited, even if only an answer showed the result."""
    tags = [*TEMPLATE_TAG.finditer(text)]
    for tag in tags:
        if assignment := ASSIGNMENT.match(tag[0]):
            used = set(re.findall(r"\w+", " ".join(other[0] for other in tags if other is not tag)))
            if used.isdisjoint(re.findall(r"\w+", assignment[1])):
                comment = template_comment(tag[0])
                return _without_unused_values(text[: tag.start()] + comment + text[tag.end() :])
    return text


def _blanked(text: str, spans: list[Span]) -> str:
    pieces, position = [], 0
    for start, stop in sorted(spans):
        if stop > position:  # or it is within the last
            pieces += [text[position:start], line_breaks(text[max(start, position) : stop])]
            position = stop
    return "".join(pieces) + text[position:]
