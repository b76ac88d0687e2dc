import numpy as np
import pytest
from packaging.version import Version
from scipy.special import expit, softmax
from scipy.stats import multivariate_normal
from sklearn import __version__
from sklearn.datasets import load_iris, load_wine
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import BernoulliNB, GaussianNB
from sklearn.utils.estimator_checks import parametrize_with_checks

from generator.learning.classifiers import (
    BernoulliNaiveBayes,
    GaussianNaiveBayes,
    SeparateCovariance,
    SharedCovariance,
)

FULL = [SeparateCovariance, SharedCovariance]
GAUSSIAN = [*FULL, GaussianNaiveBayes]
ALL = [*GAUSSIAN, BernoulliNaiveBayes]
X, Y = load_wine(return_X_y=True)  # three classes of different sizes; units from 0.1 to 1000


def posterior(model, rows, labels=Y):
    return model.fit(rows, labels).predict_proba(rows)


@parametrize_with_checks([model() for model in ALL])
def test_follows_the_estimator_protocol(estimator, check):
    is_old = Version(__version__) < Version("1.6")
    if is_old and check.func.__name__ in ("check_estimators_dtypes", "check_dtype_object"):
        pytest.skip("Its classes are too small, or too flat, for a Gaussian each.")
    check(estimator)


def test_works_in_a_grid_search():
    search = GridSearchCV(SharedCovariance(), {"priors": [None, [1e-30, 1e-30, 1]]}).fit(X, Y)
    assert search.best_params_ == {"priors": None}


def test_separate_covariance_agrees_with_scipy():
    rows, labels = load_iris(return_X_y=True)
    rows, labels = rows[20:], labels[20:]
    groups = [rows[labels == k] for k in range(3)]
    densities = [multivariate_normal(g.mean(axis=0), np.cov(g.T, bias=True)) for g in groups]
    joint = np.column_stack([density.pdf(rows) for density in densities]) * [*map(len, groups)]
    expected = joint / joint.sum(axis=1, keepdims=True)
    assert posterior(SeparateCovariance(), rows, labels) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (SharedCovariance(), LinearDiscriminantAnalysis(solver="lsqr")),
        (GaussianNaiveBayes(), GaussianNB(var_smoothing=0)),
        (GaussianNaiveBayes([0.7, 0.2, 0.1]), GaussianNB(var_smoothing=0, priors=[0.7, 0.2, 0.1])),
        (BernoulliNaiveBayes(threshold=2.5), BernoulliNB(binarize=2.5)),
    ],
)
def test_agrees_with_scikit_learn(ours, theirs):
    assert posterior(ours, X) == pytest.approx(posterior(theirs, X), abs=1e-9)


def test_the_default_threshold_is_the_mean():
    expected = posterior(BernoulliNB(), X - X.mean(axis=0))
    assert posterior(BernoulliNaiveBayes(), X) == pytest.approx(expected)


def test_a_value_at_the_mean_is_a_no_in_any_unit():
    x, labels = np.array([[1.0], [2], [2], [3], [1], [3]]), [0, 0, 0, 1, 0, 1]
    expected = posterior(BernoulliNB(binarize=2), x, labels)
    for unit in np.linspace(0.1, 3, 30):
        assert posterior(BernoulliNaiveBayes(), x * unit, labels) == pytest.approx(expected)


def test_the_sigmoid_of_the_linear_form_is_the_shared_posterior():
    rows, labels = X[Y > 0], Y[Y > 0]
    model = SharedCovariance().fit(rows, labels)
    w, b = model.linear_form()
    z = rows @ (w[0] - w[1]) + b[0] - b[1]
    assert expit(z) == pytest.approx(model.predict_proba(rows)[:, 0], rel=1e-9)


def test_with_more_classes_it_is_the_softmax():
    model = SharedCovariance([0.1, 0.2, 0.7]).fit(X, Y)
    w, b = model.linear_form()
    assert softmax(X @ w.T + b, axis=1) == pytest.approx(model.predict_proba(X), rel=1e-9)


