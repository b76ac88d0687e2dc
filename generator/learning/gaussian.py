"""The Gaussian distribution in any number of dimensions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from generator.learning.arrays import Floats


@dataclass(frozen=True)
class Gaussian:
    mean: Floats  # (d,)
    covariance: Floats  # (d, d)

    @classmethod
    def fit(cls, points: Floats) -> Self:
        """The Gaussian under which the (n, d) points are most likely."""
        mean = points.mean(axis=0)
        centred = points - mean
        return cls(mean, centred.T @ centred / len(points))

    def log_density(self, points: Floats) -> Floats:
        """log f(x) for each row x."""
        root = np.linalg.cholesky(self.covariance)
        whitening = np.linalg.solve(root, np.eye(len(root)))  # once, rather than for every point
        z = (points - self.mean) @ whitening.T
        log_volume = len(root) / 2 * np.log(2 * np.pi) + np.log(root.diagonal()).sum()
        squared_lengths = (z[:, None, :] @ z[:, :, None]).ravel()
        return np.asarray(-squared_lengths / 2 - log_volume)

    def ellipse(self, radius: float, points: int = 49) -> Floats:
        """In two dimensions, the (2, points) contour at `radius` standard deviations."""
        angle = np.linspace(0, 2 * np.pi, points)
        circle = radius * np.array([np.cos(angle), np.sin(angle)])
        # The Cholesky factor, written out so that a singular Σ gives a segment, not an error.
        (first, both), (_, second) = self.covariance
        root = [[first**0.5, 0], [both / first**0.5, max(0, second - both / first * both) ** 0.5]]
        return np.asarray(self.mean[:, None] + np.array(root) @ circle)


def pooled_covariance(gaussians: Sequence[Gaussian], counts: Sequence[int]) -> Floats:
    """The most likely Σ for classes that must share one: their own, weighted by their rows."""
    return np.asarray(np.average([each.covariance for each in gaussians], axis=0, weights=counts))
