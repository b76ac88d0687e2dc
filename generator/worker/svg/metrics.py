"""How large a label is, and in what font. The reader's browser supplies the glyphs."""

from __future__ import annotations

import functools
import re
import unicodedata

from matplotlib.font_manager import FontProperties, findfont, get_font, weight_dict
from matplotlib.textpath import text_to_path

from generator.text import unmarked

DASH = "—"
FORMULA = re.compile(r"((?<!\\)\$.*?(?<!\\)\$)")


def pieces(label: str, has_maths: bool) -> list[tuple[str, bool]]:
    """A label's runs of words and of maths, each with whether it is maths."""
    if not has_maths:
        return [(label, False)]
    runs = enumerate(FORMULA.split(label))  # every second one is a formula
    return [(run, True) if i % 2 else (run.replace(r"\$", "$"), False) for i, run in runs if run]


def with_dashes(run: str) -> str:
    """A dash for each Chinese character: it is as wide, and the font is sure to have it."""
    return "".join(DASH if unicodedata.east_asian_width(c) in "WF" else c for c in run)


@functools.lru_cache(4096)
def measure(run: str, font: FontProperties, is_maths: bool) -> tuple[float, float, float]:
    """Width, ascent and descent in points."""
    run = unmarked(run)
    stand_in = with_dashes(run)
    width, height, descent = text_to_path.get_text_width_height_descent(stand_in, font, is_maths)
    if stand_in == run:
        return width, height - descent, descent
    return width, max(height - descent, 0.85 * font.get_size_in_points()), descent


@functools.lru_cache(256)
def font_attributes(font: FontProperties) -> str:
    """The font that the text was measured in. The page names the default one."""
    family = get_font(findfont(font)).family_name
    if family == "DejaVu Sans":
        return emphasis(font)
    name = re.sub(r"[^A-Za-z0-9 -]", "", family)
    generic = _generic_family(f"{family} {font.get_family()[0]}".lower())
    return f""" font-family="'{name}',{generic}"{emphasis(font)}"""


def _generic_family(names: str) -> str:
    if "mono" in names:
        return "monospace"
    return "serif" if re.search("times|(?<!sans.)serif", names) else "sans-serif"


def emphasis(font: FontProperties) -> str:
    attributes = "" if font.get_style() == "normal" else ' font-style="italic"'
    weight = font.get_weight()
    is_bold = (weight_dict[weight] if isinstance(weight, str) else weight) >= 600
    return attributes + (' font-weight="bold"' if is_bold else "")
