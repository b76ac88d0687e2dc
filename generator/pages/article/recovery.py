"""Writing a page in spite of its faults, for --keep-going.

Every fault of the prose is an error with a line. A mark takes the place of the smallest piece of
the source there whose removal cures it, and the page is written again. Where an error brings many
faults, all those whose piece is certain are marked at once.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeVar

from generator.errors import ReportError
from generator.pages.article.parsing import with_cell_breaks
from generator.pages.article.sources import Mark, Prose, line_breaks, span_of_lines
from generator.pages.languages.language import TranslationError
from generator.pages.markup.blocks import CELL_BREAK, parse_blocks
from generator.pages.markup.code import only_prose, without_comments
from generator.pages.markup.faults import PieceError
from generator.pages.markup.lines import mentions
from generator.pages.markup.maths import FORMULA
from generator.pages.markup.stash import TOKEN, nth_token

T = TypeVar("T")

BRACKETS = r"\[(?:[^\[\]]|\[[^\[\]]*\])*\]"
TARGET = rf"(?:\((?:[^()\n]|\([^()\n]*\))*\)|{BRACKETS})(?:\{{[^{{}}\n]*\}})?"
CITATION = re.compile(r"\[[^\[\]]*@\w[^\[\]]*\]|(?<!\w)@\w[\w:./+-]*|\{cite[:\w]*\}`[^`]*`")
# The parser gives lines but no columns, so these find the pieces of a block. A wrong match does no
# harm: removing it cures nothing. In order: a picture, a link, a formula, a citation and a value.
PIECES = [
    re.compile(rf"!{BRACKETS}{TARGET}|!\[\[.*?\]\]|<img\b[^>]*>", re.IGNORECASE),
    re.compile(rf"(?<!!){BRACKETS}{TARGET}|<a\s(?s:.*?)</a>", re.IGNORECASE),
    FORMULA,
    CITATION,
    re.compile(r"<%-?=.*?%>", re.DOTALL),
]
STATEMENT = re.compile(r"<%-?\s*(\w+)(.*?)%>", re.DOTALL)
OPENERS = {"call", "filter", "for", "if", "macro", "raw", "with"}
UNCLOSED_COMMENT = re.compile(r"<!--|<%#")


class Suspect(NamedTuple):
    """What to try replacing with marks."""

    spans: list[tuple[int, int]]
    is_quoted: bool = True  # in its mark. A longer passage may hold what the page hides.


def written_anyway(prose: Prose, write: Callable[[Prose], T], bibliography: Path | None) -> T:
    def attempt(text: Prose) -> T | ReportError:
        try:
            return write(text)
        except ReportError as error:
            if error.file not in (prose.file, bibliography, None):  # such as a run that died
                raise
            return error

    outcome = attempt(prose)
    if isinstance(outcome, ReportError):
        prose = _without_comments(prose)
    while isinstance(outcome, ReportError):
        error = outcome
        for trial in _trials(prose, error):
            outcome = attempt(trial)
            is_same_fault = isinstance(outcome, ReportError) and outcome.args == error.args
            if not is_same_fault:
                prose = trial
                break
        else:
            raise error
    return outcome


def with_faults(prose: Prose, error: TranslationError) -> Prose:
    """These are of the whole page, and are marked at its top."""
    marks = (Mark(line, message, None) for line, message in error.faults)
    return replace(prose, marks=(*prose.marks, *marks))


def _without_comments(prose: Prose) -> Prose:
    """So that no mark quotes a comment, or takes away only its start."""
    text = without_comments(with_cell_breaks(prose.text, prose), line_breaks)
    return replace(prose, text=re.sub(r"(?s)<%#.*?%>", lambda found: line_breaks(found[0]), text))


def _trials(prose: Prose, error: ReportError) -> Iterator[Prose]:
    """The text with a mark in one place after another."""
    if isinstance(error, TranslationError):
        yield with_faults(prose, error)
        return
    is_here = error.file == prose.file
    line, message = (error.line, error.message) if is_here else (None, str(error))
    masked = only_prose(prose.text)
    if isinstance(error, PieceError) and error.later:
        marked = _with_certain_marks(prose, masked, [error, *error.later])
        if marked != prose:
            yield marked
    for spans, is_quoted in _suspects(prose.text, masked, line):
        text, marks = prose.text, [*prose.marks]
        for start, stop in reversed(spans):
            source = text[start:stop] if is_quoted else ""
            if comment := UNCLOSED_COMMENT.search(masked, start, stop):  # the rest may be private
                source = source[: comment.end() - start]
                stop = max(stop, _cell_around(text, comment.start())[1])
            token = nth_token(len(marks))
            place = line or text.count("\n", 0, start) + 1
            marks.append(Mark(place, message, TOKEN.sub("…", source)))
            text = text[:start] + token + line_breaks(text[start:stop]) + text[stop:]
        if TOKEN.sub("", text) != TOKEN.sub("", prose.text):
            yield replace(prose, text=text, marks=tuple(marks))


def _with_certain_marks(prose: Prose, masked: str, faults: list[PieceError]) -> Prose:
    """A fault's piece is certain if no other on its line has the text that the fault names."""
    certain: dict[tuple[int, int], PieceError] = {}
    for fault in faults:
        index = (fault.line or 1) - 1
        line = span_of_lines(masked, index, index + 1)
        pieces = (found for pattern in PIECES for found in pattern.finditer(masked, *line))
        spans = [found.span() for found in pieces if fault.near and mentions(found[0], fault.near)]
        if len(spans) == 1 and not UNCLOSED_COMMENT.search(masked, *line):
            certain.setdefault(spans[0], fault)
    text, marks = prose.text, [*prose.marks]
    end = len(text)
    for (start, stop), fault in sorted(certain.items(), key=lambda item: item[0], reverse=True):
        if stop <= end:  # or it holds a piece that is marked already
            source = TOKEN.sub("…", text[start:stop])
            text = text[:start] + nth_token(len(marks)) + text[stop:]
            marks.append(Mark(fault.line, fault.message, source))
            end = start
    return replace(prose, text=text, marks=tuple(marks))


