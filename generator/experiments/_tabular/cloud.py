"""Points to draw. Many are kept as a density, so that a page stays small whatever their number."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from generator.figures.style import DATA, INK, Style
from generator.learning.arrays import Floats, Indices
from generator.text import say

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_DOTS = 2000
COLUMNS, ROWS = 64, 44  # about square on a panel
TINTS = 6
BLOCK = 100_000

Limits = tuple[float, float]


def limits(values: Floats, margin: float) -> Limits:
    """The range of the values, widened at each end by a share of itself."""
    low, high = float(values.min()), float(values.max())
    width = max(high - low, 1e-12 * abs(high)) if high > low else abs(high) or 1
    return low - margin * width, high + margin * width


def dots(count: int) -> Style:
    """Smaller points where there are many, so that they don't hide the curves."""
    if count <= 40:
        return DATA
    size = 5.5 if count <= 100 else 4.5 if count <= 400 else 3.5
    return DATA | {"markersize": size, "mew": 0, "alpha": 0.65, "zorder": 1.9}


@dataclass(frozen=True, eq=False)
class Cloud:
    """The points themselves, or the edges of a grid and the count in each cell, row by row."""

    x: Floats
    y: Floats
    counts: Indices | None = None


def cloud_of(x: Floats, y: Floats) -> Cloud:
    if len(x) <= MAX_DOTS:
        return Cloud(x, y)
    across = np.linspace(*limits(x, margin=0.001), COLUMNS + 1)
    up = np.linspace(*limits(y, margin=0.001), ROWS + 1)
    # np.histogram2d would search for each point's cell, which takes ten times as long.
    counts = np.zeros(ROWS * COLUMNS, dtype=np.intp)
    for start in range(0, len(x), BLOCK):
        block = slice(start, start + BLOCK)
        cells = _cells(y[block], up) * COLUMNS + _cells(x[block], across)
        counts += np.bincount(cells, minlength=len(counts))
    return Cloud(across, up, counts.reshape(ROWS, COLUMNS))


def draw_cloud(axes: Axes, cloud: Cloud) -> None:
    """A density is layers of one tint. The first covers every point, so a lone outlier shows."""
    from matplotlib.patches import PathPatch
    from matplotlib.path import Path

    if cloud.counts is None:
        axes.plot(cloud.x, cloud.y, label=say("data"), **dots(len(cloud.x)))
        return
    label = say("data, stronger where denser")
    for least in np.linspace(1, cloud.counts.max(), TINTS, endpoint=False):
        # One rectangle for each run of neighbouring cells that hold enough points.
        rows, ends = np.nonzero(np.diff(cloud.counts >= least, prepend=False, append=False))
        left, right = cloud.x[ends[::2]], cloud.x[ends[1::2]]
        bottom, top = cloud.y[rows[::2]], cloud.y[rows[::2] + 1]
        corners = np.array([[left, right, right, left], [bottom, bottom, top, top]]).T
        outline = Path.make_compound_path_from_polys(corners)
        axes.add_artist(PathPatch(outline, color=INK, alpha=0.13, linewidth=0, label=label))
        label = "_already in the legend"


def _cells(values: Floats, edges: Floats) -> Indices:
    count = len(edges) - 1
    shares = (values - edges[0]) / (edges[-1] - edges[0])
    return np.asarray(np.minimum(shares * count, count - 1), dtype=np.intp)
