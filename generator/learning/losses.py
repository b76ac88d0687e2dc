"""Losses to descend, each with its gradient."""

from dataclasses import dataclass

import numpy as np

from generator.learning.arrays import Floats


@dataclass(frozen=True)
class SquaredError:
    """L(θ) = Σ (y − Xθ)², with one row of X for each y. For a line, X = [1, x] and θ = (b, w)."""

    X: Floats
    y: Floats

    def __call__(self, point: Floats) -> float:
        residuals = self.y - self.X @ point
        return float(residuals @ residuals)

    def gradient(self, point: Floats) -> Floats:
        residuals = self.y - self.X @ point
        return -2 * self.X.T @ residuals

    def curvatures(self) -> Floats:
        """The eigenvalues of the Hessian 2XᵀX, the flattest first."""
        return 2 * np.linalg.svd(self.X, compute_uv=False)[::-1] ** 2

    def rate_limit(self) -> float:
        """Descent diverges above this rate.

        Along a direction of curvature h, a step multiplies the distance left by 1 − rate·h.
        """
        return float(2 / self.curvatures()[-1])

    def steps_to_shrink(self, share: float, rate: float) -> float:
        """Steps that leave at most this share of the distance from any start. May be infinite."""
        if rate >= self.rate_limit():
            return np.inf
        pull = rate * self.curvatures()
        weakest = np.minimum(pull, 2 - pull).min()  # 1 − |1 − rate·h|, without the cancellation
        with np.errstate(divide="ignore", over="ignore"):
            return max(1.0, float(np.ceil(np.log(share) / np.log1p(-weakest))))


class TwoValleys:
    """L(w) = w⁴ − 4w² + 2w + 8: a deep valley on the left and a shallow one on the right."""

    def __call__(self, point: Floats) -> float:
        (w,) = point
        return float(w**4 - 4 * w**2 + 2 * w + 8)

    def gradient(self, point: Floats) -> Floats:
        return 4 * point**3 - 8 * point + 2
