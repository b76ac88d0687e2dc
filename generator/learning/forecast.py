"""Judge fits in time by how well they forecast.

Shuffled folds ask a curve only to fill a gap between its neighbours, which says nothing of later
dates. Here each fold is predicted from the rows before it alone.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from generator.learning.arrays import Floats, Indices
from generator.learning.condensed import condense
from generator.learning.folds import contiguous_folds
from generator.learning.polynomial import Polynomial, span_and_norm
from generator.learning.selection import EPSILON, Candidate, Sweep, choose, mean
from generator.learning.solver import solve
from generator.learning.sweep import sweep

SCORED = 5000  # rows of a fold, evenly spread
STRETCHES = 100  # of time, in which to look for a slow drift
TENTHS = 10  # stretches of time, in which to measure the size of the residuals
CLEAR_GROWTH = 3  # standard errors


@np.errstate(all="ignore")  # a wild forecast may be beyond float64
def forecast_sweep(
    times: Floats,
    y: Floats,
    degrees: Sequence[int],
    penalties: Sequence[float],
    folds: Sequence[Indices],
    *,
    penalise_intercept: bool = False,
) -> Sweep[Polynomial]:
    """Like `sweep` on scaled times, for the `later_folds` of those times."""
    errors: dict[Candidate, list[float]] = defaultdict(list)
    for fold in folds:
        # Even the scaling comes from the past alone, as it will when the last fit forecasts.
        past = np.flatnonzero(times < times[fold].min())
        rows, scored = condense(times, y, past, max(degrees)), fold[:: 1 + len(fold) // SCORED]
        span, norm = span_and_norm(times[past, None], penalise_intercept, scaled=True)
        for penalty in penalties:
            for degree, fit in zip(degrees, solve(rows, degrees, penalty, norm), strict=True):
                misses = Polynomial(fit, span)(times[scored]) - y[scored]
                errors[degree, penalty].append(float(misses @ misses) / len(scored))

    halves = contiguous_folds(len(y), 2)  # any will do: only the fits to all the rows are kept
    whole = sweep(
        times, y, degrees, penalties, halves, penalise_intercept=penalise_intercept, scaled=True
    )
    distinct_at_first = len(np.unique(times[times < times[folds[0]].min()]))
    trials = {
        (one.degree, one.penalty): replace(
            one,
            cv_mse=np.nan_to_num(errors[one.degree, one.penalty], nan=np.inf, posinf=np.inf),
            least_norm_folds=not one.penalty and one.degree >= distinct_at_first,
        )
        for one in whole.trials
    }
    # Beyond the rows that were fitted, a curve magnifies their rounding.
    blur = float(1e3 * EPSILON * np.abs(y).max() + 1e-10 * np.ptp(y))
    best, recommended = choose({key: trial.cv_mse for key, trial in trials.items()}, blur)
    return Sweep(list(trials.values()), trials[best], trials[recommended])


def error_after_choosing(found: Sweep[Any], factors: Floats | float = 1) -> float:
    """The mean squared error to expect of the recommended fit.

    Among many curves and a few forecasts, some curve is lucky, and it gets chosen. So each fold
    here scores the curve that the other folds would have chosen. Each fold's error is multiplied
    by its entry of `factors`.
    """
    errors = {(trial.degree, trial.penalty): trial.cv_mse for trial in found.trials}
    folds, scores = len(found.best.cv_mse), []
    for fold in range(folds):
        others = {key: np.delete(own, fold) if folds > 1 else own for key, own in errors.items()}
        _, recommended = choose(others, blur=0)
        scores.append(errors[recommended][fold])
    return max(mean(factors * np.array(scores)), mean(factors * found.recommended.cv_mse))


def growth_factors(times: Floats, residuals: Floats, folds: Sequence[Indices]) -> Floats | None:
    """How many times each fold's squared error the next fold's will be, if the misses are growing.

    A series that grows by a percentage gets noisier as it goes, so its earlier folds flatter it.
    The residuals show by how much. Returns None unless their size clearly rises with time.
    """
    distinct, places = np.unique(times, return_inverse=True)
    if len(distinct) < 3 * TENTHS:
        return None
    tenths = places * TENTHS // len(distinct)
    squares = (residuals / (np.abs(residuals).max() or 1)) ** 2
    levels = np.bincount(tenths, squares) / np.bincount(tenths)
    if not levels.min() > 0:
        return None
    steps, logs, half = np.arange(TENTHS), np.log(levels), TENTHS // 2
    (slope, _), covariance = np.polyfit(steps, logs, 1, cov=True)
    if not slope > CLEAR_GROWTH * math.sqrt(covariance[0, 0]):
        return None
    # The rise goes on for one more fold, but no faster than it has lately: it may have been a step.
    slope = np.clip(np.polyfit(steps[half:], logs[half:], 1)[0], 0, slope)
    next_level = levels[-1] * math.exp(slope * half / len(folds))
    return np.array([next_level / levels[tenths[fold]].mean() for fold in folds])


def last_value_errors(times: Floats, y: Floats, folds: Sequence[Indices]) -> Floats:
    """Each fold's mean squared error, if the last value before it is repeated throughout."""
    errors = []
    for fold in folds:
        latest = times[times < times[fold].min()].max()
        errors.append(np.mean((y[fold] - y[times == latest].mean()) ** 2))
    return np.array(errors)


def drifts(times: Floats, residuals: Floats, standard_errors: float = 2) -> bool:
    """Whether each time's mean residual resembles the one before, as independent noise would not.

    Noise can hide a slow drift from one day to the next, so longer stretches are compared too.
    """

    def persists(periods: Indices, standard_errors: float) -> bool:
        means = np.bincount(periods, residuals) / np.bincount(periods)
        means = (means - means.mean()) / (np.abs(means).max() or 1)
        threshold = max(0.2, standard_errors / math.sqrt(len(means)))
        return bool(means[1:] @ means[:-1] > threshold * (means @ means))

    distinct, places = np.unique(times, return_inverse=True)
    stretches = places * min(STRETCHES, len(distinct)) // len(distinct)
    return persists(places, standard_errors) or persists(stretches, 3)
