import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from sklearn.linear_model import LinearRegression

from generator.learning.descent import descend
from generator.learning.losses import SquaredError, TwoValleys

seeds = st.integers(0, 10_000)


def problem(seed, columns=2):
    random = np.random.default_rng(seed)
    X = np.column_stack([np.ones(30), random.normal(size=(30, columns))])
    return SquaredError(X, random.normal(size=30)), random.normal(0, 5, columns + 1)


@given(seeds, st.integers(0, 4))
def test_squared_error_gradient_matches_finite_differences(seed, columns):
    loss, point = problem(seed, columns)
    assert loss.gradient(point) == pytest.approx(approx_fprime(point, loss, 1e-6), abs=1e-3)


@given(st.floats(-3, 3))
def test_two_valleys_gradient_matches_finite_differences(w):
    loss, point = TwoValleys(), np.array([w])
    assert loss.gradient(point) == pytest.approx(approx_fprime(point, loss, 1e-7), abs=1e-4)


def test_curvatures_are_the_eigenvalues_of_the_hessian():
    loss, point = problem(0)
    hessian = approx_fprime(point, loss.gradient, 1e-3)
    assert loss.curvatures() == pytest.approx(np.linalg.eigvalsh(hessian))


@given(seeds)
def test_every_start_reaches_the_closed_form_without_ever_climbing(seed):
    loss, start = problem(seed)
    descent = descend(loss, start, 0.7 * loss.rate_limit(), 200)
    best = LinearRegression(fit_intercept=False).fit(loss.X, loss.y).coef_
    assert descent.path[-1] == pytest.approx(best, abs=1e-10)
    assert np.diff(descent.losses).max() < 1e-12
    assert not descent.diverged


def test_one_step_by_hand():
    loss = SquaredError(np.array([[1.0], [2.0]]), np.array([1.0, 2.0]))
    descent = descend(loss, [3], 0.05, 1)  # the derivative is +20, so w falls
    assert descent.path.tolist() == [[3], [2]]
    assert descent.losses.tolist() == [20, 5]


def test_the_rate_limit_is_where_divergence_begins():
    loss, start = problem(1)
    assert descend(loss, start, 1.01 * loss.rate_limit(), 1000).diverged
    assert not descend(loss, start, 0.99 * loss.rate_limit(), 1000).diverged


@pytest.mark.parametrize("loss", [TwoValleys(), SquaredError(np.ones((2, 1)), np.zeros(2))])
@pytest.mark.parametrize("rate", [1, 1e3, 1e150, 1e308])
def test_divergence_is_a_finite_result(loss, rate):
    descent = descend(loss, [2], rate, 100)
    assert descent.diverged
    assert np.isfinite(descent.path).all() and np.isfinite(descent.losses).all()


@pytest.mark.parametrize("share", [0.05, 0.5, 0.98])
def test_steps_to_shrink_is_enough_from_any_start_and_needed_from_the_worst(share):
    loss, _ = problem(2)
    rate = share * loss.rate_limit()
    best = np.linalg.lstsq(loss.X, loss.y, rcond=None)[0]
    steps = int(loss.steps_to_shrink(1e-4, rate))
    directions = np.linalg.eigh(loss.X.T @ loss.X).eigenvectors.T
    paths = np.array([descend(loss, best + v, rate, steps).path for v in directions])
    worst = np.linalg.norm(paths - best, axis=2).max(axis=0)
    assert worst[-1] <= 1e-4 < worst[-2]


def test_steps_to_shrink_at_the_extremes():
    loss = SquaredError(np.ones((4, 1)), np.zeros(4))
    assert loss.steps_to_shrink(1e-6, 1 / 8) == 1
    assert loss.steps_to_shrink(1e-6, 1 / 4) == np.inf
    assert loss.steps_to_shrink(1e-6, 5e-324) == np.inf


def test_the_start_decides_the_valley():
    loss = TwoValleys()
    deep, _, shallow = np.sort(np.roots([4, 0, -8, 2]))
    left, right = (descend(loss, [start], 0.02, 200) for start in (-2, 2))
    assert [left.path[-1, 0], right.path[-1, 0]] == pytest.approx([deep, shallow])
    assert left.losses[-1] < right.losses[-1]


@pytest.mark.parametrize(("start", "rate"), [(1, 0), (1, -1), (1, np.nan), (np.nan, 1), (1e200, 1)])
def test_a_bad_rate_or_start_is_refused(start, rate):
    with pytest.raises(ValueError, match="positive rate"):
        descend(TwoValleys(), [start], rate, 10)
