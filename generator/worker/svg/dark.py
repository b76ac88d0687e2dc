"""What each mark of a figure looks like on a dark page.

The palette has dark colours of its own. Otherwise black and white change places, and dark colours
are lightened. A mark that lies on something which keeps its colour, such as a number on a heatmap,
keeps its own too.
"""

from __future__ import annotations

import functools
import math
from typing import NamedTuple

import numpy as np
from matplotlib.path import Path
from numpy.typing import NDArray

from generator.worker.svg.palette import PALETTE

Colour = tuple[float, ...]  # red, green and blue, from 0 to 1
Points = NDArray[np.float64]

INK, PAPER = np.array([[0xE4, 0xE3, 0xDF], [0x17, 0x19, 0x1E]]) / 255  # as in text.css
VARIABLES = {colour: f"var(--{name}, {colour})" for name, colour in PALETTE.items()}
GAMMA = 2.2
DIM = 0.15  # the luminance below which a colour is lost on the dark paper
PALE = 0.35  # and above which the light ink is lost on it
OPAQUE = 0.75  # enough to hide what is beneath


def luminance(colour: Colour) -> float:
    red, green, blue = (channel**GAMMA for channel in colour[:3])
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)


def is_grey(colour: Colour) -> bool:
    return max(colour[:3]) - min(colour[:3]) < 0.04


def is_paper(colour: Colour) -> bool:
    """Whether a background, with its opacity, is one that the page's own can replace."""
    return colour[3] == 0 or (is_grey(colour) and luminance(colour) > 0.6)


@functools.lru_cache(4096)
def on_dark(colour: Colour) -> Colour:
    if is_grey(colour):
        return tuple(INK + (PAPER - INK) * sum(colour) / 3)
    if (level := luminance(colour)) >= DIM:
        return colour
    wanted = DIM - (DIM - level) / 10  # darker colours stay the darker
    white = (wanted - level) / (1 - level)
    return tuple((channel**GAMMA * (1 - white) + white) ** (1 / GAMMA) for channel in colour)


def is_steady(colour: Colour) -> bool:
    """Whether it is the same on a dark page."""
    return on_dark(colour[:3]) == colour[:3] and hex_of(colour) not in VARIABLES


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


def by_scheme(light: str, dark: str) -> str:
    """A CSS value for each scheme. The page's style sheet empties the other variable."""
    return f"var(--light,{light}) var(--dark,{dark})"


def hex_of(colour: Colour) -> str:
    return "#" + "".join(f"{round(channel * 255):02x}" for channel in colour[:3])


class Surface(NamedTuple):
    outline: Path
    box: tuple[float, ...]  # left, top, right, bottom
    holds_shapes: bool  # whether a shape on it must keep its colours
    holds_text: bool


class Surfaces:
    """The filled shapes so far, from the bottom up: what the next mark may lie on."""

    def __init__(self) -> None:
        self._surfaces: list[Surface] = []
        self._any_holds = {False: False, True: False}  # for shapes, for text

    def add(self, surface: Surface) -> None:
        self._surfaces.append(surface)
        self._any_holds[False] |= surface.holds_shapes
        self._any_holds[True] |= surface.holds_text

    def add_filled(self, outline: Path, box: tuple[float, ...], fill: Colour) -> None:
        level = luminance(tuple(PAPER + (fill[:3] - PAPER) * fill[3]))
        if fill[3] >= OPAQUE or not (is_grey(fill) or level < DIM):
            is_colour = not is_grey(fill) and hex_of(fill) not in VARIABLES
            self.add(Surface(outline, box, is_colour and level > PALE, is_colour))

    def hold(self, points: Points, window: tuple[float, ...], is_text: bool) -> bool:
        """Whether most of a mark lies on shapes that need it to keep its colour."""
        if not self._any_holds[is_text]:
            return False
        left, top, right, bottom = window
        sample = points[:: max(1, len(points) // 6)].tolist()
        beneath = [
            self._at(min(max(x, left + 1), right - 1), min(max(y, top + 1), bottom - 1))
            for x, y in sample
            if math.isfinite(x + y)
        ]
        held = [each.holds_text if is_text else each.holds_shapes for each in beneath if each]
        return sum(held) > len(beneath) / 2

    def _at(self, x: float, y: float) -> Surface | None:
        for surface in reversed(self._surfaces):
            left, top, right, bottom = surface.box
            within = left + 0.1 < x < right - 0.1 and top + 0.1 < y < bottom - 0.1
            if within and surface.outline.contains_point((x, y)):
                return surface
        return None
