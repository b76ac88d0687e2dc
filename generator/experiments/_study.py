"""What the experiments that draw a dataset again and again have in common."""

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated, Self

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from generator.data.sources import SOURCES, Source, SourceName
from generator.learning.bias_variance import Fitter
from generator.learning.intervals import wilson
from generator.learning.polynomial import fit_polynomial
from generator.params import Degree, Settings

MAX_NUMBERS = 20_000_000  # held at once, over all the redraws

Noise = Annotated[float, Meta(ge=1e-6, le=1e6)]
Size = Annotated[int, Meta(ge=2, le=1000)]
Decay = Annotated[float, Meta(ge=0, le=1e12)]  # λ·m, which is how the homework gives λ
Degrees = Annotated[tuple[Degree, ...], Meta(min_length=1, max_length=16)]
FoldCount = Annotated[int, Meta(ge=2, le=20)]


class Study(Settings, frozen=True):
    redraws: Annotated[int, Meta(ge=100, le=20_000)] = 2000

    def require_room(self, numbers_per_redraw: float, remedy: str) -> None:
        if self.redraws * numbers_per_redraw > MAX_NUMBERS:
            raise ValueError(f"That is too much work. Lower `redraws`, or {remedy}.")


class PenalisedStudy(Study, frozen=True):
    penalise_intercept: bool = True

    def fitter(self, degree: int, penalty: float = 0.0) -> Fitter:
        return partial(
            fit_polynomial,
            degree=degree,
            penalty=penalty,
            penalise_intercept=self.penalise_intercept,
        )


@dataclass(frozen=True)
class Share:
    """The share of redraws in which something is so, with its 95% interval."""

    share: float
    low: float
    high: float

    @classmethod
    def of(cls, outcomes: NDArray[np.bool_]) -> Self:
        return cls(float(outcomes.mean()), *wilson(int(outcomes.sum()), len(outcomes)))

    def cells(self) -> tuple[float, str]:
        """For a table: the share, and the interval as text, rounded outwards."""
        low, high = math.floor(1000 * self.low) / 10, math.ceil(1000 * self.high) / 10
        return self.share, f"{low:.1f}–{high:.1f}%"


def source_with(name: SourceName, noise: float | None) -> Source:
    return SOURCES[name] if noise is None else replace(SOURCES[name], noise=noise)


def require_rising(**settings: tuple[float, ...]) -> None:
    for name, values in settings.items():
        if list(values) != sorted(set(values)):
            raise ValueError(f"List `{name}` in rising order, without repeats.")
