"""Find the few values that would decide a least-squares fit by themselves."""

import re

import numpy as np

from generator.learning.arrays import Floats, Indices

SAMPLE = 10_000  # rows, which are enough to find the body of a column
GAP = 1.5  # times the width of the body: no ordinary tail has such a hole in it
FEW = 0.02  # of the rows
MANY_VALUES = 12  # among fewer, a far value that recurs is a level of its own, such as a dose
NINES = re.compile(r"-9+|99+")
NO_ROWS: Indices = np.empty(0, np.intp)


def far_values(values: Floats) -> list[Indices]:
    """The rows that lie far below the rest, and those far above it, if there are any."""
    distinct = np.unique(values[:: 1 + len(values) // SAMPLE])
    if len(values) < 6 or len(distinct) < 3:
        return []
    ends = [_far_end(values, distinct, sign) for sign in (-1, 1)]
    return [rows for rows in ends if len(rows)]


def far_residuals(residuals: Floats) -> Indices:
    """The few rows that hold much of the squared error, and dwarf every other miss."""
    sample = np.abs(residuals[:: 1 + len(residuals) // SAMPLE])
    typical = np.quantile(sample, 0.8, method="lower")
    limit = max(8 * typical, np.sqrt(residuals @ residuals / 10))
    is_large = (residuals > limit) | (residuals < -limit)  # np.abs would copy every row
    rows: Indices = np.flatnonzero(is_large)
    if not len(rows):
        return rows
    sizes = np.abs(residuals[rows])
    steps = np.sort(np.append(sizes, np.abs(residuals[~is_large]).max()))
    after_gaps = steps[1:][np.diff(steps) > GAP * steps[:-1]]
    return np.asarray(rows[sizes >= after_gaps.min(initial=np.inf)])


def _far_end(values: Floats, distinct: Floats, sign: int) -> Indices:
    """Work outwards from the body of the column to the first wide gap. `sign` says which way."""
    # From here on, values are multiplied by `sign`, so that the end to look at is the high one.
    distinct = (sign * distinct)[::sign]
    trim = max(1, len(distinct) // 10)
    body_low, body_high = distinct[trim if len(distinct) > 4 else 0], distinct[-1 - trim]
    rows: Indices = np.flatnonzero(values > body_high if sign > 0 else values < -body_high)
    tail = sign * values[rows]
    steps = np.unique(np.append(tail, body_high))
    gaps, widths = np.diff(steps), steps[:-1] - body_low  # the width of all that is below each gap

    few = max(1, FEW * len(values), min(3, len(values) / 10))
    for start in steps[1:][gaps > GAP * widths]:
        far: Indices = rows[tail >= start]
        if len(far) <= few:
            return far

    # Many rows may share the furthest value, if it marks a missing one.
    furthest: Indices = rows[tail == steps[-1]]
    if not 0 < len(furthest) < len(values) / 2:
        return NO_ROWS
    recurs = len(furthest) > 1
    if recurs and len(distinct) > MANY_VALUES and gaps[-1] > GAP * widths[-1]:
        return furthest
    # A run of nines needs less of a gap, and none if it is the only value below zero.
    is_nines = NINES.fullmatch(f"{sign * steps[-1]:.15g}")
    is_only_negative = steps[-2] <= 0 < steps[-1] == -values.min()
    is_apart = gaps[-1] > widths[-1] / 2 > 0
    if is_nines and (is_only_negative or is_apart) and (recurs or sign < 0):
        return furthest
    return NO_ROWS
