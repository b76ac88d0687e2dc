"""The figures of the demonstrations."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from generator.experiments.classification.lessons import Attempt, Boxes
from generator.experiments.classification.marks import BOUNDARY, dots
from generator.experiments.classification.result import MODEL_NAMES, Result
from generator.figures.style import BLUE, FIT, GREEN, INK, RED, Style, canvas
from generator.text import number, say

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SVM: Style = {"color": GREEN, "linestyle": "--"}


def lesson_panels(result: Result) -> Iterator[tuple[str, Axes]]:
    if result.too_correct:
        yield "regression-near", _attempt(result.too_correct["near"], say("two clusters"))
        yield "regression-far", _attempt(result.too_correct["far"], say("with far points added"))
        yield "losses", _losses()
    if result.boxes:
        yield "boxes", _boxes(result.boxes)


def _attempt(attempt: Attempt, title: str) -> Axes:
    axes = canvas("x₁", "x₂", title, xlim=(-3, 11), ylim=(-6.8, 3))
    for k, (label, name) in enumerate({1: "y = +1", -1: "y = −1"}.items()):
        axes.plot(*attempt.points[attempt.labels == label].T, label=name, **dots(k))
    rules = [(attempt.regression, say("regression"), FIT), (attempt.svm, MODEL_NAMES["svm"], SVM)]
    for rule, name, style in rules:
        b, (w1, w2) = rule[0], rule[1:]
        nearest = -b * rule[1:] / (w1**2 + w2**2)
        axes.axline(tuple(nearest), (nearest[0] - w2, nearest[1] + w1), label=name, **style)
    return axes


def _losses() -> Axes:
    axes = canvas("y·g(x)", say("loss"), xlim=(-2, 3.5), ylim=(-0.15, 4))
    margin = np.linspace(-2, 3.5, 56)
    axes.plot([-2, 0, 0, 3.5], [1, 1, 0, 0], label=say("count of mistakes"), **BOUNDARY)
    axes.plot(margin, (1 - margin) ** 2, label=say("regression"), **FIT)
    axes.plot(margin, np.maximum(0, -margin), ":", color=RED, label=MODEL_NAMES["perceptron"])
    axes.plot(margin, np.maximum(0, 1 - margin), label=MODEL_NAMES["svm"], **SVM)
    return axes


def _boxes(boxes: Boxes) -> Axes:
    """A square of area 1: a column for each box, as wide as its prior, cut at its blue share."""
    axes = canvas(say("prior of each box"), say("share of its balls"), xlim=(0, 1), ylim=(0, 1))
    axes.grid(visible=False)
    middles = boxes.priors.cumsum() - boxes.priors / 2
    blue, widths = boxes.likelihoods, boxes.priors - 0.008
    axes.bar(middles, blue, widths, color=BLUE, alpha=0.3)
    axes.bar(middles, 1 - blue, widths, blue, color=GREEN, alpha=0.12)
    balls: dict[str, list[tuple[float, float]]] = {"blue": [], "green": []}
    for index, (box, middle) in enumerate(zip(boxes.contents, middles, strict=True)):
        count = box.blue + box.green
        for ball in range(count):
            place = (middle - boxes.priors[index] / 4, (ball + 0.5) / count)
            balls["blue" if ball < box.blue else "green"].append(place)
        area = number(boxes.priors[index] * blue[index])
        axes.text(middle + 0.04, blue[index] / 2, area, ha="center", va="center", color=INK)
        axes.text(middle, 1.03, say("box {}", index + 1), ha="center")
    axes.plot(*np.transpose(balls["blue"]), "o", color=BLUE, ms=14, label=say("blue ball"))
    green: Style = {"color": GREEN, "markerfacecolor": "none", "mew": 2.5, "ms": 12}
    axes.plot(*np.transpose(balls["green"]), "o", label=say("green ball"), **green)
    return axes