@pytest.mark.parametrize("model", GAUSSIAN)
def test_a_class_of_0_and_2_has_variance_1(model):
    fitted = model().fit([[0], [2], [10], [12]], ["a", "a", "b", "b"])
    # With variance v the log odds at x = 5 are (6² − 4²) / 2v.
    log_a, log_b = fitted.predict_log_proba([[5]])[0]
    assert log_a - log_b == pytest.approx(10)


@pytest.mark.parametrize("model", ALL)
def test_classes_in_tiny_units_work(model):
    fitted = model().fit([[0], [0.002], [0.010], [0.012]], ["a", "a", "b", "b"])
    assert list(fitted.predict([[0.001], [0.0059], [0.0061], [0.011]])) == ["a", "a", "b", "b"]


@pytest.mark.parametrize("model", ALL)
def test_units_and_origins_change_nothing(model):
    units = np.logspace(-90, 90, X.shape[1])
    converted = posterior(model(), (X + 1e4) * units)
    assert converted == pytest.approx(posterior(model(), X), abs=1e-8)


@pytest.mark.parametrize("model", FULL)
def test_x_and_2x_give_the_answer_for_x_alone(model):
    x = X[:, :1]
    assert posterior(model(), np.hstack([x, 2 * x])) == pytest.approx(posterior(model(), x))


@pytest.mark.parametrize("model", FULL)
def test_totals_and_converted_copies_change_nothing(model):
    padded = np.column_stack([X, X.sum(axis=1), 1.8 * X[:, 0] + 1e6])
    assert posterior(model(), padded) == pytest.approx(posterior(model(), X), abs=1e-8)


@pytest.mark.parametrize("model", GAUSSIAN)
def test_a_constant_feature_changes_nothing(model):
    padded = np.column_stack([X, np.full(len(X), 0.1)])
    assert posterior(model(), padded) == pytest.approx(posterior(model(), X), abs=1e-10)


@pytest.mark.parametrize("model", GAUSSIAN)
def test_a_point_where_every_density_underflows_is_still_classified(model):
    fitted = model().fit([[0], [2], [10], [12]], ["a", "a", "b", "b"])
    assert fitted.predict_proba([[-1e4], [1e4]]).tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize("model", GAUSSIAN)
def test_tight_classes_far_apart_are_not_mistaken_for_flat_ones(model):
    rows = np.array([[0], [1], [1e9], [1e9 + 1]])
    assert list(model().fit(rows, [0, 0, 1, 1]).predict(rows)) == [0, 0, 1, 1]


@pytest.mark.parametrize(
    ("model", "rare", "message"),
    [
        (SeparateCovariance, [[1, 2], [3, 1]], "'rare' is too small.* 3 rows, and it has 2"),
        (SeparateCovariance, [[1, 2], [2, 4], [3, 6]], "'rare' has a feature .* fixed by"),
        (SeparateCovariance, [[0.1, 0.7]] * 3, "'rare' has a feature that is constant"),
        (GaussianNaiveBayes, [[1, 2]], "'rare' is too small"),
        (GaussianNaiveBayes, [[1, 0.1], [2, 0.1], [3, 0.1]], "'rare' has a feature that is const"),
    ],
)
def test_a_class_that_cannot_be_fitted_is_named(model, rare, message):
    with pytest.raises(ValueError, match=message):
        model().fit([*X[:9, :2], *rare], ["common"] * 9 + ["rare"] * len(rare))


def test_a_shared_covariance_needs_spread_in_some_class_only():
    assert SharedCovariance().fit([[0], [2], [9]], ["a", "a", "b"]).predict([[8]]) == "b"
    with pytest.raises(ValueError, match="'a', 'b' are too small"):
        SharedCovariance().fit([[0], [9]], ["a", "b"])


@pytest.mark.parametrize("priors", [[0.5, 0.5], [0.5, 0.5, 0], [1, 1, 1], [np.nan, 0.5, 0.5]])
def test_bad_priors_are_refused(priors):
    with pytest.raises(ValueError, match="3 positive numbers that sum to 1"):
        SharedCovariance(priors).fit(X, Y)


def test_a_bad_threshold_is_refused():
    with pytest.raises(ValueError, match="one for each feature"):
        BernoulliNaiveBayes(threshold=[1, 2]).fit(X, Y)
