"""`fitbook fit --y`: explain one column by one other or by many, and predict it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
import numpy as np

from generator.commands.fit import answers, rivals, summary
from generator.commands.fit.kinds import Question, kind_of
from generator.commands.terminal import print_text
from generator.data.table import Columns, Inputs, parse_value, read_inputs
from generator.errors import ReportError
from generator.experiments import polynomial, regression
from generator.experiments.polynomial.analysis import Analysis
from generator.experiments.polynomial.analysis import analyse as fit_one
from generator.experiments.polynomial.analysis_figures import fit_panel
from generator.experiments.regression.compute import analyse as fit_many
from generator.experiments.regression.compute import without_constants
from generator.experiments.regression.panels import predicted_panel
from generator.experiments.regression.result import Regression
from generator.project.results import plain, to_json
from generator.project.settings import convert

Result = Analysis | Regression


@dataclass(frozen=True)
class Search:
    """The fits to try. With no `degrees` or no `lambdas`, the kind tries its usual ones."""

    degrees: list[int]
    lambdas: list[float]
    folds: int
    seed: int

    @property
    def names_model(self) -> bool:
        """If the user gave a degree or a λ, that fit predicts too, and has no rivals."""
        return bool(self.degrees or self.lambdas)


def regress(
    question: Question,
    search: Search,
    *,
    values: Sequence[str],
    request: answers.Request | None,
    plot: Path | None,
    as_json: bool,
) -> None:
    """Fit, predict for the `request`'s file or else at the `values` typed, and print it all."""
    asked: dict[str, Any] = {}
    if request:
        table, result, written = _fit_and_answer(question, search, request)
        if result is None:
            answers.print_without_fit(written, as_json)
            return
        asked["predicted"] = written
    else:
        table, written = _read(question), None
        result = _fit(table, search)
        if values:
            asked["predictions"] = _predict_values(values, table, result, search)

    if plot:
        _save_plot(result, plot)
    if as_json:
        click.echo(to_json(plain(result) | plain(asked)), nl=False)
        return
    summary.print_fit(table, result, with_trees=not (written and written.choice))
    if written:
        answers.print_summary(written)
    elif isinstance(result, Analysis) and values:
        lines = [summary.on_value(result, one) for one in asked["predictions"]]
        print_text("\n".join(["", *lines]))


def _fit_and_answer(
    question: Question, search: Search, request: answers.Request
) -> tuple[Columns, Result | None, answers.Written]:
    """The complete rows, the fit that explains them if they are enough, and what was written.

    Least squares needs complete rows, but its rivals learn from those with gaps too.
    """
    training = _read(question, gaps=not search.names_model)
    if training.has_gaps and training.is_curve:  # a row without its only feature teaches nothing
        training = _read(question)
    inputs = read_inputs(request.file, training)

    table, result, rival = training, None, None
    if not training.has_gaps:
        result = rival = _fit(table, search, inputs)
    elif not answers.are_too_gappy(training):
        table = _read(question)
        result = _fit(table, search, read_inputs(request.file, table))
    found = rivals.predict(training, inputs, rival, search.folds, search.seed, search.names_model)
    return table, result, answers.write_answers(request, training, inputs, found)


def _read(question: Question, gaps: bool = False) -> Columns:
    table = question.read(gaps)
    return without_constants(table) if kind_of(table) == "regression" else table


def _fit(table: Columns, search: Search, inputs: Inputs | None = None) -> Result:
    """As a chapter with these settings would."""
    given = {"degrees": search.degrees, "lambdas": search.lambdas, "folds": search.folds}
    settings: dict[str, Any] = {key: value for key, value in given.items() if value}
    settings["data"] = {"file": table.source.file, "y": table.target.heading}
    if kind_of(table) == "polynomial":
        return fit_one(table, convert(settings, polynomial.Params), search.seed, inputs)
    return fit_many(table, convert(settings, regression.Params), search.seed, inputs)


def _predict_values(
    texts: Sequence[str], table: Columns, result: Result, search: Search
) -> list[dict[str, Any]]:
    if not isinstance(result, Analysis):
        raise ReportError(
            "A single value can't stand for these columns. "
            "Put the rows in a file, and give --predict FILE --out FILE."
        )
    least_margin = 0.0
    if result.split.groups is not None:  # the fit's own interval counts every row as new evidence
        least_margin = rivals.margin_on_new_groups(table, result, search.folds, search.seed)
    return [_predict_value(text, table, result, least_margin) for text in texts]


def _predict_value(
    text: str, table: Columns, result: Analysis, least_margin: float
) -> dict[str, Any]:
    x = parse_value(text, result.x.is_date, table.source.dates)
    found = result.predict([np.array([x])])
    y, interval = found.y.item(), {}
    if found.margins is not None:
        margin = max(found.margins.item(), least_margin)
        interval = {"low": y - margin, "high": y + margin}
    return {"input": text, "x": x, "y": y, **interval, "extrapolates": found.extrapolates.item()}


def _save_plot(result: Result, path: Path) -> None:
    from generator.figures.export import house_style, save_picture

    with house_style():
        panel = fit_panel(result) if isinstance(result, Analysis) else predicted_panel(result)
        save_picture(panel, path)
