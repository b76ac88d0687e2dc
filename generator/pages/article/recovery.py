"""Writing a page in spite of its faults, for --keep-going.

Every fault of the prose is an error with a line. A mark takes the place of the smallest piece of
the source there whose removal cures it, and the page is written again.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeVar

from generator.errors import ReportError
from generator.pages.article.parsing import with_cell_breaks
from generator.pages.article.sources import Mark, Prose
from generator.pages.languages.language import TranslationError
from generator.pages.markup.blocks import CELL_BREAK, parse_blocks
from generator.pages.markup.code import only_prose, without_comments
from generator.pages.markup.maths import FORMULA
from generator.pages.markup.stash import FIRST, TOKEN

T = TypeVar("T")

BRACKETS = r"\[(?:[^\[\]]|\[[^\[\]]*\])*\]"
TARGET = rf"(?:\((?:[^()\n]|\([^()\n]*\))*\)|{BRACKETS})(?:\{{[^{{}}\n]*\}})?"
CITATION = re.compile(r"\[[^\[\]]*@\w[^\[\]]*\]|(?<!\w)@\w[\w:./+-]*|\{cite[:\w]*\}`[^`]*`")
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
            if not (isinstance(outcome, ReportError) and outcome.args == error.args):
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

    def gap(comment: str) -> str:
        return "\n" * comment.count("\n")

    text = without_comments(with_cell_breaks(prose.text, prose), gap)
    return replace(prose, text=re.sub(r"(?s)<%#.*?%>", lambda found: gap(found[0]), text))


def _trials(prose: Prose, error: ReportError) -> Iterator[Prose]:
    """The text with a mark in one place after another."""
    if isinstance(error, TranslationError):
        yield with_faults(prose, error)
        return
    is_here = error.file == prose.file
    line, message = (error.line, error.message) if is_here else (None, str(error))
    masked = only_prose(prose.text)
    for spans, is_quoted in _suspects(prose.text, masked, line):
        text, marks = prose.text, [*prose.marks]
        for start, stop in reversed(spans):
            source = text[start:stop] if is_quoted else ""
            if comment := UNCLOSED_COMMENT.search(masked, start, stop):  # the rest may be private
                source = source[: comment.end() - start]
                stop = max(stop, _cell_around(text, comment.start())[1])
            token = chr(FIRST + len(marks))
            place = line or text.count("\n", 0, start) + 1
            marks.append(Mark(place, message, TOKEN.sub("…", source)))
            text = text[:start] + token + "\n" * text.count("\n", start, stop) + text[stop:]
        if TOKEN.sub("", text) != TOKEN.sub("", prose.text):
            yield replace(prose, text=text, marks=tuple(marks))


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
    starts = [0, *(found.end() for found in re.finditer("\n", text)), len(text) + 1]
    index = min(line, len(starts) - 1) - 1
    start, stop = starts[index], starts[index + 1] - 1
    tokens = (token for token in parse_blocks(text)[0] if token.map and not token.nesting)
    block = next((each for each in tokens if each.map and index in range(*each.map)), None)
    first, last = block.map if block and block.map else (index, index + 1)
    whole = starts[first], starts[last] - 1

    pieces = [found for pattern in PIECES for found in pattern.finditer(masked, *whole)]
    pieces.sort(key=lambda found: not (found.start() <= stop and start < found.end()))
    for piece in pieces:  # with its repeats, which would give the same error
        yield Suspect([piece.span()])
        repeats = [other.span() for other in pieces if other[0] == piece[0]]
        if len(repeats := sorted(set(repeats))) > 1:
            yield Suspect(repeats)
    if comment := UNCLOSED_COMMENT.search(masked, start, stop):
        yield Suspect([comment.span()])
    statements = [*_statements(text)]
    yield from (Suspect([span], False) for span in statements if start <= span[0] <= stop)
    if not (block and block.type == "fence"):
        yield Suspect([(start, stop)])
    yield Suspect([whole], is_quoted=bool(block and block.type == "fence"))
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
