"""Where a figure's parts stand: all that `tight_layout` and the layout engines move."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

Layout = tuple[tuple[float, ...], ...]


def layout_of(figure: Any) -> Layout:
    return tuple(tuple(map(float, _place_of(part))) for part in _parts(figure))


@contextmanager
def laid_out(figure: Any, layout: Layout) -> Iterator[None]:
    """Hold the figure in a layout that it had earlier, if it still has as many parts."""
    parts, present = list(_parts(figure)), layout_of(figure)
    with ExitStack() as undo:
        if engine := figure.get_layout_engine():
            engine.execute = lambda _: None
            undo.callback(delattr, engine, "execute")
        has_same_parts = list(map(len, layout)) == list(map(len, present))
        if has_same_parts:
            for part, then, now in zip(parts, layout, present):
                if then != now:
                    _move(part, then)
                    undo.callback(_move, part, now)
        yield


def _parts(figure: Any) -> Iterator[Any]:
    yield from figure.texts
    yield from (child for child in figure.get_children() if child in figure.axes)
    for subfigure in figure.subfigs:
        yield subfigure
        yield from _parts(subfigure)


def _place_of(part: Any) -> Any:
    if hasattr(part, "bbox_relative"):  # a subfigure
        return part.bbox_relative.extents
    is_axes = hasattr(part, "get_axes_locator")
    return part.get_position(original=True).extents if is_axes else part.get_position()


def _move(part: Any, place: tuple[float, ...]) -> None:
    from matplotlib.transforms import Bbox

    if len(place) == 2:  # a text
        part.set_position(place)
    elif hasattr(part, "bbox_relative"):
        part.bbox_relative.set(Bbox.from_extents(*place))
    else:
        is_in_layout = part.get_in_layout()  # which `set_position` turns off
        part.set_position(Bbox.from_extents(*place))
        part.set_in_layout(is_in_layout)
