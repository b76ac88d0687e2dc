"""Compare predictors on the same held-out rows, and make intervals from the winner's misses."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from generator.learning.arrays import Floats, Indices
from generator.learning.predictors import Learner, Mask, Predictor
from generator.learning.uncertainty import student_quantile

COVERAGE = 0.95
PATTERNS = 20  # of gaps, that get a margin of their own; the rarer ones share one
FEWEST_CHECKED, MOST_CHECKED = 40, 4000  # rows, for each such margin


@dataclass(frozen=True, eq=False)
class Entry:
    """One variant of a learner, and its answer for each row when that row's fold was held out."""

    learner: Learner
    variant: int
    fitted: list[Predictor]  # one for each fold
    answers: NDArray[Any]
    losses: Floats  # for each row

    @property
    def loss(self) -> float:
        return float(self.losses.mean())


@dataclass(frozen=True, eq=False)
class Contest:
    """Rows and folds on which every learner is scored alike."""

    X: Floats
    y: NDArray[Any]  # numbers, or integers for classes
    folds: Sequence[Indices]
    groups: Indices  # rows of one group are no independent evidence
    pasts: Sequence[tuple[Floats, NDArray[Any]]] = ()  # for forecasts, each fold's earlier X and y
    drifts: bool = False  # whether the misses of a fold's forecasts move together

    def enter(self, learner: Learner) -> list[Entry]:
        """Cross-validate each variant. A loss is a squared miss, or 1 for a wrong class."""
        others = ((np.delete(self.X, fold, 0), np.delete(self.y, fold)) for fold in self.folds)
        fitted = [learner(X, y) for X, y in self.pasts or others]
        by_fold = [predict(self.X[fold]) for predict, fold in zip(fitted, self.folds, strict=True)]
        answers = np.vstack(by_fold)[np.argsort(np.concatenate(self.folds))].T
        with np.errstate(over="ignore"):
            losses = (answers - self.y) ** 2 if self.has_numbers else answers != self.y
        losses = losses.astype(float, copy=False)
        return [Entry(learner, at, fitted, answers[at], losses[at]) for at in range(len(answers))]

    @property
    def has_numbers(self) -> bool:
        """Whether y holds numbers, and not classes."""
        return self.y.dtype.kind == "f"

    @property
    def fewest_training_rows(self) -> int:
        if self.pasts:
            return min(len(y) for _, y in self.pasts)
        return len(self.y) - max(map(len, self.folds))

    def best(self, entries: Sequence[Entry]) -> Entry:
        """The variant with the least loss.

        Among many variants and a few forecasts, one is lucky. So there, each fold keeps the
        answers of the variant that the other folds would have chosen.
        """

        def best_on(rows: Indices) -> Entry:
            # fmin turns NaN into ∞.
            return min(entries, key=lambda one: np.fmin(one.losses[rows].mean(), np.inf))

        every = np.arange(len(self.y))
        best = best_on(every)
        if len(self.pasts) < 2:
            return best
        answers, losses = best.answers.copy(), best.losses.copy()
        for fold in self.folds:
            chosen = best_on(np.delete(every, fold))
            answers[fold], losses[fold] = chosen.answers[fold], chosen.losses[fold]
        return replace(best, answers=answers, losses=losses)

    def beats(self, challenger: Entry, holder: Entry) -> bool:
        # A drift can favour one rival for several folds by luck, so it takes a surer lead.
        needed = student_quantile(max(1, len(self.folds) - 1)) if self.drifts else 1
        return lead(holder.losses - challenger.losses, self.groups) > needed

    def drifting(self) -> "Contest":
        """For misses that drift together, which make each fold a single piece of evidence."""
        groups = np.empty_like(self.groups)
        for at, fold in enumerate(self.folds):
            groups[fold] = at
        return replace(self, groups=groups, drifts=True)

    def margins(self, entry: Entry, gaps: Mask, relative: bool, rng: np.random.Generator) -> Floats:
        """For each new row with these gaps, a miss that 95% of held-out rows stayed within.

        A row with a gap is harder to predict, so the held-out rows are tried again with the same
        gaps. A `relative` miss is the logarithm of a ratio.
        """
        patterns, margins = _patterns(gaps), np.empty(len(gaps))
        for pattern in np.unique(patterns):
            alike = np.flatnonzero(patterns == pattern)
            rows, answers = self._with_gaps(entry, gaps[alike], rng)
            with np.errstate(divide="ignore"):
                misses = np.log(self.y[rows] / answers) if relative else self.y[rows] - answers
            margins[alike] = _margin(np.abs(misses), len(np.unique(self.groups[rows])))
        return margins

    def _with_gaps(
        self, entry: Entry, gaps: Mask, rng: np.random.Generator
    ) -> tuple[Indices, Floats]:
        """Some held-out rows, and their answers once each has been given one of these gaps."""
        # Rows with other gaps would miss by more, so they are used only if too few rows lack them.
        is_alike = ~np.isnan(self.X[:, ~gaps.any(axis=0)]).any(axis=1)
        is_alike |= is_alike.sum() < min(FEWEST_CHECKED, len(self.y))
        if not gaps.any():
            return np.flatnonzero(is_alike), entry.answers[is_alike]
        rows, answers = [], []
        for predict, fold in zip(entry.fitted, self.folds, strict=True):
            some = rng.permutation(fold[is_alike[fold]])[: MOST_CHECKED // len(self.folds)]
            if len(some):
                X = np.where(rng.choice(gaps, len(some)), np.nan, self.X[some])
                rows.append(some)
                answers.append(predict(X)[:, entry.variant])
        return np.concatenate(rows), np.concatenate(answers)


@np.errstate(all="ignore")
def lead(gains: Floats, groups: Indices) -> float:
    """The mean gain, in standard errors.

    Each gain compares two predictors on one row, so the luck of which rows are hard cancels out.
    """
    if not np.isfinite(gains).all():
        return float(np.sum(gains))
    gains = gains / (np.abs(gains).max() or 1)
    spread = np.linalg.norm(np.bincount(groups, gains - gains.mean()))
    return float(gains.sum() / max(spread, 1e-12))


def has_pattern(X: Floats, residuals: Floats) -> bool:
    """Whether the residuals' mean changes along some column, or over some pair of columns.

    Trees could use such a pattern. Looking for one is far quicker than loading and growing them.
    """
    spread = residuals.std()
    if not spread > 0:
        return False
    scores = (residuals - residuals.mean()) / spread
    ranks = np.array([np.searchsorted(np.sort(values), values) for values in X.T])

    def binned(bins: int) -> list[Indices]:
        """For each column, each row's bin among that many of equal size."""
        return list(ranks * bins // len(X))

    pairs = [4 * one + other for one, other in combinations(binned(4), 2)]
    for cells in [*binned(min(100, len(X) // 10)), *binned(10), *pairs]:
        counts, sums = np.bincount(cells), np.bincount(cells, scores)
        # Without a pattern this is χ², whose mean is its freedom and whose variance is twice that.
        explained, freedom = np.sum(sums**2 / np.maximum(counts, 1)), np.count_nonzero(counts) - 1
        if explained - freedom > max(4.5 * math.sqrt(2 * freedom), 0.02 * len(X)):
            return True
    return False


def _patterns(gaps: Mask) -> Indices:
    """Number each row's pattern of gaps, the commonest first. The rare ones share a number."""
    _, patterns, counts = np.unique(
        np.packbits(gaps, axis=1), axis=0, return_inverse=True, return_counts=True
    )
    ranks = np.argsort(np.argsort(-counts, kind="stable"))
    return np.asarray(np.minimum(ranks, PATTERNS)[patterns.ravel()])


def _margin(misses: Floats, independent: int) -> float:
    """A new miss is as likely to take any rank among these. Too few to rank are taken as normal."""
    level = COVERAGE * (independent + 1) / independent
    if level <= 1:
        return float(np.quantile(misses, level, method="inverted_cdf"))
    return student_quantile(independent) * math.sqrt(np.mean(misses**2))
