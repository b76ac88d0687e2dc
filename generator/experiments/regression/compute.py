"""Choose a degree and a penalty for many columns, and find out what each column adds."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from generator.data.table import Column, Columns, Inputs, label
from generator.errors import ReportError
from generator.experiments._tabular.cloud import cloud_of
from generator.experiments._tabular.comparison import DATASET, estimates_of, r_squared_of
from generator.experiments._tabular.forecast import Forecast
from generator.experiments._tabular.prediction import better_trees
from generator.experiments._tabular.remarks import omissions, unused_columns, wild_rows
from generator.experiments._tabular.settings import MAX_LISTED_ROWS, lambdas_to_try
from generator.experiments._tabular.split import Split, split_after_fitting, split_of
from generator.experiments._tabular.variables import check_rows, target_of
from generator.experiments.regression.effects import effects_of
from generator.experiments.regression.features import described, encoded, term_names
from generator.experiments.regression.params import Params
from generator.experiments.regression.printing import printed
from generator.experiments.regression.result import AdditiveFit, Cost, Regression, Unused
from generator.learning.additive import Additive, Folded
from generator.learning.arrays import Floats
from generator.learning.design import Design, Feature
from generator.learning.selection import Sweep, Trial, mean, standard_error

DEGREES = (1, 2, 3)
LAMBDAS = (0.0, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1e3, 3e3, 1e4)
MAX_TERMS = 1000  # the time goes as their cube
MAX_LISTED_CELLS = 200_000
NEARLY_REDUNDANT = 100  # times the variance: the other columns explain 99% of this one


def without_constants(table: Columns) -> Columns:
    """The table without any constant feature that was asked for by name."""
    constant = [one for one in table.features if _is_constant(one)]
    if len(constant) == len(table.features) and table.rows > 1:
        problem = "Every x is the same in every row, so there is nothing to predict from."
        raise ReportError(problem, table.source.file)
    unused = table.unused | {one.name: "a constant" for one in constant}
    kept = [one for one in table.columns if one not in constant]
    return replace(table, columns=kept, unused=unused)


def _is_constant(column: Column) -> bool:
    values = column.values[column.present]
    return not len(values) or bool(values.min() == values.max())


def analyse(table: Columns, params: Params, seed: int, inputs: Inputs | None = None) -> Regression:
    """`inputs`, the rows to predict for, may change how the table is split."""
    check_rows(table, choosing=len(params.degrees) != 1)
    table = without_constants(table)
    x, y_variable = [described(one, table) for one in table.features], target_of(table)
    columns, y = encoded(x, [one.values for one in table.features]), table.target.values

    split = split_of(table, inputs)
    folded, found, predicted = _search(table, columns, split, params, seed)
    if not inputs and not y_variable.is_rounding(found.recommended.cv_mean):
        split = split_after_fitting(table, split, y - predicted)
        if split.method == "forecast":
            folded, found, predicted = _search(table, columns, split, params, seed)

    def fit_of(trial: Trial[Additive]) -> AdditiveFit:
        errors, uncertainty = trial.model.standard_errors, trial.model.uncertainty
        terms = term_names(trial.model.design, x)
        return AdditiveFit.of(
            trial, DATASET, standard_errors=errors, uncertainty=uncertainty, terms=terms
        )

    fits = {trial: fit_of(trial) for trial in found.trials}
    chosen, names = fits[found.recommended], [one.name for one in x]
    estimates = estimates_of(
        chosen.terms, chosen.coefficients, chosen.standard_errors, chosen.uncertainty
    )
    shown, digits = printed(chosen, estimates, x, columns)
    by_column = [0]  # the intercept, and then each column's terms together
    for column in range(len(x)):
        by_column.extend(chosen.model.design.places(column))
    redundant, nearly_redundant = _redundant(folded, names)
    costs = _costs(folded, chosen, names)

    tested = ~np.isnan(predicted)
    residuals, forecast = y - predicted, None
    if split.method == "forecast":
        residuals = y - chosen.model(columns)  # the earlier rows are never held out
        forecast = Forecast.of(
            split.times(table), y, residuals, found, folded.folds, is_curve=False
        )
    has_misses = not y_variable.is_rounding(chosen.cv_mean)
    useful_first = [names.index(cost.name) for cost in costs]
    return Regression(
        file=table.source.file.name,
        x=x,
        y=y_variable,
        rows=table.rows,
        left_out=table.left_out,
        unused=[Unused(label(name), reason) for name, reason in unused_columns(table).items()],
        omissions=omissions(table),
        wild=wild_rows(table, residuals if has_misses else None),
        split=split,
        folds=len(folded.folds),
        forecast=forecast,
        datasets={DATASET: _listed(table)},
        fits=list(fits.values()),
        mean=fit_of(folded.sweep([0], [0.0]).best),
        best=fits[found.best],
        recommended=chosen,
        estimates=[estimates[at] for at in by_column],
        printed=[shown[at] for at in by_column],
        digits=digits,
        trees=better_trees(table, residuals, split, seed) if has_misses else None,
        effects=effects_of(chosen.model, x, columns, y, useful_first),
        r_squared=r_squared_of(chosen, y),
        costs=costs,
        redundant=redundant,
        nearly_redundant=nearly_redundant,
        predicted=cloud_of(predicted[tested], y[tested]),
        residuals=cloud_of(predicted[tested], (y - predicted)[tested]),
    )


def _search(
    table: Columns, columns: Sequence[Feature], split: Split, params: Params, seed: int
) -> tuple[Folded, Sweep[Additive], Floats]:
    """The folds, every fit's errors on them, and the recommended fit's held-out predictions."""
    folds = split.folds(table, params.folds, seed)
    training_rows = folds.fewest_training_rows(table.rows)
    degrees = sorted(set(params.degrees)) or usual_degrees(columns, training_rows)
    _check_size(table, columns, max(degrees))
    folded = Folded(columns, table.target.values, max(1, *degrees), folds.held_out, folds.pasts)
    found = folded.sweep(degrees, lambdas_to_try(params.degrees, params.lambdas, LAMBDAS))
    chosen = found.recommended
    return folded, found, folded.held_out_predictions(chosen.degree, chosen.penalty)


def usual_degrees(columns: Sequence[Feature], training_rows: int) -> list[int]:
    """1, and each higher degree that adds terms and leaves every fold more rows than terms."""
    design, room = Design.of(columns, max(DEGREES)), min(training_rows - 1, MAX_TERMS + 1)
    sizes = {degree: len(design.up_to(degree)) for degree in DEGREES}
    return [1, *(d for d in DEGREES[1:] if sizes[d - 1] < sizes[d] <= room)]


def _check_size(table: Columns, columns: Sequence[Feature], degree: int) -> None:
    terms = len(Design.of(columns, max(1, degree)).terms)
    if terms > MAX_TERMS:
        raise ReportError(
            f"At degree {degree} these columns make {terms:,} terms, counting each power and "
            f"category, and the limit is {MAX_TERMS:,}. Use fewer columns"
            + (", or a lower degree." if degree > 1 else "."),
            table.source.file,
        )


def _redundant(folded: Folded, names: Sequence[str]) -> tuple[list[str], list[str]]:
    """The columns that the others decide, and those that they nearly do."""
    rows, weights = len(folded.y), len(folded.design.up_to(1))
    if weights >= rows:
        return [], []  # the rows are too few to show how the columns are related
    inflation = dict(zip(names, folded.inflation().tolist(), strict=True))
    # Where rows are few, even unrelated columns inflate one another by about this much.
    by_chance = rows / (rows - weights)
    limit = NEARLY_REDUNDANT * by_chance
    return (
        [name for name, factor in inflation.items() if factor == math.inf],
        [name for name, factor in inflation.items() if limit < factor < math.inf],
    )


@np.errstate(invalid="ignore")  # an error may be infinite
def _costs(folded: Folded, fit: AdditiveFit, names: Sequence[str]) -> list[Cost]:
    without = folded.errors_without_each_column(fit.degree, fit.lambda_)
    # Without a redundant column the fit is the same, and only rounding could say otherwise.
    rises = np.where(np.isclose(without, fit.cv_mse, rtol=1e-6, atol=0), 0, without - fit.cv_mse)
    costs = [
        Cost(name, mean(errors), mean(rise), standard_error(rise))
        for name, errors, rise in zip(names, without, rises, strict=True)
    ]
    return sorted(costs, key=lambda cost: -cost.rise)


def _listed(table: Columns) -> dict[str, Any]:
    if table.rows > MAX_LISTED_ROWS or table.rows * len(table.columns) > MAX_LISTED_CELLS:
        return {"rows": table.rows}
    return {
        one.name: np.array(one.levels)[one.values] if one.kind == "category" else one.values
        for one in table.columns
    }
