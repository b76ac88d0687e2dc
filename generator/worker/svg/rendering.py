"""A figure through our renderer: what becomes pixels, what a dark page keeps, and the crop."""

from __future__ import annotations

import math
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_mixed import MixedModeRenderer
from matplotlib.collections import Collection, PathCollection
from matplotlib.colors import to_rgba, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.transforms import Affine2D

from generator.outputs import Drawing
from generator.worker.svg import rasters
from generator.worker.svg.dark import VARIABLES, Surface, by_scheme, hex_of, is_paper, is_steady
from generator.worker.svg.fonts import accept_any_script
from generator.worker.svg.lettering import Renderer
from generator.worker.svg.strokes import path_data

MARGIN = 5  # points around the outermost marks
BUDGET = 150_000
MANY_COLOURS = 12  # more than this in one artist are a scale, not categories


def to_svg(figure: Figure) -> Drawing:
    """Draw the figure once, cropped to what it shows. The figure is left as it was."""
    renderer = Renderer(figure)
    render(figure, renderer, BUDGET)
    corners = np.divide(renderer.extent(), renderer.scale) + MARGIN * np.array([-1, -1, 1, 1])
    left, top, right, bottom = corners.round(1).tolist()
    width, height = round(right - left, 1), round(bottom - top, 1)
    lines = [f'<g transform="scale({1 / renderer.scale:.5g})">', renderer.markup(), "</g>"]
    if not renderer.themed:
        lines.insert(0, card(figure, left, top, width, height))
    return Drawing("\n".join(lines), width, height, left, top)


def card(figure: Figure, left: float, top: float, width: float, height: float) -> str:
    """The background of a figure that is the same on a dark page."""
    box = f'x="{left}" y="{top}" width="{width}" height="{height}"'
    return f'<rect {box} rx="4" fill="{hex_of(_ground(figure.get_facecolor()))}"/>'


def render(figure: Figure, renderer: Renderer, budget: int) -> None:
    """Draw the figure, with about `budget` bytes of shapes at most, and the rest as pixels."""
    accept_any_script()
    all_axes = list(_with_insets(figure.axes))
    heavy = rasters.heavy_artists(all_axes, budget)
    plated = [axes for axes in all_axes if _needs_plate(axes, heavy)]
    renderer.themed = _can_be_themed(figure, plated)
    width, height = figure.get_size_inches()
    dpi = min(rasters.DPI, math.sqrt(rasters.MOST_PIXELS / (width * height)))
    renderer.magnification = dpi / figure.dpi
    with ExitStack() as changes:
        changes.enter_context(warnings.catch_warnings())
        # Matplotlib says so of a 3-D scatter, and then rasterises it all the same.
        warnings.filterwarnings("ignore", "Rasterization of .* will be ignored")
        changes.callback(setattr, figure, "dpi", figure.dpi)
        changes.enter_context(changed(figure.patch, visible=False))
        for artist in heavy:
            changes.enter_context(changed(artist, rasterized=True))
        for axes in plated if renderer.themed else []:
            lowest_twin = next(a for a in all_axes if a.bbox.bounds == axes.bbox.bounds)
            changes.callback(lowest_twin.add_artist(Plate(lowest_twin, renderer)).remove)
        if heavy:  # Agg refuses a very long line unless it may draw it in pieces
            changes.enter_context(rc_context({"agg.path.chunksize": 10_000}))
        figure.draw(MixedModeRenderer(figure, width, height, dpi, renderer))  # type: ignore[arg-type, no-untyped-call]


class Plate(Artist):
    """The background of a plot whose colours carry values, which a dark page leaves as it is."""

    def __init__(self, axes: Axes, renderer: Renderer) -> None:
        super().__init__()
        self.patch, self.renderer = axes.patch, renderer
        self.set(zorder=-math.inf, in_layout=False)

    def draw(self, renderer: Any) -> None:
        placing = self.patch.get_transform() + Affine2D(self.renderer.flip)
        outline = self.patch.get_path().transformed(placing)
        colour = _ground(self.patch.get_facecolor())
        data = path_data(outline, Affine2D())
        mark = f'<path d="{data}" fill="none" style="fill:{by_scheme("none", hex_of(colour))}"/>'
        self.renderer.marks.append(("", mark))
        box = tuple(outline.get_extents().extents)
        self.renderer.surfaces.add(Surface(outline, box, holds_shapes=True, holds_text=True))


def _needs_plate(axes: Axes, heavy: list[Artist]) -> bool:
    if axes.images or not is_paper(to_rgba(axes.get_facecolor())):
        return True
    pixels = set(heavy)
    for artist in rasters.plotted(axes):
        mapped = isinstance(artist, Collection) and artist.get_array() is not None
        as_pixels = artist in pixels or artist.get_rasterized()
        if not (as_pixels or isinstance(artist, Collection)):
            continue
        colours = _colours(artist)
        if not as_pixels and all(hex_of(colour) in VARIABLES for colour in colours):
            continue
        is_field = mapped and not isinstance(artist, PathCollection)
        is_fixed = mapped or as_pixels or len(colours) > MANY_COLOURS
        if is_field or (is_fixed and not all(map(is_steady, colours))):
            return True
    return False


def _colours(artist: Artist) -> set[tuple[float, ...]]:
    """A sample of the colours that the artist is filled with, or else drawn in."""
    colours: Any = []
    if isinstance(artist, Collection):
        artist.update_scalarmappable()
        # Asking a 3-D artist for its colours would project it.
        colours = Collection.get_facecolor(artist)
        colours = np.reshape(colours if len(colours) else Collection.get_edgecolor(artist), (-1, 4))
    elif isinstance(artist, Line2D):
        colours = artist.get_color()
    elif isinstance(artist, Patch):
        colours = artist.get_facecolor() if artist.get_fill() else artist.get_edgecolor()
    rows = to_rgba_array(colours)
    return set(map(tuple, rows[:: max(1, len(rows) // 1000), :3].tolist()))


def _can_be_themed(figure: Figure, plated: list[Axes]) -> bool:
    """Otherwise the whole figure keeps its own background and colours."""
    if any(ax.get_rasterized() or ax.get_rasterization_zorder() is not None for ax in figure.axes):
        return False
    if figure.images or not is_paper(to_rgba(figure.get_facecolor())):
        return False
    # A plate must hold all that has to match it, which a legend beside the axes escapes.
    legends = [axes.get_legend() for axes in plated]
    anchored = [each for each in legends if each and each._bbox_to_anchor]  # type: ignore[attr-defined]
    escapes = any(legend.get_visible() for legend in (*figure.legends, *anchored))
    return not any(escapes or axes.name == "3d" for axes in plated)


def _ground(colour: Any) -> tuple[float, ...]:
    """A background as it looks on white."""
    *channels, opacity = to_rgba(colour)
    return (*(1 - (1 - channel) * opacity for channel in channels), 1.0)


def _with_insets(all_axes: list[Axes]) -> Iterator[Axes]:
    for axes in all_axes:
        yield axes
        yield from _with_insets(axes.child_axes)  # type: ignore[arg-type]


@contextmanager
def changed(artist: Artist, **properties: Any) -> Iterator[None]:
    before = {name: getattr(artist, f"get_{name}")() for name in properties}
    artist.update(properties)
    try:
        yield
    finally:
        artist.update(before)
