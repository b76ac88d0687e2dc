"""`fitbook fit --y`: explain one column by one other or by many, and predict it."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import click
import numpy as np

from generator.commands.fit import rivals
from generator.commands.fit import rows as fit_rows
from generator.commands.fit import summary as fit_summary
from generator.commands.fit.kinds import Question, kind_of
from generator.commands.terminal import print_text
from generator.data.table import Columns, Inputs, parse_value, read_inputs
from generator.errors import ReportError
from generator.experiments import polynomial, regression
from generator.experiments.polynomial.analysis import Analysis
from generator.experiments.polynomial.analysis import analyse as fit_one
from generator.experiments.polynomial.analysis_figures import fit_panel
from generator.experiments.regression.compute import analyse as fit_many
from generator.experiments.regression.compute import varying
from generator.experiments.regression.panels import predicted_panel
from generator.experiments.regression.result import Regression
from generator.project.results import plain, to_json
from generator.project.settings import convert

Result = Analysis | Regression


def regress(
    question: Question,
    settings: Mapping[str, Any],
    seed: int,
    *,
    values: Sequence[str],
    rows: fit_rows.Request | None,
    plot: Path | None,
    as_json: bool,
) -> None:
    """Predict at the `values` typed, or for the `rows` of a file, and print it all."""
    # With a degree or a λ, the model that explains the complete rows is the one to predict with.
    is_given = "degrees" in settings or "lambdas" in settings
    whole = _read(question, gaps=rows is not None and not is_given)
    if whole.has_gaps and whole.is_curve:
        whole = _read(question)
    inputs = read_inputs(rows.file, whole) if rows else None
    if rows and inputs and fit_rows.are_too_gappy(whole):
        answers = rivals.predict(whole, inputs, None, settings, seed)
        fit_rows.print_alone(fit_rows.write_answers(rows, whole, inputs, answers), as_json)
        return
    table = _read(question) if whole.has_gaps else whole
    own_inputs = inputs if table is whole or rows is None else read_inputs(rows.file, table)
    result = _analysed(table, settings, seed, own_inputs)

    asked: dict[str, Any] = {}
    if rows and inputs:
        explained = result if table is whole else None
        answers = rivals.predict(whole, inputs, explained, settings, seed)
        asked["predicted"] = fit_rows.write_answers(rows, whole, inputs, answers)
    elif values:
        asked["predictions"] = _predict_values(values, table, result, settings["folds"], seed)
    if plot:
        _save_plot(result, plot)
    if as_json:
        click.echo(to_json(plain(result) | plain(asked)), nl=False)
        return
    written = asked.get("predicted")
    fit_summary.print_fit(table, result, with_trees=not (written and written.choice))
    if written:
        fit_rows.print_summary(written)
    elif isinstance(result, Analysis) and values:
        lines = [fit_summary.on_value(result, one) for one in asked["predictions"]]
        print_text("\n".join(["", *lines]))


def _read(question: Question, gaps: bool = False) -> Columns:
    table = question.read(gaps)
    return varying(table) if kind_of(table) == "regression" else table


def _analysed(
    table: Columns, settings: Mapping[str, Any], seed: int, inputs: Inputs | None
) -> Result:
    data = {"file": table.source.file, "y": table.target.heading}
    if kind_of(table) == "polynomial":
        return fit_one(table, convert({**settings, "data": data}, polynomial.Params), seed, inputs)
    return fit_many(table, convert({**settings, "data": data}, regression.Params), seed, inputs)


def _predict_values(
    texts: Sequence[str], table: Columns, result: Result, folds: int, seed: int
) -> list[dict[str, Any]]:
    if not isinstance(result, Analysis):
        raise ReportError(
            "A single value can't stand for these columns. "
            "Put the rows in a file, and give --predict FILE --out FILE."
        )
    # The fit's own interval counts every row of a group as new evidence.
    is_grouped = result.split.groups is not None
    least = rivals.margin_on_new_groups(table, result, folds, seed) if is_grouped else 0
    return [_predict_value(text, table, result, least) for text in texts]


def _predict_value(text: str, table: Columns, result: Analysis, least: float) -> dict[str, Any]:
    x = parse_value(text, result.x.is_date, table.source.dates)
    found = result.predict([np.array([x])])
    y, margin = (
        found.y.item(),
        math.nan if found.margins is None else max(found.margins.item(), least),
    )
    interval = {} if found.margins is None else {"low": y - margin, "high": y + margin}
    return {"input": text, "x": x, "y": y, **interval, "extrapolates": found.extrapolates.item()}


def _save_plot(result: Result, path: Path) -> None:
    from generator.figures.export import house_style, save_picture

    with house_style():
        panel = fit_panel(result) if isinstance(result, Analysis) else predicted_panel(result)
        save_picture(panel, path)
