"""The sweep in brief, and the chosen fit's coefficients."""

from collections.abc import Iterator

from generator.exhibits import Table
from generator.experiments._tabular.tables import coefficients_table, leading_fits, table_of_errors
from generator.experiments.polynomial.analysis import Analysis
from generator.experiments.polynomial.labels import least_norm_mark, least_norm_note


def tables(result: Analysis) -> Iterator[tuple[str, Table]]:
    yield "errors", errors_table(result)
    yield "coefficients", coefficients_table(result)


def errors_table(result: Analysis) -> Table:
    fits = leading_fits(result)
    names = [f"{fit.degree} {least_norm_mark(fit)}".strip() for fit in fits]
    return table_of_errors(result, fits, names, least_norm_note(fits))
