"""How a fit did on later dates, and what that means for its intervals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from generator.learning.arrays import Floats, Indices
from generator.learning.forecast import (
    drifts,
    error_after_choosing,
    growth_factors,
    last_value_errors,
)
from generator.learning.selection import Sweep, mean
from generator.learning.uncertainty import student_quantile
from generator.text import in_full, say

OF_A_CURVE = (
    "Forecasting up to {} days ahead, the chosen curve can be expected to miss by {}, "
    "and repeating the last value misses by {}."
)
OF_A_MODEL = (
    "Forecasting up to {} days ahead, the chosen model can be expected to miss by {}, "
    "and repeating the last date's mean misses by {}."
)


@dataclass(frozen=True)
class Forecast:
    """Of the recommended fit. Errors are root mean squares."""

    rmse: float  # allowing for the luck of having been chosen, and for growing misses
    last_value_rmse: float  # of repeating the last value instead
    days: float  # how far ahead a fold reaches, on average
    drifts: bool  # whether the residuals wander, so that a miss grows with the time ahead
    grows: bool = field(repr=False)  # whether the residuals get larger as time goes on
    folds: int = field(repr=False)
    is_curve: bool = field(repr=False)

    @classmethod
    def of(
        cls,
        times: Floats,
        y: Floats,
        residuals: Floats,
        found: Sweep[Any],
        folds: Sequence[Indices],
        is_curve: bool,
    ) -> Self:
        growing = growth_factors(times, residuals, folds)
        factors = 1 if growing is None else growing
        return cls(
            rmse=math.sqrt(error_after_choosing(found, factors)),
            last_value_rmse=math.sqrt(mean(factors * last_value_errors(times, y, folds))),
            days=reach(times, folds),
            drifts=drifts(times, residuals),
            grows=growing is not None,
            folds=len(folds),
            is_curve=is_curve,
        )

    @property
    def sentence(self) -> str:
        errors = say(
            OF_A_CURVE if self.is_curve else OF_A_MODEL,
            in_full(self.days if self.days < 1 else round(self.days), 2),
            in_full(self.rmse, 4),
            in_full(self.last_value_rmse, 4),
        )
        if self.rmse < self.last_value_rmse or not self.is_curve:
            return errors
        return say("{} So the curve forecasts no better than that.", errors)

    def margins(self, own: Floats | None, beyond: Floats) -> Floats:
        """For rows this many days `beyond` the data, given the fit's `own` margins, if any."""
        if own is not None and not (self.drifts or self.grows):
            return own
        # The fit's own interval assumes independent noise of one size, and the forecasts don't.
        tested = np.full(len(beyond), student_quantile(self.folds) * self.rmse)
        if self.drifts:
            tested *= widening(beyond, self.days)
        return tested if own is None else np.maximum(own, np.where(beyond > 0, tested, 0))


def reach(times: Floats, folds: Sequence[Indices]) -> float:
    """How many days ahead a fold is forecast, on average."""
    days = [times[fold].max() - times[times < times[fold].min()].max() for fold in folds]
    return float(np.mean(days))


def widening(beyond: Floats, days: float) -> Floats:
    """Past the `days` that were tested, a drifting miss grows as a random walk does."""
    return np.sqrt(np.fmax(1, beyond / days))
