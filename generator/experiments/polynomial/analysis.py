"""Choose a polynomial for two columns of a user's file."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from generator.data.streams import stream
from generator.data.table import Columns
from generator.errors import ReportError
from generator.experiments._tabular.cloud import Cloud, cloud_of
from generator.experiments._tabular.comparison import (
    DATASET,
    Comparison,
    FileFit,
    Predictions,
    estimates_of,
    power_name,
    r_squared_of,
)
from generator.experiments._tabular.settings import MAX_LISTED_ROWS
from generator.experiments._tabular.variables import Variable, check_rows, feature_of, target_of
from generator.experiments.polynomial.equation import Equation, equation_of
from generator.experiments.polynomial.params import Params
from generator.learning.arrays import Floats
from generator.learning.design import count_distinct
from generator.learning.folds import shuffled_folds
from generator.learning.polynomial import Polynomial
from generator.learning.selection import Trial
from generator.learning.sweep import sweep

HIGHEST_DEGREE = 14
LAMBDAS = (0.0, 1e-4, 1e-3, 1e-2, 0.1, 1.0, 10.0)


@dataclass(frozen=True, eq=False)
class CurveFit(FileFit):
    model: Polynomial = field(repr=False)


@dataclass(frozen=True, eq=False)
class Analysis(Comparison[CurveFit]):
    x: Variable
    equation: Equation
    points: Cloud = field(repr=False)
    residuals: Cloud = field(repr=False)

    @property
    def drawn_as_density(self) -> bool:
        return self.points.counts is not None

    def predict(self, columns: Sequence[Floats]) -> Predictions:
        (x,), fit, margins = columns, self.recommended, None
        if fit.uncertainty and self.has_intervals:
            margins = fit.model.prediction_margins(x, fit.uncertainty)
        return Predictions(fit.model(x), margins, (x < self.x.low) | (x > self.x.high))


def analyse(table: Columns, params: Params, seed: int) -> Analysis:
    check_rows(table, choosing=len(params.degrees) != 1)
    (feature,), m = table.features, table.rows
    x, y, x_variable = feature.values, table.target.values, feature_of(feature, table)
    if x_variable.low == x_variable.high:
        problem = f"'{feature.name}' is the same in every row, so there is no curve to fit."
        raise ReportError(f"{problem} Choose another x.", table.source.file)
    y_variable = target_of(table)

    folds = min(params.folds, m)
    degrees = sorted(params.degrees) or _usual_degrees(x, folds)
    settings = sorted(params.lambdas) or ([0.0] if params.degrees else LAMBDAS)
    found = sweep(
        x,
        y,
        degrees,
        [params.penalty(setting, m) for setting in settings],
        shuffled_folds(m, folds, stream(seed, f"{DATASET}/folds")),
        penalise_intercept=params.penalise_intercept,
        scaled=True,  # so that the origin and units of x change nothing
    )
    fits = {trial: _fit_of(trial, m) for trial in found.trials}
    chosen = fits[found.recommended]

    names, rmse = (x_variable.name, y_variable.name), math.sqrt(chosen.train_mse)
    terms = [power_name(x_variable.name, power) for power in range(chosen.degree + 1)]
    return Analysis(
        file=table.source.file.name,
        x=x_variable,
        y=y_variable,
        rows=m,
        left_out=table.left_out,
        folds=folds,
        datasets={DATASET: {"x": x, "y": y} if m <= MAX_LISTED_ROWS else _described(x, y)},
        fits=list(fits.values()),
        best=fits[found.best],
        recommended=chosen,
        estimates=estimates_of(chosen, terms),
        equation=equation_of(chosen.model, x, rmse, *names),
        r_squared=r_squared_of(chosen, y),
        points=cloud_of(x, y),
        residuals=cloud_of(x, y - chosen.model(x)),
    )


def _fit_of(trial: Trial[Polynomial], rows: int) -> CurveFit:
    uncertainty = trial.model.uncertainty(math.sqrt(trial.train_mse), rows)
    errors = trial.model.standard_errors(uncertainty) if uncertainty else None
    return CurveFit.of(trial, DATASET, standard_errors=errors, uncertainty=uncertainty)


def _usual_degrees(x: Floats, folds: int) -> list[int]:
    """1 to 14, or as far as the distinct x and each fold's training rows can settle."""
    training_rows = len(x) - math.ceil(len(x) / folds)
    weights = min(count_distinct(x, HIGHEST_DEGREE + 1), training_rows)
    return list(range(1, max(2, weights)))


def _described(x: Floats, y: Floats) -> dict[str, Any]:
    description: dict[str, Any] = {"rows": len(x)}
    for name, values in ("x", x), ("y", y):
        description |= {f"{name}_min": values.min(), f"{name}_max": values.max()}
    return description
