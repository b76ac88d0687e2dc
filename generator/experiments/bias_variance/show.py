"""Fans of fits, the parts of the error, learning curves, and tables of errors and weights."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING

import numpy as np

from generator.data.sources import Source
from generator.exhibits import Cell, Column, Table
from generator.experiments.bias_variance.compute import Breakdown, Fan, Result, Weights
from generator.figures.style import FIT, GUIDE, INK, ORANGE, SERIES, TRUTH, Style, canvas
from generator.text import brief, say

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
ZERO = 1e-24  # a smaller error is only rounding, and has no place on a logarithmic axis
ERROR = say("mean squared error")
TRUE_ERROR: Style = {"color": INK, "linestyle": "-", "marker": "o"}


def figures(result: Result) -> Iterator[tuple[str, Axes]]:
    for fan in result.fans:
        yield f"fan-{fan.degree}", _fan(fan, result.source)
    yield "by-degree", _by_degree(result.by_degree)
    yield "by-lambda", _by_lambda(result.by_lambda)
    for breakdowns in result.by_size:
        yield f"by-size-{breakdowns[0].degree}", _by_size(breakdowns)
        yield f"learning-{breakdowns[0].degree}", _learning_curve(breakdowns)


def tables(result: Result) -> Iterator[tuple[str, Table]]:
    yield "agreement", _agreement(result.by_degree)
    yield "weights", _weights(result.weights_by_degree, result.weights_by_lambda)


def _fan(fan: Fan, source: Source) -> Axes:
    truth = source.truth(fan.x)
    reach = 2 * np.abs(truth).max()
    axes = canvas(title=say("degree {}", fan.degree), ylim=(-reach, reach))
    axes.plot(fan.x, fan.curves, color=FIT["color"], linewidth=0.9, alpha=0.35)
    axes.lines[0].set_label(say("fits to redraws"))
    axes.plot(fan.x, fan.mean, color=ORANGE, linewidth=2.2, label=say("mean fit"))
    axes.plot(fan.x, truth, label=say("true function"), **TRUTH)
    return axes


def _by_degree(breakdowns: Sequence[Breakdown]) -> Axes:
    axes = canvas(say("degree"), ERROR, f"m = {breakdowns[0].size}, λ = 0")
    return _parts(axes, [b.degree for b in breakdowns], breakdowns, tick_every=2)


def _by_lambda(breakdowns: Sequence[Breakdown]) -> Axes:
    title = say("degree {}", breakdowns[0].degree) + say(", ") + f"m = {breakdowns[0].size}"
    axes = canvas("λ·m", ERROR, title, xscale="log")
    return _parts(axes, [b.lambda_times_m for b in breakdowns], breakdowns, tick_every=2)


def _by_size(breakdowns: Sequence[Breakdown]) -> Axes:
    return _parts(_size_panel(breakdowns[0].degree), [b.size for b in breakdowns], breakdowns)


def _size_panel(degree: int) -> Axes:
    return canvas("m", ERROR, say("degree {}", degree), xscale="log")


def _parts(
    axes: Axes, x: Sequence[float], breakdowns: Sequence[Breakdown], tick_every: int = 1
) -> Axes:
    noise = breakdowns[0].noise_variance
    axes.set(yscale="log", ylim=(noise * 1e-4, noise * 3e3))
    bias = [(b.exact.squared_bias, b.simulated.squared_bias) for b in breakdowns]
    variance = [(b.exact.variance, b.simulated.variance) for b in breakdowns]
    _pair(axes, x, bias, say("squared bias"), SERIES[1])
    _pair(axes, x, variance, say("variance"), SERIES[2])
    return _with_totals(axes, x, breakdowns, ticks=x[::tick_every])


def _learning_curve(breakdowns: Sequence[Breakdown]) -> Axes:
    noise, sizes = breakdowns[0].noise_variance, [b.size for b in breakdowns]
    axes = _size_panel(breakdowns[0].degree)
    axes.set(yscale="log", ylim=(noise / 10, noise * 3e3))
    training = [(b.exact.train_mse, b.simulated.train_mse) for b in breakdowns]
    _pair(axes, sizes, training, say("training error"), SERIES[4])
    return _with_totals(axes, sizes, breakdowns, ticks=sizes)


def _with_totals(
    axes: Axes, x: Sequence[float], breakdowns: Sequence[Breakdown], ticks: Sequence[float]
) -> Axes:
    """Add the noise and the true error, which every panel of errors has."""
    axes.set_xticks(ticks, map(brief, ticks))
    axes.minorticks_off()
    axes.axhline(breakdowns[0].noise_variance, label=say("noise, σ²"), **GUIDE)
    total = [(b.true_error, b.simulated_true_error) for b in breakdowns]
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


def _agreement(breakdowns: Sequence[Breakdown]) -> Table:
    columns = [
        Column(heading, group, best="min" if group == say("True error") else None, zero=ZERO)
        for group in (say("Squared bias"), say("Variance"), say("True error"))
        for heading in (say("Closed form"), say("Simulated"))
    ]
    rows = [
        [
            b.degree,
            b.exact.squared_bias,
            b.simulated.squared_bias,
            b.exact.variance,
            b.simulated.variance,
            b.true_error,
            b.simulated_true_error,
        ]
        for b in breakdowns
    ]
    return Table([say("Degree"), *columns], rows)


def _weights(by_degree: list[Weights], by_lambda: list[Weights]) -> Table:
    columns = [Column(say("Degree {}", w.degree), "λ = 0", shade=True) for w in by_degree]
    columns += [
        Column(f"λ = {brief(w.lambda_times_m)}/m", say("Degree {}", w.degree), shade=True)
        for w in by_lambda
    ]
    powers = zip_longest(*(w.coefficients.tolist() for w in by_degree + by_lambda))
    rows = [[f"w{j}".translate(SUBSCRIPTS), *row] for j, row in enumerate(powers)]
    lengths: list[Cell] = ["‖w‖", *(w.length for w in by_degree + by_lambda)]
    return Table([say("Weight"), *columns], [*rows, lengths])
