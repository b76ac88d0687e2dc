"""A panel for each dataset and for each fit, all on the same axes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from generator.data.sources import Source
from generator.experiments._tabular.cloud import Limits, dots, limits
from generator.experiments.polynomial.drawing import draw_fit
from generator.experiments.polynomial.labels import fit_labels
from generator.experiments.polynomial.simulation import Simulation
from generator.figures.style import DATA, TRUTH, canvas
from generator.text import say

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def figures(result: Simulation) -> Iterator[tuple[str, Axes]]:
    source = result.source
    heights = [source.truth(source.grid(200)), *(data["y"] for data in result.datasets.values())]
    ylim = limits(np.concatenate(heights), margin=0.25)

    def scatter(dataset: str, title: str) -> Axes:
        x, y = result.datasets[dataset].values()
        axes = truth_panel(source, ylim, title)
        axes.plot(x, y, **dots(len(x)))
        axes.plot([], [], label=say("data"), **DATA)  # one legend entry for dots of any size
        return axes

    for m in result.params.sizes:
        yield f"data-{m}", scatter(f"{source.name}-{m}", f"m = {m}")

    keys = [(fit.m, fit.degree, fit.lambda_setting) for fit in result.fits]
    for fit, title in zip(result.fits, fit_labels(keys, result.params), strict=True):
        axes = scatter(fit.dataset, title)
        draw_fit(axes, fit.model, source.low, source.high)
        setting = str(fit.lambda_setting).removesuffix(".0").replace("+", "")
        yield f"fit-{fit.m}-degree{fit.degree}-lambda{setting}", axes


def truth_panel(source: Source, ylim: Limits, title: str = "") -> Axes:
    x = source.grid(200)
    axes = canvas(title=title, xlim=limits(x, margin=0.04), ylim=ylim)
    # Above the fit, or a good fit would hide it.
    axes.plot(x, source.truth(x), label=say("true function"), zorder=2.5, **TRUTH)
    return axes
