"""Choose a predictor by cross-validation, and answer for every row of another file.

The model that explains a table best need not predict it best, and it can't take a row with a gap.
So the rivals here are compared afresh, on every row that has an answer to learn from.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from generator.data.streams import stream
from generator.data.table import Column, Columns
from generator.experiments._tabular.split import Split, folds_of_groups
from generator.learning import predictors
from generator.learning.arrays import Floats, Indices
from generator.learning.contest import Contest, Entry, has_pattern, lead
from generator.learning.predictors import Learner, Mask
from generator.text import in_full, say

FEWEST_FOR_TREES = 50  # rows: a leaf needs 20, so with fewer a fold's trees can't split at all
CONTEST_ROWS = 50_000  # on which the rivals are compared
FINAL_ROWS = 1_000_000  # from which the winner then learns
# `better_trees` takes only a glance: this many rows, tested rows and searched columns.
GLANCE_ROWS, GLANCE_TESTS, GLANCE_COLUMNS = 10_000, 1500, 60
CLEARLY = 0.9  # trees are clearly better with less than this share of the error
TREES = "boosted trees"


@dataclass(frozen=True, eq=False)
class Choice:
    """The outcome of a contest."""

    winner: str
    errors: dict[str, float]  # each rival's on held-out rows: root mean square, or the share wrong
    is_clear: bool  # whether the winner leads every other by more than a standard error
    rows: int
    folds: int
    split: Split


@dataclass(frozen=True, eq=False)
class Answers:
    """A value for each row to predict for."""

    y: NDArray[Any] = field(repr=False)
    details: dict[str, NDArray[Any]] = field(repr=False)
    choice: Choice | None  # None if there was only one candidate


@dataclass(frozen=True)
class Trees:
    """Root mean squared errors on the same held-out rows."""

    rmse: float
    least_squares_rmse: float

    @property
    def sentence(self) -> str:
        return say(
            "Boosted trees predict clearly better, missing by {} where this fit misses by {}, "
            "so the data has a pattern that this fit lacks.",
            in_full(self.rmse, 3),
            in_full(self.least_squares_rmse, 3),
        )


def matrix(columns: Sequence[Column], rows: Indices | slice = slice(None)) -> Floats:
    """As the predictors take it. A category that the table never had is a gap too."""
    X = np.column_stack([column.values[rows] for column in columns]).astype(float)
    X[(X < 0) & categorical(columns)] = np.nan
    return X


def categorical(columns: Sequence[Column]) -> Mask:
    return np.array([column.kind == "category" for column in columns])


def sample(table: Columns, size: int, seed: int) -> Indices:
    """All the rows, or this many at random."""
    if table.rows <= size:
        return np.arange(table.rows)
    return np.sort(stream(seed, "data/sample").choice(table.rows, size, replace=False))


def contest_on(table: Columns, split: Split, folds: int, seed: int) -> Contest:
    """On a sample of the rows, if they are very many."""
    rows = sample(table, CONTEST_ROWS, seed)
    groups = split.groups_of(rows)
    X, y = matrix(table.features, rows), table.target.values[rows]
    if split.method != "forecast":
        if len(rows) < table.rows:
            return Contest(X, y, folds_of_groups(groups, folds, seed), groups)
        return Contest(X, y, split.folds(table, folds, seed).held_out, groups)

    # Only the later rows are tested, so the folds are renumbered to count those alone.
    sampled = replace(split, groups=None if split.groups is None else groups)
    later, pasts = sampled.forecasts(X[:, split.dates], folds)
    tested = np.concatenate(later)
    ends = np.cumsum([len(fold) for fold in later])
    held_out = np.split(np.arange(len(tested)), ends[:-1])
    earlier = [(X[past], y[past]) for past in pasts]
    return Contest(X[tested], y[tested], held_out, split.groups_of(rows[tested]), earlier)


def decide(contest: Contest, rivals: Mapping[str, Entry], split: Split) -> Choice:
    """Trees win unless they are beaten by a standard error, as they go badly wrong less often."""

    def best(names: list[str]) -> str:
        return min(names, key=lambda name: rivals[name].loss)

    winner = best([name for name in rivals if not name.startswith(TREES)])
    trees = [name for name in rivals if name.startswith(TREES)]
    if trees and not contest.beats(rivals[winner], rivals[best(trees)]):
        winner = best(trees)
    power = 0.5 if contest.has_numbers else 1
    return Choice(
        winner,
        errors={name: entry.loss**power for name, entry in rivals.items()},
        is_clear=all(contest.beats(rivals[winner], rivals[name]) for name in {*rivals} - {winner}),
        rows=len(contest.y),
        folds=len(contest.folds),
        split=split,
    )


def answers_of(entry: Entry, table: Columns, new: Floats, seed: int) -> NDArray[Any]:
    """The winner learns again, from every row."""
    rows = sample(table, FINAL_ROWS, seed)
    predict = entry.learner(matrix(table.features, rows), table.target.values[rows])
    return np.array(predict(new)[:, entry.variant])


def better_trees(
    table: Columns, residuals: Floats, split: Split, seed: int, refit: Learner | None = None
) -> Trees | None:
    """Whether trees clearly beat the fit that left these residuals, as far as a sample shows.

    Unless the residuals are from held-out rows, give `refit` to make the fit again without them.
    """
    if table.rows < 2 * FEWEST_FOR_TREES or split.method == "forecast":
        return None
    rows = sample(table, GLANCE_ROWS, seed)
    X, y = matrix(table.features, rows), table.target.values[rows]
    if not has_pattern(X[:, :GLANCE_COLUMNS], residuals[rows]):
        return None

    groups = split.groups_of(rows)
    folds = folds_of_groups(groups, 5, seed)
    folds = folds[: math.ceil(GLANCE_TESTS / len(folds[0]))]
    learn_trees = predictors.trees(categorical(table.features), seed)

    def squared_misses(learn: Learner) -> Floats:
        misses = []
        for fold in folds:
            predict = learn(np.delete(X, fold, 0), np.delete(y, fold))
            misses.append(y[fold] - predict(X[fold])[:, 0])
        return np.asarray(np.concatenate(misses) ** 2)

    tested = np.concatenate(folds)
    theirs = squared_misses(learn_trees)
    ours = squared_misses(refit) if refit else residuals[rows[tested]] ** 2
    found = Trees(float(theirs.mean()) ** 0.5, float(ours.mean()) ** 0.5)
    is_clear = lead(ours - theirs, groups[tested]) > 2
    return found if is_clear and found.rmse < CLEARLY * found.least_squares_rmse else None
