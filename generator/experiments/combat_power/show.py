"""The figures and tables. Whatever shows simulated Pokémon says so."""

from __future__ import annotations

from collections.abc import Iterator
from math import ceil, floor, log10
from typing import TYPE_CHECKING, Any

import numpy as np

from generator.data.evolutions import SPECIES
from generator.exhibits import Cell, Column, Table
from generator.experiments._drawing import NO_MARKER
from generator.experiments.combat_power.compute import Model, Result
from generator.experiments.combat_power.settings import DEGREES, Published
from generator.figures.style import CHOSEN, DATA, MUTED, SERIES, Style, canvas
from generator.learning.arrays import Floats
from generator.text import brief, say

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_DOTS = 300
FAINT: Style = {"color": MUTED, "markersize": 3, "alpha": 0.5, "zorder": 1}
DOTS: Style = {"linestyle": "", "markersize": 5.5, "alpha": 0.85}

CP, CP_NEW = say("CP before"), say("CP after")
ONE_LINE, SPECIES_LINES = say("One line"), say("A line per species")
EVERYTHING = say("With HP, weight, height and squares")


def figures(result: Result) -> Iterator[tuple[str, Axes]]:
    yield "curves", _curves(result)
    yield "degree-errors", _degree_errors(result)
    yield "species", _species_lines(result)
    yield "extra-hp", _by_species(result, "hp", "HP")
    yield "extra-weight", _by_species(result, "weight", say("weight (kg)"))
    yield "extra-height", _by_species(result, "height", say("height (m)"))
    yield "penalty-errors", _penalty_errors(result)
    yield "penalty-weights", _penalty_weights(result)


def tables(result: Result) -> Iterator[tuple[str, Table]]:
    yield "degrees", _degree_table(result)
    yield "lines", _line_table(result)
    yield "models", _model_table(result)
    if result.published:
        yield "published", _published_table(result.published)


def _origin(result: Result) -> str:
    return say("simulated Pokémon" if result.simulated else "recorded Pokémon")


def _name(species: str) -> str:
    return say(species) if species in SPECIES else species


def _curves(result: Result) -> Axes:
    x, y = result.unseen["cp"][:MAX_DOTS], result.unseen["cp_new"][:MAX_DOTS]
    right = 1.05 * max(x.max(), result.lecture["cp"].max())
    top = 1.1 * max(y.max(), result.lecture["cp_new"].max())
    title = say("fits to the lecture's points")
    axes = canvas(CP, CP_NEW, title, xlim=(0, right), ylim=(-0.1 * top, top))
    axes.plot(x, y, label=_origin(result), **DATA | FAINT)
    axes.plot(result.lecture["cp"], result.lecture["cp_new"], label=say("lecture's points"), **DATA)
    grid = np.linspace(0, right, 120)
    for curve, style in zip([*result.curves[:2], result.curves[-1]], SERIES, strict=False):
        label = say("degree {}", curve.degree)
        axes.plot(grid, curve.polynomial(grid), label=label, **style | NO_MARKER)
    return axes


def _degree_errors(result: Result) -> Axes:
    axes = canvas(say("degree"), "RMSE", say("tested on {}", _origin(result)), yscale="log")
    train, test = np.transpose([(curve.train_rmse, curve.test_rmse) for curve in result.curves])
    axes.plot(DEGREES, train, label=say("training error"), **SERIES[3])
    axes.plot(DEGREES, test, label=say("test error"), **SERIES[4])
    axes.set_xticks(DEGREES)
    return axes


def _by_species(result: Result, column: str, label: str) -> Axes:
    training = result.training
    axes = canvas(label, CP_NEW, say("training set: {}", _origin(result)))
    for name, style in zip(result.species, SERIES, strict=False):
        members = training.take(np.flatnonzero(training.species == name))
        axes.plot(members[column], members["cp_new"], label=_name(name), **style | DOTS)
    return axes


def _species_lines(result: Result) -> Axes:
    axes, lines = _by_species(result, "cp", CP), result.species_lines
    for name, b, w, style in zip(result.species, lines.biases, lines.weights, SERIES, strict=False):
        ends = np.quantile(result.unseen["cp"][result.unseen.species == name], [0, 1])
        axes.plot(ends, b + w * ends, linewidth=1.4, **style | NO_MARKER)
    return axes


