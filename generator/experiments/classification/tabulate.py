"""The tables of a classification chapter."""

from collections.abc import Iterator

import numpy as np

from generator.exhibits import Cell, Column, Table
from generator.experiments.classification.result import (
    MODEL_HEADINGS,
    ClassSummary,
    RemarkedResult,
    Result,
    Score,
)
from generator.experiments.classification.settings import FULL_COVARIANCE, Model
from generator.text import say


def tables(result: Result) -> Iterator[tuple[str, Table]]:
    yield "classes", _classes(result)
    yield "accuracy", _accuracy(result)
    yield "choice", choice_table(result)
    yield "chosen", _confusion(result, [result.chosen])
    gaussian = [model for model in FULL_COVARIANCE if model in result.scores]
    yield "confusion", _confusion(result, gaussian or [result.chosen])
    if result.log_odds:
        yield "weights", _weights(result)


def interval_text(low: float, high: float, decimals: int = 0) -> str:
    """Such as 88–100%. It never rounds to 100–100% or to 0–0%."""
    step = 10.0**-decimals
    return f"{min(100 * low, 100 - step):.{decimals}f}–{max(100 * high, step):.{decimals}f}%"


def choice_table(result: Result) -> Table:
    """Every model on all the features. The best is marked where it was chosen, not on the test."""
    columns = [
        Column(say("Model")),
        Column(say("Cross-validation accuracy"), best="max", percent=True, decimals=1),
        Column(say("Test accuracy"), percent=True, decimals=1),
    ]
    rows: list[list[Cell]] = [
        [MODEL_HEADINGS[model], accuracy, result.scores[model]["all"].accuracy]
        for model, accuracy in result.cv_accuracy.items()
    ]
    notes = [
        say("{} can't be fitted on all the features: {}.", MODEL_HEADINGS[model], reason)
        for model, reason in result.unfitted.items()
    ]
    notes += [
        say("{} can't be fitted without one of the folds.", MODEL_HEADINGS[model])
        for model, accuracy in result.cv_accuracy.items()
        if accuracy is None
    ]
    if isinstance(result, RemarkedResult) and result.split.reason:
        notes.append(result.split.reason)
    return Table(columns, rows, "\n".join(notes))


def _classes(result: Result) -> Table:
    drawn = result.names.plane
    columns = [Column(say("Training rows")), Column(say("Test rows")), Column(say("Prior"))]
    columns += [Column(name, say("Mean"), digits=4) for name in drawn]
    columns += [Column(name, say("Variance"), digits=4) for name in drawn]
    if len(drawn) == 2:
        columns.append(Column(say("Covariance"), digits=4))

    def moments(each: ClassSummary) -> list[float]:
        return [*each.mean, *each.covariance.diagonal(), *each.covariance[0, 1:]]

    rows: list[list[Cell]] = [
        [name, each.train_rows, each.test_rows, each.prior, *moments(each)]
        for name, each in zip(result.names.classes, result.classes, strict=True)
    ]
    return Table([say("Class"), *columns], rows)


def _accuracy(result: Result) -> Table:
    test, right = say("Test accuracy"), say("Right of {}", result.test_rows)
    columns: list[str | Column] = [
        say("Model"),
        say("Features"),
        Column(say("Training accuracy"), percent=True),
        Column(say("Computed"), test, best="max", percent=True),
        Column(say("95% interval"), test),
        Column(say("Published (quoted)"), test, percent=True),
        Column(say("As fitted"), right),
        Column(say("Equal priors"), right),
    ]

    def row(name: str, score: Score) -> list[Cell]:
        interval = interval_text(*score.interval, result.decimals)
        return [
            name,
            score.features,
            score.train_accuracy,
            score.accuracy,
            interval,
            score.published,
            score.right,
            score.right_with_equal_priors,
        ]

    rows = [row(say("Always the commonest class"), result.baseline)]
    rows += [
        row(MODEL_HEADINGS[model], score)
        for model, by_set in result.scores.items()
        for score in by_set.values()
    ]
    used = [i for i in range(len(columns)) if any(cells[i] is not None for cells in rows)]
    return Table([columns[i] for i in used], [[cells[i] for i in used] for cells in rows])


def _confusion(result: Result, models: list[Model]) -> Table:
    """These models on all features: a row for each true class."""
    names = result.names.classes
    columns = [
        Column(name, say("{} answers", MODEL_HEADINGS[model])) for model in models for name in names
    ]
    counts = np.hstack([result.scores[model]["all"].confusion for model in models])
    rows = [[name, *row] for name, row in zip(names, counts.tolist(), strict=True)]
    return Table([say("True class"), *columns], rows)


def _weights(result: Result) -> Table:
    *others, last = result.names.classes
    columns = [
        Column(f"{name} : {last}", MODEL_HEADINGS[model])
        for model in result.log_odds
        for name in others
    ]
    values = np.vstack([np.column_stack([z.w, z.b]) for z in result.log_odds.values()])
    terms = [*result.names.columns[: len(result.terms)], say("Bias b")]
    rows = [[term, *row] for term, row in zip(terms, values.T.tolist(), strict=True)]
    return Table([say("Weight on"), *columns], rows)
