"""Matplotlib's paths and drawing state in SVG's terms."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase
from matplotlib.path import Path
from matplotlib.transforms import Transform

from generator.worker.svg.dark import Colour

Box = tuple[float, ...]  # left, top, right, bottom
COMMANDS = {1: "M", 2: "L", 3: "Q", 4: "C"}  # by Matplotlib's code for a vertex
STOP, MOVE, CLOSE = map(int, (Path.STOP, Path.MOVETO, Path.CLOSEPOLY))


def path_data(
    path: Path,
    transform: Transform,
    limits: Any = None,
    simplify: bool = False,
    sketch: Any = None,
    digits: int = 1,
) -> str:
    """The `d` of a <path>. A line is cut off at `limits`."""
    clean: Any = path.cleaned(
        transform, True, limits, simplify=simplify, curves=True, sketch=sketch
    )
    is_point = (clean.codes != STOP) & (clean.codes != CLOSE)
    numbers = clean.vertices[is_point].round(digits) + 0.0  # adding zero turns -0 into 0
    return _template(clean.codes.tobytes()) % tuple(numbers.ravel().tolist())


@functools.lru_cache(256)  # most paths are a tick, a bar or a marker
def _template(codes: bytes) -> str:
    """The commands, with a gap for each number. SVG lets any but a move go unrepeated."""
    pieces = []
    for previous, code in zip(b"\0" + codes, codes):
        if code in COMMANDS:
            is_repeated = code == previous and code != MOVE
            pieces.append((" " if is_repeated else COMMANDS[code]) + "%.12g %.12g")
        elif code == CLOSE:
            pieces.append("z")
    return "".join(pieces)


def colour_of(gc: GraphicsContextBase, colour: Any) -> Colour | None:
    """With its opacity, or None if it would not show."""
    if colour is None:
        return None
    red, green, blue, *opacity = map(float, colour)
    alpha = gc.get_alpha() if gc.get_forced_alpha() or not opacity else opacity[0]
    return (red, green, blue, alpha) if alpha else None


def stroke_of(gc: GraphicsContextBase) -> Colour | None:
    return colour_of(gc, gc.get_rgb()) if gc.get_linewidth() else None


def pen(gc: GraphicsContextBase, scale: float) -> str:
    """The attributes of an outline, but for its colour. `scale` is pixels to the point."""
    attributes = "" if gc.get_antialiased() else ' shape-rendering="crispEdges"'
    if not stroke_of(gc):
        return attributes
    attributes += f' stroke-width="{gc.get_linewidth() * scale:.3g}"'
    offset, dashes = gc.get_dashes()
    if dashes is not None:
        lengths = " ".join(f"{length * scale:.3g}" for length in np.asarray(dashes))
        attributes += f' stroke-dasharray="{lengths}"'
        attributes += f' stroke-dashoffset="{offset * scale:.3g}"' if offset else ""
    if gc.get_joinstyle() != "round":
        attributes += f' stroke-linejoin="{gc.get_joinstyle()}"'
    if gc.get_capstyle() != "butt":
        attributes += f' stroke-linecap="{gc.get_capstyle().replace("projecting", "square")}"'
    return attributes
