"""Text in any script, whatever fonts are installed: the reader's browser supplies the glyphs."""

import functools
import logging
import re
import unicodedata
import warnings
from typing import Any

from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font, weight_dict
from matplotlib.textpath import text_to_path

from generator.text import spoken

CHINESE_FONTS = [
    "Noto Sans CJK TC",
    "Noto Sans CJK JP",
    "Microsoft JhengHei",
    "PingFang TC",
    "Heiti TC",
    "Microsoft YaHei",
    "Arial Unicode MS",
]
DASH = "—"
FORMULA = re.compile(r"((?<!\\)\$.*?(?<!\\)\$)")


def accept_any_script() -> None:
    """Have Matplotlib fall back on an installed Chinese font, and not complain about fonts.

    This is for the figures that a script lays out and saves itself. It changes no rcParams.
    """
    warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
    for name in ("matplotlib.font_manager", "matplotlib.mathtext"):
        logging.getLogger(name).setLevel(logging.ERROR)
    _add_chinese_fallback()


@functools.cache
def _add_chinese_fallback() -> None:
    installed = set(fontManager.get_font_names())
    chinese = [FontProperties(family=[name]) for name in CHINESE_FONTS if name in installed]
    fallback = [findfont(font) for font in chinese[:1]]
    find = fontManager._find_fonts_by_props

    def with_fallback(*arguments: Any, **options: Any) -> list[Any]:
        return list(dict.fromkeys([*find(*arguments, **options), *fallback]))

    fontManager._find_fonts_by_props = with_fallback  # type: ignore[method-assign]


def pieces(label: str, has_maths: bool) -> list[tuple[str, bool]]:
    """A label's runs of words and of maths, each with whether it is maths."""
    if not has_maths:
        return [(label, False)]
    runs = enumerate(FORMULA.split(label))
    return [(run, True) if i % 2 else (run.replace(r"\$", "$"), False) for i, run in runs if run]


def with_dashes(run: str) -> str:
    """A dash for each Chinese character: it is as wide, and the font is sure to have it."""
    return "".join(DASH if unicodedata.east_asian_width(c) in "WF" else c for c in run)


@functools.lru_cache(4096)
def measure(run: str, font: FontProperties, is_maths: bool) -> tuple[float, float, float]:
    """Width, ascent and descent in points."""
    run = spoken(run)
    stand_in = with_dashes(run)
    width, height, descent = text_to_path.get_text_width_height_descent(stand_in, font, is_maths)
    if stand_in == run:
        return width, height - descent, descent
    return width, max(height - descent, 0.85 * font.get_size_in_points()), descent


@functools.lru_cache(256)
def font_attributes(font: FontProperties) -> str:
    """The font that the text was measured in. The page names the default one."""
    family, attributes = get_font(findfont(font)).family_name, ""
    if family != "DejaVu Sans":
        asked = f"{family} {font.get_family()[0]}".lower()
        serif = re.search("times|(?<!sans.)serif", asked)
        generic = "monospace" if "mono" in asked else "serif" if serif else "sans-serif"
        attributes += f""" font-family="'{re.sub(r"[^A-Za-z0-9 -]", "", family)}',{generic}\""""
    return attributes + emphasis(font)


def emphasis(font: FontProperties) -> str:
    attributes = "" if font.get_style() == "normal" else ' font-style="italic"'
    weight = font.get_weight()
    is_bold = (weight_dict[weight] if isinstance(weight, str) else weight) >= 600
    return attributes + (' font-weight="bold"' if is_bold else "")
