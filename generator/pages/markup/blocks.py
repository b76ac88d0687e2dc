"""Where a text's blocks are. markdown-it finds CommonMark's, and the rules here add the rest.

markdown-it calls a rule with its state, a first line, the line to stop before, and whether to be
`silent`, which means only to answer. The rule says whether a block of its kind starts there. If so,
it pushes the block's tokens, and moves `state.line` past it.
"""

import functools
import html
import re
from collections.abc import Callable
from itertools import pairwise
from typing import Any

from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from generator.pages.markup.boxes import Box, Directive, directive_box, fenced_box, read_directive
from generator.pages.markup.maths import FORMULA, awaited_closer
from generator.pages.markup.sanitise import BLOCK_TAGS

# Alone on a line, it ends every block: a fence that one cell leaves open can't swallow the next.
CELL_BREAK = "\x1d"
BLOCK_TAG = re.compile(rf"</?({'|'.join(sorted({*BLOCK_TAGS, 'aside'}))})(\s|/?>|$)", re.IGNORECASE)
VERBATIM = re.compile(r"<!--|<(pre|script|style)[\s>]", re.IGNORECASE)
TABLE_RULE = re.compile(r"(?=.*\|)\|?\s*:?-+:?\s*(\|\s*:?-+:?\s*)*\|?")
CELL_EDGE = re.compile(r"(?<!\\)\|")
CONDITIONAL = re.compile(r"\([^()|]*\|[^()|]*\)")  # P(a|b)
INDENTED_TAG = re.compile(r"<(?:img|br|a|font|span|b|p|div|center|/?t[dhr]|/?tbody|/?thead)\b")
# No formula goes on past one of these, so a stray $$ can't swallow the page.
LANDMARK = re.compile(r"#+ |```|!\[")

Rule = Callable[[StateBlock, int, int, bool], bool]
Reader = Callable[[StateBlock, int, int, re.Match[str]], None]


def parse_blocks(text: str) -> tuple[list[Token], dict[str, tuple[str, str]]]:
    """The blocks, with their text unparsed, and the address and title of each link definition."""
    tokens: list[Token] = []
    env: dict[str, Any] = {"references": {}}
    state = StateBlock(text, _parser(), env, tokens)
    breaks = [n for n, line in enumerate(text.split("\n")) if line == CELL_BREAK]
    for start, stop in pairwise([-1, *breaks, state.lineMax]):
        state.lineMax = stop
        _parser().block.tokenize(state, start + 1, stop)
    links = env["references"].items()
    return tokens, {name.lower(): (link["href"], link["title"]) for name, link in links}


def outline(tokens: list[Token]) -> list[Token]:
    """Without the text that is no heading, and can hold no picture or link."""
    kept, is_heading = [], False
    for token in tokens:
        if (
            token.type not in ("inline", "table")
            or is_heading
            or re.search(r"[\[<]", token.content)
        ):
            kept.append(token)
        is_heading = token.type == "heading_open"
    return kept


def cells(row: str, columns: int) -> list[str]:
    """A table row's cells. If there are too many, bars in code, formulas or P(a|b) divide none."""
    row = re.sub(r"^\||(?<!\\)\|$", "", row.strip())
    found = CELL_EDGE.split(row)
    for span in (FORMULA, CONDITIONAL):
        if len(found) > columns:
            row = span.sub(lambda within: CELL_EDGE.sub("\0", within[0]), row)
            found = [cell.replace("\0", "|") for cell in CELL_EDGE.split(row)]
    return [cell.strip() for cell in found]


@functools.cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("js-default", {"html": True})
    # Addresses stay as written. They are checked later, where an error can be given.
    parser.normalizeLink = str  # type: ignore[method-assign, assignment]
    parser.validateLink = bool  # type: ignore[method-assign, assignment]
    rules = parser.block.ruler
    # The blocks that one of ours may end without an empty line between them.
    interrupts: Any = {"alt": ["paragraph", "reference", "blockquote", "list"]}
    rules.at("code", _indented)
    rules.at("table", _table, {"alt": ["paragraph", "reference"]})
    rules.at("html_block", _html, interrupts)
    rules.at("lheading", _text)
    rules.before("reference", "footnote", _footnote, interrupts)
    rules.before("fence", "directive", _directive, interrupts)
    rules.after("fence", "target", _target)
    rules.after("fence", "admonition", _admonition, interrupts)
    rules.after("fence", "container", _container, interrupts)
    rules.after("heading", "cramped_heading", _cramped_heading, interrupts)
    return parser


def _line(state: StateBlock, number: int) -> str:
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]].rstrip()


def _lines(state: StateBlock, start: int, stop: int) -> str:
    return "\n".join(_line(state, number) for number in range(start, stop))


def _push(state: StateBlock, kind: str, start: int, stop: int, content: str) -> Token:
    token = state.push(kind, "", 0)
    token.content, token.map, state.line = content, [start, stop], stop
    return token


def _push_text(state: StateBlock, kind: str, tag: str, start: int, stop: int, text: str) -> None:
    state.push(f"{kind}_open", tag, 1).map = [start, stop]
    _push(state, "inline", start, stop, text)
    state.push(f"{kind}_close", tag, -1)


