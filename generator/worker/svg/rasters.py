"""Which artists are too heavy to keep as shapes, and their pixels as a small file."""

from __future__ import annotations

import base64
import io
import math
from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import Collection, QuadMesh, TriMesh
from matplotlib.lines import Line2D
from numpy.typing import NDArray
from PIL import Image

DPI = 144
MOST_PIXELS = 4_000_000
MARKER, SHAPE, VERTEX = 60, 120, 11  # roughly the bytes that each takes
SIMPLIFIED = 6000  # vertices that are left of a long curve whose x only rises


def heavy_artists(all_axes: Sequence[Axes], budget: int) -> list[Artist]:
    """The heaviest artists, until the rest fit the budget. Any nearly as heavy go with them."""
    artists = [artist for axes in all_axes for artist in _plotted(axes)]
    weights = {artist: _weight(artist) for artist in artists}
    total = 0.0
    for weight in sorted(weights.values()):
        total += weight
        if total > budget:
            return [artist for artist in artists if weights[artist] >= 0.8 * weight]
    return []


def _plotted(axes: Axes) -> list[Artist]:
    return [*axes.collections, *axes.lines, *axes.patches]


def has_markers(line: Line2D) -> bool:
    return line.get_marker() not in ("None", "none", "", " ", None)


def _weight(artist: Artist) -> float:
    """Roughly the bytes that it would take as shapes."""
    if not artist.get_visible() or artist.get_rasterized():
        return 0
    if isinstance(artist, TriMesh) or getattr(artist, "_shading", None) == "gouraud":
        return math.inf  # SVG has no smooth shading
    if isinstance(artist, QuadMesh):
        return SHAPE * np.size(artist.get_coordinates()) / 2
    if isinstance(artist, Collection):
        return _collection_weight(artist)
    if isinstance(artist, Line2D):
        marked = has_markers(artist)
        x = np.asarray(artist.get_xdata(orig=False))
        if not marked and len(x) > SIMPLIFIED and np.all(x[1:] >= x[:-1]):
            return SIMPLIFIED * VERTEX
        return SHAPE + len(x) * (MARKER if marked else VERTEX)
    return SHAPE


def _collection_weight(collection: Collection) -> float:
    paths, points = collection.get_paths(), len(np.asarray(collection.get_offsets()))
    if points > 1:
        varied = len(collection.get_transforms()) > 1 or len(paths) > 1
        colours = Collection.get_facecolor(collection)
        coloured = collection.get_array() is not None or len(colours) > 1
        if varied:  # in size or shape, so that each point is a path of its own
            return points * 3 * SHAPE
        return points * (SHAPE if coloured else MARKER)
    # A 3-D artist has no paths until it is drawn, and no public count of them.
    solids = (getattr(collection, name, ()) for name in ("_faces", "_segslices", "_segments3d"))
    return SHAPE * max(len(paths), *map(len, solids)) + VERTEX * sum(map(len, paths))


def data_address(pixels: NDArray[np.uint8]) -> str:
    picture = Image.fromarray(pixels)
    if pixels[..., 3].min() == 255:
        picture = picture.convert("RGB")
    kind, data = "png", io.BytesIO()
    picture.save(data, kind, compress_level=3)
    if data.tell() > max(8000, picture.width * picture.height / 4):  # a photo, or as noisy as one
        kind, data = "webp", io.BytesIO()
        picture.save(data, kind, quality=80, alpha_quality=50, method=1)
    return f"data:image/{kind};base64,{base64.b64encode(data.getvalue()).decode()}"
