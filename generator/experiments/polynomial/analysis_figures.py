"""The data, the error against degree, the chosen fit and its residuals."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from generator.experiments.polynomial.analysis import Analysis
from generator.experiments.polynomial.cloud import Cloud, draw_cloud
from generator.experiments.polynomial.drawing import degree_panel, draw_fit, limits
from generator.experiments.polynomial.fits import Fit
from generator.figures.style import CHOSEN, FIT, GUIDE, SERIES, canvas
from generator.text import brief, say

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LAST_DAY = 2_932_896  # 9999-12-31, past which Matplotlib can't label a date


def figures(result: Analysis) -> Iterator[tuple[str, Axes]]:
    yield "data", _scatter(result, result.points, result.y.name)
    yield "errors", _errors(result)
    yield "fit", fit_panel(result)

    axes = _scatter(result, result.residuals, say("residual"))
    reach = float(np.abs(result.residuals.y).max())
    # The residuals of an exact fit are rounding error, which mustn't be magnified into a pattern.
    reach = max(1.1 * reach, 1e3 * result.negligible_mse**0.5) or 1
    axes.set_ylim(-reach, reach)
    axes.axhline(0, label=say("fit"), **FIT)
    yield "residuals", axes


def fit_panel(result: Analysis) -> Axes:
    fit = result.recommended
    axes = _scatter(result, result.points, result.y.name)
    axes.set_title(say("degree {}", fit.degree) + say(", ") + f"λ = {brief(fit.lambda_)}")
    draw_fit(axes, fit.model, result.x.low, result.x.high)
    return axes


def _scatter(result: Analysis, cloud: Cloud, y_label: str) -> Axes:
    from matplotlib.dates import AutoDateFormatter, AutoDateLocator

    x_label, y_label = _shortened(result.x.name), _shortened(y_label)
    axes = canvas(x_label, y_label, xlim=limits(cloud.x, 0.04), ylim=limits(cloud.y, 0.1))
    if result.x.is_date:  # Matplotlib counts days from 1970 too
        locator = AutoDateLocator(minticks=2, maxticks=4)  # type: ignore[no-untyped-call]
        formatter = AutoDateFormatter(locator)  # type: ignore[no-untyped-call]
        axes.xaxis.set(major_locator=locator, major_formatter=formatter)
        axes.set_xlim(right=min(axes.get_xlim()[1], LAST_DAY))
    draw_cloud(axes, cloud)
    return axes


def _errors(result: Analysis) -> Axes:
    degrees, best, chosen = result.degrees, result.best, result.recommended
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
    floor = _frame_errors(axes, plain, result)
    styles = SERIES[2], SERIES[1], SERIES[0]
    for (label, errors), style in zip(curves.items(), styles, strict=False):
        axes.plot(degrees, np.maximum(errors, floor), label=label, **style)
    bar = max(best.cv_mean + best.cv_standard_error, floor)
    axes.axhline(bar, label=say("lowest, plus one standard error"), **GUIDE)
    axes.plot(chosen.degree, max(chosen.cv_mean, floor), label=say("chosen"), **CHOSEN)
    return axes


def _frame_errors(axes: Axes, fits: list[Fit], result: Analysis) -> float:
    """Keep the errors that matter in view, however wild the rest. Returns the lowest one shown."""
    best, chosen = result.best.cv_mean, result.recommended.cv_mean
    sane = 10 * max(chosen, fits[0].train_mse)
    top = max(min(max(fit.cv_mean for fit in fits), sane), chosen + result.best.cv_standard_error)
    floor = max(min(best, *(fit.train_mse for fit in fits)), best / 100, top / 1e12)
    if top <= result.negligible_mse:
        axes.set_ylim(-0.05, 1)
    elif top > 10 * floor:
        axes.set(yscale="log", ylim=np.exp(limits(np.log([floor, top]), margin=0.08)))
    else:
        axes.set_ylim(limits(np.array([floor, top]), margin=0.08))
    return floor


def _shortened(name: str) -> str:
    return name if len(name) <= 32 else f"{name[:31]}…"
