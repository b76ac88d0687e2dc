"""What is reported of the fits to a user's file, whether it has one x column or many."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from generator.experiments._tabular.forecast import Forecast
from generator.experiments._tabular.prediction import Trees
from generator.experiments._tabular.remarks import Wild
from generator.experiments._tabular.scores import Scores
from generator.experiments._tabular.split import Split
from generator.experiments._tabular.variables import Variable
from generator.learning.arrays import Floats
from generator.learning.uncertainty import Uncertainty
from generator.text import SUPERSCRIPTS, say

DATASET = "data"
READABLE_DIGITS = range(4, 11)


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
    """Every degree and λ that was tried on a file, and all about the one to recommend."""

    file: str
    y: Variable
    rows: int
    left_out: int  # rows with a missing value
    omissions: list[str]  # sentences on those rows, and on the columns that were not used
    wild: list[Wild]
    split: Split
    folds: int
    datasets: dict[str, dict[str, Any]]  # the only place for the file's rows, which may be private
    fits: list[AnyFit]
    best: AnyFit  # the lowest cross-validation error
    recommended: AnyFit  # by `rule`, among those within one standard error of that
    estimates: list[Estimate]  # of the recommended fit, as is everything below
    r_squared: float
    forecast: Forecast | None  # if the split is by time
    trees: Trees | None  # if they predict clearly better
    printed: list[Estimate] = field(repr=False)  # `estimates`, in a form that survives rounding
    digits: int = field(repr=False)  # how many those need to give the fitted values

    @property
    def rmse(self) -> float:
        return math.sqrt(self.recommended.train_mse)

    @property
    def cv_rmse(self) -> float:
        return self.forecast.rmse if self.forecast else math.sqrt(self.recommended.cv_mean)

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
    def are_independent(self) -> bool:
        """Whether the rows are, as the coefficients' intervals assume."""
        return self.split.groups is None and not (self.forecast and self.forecast.drifts)

    @property
    def is_exact(self) -> bool:
        return self.recommended.train_mse <= self.negligible_mse

    @property
    def negligible_mse(self) -> float:
        """A smaller error is only the rounding of y."""
        return (1e-14 * self.y.size()) ** 2


def estimates_of(
    terms: Sequence[str],
    coefficients: Floats,
    errors: Floats | None,
    uncertainty: Uncertainty | None,
) -> list[Estimate]:
    errors = np.full(len(terms), np.nan) if errors is None else errors
    reach = uncertainty.critical_value if uncertainty else math.nan
    return [
        Estimate(term, value)
        if math.isnan(error)
        else Estimate(term, value, error, value - reach * error, value + reach * error)
        for term, value, error in zip(terms, coefficients.tolist(), errors.tolist(), strict=True)
    ]


@np.errstate(all="ignore")  # a raw coefficient may be beyond float64
def fewest_digits(
    coefficients: Floats,
    evaluate: Callable[[Floats], Floats],
    fitted: Floats,
    rmse: float,
    choices: range = READABLE_DIGITS,
) -> int | None:
    """The digits that keep the fitted values where they are, by their own size and the noise's."""
    spread, size = float(np.ptp(fitted)), float(np.abs(fitted).max())
    allowed = max(min((spread or size) / 1e4, rmse / 100), spread / 1e9, size / 1e15)
    for digits in choices:
        if np.abs(evaluate(rounded(coefficients, digits)) - fitted).max() <= allowed:
            return digits
    return None


def rounded(values: Floats, digits: int) -> Floats:
    return np.array([float(f"{value:.{digits}g}") for value in values])


def r_squared_of(fit: FileFit, y: Floats) -> float:
    return 1 - fit.train_mse / float(y.var()) if np.ptp(y) else math.nan


def power_name(name: str, power: int) -> str:
    if power == 0:
        return say("intercept")
    return name if power == 1 else name + str(power).translate(SUPERSCRIPTS)
