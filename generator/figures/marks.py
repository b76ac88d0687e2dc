"""An explorer's lines, markers and polygons restated as bare SVG paths, which a page can move."""

from typing import Any

import numpy as np
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.markers import MarkerStyle
from matplotlib.patches import Patch
from matplotlib.transforms import Affine2D

from generator.worker.svg.dark import paint


def has_line(line: Line2D) -> bool:
    return line.get_linestyle() != "None"


def line_style(line: Line2D, scale: float) -> str:
    style = _style(
        "none", to_rgba(line.get_color(), line.get_alpha()), line.get_linewidth() * scale
    )
    _, dashes = line._dash_pattern  # type: ignore[attr-defined]  # it has no public getter
    return style + (f' stroke-dasharray="{_numbers(np.array(dashes) * scale)}"' if dashes else "")


def marker_style(line: Line2D, scale: float) -> str:
    face = to_rgba(line.get_markerfacecolor(), line.get_alpha())
    edge = to_rgba(line.get_markeredgecolor(), line.get_alpha())
    return _style(face, edge, line.get_markeredgewidth() * scale)


def patch_style(patch: Patch, scale: float) -> str:
    return _style(patch.get_facecolor(), patch.get_edgecolor(), patch.get_linewidth() * scale)


def marker_outline(marker: Any, size: float) -> str:
    """Path commands that draw a marker around the current point."""
    if marker == "o":
        r = round(size / 2, 1)
        return f"m{-r} 0a{r} {r} 0 1 0 {2 * r} 0a{r} {r} 0 1 0 {-2 * r} 0"
    style = MarkerStyle(marker)
    outline = style.get_path().transformed(style.get_transform() + Affine2D().scale(size, -size))
    commands, pen = "", np.zeros(2)
    for stroke in map(np.asarray, outline.to_polygons(closed_only=False)):
        commands += f"m{_numbers(np.diff(stroke, axis=0, prepend=[pen]))}"
        pen = stroke[-1]
    return commands


def _style(fill: Any, stroke: Any, width: float) -> str:
    visible = [rgba if rgba[3] else None for rgba in (to_rgba(fill), to_rgba(stroke))]
    return f'{paint(*visible)} stroke-width="{width:g}"'


def _numbers(values: Any) -> str:
    return " ".join(f"{value:g}" for value in np.round(values, 1).flat)
