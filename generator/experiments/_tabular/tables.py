"""The sweep in brief and the chosen fit's coefficients, for one x column or many."""

import math
from collections.abc import Sequence
from functools import partial

from generator.exhibits import Cell, Column, Table
from generator.experiments._tabular.comparison import Comparison, FileFit
from generator.text import brief, say


def leading_fits(result: Comparison[FileFit]) -> list[FileFit]:
    """Each degree at its best λ, or every λ if there is one degree. The chosen fit always shows."""

    def is_shown(fit: FileFit) -> bool:
        rivals = [other for other in result.fits if other.degree == fit.degree]
        leader = min(rivals, key=lambda other: max(other.cv_mean, result.negligible_mse))
        return len(rivals) == len(result.fits) or fit in (leader, result.best, result.recommended)

    return list(filter(is_shown, result.fits))


def table_of_errors(
    result: Comparison[FileFit], fits: Sequence[FileFit], names: Sequence[str], note: str = ""
) -> Table:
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
            name,
            brief(fit.lambda_),
            fit.train_mse,
            fit.cv_mean,
            fit.cv_standard_error,
            verdicts.get(fit, ""),
        ]
        for name, fit in zip(names, fits, strict=True)
    ]
    return Table(columns, rows, "\n".join(filter(None, [note, result.split.reason])))


def coefficients_table(result: Comparison[FileFit]) -> Table:
    precise = partial(Column, digits=_digits(result), in_full=True)
    coefficient = precise(say("Coefficient"), digits=max(_digits(result), result.digits))
    columns: list[str | Column] = [say("Term"), coefficient]
    if result.has_intervals:
        ends = [precise(end, say("95% interval")) for end in (say("Lower"), say("Upper"))]
        columns += [Column(say("Standard error"), in_full=True), *ends]
    rows: list[list[Cell]] = [
        [one.term, _whole_as_int(one.coefficient), one.standard_error, one.low, one.high]
        for one in result.printed
    ]
    return Table(columns, [row[: len(columns)] for row in rows])


def _whole_as_int(value: float) -> float:
    """A table would pad the float 200000.0 to its digits, as 200000.0000, but not an int."""
    return int(value) if value.is_integer() and 1e5 <= abs(value) < 1e12 else value


def _digits(result: Comparison[FileFit]) -> int:
    """Enough that the ends of the narrowest interval differ."""
    ratios = [abs(e.coefficient) / e.standard_error for e in result.printed if e.standard_error]
    sharpest = max(filter(math.isfinite, ratios), default=0) if result.has_intervals else 0
    return min(10, 2 + math.floor(math.log10(max(sharpest, 1e3))))
