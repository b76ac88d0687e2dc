import numpy as np
import pytest
from least_squares_oracle import Oracle
from numpy.testing import assert_allclose

from generator.data.sources import SOURCES
from generator.experiments import numerics
from generator.learning import normal_equation
from generator.learning.reference import correct_digits, reference_fits


@pytest.mark.parametrize("degree", [0, 5, 14])
def test_the_reference_agrees_with_a_100_digit_normal_equation(degree):
    x, y = SOURCES["sine"].draw(20, seed=0)
    *_, fit = reference_fits(x, y, degree)
    oracle = Oracle(x, degree)
    weights = oracle.weights(y)
    assert_allclose(fit.coefficients, weights.astype(float), rtol=1e-15)
    assert_allclose(fit.fitted, (oracle.X @ weights).astype(float), rtol=1e-15)
    assert_allclose(fit.train_mse, oracle.mse(weights, x, y), rtol=1e-15)
    sizes = oracle.mp.svd_r(oracle.mp.matrix(oracle.X.tolist()), compute_uv=False)
    assert_allclose(fit.condition, float(max(sizes) / min(sizes)), rtol=1e-12)


@pytest.mark.parametrize(("found", "digits"), [(2, 16), (2.002, 3), (50, 0), (np.nan, 0)])
def test_correct_digits(found, digits):
    assert correct_digits(np.array([found]), np.array([2.0])) == pytest.approx(digits)


@pytest.mark.parametrize("seed", range(5))
def test_what_the_chapter_says_holds(seed):
    result = numerics.run(numerics.Params(), seed)
    digits = {name: method.coefficient_digits for name, method in result.methods.items()}
    assert all(by_degree[0] > 13 for by_degree in digits.values())
    assert digits["normal_equation"][-1] < 1 < 4 < digits["lstsq"][-1] < 10
    assert min(digits["ours"] + result.methods["ours"].fitted_digits) > 14
    assert result.exact_mse[-1] == 0
    assert result.condition[-1] == pytest.approx(4e11, rel=0.01)
    assert result.shuffled.highest > 100 * result.shuffled.lowest > 1e-8


def test_a_refusal_to_invert_is_a_result(monkeypatch):
    def refuse(X, y, penalty):
        raise np.linalg.LinAlgError("Singular matrix")

    monkeypatch.setattr(normal_equation, "solve", refuse)
    result = numerics.run(numerics.Params(shuffles=3), seed=0)
    assert result.shuffled.singular == 3
    assert set(result.methods["normal_equation"].fitted_digits) == {0}


@pytest.mark.parametrize(("source", "size", "degree"), [("line", 2, 1), ("sine", 31, 30)])
def test_the_extreme_settings_can_be_shown(source, size, degree):
    result = numerics.run(numerics.Params(source, size, degree, shuffles=5), seed=0)
    assert all(axes.lines for _, axes in numerics.figures(result))
    assert len(dict(numerics.tables(result))["methods"].rows) == 5
    assert result.methods["ours"].fitted_digits[-1] > 14


def test_a_degree_needs_enough_points():
    with pytest.raises(ValueError, match="size of 15 or more"):
        numerics.Params(size=14)
