"""The models to compare. scikit-learn is imported on use, so a bad table is refused at once."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from generator.experiments.classification.rows import Rows
from generator.experiments.classification.settings import Model
from generator.learning.arrays import Floats

# These three learn a boundary directly, by iteration, so a large table is thinned for them.
DIRECT: tuple[Model, ...] = ("perceptron", "svm", "logistic")
DIRECT_ROWS = 10_000
GENERATIVE_ROWS = 1_000_000  # The others copy their rows, and learn nothing more from more.
BLOCK = 50_000  # rows


def fit(model: Model, rows: Rows, random_state: int = 0) -> Any | None:
    """The fitted model, or None if these rows leave one of its Gaussians without any spread."""
    if model in DIRECT:
        return _fit_direct(model, rows, random_state)
    from generator.learning import classifiers

    kinds = {
        "separate": classifiers.SeparateCovariance,
        "shared": classifiers.SharedCovariance,
        "gaussian_naive": classifiers.GaussianNaiveBayes,
        "bernoulli_naive": classifiers.BernoulliNaiveBayes,
    }
    try:
        return kinds[model]().fit(rows.X, rows.y)
    except classifiers.SpreadError:
        return None


def in_blocks(method: Callable[[Floats], Any], X: Floats) -> NDArray[Any]:
    """A model's answers, asked for a block at a time, as it makes several copies of its input."""
    return np.concatenate([method(X[at : at + BLOCK]) for at in range(0, len(X), BLOCK)])


def _fit_direct(model: Model, rows: Rows, random_state: int) -> Any:
    """scikit-learn's model, with its default penalty, on standardised features."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression, Perceptron
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import LinearSVC

    kinds = {
        "perceptron": Perceptron(random_state=random_state),
        "svm": LinearSVC(dual=False, random_state=random_state),
        "logistic": LogisticRegression(max_iter=1000),
    }
    # One that stops early is still a classifier, and is scored as it stands.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return make_pipeline(StandardScaler(), kinds[model]).fit(rows.X, rows.y)