def _opened_by(pattern: str) -> Callable[[Reader], Rule]:
    """A rule for a block that its first line identifies. The function reads the block."""

    def decorate(read: Reader) -> Rule:
        opening = re.compile(pattern)

        def rule(state: StateBlock, start: int, end: int, silent: bool) -> bool:
            found = opening.fullmatch(_line(state, start))
            if not found or state.is_code_block(start):
                return False
            if not silent:
                read(state, start, end, found)
            return True

        return rule

    return decorate


def _text(state: StateBlock, start: int, end: int, _: bool) -> bool:
    """A paragraph or an underlined heading. In a formula, "- b" and "=" start no block."""
    if rules_block.lheading(state, start, end, False):
        if not awaited_closer(state.tokens[-2].content):
            return True
        _drop_last_block(state)
    _paragraph(state, start, end)
    return True


def _paragraph(state: StateBlock, start: int, end: int) -> None:
    """It goes on past its usual end, for as long as a displayed formula in it is open."""
    resume: int | None = start
    while resume is not None:
        rules_block.paragraph(state, resume, end, False)
        _drop_last_block(state)
        text = state.getLines(start, state.line, state.blkIndent, False).strip()
        resume = _closing_line(state, text, end)
    _push_text(state, "paragraph", "p", start, state.line, text)


def _drop_last_block(state: StateBlock) -> None:
    del state.tokens[-3:]  # its opening, its text and its closing


def _closing_line(state: StateBlock, text: str, end: int) -> int | None:
    """The later line that ends a formula which the text leaves open."""
    closer = awaited_closer(text)
    if not closer:
        return None
    for number in range(state.line, end):
        line = _line(state, number)
        if LANDMARK.match(line):
            break
        if closer in line:
            return number
    return None


