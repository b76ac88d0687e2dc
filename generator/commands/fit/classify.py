"""`fitbook fit --class`: compare the classifiers, and predict with the chosen one."""

from collections.abc import Mapping, Sequence
from typing import Any

import click

from generator.commands.fit import rows as fit_rows
from generator.commands.terminal import print_table, print_text
from generator.data.table import describe, read_inputs
from generator.data.table.description import counted
from generator.experiments.classification import Params, prediction
from generator.experiments.classification.compute import analyse
from generator.experiments.classification.dataset import Dataset, load
from generator.experiments.classification.result import MODEL_NAMES, Result
from generator.experiments.classification.tabulate import choice_table, interval_text
from generator.project.results import plain, to_json
from generator.project.settings import convert
from generator.text import percent


def classify(
    data: Mapping[str, Any],
    label: str,
    features: Sequence[str],
    ignore: Sequence[str],
    *,
    folds: int,
    seed: int,
    rows: fit_rows.Request | None,
    as_json: bool,
) -> None:
    settings = {"class_column": label, "features": features, "folds": folds}
    params = convert(settings | {"data": {**data, "ignore": ignore}}, Params)
    dataset = load(params, seed)
    inputs = read_inputs(rows.file, dataset.table) if rows else None
    result = analyse(params, dataset, seed)
    written = None
    if rows and inputs:
        answers = prediction.predict(result.chosen, dataset, inputs, seed)
        written = fit_rows.write_answers(rows, dataset.table, inputs, answers, {})
    if as_json:
        asked = {"predicted": plain(written)} if written else {}
        click.echo(to_json(plain(result) | asked), nl=False)
        return
    _print_comparison(result, dataset)
    if written:
        refit = "\nTo predict, that model was fitted again on the training and test rows together."
        print_text("\n".join([refit, *fit_rows.summary(written)]))


def _print_comparison(result: Result, data: Dataset) -> None:
    print_text(describe(data.table))
    print_text(
        f"\nTrained on {counted(result.train_rows, 'row')} and tested on {result.test_rows:,}. "
        f"Cross-validated on {result.direct_rows:,} training rows, in {result.folds} folds.\n"
    )
    print_table(choice_table(result))
    score, decimals = result.scores[result.chosen]["all"], result.decimals
    print_text(
        f"\nChosen by cross-validation: {MODEL_NAMES[result.chosen]}.\n"
        f"It gets {percent(score.accuracy, decimals)} of the test rows right (95% interval "
        f"{interval_text(*score.interval, decimals)}). Always answering the commonest class gets "
        f"{percent(result.baseline.accuracy, decimals)}."
    )
