import numpy as np
import pytest
from scipy.stats import multivariate_normal

from generator.learning.gaussian import Gaussian, pooled_covariance

TILTED = Gaussian(np.array([1.0, -2.0]), np.array([[4.0, 1.5], [1.5, 2.0]]))


def test_the_variance_divides_by_n():
    gaussian = Gaussian.fit(np.array([[0.0], [2.0]]))
    assert (gaussian.mean.item(), gaussian.covariance.item()) == (1, 1)


@pytest.mark.parametrize("dimensions", [1, 2, 5])
def test_fit_and_density_agree_with_scipy(dimensions):
    points = np.random.default_rng(0).gamma(2, size=(40, dimensions)).cumsum(axis=1)
    mean, covariance = points.mean(axis=0), np.atleast_2d(np.cov(points.T, bias=True))
    gaussian = Gaussian.fit(points)
    assert gaussian.mean == pytest.approx(mean)
    assert gaussian.covariance == pytest.approx(covariance)
    expected = multivariate_normal(mean, covariance).logpdf(points)
    assert gaussian.log_density(points) == pytest.approx(expected, rel=1e-12)


def test_an_ellipse_lies_at_its_mahalanobis_radius():
    offsets = TILTED.ellipse(2).T - TILTED.mean
    squares = np.einsum("ni,ij,nj->n", offsets, np.linalg.inv(TILTED.covariance), offsets)
    assert squares == pytest.approx(4)


def test_pooling_is_the_covariance_of_all_residuals():
    rng = np.random.default_rng(0)
    groups = [rng.normal(5, 3, (30, 2)), rng.normal(0, 1, (7, 2))]
    residuals = np.vstack([rows - rows.mean(axis=0) for rows in groups])
    pooled = pooled_covariance([Gaussian.fit(rows) for rows in groups], [30, 7])
    assert pooled == pytest.approx(np.cov(residuals.T, bias=True))
