"""Cross-validate candidate models, and choose among them."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Generic, TypeVar

import numpy as np

from generator.learning.arrays import Floats, Indices

EPSILON = np.finfo(float).eps
TIE = 1e-9  # errors this close, in proportion, differ only by rounding

Model = TypeVar("Model")
Part = TypeVar("Part")  # some rows, in any form that two can be merged in
Score = TypeVar("Score")
Candidate = tuple[int, float]  # a degree and a penalty


@dataclass(frozen=True, eq=False)
class Trial(Generic[Model]):
    """One degree and penalty: its fit to all the rows, and its errors."""

    degree: int
    penalty: float
    model: Model
    train_mse: float
    cv_mse: Floats  # one for each fold; infinite where float64 can't hold it
    least_norm_folds: bool  # whether any fold's training rows left the weights undecided

    @property
    def cv_mean(self) -> float:
        return mean(self.cv_mse)

    @property
    def cv_standard_error(self) -> float:
        return standard_error(self.cv_mse)


@dataclass(frozen=True, eq=False)
class Sweep(Generic[Model]):
    trials: list[Trial[Model]]  # every penalty of the first degree, then of the second, and so on
    best: Trial[Model]  # the lowest mean fold error
    recommended: Trial[Model]  # by `choose`


def cross_validate(
    parts: Sequence[Part], merge: Callable[[Part, Part], Part], score: Callable[[Part, Part], Score]
) -> list[Score]:
    """`score(training, held_out)` for each part, where `training` is all the others merged.

    The parts may be the folds' row numbers, merged by `np.union1d`, or any summary of their rows.
    """
    return list(map(score, _all_but_one(parts, merge), parts))


def choose(errors: Mapping[Candidate, Floats], blur: float) -> tuple[Candidate, Candidate]:
    """The candidate with the lowest mean fold error, and the one to recommend.

    Of those within one standard error of the lowest, that is the lowest degree, and then the least
    penalty: a penalty biases every weight, so it has to earn its place. Misses no larger than
    `blur` are rounding, and say nothing when compared. Then the first exact fit is both answers.
    """
    means = {candidate: mean(errors[candidate]) for candidate in sorted(errors)}

    def first_within(limit: float) -> Candidate:
        return next(candidate for candidate, error in means.items() if error <= limit)

    lowest = min(means.values())
    if lowest <= blur**2:
        return first_within(blur**2), first_within(blur**2)
    best = first_within(lowest * (1 + TIE))
    return best, first_within(lowest * (1 + TIE) + standard_error(errors[best]))


def mean(errors: Floats) -> float:
    return float(np.sum(errors / len(errors)))


def standard_error(errors: Floats) -> float:
    if np.isinf(errors).any():
        return math.inf
    if len(errors) == 1:
        return 0.0  # a single forecast shows no spread
    return math.hypot(*(errors - mean(errors))) / math.sqrt(len(errors) * (len(errors) - 1))


def check_plan(
    rows: int, degrees: Sequence[int], penalties: Sequence[float], folds: Sequence[Indices]
) -> None:
    if len(degrees) == 0 or len(penalties) == 0:
        raise ValueError("A sweep needs at least one degree and one penalty.")
    held_out = np.zeros(rows, dtype=bool)
    for fold in folds:
        held_out[fold] = True
    sizes = [len(fold) for fold in folds]
    if len(folds) < 2 or 0 in sizes or sum(sizes) != rows or not held_out.all():
        raise ValueError("A sweep needs two or more folds that hold out each row exactly once.")


def _all_but_one(parts: Sequence[Part], merge: Callable[[Part, Part], Part]) -> Iterator[Part]:
    """Each fold's training rows. Running merges from both ends keep the work linear in folds."""
    before = list(accumulate(parts[:-1], merge))
    after = list(accumulate(parts[:0:-1], merge))[::-1]
    yield after[0]
    yield from map(merge, before, after[1:])
    yield before[-1]
