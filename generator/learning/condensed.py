"""Any number of rows, condensed to a few that give every polynomial the same error."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from generator.arrays import Floats, Indices
from generator.learning.basis import leja_points

BLOCK = 4096  # rows at a time: their design matrix stays in the processor's cache
FAN_IN = 8  # blocks merged at a time


@dataclass(frozen=True, eq=False)
class Rows:
    """Stands for `count` rows of data: p's residual has the length of `mixing @ p(x) − y`.

    Plain data has no `mixing`. x has shape (points, columns).
    """

    x: Floats
    y: Floats
    count: int
    mixing: Floats | None = None

    def mix(self, values: Floats) -> Floats:
        return values if self.mixing is None else self.mixing @ values


def condense(x: Floats, y: Floats, rows: Indices, degree: int) -> Rows:
    """Condense x[rows] and y[rows] for polynomials up to `degree`, in one pass."""
    if len(rows) <= BLOCK:
        return _shrink(Rows(x[rows, None], y[rows], len(rows)), degree)
    pieces = np.array_split(rows, min(FAN_IN, -(-len(rows) // BLOCK)))
    return _shrink(join([condense(x, y, piece, degree) for piece in pieces]), degree)


def join(parts: Sequence[Rows]) -> Rows:
    x, y = np.concatenate([part.x for part in parts]), np.concatenate([part.y for part in parts])
    mixing = np.zeros((len(y), len(x)))
    top = left = 0
    for part in parts:
        height, width = len(part.y), len(part.x)
        mixing[top : top + height, left : left + width] = part.mix(np.eye(width))
        top, left = top + height, left + width
    return Rows(x, y, sum(part.count for part in parts), mixing)


def _shrink(rows: Rows, degree: int) -> Rows:
    x = rows.x[:, 0]
    if len(rows.y) <= degree + 2:
        return rows
    points, _, values = leja_points(x, degree + 1)
    r = np.linalg.qr(np.vstack([rows.mix(values.T).T, rows.y]).T, mode="r")
    at_points = values[:, [(x == p).argmax() for p in points]]
    mixing = np.linalg.solve(at_points, r[:, :-1].T).T
    return Rows(points[:, None], r[:, -1], rows.count, mixing)
