"""The renderer's text. Words stay live, so that a page can translate them; maths is outlines."""

from __future__ import annotations

import functools
import html
import math
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D

from generator.text import named, unmarked
from generator.worker.svg.dark import Points, paint
from generator.worker.svg.metrics import DASH, font_attributes, measure, pieces, with_dashes
from generator.worker.svg.shapes import ShapeRenderer
from generator.worker.svg.strokes import colour_of, path_data

# By how far along a line it is pinned, as a share of its width.
ANCHORS = {0.0: "", 0.5: ' text-anchor="middle"', 1.0: ' text-anchor="end"'}
UNPRINTABLE = re.compile("[\x00-\x1f\ud800-\udfff]")


@dataclass(frozen=True)
class Line:
    """One line of a label."""

    gc: GraphicsContextBase
    words: str
    font: FontProperties
    has_maths: bool
    angle: float
    start: Points  # of the baseline
    along: Points  # from there to its end

    def at(self, share: float) -> Points:
        return self.start + share * self.along


class Renderer(ShapeRenderer):
    def __init__(self, figure: Figure) -> None:
        super().__init__(figure)
        self.words: list[str] = []  # all that it has written
        self._lines: list[Line] = []

    def get_text_width_height_descent(
        self, s: str, prop: FontProperties, ismath: Any
    ) -> tuple[float, float, float]:
        if ismath == "TeX":
            return super().get_text_width_height_descent(s, prop, ismath)
        font = prop.copy()  # the original may change, and this is a cache's key
        sizes = [measure(run, font, is_maths) for run, is_maths in pieces(s, ismath)]
        widths, ascents, descents = zip(*sizes)
        height = max(ascents) + max(descents)
        return sum(widths) * self.scale, height * self.scale, max(descents) * self.scale

    def draw_text(
        self,
        gc: GraphicsContextBase,
        x: float,
        y: float,
        s: str,
        prop: FontProperties,
        angle: float,
        ismath: Any = False,
        mtext: Text | None = None,
    ) -> None:
        """A line is pinned where it is aligned, since a font or a language changes its width."""
        if not s.strip(" "):
            return
        width, _, _ = self.get_text_width_height_descent(s, prop, ismath)
        along = width * np.array([math.cos(math.radians(angle)), -math.sin(math.radians(angle))])
        line = Line(gc, s, prop.copy(), ismath, angle, np.array([x, y]), along)
        if mtext is None:  # one of several lines, whose alignment shows once all have come
            self._lines.append(line)
            return
        pin_x, pin_y = mtext.get_transform().transform(mtext.get_unitless_position())
        pin = (pin_x, self.height - pin_y)
        self._write(line, min(ANCHORS, key=lambda share: math.dist(line.at(share), pin)))

    def close_group(self, s: str) -> None:
        """Write a label of several lines, pinned where the lines are most nearly aligned."""
        lines, self._lines = self._lines, []

        def spread(share: float) -> float:
            return float(np.ptp([line.at(share) @ lines[0].along for line in lines]).round(3))

        if lines:
            share = min((0.5, 0.0, 1.0), key=spread)
            for line in lines:
                self._write(line, share)

    def font(self, font: FontProperties) -> str:
        return f' font-size="{font.get_size_in_points() * self.scale:.3g}"{font_attributes(font)}'

    def _write(self, line: Line, share: float) -> None:
        _, height, descent = self.get_text_width_height_descent(
            line.words, line.font, line.has_maths
        )
        up = np.array([-math.sin(math.radians(line.angle)), -math.cos(math.radians(line.angle))])
        rises = (-descent, height - descent)
        corners = np.array([line.at(end) + rise * up for end in (0, 1) for rise in rises])
        clip, window = self.clip_of(line.gc)
        colour = colour_of(line.gc, line.gc.get_rgb())
        if not colour or not self.cover(corners, 0, window):
            return
        self.words.append(line.words)
        is_on_colour = self.surfaces.is_coloured_at(*corners.mean(axis=0))
        style = paint(colour, None, kept=is_on_colour) + self.font(line.font)
        x, y = line.at(0 if line.has_maths else share)
        turn = f"rotate({-line.angle:.4g} {x:.1f} {y:.1f})" if line.angle else ""
        if line.has_maths:
            place = f'transform="{turn}translate({x:.1f} {y:.1f})"'
            mark = f"<g {place}{style}>{self._with_maths(line)}</g>"
        else:
            place = f'x="{x:.1f}" y="{y:.1f}"' + (f' transform="{turn}"' if turn else "")
            mark = f"<text {place}{ANCHORS[share]}{style}>{escaped(marked(line.words))}</text>"
        self.marks.append((clip, mark))

    def _with_maths(self, line: Line) -> str:
        markup, x = "", 0.0
        for run, is_maths in pieces(line.words, True):
            width = measure(run, line.font, is_maths)[0] * self.scale
            if is_maths:
                name = self.define(_formula(run, line.font, self.scale))
                markup += f'<use href="#{name}" x="{x:.1f}"/>'
            else:
                markup += f'<text x="{x:.1f}" textLength="{width:.1f}">{escaped(run)}</text>'
            x += width
        return markup


@functools.lru_cache(1024)
def _formula(maths: str, font: FontProperties, scale: float) -> str:
    """The formula as outlines. Any Chinese in it stays text, as no maths font has it."""
    large = font.copy()
    large.set_size(text_to_path.FONT_SCALE)
    shrink = font.get_size_in_points() * scale / text_to_path.FONT_SCALE
    stand_in = with_dashes(maths)
    chinese = (own for own, used in zip(maths, stand_in) if used == DASH)
    glyphs, shapes, bars = text_to_path.get_glyphs_mathtext(font, stand_in)
    parsed = text_to_path.mathtext_parser.parse(stand_in, 72, large)  # it has this in its cache
    characters = (chr(glyph[2]) for glyph in parsed.glyphs)
    outlines, words = [Path(*bar) for bar in bars], ""  # the bars of fractions and roots
    for character, (name, x, y, size) in zip(characters, glyphs):
        if character == DASH:
            place = f'x="{x * shrink:.1f}" y="{-y * shrink:.1f}"'
            em = size * text_to_path.FONT_SCALE * shrink
            words += f'<text {place} font-size="{em:.3g}">{next(chinese, DASH)}</text>'
        elif len(shapes[name][0]):
            outlines.append(Path(*shapes[name]).transformed(Affine2D().scale(size).translate(x, y)))
    placing = Affine2D().scale(shrink, -shrink)
    data = "".join(path_data(outline, placing, digits=2) for outline in outlines)
    return f'<g><path d="{data}"/>{words}</g>'


def escaped(words: str) -> str:
    return html.escape(UNPRINTABLE.sub(" ", words), quote=False)


def marked(words: str) -> str:
    """A label of the author's own is marked for the chapter's word list. A number is not."""
    is_plain = unmarked(words) == words and any(character.isalpha() for character in words)
    return named(words) if is_plain else words
