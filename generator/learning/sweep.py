"""Cross-validate every degree and penalty from one pass over the data."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from generator.arrays import Floats, Indices
from generator.learning.condensed import Rows, condense, join
from generator.learning.polynomial import Polynomial, solve, span


@dataclass(frozen=True, eq=False)
class Trial:
    """One degree and penalty: its fit to all the rows, and its errors."""

    degree: int
    penalty: float
    model: Polynomial
    train_mse: float
    cv_mse: Floats  # one for each fold
    least_norm_folds: bool  # whether any fold had too few distinct points

    @property
    def cv_mean(self) -> float:
        return float(self.cv_mse.mean())

    @property
    def cv_standard_error(self) -> float:
        return float(self.cv_mse.std(ddof=1) / np.sqrt(len(self.cv_mse)))


@dataclass(frozen=True, eq=False)
class Sweep:
    trials: list[Trial]  # every penalty of the first degree, then of the second, and so on
    best: Trial  # the lowest mean fold error
    recommended: Trial  # the simplest within one standard error of the best


def sweep(
    x: Floats,
    y: Floats,
    degrees: Sequence[int],
    penalties: Sequence[float],
    folds: Sequence[Indices],
    *,
    penalise_intercept: bool = False,
    scaled: bool = False,
) -> Sweep:
    """x and y have shape (n,). `folds` holds out each row exactly once."""
    parts = [condense(x, y, fold, max(degrees)) for fold in folds]
    everything = join(parts)
    trainings = [join(parts[:i] + parts[i + 1 :]) for i in range(len(parts))]
    frame = span(x[:, None])

    def mse(model: Polynomial, rows: Rows) -> float:
        return float(np.sum((rows.mix(model(rows.x)) - rows.y) ** 2) / rows.count)

    found = {}
    for penalty in penalties:
        fits = [
            solve(rows, degrees, penalty, *frame, penalise_intercept, scaled)
            for rows in [everything, *trainings]
        ]
        for degree, model, *others in zip(degrees, *fits, strict=True):
            errors = np.array([mse(*pair) for pair in zip(others, parts, strict=True)])
            short = any(other.least_norm for other in others)
            found[degree, penalty] = Trial(
                degree, penalty, model, mse(model, everything), errors, short
            )
    trials = [found[degree, penalty] for degree in degrees for penalty in penalties]
    best = min(trials, key=lambda trial: trial.cv_mean)
    limit = best.cv_mean + best.cv_standard_error + (1e-14 * np.abs(y).max()) ** 2
    close = [trial for trial in trials if trial.cv_mean <= limit]
    return Sweep(trials, best, min(close, key=lambda trial: (trial.degree, -trial.penalty)))
