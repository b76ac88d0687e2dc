"""The tree as HTML."""

import html
import re
from collections.abc import Callable, Sequence
from itertools import starmap

from markupsafe import Markup

from generator.pages.markup.code import highlighted
from generator.pages.markup.nodes import (
    Code,
    Diagram,
    Element,
    Formula,
    Node,
    Shown,
    Value,
    text_of,
)

VOID = {"br", "col", "hr", "img", "input", "wbr"}  # the tags that are never closed
OPENING = "(（「“"
CLOSING = ",.;:?!)，。、；：？！）」”"


def as_html(nodes: Sequence[Node], exhibit: Callable[[Shown], str] = text_of) -> Markup:
    """`exhibit` gives the HTML of each exhibit among the nodes."""

    def written(node: Node) -> str:
        match node:
            case str():
                return html.escape(node, quote=False)
            case Element(tag, attributes, children):
                start = f"<{tag}{''.join(starmap(_attribute, attributes.items()))}>"
                if tag in VOID:
                    return start
                whole = f"{start}{''.join(map(written, _kept_together(children)))}</{tag}>"
                return f'<div class="scrolls">{whole}</div>' if tag == "table" else whole
            case Formula(is_display=True) if node.mathml:
                return f'<span class="formula scrolls">{node.mathml}</span>'
            case Formula():
                return node.mathml
            case Value() | Diagram():
                return node.html
            case Code(text, language):
                code = highlighted(text, language)
                return f'<div class="code scrolls"><pre><code>{code}</code></pre></div>'
            case Shown():
                return f"<div>{exhibit(node)}</div>"

    return Markup("".join(map(written, _kept_together(nodes))))


def _attribute(name: str, value: str) -> str:
    return ' {}="{}"'.format(name, html.escape(value, quote=False).replace('"', "&quot;"))


def _kept_together(nodes: Sequence[Node]) -> list[Node]:
    """A browser would break the line between a formula and its comma, so a span holds both."""
    nodes = ["", *nodes, ""]  # so that each has two neighbours
    for index, node in enumerate(nodes):
        if not isinstance(node, Formula) or node.is_display or not node.mathml:
            continue
        before, after = nodes[index - 1], nodes[index + 1]
        opening = closing = ""
        if isinstance(before, str) and before.endswith(tuple(OPENING)):
            nodes[index - 1], opening = before[:-1], before[-1]
        if isinstance(after, str) and (found := re.match(f"[{CLOSING}]+", after)):
            nodes[index + 1], closing = after[found.end() :], found[0]
        if opening or closing:
            formula = Value("", node.mathml)  # as finished HTML, so it is wrapped only once
            nodes[index] = Element("span", {"class": "unbroken"}, [opening, formula, closing])
    return nodes
