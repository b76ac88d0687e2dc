"""Printed text as lines of HTML, in the colours that a terminal would give it."""

from typing import TYPE_CHECKING

from markupsafe import Markup, escape

if TYPE_CHECKING:
    from rich.color import Color
    from rich.style import Style

# The terminal's eight colours as the page's own, which can be read in light and in dark.
PALETTE = ("ink", "red", "green", "orange", "blue", "purple", "cyan", "ink")
EFFECTS = {
    "bold": "font-weight:700",
    "dim": "opacity:0.75",
    "italic": "font-style:italic",
    "underline": "text-decoration:underline",
}


def coloured_lines(text: str) -> list[Markup]:
    if "\x1b" not in text:
        return [*map(escape, text.split("\n"))]
    from rich.ansi import AnsiDecoder

    decoder, lines = AnsiDecoder(), []  # it carries a colour on from line to line
    for line in map(decoder.decode_line, text.split("\n")):
        html, end = Markup(), 0
        for start, stop, style in line.spans:
            words, css = line.plain[start:stop], "" if isinstance(style, str) else _css(style)
            html += line.plain[end:start]
            html += Markup('<span style="{}">{}</span>').format(css, words) if css else words
            end = stop
        lines.append(html + line.plain[end:])
    return lines


def _css(style: "Style") -> str:
    rules = [rule for effect, rule in EFFECTS.items() if getattr(style, effect)]
    if style.color and not style.color.is_default:
        rules.append(f"color:{_colour(style.color)}")
    if style.bgcolor and not style.bgcolor.is_default:
        rules.append(f"background:color-mix(in srgb,{_colour(style.bgcolor)} 20%,transparent)")
    return ";".join(rules)


def _colour(colour: "Color") -> str:
    if colour.number is not None and colour.number < 16:
        return f"var(--{PALETTE[colour.number % 8]})"
    return f"color-mix(in srgb,{colour.get_truecolor().hex} 55%,var(--ink))"
