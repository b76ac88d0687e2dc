"""A panel's legend. Matplotlib draws each swatch, so it matches whatever it stands for."""

from typing import Any

from matplotlib.backend_bases import GraphicsContextBase
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.offsetbox import DrawingArea
from matplotlib.text import Text

from generator.figures.panels import fitted
from generator.figures.style import Style
from generator.outputs import LegendEntry
from generator.worker.svg.dark import Points
from generator.worker.svg.lettering import marked
from generator.worker.svg.shapes import ShapeRenderer
from generator.worker.svg.strokes import Box

FRAME = (0, 0, 28, 14)  # of a swatch, as the templates size it


def own_legends(figure: Figure) -> list[Legend]:
    """Those that the author made with `legend()`."""
    placed = [each for axes in figure.axes for each in (*axes.artists, axes.get_legend())]
    legends = dict.fromkeys([*placed, *figure.legends])
    return [each for each in legends if isinstance(each, Legend) and each.get_visible()]


def _labelled(figure: Figure) -> tuple[list[Any], list[str]]:
    """The handles and labels of all the axes, twins included."""
    handles, labels = [], []
    for axes in figure.axes:
        own_handles, own_labels = axes.get_legend_handles_labels()
        handles += own_handles
        labels += own_labels
    return handles, labels


def add_legend(figure: Figure) -> None:
    """Below the panel, for a picture file, which has no page to lay one out."""
    handles, labels = _labelled(figure)
    if handles and not own_legends(figure):
        below: Style = {"loc": "upper center", "bbox_to_anchor": (0.5, -0.19), "ncols": 2}
        figure.axes[0].legend(handles, labels, frameon=False, fontsize=11, **below)


def legend_entries(figure: Figure) -> tuple[LegendEntry, ...]:
    """Those of the author's own legends, or else one for each artist that has a label."""
    legends = own_legends(figure)
    handles, labels = _labelled(figure)
    if handles and not legends:
        legends = [Legend(figure, handles, labels, handlelength=1.9, handleheight=0.75)]
    entries = []
    for legend in legends:
        title = legend.get_title().get_text()
        if title:
            entries.append(LegendEntry(marked(title), ""))
        texts: list[Text] = legend.get_texts()
        for text, area in zip(texts, legend.findobj(DrawingArea), strict=True):
            entries.append(LegendEntry(marked(text.get_text()), _swatch(figure, area)))
    return tuple(entries)


def _swatch(figure: Figure, area: DrawingArea) -> str:
    renderer = SwatchRenderer(figure)
    area.set_offset((0, renderer.height))
    area.draw(renderer)
    return fitted("".join(mark for _, mark in renderer.marks), renderer.extent(), FRAME)


class SwatchRenderer(ShapeRenderer):
    """It uses no ids, so that a page can compare swatches, and show one as often as it likes."""

    def copies(self, data: str, points: Points) -> str:
        places = (f"translate({x:.1f} {y:.1f})" for x, y in points.tolist())
        return "".join(f'<path d="{data}" transform="{place}"/>' for place in places)

    def hatched(self, gc: GraphicsContextBase, data: str, box: Box, tile: str) -> str:
        left, top, right, bottom = box
        size = f'width="{right - left:.1f}" height="{bottom - top:.1f}"'
        return f'<svg x="{left:.1f}" y="{top:.1f}" {size}>{tile}</svg>'
