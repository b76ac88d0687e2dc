"""Each column's whole effect as a picture, so that nobody has to add up its powers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from generator.experiments._tabular.cloud import Limits, dots, limits
from generator.experiments._tabular.panels import label_dates, shortened
from generator.experiments._tabular.variables import Variable
from generator.experiments.regression.features import Categories
from generator.figures.style import FIT, MUTED, Style, canvas
from generator.learning.additive import Additive
from generator.learning.arrays import Floats
from generator.learning.design import Feature
from generator.text import say

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_COLUMNS, MOST_CATEGORIES = 12, 10
DRAWN_ROWS, AVERAGED_ROWS = 300, 100_000
LONGEST_CATEGORY = 14
ROW: Style = dots(DRAWN_ROWS) | {"color": MUTED, "alpha": 0.45}
LEVEL: Style = FIT | {"linestyle": "", "marker": "|", "markersize": 16, "mew": 3, "zorder": 3}


@dataclass(frozen=True, eq=False)
class Effect:
    """The prediction as one column changes, with the other columns' effects at their average."""

    column: Variable | Categories
    x: Feature
    y: Floats
    rows_x: Feature  # some rows, with the other columns' effects taken out of their y
    rows_y: Floats


def effects_of(
    model: Additive,
    x: Sequence[Variable | Categories],
    columns: Sequence[Feature],
    y: Floats,
    order: Sequence[int],
) -> list[Effect]:
    rows = np.random.default_rng(0).choice(len(y), min(len(y), AVERAGED_ROWS), replace=False)
    drawn = rows[:DRAWN_ROWS]
    residuals, mean = y[drawn] - model([values[drawn] for values in columns]), y.mean()
    effects = []
    for at in order[:MOST_COLUMNS]:
        own = model.effect(at, columns[at][rows])
        shift, grid = mean - own.mean(), _grid(x[at], columns[at])
        partial_residuals = shift + own[:DRAWN_ROWS] + residuals
        curve = shift + model.effect(at, grid)
        effects.append(Effect(x[at], grid, curve, columns[at][drawn], partial_residuals))
    return effects


def effect_panels(effects: Sequence[Effect], y_name: str) -> Iterator[tuple[str, Axes]]:
    """All on one scale of y, so that a weak effect looks weak."""
    scale = limits(np.concatenate([np.r_[one.y, one.rows_y] for one in effects]), margin=0.05)
    for number, effect in enumerate(effects, 1):
        draw = _levels if isinstance(effect.column, Categories) else _curve
        yield f"effect-{number}", draw(effect, shortened(y_name), scale)


def _grid(column: Variable | Categories, values: Feature) -> Feature:
    if isinstance(column, Variable):
        return np.linspace(column.low, column.high, 100)
    return np.sort(np.argsort(-np.bincount(values), kind="stable")[:MOST_CATEGORIES])


def _curve(effect: Effect, y_name: str, scale: Limits) -> Axes:
    axes = canvas(shortened(effect.column.name), y_name, xlim=limits(effect.x, 0.04), ylim=scale)
    axes.plot(
        effect.rows_x, effect.rows_y, label=say("a row, adjusted for the other columns"), **ROW
    )
    axes.plot(effect.x, effect.y, label=say("prediction"), **FIT)
    if isinstance(effect.column, Variable) and effect.column.is_date:
        label_dates(axes)
    return axes


def _levels(effect: Effect, y_name: str, scale: Limits) -> Axes:
    """Categories go down the side, where their names have room."""
    assert isinstance(effect.column, Categories)
    names = [shortened(effect.column.categories[code], LONGEST_CATEGORY) for code in effect.x]
    title = shortened(effect.column.name, 2 * LONGEST_CATEGORY)
    axes = canvas(y_name, "", title, xlim=scale, ylim=(len(names) - 0.5, -0.5))
    axes.set_position((0.3, 0.15, 0.64, 0.75))
    axes.locator_params("x", nbins=4)
    axes.set_yticks(range(len(names)), names)
    shown = np.isin(effect.rows_x, effect.x)
    scatter = np.random.default_rng(0).uniform(-0.2, 0.2, shown.sum())
    heights = np.searchsorted(effect.x, effect.rows_x[shown]) + scatter
    axes.plot(
        effect.rows_y[shown], heights, label=say("a row, adjusted for the other columns"), **ROW
    )
    axes.plot(effect.y, range(len(names)), label=say("prediction for a category"), **LEVEL)
    return axes
