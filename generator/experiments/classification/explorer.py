"""Separate against shared Σ, on any pair of the explored features."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from generator.exhibits import Control, Explorer, State
from generator.experiments.classification.marks import BOUNDARY, dots, ellipses, outline, tint
from generator.experiments.classification.plane import Regions
from generator.experiments.classification.result import MODEL_NAMES, PARTS, Result
from generator.experiments.classification.settings import FULL_COVARIANCE
from generator.figures.style import canvas
from generator.learning.intervals import wilson
from generator.text import percent, say


def explorers(result: Result) -> Iterator[tuple[str, Explorer]]:
    if not result.explored:
        return
    names = result.names.columns
    pairs = [views["shared"].columns for views in result.explored]
    plane = result.views["shared"].columns
    start = pairs.index(plane) if plane in pairs else 0

    limits = result.explored[start]["shared"].limits
    axes = canvas(*(names[column] for column in pairs[start]), xlim=limits[0], ylim=limits[1])
    axes.grid(visible=False)
    axes.xaxis.label.set_gid("x-name")
    axes.yaxis.label.set_gid("y-name")
    for k, name in enumerate(result.names.classes):
        tint(axes, k, np.zeros((2, 1)), gid=f"region-{k}")
        axes.plot([], [], gid=f"ellipses-{k}", **outline(k))
        axes.plot([], [], gid=f"rows-{k}", label=name, **dots(k, size=4))
    axes.plot([], [], gid="boundary", label=say("boundary"), **BOUNDARY)

    def state(pair: int, model: int, part: int) -> State:
        view = result.explored[pair][FULL_COVARIANCE[model]]
        rows = result.drawn[list(PARTS)[part]].on(view.columns)
        assert isinstance(view.decisions, Regions)
        shapes: dict[str, Any] = {
            "x-name": names[view.columns[0]],
            "y-name": names[view.columns[1]],
            "boundary": tuple(view.decisions.boundary),
        }
        for k, gaussian in enumerate(view.gaussians):
            shapes[f"region-{k}"] = tuple(view.decisions.tints[k][0])
            shapes[f"ellipses-{k}"] = tuple(ellipses(gaussian))
            shapes[f"rows-{k}"] = tuple(rows.of_class(k).T)
        readouts = {
            say("training accuracy"): percent(view.train_right / result.train_rows),
            say("test accuracy"): percent(view.test_right / result.test_rows),
            say("95% interval"): "–".join(map(percent, wilson(view.test_right, result.test_rows))),
        }
        return State(shapes, readouts)

    controls = [
        Control(say("features"), [f"{names[x]} × {names[y]}" for x, y in pairs], start, "menu"),
        Control(say("model"), [MODEL_NAMES[model] for model in FULL_COVARIANCE], kind="menu"),
        Control(say("points shown"), list(PARTS.values()), kind="menu"),
    ]
    yield "covariance", Explorer(controls, [axes], state)
