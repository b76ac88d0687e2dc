"""What a chapter's code hands to the pages. It is plain data, so loading it needs no NumPy."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal, Union

from generator.exhibits import Control, Table
from generator.outputs.variables import scalars_of

ID_PREFIX = "\ufdd3"  # starts each id in a panel, until the page gives it a unique prefix
FAILURE = "application/x-fitbook-failure"  # marks the bundle that tells of a cell's error

Constant = Union[bool, int, float, str]


@dataclass(frozen=True)
class LegendEntry:
    label: str
    swatch: str  # SVG, 28 by 14


@dataclass(frozen=True)
class Panel:
    svg: str  # what goes inside <svg>
    legend: tuple[LegendEntry, ...]


@dataclass(frozen=True)
class Drawing:
    """A Matplotlib figure as its author drew it, with its own size and legends."""

    svg: str  # what goes inside <svg>
    width: float  # in points
    height: float
    left: float = 0.0  # of its viewBox: the crop, from the figure's top left corner
    top: float = 0.0
    notice: str = ""  # how it falls short of the original, for the page and the terminal


@dataclass(frozen=True)
class Variation:
    """A script run again, with other constants or another seed."""

    settings: dict[str, Constant]  # the constants that were replaced
    seed: int
    values: dict[str, Constant]  # its top-level numbers, booleans and short texts
    drawings: dict[str, Drawing]  # only those that a page shows


@dataclass(frozen=True)
class DrawnExplorer:
    """Every state, ready to show.

    A state is a row of indices into `pool`, one for each layer: the live parts of the panels,
    then the readouts. Rows are in the order of `itertools.product` over the controls.
    """

    controls: tuple[Control, ...]
    panels: tuple[Panel, ...]
    readouts: tuple[tuple[int, str, str], ...]  # layer, label, value at the start
    pool: list[str]
    states: list[list[int]]


@dataclass(frozen=True)
class Picture:
    """An image that the code displayed."""

    data: bytes
    suffix: str
    width: int | None = None


@dataclass(frozen=True)
class Text:
    """Printed output, or warnings and logs, with any ANSI colour codes."""

    text: str
    kind: Literal["printed", "messages"] = "printed"


@dataclass(frozen=True)
class Bundle:
    """A displayed value in every form that it offers. Each medium picks the one that suits it."""

    data: dict[str, Any]  # by MIME type: text, the bytes of a picture or sound, or parsed JSON
    metadata: dict[str, Any] = field(default_factory=dict)

    @property
    def text(self) -> str:
        """The form for a terminal."""
        return str(self.data.get("text/markdown") or self.data.get("text/plain", ""))


@dataclass(frozen=True)
class Sliders:
    options: dict[str, list[Constant]]
    start: dict[str, Constant]  # the script's own values
    readouts: list[str]
    variations: list[Variation | None]  # in `itertools.product` order; None is still running


Figure = Union[Panel, Drawing, Picture]
Output = Union[Text, Bundle, Table, Drawing, Picture]


@dataclass(frozen=True)
class Outputs:
    values: dict[str, Any] = field(default_factory=dict)  # the chapter's entry in results.json
    params: dict[str, Any] = field(default_factory=dict)
    tables: dict[str, Table] = field(default_factory=dict)
    figures: dict[str, Figure] = field(default_factory=dict)  # one may have several names
    explorers: dict[str, DrawnExplorer] = field(default_factory=dict)
    datasets: dict[str, bytes] = field(default_factory=dict)
    is_private: bool = False  # whether the datasets hold a user's rows, not to be published
    pngs: dict[str, bytes] = field(default_factory=dict)  # the figures, for `fitbook run`

    # A script's or notebook's.
    cells: list[list[Output]] = field(default_factory=list)  # for each code cell
    variables: dict[str, bytes] = field(default_factory=dict)  # pickled, as few are ever cited
    saved_figures: dict[str, Drawing] = field(default_factory=dict)  # by the file's path
    assets: dict[str, bytes] = field(default_factory=dict)  # the run's own "plotly.min.js"
    notices: list[str] = field(default_factory=list)  # for the terminal
    failures: list[Any] = field(default_factory=list)  # the `Failure`s that `--keep-going` passed
    sources: list[str] = field(default_factory=list)  # of each code cell, as it ran
    pythons: list[str] = field(default_factory=list)  # in words, where it was not fitbook's own
    sliders: Sliders | None = None
    redraws: list[Variation | None] | None = None

    def scalars(self) -> dict[str, Constant]:
        """The numbers, booleans and short texts, under names such as `K` and `config.lr`."""
        return scalars_of(self.variables)
