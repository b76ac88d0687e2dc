"""Bases for polynomials. A good one is most of what makes a fit accurate."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from generator.arrays import Floats


@dataclass(frozen=True, eq=False)
class Basis:
    """Newton's basis for each column of x: b₀ = 1 and bⱼ₊₁ = bⱼ · (x − nodes[j]) / scales[j].

    Both arrays have shape (degree, columns). The columns share b₀, so the functions come in this
    order: 1, then b₁ of each column, then b₂ of each column, and so on.
    """

    nodes: Floats
    scales: Floats

    def __call__(self, x: Floats) -> Floats:
        """The design matrix: one row for each row of x, one column for each function."""
        steps = (x[:, None, :] - self.nodes) / self.scales
        values = np.cumprod(steps, axis=1).reshape(len(x), self.nodes.size)
        return np.hstack([np.ones_like(x[:, :1]), values])

    def up_to(self, degree: int) -> Basis:
        return Basis(self.nodes[:degree], self.scales[:degree])

    def in_powers(self, centre: Floats, half_width: Floats) -> Floats:
        """The matrix that turns weights into coefficients of t = (x − centre) / half_width."""
        size, columns = 1 + self.nodes.size, len(centre)
        matrix = np.eye(size, dtype=self.nodes.dtype)
        slopes, offsets = half_width / self.scales, (centre - self.nodes) / self.scales
        for column in range(columns):
            places = np.r_[0, 1 + column : size : columns]
            block = np.eye(len(places), dtype=matrix.dtype)
            for j in range(len(self.nodes)):
                block[:, j + 1] = offsets[j, column] * block[:, j]
                block[1:, j + 1] += slopes[j, column] * block[:-1, j]
            matrix[np.ix_(places, places)] = block
        return matrix


def power_basis(centre: Floats, half_width: Floats, degree: int) -> Basis:
    """1, t, t², … where t = (x − centre) / half_width."""
    return Basis(np.tile(centre, (degree, 1)), np.tile(half_width, (degree, 1)))


def leja_basis(x: Floats, powers: Basis) -> Basis:
    """A basis that is well conditioned on these very points, however they are spread.

    Once a column's distinct values are used up, it goes on by the steps of `powers`. Those further
    functions are exactly zero at every point.
    """
    nodes, scales = powers.nodes.copy(), powers.scales.copy()
    for column, points in enumerate(x.T):
        picked, peaks, _ = leja_points(points, len(nodes) + 1)
        nodes[: len(picked), column] = picked[: len(nodes)]
        scales[: len(picked) - 1, column] = peaks[1:]
    return Basis(nodes, scales)


def leja_points(x: Floats, count: int) -> tuple[Floats, Floats, Floats]:
    """Pick up to `count` distinct points, each where the last basis function is largest.

    Returns the points, the scales that make each function 1 at its point, and the functions'
    values at x, one row for each. No value exceeds 1 in size.
    """
    values = np.empty((count, len(x)))
    values[0] = 1
    points, scales = [x.min()], [1.0]
    for previous, row in zip(values, values[1:], strict=False):
        np.subtract(x, points[-1], out=row)
        row *= previous
        peak = np.abs(row).argmax()
        if row[peak] == 0:
            break
        points.append(x[peak])
        scales.append(row[peak])
        row /= row[peak]
    return np.array(points), np.array(scales), values[: len(points)]
