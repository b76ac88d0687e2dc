"""What `fitbook fit --y` says in the terminal."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from generator.commands.terminal import print_table, print_text
from generator.data.table import Columns, describe
from generator.data.table.description import counted, some
from generator.experiments._tabular.remarks import Wild
from generator.experiments._tabular.tables import coefficients_table
from generator.experiments.polynomial import analysis_tables
from generator.experiments.polynomial.analysis import Analysis
from generator.experiments.regression import tabulate
from generator.experiments.regression.result import Regression
from generator.text import brief, in_full

FOLDS = {"shuffled": "shuffled fold", "groups": "grouped fold", "forecast": "forecast fold"}


def print_fit(table: Columns, result: Analysis | Regression, with_trees: bool) -> None:
    print_text("\n".join([describe(table), *on_wild_rows(result.wild)]))
    if isinstance(result, Analysis):
        x, errors = result.x.name, analysis_tables.errors_table(result)
    else:
        x = counted(len(result.x), "column") if len(result.x) > 1 else result.x[0].name
        errors = tabulate.errors_table(result)
    folds = counted(result.folds, FOLDS[result.split.method])
    print_text(f"\n{result.y.name} against {x}: {result.rows:,} rows, {folds}.\n")
    print_table(errors)
    trees = [result.trees.sentence] if result.trees and with_trees else []
    print_text("\n".join(["", *_verdict(result), *trees, ""]))
    if isinstance(result, Analysis):
        print_text("\n".join([*_equation(result), ""]))
    print_table(coefficients_table(result))
    if notes := [*_on_intervals(result), *_on_columns(result)]:
        print_text("\n".join(["", *notes]))


def on_wild_rows(wild: Sequence[Wild]) -> list[str]:
    advice = (
        "Such rows can decide a fit, and none was dropped. "
        "Correct any slip, and name a marker with --missing."
    )
    return [*(one.sentence for one in wild), advice] if wild else []


def _verdict(result: Analysis | Regression) -> Iterator[str]:
    chosen, y = result.recommended, result.y
    name = f"degree {chosen.degree}, λ = {chosen.lambda_:g}"
    if len(result.fits) > 1:
        yield f"Recommended: {name}."
        yield f"Of the fits within one standard error of the best, it has {result.rule}."
    else:
        yield f"Fitted: {name}."
    if chosen.lambda_:
        yield "This fit is penalised: it is shrunk towards the mean, unlike plain least squares."
    if y.low == y.high:
        yield f"{y.name} is the same in every row, so there is nothing for x to explain."
    elif result.is_exact:
        yield "The fit passes through every point, up to rounding."
    else:
        residual = in_full(result.rmse, 4) if result.rmse**2 > result.negligible_mse else 0
        yield f"Root mean squared residual {residual}; R² = {brief(result.r_squared, 6)}."
        if isinstance(result, Regression):
            yield (
                f"On held-out rows it misses by {in_full(result.cv_rmse, 4)} (root mean square). "
                f"Predicting the mean misses by {in_full(result.mean_cv_rmse, 4)}."
            )
            if not result.beats_mean:
                yield "So these columns predict no better than the mean, as far as the data shows."
        if result.forecast:
            yield result.forecast.sentence


def _equation(result: Analysis) -> Iterator[str]:
    x, y, equation = result.x, result.y, result.equation
    meaning = f"{x.name} in days since 1970-01-01" if x.is_date else x.name
    if equation.plain:
        yield f"{equation.plain}, with {meaning}" if x.is_date else equation.plain
    else:
        yield from (f"With x = {meaning} and y = {y.name}:", equation.t, equation.y)


def _on_intervals(result: Analysis | Regression) -> Iterator[str]:
    if result.has_intervals:
        yield (
            "The intervals assume that this model is right, "
            "with independent normal noise of one size."
        )
        if not result.are_independent:
            yield "These rows are not independent, so the true intervals may be wider."
    elif result.recommended.lambda_:
        yield "A penalised fit has no standard errors or intervals. For those, give --lambda 0."
    elif not result.is_exact:
        yield "The rows are too few for these weights to have standard errors or intervals."
    if isinstance(result, Analysis) and not result.equation.plain:
        yield "These coefficients cancel one another, so compute with the equation, not the table."


def _on_columns(result: Analysis | Regression) -> Iterator[str]:
    if isinstance(result, Analysis):
        return
    chosen = result.recommended
    if result.baselines:
        yield f"Each category is measured from its column's baseline: {some(result.baselines)}."
    if result.dates:
        yield f"Counted in days since 1970-01-01: {some(result.dates)}."
    if result.redundant:
        yield (
            f"Redundant: {some(result.redundant)}. One follows from the others, so the data "
            "can't tell their effects apart.\nThey share the effect. To settle it, --ignore one."
        )
    elif chosen.least_norm:
        yield "Many weights fit these rows equally well. These are the ones with the least ‖w‖."
    if result.nearly_redundant:
        yield (
            f"Nearly redundant: {some(result.nearly_redundant)}. "
            "Their separate effects are hard to tell apart."
        )
    needed = [cost.name for cost in result.costs if cost.rise > 2 * cost.standard_error]
    if needed and len(result.costs) > 1 and result.beats_mean:
        yield f"Columns that help, the most useful first: {some(needed)}."


def on_value(result: Analysis, one: Mapping[str, Any]) -> str:
    x, y = result.x, result.y
    text = f"At {x.name} = {one['input']}, {y.name} = {one['y']:.{y.digits()}g}"
    if "low" in one:
        digits = _digits_between(one["low"], one["high"])
        text += f" (95% prediction interval {one['low']:.{digits}g} to {one['high']:.{digits}g})"
    warning = " This extrapolates beyond the data: don't rely on it." if one["extrapolates"] else ""
    return f"{text}.{warning}"


def _digits_between(low: float, high: float) -> int:
    """Enough to show the gap to three digits, and to write a large number in full."""
    size = max(abs(low), abs(high))
    if not 0 < high - low < math.inf:
        return 15
    whole = math.floor(math.log10(size)) + 1  # digits before the point
    digits = whole - math.floor(math.log10(high - low)) + 2
    return min(15, max(digits, whole) if whole < 13 else digits)
