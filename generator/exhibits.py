"""What an experiment can show besides figures: tables and explorers."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Union

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from numpy.typing import ArrayLike

Cell = Union[float, str, None]


@dataclass(frozen=True)
class Column:
    heading: str
    group: str = ""  # neighbours in one group share a heading above their own
    best: Literal["min", "max"] | None = None  # which value to mark
    shade: bool = False  # tint by order of magnitude, on one scale for the whole table
    digits: int = 3
    percent: bool = False
    zero: float = 0.0  # anything smaller is rounding error, shown as "≈ 0"
    decimals: int | None = None  # a fixed number of them, in place of `digits`
    in_full: bool = False  # 217663 and not 2.18×10⁵, up to 10¹²
    texts: Sequence[str] = ()  # for each row, its number as the author's own format writes it


@dataclass(frozen=True)
class Table:
    """The first cell of a row is its heading. None is an empty cell."""

    columns: Sequence[str | Column]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    quoted: bool = False  # someone else's figures, labelled as such
    whole: bytes | None = None  # the CSV to offer, where `rows` are only some


@dataclass(frozen=True)
class Control:
    """A slider, a menu, a button that steps through the options, or a slider that can play."""

    label: str
    options: Sequence[float | str]
    start: int = 0
    kind: Literal["slider", "menu", "button", "player"] = "slider"


@dataclass(frozen=True)
class State:
    """What an explorer shows for one setting of its controls.

    `shapes` is keyed by the `gid` of an artist in the panels. A line or polygon takes `(xs, ys)`
    in data coordinates, where NaN lifts the pen; a text takes a string. `readouts` are the
    labelled values shown beside the controls. Every state has the same keys.
    """

    shapes: Mapping[str, tuple[ArrayLike, ArrayLike] | str]
    readouts: Mapping[str, float | str]


@dataclass(frozen=True)
class Explorer:
    """Panels with fixed axis limits, and `state(*positions)`, which takes each control's index."""

    controls: Sequence[Control]
    panels: Sequence[Axes]
    state: Callable[..., State]
