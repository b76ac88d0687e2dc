"""Telling a text's code and comments from its prose, and colouring code."""

import functools
import html
import re
from collections.abc import Callable

from generator.pages.markup.blocks import parse_blocks
from generator.pages.markup.maths import CODE_SPAN


def _without_code_blocks(text: str) -> str:
    """The text with spaces in place of its code blocks."""
    lines = text.split("\n")
    for token in parse_blocks(text)[0]:
        if token.type in ("fence", "code_block") and token.map:
            code = slice(*token.map)
            lines[code] = [" " * len(line) for line in lines[code]]
    return "\n".join(lines)


def only_prose(text: str) -> str:
    """The text with spaces in place of all its code and its comments."""
    hidden = re.compile(rf"\\[`<]|{CODE_SPAN}|<!--.*?-->", re.DOTALL)
    return hidden.sub(lambda found: re.sub(".", " ", found[0]), _without_code_blocks(text))


def change_code(text: str, change: Callable[[str], str]) -> str:
    """The text with that change made to each line of a code block, and to each code span."""
    prose = _without_code_blocks(text)
    lines = []
    for line, blanked in zip(text.split("\n"), prose.split("\n"), strict=True):
        is_prose = line == blanked
        lines.append(re.sub(CODE_SPAN, lambda s: change(s[0]), line) if is_prose else change(line))
    return "\n".join(lines)


def without_comments(text: str, gap: Callable[[str], str] = lambda _: "") -> str:
    """The text with `gap(comment)` in place of each <!-- comment --> outside code."""
    if "<!--" not in text:
        return text
    pieces, end = [], 0
    prose = _without_code_blocks(text)
    for found in re.finditer(rf"{CODE_SPAN}|\\.|(?P<comment><!--.*?-->)", prose, re.DOTALL):
        if found["comment"]:
            pieces += [text[end : found.start()], gap(found[0])]
            end = found.end()
    return "".join(pieces) + text[end:]


def is_language(name: str) -> bool:
    from pygments.lexers import get_all_lexers

    return any(name in aliases for _, aliases, *_ in get_all_lexers(plugins=False))


def highlighted(code: str, language: str) -> str:
    highlight = _highlighter(language) if language else None
    return highlight(code) if highlight else html.escape(code, quote=False)


@functools.cache
def _highlighter(language: str) -> Callable[[str], str] | None:
    """Making a formatter takes as long as colouring a short cell."""
    from pygments import highlight
    from pygments.formatters.html import HtmlFormatter
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    try:
        lexer = get_lexer_by_name(language, stripnl=False)
    except ClassNotFound:
        return None
    formatter = HtmlFormatter(nowrap=True)
    return lambda code: highlight(code, lexer, formatter)
