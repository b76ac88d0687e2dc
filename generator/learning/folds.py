"""Ways to split n rows for cross-validation. Each returns the held-out rows of every fold.

The first two are the folds of scikit-learn's `KFold`, which takes a second to load.
"""

import numpy as np

from generator.learning.arrays import Floats, Indices


def contiguous_folds(n: int, count: int) -> list[Indices]:
    """Blocks of neighbouring rows. If x is sorted, the first and the last extrapolate."""
    return _split(np.arange(n), count)


def shuffled_folds(n: int, count: int, rng: np.random.Generator) -> list[Indices]:
    """Rows dealt at random, so that their order in the file doesn't matter."""
    order = np.random.RandomState(rng.bit_generator).permutation(n).astype(np.intp, copy=False)
    return [np.sort(fold) for fold in _split(order, count)]


def grouped_folds(groups: Indices, count: int, rng: np.random.Generator) -> list[Indices]:
    """Whole groups dealt at random, the largest first so that the folds come out about equal.

    `groups` numbers each row's group, from 0 with none skipped.
    """
    sizes = np.bincount(groups)
    order = rng.permutation(len(sizes))
    order = order[np.argsort(-sizes[order], kind="stable")]
    fold_of = (np.argsort(order) % count)[groups]
    return [np.flatnonzero(fold_of == fold) for fold in range(count)]


def later_folds(times: Floats, count: int) -> list[Indices]:
    """The later half of the times in up to `count` blocks, each to be forecast from all before it.

    Rows with the same time stay together.
    """
    order = np.argsort(times, kind="stable")
    starts = 1 + np.flatnonzero(np.diff(times[order]))  # where each time but the first begins
    later = starts[len(starts) // 2 :]
    blocks = np.array_split(later, min(count, len(later)))
    return np.split(order, [block[0] for block in blocks])[1:]


def _split(rows: Indices, count: int) -> list[Indices]:
    if not 2 <= count <= len(rows):
        raise ValueError(
            f"Can't make {count} folds of {len(rows)} rows: use from 2 folds to one per row."
        )
    return np.array_split(rows, count)
