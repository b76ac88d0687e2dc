"""Rows with their classes, and samples that keep each class's share."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from generator.learning.arrays import Floats, Indices
from generator.learning.intervals import wilson
from generator.learning.repeats import numbered

# The models square the features, and the squares must fit in a float.
SMALLEST, LARGEST = 1e-100, 1e100


@dataclass(frozen=True)
class Rows:
    X: Floats  # (rows, terms)
    y: Indices  # each row's class, counted from 0
    groups: Indices | None = None  # each row's, if some rows belong together

    def where(self, chosen: NDArray[np.bool_] | Indices) -> Self:
        groups = None if self.groups is None else self.groups[chosen]
        return type(self)(self.X[chosen], self.y[chosen], groups)

    def on(self, columns: list[int]) -> Self:
        is_all = columns == list(range(self.X.shape[1]))
        return self if is_all else replace(self, X=self.X[:, columns])

    def of_class(self, k: int) -> Floats:
        return np.asarray(self.X[self.y == k])

    def thinned(self, size: int, rng: np.random.Generator) -> Self:
        """All the rows, or about `size` of them if there are more."""
        return self if len(self.y) <= size else self.where(pick(self.y, size / len(self.y), rng))

    def interval(self, right: int) -> tuple[float, float]:
        """Wilson's, for this many rows right. A group is no more evidence than one row may be."""
        if self.groups is None:
            return wilson(right, len(self.y))
        sizes = np.bincount(self.groups).astype(float)
        independent = math.ceil(sizes.sum() ** 2 / (sizes @ sizes))  # Kish's effective number
        share = right / len(self.y) * independent
        return wilson(math.floor(share), independent)[0], wilson(math.ceil(share), independent)[1]

    def flat(self) -> NDArray[np.bool_]:
        """Whether each term is constant within each class, as (classes, terms)."""
        spreads = [np.ptp(self.of_class(k), axis=0) for k in range(self.y.max() + 1)]
        return np.array(spreads) < SMALLEST


def pick(y: Indices, share: float, rng: np.random.Generator, spare: int = 0) -> NDArray[np.bool_]:
    """A random share of each class, rounded up, that leaves it at least `spare` rows."""
    chosen = np.zeros(len(y), dtype=bool)
    for k in np.unique(y[y >= 0]):  # a common class may be the rarest in no group
        members = np.flatnonzero(y == k)
        count = math.ceil(share * len(members) * (1 - 1e-12))  # 0.28 × 25 is 7, not 8
        chosen[rng.choice(members, min(count, len(members) - spare), replace=False)] = True
    return chosen


def by_group(y: Indices, groups: Indices | None) -> tuple[Indices, Indices]:
    """Each group's class, which is the rarest that it holds, and each row's place in that list."""
    if groups is None:
        return y, np.arange(len(y))
    places = numbered(groups)
    class_sizes = np.bincount(y + 1)[y + 1]  # for each row. + 1, as an unwanted class is −1
    rarest_first = np.argsort(class_sizes, kind="stable")
    _, first = np.unique(places[rarest_first], return_index=True)
    return y[rarest_first[first]], places
