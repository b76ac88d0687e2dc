"""Separate against shared Σ, on any pair of the explored features."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from generator.exhibits import Control, Explorer, State
from generator.experiments._tabular.panels import shortened
from generator.experiments.classification.marks import BOUNDARY, dots, ellipses, outline, tint
from generator.experiments.classification.plane import STEPS, Regions, join
from generator.experiments.classification.result import MODEL_HEADINGS, Result
from generator.experiments.classification.settings import FULL_COVARIANCE
from generator.experiments.classification.tabulate import interval_text
from generator.figures.style import canvas
from generator.learning.arrays import Floats
from generator.text import brief, percent, say


def explorers(result: Result) -> Iterator[tuple[str, Explorer]]:
    if not result.explored:
        return
    names = [shortened(name) for name in result.names.columns]
    pairs = [views["shared"].columns for views in result.explored]
    plane = set(result.views["shared"].columns)
    start = next((index for index, pair in enumerate(pairs) if set(pair) == plane), 0)

    # Every pair is drawn in the unit square, and the state relabels the ticks.
    ticks = np.linspace(0, 1, STEPS + 1)
    axes = canvas(xlim=(0, 1), ylim=(0, 1), xticks=ticks, yticks=ticks)
    axes.grid(visible=False)
    for side, axis in enumerate([axes.xaxis, axes.yaxis]):
        axis.label.set_gid(f"name-{side}")
        for index, label in enumerate(axis.get_ticklabels()):
            label.set_gid(f"tick-{side}-{index}")
    for k, name in enumerate(result.names.classes):
        tint(axes, k, np.zeros((2, 1)), gid=f"region-{k}")
        axes.plot([], [], gid=f"ellipses-{k}", **outline(k))
        axes.plot([], [], gid=f"rows-{k}", label=shortened(name), **dots(k, size=4))
    axes.plot([], [], gid="boundary", label=say("boundary"), **BOUNDARY)

    def state(pair: int, model: int, part: int) -> State:
        view = result.explored[pair][FULL_COVARIANCE[model]]
        rows = result.to_draw(("train", "test")[part], view.columns)
        nothing = Regions(join([]), [[join([])]] * len(view.gaussians))
        regions = view.decisions if isinstance(view.decisions, Regions) else nothing
        low, width = view.limits[:, :1], np.diff(view.limits)
        points = {"boundary": regions.boundary}
        for k, gaussian in enumerate(view.gaussians):
            points[f"region-{k}"] = regions.tints[k][0]
            points[f"ellipses-{k}"] = ellipses(gaussian)
            points[f"rows-{k}"] = rows.of_class(k).T
        shapes: dict[str, Any] = {gid: tuple((xy - low) / width) for gid, xy in points.items()}
        for side, values in enumerate(low + width / STEPS * np.arange(STEPS + 1)):
            shapes[f"name-{side}"] = names[view.columns[side]]
            shapes |= {f"tick-{side}-{i}": label for i, label in enumerate(_tick_labels(values))}
        readouts = {
            say("Training accuracy"): percent(view.train_right / result.train_rows),
            say("Test accuracy"): percent(view.test_right / result.test_rows),
            say("95% interval"): interval_text(*view.test_interval),
        }
        if view.decisions is None:
            readouts = dict.fromkeys(readouts, say("can't be fitted"))
        return State(shapes, readouts)

    controls = [
        Control(say("Features"), [f"{names[x]} × {names[y]}" for x, y in pairs], start, "menu"),
        Control(say("Model"), [MODEL_HEADINGS[model] for model in FULL_COVARIANCE], kind="menu"),
        Control(say("Points shown"), [say("Training rows"), say("Test rows")], kind="menu"),
    ]
    yield "covariance", Explorer(controls, [axes], state)


def _tick_labels(values: Floats) -> list[str]:
    """With digits enough for a step such as 0.0025, however far from zero: 121.5025."""
    step = values[1] - values[0]
    digits = 3 + int(np.log10(np.abs(values).max() / step))
    return [brief(value if abs(value) > step / 2 else 0, digits) for value in values]
