"""The sweep in brief, the coefficients, and what each column adds."""

from collections.abc import Iterator

from generator.exhibits import Cell, Column, Table
from generator.experiments._tabular.tables import (
    coefficients_table,
    leading_fits,
    table_of_errors,
)
from generator.experiments.regression.result import Regression
from generator.text import say


def tables(result: Regression) -> Iterator[tuple[str, Table]]:
    yield "errors", errors_table(result)
    yield "coefficients", coefficients_table(result)
    yield "columns", costs_table(result)


def errors_table(result: Regression) -> Table:
    fits = leading_fits(result)
    names = [say("the mean"), *(str(fit.degree) for fit in fits)]
    return table_of_errors(result, [result.mean, *fits], names)


def costs_table(result: Regression) -> Table:
    zero, group = result.negligible_mse, say("Cross-validation")
    columns: list[str | Column] = [
        say("Without"),
        Column(say("Error"), group, digits=4, zero=zero),
        Column(say("Rise"), group, zero=zero),
        Column(say("Standard error"), group, digits=2, zero=zero),
    ]
    rows: list[list[Cell]] = [
        [cost.name, cost.cv_mean, cost.rise, cost.standard_error] for cost in result.costs
    ]
    return Table(columns, rows)
