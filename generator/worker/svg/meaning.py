"""Whether a figure says the same in a dark page's colours. If in doubt, it keeps its background.

The answer is for the whole figure, so a colour never has two looks: a line always matches its
legend and its colour bar, wherever they stand.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import Collection
from matplotlib.colors import CSS4_COLORS, get_named_colors_mapping, to_rgb, to_rgba
from matplotlib.figure import FigureBase
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.spines import Spine
from matplotlib.text import Text

from generator.worker.svg.dark import (
    PAPER,
    VARIABLES,
    Colour,
    Points,
    hex_of,
    is_grey,
    is_paper,
    is_steady,
    on_dark,
)
from generator.worker.svg.palette import PALETTE
from generator.worker.svg.rasters import has_markers

TRANSPARENT = (0, 0, 0, 0)
MANY_COLOURS = 24  # more than this are a scale, not categories
SAMPLE = 1000  # enough of a colour map's colours to tell whether they are the palette's
# Distances in CIELAB, where 2 can just be seen and black is 100 from white.
SAME, DISTINCT = 2, 30
SHRINKAGE = 0.6  # two colours that are nearer than DISTINCT must keep this share of their distance
LIGHTNESS = re.compile(
    r"\b(black|white|dark|light|pale|bright)|[黑白]|[深淺浅暗亮淡][色藍蓝綠绿紅红灰紫]|[越愈較较最][深淺浅暗亮淡]"
)
SHADES = CSS4_COLORS.keys() - {"blue", "purple", "gray", "grey"}  # those four stay what they are


@dataclass
class Colours:
    """Those of what is plotted. A reader compares them within each set."""

    bodies: set[Colour] = field(default_factory=set)  # lines and fills
    edges: set[Colour] = field(default_factory=set)  # around fills
    notes: set[Colour] = field(default_factory=set)  # text among the data

    def add(self, faces: Any, edges: Any) -> None:
        fills = _visible(faces)
        self.bodies |= fills
        (self.edges if fills else self.bodies).update(_visible(edges))


def suits_dark_page(figure: FigureBase, words: Iterable[str], as_pixels: Iterable[Artist]) -> bool:
    """Of a figure that has been drawn, with these words in it and these artists rasterised."""
    artists, pixels = list(_contents(figure)), set(as_pixels)
    labels = [each.get_text() if isinstance(each, Text) else each.get_label() for each in artists]
    if _names_a_shade(" ".join(map(str, [*words, *labels]))):
        return False
    colours = Colours()
    for artist in artists:
        own = _colours(artist)
        if _is_fixed(artist, own, artist in pixels or artist.get_rasterized()):
            return False
        colours.bodies |= own.bodies
        colours.edges |= own.edges
        colours.notes |= own.notes
    everything = colours.bodies | colours.edges | colours.notes
    if _are_palette(everything):
        return True  # its dark forms were chosen to match
    if len(everything) > MANY_COLOURS:
        return False
    keep_order = all(map(_keep_order, (colours.bodies, colours.edges, colours.notes)))
    return keep_order and _stay_apart(colours.bodies | colours.edges) and _stay_apart(colours.notes)


def _contents(artist: Artist) -> Iterator[Artist]:
    """The artist and all that shows in it, but for axis lines, ticks and plain backgrounds."""
    if not artist.get_visible() or isinstance(artist, (Axis, Spine)):
        return
    yield artist
    is_legend = isinstance(artist, Legend)
    ground = getattr(artist, "legendPatch" if is_legend else "patch", None)
    for child in artist.get_children():
        if not (child is ground and isinstance(child, Patch) and is_paper(child.get_facecolor())):
            yield from _contents(child)


def _names_a_shade(text: str) -> bool:
    """Such as "black = dead" or "darker is later", which the dark colours would make false."""
    named = SHADES.intersection(re.findall("[a-z]+", text.lower()))
    return bool(LIGHTNESS.search(text.lower())) or not all(is_steady(to_rgb(n)) for n in named)


def _colours(artist: Artist) -> Colours:
    colours = Colours()
    if isinstance(artist, Collection):  # asking a 3-D artist itself would project it again
        faces, edges = Collection.get_facecolor(artist), Collection.get_edgecolor(artist)
        some = slice(None if artist.get_array() is None else SAMPLE)
        colours.add(np.reshape(faces, (-1, 4))[some], np.reshape(edges, (-1, 4))[some])
    elif isinstance(artist, Patch):
        colours.add(
            artist.get_facecolor(), artist.get_edgecolor() if artist.get_linewidth() else []
        )
    elif isinstance(artist, Line2D):
        faded = functools.partial(to_rgba, alpha=artist.get_alpha())
        if artist.get_linestyle() != "None":
            colours.add([], faded(artist.get_color()))
        if has_markers(artist):
            colours.add(faded(artist.get_markerfacecolor()), faded(artist.get_markeredgecolor()))
    elif isinstance(artist, (Axes, FigureBase)):
        shown = (text for text in artist.texts if text.get_visible() and text.get_text())
        colours.notes = {to_rgba(text.get_color(), text.get_alpha()) for text in shown}
    return colours


def _visible(colours: Any) -> set[Colour]:
    rows = np.reshape(colours, (-1, 4))
    return set(map(tuple, rows[rows[:, 3] > 0].tolist()))


def _is_fixed(artist: Artist, own: Colours, is_pixels: bool) -> bool:
    """Whether it needs the background that it was drawn on."""
    used = own.bodies | own.edges
    if isinstance(artist, (Axes, FigureBase)):
        has_pixels = isinstance(artist, Axes) and artist.get_rasterization_zorder() is not None
        return is_pixels or has_pixels or not is_paper(artist.get_facecolor())
    if is_pixels and not all(map(is_steady, used)):
        return True
    is_scale = hasattr(artist, "get_array") and artist.get_array() is not None  # or an image
    return is_scale and not (used and _are_palette(used))


def _are_palette(colours: set[Colour]) -> bool:
    return all(hex_of(colour) in VARIABLES for colour in colours)


def _stay_apart(colours: set[Colour]) -> bool:
    """Whether each can still be told from the others, and from the background."""
    both = _looks([*colours, TRANSPARENT])
    light, dark = (np.linalg.norm(looks[:, None] - looks, axis=2) for looks in both)
    return bool(np.all(dark >= np.minimum(SHRINKAGE * light - SAME, DISTINCT)))


def _keep_order(colours: set[Colour]) -> bool:
    """Whether the darker of two stays the darker, wherever that may mean something.

    It may between two greys. So it may among three colours, unless each was picked by its name:
    the others may be steps of a colour map.
    """
    greys = [colour for colour in colours if is_grey(colour) or hex_of(colour) == PALETTE["ink"]]
    if greys and np.ptp(_looks(greys)[0][:, 0]) > SAME:
        return False
    opaque = {(*colour[:3], 1.0) for colour in colours}
    cycle = rcParams["axes.prop_cycle"].by_key().get("color", [])
    picked = _named() | {hex_of(to_rgb(colour)) for colour in cycle}
    are_picked = all(hex_of(colour) in picked for colour in opaque)
    return len(opaque) < 3 or are_picked or all(map(is_steady, opaque))


@functools.cache
def _named() -> set[str]:
    names = (name for name in get_named_colors_mapping() if not name.startswith("xkcd:"))
    return {hex_of(to_rgb(name)) for name in names} | VARIABLES.keys()


def _looks(colours: list[Colour]) -> tuple[Points, Points]:
    """Each colour in CIELAB, as it shows on a light page and on a dark one."""
    light, opacity = np.hsplit(np.array(colours, dtype=float), [3])
    dark = np.array([on_dark(colour[:3]) for colour in colours])
    return _lab(1 + (light - 1) * opacity), _lab(PAPER + (dark - PAPER) * opacity)


def _lab(rgb: Points) -> Points:
    linear = np.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92)
    to_xyz = [[0.4339, 0.3762, 0.1899], [0.2126, 0.7152, 0.0722], [0.0177, 0.1095, 0.8728]]
    xyz = np.array(to_xyz) @ linear.T  # as shares of white's
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
    return np.column_stack([116 * y - 16, 500 * (x - y), 200 * (y - z)])
