"""A Matplotlib renderer that writes small SVG for light and dark pages, and notes its extent.

Each mark is one line of the result, and ids come from content, so the lines that two figures
share are equal.
"""

from __future__ import annotations

import hashlib
import re
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.figure import Figure
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Transform

from generator.outputs import ID_PREFIX
from generator.worker.svg import rasters
from generator.worker.svg.dark import OPAQUE, Colour, Points, Surfaces, is_steady, paint
from generator.worker.svg.strokes import Box, colour_of, path_data, pen, stroke_of

TAG = re.compile(r"^<\w+")
FLIP = Affine2D().scale(1, -1)


class Marker:
    """A shape that is drawn at many points."""

    def __init__(self, shape: Path, sizing: Transform) -> None:
        sizing = Affine2D(FLIP.get_matrix() @ sizing.get_matrix())
        self.data = path_data(shape, sizing, digits=2)
        self.radius = np.abs(sizing.transform(shape.vertices)).max(initial=0)


class Scatter(RendererBase):
    """Gathers the points of a scatter of one shape into runs that look alike: each is one mark."""

    def __init__(self) -> None:
        super().__init__()
        self.runs: list[tuple[GraphicsContextBase, Colour | None, list[Points]]] = []
        self._look: object = None

    def draw_path(
        self, gc: GraphicsContextBase, path: Path, transform: Transform, rgbFace: Any = None
    ) -> None:
        face = colour_of(gc, rgbFace)
        look = (face, stroke_of(gc), gc.get_linewidth(), str(gc.get_dashes()))
        if look != self._look:
            self._look, context = look, self.new_gc()
            context.copy_properties(gc)  # Matplotlib changes this one for the next point
            self.runs.append((context, face, []))
        self.runs[-1][2].append(transform.get_matrix()[:2, 2])


