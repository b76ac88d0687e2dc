"""Lets Matplotlib itself lay out and save text in any script, whatever fonts are installed."""

from __future__ import annotations

import functools
import logging
import warnings
from contextlib import suppress
from typing import Any

CHINESE_FONTS = [
    "Noto Sans CJK TC",
    "Noto Sans CJK JP",
    "Microsoft JhengHei",
    "PingFang TC",
    "Heiti TC",
    "Microsoft YaHei",
    "Arial Unicode MS",
]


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
    """Matplotlib has no public way to do so. A version that lacks the private one goes without."""
    with suppress(Exception):
        _patch_font_search()


def _patch_font_search() -> None:
    from matplotlib.font_manager import FontProperties, findfont, fontManager

    installed = set(fontManager.get_font_names())
    chinese = [FontProperties(family=[name]) for name in CHINESE_FONTS if name in installed]
    fallback = [findfont(font) for font in chinese[:1]]
    find = fontManager._find_fonts_by_props

    def with_fallback(*arguments: Any, **options: Any) -> Any:
        found = find(*arguments, **options)
        is_as_known = isinstance(found, list) and all(isinstance(font, str) for font in found)
        return list(dict.fromkeys([*found, *fallback])) if is_as_known else found

    fontManager._find_fonts_by_props = with_fallback  # type: ignore[method-assign]
