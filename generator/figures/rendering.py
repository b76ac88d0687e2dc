"""Matplotlib's SVG output, without the work that it would repeat for every tick and panel."""

import functools
import io

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from generator.figures.style import HEIGHT, WIDTH


def render_svg(axes: Axes) -> str:
    if [round(side) for side in axes.figure.bbox.size] != [WIDTH, HEIGHT]:
        raise ValueError("make each panel with generator.figures.style.canvas(), at its own size")
    axes.apply_aspect()  # it may change the limits, and so the ticks
    for axis in (axes.xaxis, axes.yaxis):
        if axes.axison and (ruler := Ruler(axis)).is_plain():
            axis.set_visible(False)
            axes.add_artist(ruler)
    out = io.StringIO()
    renderer = Renderer(WIDTH, HEIGHT, out, metadata={"Date": None})  # type: ignore[no-untyped-call]
    axes.figure.figure.draw(renderer)
    renderer.finalize()  # type: ignore[no-untyped-call]
    return out.getvalue()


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


class Renderer(RendererSVG):
    def get_text_width_height_descent(
        self, s: str, prop: FontProperties, ismath: object
    ) -> tuple[float, float, float]:
        return _measure(s, prop.copy(), ismath)


@functools.lru_cache(4096)
def _measure(text: str, font: FontProperties, ismath: bool) -> tuple[float, float, float]:
    return text_to_path.get_text_width_height_descent(text, font, ismath)
