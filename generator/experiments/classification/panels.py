"""The figures of a classification chapter."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from generator.experiments._tabular.panels import shortened
from generator.experiments.classification.lesson_panels import lesson_panels
from generator.experiments.classification.marks import BOUNDARY, dots, ellipses, outline, tint
from generator.experiments.classification.plane import Curves, View, join
from generator.experiments.classification.result import MODEL_NAMES, Result, Sigmoid, sigma
from generator.figures.style import DATA, FIT, GUIDE, INK, MUTED, canvas
from generator.text import brief, say

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PARTS = {"train": say("training rows"), "test": say("test rows")}
STRIPS = 0.14  # the share of a one-feature panel that shows the rows


def figures(result: Result) -> Iterator[tuple[str, Axes]]:
    yield from lesson_panels(result)
    yield "gaussians", _gaussians(result)
    for model, view in result.views.items():
        for part in PARTS:
            title = say("{}: {}", MODEL_NAMES[model], PARTS[part])
            yield f"{model}-{part}", _posteriors(result, view, part, title)
    yield "accuracy", _accuracy(result)
    if result.sigmoid:
        yield "sigmoid", _sigmoid(result, result.sigmoid)


def _scatter(result: Result, view: View, part: str, title: str = "", height: str = "") -> Axes:
    """The rows on two features, or on one as a strip for each class along the bottom."""
    names = [shortened(result.names.columns[column]) for column in view.columns]
    axes = canvas(names[0], names[1] if len(names) == 2 else height, title, xlim=view.limits[0])
    rows = result.to_draw(part, view.columns)
    for k, name in enumerate(map(shortened, result.names.classes)):
        points = rows.of_class(k).T
        if len(names) == 2:
            axes.plot(*points, label=name, **dots(k))
        else:
            level = np.full(points.size, STRIPS * (k + 0.5) / len(result.classes))
            axes.plot(*points, level, transform=axes.get_xaxis_transform(), label=name, **dots(k))
    if len(names) == 2:
        axes.set_ylim(*view.limits[1])
    return axes


def _leave_room_for_strips(axes: Axes, top: float) -> None:
    axes.set_ylim(-top * (STRIPS + 0.02) / (1 - STRIPS), top)
    axes.set_yticks([tick for tick in axes.get_yticks() if 0 <= tick <= top])


def _gaussians(result: Result) -> Axes:
    view = result.views["separate"]
    axes = _scatter(result, view, "train", PARTS["train"], say("density"))
    if len(view.columns) == 1:
        x = np.linspace(view.limits[0, 0], view.limits[0, 1], 301)
        densities = {
            k: np.exp(gaussian.log_density(x[:, None]))
            for k, gaussian in enumerate(view.gaussians)
            if gaussian.covariance[0, 0] > (1e-9 * np.ptp(x)) ** 2  # a constant has no density
        }
        for k, density in densities.items():
            axes.plot(x, density, **outline(k))
        _leave_room_for_strips(axes, 1.05 * (max(map(np.max, densities.values()), default=0) or 1))
    else:
        for k, gaussian in enumerate(view.gaussians):
            axes.plot(*ellipses(gaussian), **outline(k))
        axes.autoscale()
    return axes


def _posteriors(result: Result, view: View, part: str, title: str) -> Axes:
    if view.decisions is None:
        return _scatter(result, view, part, say("{} ({})", title, say("can't be fitted")))
    axes = _scatter(result, view, part, title, say("posterior probability"))
    if isinstance(view.decisions, Curves):
        for k, posterior in enumerate(view.decisions.posteriors):
            axes.plot(view.decisions.x, posterior, **outline(k))
        _leave_room_for_strips(axes, 1.05)
    else:
        axes.grid(visible=False)
        for k, layers in enumerate(view.decisions.tints):
            for layer in layers:
                tint(axes, k, layer)
        axes.plot(*view.decisions.boundary, label=say("boundary"), **BOUNDARY)
    return axes


def _accuracy(result: Result) -> Axes:
    axes = canvas(say("test accuracy"), "", ylim=(len(result.scores) - 0.5, -0.5))
    axes.set_position((0.42, 0.15, 0.52, 0.82))
    axes.set_yticks(range(len(result.scores)), [MODEL_NAMES[model] for model in result.scores])
    axes.xaxis.set_major_formatter(lambda share, _: f"{brief(100 * share)}%")
    axes.locator_params("x", nbins=4)
    axes.grid(visible=False, axis="y")
    sets = [name for name in ("plane", "all") if name in result.scores["logistic"]]
    for index, name in enumerate(sets):
        scores = [by_set[name] for by_set in result.scores.values() if name in by_set]
        places = np.flatnonzero([name in by_set for by_set in result.scores.values()])
        levels = places + 0.3 * (index - (len(sets) - 1) / 2)
        colour, marker = (INK, "o") if name == "all" else (MUTED, "x")
        bars = [np.array([s.interval, (y, y)]) for s, y in zip(scores, levels, strict=True)]
        axes.plot(*join(bars), color=colour, linewidth=1.8 if name == "all" else 1)
        label = say("features: {}", scores[0].features)
        accuracies = [score.accuracy for score in scores]
        axes.plot(accuracies, levels, marker, color=colour, markersize=6, label=label)
    axes.axvline(result.baseline.accuracy, label=say("always the commonest class"), **GUIDE)
    axes.set_xlim(np.clip(axes.get_xlim(), -0.01, 1.01).tolist())
    return axes


def _sigmoid(result: Result, sigmoid: Sigmoid) -> Axes:
    reach = max(4.0, 1.05 * np.abs(sigmoid.z).max())
    axes = canvas(
        "z = w·x + b", f"P({shortened(result.names.classes[0], 24)} | x)", xlim=(-reach, reach)
    )
    z = np.concatenate([[-reach], np.linspace(-8, 8, 81).clip(-reach, reach), [reach]])
    axes.plot(z, sigma(z), label="σ(z)", **FIT)
    axes.plot(sigmoid.z, sigmoid.posterior, label=say("by Bayes' rule"), **DATA)
    for k, name in enumerate(map(shortened, result.names.classes)):
        own = sigmoid.z[result.drawn["test"].y == k]
        axes.plot(own, np.full(len(own), 1 - k), label=name, **dots(k))
    axes.axvline(0, **GUIDE)
    return axes
