"""`fitbook fit --class`: compare the classifiers, and predict."""

import click
from msgspec.structs import asdict

from generator.commands.fit import answers
from generator.commands.fit.kinds import Question
from generator.commands.fit.summary import on_wild_rows
from generator.commands.terminal import print_table, print_text
from generator.data.table import describe, read_inputs
from generator.data.table.description import counted
from generator.experiments._tabular.remarks import wild_rows
from generator.experiments.classification import Params
from generator.experiments.classification.compute import analyse
from generator.experiments.classification.dataset import Dataset, load
from generator.experiments.classification.prediction import predict
from generator.experiments.classification.result import MODEL_NAMES, Result
from generator.experiments.classification.settings import DataFile
from generator.experiments.classification.tabulate import choice_table, interval_text
from generator.project.results import plain, to_json
from generator.project.settings import convert
from generator.text import percent


def classify(
    question: Question, folds: int, seed: int, *, request: answers.Request | None, as_json: bool
) -> None:
    data = DataFile(**asdict(question.source), ignore=tuple(question.ignore))
    settings = {"class_column": question.label, "features": question.x, "folds": folds}
    params = convert(settings | {"data": data}, Params)
    if request:
        table = question.read(gaps=True)
        inputs = read_inputs(request.file, table)
        if answers.are_too_gappy(table):
            found = predict("logistic", table, inputs, folds, seed)
            answers.print_without_fit(answers.write_answers(request, table, inputs, found), as_json)
            return

    dataset = load(params, seed, request.file if request else None)
    result = analyse(params, dataset, seed)
    written = None
    if request:
        found = predict(result.chosen, table, inputs, folds, seed)
        written = answers.write_answers(request, table, inputs, found)

    if as_json:
        asked = {"predicted": plain(written)} if written else {}
        click.echo(to_json(plain(result) | asked), nl=False)
        return
    _print_comparison(result, dataset)
    if written:
        answers.print_summary(written)


def _print_comparison(result: Result, data: Dataset) -> None:
    print_text("\n".join([describe(data.table), *on_wild_rows(wild_rows(data.table))]))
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
