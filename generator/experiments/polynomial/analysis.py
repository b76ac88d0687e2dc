"""Choose a polynomial for two columns of a user's file."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from generator.data.table import Columns, Inputs, read_columns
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
from generator.experiments._tabular.forecast import Forecast
from generator.experiments._tabular.prediction import better_trees
from generator.experiments._tabular.remarks import omissions, wild_rows
from generator.experiments._tabular.settings import MAX_LISTED_ROWS, lambdas_to_try
from generator.experiments._tabular.split import Split, split_of
from generator.experiments._tabular.variables import Variable, check_rows, feature_of, target_of
from generator.experiments.polynomial.equation import Equation, equation_of
from generator.experiments.polynomial.params import DataFile, Params
from generator.learning.arrays import Floats, Indices
from generator.learning.design import count_distinct
from generator.learning.forecast import forecast_sweep
from generator.learning.polynomial import Polynomial
from generator.learning.predictors import curve
from generator.learning.selection import Sweep, Trial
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
        (x,) = columns
        fit, margins = self.recommended, None
        if fit.uncertainty and self.has_intervals:
            margins = fit.model.prediction_margins(x, fit.uncertainty)
        beyond = self.x.beyond(x)
        if self.forecast and not self.is_exact:
            margins = self.forecast.margins(margins, beyond)
        return Predictions(fit.model(x), margins, beyond > 0)


def analyse_file(data: DataFile, params: Params, seed: int) -> Analysis:
    """For a chapter, which may quote the file's rows only if they are to be published."""
    result = analyse(read_columns(data, [data.x, data.y]), params, seed)
    return result if data.publish else replace(result, equation=result.equation.without_rows())


def analyse(table: Columns, params: Params, seed: int, inputs: Inputs | None = None) -> Analysis:
    """`inputs`, the rows to predict for, may change how the table is split."""
    check_rows(table, choosing=len(params.degrees) != 1)
    (feature,) = table.features
    x, y, m = feature.values, table.target.values, table.rows
    x_variable = feature_of(feature, table)
    if x_variable.low == x_variable.high:
        problem = f"'{feature.name}' is the same in every row, so there is no curve to fit."
        raise ReportError(f"{problem} Choose another x.", table.source.file)
    y_variable = target_of(table)

    split = split_of(table, inputs)
    by_time = split.method == "forecast"
    folds, found = _search(table, split, params, seed)
    fits = {trial: _fit_of(trial, m) for trial in found.trials}
    chosen = fits[found.recommended]

    names, rmse = (x_variable.name, y_variable.name), math.sqrt(chosen.train_mse)
    terms = [power_name(x_variable.name, power) for power in range(chosen.degree + 1)]
    estimates = estimates_of(terms, chosen.coefficients, chosen.standard_errors, chosen.uncertainty)
    equation, r_squared = equation_of(chosen.model, x, rmse, *names), r_squared_of(chosen, y)
    residuals = chosen.model(x)
    np.subtract(y, residuals, out=residuals)  # in place, as there may be millions
    has_misses = not y_variable.is_rounding(chosen.train_mse)
    refit = curve(chosen.degree, chosen.lambda_, params.penalise_intercept)
    return Analysis(
        file=table.source.file.name,
        x=x_variable,
        y=y_variable,
        rows=m,
        left_out=table.left_out,
        omissions=omissions(table),
        wild=wild_rows(table, residuals if has_misses else None),
        split=split,
        folds=len(folds),
        datasets={DATASET: {"x": x, "y": y} if m <= MAX_LISTED_ROWS else _described(x, y)},
        fits=list(fits.values()),
        best=fits[found.best],
        recommended=chosen,
        estimates=estimates,
        printed=estimates,
        digits=equation.digits,
        equation=equation,
        forecast=Forecast.of(x, y, residuals, found, folds, is_curve=True) if by_time else None,
        trees=better_trees(table, residuals, split, seed, refit) if has_misses else None,
        r_squared=r_squared,
        points=cloud_of(x, y),
        residuals=cloud_of(x, residuals),
    )


def _search(
    table: Columns, split: Split, params: Params, seed: int
) -> tuple[list[Indices], Sweep[Polynomial]]:
    """Each fold's held-out rows, and every fit's errors on them."""
    x, y = table.features[0].values, table.target.values
    folds = split.folds(table, params.folds, seed)
    degrees = sorted(params.degrees) or _usual_degrees(x, folds.fewest_training_rows(table.rows))
    lambdas = lambdas_to_try(params.degrees, params.lambdas, LAMBDAS)
    penalties = [params.penalty(setting, table.rows) for setting in lambdas]
    # Scaled, so that the origin and units of x change nothing.
    search = forecast_sweep if split.method == "forecast" else partial(sweep, scaled=True)
    intercept = params.penalise_intercept
    found = search(x, y, degrees, penalties, folds.held_out, penalise_intercept=intercept)
    return folds.held_out, found


def _fit_of(trial: Trial[Polynomial], rows: int) -> CurveFit:
    uncertainty = trial.model.uncertainty(math.sqrt(trial.train_mse), rows)
    errors = trial.model.standard_errors(uncertainty) if uncertainty else None
    return CurveFit.of(trial, DATASET, standard_errors=errors, uncertainty=uncertainty)


def _usual_degrees(x: Floats, training_rows: int) -> list[int]:
    """1 to 14, or as far as the distinct x and each fold's training rows can settle."""
    weights = min(count_distinct(x, HIGHEST_DEGREE + 1), training_rows)
    return list(range(1, max(2, weights)))


def _described(x: Floats, y: Floats) -> dict[str, Any]:
    description: dict[str, Any] = {"rows": len(x)}
    for name, values in ("x", x), ("y", y):
        description |= {f"{name}_min": values.min(), f"{name}_max": values.max()}
    return description
