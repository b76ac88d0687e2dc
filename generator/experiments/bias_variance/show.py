"""Fans of fits, the parts of the error, learning curves, and tables of errors and weights."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING

import numpy as np

from generator.data.sources import Source
from generator.exhibits import Cell, Column, Table
from generator.experiments.bias_variance.compute import Fan, Result, Split
from generator.figures.style import FIT, GUIDE, INK, ORANGE, SERIES, TRUTH, Style, canvas
from generator.text import brief, say

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
ZERO = 1e-24  # a smaller error is only rounding, and has no place on a logarithmic axis
TRUE_ERROR: Style = {"color": INK, "linestyle": "-", "marker": "o"}


def figures(result: Result) -> Iterator[tuple[str, Axes]]:
    for fan in result.fans:
        yield f"fan-{fan.degree}", _fan(fan, result.source)

    splits = result.by_degree
    axes = canvas(say("degree"), say("mean squared error"), f"m = {splits[0].size}, λ = 0")
    yield "by-degree", _parts(axes, [s.degree for s in splits], splits, tick_every=2)

    splits = result.by_lambda
    title = say("degree {}", splits[0].degree) + say(", ") + f"m = {splits[0].size}"
    axes = canvas("λ·m", say("mean squared error"), title, xscale="log")
    yield "by-lambda", _parts(axes, [s.lambda_times_m for s in splits], splits, tick_every=2)

    for splits in result.by_size:
        sizes = [s.size for s in splits]
        yield f"by-size-{splits[0].degree}", _parts(_against_size(splits), sizes, splits)
        yield f"learning-{splits[0].degree}", _learning_curve(splits)


def _fan(fan: Fan, source: Source) -> Axes:
    truth = source.truth(fan.x)
    reach = 2 * np.abs(truth).max()
    axes = canvas(title=say("degree {}", fan.degree), ylim=(-reach, reach))
    axes.plot(fan.x, fan.curves, color=FIT["color"], linewidth=0.9, alpha=0.35)
    axes.lines[0].set_label(say("fits to redraws"))
    axes.plot(fan.x, fan.mean, color=ORANGE, linewidth=2.2, label=say("mean fit"))
    axes.plot(fan.x, truth, label=say("true function"), **TRUTH)
    return axes


def _against_size(splits: Sequence[Split]) -> Axes:
    return canvas("m", say("mean squared error"), say("degree {}", splits[0].degree), xscale="log")


def _parts(axes: Axes, x: Sequence[float], splits: Sequence[Split], tick_every: int = 1) -> Axes:
    noise = splits[0].noise_variance
    axes.set(yscale="log", ylim=(noise * 1e-4, noise * 3e3))
    bias = [(s.exact.squared_bias, s.simulated.squared_bias) for s in splits]
    variance = [(s.exact.variance, s.simulated.variance) for s in splits]
    _pair(axes, x, bias, say("squared bias"), SERIES[1])
    _pair(axes, x, variance, say("variance"), SERIES[2])
    return _finished(axes, x, splits, ticks=x[::tick_every])


def _learning_curve(splits: Sequence[Split]) -> Axes:
    noise, sizes = splits[0].noise_variance, [s.size for s in splits]
    axes = _against_size(splits)
    axes.set(yscale="log", ylim=(noise / 10, noise * 3e3))
    training = [(s.exact.train_mse, s.simulated.train_mse) for s in splits]
    _pair(axes, sizes, training, say("training error"), SERIES[4])
    return _finished(axes, sizes, splits, ticks=sizes)


def _finished(
    axes: Axes, x: Sequence[float], splits: Sequence[Split], ticks: Sequence[float]
) -> Axes:
    """Add the noise and the true error, which every panel of errors has."""
    axes.set_xticks(ticks, map(brief, ticks))
    axes.minorticks_off()
    axes.axhline(splits[0].noise_variance, label=say("noise, σ²"), **GUIDE)
    total = [(s.true_error, s.simulated_true_error) for s in splits]
    _pair(axes, x, total, say("true error"), TRUE_ERROR)
    return axes


def _pair(
    axes: Axes, x: Sequence[float], values: list[tuple[float, float]], label: str, style: Style
) -> None:
    """The closed form as a line, and the simulation as markers."""
    exact, simulated = np.where(np.array(values) > ZERO, values, np.nan).T
    axes.plot(x, exact, color=style["color"], linestyle=style["linestyle"])
    axes.plot(x, simulated, style["marker"], color=style["color"])
    axes.plot([], [], label=label, **style)


def tables(result: Result) -> Iterator[tuple[str, Table]]:
    exact, simulated = say("Closed form"), say("Simulated")
    columns = [
        Column(heading, group, best="min" if group == say("True error") else None, zero=ZERO)
        for group in (say("Squared bias"), say("Variance"), say("True error"))
        for heading in (exact, simulated)
    ]
    rows = [
        [
            *(s.degree, s.exact.squared_bias, s.simulated.squared_bias),
            *(s.exact.variance, s.simulated.variance, s.true_error, s.simulated_true_error),
        ]
        for s in result.by_degree
    ]
    yield "agreement", Table([say("Degree"), *columns], rows)

    by_degree, by_lambda = result.weights_by_degree, result.weights_by_lambda
    columns = [Column(say("degree {}", w.degree), "λ = 0", shade=True) for w in by_degree] + [
        Column(f"λ = {brief(w.lambda_times_m)}/m", say("degree {}", w.degree), shade=True)
        for w in by_lambda
    ]
    powers = zip_longest(*(w.coefficients.tolist() for w in by_degree + by_lambda))
    weights = [[f"w{j}".translate(SUBSCRIPTS), *row] for j, row in enumerate(powers)]
    lengths: list[Cell] = ["‖w‖", *(w.length for w in by_degree + by_lambda)]
    yield "weights", Table([say("Weight"), *columns], [*weights, lengths])
