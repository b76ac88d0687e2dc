"""Fit every model on the training rows, cross-validate it there, and score it on the test rows."""

from dataclasses import dataclass, field, replace
from typing import Any, get_args

import numpy as np

from generator.errors import ReportError
from generator.experiments.classification.dataset import Dataset
from generator.experiments.classification.models import DIRECT, fit, in_blocks
from generator.experiments.classification.result import Names, Score
from generator.experiments.classification.rows import Rows, by_group
from generator.experiments.classification.settings import FULL_COVARIANCE, Model, Params
from generator.learning.arrays import Indices
from generator.learning.selection import cross_validate
from generator.text import say


@dataclass
class Comparison:
    scores: dict[Model, dict[str, Score]] = field(default_factory=dict)
    fitted: dict[Model, Any] = field(default_factory=dict)  # on all the features
    unfitted: dict[Model, str] = field(default_factory=dict)  # and why


def compare(params: Params, data: Dataset, many: Rows, few: Rows, random_state: int) -> Comparison:
    """The generative models train on `many` rows, and those that iterate on `few`."""
    published = _published(params, data)
    found, names = Comparison(), Names.of(data, params.translate)
    for model in get_args(Model):
        rows = few if model in DIRECT else many
        every = rows.on(data.sets["all"])
        on_all = fit(model, every, random_state)
        if on_all is None:
            found.unfitted[model] = _obstacle(model, every, names)
            continue
        found.fitted[model], found.scores[model] = on_all, {}
        for name, columns in _sets(model, data).items():
            train = every if name == "all" else rows.on(columns)
            fitted = on_all if name == "all" else fit(model, train, random_state)
            if fitted is not None:
                score = _test(model, fitted, train, data, columns)
                quote = published.get((model, len(columns)))
                found.scores[model][name] = replace(score, published=quote)
    return found


def stratified_folds(rows: Rows, count: int, rng: np.random.Generator) -> list[Indices]:
    """Each class's rows or groups dealt round the folds at random, so that each has its share."""
    y, places = by_group(rows.y, rows.groups)
    count = min(count, len(y))
    order = rng.permutation(len(y))
    order = order[np.argsort(y[order], kind="stable")]
    fold_of = (np.argsort(order) % count)[places]
    return [np.flatnonzero(fold_of == fold) for fold in range(count)]


def held_out_accuracy(
    model: Model, rows: Rows, folds: list[Indices], random_state: int
) -> float | None:
    """The share of rows that it gets right without their fold. None if it needs some fold."""

    def right(training: Indices, held_out: Indices) -> int | None:
        if not np.ptp(rows.y[training]):
            return None
        fitted = fit(model, rows.where(training), random_state)
        if fitted is None:
            return None
        return int((fitted.predict(rows.X[held_out]) == rows.y[held_out]).sum())

    if len(folds) < 2:
        return None
    counts = [count for count in cross_validate(folds, np.union1d, right) if count is not None]
    return sum(counts) / len(rows.y) if len(counts) == len(folds) else None


def score_of(data: Dataset, predicted: Indices, features: int, train_accuracy: float) -> Score:
    count = len(data.classes)
    confusion = np.bincount(data.test.y * count + predicted, minlength=count**2).reshape(count, -1)
    right, rows = int(confusion.trace()), len(predicted)
    return Score(
        features, train_accuracy, right, right / rows, data.test.interval(right), confusion
    )


def _sets(model: Model, data: Dataset) -> dict[str, list[int]]:
    sets = data.sets.items()
    return {name: columns for name, columns in sets if name != "extra" or model in FULL_COVARIANCE}


def _published(params: Params, data: Dataset) -> dict[tuple[Model, int], float]:
    for quote in params.published:
        if quote.features not in map(len, _sets(quote.model, data).values()):
            raise ReportError(
                f"`published` has {quote.model} on {quote.features} features, "
                "which this chapter does not fit."
            )
    return {(quote.model, quote.features): quote.accuracy for quote in params.published}


def _test(model: Model, fitted: Any, train: Rows, data: Dataset, columns: list[int]) -> Score:
    test = data.test.on(columns)
    if model in DIRECT:
        predicted, equal = in_blocks(fitted.predict, test.X), None
    else:
        logs = in_blocks(fitted.predict_log_proba, test.X)
        predicted = logs.argmax(axis=1)
        equal = int(((logs - np.log(fitted.priors_)).argmax(axis=1) == test.y).sum())
    train_accuracy = float((in_blocks(fitted.predict, train.X) == train.y).mean())
    score = score_of(data, predicted, len(columns), train_accuracy)
    return replace(score, right_with_equal_priors=equal)


def _obstacle(model: Model, rows: Rows, names: Names) -> str:
    """Why a Gaussian model can't be fitted, in the table's own names."""
    varies = np.ptp(rows.X, axis=0) > 0
    counts, flat = np.bincount(rows.y), rows.flat() & varies
    smallest = int(counts.argmin())
    if model == "shared":
        everywhere = flat.all(axis=0)
        if everywhere.any():
            return say("“{}” does not vary within any class", names.columns[everywhere.argmax()])
        return say("the rows are too few, or within the classes some features fix another")
    if counts[smallest] <= (varies.sum() if model == "separate" else 1):
        name, count = names.classes[smallest], int(counts[smallest])
        return say("class “{}” has too few training rows ({})", name, count)
    if flat.any():
        k, column = np.argwhere(flat)[0]
        return say("“{}” does not vary within class “{}”", names.columns[column], names.classes[k])
    return say("within one class, some features fix another")
