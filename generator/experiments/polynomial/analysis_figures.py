"""The data, the error against degree, the chosen fit and its residuals."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from generator.experiments._tabular.cloud import Cloud
from generator.experiments._tabular.panels import (
    DASHED,
    fit_title,
    frame_errors,
    frame_residuals,
    label_dates,
    mark_choice,
    on_scale,
    scatter,
)
from generator.experiments._tabular.variables import Variable
from generator.experiments.polynomial.analysis import Analysis
from generator.experiments.polynomial.drawing import degree_panel, draw_fit
from generator.figures.style import GUIDE, PURPLE, SERIES, Style
from generator.learning.polynomial import Polynomial
from generator.learning.uncertainty import Uncertainty
from generator.text import brief, say

if TYPE_CHECKING:
    from matplotlib.axes import Axes

BAND: Style = {"color": PURPLE, "alpha": 0.2, "linewidth": 0}
EDGE: Style = GUIDE | {"color": PURPLE}


def figures(result: Analysis) -> Iterator[tuple[str, Axes]]:
    yield "data", _scatter(result, result.points, result.y.name)
    yield "errors", _errors(result)
    yield "fit", fit_panel(result)

    axes = _scatter(result, result.residuals, say("residual"))
    frame_residuals(axes, result.residuals, result.negligible_mse, say("fit"))
    yield "residuals", axes


def fit_panel(result: Analysis) -> Axes:
    fit = result.recommended
    axes = _scatter(result, result.points, result.y.name)
    axes.set_title(fit_title(fit))
    draw_fit(axes, fit.model, result.x.low, result.x.high)
    if fit.uncertainty and result.has_intervals:
        _draw_bands(axes, fit.model, fit.uncertainty, result.x)
    return axes


def _draw_bands(axes: Axes, model: Polynomial, uncertainty: Uncertainty, x: Variable) -> None:
    points = np.linspace(x.low, x.high, 160)
    curve, design = model(points), model.solution.basis(points[:, None])
    near, far = uncertainty.curve_margins(design), model.prediction_margins(points, uncertainty)
    label = say("95% interval for the curve")
    axes.fill_between(points, curve - near, curve + near, label=label, **BAND)
    edges = np.r_[points, np.nan, points], np.r_[curve - far, np.nan, curve + far]
    axes.plot(*edges, label=say("95% interval for a new row"), **EDGE)


def _scatter(result: Analysis, cloud: Cloud, y_label: str) -> Axes:
    axes = scatter(cloud, result.x.name, y_label)
    if result.x.is_date:
        label_dates(axes)
    return axes


def _errors(result: Analysis) -> Axes:
    degrees = result.degrees
    by_degree = [[fit for fit in result.fits if fit.degree == degree] for degree in degrees]
    plain = [fits[0] for fits in by_degree]
    tuned = [min(fits, key=lambda fit: fit.cv_mean) for fits in by_degree]
    setting = f"λ = {brief(result.lambdas[0])}"
    curves = {
        say("training error, {}", setting): [fit.train_mse for fit in plain],
        say("cross-validation error, {}", setting): [fit.cv_mean for fit in plain],
    }
    if len(result.lambdas) > 1:
        curves[say("cross-validation error, best λ")] = [fit.cv_mean for fit in tuned]

    axes = degree_panel(degrees)
    floor = frame_errors(axes, plain, result)
    styles = SERIES[2], SERIES[1], SERIES[0]
    for (label, errors), style in zip(curves.items(), styles, strict=False):
        axes.plot(degrees, on_scale(errors, floor, result), label=label, **style)
    if result.forecast:
        baseline = result.forecast.last_value_rmse**2
        axes.axhline(baseline, label=say("repeating the last value"), **DASHED)
        if 0 < baseline < axes.get_ylim()[0]:
            axes.set_ylim(bottom=0.8 * baseline)
    mark_choice(axes, result, result.recommended.degree, floor)
    return axes
