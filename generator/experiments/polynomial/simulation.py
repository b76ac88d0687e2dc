"""Fits to points drawn from a known function, whose true error can therefore be computed."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from generator.data.sources import Source
from generator.data.streams import stream
from generator.experiments._folds import fold_numbers
from generator.experiments._tabular.scores import Scores
from generator.experiments.polynomial.params import Params
from generator.learning import normal_equation
from generator.learning.arrays import Floats, Indices
from generator.learning.folds import contiguous_folds, shuffled_folds
from generator.learning.polynomial import Polynomial
from generator.learning.reference import correct_digits
from generator.learning.selection import Trial
from generator.learning.sweep import sweep

ZERO = 1e-18  # a smaller error is a true zero plus rounding


@dataclass(frozen=True, eq=False)
class LiteralSolution:
    """What the normal equation gives when it is run as written. NaN if it can't be inverted."""

    coefficients: Floats
    train_mse: float
    condition_number: float  # of XᵀX + λI
    digits: int  # how many digits of w agree with our solver's


@dataclass(frozen=True, eq=False)
class SimulatedFit(Scores):
    """Its `cv_mse` is over contiguous folds."""

    model: Polynomial = field(repr=False)
    m: int
    lambda_setting: float  # as written in `lambdas`, before any division by m
    weight_norm: float
    shuffled_mse: Floats
    shuffled_mean: float
    fresh_mse: float
    normal_equation: LiteralSolution | None


@dataclass(frozen=True)
class DrawnNoise:
    """What the noise came to in one dataset."""

    m: int
    mean: float
    mean_square: float
    within_sigma: float  # the share of the points


@dataclass(frozen=True, eq=False)
class Simulation:
    source: Source
    datasets: dict[str, dict[str, NDArray[Any]]]
    drawn_noise: list[DrawnNoise]
    fits: list[SimulatedFit]
    params: Params = field(repr=False)
    seed: int = field(repr=False)

    @property
    def noise_variance(self) -> float:
        """The error of the true function on fresh data, which no fit can beat."""
        return self.source.noise**2

    @property
    def best(self) -> dict[str, SimulatedFit]:
        """The fit with the lowest error, by each way of measuring it."""
        if not self.fits:
            return {}
        return {
            "train": min(self.fits, key=lambda fit: max(fit.train_mse, ZERO)),
            "cv": min(self.fits, key=lambda fit: fit.cv_mean),
            "shuffled": min(self.fits, key=lambda fit: fit.shuffled_mean),
            "fresh": min(self.fits, key=lambda fit: fit.fresh_mse),
        }


def simulate(params: Params, seed: int) -> Simulation:
    source = params.population
    datasets: dict[str, dict[str, NDArray[Any]]] = {}
    drawn_noise, fits = [], []
    for m in params.sizes:
        name = f"{source.name}-{m}"
        x, y = source.draw(m, seed)
        datasets[name] = {"x": x, "y": y}
        drawn_noise.append(_measure_noise(y - source.truth(x), source.noise))
        if params.degrees:
            folds = {
                "contiguous": contiguous_folds(m, params.folds),
                "shuffled": shuffled_folds(m, params.folds, stream(seed, f"{name}/folds")),
            }
            members = {scheme: fold_numbers(each) for scheme, each in folds.items()}
            datasets[f"{name}-folds"] = datasets[name] | members
            fits += _fit_all(name, x, y, folds, params)
    return Simulation(source, datasets, drawn_noise, fits, params, seed)


def _measure_noise(noise: Floats, sigma: float) -> DrawnNoise:
    within_sigma = float(np.mean(np.abs(noise) <= sigma))
    return DrawnNoise(len(noise), float(noise.mean()), float(np.mean(noise**2)), within_sigma)


def _fit_all(
    name: str, x: Floats, y: Floats, schemes: dict[str, list[Indices]], params: Params
) -> list[SimulatedFit]:
    m = len(x)
    settings = {params.penalty(setting, m): setting for setting in params.lambdas or [0.0]}

    def trials(folds: list[Indices]) -> list[Trial[Polynomial]]:
        intercept = params.penalise_intercept
        return sweep(x, y, params.degrees, [*settings], folds, penalise_intercept=intercept).trials

    contiguous, shuffled = trials(schemes["contiguous"]), trials(schemes["shuffled"])
    return [
        SimulatedFit.of(
            trial,
            name,
            m=m,
            lambda_setting=settings[trial.penalty],
            weight_norm=math.hypot(*trial.model.coefficients),
            shuffled_mse=again.cv_mse,
            shuffled_mean=again.cv_mean,
            fresh_mse=float(params.population.true_error(trial.model)),
            normal_equation=_solve_literally(x, y, trial) if params.normal_equation else None,
        )
        for trial, again in zip(contiguous, shuffled, strict=True)
    ]


@np.errstate(all="ignore")  # its failures are the point
def _solve_literally(x: Floats, y: Floats, trial: Trial[Polynomial]) -> LiteralSolution:
    X = normal_equation.design_matrix(x, trial.degree)
    w = normal_equation.solve_or_nan(X, y, trial.penalty)
    # Measured on X with √λ·I below it, because forming XᵀX would spoil the measurement too.
    stacked = np.vstack([X, np.sqrt(trial.penalty) * np.eye(len(w))])
    return LiteralSolution(
        coefficients=w,
        train_mse=float(np.mean((X @ w - y) ** 2)),
        condition_number=float(np.linalg.cond(stacked) ** 2),
        digits=min(int(correct_digits(w, trial.model.coefficients)), 15),
    )
