import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import stats
from scipy.optimize import brentq

from generator.learning.polynomial import fit_polynomial
from generator.learning.uncertainty import student_quantile


def quantile(freedom):
    """Student's at 97.5%. In SciPy 1.11, `t.ppf` has only 9 digits."""
    return brentq(lambda t: stats.t.sf(t, freedom) - 0.025, 1, 20, xtol=1e-15)


def uncertainty_of(model, x, y):
    return model.uncertainty(np.sqrt(np.mean((model(x) - y) ** 2)), len(x))


@pytest.mark.parametrize("freedom", [1, 2, 3, 5, 9, 30, 40, 41, 100, 12_345, 10**7, 10**9])
def test_students_quantile_is_scipys(freedom):
    assert student_quantile(freedom) == pytest.approx(quantile(freedom), rel=1e-12)


@pytest.mark.parametrize("rows", [8, 500, 20_000])
@pytest.mark.parametrize("degree", [0, 1, 3])
def test_a_curves_errors_and_intervals_are_those_of_statsmodels(rows, degree):
    rng = np.random.default_rng(0)
    x, new = rng.uniform(2, 9, rows), np.array([[1.0], [5], [12]])
    y = np.sin(x) + rng.normal(size=rows)
    model = fit_polynomial(x, y, degree, scaled=True)
    ours, design = uncertainty_of(model, x, y), model.solution.basis(new)
    theirs = sm.OLS(y, np.vander(x, degree + 1, increasing=True)).fit()
    prediction = theirs.get_prediction(np.vander(new[:, 0], degree + 1, increasing=True))
    mean, t = prediction.predicted_mean, quantile(theirs.df_resid)
    assert_allclose(model.standard_errors(ours), theirs.bse, rtol=1e-9)
    assert_allclose(
        model(new) + ours.curve_margins(design), mean + t * prediction.se_mean, rtol=1e-9
    )
    margins = model.prediction_margins(new[:, 0], ours)
    assert_allclose(model(new) - margins, mean - t * prediction.se_obs, rtol=1e-9)


@pytest.mark.parametrize(
    ("degree", "penalty"), [(1, 0.1), (3, 0), (5, 0)], ids=["penalised", "no rows to spare", "wide"]
)
def test_no_uncertainty_is_claimed_where_there_is_no_ground_for_it(degree, penalty):
    x, y = np.arange(4.0), np.array([1.0, 3, 2, 5])
    assert uncertainty_of(fit_polynomial(x, y, degree, penalty), x, y) is None
