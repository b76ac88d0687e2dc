from functools import partial

import mpmath
import numpy as np
import pytest

from generator.data.sources import SOURCES
from generator.learning.bias_variance import exact_parts, simulated_parts, smoother
from generator.learning.polynomial import fit_polynomial

SINE = SOURCES["sine"]
TARGET = SINE.truth, *SINE.quadrature()
MODELS = [(15, 1, 0), (15, 5, 0), (15, 14, 0), (10, 14, 0), (40, 14, 0), (15, 14, 0.001 / 15)]


def model(degree, penalty=0.0):
    return partial(fit_polynomial, degree=degree, penalty=penalty, penalise_intercept=True)


@pytest.mark.parametrize(("m", "degree", "penalty"), MODELS)
def test_the_smoother_gives_the_fit_to_any_y(m, degree, penalty):
    x, y = SINE.draw(m, seed=1)
    points, fit = SINE.grid(50), model(degree, penalty)
    np.testing.assert_allclose(smoother(fit, x)(points) @ y, fit(x, y)(points), atol=1e-9)


def test_a_constant_has_the_textbook_parts():
    parts = exact_parts(model(0), SINE.grid(15), 0.2, *TARGET)
    assert parts.squared_bias == pytest.approx(1 / 2)  # the mean of sin²
    assert parts.variance == pytest.approx(0.04 / 15)
    assert parts.train_mse == pytest.approx((7 + 14 * 0.04) / 15)


def test_a_line_fitted_to_a_line_has_the_textbook_parts():
    line = SOURCES["line"]
    x = line.grid(15)
    parts = exact_parts(model(1), x, 1.0, line.truth, *line.quadrature())
    assert parts.squared_bias < 1e-25
    assert parts.variance == pytest.approx(1 / 15 + 3 / (x @ x))  # x² averages 3 on [−3, 3]
    assert parts.train_mse == pytest.approx(13 / 15)


@pytest.mark.parametrize(("degree", "penalty"), [(5, 0), (14, 0), (14, 1e-13 / 15), (14, 1 / 15)])
def test_the_closed_form_agrees_with_high_precision(degree, penalty):
    x = SINE.grid(15)
    with mpmath.workdps(60):
        X = mpmath.matrix([[mpmath.mpf(v) ** j for j in range(degree + 1)] for v in x])
        A = (X.T * X + penalty * mpmath.eye(degree + 1)) ** -1 * X.T
        moments = mpmath.hilbert(degree + 1)  # the mean of xⁱ⁺ʲ on [0, 1]
        variance = 0.04**2 * sum((A.T * moments * A)[i, i] for i in range(15))
        w = A * mpmath.matrix([mpmath.sinpi(2 * mpmath.mpf(v)) for v in x])
        squared_bias = mpmath.quad(
            lambda t: (sum(c * t**j for j, c in enumerate(w)) - mpmath.sinpi(2 * t)) ** 2, [0, 1]
        )
    parts = exact_parts(model(degree, penalty), x, 0.04, *TARGET)
    assert parts.variance == pytest.approx(float(variance), rel=1e-8)
    assert parts.squared_bias == pytest.approx(float(squared_bias), rel=1e-4, abs=0)


@pytest.mark.parametrize(("m", "degree", "penalty"), MODELS)
def test_simulation_converges_on_the_closed_form(m, degree, penalty):
    count, fit = 20_000, model(degree, penalty)
    x, y = SINE.redraw(m, 0, count)
    exact, simulated = exact_parts(fit, x, SINE.noise, *TARGET), simulated_parts(fit, x, y, *TARGET)
    tolerance = 4 * np.sqrt(2 / count)  # four standard errors of a sample variance
    assert simulated.variance == pytest.approx(exact.variance, rel=tolerance)
    assert simulated.train_mse == pytest.approx(exact.train_mse, rel=tolerance, abs=1e-18)
    gap = abs(np.sqrt(simulated.squared_bias) - np.sqrt(exact.squared_bias))
    assert gap < 4 * np.sqrt(exact.variance / count)


@pytest.mark.parametrize(("m", "degree", "penalty"), MODELS)
def test_the_parts_add_up_to_the_mean_true_error(m, degree, penalty):
    x, y = SINE.redraw(m, 0, 200)
    fit = model(degree, penalty)
    parts = simulated_parts(fit, x, y, *TARGET)
    total = parts.squared_bias + parts.variance + SINE.noise**2
    assert total == pytest.approx(SINE.true_error(fit(x, y)).mean(), rel=1e-12)
