"""`fitbook fit --y --predict FILE`: the rivals, and the winner's answers with their intervals."""

from collections.abc import Mapping
from itertools import product
from typing import Any

import numpy as np

from generator.data.streams import stream
from generator.data.table import Columns, Inputs
from generator.experiments._tabular import prediction
from generator.experiments._tabular.forecast import growth, reach
from generator.experiments._tabular.prediction import TREES, Answers
from generator.experiments._tabular.split import Split, split_of
from generator.experiments.polynomial.analysis import Analysis
from generator.experiments.regression.compute import LAMBDAS, usual_degrees
from generator.experiments.regression.result import Regression
from generator.learning import predictors
from generator.learning.arrays import Floats
from generator.learning.contest import Contest, Entry
from generator.learning.forecast import drifts
from generator.learning.predictors import Learner, Mask

ON_LOGS = " on log y"
EXPLAINED = "the fit above"


def predict(
    table: Columns,
    inputs: Inputs,
    explained: Analysis | Regression | None,
    settings: Mapping[str, Any],
    seed: int,
) -> Answers:
    """`table` may have gaps. `explained` is the least-squares fit to its complete rows."""
    split, new = split_of(table, inputs), prediction.matrix(inputs.features)
    contest = prediction.contest_on(table, split, settings["folds"], seed)
    is_given = "degrees" in settings or "lambdas" in settings
    is_given |= split.method == "forecast" and table.is_curve
    if explained and is_given:
        rivals = {EXPLAINED: contest.enter(_learner_of(explained, table))[0]}
    else:
        rivals = _rivals(contest, table, explained, seed)
    choice = prediction.decide(contest, rivals, split)
    misses = contest.y - rivals[choice.winner].answers
    if split.method == "forecast" and drifts(contest.X[:, split.dates], misses):
        contest = contest.drifting()
        choice = prediction.decide(contest, rivals, split)
    entry, is_relative = rivals[choice.winner], choice.winner.endswith(ON_LOGS)

    y = prediction.answers_of(entry, table, new, seed)
    margins = _margins(contest, entry, split, new, is_relative, seed)
    low, high = y * np.exp([-margins, margins]) if is_relative else (y - margins, y + margins)
    outside = _beyond(table, new)

    # The explained fit answers for itself where it won, and wherever a single x extrapolates.
    keeps_curve = outside & isinstance(explained, Analysis)
    own = np.full(len(y), choice.winner == EXPLAINED) | keeps_curve
    own &= inputs.complete if is_given else ~np.isnan(new).any(axis=1)
    if isinstance(explained, Regression) and explained.recommended.degree > 1 and not is_given:
        own &= ~outside
    if explained and own.any():
        found = explained.predict([feature.values[own] for feature in inputs.features])
        tested = (high - low)[own] / 2
        width = tested if found.margins is None else found.margins
        if split.groups is not None:  # the fit's own interval counts every row as new evidence
            width = np.fmax(width, tested)
        width = np.where(np.isnan(width), tested, width)
        y[own], low[own], high[own] = found.y, found.y - width, found.y + width
        outside[own] = found.extrapolates
    if table.target.values.min() >= 0 and not is_given:
        y, low, high = np.where(keeps_curve, [y, low, high], np.maximum([y, low, high], 0))

    details = {f"{table.answer}_low": low, f"{table.answer}_high": high, "extrapolates": outside}
    return Answers(y, details, choice if len(rivals) > 1 else None)


def margin_on_new_groups(table: Columns, explained: Analysis, folds: int, seed: int) -> float:
    """The miss that 95% of the rows stayed within, when their groups were held out."""
    contest = prediction.contest_on(table, explained.split, folds, seed)
    (entry,) = contest.enter(_learner_of(explained, table))
    return float(_margins(contest, entry, explained.split, contest.X[:1], False, seed)[0])


def _margins(
    contest: Contest, entry: Entry, split: Split, new: Floats, is_relative: bool, seed: int
) -> Floats:
    """Half the width of each interval, from the held-out misses."""
    margins = contest.margins(entry, np.isnan(new), is_relative, stream(seed, "data/gaps"))
    if not contest.drifts:
        return margins
    earlier, ahead = contest.pasts[0][0][:, split.dates], new[:, split.dates]
    times = np.r_[contest.X[:, split.dates], earlier]
    beyond = np.maximum(ahead - times.max(), times.min() - ahead)
    return margins * growth(beyond, reach(times, contest.folds))


def _rivals(
    contest: Contest, table: Columns, explained: Analysis | Regression | None, seed: int
) -> dict[str, Entry]:
    categorical, lowest = prediction.categorical(table.features), table.target.values.min()
    if isinstance(explained, Analysis):
        learners = {"the polynomial": _learner_of(explained, table)}
        usual: int | None = 0
    else:
        candidates = list(product(_degrees(contest, categorical), LAMBDAS))
        learners = {"the additive model": predictors.additive(categorical, candidates)}
        fit = explained and explained.recommended
        is_same = fit and not table.has_gaps and (fit.degree, fit.lambda_) in candidates
        # Beyond the last date a power runs on, where the additive model here goes straight.
        is_same = is_same and fit and not (contest.pasts and fit.degree > 1)
        usual = candidates.index((fit.degree, fit.lambda_)) if fit and is_same else None
    if table.rows >= prediction.FEWEST_FOR_TREES:
        learners[TREES] = predictors.trees(categorical, seed)

    rivals = {}
    for name, learner in learners.items():
        entries = contest.enter(predictors.never_negative(learner) if lowest >= 0 else learner)
        best = contest.best(entries)
        # Two models that the data can't tell apart would only puzzle the reader.
        if name != TREES and usual is not None and not contest.beats(best, entries[usual]):
            rivals[EXPLAINED] = entries[usual]
        else:
            rivals[name] = best
        if lowest > 0:
            on_logs = predictors.on_logs(
                learner if name == TREES else predictors.tamed(learner, categorical)
            )
            rivals[name + ON_LOGS] = contest.best(contest.enter(on_logs))
    return rivals


def _degrees(contest: Contest, categorical: Mask) -> list[int]:
    pairs = zip(np.nan_to_num(contest.X).T, categorical, strict=True)
    columns = [values.astype(int) if is_code else values for values, is_code in pairs]
    return usual_degrees(columns, contest.fewest_training_rows)


def _learner_of(explained: Analysis | Regression, table: Columns) -> Learner:
    fit = explained.recommended
    if isinstance(explained, Analysis):
        return predictors.curve(fit.degree, fit.lambda_)
    return predictors.additive(prediction.categorical(table.features), [(fit.degree, fit.lambda_)])


def _beyond(table: Columns, new: Floats) -> Mask:
    """The rows with a number outside its column's range."""
    outside = np.zeros(len(new), dtype=bool)
    for column, values in zip(table.features, new.T, strict=True):
        if column.kind != "category":
            outside |= (values < np.nanmin(column.values)) | (values > np.nanmax(column.values))
    return outside
