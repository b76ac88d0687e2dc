"""What the two full-Σ models make of one or two features, ready to draw."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from contourpy import contour_generator

from generator.experiments.classification.dataset import Dataset
from generator.experiments.classification.models import fit, in_blocks
from generator.experiments.classification.rows import Rows
from generator.experiments.classification.settings import Model
from generator.learning.arrays import Floats
from generator.learning.gaussian import Gaussian, pooled_covariance
from generator.learning.repeats import hashed, numbered

# A class's tint deepens at these odds against the runner-up: 50%, 60%, 75% and 90% of two classes.
ODDS = (1, 1.5, 3, 9)
GRID = 49
FEW_VALUES = 12
BAND = 0.6  # of the step between two such values
STEPS = 5  # between the ticks of an explorer's axis
PEN_UP = np.full((2, 1), np.nan)


@dataclass(frozen=True)
class Regions:
    """Outlines on two features. Each is (2, points), with NaN between its pieces."""

    boundary: Floats
    tints: list[list[Floats]]  # for each class, where it leads by each of the odds


@dataclass(frozen=True)
class Curves:
    """The posteriors along one feature."""

    x: Floats
    posteriors: Floats  # (classes, points)


@dataclass(frozen=True)
class View:
    """One model, fitted to one or two of the terms alone."""

    columns: list[int]
    limits: Floats  # (columns, 2)
    gaussians: list[Gaussian]
    decisions: Regions | Curves | None = None  # None if the model can't be fitted here
    train_right: int = 0
    test_right: int = 0
    test_interval: tuple[float, float] = (0, 1)


def bands_of(points: Floats) -> Floats:
    """For each column, how widely to spread its piles of equal values. 0 if it has no piles."""
    values = [np.unique(column) for column in points.T]
    few = min(FEW_VALUES, len(points) / 4)
    return np.array([BAND * np.diff(own).min() if 1 < len(own) <= few else 0.0 for own in values])


def _reach(points: Floats) -> Floats:
    """The corners of the box that holds the points once they are spread."""
    half = bands_of(points) / 2
    return np.array([points.min(axis=0) - half, points.max(axis=0) + half])


def spread_out(rows: Rows, bands: Floats) -> Rows:
    """Rows with equal values would be drawn in a pile, with the last class on top.

    So each pile is spread over a band, in which the classes stand side by side in their shares.
    """
    if not bands.any():
        return rows
    piles = numbered(hashed(list(rows.X.T[bands > 0])))
    sizes, ranks = np.bincount(piles), np.argsort(np.lexsort([rows.y, piles]))
    offsets = np.random.default_rng(0).uniform(size=rows.X.shape)
    place_in_pile = ranks - (sizes.cumsum() - sizes)[piles]  # in order of class
    offsets[:, np.argmax(bands > 0)] = (place_in_pile + 0.5) / sizes[piles]
    return replace(rows, X=rows.X + bands * (offsets - 0.5))


def limits_of(points: Floats) -> Floats:
    """The range of each column, with a margin, as (columns, 2)."""
    low, high = _reach(points)
    margin = 0.06 * np.where(high > low, high - low, 1)
    return np.column_stack([low - margin, high + margin])


def round_limits(points: Floats) -> Floats:
    """For each column, the tightest limits that are STEPS round steps apart."""

    def around(low: float, high: float) -> tuple[float, float]:
        high = high if high > low else low + 1
        unit = 10 ** np.floor(np.log10((high - low) / STEPS))
        steps = unit * np.array([1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10, 15])
        starts = np.floor(low / steps) * steps
        first = np.argmax(starts + STEPS * steps >= high)
        return starts[first], starts[first] + STEPS * steps[first]

    return np.array([around(column.min(), column.max()) for column in _reach(points).T])


def view(
    model: Model, data: Dataset, columns: list[int], limits: Floats, odds: tuple[float, ...] = ODDS
) -> View:
    train, test = data.train.on(columns), data.test.on(columns)
    gaussians = [Gaussian.fit(train.of_class(k)) for k in range(len(data.classes))]
    if model == "shared":
        shared = pooled_covariance(gaussians, np.bincount(train.y).tolist())
        gaussians = [Gaussian(own.mean, shared) for own in gaussians]

    fitted = fit(model, train)
    if fitted is None:
        return View(columns, limits, gaussians)

    decisions: Regions | Curves
    if len(columns) == 1:
        x = np.linspace(limits[0, 0], limits[0, 1], 301)
        decisions = Curves(x, fitted.predict_proba(x[:, None]).T)
    else:
        xs, ys = np.meshgrid(*(np.linspace(low, high, GRID) for low, high in limits))
        logs = fitted.predict_log_proba(np.column_stack([xs.ravel(), ys.ravel()]))
        decisions = _trace(xs, ys, logs.T.reshape(-1, GRID, GRID), odds)

    train_right, test_right = (
        int((in_blocks(fitted.predict, rows.X) == rows.y).sum()) for rows in (train, test)
    )
    return View(
        columns, limits, gaussians, decisions, train_right, test_right, test.interval(test_right)
    )


def _trace(xs: Floats, ys: Floats, logs: Floats, odds: tuple[float, ...]) -> Regions:
    """Contour each class's lead in log posterior, which is smooth enough for a coarse grid."""
    leads = [
        contour_generator(xs, ys, own - np.delete(logs, k, axis=0).max(axis=0))
        for k, own in enumerate(logs)
    ]
    # The last class borders only on the others, whose outlines already hold its own.
    boundary = [np.asarray(line).T for lead in leads[:-1] for line in lead.lines(0)]

    def rings(polygons: Any, offsets: Any) -> list[Floats]:
        pairs = zip(polygons, offsets, strict=True)
        return [ring.T for points, starts in pairs for ring in np.split(points, starts[1:-1])]

    tints = [[join(rings(*lead.filled(np.log(k), np.inf))) for k in odds] for lead in leads]
    return Regions(join(boundary), tints)


def join(pieces: list[Floats]) -> Floats:
    """Several (2, points) outlines as one, with the pen lifted between them."""
    parts = [part for piece in pieces for part in (PEN_UP, piece)]
    return np.hstack([np.empty((2, 0)), *parts[1:]])
