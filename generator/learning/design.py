"""The terms of an additive model: powers of each number, and an indicator for each category."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from generator.learning.arrays import Floats, Indices

# Floats are numbers. Integers stand for categories, and 0 is the baseline, which has no term.
Feature = NDArray[Any]

SAMPLE = 1000  # rows, which are enough to find a column's middle


class Term(NamedTuple):
    column: int
    power: int = 1
    category: int = 0  # above 0 for an indicator


@dataclass(frozen=True, eq=False)
class Design:
    """1, then every term of degree 1, then the squares, and so on, in t = (x − centre) / scale.

    The centres and scales only keep the arithmetic accurate: no fit depends on them.
    """

    terms: list[Term]
    centres: Floats
    scales: Floats

    @classmethod
    def of(cls, columns: Sequence[Feature], degree: int) -> Design:
        """A column with k distinct values stops at power k − 1, as higher ones add nothing."""
        terms, frames = [], []
        for index, values in enumerate(columns):
            if is_categorical(values):
                terms += [Term(index, 1, category) for category in range(1, int(values.max()) + 1)]
            else:
                highest = max(1, count_distinct(values, degree + 1) - 1)
                terms += [Term(index, power) for power in range(1, highest + 1)]
            frames.append((0.0, 1.0) if is_categorical(values) else frame_of(values))
        centres, scales = np.array(frames).T
        return cls(sorted(terms, key=lambda term: term.power), centres, scales).up_to(degree)

    def __len__(self) -> int:
        return 1 + len(self.terms)

    def up_to(self, degree: int) -> Design:
        """The design of a lower degree, whose matrix is the leading columns of this one's."""
        terms = [term for term in self.terms if term.power <= degree]
        return Design(terms, self.centres, self.scales)

    def of_column(self, column: int) -> Design:
        """The design that this column would have by itself."""
        terms = [term._replace(column=0) for term in self.terms if term.column == column]
        return Design(terms, self.centres[[column]], self.scales[[column]])

    def __call__(self, columns: Sequence[Feature], rows: Indices | slice, spare: int = 0) -> Floats:
        """The design matrix of these rows, with `spare` columns on its right for the caller."""
        values = [column[rows] for column in columns]
        matrix = np.empty((len(self) + spare, len(values[0])), self.centres.dtype)
        matrix[0] = 1
        made: dict[tuple[int, int], Floats] = {}
        for row, (column, power, category) in zip(matrix[1:], self.terms, strict=False):
            if category:
                np.equal(values[column], category, out=row)
            elif power == 1:
                np.subtract(values[column], self.centres[column], out=row)
                row /= self.scales[column]
            else:
                np.multiply(made[column, power - 1], made[column, 1], out=row)
            made[column, power] = row
        return matrix.T

    def places(self, column: int) -> list[int]:
        """Where a column's terms stand in the matrix."""
        return [place for place, term in enumerate(self.terms, 1) if term.column == column]

    def to_raw(self, origins: Floats | int = 0) -> Floats:
        """The matrix that turns weights into coefficients on the raw columns, less `origins`."""
        return self._substitution((origins - self.centres) / self.scales, 1 / self.scales)

    def recentred(self, means: Floats) -> Floats:
        """M such that `matrix @ M` has powers of t − mean(t), given the means of its columns."""
        offsets = np.zeros_like(self.centres)
        for term, mean in zip(self.terms, means[1:], strict=True):
            if term.power == 1:
                offsets[term.column] = -mean
        return self._substitution(offsets, np.ones_like(offsets))

    @np.errstate(all="ignore")  # a raw coefficient may be beyond float64
    def _substitution(self, offsets: Floats, slopes: Floats) -> Floats:
        """Column j expands term j, a power of (offset + slope · u), in the powers of u."""
        matrix = np.eye(len(self), dtype=offsets.dtype)
        place = {term: index for index, term in enumerate(self.terms, 1)}
        for (column, power, category), j in place.items():
            for k in range(0 if category else power + 1):
                factors = [slopes[column]] * k + [offsets[column]] * (power - k)
                share = math.comb(power, k) * math.prod(factors)
                matrix[place[Term(column, k)] if k else 0, j] = share
        return matrix


def is_categorical(values: Feature) -> bool:
    return values.dtype.kind in "iu"


def frame_of(values: Floats) -> tuple[float, float]:
    """A middle value, and a power of two that reaches every value from it. Neither rounds."""
    sample = np.sort(values[:: 1 + len(values) // SAMPLE])
    centre = float(sample[len(sample) // 2])
    return centre, 2.0 ** math.frexp(max(values.max() - centre, centre - values.min()))[1]


def count_distinct(values: Floats, enough: int) -> int:
    """How many distinct values there are, up to `enough`."""
    count = len(np.unique(values[:SAMPLE]))  # nearly always enough, and it spares sorting millions
    return min(enough, count if count >= enough else len(np.unique(values)))
