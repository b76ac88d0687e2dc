"""What each mark of a figure looks like on a dark page.

The palette has dark colours of its own. Otherwise black and white change places, and dark colours
are lightened. Text on a coloured shape keeps its colour. `meaning` decides whether any of this
applies to a figure.
"""

from __future__ import annotations

import functools
import re
from typing import Any, NamedTuple

import numpy as np
from matplotlib.colors import to_rgb, to_rgba
from matplotlib.path import Path
from numpy.typing import NDArray

from generator.worker.svg.palette import LIGHT_AND_DARK, PALETTE

Colour = tuple[float, ...]  # red, green and blue, from 0 to 1
Points = NDArray[np.float64]

DARK_FORMS = {light: to_rgb(dark) for light, dark in LIGHT_AND_DARK.values()}
INK, PAPER = (np.array(DARK_FORMS[PALETTE[name]]) for name in ("ink", "paper"))
VARIABLES = {colour: f"var(--{name}, {colour})" for name, colour in PALETTE.items()}
GAMMA = 2.2
DIM = 0.15  # the luminance below which a colour is lost on the dark paper
OPAQUE = 0.75  # enough to hide what is beneath
THEMING = re.compile(r' style="(?:fill|stroke):var\([^"<>]*"(?=[^<>]*>)')  # what `paint` adds


def luminance(colour: Colour) -> float:
    red, green, blue = (channel**GAMMA for channel in colour[:3])
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)


def is_grey(colour: Colour) -> bool:
    return max(colour[:3]) - min(colour[:3]) < 0.04


def is_paper(background: Any) -> bool:
    """Whether a background, with its opacity, is one that the page's own can replace."""
    colour = to_rgba(background)
    return colour[3] == 0 or (is_grey(colour) and luminance(colour) > 0.6)


@functools.lru_cache(4096)
def on_dark(colour: Colour) -> Colour:
    if hex_of(colour) in DARK_FORMS:
        return DARK_FORMS[hex_of(colour)]
    if is_grey(colour):
        return tuple(INK + (PAPER - INK) * sum(colour) / 3)
    if (level := luminance(colour)) >= DIM:
        return colour
    wanted = DIM - (DIM - level) / 10  # darker colours stay the darker
    white = (wanted - level) / (1 - level)
    return tuple((channel**GAMMA * (1 - white) + white) ** (1 / GAMMA) for channel in colour)


def is_steady(colour: Colour) -> bool:
    """Whether it is the same on a dark page."""
    return on_dark(colour[:3]) == colour[:3]


@functools.lru_cache(4096)
def paint(fill: Colour | None, stroke: Colour | None, kept: bool = False) -> str:
    """SVG attributes. `kept` says that the colours are the same on a dark page."""
    attributes, styles = "" if fill else ' fill="none"', []
    for name, colour in (("fill", fill), ("stroke", stroke)):
        if not colour:
            continue
        light = hex_of(colour)
        attributes += f' {name}="{light}"'
        attributes += f' {name}-opacity="{colour[3]:.2g}"' if colour[3] < 1 else ""
        if not (kept or is_steady(colour)):
            themed = VARIABLES.get(light) or by_scheme(light, hex_of(on_dark(colour[:3])))
            styles.append(f"{name}:{themed}")
    return attributes + (f' style="{";".join(styles)}"' if styles else "")


def as_drawn(markup: str) -> str:
    """With the same colours on a dark page as on a light one."""
    return THEMING.sub("", markup)


def by_scheme(light: str, dark: str) -> str:
    """A CSS value for each scheme. The page's style sheet empties the other variable."""
    return f"var(--light,{light}) var(--dark,{dark})"


def hex_of(colour: Colour) -> str:
    return "#" + "".join(f"{round(channel * 255):02x}" for channel in colour[:3])


class Surface(NamedTuple):
    outline: Path
    box: tuple[float, ...]  # left, top, right, bottom
    is_coloured: bool


class Surfaces:
    """The filled shapes so far, from the bottom up: what the next label may lie on."""

    def __init__(self) -> None:
        self._surfaces: list[Surface] = []

    def add(self, outline: Path, box: tuple[float, ...], fill: Colour) -> None:
        level = luminance(tuple(PAPER + (fill[:3] - PAPER) * fill[3]))
        if fill[3] >= OPAQUE or not (is_grey(fill) or level < DIM):
            is_coloured = not is_grey(fill) and hex_of(fill) not in VARIABLES
            if is_coloured or self._surfaces:
                self._surfaces.append(Surface(outline, box, is_coloured))

    def is_coloured_at(self, x: float, y: float) -> bool:
        for surface in reversed(self._surfaces):
            left, top, right, bottom = surface.box
            if left < x < right and top < y < bottom and surface.outline.contains_point((x, y)):
                return surface.is_coloured
        return False
