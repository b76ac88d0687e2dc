"""What the figures of a user's file share, whether it has one x column or many."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from generator.experiments._tabular.cloud import Cloud, draw_cloud, limits
from generator.experiments._tabular.comparison import Comparison, FileFit
from generator.figures.style import CHOSEN, FIT, GUIDE, canvas
from generator.learning.arrays import Floats
from generator.text import brief, named, say, spoken

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LONGEST_LABEL = 32


def scatter(cloud: Cloud, x_label: str, y_label: str) -> Axes:
    x_label, y_label = shortened(x_label), shortened(y_label)
    axes = canvas(x_label, y_label, xlim=limits(cloud.x, 0.04), ylim=limits(cloud.y, 0.1))
    draw_cloud(axes, cloud)
    return axes


def shortened(label: str) -> str:
    """A name too long for an axis is cut short, and a word list translates it in that form."""
    words = spoken(label)
    return label if len(words) <= LONGEST_LABEL else named(f"{words[: LONGEST_LABEL - 1]}…")


def fit_title(fit: FileFit) -> str:
    return say("degree {}", fit.degree) + say(", ") + f"λ = {brief(fit.lambda_)}"


def frame_residuals(axes: Axes, residuals: Cloud, negligible_mse: float, label: str) -> None:
    reach = float(np.abs(residuals.y).max())
    # The residuals of an exact fit are rounding error, which mustn't be magnified into a pattern.
    reach = max(1.1 * reach, 1e3 * negligible_mse**0.5) or 1
    axes.set_ylim(-reach, reach)
    axes.axhline(0, label=label, **FIT)


def frame_errors(axes: Axes, fits: Sequence[FileFit], result: Comparison[FileFit]) -> float:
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


def on_scale(errors: Sequence[float], floor: float, result: Comparison[FileFit]) -> Floats:
    """An exact fit's errors rest on the floor. Any other that low leaves the frame."""
    return np.maximum(errors, floor if result.is_exact else floor / 1e6)


def mark_choice(axes: Axes, result: Comparison[FileFit], position: float, floor: float) -> None:
    bar = max(result.best.cv_mean + result.best.cv_standard_error, floor)
    axes.axhline(bar, label=say("lowest, plus one standard error"), **GUIDE)
    axes.plot(position, max(result.recommended.cv_mean, floor), label=say("chosen"), **CHOSEN)
