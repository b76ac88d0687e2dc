"""What the panels of both kinds of data share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from generator.figures.style import FIT, PAPER, PURPLE, canvas
from generator.learning.arrays import Floats
from generator.learning.polynomial import Polynomial
from generator.text import number, say

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def degree_panel(degrees: Sequence[int]) -> Axes:
    """For errors against degree."""
    axes = canvas(say("degree"), say("mean squared error"))
    axes.set_xticks(range(degrees[0], degrees[-1] + 1, 1 + (degrees[-1] - degrees[0]) // 10))
    axes.set_xlim(degrees[0] - 0.5, degrees[-1] + 0.5)
    return axes


def draw_fit(axes: Axes, model: Polynomial, low: float, high: float) -> None:
    """Draw the curve within the axes' limits. Where it leaves them, write how far it goes."""
    x = np.linspace(low, high, 4000)
    y = model(x)
    axes.plot(x, y, label=say("fit"), **FIT)
    label = say("off the scale, as far as the number")
    for edge, sign in zip(axes.get_ylim(), (-1, 1), strict=True):
        # One mark at most in each corner, so that the numbers never collide.
        for half, inward in zip(np.split(np.arange(len(x)), 2), (1, -1), strict=True):
            peak = half[np.argmax(sign * y[half])]
            if sign * y[peak] <= sign * edge or _still_climbing(sign * y, peak):
                continue
            marker = "^" if sign > 0 else "v"
            axes.plot(x[peak], edge, marker, color=PURPLE, ms=8, clip_on=False, label=label)
            axes.annotate(
                number(y[peak]),
                (x[peak], edge),
                xytext=(14 * inward, -9 * sign),
                textcoords="offset points",
                ha="left" if inward > 0 else "right",
                va="center",
                color=PURPLE,
                bbox={"facecolor": PAPER, "edgecolor": "none", "alpha": 0.85, "pad": 1},
            )
            label = "_already in the legend"


def _still_climbing(heights: Floats, place: int) -> bool:
    """Whether a neighbour is higher, as where one half of the curve hands over to the other."""
    return bool(heights[max(place - 1, 0) : place + 2].max() > heights[place])
