import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, Ridge

from generator.learning.groups import fit_groups, indicators

random = np.random.default_rng(0)
DELTA = indicators(random.choice(["a", "b", "c"], 40), ["a", "b", "c"])
X = random.normal(3, 1, (40, 4)) * [1, 10, 100, 0.1]
Y = random.normal(size=40) + DELTA @ [5, -20, 100]


def test_indicators():
    assert indicators(["b", "a", "z"], ["a", "b"]).tolist() == [[0, 1], [1, 0], [0, 0]]


@pytest.mark.parametrize("penalty", [0.01, 1, 1e4])
def test_one_group_is_ridge_regression(penalty):
    fit, ridge = fit_groups(np.ones((40, 1)), X, Y, penalty), Ridge(penalty).fit(X, Y)
    assert fit.weights == pytest.approx(ridge.coef_)
    assert fit.biases == pytest.approx([ridge.intercept_])


@pytest.mark.parametrize("penalty", [0, 0.01, 1, 1e4])
def test_it_solves_the_normal_equation_with_free_biases(penalty):
    A = np.column_stack([DELTA, X])
    expected = np.linalg.solve(A.T @ A + np.diag([0] * 3 + [penalty] * 4), A.T @ Y)
    fit = fit_groups(DELTA, X, Y, penalty)
    assert np.r_[fit.biases, fit.weights] == pytest.approx(expected)
    assert fit(DELTA, X) == pytest.approx(A @ expected)


def test_indicators_give_each_group_its_own_line():
    fit = fit_groups(DELTA, DELTA * X[:, :1], Y)
    for members, b, w in zip(DELTA.T == 1, fit.biases, fit.weights, strict=True):
        line = LinearRegression().fit(X[members, :1], Y[members])
        assert [b, w] == pytest.approx([line.intercept_, *line.coef_])


def test_a_group_without_rows_gets_the_overall_mean_and_changes_no_other():
    delta = np.column_stack([DELTA, np.zeros(40)])
    fit, without = fit_groups(delta, X, Y), fit_groups(DELTA, X, Y)
    assert fit.biases[:3] == pytest.approx(without.biases)
    assert fit(np.eye(4)[3], X.mean(axis=0)) == pytest.approx(Y.mean())
