"""Rows that repeat one another. A model that has seen one needs no skill to predict the rest."""

import math
from collections.abc import Sequence
from statistics import median_low
from typing import Any

import numpy as np
from numpy.typing import NDArray

from generator.learning.arrays import Indices
from generator.learning.triangle import in_blocks

SAMPLE = 20_000  # rows, which are enough to tell how often a column's values agree
NOTICEABLE = 0.01  # fewer copies than this share of the rows can't move an error much
BEYOND_CHANCE = 5  # times as many equal pairs as unrelated columns would give
NEAR_COPIES = 1.5  # times as many pairs that differ in one column as equal pairs
PROBED_COLUMNS = 7  # that are left out in turn, to count such pairs
MIXER = np.uint64(0x9E3779B97F4A7C15)  # odd, so that multiplying by it loses no bits


def copies(columns: Sequence[NDArray[Any]]) -> Indices | None:
    """A group for each different row, or None if the rows recur no more than chance would have it.

    It takes two columns or more. Rows of sex and class recur because there are only six such rows.
    New rows will match them just as often, so that is no leak.
    """
    rows = len(columns[0])
    if _count_repeats(columns) <= NOTICEABLE * rows:
        return None
    hashes = hashed(columns)
    sample = np.random.default_rng(0).choice(rows, min(rows, SAMPLE), replace=False)
    by_chance = math.prod(_agreement(values[sample]) for values in columns)
    exact = _agreement(hashes)
    if by_chance * (rows - 1) > 1 or exact < BEYOND_CHANCE * by_chance:
        return None
    # Related columns agree more often than that, but then rows that differ in just one abound too.
    probed = range(0, len(columns), math.ceil(len(columns) / PROBED_COLUMNS))
    near = [_agreement(hashed([*columns[:at], *columns[at + 1 :]])) for at in probed]
    return None if median_low(near) > NEAR_COPIES * exact else numbered(hashes)


def numbered(labels: NDArray[Any]) -> Indices:
    """0, 1, 2, … in the order in which the labels first appear."""
    _, first, inverse = np.unique(labels, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[inverse]


def merged(first: Indices, second: Indices) -> Indices:
    """The finest groups that split no group of either."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    offset = first.max() + 1
    size = offset + second.max() + 1
    links = coo_array((np.ones(len(first)), (first, offset + second)), shape=(size, size))
    return numbered(connected_components(links.tocsr(), directed=False)[1][first])


def hashed(columns: Sequence[NDArray[Any]]) -> NDArray[np.uint64]:
    """One number for each row, which equal rows share."""
    hashes = np.zeros(len(columns[0]), np.uint64)
    for rows in in_blocks(len(hashes)):
        block = hashes[rows]  # a view
        for values in columns:
            block ^= (values[rows] + 0.0).view(np.uint64)  # + 0.0 makes floats, and −0 into 0
            block ^= block >> np.uint64(32)
            block *= MIXER
    return hashes


def _count_repeats(columns: Sequence[NDArray[Any]]) -> int:
    hashes = hashed(columns)
    hashes.sort()
    return int(np.count_nonzero(hashes[1:] == hashes[:-1]))


def _agreement(values: NDArray[Any]) -> float:
    """The chance that two different rows have the same value."""
    counts = np.unique(values, return_counts=True)[1].astype(float)
    return float(counts @ (counts - 1)) / (len(values) * (len(values) - 1))
