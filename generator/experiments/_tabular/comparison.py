"""What is reported of the fits to a user's file, whether it has one x column or many."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from generator.experiments._tabular.scores import Scores
from generator.experiments._tabular.variables import Variable
from generator.learning.arrays import Floats
from generator.learning.uncertainty import Uncertainty
from generator.text import SUPERSCRIPTS, say

DATASET = "data"


@dataclass(frozen=True, eq=False)
class FileFit(Scores):
    standard_errors: Floats | None  # None with a penalty, or with no rows to spare
    uncertainty: Uncertainty | None = field(repr=False)


AnyFit = TypeVar("AnyFit", bound=FileFit, covariant=True)


@dataclass(frozen=True)
class Estimate:
    """A coefficient in the file's own units, and its 95% interval if it has one."""

    term: str
    coefficient: float
    standard_error: float | None = None
    low: float | None = None
    high: float | None = None


class Predictions(NamedTuple):
    y: Floats
    margins: Floats | None  # half the width of each 95% prediction interval
    extrapolates: NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Comparison(Generic[AnyFit]):
    file: str
    y: Variable
    rows: int
    left_out: int  # rows with a missing value
    folds: int
    datasets: dict[str, dict[str, Any]]  # the only place for the file's rows, which may be private
    fits: list[AnyFit]
    best: AnyFit  # the lowest cross-validation error
    recommended: AnyFit  # by `rule`, among those within one standard error of that
    estimates: list[Estimate]  # of the recommended fit, as is everything below
    r_squared: float

    @property
    def rmse(self) -> float:
        return math.sqrt(self.recommended.train_mse)

    @property
    def degrees(self) -> list[int]:
        return sorted({fit.degree for fit in self.fits})

    @property
    def lambdas(self) -> list[float]:
        return sorted({fit.lambda_ for fit in self.fits})

    @property
    def rule(self) -> str:
        return say("the lowest degree, and then the least λ")

    @property
    def has_intervals(self) -> bool:
        return any(one.standard_error is not None for one in self.estimates) and not self.is_exact

    @property
    def is_exact(self) -> bool:
        return self.recommended.train_mse <= self.negligible_mse

    @property
    def negligible_mse(self) -> float:
        """A smaller error is only the rounding of y."""
        return (1e-14 * self.y.size()) ** 2


def estimates_of(fit: FileFit, terms: Sequence[str]) -> list[Estimate]:
    errors = np.full(len(terms), np.nan) if fit.standard_errors is None else fit.standard_errors
    reach = fit.uncertainty.critical_value if fit.uncertainty else math.nan
    return [
        Estimate(term, value)
        if math.isnan(error)
        else Estimate(term, value, error, value - reach * error, value + reach * error)
        for term, value, error in zip(
            terms, fit.coefficients.tolist(), errors.tolist(), strict=True
        )
    ]


def r_squared_of(fit: FileFit, y: Floats) -> float:
    return 1 - fit.train_mse / float(y.var()) if np.ptp(y) else math.nan


def power_name(name: str, power: int) -> str:
    if power == 0:
        return say("intercept")
    return name if power == 1 else name + str(power).translate(SUPERSCRIPTS)
