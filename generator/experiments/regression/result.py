"""What a regression finds. docs/kinds/regression.md lists the keys."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from generator.experiments._tabular.cloud import Cloud
from generator.experiments._tabular.comparison import Comparison, FileFit, Predictions
from generator.experiments._tabular.variables import Variable
from generator.experiments.regression.effects import Effect
from generator.experiments.regression.features import Categories, encoded
from generator.learning.additive import Additive
from generator.learning.design import Feature


@dataclass(frozen=True, eq=False)
class AdditiveFit(FileFit):
    terms: list[str]  # one for each coefficient
    model: Additive = field(repr=False)


@dataclass(frozen=True)
class Cost:
    """The recommended fit, made again without one column."""

    name: str
    cv_mean: float
    rise: float  # in the cross-validation error
    standard_error: float  # of the rise, over the folds


@dataclass(frozen=True)
class Unused:
    name: str
    reason: str


@dataclass(frozen=True, eq=False)
class Regression(Comparison[AdditiveFit]):
    x: list[Variable | Categories]
    unused: list[Unused]
    mean: AdditiveFit  # predicts the mean of y, whatever the columns say
    costs: list[Cost]  # the greatest first
    redundant: list[str]  # columns that the others decide, in whole or in part
    nearly_redundant: list[str]
    effects: list[Effect] = field(repr=False)  # of the columns with the greatest costs
    predicted: Cloud = field(repr=False)  # y against its prediction from the other folds
    residuals: Cloud = field(repr=False)  # y minus that prediction, against the same

    @property
    def terms(self) -> list[str]:
        return self.recommended.terms

    @property
    def baselines(self) -> list[str]:
        return [f"{one.name} = {one.baseline}" for one in self.x if isinstance(one, Categories)]

    @property
    def dates(self) -> list[str]:
        return [one.name for one in self.x if isinstance(one, Variable) and one.is_date]

    @property
    def mean_cv_rmse(self) -> float:
        return math.sqrt(self.mean.cv_mean)

    @property
    def beats_mean(self) -> bool:
        """By more than one standard error."""
        return self.recommended.cv_mean + self.recommended.cv_standard_error < self.mean.cv_mean

    @property
    def is_exact(self) -> bool:
        """Judged on held-out rows, since with enough columns any fit passes through its own."""
        return self.recommended.cv_mean <= 1e4 * self.negligible_mse

    @property
    def drawn_effects(self) -> int:
        return len(self.effects)

    @property
    def hides_categories(self) -> bool:
        """Whether a figure of an effect shows only the commonest."""
        return any(
            isinstance(one.column, Categories) and len(one.x) < len(one.column.categories)
            for one in self.effects
        )

    @property
    def drawn_as_density(self) -> bool:
        return self.predicted.counts is not None

    def predict(self, columns: Sequence[Feature]) -> Predictions:
        model, features = self.recommended.model, encoded(self.x, columns)
        margins = model.prediction_margins(features) if self.has_intervals else None
        # A row has no interval if it breaks a rule that tied redundant columns in the data.
        outside = np.zeros(len(columns[0]), bool) if margins is None else np.isnan(margins)
        for one, values in zip(self.x, columns, strict=True):
            if isinstance(one, Variable):
                outside |= one.beyond(values) > 0
        if self.forecast and not self.is_exact:
            dates, times = self.x[self.split.dates], columns[self.split.dates]
            assert isinstance(dates, Variable)
            margins = self.forecast.margins(margins, dates.beyond(times))
        return Predictions(model(features), margins, outside)
