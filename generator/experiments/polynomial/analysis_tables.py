"""The sweep in brief."""

from collections.abc import Iterator

from generator.exhibits import Cell, Column, Table
from generator.experiments.polynomial.analysis import Analysis
from generator.experiments.polynomial.fits import Fit
from generator.experiments.polynomial.labels import least_norm_mark, least_norm_note
from generator.text import brief, say


def tables(result: Analysis) -> Iterator[tuple[str, Table]]:
    yield "errors", errors_table(result)


def errors_table(result: Analysis) -> Table:
    """Each degree at its best λ, or every λ if there is one degree. The chosen fit always shows."""

    def is_shown(fit: Fit) -> bool:
        rivals = [other for other in result.fits if other.degree == fit.degree]
        leader = min(rivals, key=lambda other: max(other.cv_mean, result.negligible_mse))
        return len(rivals) == len(result.fits) or fit in (leader, result.best, result.recommended)

    fits = list(filter(is_shown, result.fits))
    zero, validation = result.negligible_mse, say("Cross-validation")
    columns: list[str | Column] = [
        say("Degree"),
        "λ",
        Column(say("Training error"), shade=True, digits=4, zero=zero),
        Column(say("Error"), validation, shade=True, digits=4, zero=zero),
        Column(say("Standard error"), validation, digits=2, zero=zero),
        say("Verdict"),
    ]
    verdicts = {result.best: say("lowest error"), result.recommended: say("chosen")}
    rows: list[list[Cell]] = [
        [
            f"{fit.degree} {least_norm_mark(fit)}".strip(),
            brief(fit.lambda_),
            fit.train_mse,
            fit.cv_mean,
            fit.cv_standard_error,
            verdicts.get(fit, ""),
        ]
        for fit in fits
    ]
    return Table(columns, rows, least_norm_note(fits))
