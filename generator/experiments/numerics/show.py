"""The figures and the table."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from generator.exhibits import Cell, Column, Table
from generator.experiments._drawing import NO_MARKER
from generator.experiments.numerics.compute import Result
from generator.figures.style import BLUE, DATA, GUIDE, INK, SERIES, Style, canvas
from generator.learning.arrays import Floats
from generator.learning.basis import Basis, leja_basis, power_basis
from generator.text import say

if TYPE_CHECKING:
    from matplotlib.axes import Axes

NO_LINE: Style = {"linestyle": ""}

METHODS = {
    "normal_equation": (say("normal equation"), SERIES[1]),
    "lstsq": ("numpy.linalg.lstsq", SERIES[3]),
    "scikit_learn": ("scikit-learn", SERIES[2]),
    "ours": (say("our solver"), SERIES[0]),
}
HEADINGS = {"normal_equation": say("Normal equation"), "ours": say("Our solver")}


def figures(result: Result) -> Iterator[tuple[str, Axes]]:
    (data,) = result.datasets.values()
    yield "curves", _curves(result, data["x"], data["y"])
    yield "shuffles", _shuffles(result)
    yield "condition", _condition(result)

    methods = result.methods.items()
    fitted = {name: method.fitted_digits for name, method in methods}
    yield "fitted-digits", _digits(result, fitted, say("fitted values"))
    weights = {name: method.coefficient_digits for name, method in methods}
    yield "coefficient-digits", _digits(result, weights, say("coefficients"))

    powers = power_basis(np.zeros(1), np.ones(1), result.degrees[-1])
    axes = canvas(y="", title=say("powers of x"))
    axes.plot(result.grid, powers(result.grid[:, None]), color=BLUE, linewidth=1.3)
    yield "powers", axes
    yield "leja", _leja(leja_basis(data["x"][:, None], powers), data["x"], result.grid)


def tables(result: Result) -> Iterator[tuple[str, Table]]:
    digits = say("Correct digits")
    columns: list[str | Column] = [
        say("Method"),
        say("Training error"),
        Column(say("Fitted values"), digits, best="max"),
        Column(say("Coefficients"), digits, best="max"),
    ]
    rows: list[list[Cell]] = [
        [
            HEADINGS.get(name, METHODS[name][0]),
            method.train_mse[-1],
            int(method.fitted_digits[-1]),
            int(method.coefficient_digits[-1]),
        ]
        for name, method in result.methods.items()
    ]
    reference = say("{}-digit reference", result.reference_digits)
    yield "methods", Table(columns, [*rows, [reference, result.exact_mse[-1], None, None]])


def _curves(result: Result, x: Floats, y: Floats) -> Axes:
    margin = 0.4 * np.ptp(y)
    title = say("degree {}", result.degrees[-1])
    axes = canvas(title=title, ylim=(y.min() - margin, y.max() + margin))
    axes.plot(x, y, label=say("data"), **DATA)
    for name in "normal_equation", "ours":
        label, look = METHODS[name]
        axes.plot(result.grid, result.methods[name].curve, label=label, **look | NO_MARKER)
    return axes


def _shuffles(result: Result) -> Axes:
    errors = result.shuffled.train_mse
    axes = canvas(say("order of the rows"), say("training error"), yscale="log")
    _, look = METHODS["normal_equation"]
    axes.plot(1 + np.arange(len(errors)), errors, **look | NO_LINE)
    if result.published_mse:
        axes.axhline(result.published_mse, color=INK, label=say("the homework (quoted)"))
    return axes


def _condition(result: Result) -> Axes:
    axes = _by_degree(result, say("condition number"), yscale="log")
    axes.plot(result.degrees, result.gram_condition, label="XᵀX", **SERIES[1])
    axes.plot(result.degrees, result.condition, label="X", **SERIES[3])
    axes.plot(result.degrees, result.leja_condition, label=say("our basis"), **SERIES[0])
    axes.axhline(1e16, label=say("no digit left"), **GUIDE)
    # Gridlines that count lost digits in fours, or in a multiple of four if those would crowd.
    digits = int(np.log10(axes.get_ylim()[1]))
    axes.set_yticks(10.0 ** np.arange(0, digits + 1, 4 * (1 + digits // 32)))
    return axes


def _digits(result: Result, digits: dict[str, list[float]], title: str) -> Axes:
    axes = _by_degree(result, say("correct digits"), title=title, ylim=(-0.7, 16.7))
    axes.set_yticks(range(0, 17, 4))
    for name, (label, look) in METHODS.items():
        axes.plot(result.degrees, digits[name], label=label, **look)
    return axes


def _leja(basis: Basis, x: Floats, grid: Floats) -> Axes:
    axes = canvas(y="", title=say("Newton's basis on Leja points"))
    names = "b₀", "b₁", "b₂", "b₃", "b₄"
    for name, values, look in zip(names, basis(grid[:, None]).T, SERIES, strict=False):
        axes.plot(grid, values, label=name, **look | NO_MARKER)
    axes.plot(x, np.zeros_like(x), **DATA)
    return axes


def _by_degree(result: Result, y: str, **properties: object) -> Axes:
    axes = canvas(say("degree"), y)
    every = 1 + len(result.degrees) // 8
    axes.set(xticks=result.degrees[::-every], **properties)  # from the highest, which always shows
    return axes
