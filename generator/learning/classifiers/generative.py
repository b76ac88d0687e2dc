"""What all generative classifiers share: the priors and Bayes' rule."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import log_softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from generator.learning.arrays import Floats
from generator.learning.estimators import validate_data


class SpreadError(ValueError):
    """The rows leave a Gaussian of the model flat in some direction."""


class ClassError(SpreadError):
    """One class has too few rows, or too little spread, for the model."""

    def __init__(self, label: Any, problem: str) -> None:
        super().__init__(label, problem)
        self.label, self.problem = label, problem

    def __str__(self) -> str:
        return f"Class '{self.label}' {self.problem}"


class GenerativeClassifier(ClassifierMixin, BaseEstimator, ABC):
    """P(C | x) ∝ P(x | C) P(C). A subclass supplies P(x | C).

    `priors` lists P(C) in the order of `classes_`. The default is each class's share of the rows.
    """

    def __init__(self, priors: ArrayLike | None = None) -> None:
        self.priors = priors

    @abstractmethod
    def _fit(self, X: Floats, groups: list[Floats]) -> None:
        """Estimate P(x | C) from all rows, and from the same rows grouped by class."""

    @abstractmethod
    def _log_likelihood(self, X: Floats) -> Floats:
        """log P(x | C) as (rows, classes), up to a term that all classes share."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        self.classes_, counts = np.unique(labels, return_counts=True)
        if len(counts) < 2:
            raise ValueError(f"There is only one class, '{self.classes_[0]}'; it takes two.")
        priors = counts / len(rows) if self.priors is None else np.asarray(self.priors, float)
        if priors.shape != counts.shape or priors.min() <= 0 or not np.isclose(priors.sum(), 1):
            raise ValueError(f"priors must be {len(counts)} positive numbers that sum to 1.")
        self.priors_ = priors
        self._fit(rows, [rows[labels == label] for label in self.classes_])
        return self

    def predict_log_proba(self, X: ArrayLike) -> Floats:
        """Bayes' rule in logarithms, where densities too small for a float still compare."""
        check_is_fitted(self)
        rows = validate_data(self, X, dtype=np.float64, reset=False)
        log_joint = self._log_likelihood(rows) + np.log(self.priors_)
        return np.asarray(log_softmax(log_joint, axis=1))

    def predict_proba(self, X: ArrayLike) -> Floats:
        return np.exp(self.predict_log_proba(X))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        most_probable = self.predict_log_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[most_probable])
