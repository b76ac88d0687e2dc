"""What the figures of a user's file share, whether it has one x column or many."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate
from typing import TYPE_CHECKING
from unicodedata import east_asian_width

import numpy as np

from generator.experiments._tabular.cloud import Cloud, draw_cloud, limits
from generator.experiments._tabular.comparison import Comparison, FileFit
from generator.figures.style import CHOSEN, FIT, GUIDE, Style, canvas
from generator.learning.arrays import Floats
from generator.text import brief, named, say, unmarked

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LONGEST_LABEL = 32  # letters, of which a Chinese one counts as two
TERM_ENDING = re.compile(" = .+|[⁰¹²³⁴-⁹]+$")
LAST_DAY = 2_932_896  # 9999-12-31, past which Matplotlib can't label a date
DASHED: Style = GUIDE | {"linestyle": "--"}  # for a baseline


def scatter(cloud: Cloud, x_label: str, y_label: str) -> Axes:
    x_label, y_label = shortened(x_label), shortened(y_label)
    axes = canvas(x_label, y_label, xlim=limits(cloud.x, 0.04), ylim=limits(cloud.y, 0.1))
    draw_cloud(axes, cloud)
    return axes


def label_dates(axes: Axes) -> None:
    """For an x in days since 1970-01-01, which is how Matplotlib counts too."""
    from matplotlib.dates import AutoDateFormatter, AutoDateLocator

    locator = AutoDateLocator(minticks=3, maxticks=8)  # type: ignore[no-untyped-call]
    formatter = AutoDateFormatter(locator)  # type: ignore[no-untyped-call]
    axes.xaxis.set(major_locator=locator, major_formatter=formatter)
    axes.set_xlim(right=min(axes.get_xlim()[1], LAST_DAY))


def shortened(label: str, longest: int = LONGEST_LABEL) -> str:
    """A name too long for an axis is cut short, and a word list translates it in that form.

    A term keeps its power or its category, which is what tells it from its neighbours.
    """
    words = unmarked(label)
    if _cut(words, longest) == words:
        return label
    match = TERM_ENDING.search(words)
    name, ending = (words[: match.start()], _cut(match[0], longest // 2)) if match else (words, "")
    return named(_cut(name, longest - len(ending)) + ending)


def _cut(words: str, longest: int) -> str:
    ends = list(accumulate(2 if east_asian_width(letter) in "WF" else 1 for letter in words))
    return words if max(ends, default=0) <= longest else f"{words[: bisect_left(ends, longest)]}…"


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