def _suspects(text: str, masked: str, line: int | None) -> Iterator[Suspect]:
    """From the smallest. `masked` is the text with spaces for its code."""
    yield from _citations(masked, text) if line is None else _around(text, masked, line)
    yield Suspect([(0, len(text))], is_quoted=False)


def _citations(masked: str, text: str) -> Iterator[Suspect]:
    """For a fault in the bibliography: the citations of each work, and then all."""
    found = [each for each in CITATION.finditer(text) if masked[each.start()] != " "]
    for key in dict.fromkeys(re.findall(r"\w[\w:./+-]*\w", " ".join(each[0] for each in found))):
        yield Suspect([each.span() for each in found if key in each[0]])
    yield Suspect([each.span() for each in found])


def _around(text: str, masked: str, line: int) -> Iterator[Suspect]:
    """A piece of the line's block, then the line, the block, a statement around it and the cell."""
    index = min(line - 1, text.count("\n"))
    start, stop = span_of_lines(text, index, index + 1)
    whole, is_fence = (start, stop), False
    for token in parse_blocks(text)[0]:
        if token.map and not token.nesting and index in range(*token.map):
            whole, is_fence = span_of_lines(text, *token.map), token.type == "fence"
            break

    pieces = [found for pattern in PIECES for found in pattern.finditer(masked, *whole)]
    pieces.sort(key=lambda found: not (found.start() <= stop and start < found.end()))
    for piece in pieces:  # those on the line first
        yield Suspect([piece.span()])
        repeats = sorted({other.span() for other in pieces if other[0] == piece[0]})
        if len(repeats) > 1:  # each would give the same error
            yield Suspect(repeats)
    if comment := UNCLOSED_COMMENT.search(masked, start, stop):
        yield Suspect([comment.span()])
    statements = [*_statements(text)]
    yield from (Suspect([span], False) for span in statements if start <= span[0] <= stop)
    if not is_fence:
        yield Suspect([(start, stop)])
    yield Suspect([whole], is_quoted=is_fence)
    yield from (Suspect([span], False) for span in statements if span[0] <= start <= span[1])
    yield Suspect([_cell_around(text, start)], is_quoted=False)


def _statements(text: str) -> Iterator[tuple[int, int]]:
    """Each template statement up to its end, the inner ones first."""
    opened = []
    for tag in STATEMENT.finditer(text):
        if tag[1] in OPENERS or (tag[1] == "set" and "=" not in tag[2]):
            opened.append(tag.start())
        elif tag[1].startswith("end") and opened:
            yield opened.pop(), tag.end()
        elif tag[1] not in ("elif", "else"):
            yield tag.span()
    yield from ((start, len(text)) for start in reversed(opened))


def _cell_around(text: str, position: int) -> tuple[int, int]:
    """All the text, unless it is a notebook's."""
    edge = f"\n{CELL_BREAK}\n"
    before, after = text.rfind(edge, 0, position), text.find(edge, position)
    return 0 if before < 0 else before + len(edge), len(text) if after < 0 else after
