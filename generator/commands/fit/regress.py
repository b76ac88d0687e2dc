"""`fitbook fit --y`: fit one column or many, and predict with the recommended fit."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import click
import numpy as np

from generator.commands.fit import rows as fit_rows
from generator.commands.fit import summary as fit_summary
from generator.commands.terminal import print_text
from generator.data.table import (
    Columns,
    TableFile,
    parse_value,
    read_columns,
    read_inputs,
    read_table,
)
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


def analysed(
    data: Mapping[str, Any],
    y: str | None,
    x: Sequence[str],
    ignore: Sequence[str],
    settings: Mapping[str, Any],
    seed: int,
) -> tuple[Columns, Result]:
    """One column of numbers or dates gets a polynomial, and any other table a regression."""
    source = convert(data, TableFile)
    if y is None:
        table = read_columns(source, [x[0] if x else None, None])
    else:
        table = read_table(source, y, x, ignore)
    if table.is_curve:
        return table, fit_one(table, convert({**settings, "data": data}, polynomial.Params), seed)
    params = convert({**settings, "data": {**data, "y": y}}, regression.Params)
    table = varying(table)
    return table, fit_many(table, params, seed)


def report(
    table: Columns,
    result: Result,
    values: Sequence[str],
    rows: fit_rows.Request | None,
    plot: Path | None,
    as_json: bool,
) -> None:
    """Predict at the `values` typed, or for the `rows` of a file, and print it all."""
    asked: dict[str, Any] = {}
    lines: list[str] = []
    if rows:
        asked["predicted"] = written = _predict_rows(table, result, rows)
        lines += fit_rows.summary(written)
    elif values:
        if not isinstance(result, Analysis):
            raise ReportError(
                "A single value can't stand for these columns. "
                "Put the rows in a file, and give --predict FILE --out FILE."
            )
        asked["predictions"] = found = [_predict_value(text, table, result) for text in values]
        lines += [fit_summary.on_value(result, one) for one in found]
    if plot:
        _save_plot(result, plot)
    if as_json:
        click.echo(to_json(plain(result) | plain(asked)), nl=False)
    else:
        fit_summary.print_fit(table, result)
        if lines:
            print_text("\n".join(["", *lines]))


def _predict_value(text: str, table: Columns, result: Analysis) -> dict[str, Any]:
    x = parse_value(text, result.x.is_date, table.source.dates)
    found = result.predict([np.array([x])])
    y, margin = found.y.item(), math.nan if found.margins is None else found.margins.item()
    interval = {} if found.margins is None else {"low": y - margin, "high": y + margin}
    return {"input": text, "x": x, "y": y, **interval, "extrapolates": found.extrapolates.item()}


def _predict_rows(table: Columns, result: Result, request: fit_rows.Request) -> fit_rows.Written:
    inputs, name = read_inputs(request.file, table), table.answer
    found = result.predict([feature.values[inputs.complete] for feature in inputs.features])
    details: dict[str, Any] = {}
    if found.margins is not None:
        details = {f"{name}_low": found.y - found.margins, f"{name}_high": found.y + found.margins}
    details["extrapolates"] = found.extrapolates
    if unseen := fit_rows.unseen_categories(inputs):
        details["new_category"] = np.logical_or.reduce(list(unseen.values()))
    return fit_rows.write_answers(request, table, inputs, found.y, details)


def _save_plot(result: Result, path: Path) -> None:
    from generator.figures.export import house_style, save_picture

    with house_style():
        panel = fit_panel(result) if isinstance(result, Analysis) else predicted_panel(result)
        save_picture(panel, path)