def _html(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Lines that start with a block's tag. Unlike CommonMark's, they may hold Markdown."""
    line = _line(state, start)
    if line.startswith("<!--") and "-->" not in state.src[state.bMarks[start] :]:
        return False
    if VERBATIM.match(line):
        return rules_block.html_block(state, start, end, silent)
    if state.is_code_block(start) or not BLOCK_TAG.match(line):
        return False
    return silent or _bare_paragraph(state, start, end)


def _bare_paragraph(state: StateBlock, start: int, end: int) -> bool:
    _paragraph(state, start, end)
    state.tokens[-3].hidden = True  # as in a tight list, there is no <p>
    return True


def _indented(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Code, unless it is HTML that is indented because an earlier tag is still open."""
    is_tag = state.is_code_block(start) and INDENTED_TAG.match(_line(state, start))
    if is_tag and _has_open_tag(state.tokens):
        return _bare_paragraph(state, start, end)
    return rules_block.code(state, start, end, silent)


def _has_open_tag(tokens: list[Token]) -> bool:
    bare = (text for opening, text in pairwise(tokens) if opening.hidden and text.type == "inline")
    markup = "".join(text.content for text in bare if BLOCK_TAG.match(text.content))
    slashes = re.findall(r"<(/?)(?:center|details|div|figure|table)\b", markup)
    return slashes.count("") > slashes.count("/")


def _table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """markdown-it's own rule would cut $P(a|b)$ in two, and drop the cells that overflow."""
    if start + 1 >= end or state.sCount[start + 1] < state.blkIndent or state.is_code_block(start):
        return False
    head, rule = _line(state, start), _line(state, start + 1)
    if "|" not in head or rule.startswith("- ") or not TABLE_RULE.fullmatch(rule):
        return False
    columns = rule.strip("|").count("|") + 1
    if len(cells(head, columns)) != columns and not head.startswith("|"):
        return False
    if not silent:
        stop = next((n for n in range(start + 2, end) if _ends_table(state, n, end)), end)
        _push(state, "table", start, stop, _lines(state, start, stop))
    return True


def _ends_table(state: StateBlock, number: int, end: int) -> bool:
    line = _line(state, number)
    is_caption, is_outside = line.startswith(": "), state.sCount[number] < state.blkIndent
    if not line or is_caption or is_outside or state.is_code_block(number):
        return True
    others = state.md.block.ruler.getRules("blockquote")
    return any(starts_here(state, number, end, True) for starts_here in others)


@_opened_by(r"\[\^(?P<label>[^\]\s]+)\]:\s*(?P<note>.*)")
def _footnote(state: StateBlock, start: int, end: int, found: re.Match[str]) -> None:
    """[^label]: and a note, whose further blocks are indented."""
    opening = state.push("footnote_open", "div", 1)
    opening.attrs = {"data-note": found["label"]}
    # For now, the first line starts at the note, and is indented like the rest.
    before = state.bMarks[start], state.tShift[start], state.sCount[start], state.blkIndent
    state.bMarks[start] += state.tShift[start] + found.start("note")
    state.tShift[start] = 0
    state.sCount[start] = state.blkIndent = state.blkIndent + 4
    state.md.block.tokenize(state, start, end)
    state.bMarks[start], state.tShift[start], state.sCount[start], state.blkIndent = before
    opening.map = [start, state.line]
    state.push("footnote_close", "div", -1)


@_opened_by(r'!!! +(?P<kind>[a-z]+)(?: +"(?P<title>.*)")?')
def _admonition(state: StateBlock, start: int, end: int, found: re.Match[str]) -> None:
    """MkDocs' !!! note "Title", a container for the blocks that are indented under it."""
    title = found["kind"].capitalize() if found["title"] is None else found["title"]
    opening = _open_box(state, start, fenced_box(f"{found['kind']} {title}"))
    state.blkIndent += 4
    state.md.block.tokenize(state, start + 1, end)
    state.blkIndent -= 4
    opening.map = [start, state.line]
    state.push("box_close", "", -1)


def _open_box(state: StateBlock, start: int, box: Box) -> Token:
    opening = state.push("box_open", "", 1)
    opening.map, opening.meta, state.line = [start, start + 1], {"box": box}, start + 1
    return opening


@_opened_by(r":::+\s*(.*)")
def _container(state: StateBlock, start: int, end: int, found: re.Match[str]) -> None:
    """HackMD's :::info or Quarto's ::: {.callout-tip}, or with no box, the ::: that ends it."""
    box = fenced_box(found[1]) if found[1] else None
    stop = start + 1
    first = state.skipEmptyLines(stop)
    heading = re.fullmatch(r"#+ +(.+)", _line(state, first)) if first < end else None
    if box and box.heading and not box.title and heading:  # a callout's title
        box, stop = box._replace(title=heading[1]), first + 1
    _push(state, "container", start, stop, "").meta = {"box": box}


@_opened_by(r"(`{3,}|~{3,}|:{3,}) *\{([a-z][\w:-]*)\}\s*([^`]*|(?<=\s).*)")
def _directive(state: StateBlock, start: int, end: int, found: re.Match[str]) -> None:
    """MyST's fence that opens with {name}, and Quarto's for code, which looks the same."""
    fence, name, argument = found.groups()
    stop = start + 1
    while stop < end and not re.fullmatch(f"{fence}+", _line(state, stop)):
        if state.sCount[stop] < state.blkIndent and _line(state, stop):
            break  # the list or quote around it has ended
        stop += 1
    lines = state.getLines(start + 1, stop, state.sCount[start], False).split("\n")
    directive = read_directive(name, argument, lines)
    body = start + 1 + directive.start
    is_closed = stop < end and _line(state, stop).startswith(fence)
    after = stop + 1 if is_closed else stop
    if box := directive_box(directive):
        _open_box(state, start, box).map = [start, after]
        _blocks_within(state, body, stop)
        state.push("box_close", "", -1)
    elif directive.name in ("figure", "image"):
        _picture(state, directive, start, body, stop)
    else:
        whole = "\n".join([found[0], *lines, fence])
        token = _push(state, "fence", start, after, "\n".join(lines[directive.start :]))
        token.meta = {"directive": directive, "whole": whole}
    state.line = after


def _blocks_within(state: StateBlock, start: int, stop: int) -> None:
    line_max, state.lineMax = state.lineMax, stop
    state.md.block.tokenize(state, start, stop)
    state.lineMax = line_max


def _picture(state: StateBlock, directive: Directive, start: int, body: int, stop: int) -> None:
    """As a paragraph: the picture, and then the first paragraph of the body as its caption."""
    options = {"src": directive.argument, "id": directive.label}
    options |= {name: directive.options.get(name, "") for name in ("alt", "width", "height")}
    tag = " ".join(f'{name}="{html.escape(value)}"' for name, value in options.items() if value)
    first = min(state.skipEmptyLines(body), stop)
    rest = next((n for n in range(first, stop) if not _line(state, n)), stop)
    caption = _lines(state, first, rest)
    _push_text(state, "paragraph", "p", start, rest, f"<img {tag}> {caption}".strip())
    _blocks_within(state, rest, stop)


def _target(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """MyST's (name)= above a heading or a fence. Above anything else, it may start an answer."""
    found = re.fullmatch(r"\(([\w:.-]+)\)=", _line(state, start))
    if not found:
        return False
    following = state.skipEmptyLines(start + 1)
    if following >= end or not re.match(r"#+ |(```+|:::+) *\{", _line(state, following)):
        return False
    _push(state, "target", start, start + 1, found[1])
    return True


def _cramped_heading(state: StateBlock, start: int, _: int, silent: bool) -> bool:
    """##Method, as Colab allows.

    A lone # may instead start "#1", "#include" or a hashtag, so it never interrupts a paragraph.
    """
    found = re.fullmatch(r"(#{1,6})([^#\s].*?)[ #]*", _line(state, start))
    if not found or state.is_code_block(start):
        return False
    if found[1] == "#" and (silent or re.match(r"[\da-z!]|.*#", found[2])):
        return False
    if not silent:
        _push_text(state, "heading", f"h{len(found[1])}", start, start + 1, found[2])
    return True
