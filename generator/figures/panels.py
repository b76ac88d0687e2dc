"""A `canvas()` figure as SVG of a fixed size, whose font and legend the page sets."""

from collections.abc import Mapping
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties

from generator.figures.style import FONT_SIZE
from generator.worker.svg.lettering import Renderer, escaped
from generator.worker.svg.metrics import emphasis
from generator.worker.svg.strokes import Box

# An explorer's moving parts by gid: a shape's markup, or a text's layer and opening words.
Live = Mapping[str, str | tuple[int, str]]


class PanelRenderer(Renderer):
    """Draws a panel. The artists that are `live` give way to the markup that a page can change."""

    def __init__(self, figure: Figure, live: Live | None = None) -> None:
        super().__init__(figure)
        self.live = live or {}
        self._groups: list[tuple[str | None, int]] = []  # gid, its first mark

    def open_group(self, s: str, gid: str | None = None) -> None:
        self._groups.append((gid, len(self.marks)))

    def close_group(self, s: str) -> None:
        super().close_group(s)
        gid, first = self._groups.pop()
        match self.live.get(gid or ""):
            case str(markup):
                self.marks[first:] = [("", markup)]
            case (layer, words) if self.marks[first:]:  # a formatter may have replaced the words
                clip, text = self.marks[-1]
                tag = text[: text.index(">")]
                self.marks[-1] = (clip, f'{tag} data-layer="{layer}">{escaped(words)}</text>')

    # A column called "$ per $" is text, never TeX.
    def get_text_width_height_descent(
        self, s: str, prop: FontProperties, ismath: Any
    ) -> tuple[float, float, float]:
        return super().get_text_width_height_descent(s, prop, ismath=False)

    def draw_text(self, *arguments: Any, **options: Any) -> None:
        options["ismath"] = False
        super().draw_text(*arguments, **options)

    def font(self, font: FontProperties) -> str:
        """Relative to the page's size, which suits the screen."""
        size = font.get_size_in_points() / FONT_SIZE
        return emphasis(font) + ("" if size == 1 else f' font-size="{size:.2f}em"')


def fitted(markup: str, extent: Box, frame: Box) -> str:
    """The markup in the middle of the frame, shrunk if it is too large."""
    left, top, right, bottom = extent
    width, height = frame[2] - frame[0], frame[3] - frame[1]
    scale = min(1, width / max(right - left, 1), height / max(bottom - top, 1))
    x = frame[0] + (width - scale * (left + right)) / 2
    y = frame[1] + (height - scale * (top + bottom)) / 2
    return f'<g transform="translate({x:.1f} {y:.1f})scale({scale:.3g})">{markup}</g>'


class Ruler(Artist):
    """An axis drawn by moving one tick along it. Making a tick for each place takes far longer."""

    def __init__(self, axis: Axis) -> None:
        super().__init__()
        self.axis, self.zorder = axis, axis.zorder
        places = axis.get_majorticklocs()
        labels = axis.get_major_formatter().format_ticks(list(places))
        low, high, *spaced = axis.get_transform().transform([*axis.get_view_interval(), *places])
        self.ticks = [
            (place, label)
            for place, label, at in zip(places, labels, spaced, strict=True)
            if -1e-10 <= (at - low) / (high - low) <= 1 + 1e-10
        ]

    def is_plain(self) -> bool:
        """Whether the ticks are all alike. Any other axis is left to Matplotlib."""
        axis = self.axis
        extras = len(axis.get_minorticklocs()) or axis.get_major_formatter().get_offset()
        return axis.get_visible() and len(axis.majorTicks) == 1 and not extras

    def draw(self, renderer: RendererBase) -> None:
        tick = self.axis.majorTicks[0]
        for place, label in self.ticks:
            tick.update_position(place)
            tick.label1.set_text(label)
            tick.label2.set_text(label)
            tick.draw(renderer)
        self.axis.label.draw(renderer)


def rulers(axes: Axes) -> list[Ruler]:
    """One for each axis that a ruler can stand in for."""
    both = map(Ruler, (axes.xaxis, axes.yaxis)) if axes.axison else ()
    return [ruler for ruler in both if ruler.is_plain()]
