"""Least squares and weight decay on polynomials."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from generator.arrays import Floats
from generator.learning.basis import Basis, leja_basis, power_basis
from generator.learning.condensed import Rows


@dataclass(frozen=True, eq=False)
class Polynomial:
    """A fitted polynomial. Call it on x of shape (n,) or (n, columns).

    Coefficients run: the intercept, powers 1 to d of the first column, then of the second, and so
    on. If y had k columns, so have they and the predictions.
    """

    basis: Basis
    weights: Floats
    centres: Floats
    half_widths: Floats
    least_norm: bool = False

    def __call__(self, x: ArrayLike) -> Floats:
        x = np.asarray(x, dtype=float)
        values = self.basis(x.reshape(-1, len(self.centres))) @ self.weights
        return values if x.ndim else values[0]

    @property
    def degree(self) -> int:
        return len(self.basis.nodes)

    @property
    def centre(self) -> float:
        return self.centres.item()

    @property
    def half_width(self) -> float:
        return self.half_widths.item()

    @property
    def coefficients(self) -> Floats:
        """On the raw x, rising from the intercept."""
        return self._in_powers(np.zeros_like(self.centres), np.ones_like(self.centres))

    @property
    def scaled_coefficients(self) -> Floats:
        """On t = (x − centre) / half_width, which runs from −1 to 1 over the data."""
        return self._in_powers(self.centres, self.half_widths)

    def _in_powers(self, centre: Floats, half_width: Floats) -> Floats:
        by_column = np.arange(1, len(self.weights)).reshape(self.basis.nodes.shape).T.ravel()
        return (self.basis.in_powers(centre, half_width) @ self.weights)[np.r_[0, by_column]]


def fit_polynomial(
    x: ArrayLike,
    y: ArrayLike,
    degree: int,
    penalty: float = 0.0,
    *,
    penalise_intercept: bool = False,
    scaled: bool = False,
) -> Polynomial:
    """Minimise ‖Xw − y‖² + penalty · ‖w‖². x is (n,) or (n, columns); y is (n,) or (n, k)."""
    x, y = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
    x = x.reshape(len(x), -1)
    return next(solve(Rows(x, y, len(x)), [degree], penalty, *span(x), penalise_intercept, scaled))


def span(x: Floats) -> tuple[Floats, Floats]:
    low, high = x.min(axis=0) / 2, x.max(axis=0) / 2
    return low + high, np.where(high > low, high - low, 1.0)


def solve(
    rows: Rows,
    degrees: Sequence[int],
    penalty: float,
    centres: Floats,
    half_widths: Floats,
    penalise_intercept: bool,
    scaled: bool,
) -> Iterator[Polynomial]:
    frame = (centres, half_widths) if scaled else (0 * centres, np.ones_like(centres))
    free = 0 if penalise_intercept else 1
    powers = power_basis(*frame, max(degrees))
    full = powers if penalty else leja_basis(rows.x, powers)
    full_design = rows.mix(full(rows.x))
    for degree in degrees:
        basis = full.up_to(degree)
        size = 1 + basis.nodes.size
        design = full_design[:, :size]
        if penalty:
            q, r = np.linalg.qr(np.vstack([design, penalty**0.5 * np.eye(size)[free:]]))
            weights, rank = np.linalg.solve(r, q[: len(design)].T @ rows.y), size
        else:
            u, s, vt = np.linalg.svd(design, full_matrices=len(design) < size)
            rank = int(np.sum(s > 1e-11 * s[0]))
            weights = (vt[:rank].T / s[:rank]) @ (u[:, :rank].T @ rows.y)
            if rank < size:
                to_powers, null = basis.in_powers(*frame)[free:], vt[rank:].T
                q, r = np.linalg.qr(to_powers @ null)
                weights = weights - null @ np.linalg.solve(r, q.T @ (to_powers @ weights))
        yield Polynomial(basis, weights, centres, half_widths, rank < size)
