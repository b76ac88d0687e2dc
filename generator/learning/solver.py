"""Find the weights of polynomial fits. docs/numerics.md explains the method."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np

from generator.learning import precise
from generator.learning.arrays import Floats
from generator.learning.basis import Basis, leja_basis, power_basis
from generator.learning.condensed import Rows
from generator.learning.triangle import PIECE, in_blocks, triangle

WORST_CONDITION = 1e6  # the most that a float64 step may magnify rounding error
COLLINEAR = 1e-11  # in a Leja basis, a singular value this small is a true zero
FEW_ROWS = 200  # a table this short can afford to have its coefficients refined


@dataclass(frozen=True, eq=False)
class Norm:
    """What ‖w‖ measures: the coefficients of the powers in `frame`, except the first `free`."""

    frame: precise.Frame
    free: int


@dataclass(frozen=True, eq=False)
class Solution:
    """p(x) = basis(x) @ weights. `more_digits` computes the weights beyond float64, on demand."""

    basis: Basis
    weights: Floats
    least_norm: bool = False
    more_digits: Callable[[], precise.Decimals] | None = None
    r: Floats | None = None  # of the design matrix, if there is no penalty and only one best fit


def solve(rows: Rows, degrees: Sequence[int], penalty: float, norm: Norm) -> Iterator[Solution]:
    """Minimise ‖residual‖² + penalty · ‖w‖² at each degree.

    A lower degree uses the leading columns of the design matrix, whose R is the leading block of
    the whole R. So one factorisation serves them all.
    """
    full = power_basis(*norm.frame, max(degrees))
    if penalty:  # λ‖w‖² is the squared error of extra rows, √λ·I, whose targets are zero
        extra = np.diag(np.sqrt(penalty) * (np.arange(len(full)) >= norm.free))
    else:
        full, extra = leja_basis(rows.x, full), np.empty((0, len(full)))
    with np.errstate(all="ignore"):  # raw powers may overflow, which `_is_safe` catches
        r, targets = _factorise(rows, full, extra)
    all_safe = _is_safe(r)
    refinable = not penalty and rows.y.shape == (rows.count,) and rows.mixing is None

    for degree in degrees:
        basis = full.up_to(degree)
        block = r[: len(basis), : len(basis)]
        if all_safe or _is_safe(block):
            weights = np.asarray(np.linalg.solve(block, targets[: len(basis)]), dtype=float)
            refine = partial(precise.refine, basis, weights, block, rows.x, rows.y)
            cheap = refinable and rows.count <= FEW_ROWS
            more_digits, plain_r = refine if cheap else None, None if penalty else block
            yield Solution(basis, weights, more_digits=more_digits, r=plain_r)
        else:
            yield _solve_degenerate(rows, degree, penalty, norm)


def _factorise(rows: Rows, basis: Basis, extra: Floats) -> tuple[Floats, Floats]:
    """R and Qᵀy, where QR is the design matrix below the `extra` rows."""
    y, size = rows.y.reshape(len(rows.y), -1), len(basis)
    if len(y) <= PIECE or y.shape[1] > size or rows.mixing is not None:
        q, r = np.linalg.qr(np.vstack([extra, rows.mix(basis(rows.x))]))
        return r, q[len(extra) :].T @ rows.y
    # With y beside the design matrix, Q is never needed, and the rows can go a block at a time.
    blocks = (np.vstack([basis(rows.x[at]).T, y[at].T]).T for at in in_blocks(len(y)))
    r = triangle(chain([np.pad(extra, [(0, 0), (0, y.shape[1])])], blocks))
    return r[:size, :size], r[:size, size:].reshape(-1, *rows.y.shape[1:])


def _solve_degenerate(rows: Rows, degree: int, penalty: float, norm: Norm) -> Solution:
    """For too few distinct points, collinear columns, or a penalty on nearly parallel powers."""
    basis = leja_basis(rows.x, power_basis(*norm.frame, degree))
    design = rows.mix(basis(rows.x))
    u, sizes, vt = np.linalg.svd(design, full_matrices=len(design) < len(basis))
    rank = int(np.sum(sizes > COLLINEAR * sizes[0]))
    # The data sees only the first `rank` directions. Along the others, ‖w‖ alone decides.
    seen, unseen, targets = vt[:rank].T, vt[rank:].T, u[:, :rank].T @ rows.y
    decay = partial(precise.decay, basis, norm.frame, norm.free, penalty, (seen * sizes[:rank]).T)
    least_norm = not penalty and rank < len(basis)

    with np.errstate(all="ignore"):
        to_powers = basis.in_powers(*norm.frame)[norm.free :]
        q, r = np.linalg.qr(to_powers @ unseen)
    if least_norm and _is_safe(r) and np.isfinite(to_powers).all():
        any_fit = seen / sizes[:rank]
        shortest = any_fit - unseen @ np.linalg.solve(r, q.T @ to_powers @ any_fit)
        weights = shortest @ targets
    else:
        weights = decay(np.eye(rank)).astype(float) @ targets
    return Solution(basis, weights, least_norm, partial(decay, targets))


def _is_safe(r: Floats) -> bool:
    """Whether float64 can solve with this triangle. The units of its columns don't matter."""
    units = np.abs(r).max(axis=0, initial=0)
    if len(r) < len(units) or not np.isfinite(units).all() or not units.all():
        return False
    sizes = np.linalg.svd(r / units, compute_uv=False)
    return bool(sizes[0] < WORST_CONDITION * sizes[-1])
