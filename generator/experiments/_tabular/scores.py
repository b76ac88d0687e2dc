"""One fit, as results.json reports it."""

from dataclasses import dataclass
from typing import Any, Self

from generator.learning.arrays import Floats
from generator.learning.selection import Trial


@dataclass(frozen=True, eq=False)
class Scores:
    dataset: str
    degree: int
    lambda_: float
    coefficients: Floats  # on the raw x, rising from the intercept
    train_mse: float
    cv_mse: Floats
    cv_mean: float
    cv_standard_error: float
    least_norm: bool  # too few distinct points: of all the best fits, this has the least ‖w‖
    least_norm_folds: bool  # the same, for the fit of some fold

    @classmethod
    def of(cls, trial: Trial[Any], dataset: str, **more: Any) -> Self:
        """For a subclass, which has a `model`. `more` holds any other fields that it adds."""
        return cls(
            dataset=dataset,
            degree=trial.degree,
            lambda_=trial.penalty,
            coefficients=trial.model.coefficients,
            train_mse=trial.train_mse,
            cv_mse=trial.cv_mse,
            cv_mean=trial.cv_mean,
            cv_standard_error=trial.cv_standard_error,
            least_norm=trial.model.least_norm,
            least_norm_folds=trial.least_norm_folds,
            **more | {"model": trial.model},
        )