class ShapeRenderer(RendererBase):
    """It counts in the figure's own pixels, from the top left."""

    def __init__(self, figure: Figure) -> None:
        super().__init__()
        self.width, self.height = map(float, figure.bbox.size)
        self.scale = figure.dpi / 72
        self.magnification = rasters.DPI / figure.dpi
        # A mark may hang off the figure, but one that is far away would shrink the rest to nothing.
        self.reach = (-2 * self.width, -2 * self.height, 3 * self.width, 3 * self.height)
        self.flip = np.array([[1, 0, 0], [0, -1, self.height], [0, 0, 1]])
        self.surfaces = Surfaces()
        self.definitions: dict[str, str] = {}  # markup without an id: its id
        self.marks: list[tuple[str, str]] = []  # the id of its clip, markup
        self.boxes: list[Box] = []

    def markup(self) -> str:
        named = (TAG.sub(rf'\g<0> id="{name}"', each) for each, name in self.definitions.items())
        lines = ["<defs>", *named, "</defs>"]
        for clip, group in groupby(self.marks, itemgetter(0)):
            marks = [mark for _, mark in group]
            lines += [f'<g clip-path="url(#{clip})">', *marks, "</g>"] if clip else marks
        return "\n".join(lines)

    def extent(self) -> Box:
        boxes = np.array(self.boxes or [(0, 0, self.width, self.height)])
        return (*boxes[:, :2].min(axis=0).tolist(), *boxes[:, 2:].max(axis=0).tolist())

    def draw_path(
        self, gc: GraphicsContextBase, path: Path, transform: Transform, rgbFace: Any = None
    ) -> None:
        fill = colour_of(gc, rgbFace)
        if not (fill or gc.get_hatch() or stroke_of(gc)):
            return
        placing = Affine2D(self.flip @ transform.get_matrix())
        vertices = placing.transform(path.vertices)
        points = vertices if path.codes is None else vertices[path.codes != Path.CLOSEPOLY]
        clip, window = self.clip_of(gc)
        box = self.cover(points, gc.get_linewidth() * self.scale / 2, window)
        if not box:
            return
        is_line = not fill and not gc.get_hatch()
        limits = self.reach if is_line else None
        simplify = is_line and path.should_simplify
        data = path_data(path, placing, limits, simplify, gc.get_sketch_params())
        if gc.get_hatch():
            hatching = self.hatched(gc, data, box, self._hatch_tile(gc, fill))
            mark = f'<path d="{data}"{paint(fill, None)}/>{hatching}'
            mark += f'<path d="{data}"{paint(None, stroke_of(gc))}{pen(gc, self.scale)}/>'
        else:
            mark = f'<path d="{data}"{paint(fill, stroke_of(gc))}{pen(gc, self.scale)}/>'
        self.marks.append((clip, mark))
        if fill:
            self.surfaces.add(Path(vertices, path.codes), box, fill)

    def draw_markers(
        self,
        gc: GraphicsContextBase,
        marker_path: Path,
        marker_trans: Transform,
        path: Path,
        trans: Transform,
        rgbFace: Any = None,
    ) -> None:
        points = Affine2D(self.flip @ trans.get_matrix()).transform(path.vertices)
        self._stamp(gc, Marker(marker_path, marker_trans), points, rgbFace)

    def draw_path_collection(self, gc: GraphicsContextBase, *parts: Any, **named: Any) -> None:
        master, paths, transforms, offsets, *_ = parts
        if len(paths) != 1 or len(transforms) != 1 or len(offsets) < 2 or gc.get_hatch():
            super().draw_path_collection(gc, *parts, **named)
            return
        scatter = Scatter()
        scatter.draw_path_collection(gc, *parts, **named)
        sizing = Affine2D(transforms[0]) + master
        marker = Marker(paths[0], sizing)
        placing = Affine2D().translate(*-sizing.get_matrix()[:2, 2]) + Affine2D(self.flip)
        for context, face, places in scatter.runs:
            self._stamp(context, marker, placing.transform_affine(np.array(places)), face)

    def draw_image(
        self, gc: GraphicsContextBase, x: float, y: float, im: Any, transform: Any = None
    ) -> None:
        height, width = np.array(im.shape[:2]) / self.magnification
        top = self.height - y - height
        clip, window = self.clip_of(gc)
        if im.size and self.cover(np.array([[x, top], [x + width, top + height]]), 0, window):
            place = f'x="{x:.1f}" y="{top:.1f}" width="{width:.1f}" height="{height:.1f}"'
            address = rasters.data_address(np.asarray(im)[::-1])
            self.marks.append(
                (clip, f'<image {place} preserveAspectRatio="none" href="{address}"/>')
            )

    def get_image_magnification(self) -> float:
        return self.magnification

    def get_canvas_width_height(self) -> tuple[float, float]:
        return self.width, self.height

    def points_to_pixels(self, points: Any) -> Any:
        return points * self.scale

    def define(self, markup: str) -> str:
        """Put it among the definitions, and return its id."""
        if markup not in self.definitions:
            digest = hashlib.blake2s(markup.encode(), digest_size=4).hexdigest()
            self.definitions[markup] = ID_PREFIX + digest
        return self.definitions[markup]

    def clip_of(self, gc: GraphicsContextBase) -> tuple[str, Box]:
        """The id of the mark's clip, if it has one, and the box outside which nothing shows."""
        path: Any  # its annotation says TransformedPath, but it is a Path
        path, transform = gc.get_clip_path()
        if path is not None and transform is not None:
            placing = Affine2D(self.flip @ transform.get_matrix())
            corners = placing.transform(path.vertices)
            window = (*corners.min(axis=0), *corners.max(axis=0))
            data = path_data(path, placing)
        elif (rectangle := gc.get_clip_rectangle()) is not None:
            (left, low), (right, high) = np.sort(rectangle.get_points(), axis=0).tolist()
            window = (left, self.height - high, right, self.height - low)
            data = f"M{left:.1f} {window[1]:.1f}H{right:.1f}V{window[3]:.1f}H{left:.1f}z"
        else:
            return "", self.reach
        return self.define(f'<clipPath><path d="{data}"/></clipPath>'), window

    def cover(self, points: Points, margin: float, window: Box) -> Box | None:
        """Extend the extent over the part of the points' box that shows, and return that."""
        points = points[np.isfinite(points).all(axis=1)]
        if not len(points):
            return None
        (left, top), (right, bottom) = points.min(axis=0).tolist(), points.max(axis=0).tolist()
        left, top = max(left - margin, window[0]), max(top - margin, window[1])
        right, bottom = min(right + margin, window[2]), min(bottom + margin, window[3])
        if left > right or top > bottom:
            return None
        self.boxes.append((left, top, right, bottom))
        return self.boxes[-1]

    def copies(self, data: str, points: Points) -> str:
        name = self.define(f'<path d="{data}"/>')
        return "".join(f'<use href="#{name}" x="{x:.1f}" y="{y:.1f}"/>' for x, y in points.tolist())

    def hatched(self, gc: GraphicsContextBase, data: str, box: Box, tile: str) -> str:
        size = f'width="{72 * self.scale:g}" height="{72 * self.scale:g}"'
        name = self.define(f'<pattern patternUnits="userSpaceOnUse" {size}>{tile}</pattern>')
        return f'<path d="{data}" fill="url(#{name})"/>'

    def _stamp(self, gc: GraphicsContextBase, marker: Marker, points: Points, face: Any) -> None:
        radius = marker.radius + gc.get_linewidth()
        clip, window = self.clip_of(gc)
        shown = (points + radius >= window[:2]) & (points - radius <= window[2:])
        points = points[shown.all(axis=1)]
        if not self.cover(points, radius, window):
            return
        style = paint(colour_of(gc, face), stroke_of(gc))
        copies = self.copies(marker.data, points)
        self.marks.append((clip, f"<g{style}{pen(gc, self.scale)}>{copies}</g>"))

    def _hatch_tile(self, gc: GraphicsContextBase, fill: Colour | None) -> str:
        side, colour = 72 * self.scale, tuple(np.asarray(gc.get_hatch_color()).tolist())
        data = path_data(gc.get_hatch_path(), Affine2D().scale(side, -side).translate(0, side))
        on_colour = fill is not None and fill[3] >= OPAQUE and is_steady(fill)
        width = gc.get_hatch_linewidth() * self.scale
        has_shapes = set(gc.get_hatch() or "") & set("oO.*")  # LibreOffice would fill between lines
        style = paint(colour if has_shapes else None, colour, kept=on_colour)
        return f'<path d="{data}"{style} stroke-width="{width:.3g}"/>'
