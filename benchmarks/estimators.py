"""Each estimator beside scikit-learn's nearest, fitting and predicting the same rows."""

import timeit
from collections.abc import Iterator
from statistics import median

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.linear_model import LinearRegression
from sklearn.naive_bayes import BernoulliNB, GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, PolynomialFeatures

from generator.learning import classifiers
from generator.learning.regressor import PolynomialRegressor


def time_all(rows: int) -> Iterator[tuple[str, float, float]]:
    rng = np.random.default_rng(0)
    X, labels = rng.normal(size=(rows, 10)), rng.integers(3, size=rows)
    y = X[:, 0] + rng.normal(size=rows)
    powers = make_pipeline(PolynomialFeatures(10), LinearRegression())
    cubes = FunctionTransformer(lambda X: np.hstack([X, X * X, X * X * X]))
    additive = make_pipeline(cubes, LinearRegression())
    quadratic = QuadraticDiscriminantAnalysis()
    cases = {
        "Degree 10, one column": (PolynomialRegressor(10), powers, X[:, :1], y),
        "Degree 3, ten columns": (PolynomialRegressor(3), additive, X, y),
        "Separate Σ": (classifiers.SeparateCovariance(), quadratic, X, labels),
        "Shared Σ": (classifiers.SharedCovariance(), LinearDiscriminantAnalysis(), X, labels),
        "Gaussian naive Bayes": (classifiers.GaussianNaiveBayes(), GaussianNB(), X, labels),
        "Bernoulli naive Bayes": (classifiers.BernoulliNaiveBayes(), BernoulliNB(), X, labels),
    }
    for name, (ours, theirs, *data) in cases.items():
        yield name, _seconds(ours, *data), _seconds(theirs, *data)


def _seconds(model, X, y) -> float:
    return median(timeit.repeat(lambda: model.fit(X, y).predict(X), number=1, repeat=3))
