"""Every state of an explorer, computed now as the path data and text that the page swaps in."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Affine2D

from generator.exhibits import Explorer, State
from generator.figures import marks
from generator.figures.export import to_panel
from generator.figures.style import HEIGHT, WIDTH
from generator.outputs import DrawnExplorer, Panel
from generator.project.results import plain
from generator.text import number
from generator.worker.svg.lettering import marked
from generator.worker.svg.rasters import has_markers

SCALE = 4  # path units to the point: whole numbers are then smooth enough, and short
BOUNDS = (-WIDTH * SCALE, -HEIGHT * SCALE, 2 * WIDTH * SCALE, 2 * HEIGHT * SCALE)


@dataclass(frozen=True)
class Layer:
    """One SVG element that changes with the state."""

    gid: str
    encode: Callable[[Any], str]


def draw_explorer(explorer: Explorer) -> DrawnExplorer:
    """The panels in their opening state, and what each layer and readout shows in every state."""
    start = explorer.state(*(control.start for control in explorer.controls))
    layers: list[Layer] = []
    panels = tuple(_draw_panel(axes, start, layers) for axes in explorer.panels)
    for gid in start.shapes.keys() - {layer.gid for layer in layers}:
        raise ValueError(f"no line, polygon or text in the explorer's panels has the gid '{gid}'")

    pool: dict[str, int] = {}  # each different text is stored once, and the states hold its number
    states = []
    for positions in itertools.product(*(range(len(c.options)) for c in explorer.controls)):
        state = explorer.state(*positions)
        shown = [layer.encode(state.shapes[layer.gid]) for layer in layers]
        shown += [_readout(state.readouts[label]) for label in start.readouts]
        states.append([pool.setdefault(text, len(pool)) for text in shown])

    readouts = enumerate(start.readouts.items(), start=len(layers))
    return DrawnExplorer(
        tuple(replace(control, options=plain(control.options)) for control in explorer.controls),
        panels,
        tuple((layer, label, _readout(value)) for layer, (label, value) in readouts),
        list(pool),
        states,
    )


def _draw_panel(axes: Axes, start: State, layers: list[Layer]) -> Panel:
    """One panel in the opening state. Its moving parts are added to `layers`."""
    axes.autoscale_view()  # Matplotlib would settle the frame only when it draws
    axes.apply_aspect()
    live: dict[str, str | tuple[int, str]] = {}
    for artist in _artists(axes):
        gid = artist.get_gid()
        if gid is None or gid not in start.shapes:
            continue
        shape = start.shapes[gid]
        if isinstance(artist, Text):
            artist.set_text(shape or "\u00a0")  # an empty text would not be drawn
            live[gid] = (len(layers), _words(shape))
            layers.append(Layer(gid, _words))
            continue
        paths = ""
        for style, encode in _paths(artist):
            paths += f'<path data-layer="{len(layers)}" d="{encode(shape)}"{style}/>'
            layers.append(Layer(gid, encode))
        live[gid] = _window(axes, artist.get_clip_on(), paths)
    return to_panel(axes, live)


def _artists(axes: Axes) -> Iterator[Artist]:
    """Like `findobj`, which would first make every tick, at great cost."""
    yield from axes.get_children()
    for axis in (axes.xaxis, axes.yaxis):
        yield from (axis.label, *(tick.label1 for tick in axis.majorTicks))


def _words(shape: Any) -> str:
    return marked(str(shape))


def _readout(value: float | str) -> str:
    return value if isinstance(value, str) else number(value)


def _window(axes: Axes, clips: bool, content: str) -> str:
    """An inner <svg> over the plotting area, which counts in path units."""
    left, bottom, width, height = axes.bbox.bounds
    box = {"x": left, "y": HEIGHT - bottom - height, "width": width, "height": height}
    view = " ".join(f"{value * SCALE:g}" for value in box.values())
    place = " ".join(f'{name}="{value:g}"' for name, value in box.items())
    overflow = "" if clips else ' style="overflow: visible"'
    return f'<svg {place} viewBox="{view}"{overflow}>{content}</svg>'


def _paths(artist: Artist) -> Iterator[tuple[str, Callable[[Any], str]]]:
    """The style and encoder of each <path> that draws this artist."""
    to_path_units = Affine2D().scale(SCALE, -SCALE).translate(0, HEIGHT * SCALE)
    transform = artist.get_transform() + to_path_units
    affine = transform.get_affine()  # once: Matplotlib would multiply it out for every state

    def encoder(commands: Callable[[Any], str]) -> Callable[[Any], str]:
        known: dict[bytes, str] = {b"": ""}  # many states share a shape

        def encode(shape: Any) -> str:
            points = np.array(shape, dtype=float).reshape(2, -1).T
            key = points.tobytes()
            if key not in known:
                known[key] = commands(affine.transform(transform.transform_non_affine(points)))
            return known[key]

        return encode

    if isinstance(artist, Patch):
        yield marks.patch_style(artist, SCALE), encoder(lambda points: _strokes(points, None))
    if isinstance(artist, Line2D) and marks.has_line(artist):
        yield marks.line_style(artist, SCALE), encoder(lambda points: _strokes(points, BOUNDS))
    if isinstance(artist, Line2D) and has_markers(artist):
        outline = marks.marker_outline(artist.get_marker(), artist.get_markersize() * SCALE)
        yield marks.marker_style(artist, SCALE), encoder(lambda points: _dots(points, outline))


def _strokes(points: Any, clip: tuple[float, float, float, float] | None) -> str:
    """Lines through the points, as steps from one to the next, which compress well."""
    path = Path(points)
    path.simplify_threshold = 0.5
    path = path.cleaned(remove_nans=True, clip=clip, simplify=clip is not None)
    vertices = np.rint(np.asarray(path.vertices)[:-1]).astype(int)
    steps = vertices.copy()
    steps[1:] -= vertices[:-1]
    lifts = np.asarray(path.codes)[:-1] == Path.MOVETO  # where a stroke starts
    needed = lifts | steps.any(axis=1)
    steps = steps[needed]
    starts = [*np.flatnonzero(lifts[needed]), len(steps)]
    strokes = (steps[a:b].ravel().tolist() for a, b in itertools.pairwise(starts))
    return "".join("m" + " ".join(map(str, stroke)) for stroke in strokes).replace(" -", "-")


def _dots(points: Any, outline: str) -> str:
    inside = np.all((points > BOUNDS[:2]) & (points < BOUNDS[2:]), axis=1)
    return "".join(f"M{x} {y}{outline}" for x, y in np.rint(points[inside]).astype(int).tolist())
