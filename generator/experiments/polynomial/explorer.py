"""Degree, λ, sample size and another draw, for the reader to vary."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from generator.exhibits import Control, Explorer, State
from generator.experiments._tabular.cloud import Limits, limits
from generator.experiments.polynomial.drawing import degree_panel
from generator.experiments.polynomial.labels import lambda_label
from generator.experiments.polynomial.params import Exploring
from generator.experiments.polynomial.simulation import ZERO, Simulation
from generator.experiments.polynomial.simulation_figures import truth_panel
from generator.figures.style import CHOSEN, DATA, FIT, GUIDE, MUTED, SERIES, Style
from generator.learning.arrays import Floats
from generator.learning.polynomial import fit_polynomial
from generator.text import say

if TYPE_CHECKING:
    from matplotlib.axes import Axes

CURVE_POINTS = 90
OFF_THE_SCALE: Style = {"color": MUTED, "linestyle": "", "markersize": 7, "clip_on": False}


@dataclass(frozen=True, eq=False)
class Fits:
    """The fits for one sample size and one λ. Every array is indexed by draw, then by degree."""

    curves: Floats
    train_mse: Floats
    fresh_mse: Floats
    weight_norm: Floats


def explore(result: Simulation, offered: Exploring) -> Explorer:
    params, source, sizes, draws = result.params, result.source, offered.sizes, offered.draws
    degrees = range(1, max(params.degrees) + 1)
    settings = params.lambdas or (0.0,)
    # Crowded towards the ends, where a high degree swings.
    shares = (1 - np.cos(np.linspace(0, np.pi, CURVE_POINTS))) / 2
    grid = source.low + shares * (source.high - source.low)

    samples = [source.draws(m, result.seed, redraws=draws - 1) for m in sizes]
    fits = {
        (size, penalty): _fit_all(result, x, ys, degrees, params.penalty(setting, len(x)), grid)
        for size, (x, ys) in enumerate(samples)
        for penalty, setting in enumerate(settings)
    }
    heights = np.concatenate([ys.ravel() for _, ys in samples])
    ylim, spread = limits(heights, margin=0.25), float(heights.var()) or 1
    error_limits = max(result.noise_variance / 20, spread / 1e8), spread * 20

    def state(degree: int, penalty: int, size: int, draw: int) -> State:
        """Each argument is the position of a control."""
        (x, ys), found = samples[size], fits[size, penalty]
        train, fresh = found.train_mse[draw], found.fresh_mse[draw]
        # The curves run off the scale, and a triangle on its edge marks each error beyond it.
        errors = np.maximum([train, fresh], ZERO)
        low, high = error_limits
        return State(
            shapes={
                "points": (x, ys[:, draw]),
                "curve": (grid, found.curves[draw, degree]),
                "train": (degrees, errors[0]),
                "fresh": (degrees, errors[1]),
                "below": (degrees, np.where(errors.min(axis=0) < low, low, np.nan)),
                "above": (degrees, np.where(errors.max(axis=0) > high, high, np.nan)),
                "mark": ([degrees[degree]] * 2, errors[:, degree].clip(low, high)),
            },
            readouts={
                say("Training error"): train[degree] if train[degree] > ZERO else 0,
                say("Error on fresh data"): fresh[degree],
                "‖w‖": found.weight_norm[draw, degree],
            },
        )

    own_size = sizes.index(params.sizes[0]) if params.sizes[0] in sizes else 0
    controls = [
        Control(say("Degree"), degrees, start=len(degrees) - 1),
        Control("λ", [lambda_label(setting, params) for setting in settings]),
        Control(say("Sample size"), sizes, start=own_size),
        Control(say("Another draw"), range(1, draws + 1), kind="button"),
    ]
    panels = [_curve_panel(result, ylim), _error_panel(result, degrees, error_limits)]
    return Explorer(controls, panels, state)


def _fit_all(
    result: Simulation, x: Floats, ys: Floats, degrees: range, penalty: float, grid: Floats
) -> Fits:
    """One factorisation for each degree serves all the draws."""
    models = [
        fit_polynomial(x, ys, degree, penalty, penalise_intercept=result.params.penalise_intercept)
        for degree in degrees
    ]
    return Fits(
        curves=np.stack([model(grid).T for model in models], axis=1),
        train_mse=np.column_stack([np.mean((model(x) - ys) ** 2, axis=0) for model in models]),
        fresh_mse=np.column_stack([result.source.true_error(model) for model in models]),
        weight_norm=np.column_stack([np.hypot.reduce(model.coefficients) for model in models]),
    )


def _curve_panel(result: Simulation, ylim: Limits) -> Axes:
    axes = truth_panel(result.source, ylim)
    axes.plot([], [], gid="points", label=say("data"), **DATA)
    axes.plot([], [], gid="curve", label=say("fit"), **FIT)
    return axes


def _error_panel(result: Simulation, degrees: range, ylim: Limits) -> Axes:
    axes = degree_panel(degrees)
    axes.set(yscale="log", ylim=ylim)
    if result.noise_variance > ylim[0]:
        axes.axhline(result.noise_variance, label="σ²", **GUIDE)
    axes.plot([], [], gid="train", label=say("training error"), **SERIES[2])
    axes.plot([], [], gid="fresh", label=say("error on fresh data"), **SERIES[1])
    axes.plot([], [], gid="below", label=say("below the scale"), marker="v", **OFF_THE_SCALE)
    axes.plot([], [], gid="above", label=say("above the scale"), marker="^", **OFF_THE_SCALE)
    axes.plot([], [], gid="mark", label=say("the fit shown"), clip_on=False, **CHOSEN)
    return axes
