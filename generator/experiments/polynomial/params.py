"""The settings of a polynomial chapter. docs/kinds/polynomial.md explains each."""

from dataclasses import replace
from typing import Annotated

from msgspec import Meta, field

from generator.data.sources import SOURCES, Source, SourceName
from generator.data.table import TableFile
from generator.experiments._tabular.settings import MAX_LISTED_ROWS, Penalty
from generator.params import Degree, NonNegative, Settings

MAX_PANELS = 48
MAX_STATES = 2000
MAX_PERIODS = 10  # of the sine: Source.true_error resolves no more

Size = Annotated[int, Meta(ge=2, le=MAX_LISTED_ROWS)]
Sizes = Annotated[tuple[Size, ...], Meta(min_length=1, max_length=8)]
End = Annotated[float, Meta(ge=-1000, le=1000)]


class DataFile(TableFile, frozen=True):
    """A file and two of its columns. A file with only two needs no names."""

    x: str | None = None
    y: str | None = None


class Published(Settings, frozen=True):
    """Someone else's errors for one fit, to be quoted beside ours."""

    size: Size
    degree: Degree
    train_mse: NonNegative
    cv_mse: Annotated[tuple[NonNegative, ...], Meta(min_length=2, max_length=20)]
    lambda_: Penalty = field(default=0.0, name="lambda")
    rounding_error: bool = False


class Exploring(Settings, frozen=True):
    """What the explorer offers besides the chapter's own λs, and every degree up to its highest."""

    sizes: Annotated[tuple[Annotated[int, Meta(ge=2, le=500)], ...], Meta(min_length=1)]
    draws: Annotated[int, Meta(ge=2, le=10)] = 3


class Params(Settings, frozen=True):
    # The data: a known function plus noise, or else a file.
    source: SourceName | None = None
    range: tuple[End, End] | None = None
    noise: Annotated[float, Meta(ge=0, le=1e6)] | None = None
    sizes: Sizes = (15,)
    data: DataFile | None = None

    # The fits: every degree with every λ.
    degrees: Annotated[tuple[Degree, ...], Meta(min_length=1)] = ()
    lambdas: Annotated[tuple[Penalty, ...], Meta(max_length=30)] = ()
    divide_lambdas_by_m: bool = False
    penalise_intercept: bool = False
    folds: Annotated[int, Meta(ge=2, le=20)] = 5

    # What else to show, for a source.
    normal_equation: bool = False
    explorer: Exploring | None = None
    published: tuple[Published, ...] = ()

    def __post_init__(self) -> None:
        if (self.source is None) == (self.data is None):
            raise ValueError('Give either a source, "line" or "sine", or a [data] table.')
        for name in ("sizes", "degrees", "lambdas"):
            values = getattr(self, name)
            if len(set(values)) < len(values):
                raise ValueError(f"`{name}` has the same value twice. Remove one.")
        if self.data is None:
            self._check_simulation()
            return
        if self.data.categories:
            raise ValueError('`categories` goes with experiment = "regression".')
        for name in ("range", "noise", "sizes", "normal_equation", "explorer", "published"):
            if getattr(self, name) != getattr(Params(source="line"), name):
                raise ValueError(f"`{name}` goes with a source, not with [data]. Remove it.")

    def _check_simulation(self) -> None:
        width = self.population.high - self.population.low
        if width < 0.001:
            raise ValueError("`range` must be [low, high], at least 0.001 apart.")
        if self.source == "sine" and width > MAX_PERIODS:
            raise ValueError(f"`range` may span at most {MAX_PERIODS} periods of the sine.")
        if self.degrees and self.folds > min(self.sizes):
            raise ValueError(
                f"{min(self.sizes)} points can't make {self.folds} folds. "
                "Raise `sizes` or lower `folds`."
            )
        penalties = len(self.lambdas) or 1
        fits = len(self.sizes) * len(self.degrees) * penalties
        if fits > MAX_PANELS:
            raise ValueError(
                f"`sizes`, `degrees` and `lambdas` make {fits} fits, each with its figure. "
                f"The limit is {MAX_PANELS}."
            )
        if self.normal_equation and any(self.lambdas) and not self.penalise_intercept:
            raise ValueError(
                "The normal equation penalises the intercept, so to compare with it, "
                "set `penalise_intercept = true`."
            )
        if len({len(row.cv_mse) for row in self.published}) > 1:
            raise ValueError("Every `published` row needs the same number of folds in `cv_mse`.")
        if self.explorer:
            highest = max(self.degrees, default=0)
            states = highest * penalties * len(self.explorer.sizes) * self.explorer.draws
            if highest < 2:
                raise ValueError("The explorer needs a degree of 2 or more in `degrees`.")
            if states > MAX_STATES:
                raise ValueError(
                    f"The explorer would have {states} states, and the limit is {MAX_STATES}. "
                    "Give it fewer `sizes` or `draws`."
                )

    @property
    def population(self) -> Source:
        """The source, with the range and noise that were set or else its usual ones."""
        usual = SOURCES[str(self.source)]
        low, high = self.range or (usual.low, usual.high)
        noise = usual.noise if self.noise is None else self.noise
        return replace(usual, low=low, high=high, noise=noise)

    def penalty(self, setting: float, m: int) -> float:
        """The λ that an entry of `lambdas` stands for, on m rows."""
        return setting / m if self.divide_lambdas_by_m else setting
