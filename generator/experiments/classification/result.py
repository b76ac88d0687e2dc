"""What a classification chapter can cite and draw."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from generator.data.table import label
from generator.experiments._tabular.remarks import Wild
from generator.experiments._tabular.split import Split
from generator.experiments.classification.dataset import Dataset
from generator.experiments.classification.lessons import Attempt, Boxes
from generator.experiments.classification.plane import View, spread_out
from generator.experiments.classification.rows import Rows
from generator.experiments.classification.settings import Model
from generator.learning.arrays import Floats, Indices
from generator.text import named, say

MODEL_NAMES: dict[Model, str] = {
    "separate": say("separate Σ"),
    "shared": say("shared Σ"),
    "gaussian_naive": say("Gaussian naive Bayes"),
    "bernoulli_naive": say("Bernoulli naive Bayes"),
    "perceptron": say("perceptron"),
    "svm": say("linear SVM"),
    "logistic": say("logistic regression"),
}
MODEL_HEADINGS: dict[Model, str] = MODEL_NAMES | {
    "separate": say("Separate Σ"),
    "shared": say("Shared Σ"),
    "perceptron": say("Perceptron"),
    "svm": say("Linear SVM"),
    "logistic": say("Logistic regression"),
}


def sigma(z: Floats) -> Floats:
    """1 / (1 + e⁻ᶻ), in a form that never overflows."""
    return np.exp(-np.logaddexp(0, -z))


@dataclass(frozen=True)
class ClassSummary:
    name: str
    train_rows: int
    test_rows: int
    prior: float
    mean: Floats  # on the drawn features
    covariance: Floats


@dataclass(frozen=True)
class Score:
    features: int
    train_accuracy: float
    right: int  # this and the rest are on the test rows
    accuracy: float
    interval: tuple[float, float]
    confusion: Indices  # [true class, predicted class]
    right_with_equal_priors: int | None = None
    published: float | None = None


@dataclass(frozen=True)
class LogOdds:
    """z = w·x + b on all features: the log odds of each class but the last, against the last."""

    w: Floats  # (classes − 1, features)
    b: Floats


@dataclass(frozen=True)
class Sigmoid:
    """For two classes: z and the first class's posterior by Bayes' rule, at the drawn test rows."""

    largest_gap: float  # between σ(z) and the posterior
    z: Floats = field(repr=False)
    posterior: Floats = field(repr=False)


@dataclass(frozen=True)
class Names:
    """Classes and columns as pages show them: translated, where the chapter's word list says so."""

    class_column: str
    classes: list[str]
    features: list[str]
    plane: list[str]
    columns: list[str]  # every term, the extra ones included

    @classmethod
    def of(cls, data: Dataset, translate: bool) -> Self:
        # Unlike `named`, `say` insists on a translation.
        word, heading = (say, say) if translate else (named, label)
        columns = []
        for term in data.terms:
            name = heading(term.feature)
            if term.level is not None:
                name = f"{name} = {word(term.level)}"
            columns.append(say("{} (days since 1970)", name) if term.is_date else name)
        return cls(
            class_column=heading(data.table.target.name),
            classes=[word(name) for name in data.classes],
            features=[heading(column.name) for column in data.features],
            plane=[columns[at] for at in data.plane],
            columns=columns,
        )


@dataclass(frozen=True)
class Result:
    features: list[str]
    terms: list[str]  # the features, with each category but the first as one of its own
    plane: list[str]
    classes: list[ClassSummary]
    shared_covariance: Floats
    train_rows: int
    test_rows: int
    left_out: int
    drawn_rows: int
    direct_rows: int  # how many rows the perceptron, the SVM and logistic regression trained on
    baseline: Score  # always answering the commonest training class
    scores: dict[Model, dict[str, Score]]
    unfitted: dict[Model, str]  # the models that have no scores, and why
    folds: int
    cv_accuracy: dict[Model, float | None]  # None if it can't be fitted without some fold
    log_odds: dict[Model, LogOdds]
    sigmoid: Sigmoid | None
    too_correct: dict[str, Attempt]
    boxes: Boxes | None
    datasets: dict[str, dict[str, Any]]
    names: Names
    drawn: dict[str, Rows] = field(repr=False)
    bands: Floats = field(repr=False)  # for each term
    views: dict[Model, View] = field(repr=False)
    explored: list[dict[Model, View]] = field(repr=False)

    def to_draw(self, part: str, columns: list[int]) -> Rows:
        return spread_out(self.drawn[part].on(columns), self.bands[columns])

    @property
    def best(self) -> Model:
        """The model with the most test rows right on all features; of equals, the first."""
        return max(self.scores, key=lambda model: self.scores[model]["all"].right)

    @property
    def chosen(self) -> Model:
        """The best by cross-validation; of equals, the first. No test row has a say in it."""
        return max(self.cv_accuracy, key=lambda model: self.cv_accuracy[model] or 0)

    @property
    def decimals(self) -> int:
        """How many decimals of a percentage the number of test rows can support."""
        return 0 if self.test_rows < 1000 else 1


@dataclass(frozen=True)
class RemarkedResult(Result):
    """For a table of which there is more to say. Any other's results lack these keys."""

    omissions: list[str]  # sentences on the rows and columns that were not used
    wild: list[Wild]
    split: Split
