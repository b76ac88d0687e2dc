"""The models to compare. scikit-learn is imported on use, so that drawing never waits for it."""

from typing import Any

from generator.errors import ReportError
from generator.experiments.classification.dataset import Rows
from generator.experiments.classification.settings import Model

# These three learn a boundary directly, by iteration, so a large table is thinned for them.
DIRECT: tuple[Model, ...] = ("perceptron", "svm", "logistic")
DIRECT_ROWS = 10_000


def fit_generative(model: Model, rows: Rows, classes: list[str]) -> Any:
    from generator.learning import classifiers

    kinds = {
        "separate": classifiers.SeparateCovariance,
        "shared": classifiers.SharedCovariance,
        "gaussian_naive": classifiers.GaussianNaiveBayes,
        "bernoulli_naive": classifiers.BernoulliNaiveBayes,
    }
    try:
        return kinds[model]().fit(rows.X, rows.y)
    except classifiers.ClassError as error:
        message = f"Class '{classes[error.label]}' {error.problem}"
        raise ReportError(f"{message} Choose other `features` or `classes`.") from error


def fit_direct(model: Model, rows: Rows, random_state: int) -> Any:
    """scikit-learn's model, with its default penalty, on standardised features."""
    from sklearn.linear_model import LogisticRegression, Perceptron
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import LinearSVC

    kinds = {
        "perceptron": Perceptron(random_state=random_state),
        "svm": LinearSVC(dual=False, random_state=random_state),
        "logistic": LogisticRegression(max_iter=1000),
    }
    return make_pipeline(StandardScaler(), kinds[model]).fit(rows.X, rows.y)
