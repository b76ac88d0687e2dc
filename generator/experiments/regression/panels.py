"""Errors and weights against λ, and the predictions against the truth."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from generator.experiments._tabular.cloud import limits
from generator.experiments._tabular.panels import (
    DASHED,
    fit_title,
    frame_errors,
    frame_residuals,
    mark_choice,
    on_scale,
    scatter,
    shortened,
)
from generator.experiments.regression.effects import effect_panels
from generator.experiments.regression.result import Regression
from generator.figures.style import FIT, GUIDE, MUTED, RED, SERIES, Style, canvas
from generator.text import brief, say

if TYPE_CHECKING:
    from matplotlib.axes import Axes

NAMED_TERMS, DRAWN_TERMS = 4, 40
FAINT: Style = {"color": MUTED, "linewidth": 1, "alpha": 0.5, "zorder": 1.9}
PICKED: Style = GUIDE | {"color": RED}


def figures(result: Regression) -> Iterator[tuple[str, Axes]]:
    yield "training", _errors(result, training=True)
    yield "errors", _errors(result, training=False)
    yield "path", _path(result)
    yield from effect_panels(result.effects, result.y.name)
    yield "predicted", predicted_panel(result)

    axes = scatter(result.residuals, say("predicted"), say("residual"))
    frame_residuals(axes, result.residuals, result.negligible_mse, say("a perfect prediction"))
    yield "residuals", axes


def predicted_panel(result: Regression) -> Axes:
    axes = scatter(result.predicted, say("predicted"), result.y.name)
    ends = limits(np.r_[result.predicted.x, result.predicted.y], margin=0.05)
    axes.plot(ends, ends, label=say("a perfect prediction"), **FIT)
    axes.set(xlim=ends, ylim=ends, title=fit_title(result.recommended))
    return axes


def _lambda_panel(result: Regression, y_label: str, title: str = "") -> Axes:
    """The penalties stand evenly, in order, since a log scale has no place for 0."""
    lambdas = result.lambdas
    axes = canvas("λ", y_label, title, xlim=(-0.5, len(lambdas) - 0.5))
    step = 1 + (len(lambdas) - 1) // 7
    places = [0, *range(len(lambdas) - 1, step - 1, -step)]
    axes.set_xticks(places, [brief(lambdas[place]) for place in places])
    return axes


def _errors(result: Regression, training: bool) -> Axes:
    """Both panels have the same scale, so that the gap between the two errors shows."""
    title = say("Training") if training else say("Cross-validation")
    axes = _lambda_panel(result, say("mean squared error"), title)
    floor = frame_errors(axes, [result.mean, *result.fits], result)
    for index, degree in enumerate(result.degrees):
        fits = [fit for fit in result.fits if fit.degree == degree]
        errors = [fit.train_mse if training else fit.cv_mean for fit in fits]
        style = SERIES[index % len(SERIES)]
        axes.plot(on_scale(errors, floor, result), label=say("degree {}", degree), **style)
    mean = result.mean.train_mse if training else result.mean.cv_mean
    axes.axhline(mean, label=say("predicting the mean"), **DASHED)
    if not training:
        mark_choice(axes, result, result.lambdas.index(result.recommended.lambda_), floor)
    return axes


def _path(result: Regression) -> Axes:
    chosen = result.recommended
    weights = np.array([f.model.standardised for f in result.fits if f.degree == chosen.degree]).T
    axes = _lambda_panel(result, say("standardised weight"), say("degree {}", chosen.degree))
    largest_first = np.argsort(-np.abs(chosen.model.standardised), kind="stable")
    for term, style in zip(largest_first[:NAMED_TERMS], SERIES, strict=False):
        axes.plot(weights[term], label=shortened(chosen.terms[1 + term]), **style)
    label = say("other terms")
    for term in largest_first[NAMED_TERMS:DRAWN_TERMS]:
        axes.plot(weights[term], label=label, marker="." if weights.shape[1] == 1 else "", **FAINT)
        label = "_already in the legend"
    place = result.lambdas.index(chosen.lambda_)
    axes.axvline(place, label=say("chosen"), **PICKED)
    return axes
