"""A figure through our renderer: what becomes pixels, its crop and its background."""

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
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure

from generator.outputs import Drawing
from generator.worker.svg import rasters
from generator.worker.svg.dark import as_drawn, hex_of
from generator.worker.svg.fonts import accept_any_script
from generator.worker.svg.lettering import Renderer
from generator.worker.svg.meaning import suits_dark_page

MARGIN = 5  # points around the outermost marks
BUDGET = 150_000  # bytes of shapes


def to_svg(figure: Figure) -> Drawing:
    """Draw the figure once, cropped to what it shows. The figure is left as it was."""
    renderer = Renderer(figure)
    as_pixels = render(figure, renderer, BUDGET)
    corners = np.divide(renderer.extent(), renderer.scale) + MARGIN * np.array([-1, -1, 1, 1])
    left, top, right, bottom = corners.round(1).tolist()
    width, height = round(right - left, 1), round(bottom - top, 1)
    lines = [f'<g transform="scale({1 / renderer.scale:.5g})">', renderer.markup(), "</g>"]
    svg = "\n".join(lines)
    if not suits_dark_page(figure, renderer.words, as_pixels):
        svg = on_card(svg, figure, left, top, width, height)
    return Drawing(svg, width, height, left, top)


def on_card(svg: str, figure: Figure, left: float, top: float, width: float, height: float) -> str:
    """The markup on the figure's own background, in its own colours on every page."""
    *channels, opacity = to_rgba(figure.get_facecolor())
    on_white = hex_of(tuple(1 - (1 - channel) * opacity for channel in channels))
    box = f'x="{left}" y="{top}" width="{width}" height="{height}"'
    return f'<rect {box} rx="4" fill="{on_white}"/>{as_drawn(svg)}'


def render(figure: Figure, renderer: Renderer, budget: int) -> list[Artist]:
    """Draw the figure, with about `budget` bytes of shapes at most. Return what became pixels."""
    accept_any_script()
    heavy = rasters.heavy_artists(list(_with_insets(figure.axes)), budget)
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
        if heavy:  # Agg refuses a very long line unless it may draw it in pieces
            changes.enter_context(rc_context({"agg.path.chunksize": 10_000}))
        figure.draw(MixedModeRenderer(figure, width, height, dpi, renderer))  # type: ignore[arg-type, no-untyped-call]
    return heavy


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
