from functools import partial

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score

from generator.data.sources import SOURCES
from generator.learning.folds import contiguous_folds
from generator.learning.polynomial import fit_polynomial
from generator.learning.validation import fold_errors, hat_matrix, leave_fold_out, leave_one_out

X, Y = SOURCES["sine"].redraw(15, seed=0, count=4)
BLOCKS = contiguous_folds(15, 5)
MODELS = [(0, 0), (1, 0), (5, 0), (10, 0), (14, 0.001 / 15), (14, 1000 / 15)]


def refit_error(fit, y, held):
    kept = np.setdiff1d(np.arange(15), held)
    return np.mean((fit(X[kept], y[kept])(X[held]) - y[held]) ** 2)


def test_fold_errors_match_scikit_learn():
    fit = partial(fit_polynomial, degree=4, penalty=0.01, penalise_intercept=True)
    ridge, design = Ridge(0.01, fit_intercept=False), np.vander(X, 5)
    scores = [cross_val_score(ridge, design, y, scoring="neg_mean_squared_error") for y in Y.T]
    np.testing.assert_allclose(fold_errors(fit, X, Y, BLOCKS), -np.array(scores).T, rtol=1e-9)


@pytest.mark.parametrize("penalise_intercept", [True, False])
@pytest.mark.parametrize(("degree", "penalty"), MODELS)
def test_leave_one_out_equals_actual_refits(degree, penalty, penalise_intercept):
    fit = partial(
        fit_polynomial, degree=degree, penalty=penalty, penalise_intercept=penalise_intercept
    )
    refits = [np.mean([refit_error(fit, y, [i]) for i in range(15)]) for y in Y.T]
    hat = hat_matrix(fit, X, BLOCKS[0])
    np.testing.assert_allclose(leave_one_out(hat, Y), refits, rtol=1e-9)
    assert leave_one_out(hat, Y[:, 0]) == pytest.approx(refits[0], rel=1e-9)


@pytest.mark.parametrize(("degree", "penalty"), MODELS)
def test_leave_fold_out_equals_actual_refits(degree, penalty):
    fit = partial(fit_polynomial, degree=degree, penalty=penalty, penalise_intercept=True)
    folds = np.random.default_rng(0).permuted(np.tile(np.arange(15), (2, 4, 1)), axis=-1)[..., :3]
    folds[0, 0] = BLOCKS[0]  # the hardest case
    refits = [[refit_error(fit, *pair) for pair in zip(Y.T, row, strict=True)] for row in folds]
    errors = leave_fold_out(hat_matrix(fit, X, BLOCKS[0]), Y, folds)
    np.testing.assert_allclose(errors, refits, rtol=1e-6)


@pytest.mark.parametrize("degree", [12, 14, 20])
def test_the_shortcuts_are_refused_where_a_refit_is_not_unique(degree):
    with pytest.raises(ValueError, match="barely determine"):
        hat_matrix(partial(fit_polynomial, degree=degree), X, BLOCKS[0])