def _penalty_errors(result: Result) -> Axes:
    axes, x = _penalty_panel(result, "RMSE", say("errors on {}", _origin(result)))
    train, folds, test = np.transpose(
        [(m.train_rmse, m.cv_rmse, m.test_rmse) for m in result.sweep]
    )
    _plot_sweep(axes, x, train, label=say("training error"), **SERIES[3])
    _plot_sweep(axes, x, folds, label=say("cross-validation error"), **SERIES[0])
    _plot_sweep(axes, x, test, label=say("test error"), **SERIES[4])
    axes.plot(result.chosen.lambda_ or x[0], result.chosen.cv_rmse, label=say("chosen λ"), **CHOSEN)
    return axes


def _penalty_weights(result: Result) -> Axes:
    axes, x = _penalty_panel(result, "‖w‖", say("weights fitted to {}", _origin(result)))
    _plot_sweep(axes, x, np.array([model.weight_norm for model in result.sweep]), **SERIES[2])
    return axes


def _penalty_panel(result: Result, y: str, title: str) -> tuple[Axes, Floats]:
    """A panel, and each λ's place on it. A log axis has no 0, so that gets a tick of its own."""
    penalties = [model.lambda_ for model in result.sweep[1:]]
    low, high = floor(log10(min(penalties))), ceil(log10(max(penalties)))
    step = 1 + (high - low) // 5
    zero, *ticks = 10.0 ** np.arange(low - step, high + 1, step)
    axes = canvas("λ", y, title, xscale="log", yscale="log")
    axes.set_xticks([zero, *ticks], ["0", *map(brief, ticks)])
    axes.set_xticks([], minor=True)
    return axes, np.array([zero, *penalties])


def _plot_sweep(axes: Axes, x: Floats, y: Floats, **style: Any) -> None:
    """NaN lifts the pen after λ = 0, which is not to scale."""
    axes.plot(np.insert(x, 1, np.nan), np.insert(y, 1, np.nan), **style)


def _degree_table(result: Result) -> Table:
    train, test = say("Training: the lecture's points"), say("Test: {}", _origin(result))
    columns: list[str | Column] = [
        say("Degree"),
        Column("‖r‖ / n", train, decimals=1),
        Column("RMSE", train, best="min", decimals=1),
        Column(say("RMSE, all"), test, best="min", decimals=1),
        Column(say("RMSE, in range"), test, best="min", decimals=1),
    ]
    rows = [
        (str(c.degree), c.lecture_error, c.train_rmse, c.test_rmse, c.test_rmse_in_range)
        for c in result.curves
    ]
    return Table(columns, rows)


def _line_table(result: Result) -> Table:
    lines, group = result.species_lines, say("Fitted to {}", _origin(result))
    rows = zip(map(_name, result.species), lines.biases, lines.weights, strict=True)
    return Table([say("Species"), Column("b", group), Column("w", group)], list(rows))


def _model_table(result: Result) -> Table:
    def row(name: str, model: Model) -> list[Cell]:
        return [name, model.parameters, model.train_rmse, model.cv_rmse, model.test_rmse]

    group = say("RMSE on {}", _origin(result))
    parts = say("Training"), say("Cross-validation"), say("Test")
    errors = [Column(part, group, best="min", decimals=1) for part in parts]
    rows = [
        row(ONE_LINE, result.one_line),
        row(SPECIES_LINES, result.species_lines),
        row(EVERYTHING, result.everything),
    ]
    if result.chosen.lambda_:
        rows.append(row(say("The same, with λ = {}", result.chosen.lambda_), result.chosen))
    return Table([say("Model"), say("Parameters"), *errors], rows)


def _published_table(published: Published) -> Table:
    names = [say("Degree {}", degree) for degree in DEGREES]
    rows: list[tuple[Cell, ...]] = [
        *zip(names, published.degree_train, published.degree_test, strict=True),
        (SPECIES_LINES, *published.species),
        (EVERYTHING, *published.everything),
        (say("The same, with the best λ"), None, published.penalised_test),
    ]
    group = say("Average error")
    errors = [Column(part, group, decimals=1) for part in (say("Training"), say("Test"))]
    return Table([say("Model"), *errors], rows, quoted=True)
