"""`fitbook fit --y --predict FILE`: the rivals, and the winner's answers with their intervals."""

from itertools import product

import numpy as np

from generator.data.streams import stream
from generator.data.table import Columns, Inputs
from generator.experiments._tabular import prediction
from generator.experiments._tabular.forecast import reach, widening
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
from generator.learning.selection import Candidate

ON_LOGS = " on log y"
EXPLAINED = "the fit above"


def predict(
    table: Columns,
    inputs: Inputs,
    explained: Analysis | Regression | None,
    folds: int,
    seed: int,
    must_keep: bool,
) -> Answers:
    """Answer for each of the `inputs`, with whichever rival does best on held-out rows.

    `explained` is the least-squares fit to this table, which has none if it has gaps. If we
    `must_keep` that fit, it has no rivals. Nor has a curve that forecasts from dates alone.
    """
    split, new = split_of(table, inputs), prediction.matrix(inputs.features)
    contest = prediction.contest_on(table, split, folds, seed)
    must_keep = must_keep or (split.method == "forecast" and table.is_curve)
    if explained and must_keep:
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

    # The explained fit answers in its own right, with its own intervals, for the rows in `own`.
    curve_extrapolates = outside & isinstance(explained, Analysis)
    own = np.full(len(y), True) if choice.winner == EXPLAINED else curve_extrapolates.copy()
    own &= inputs.complete if must_keep else ~np.isnan(new).any(axis=1)
    if isinstance(explained, Regression) and explained.recommended.degree > 1 and not must_keep:
        own &= ~outside  # its powers would run wild there
    if explained and own.any():
        found = explained.predict([feature.values[own] for feature in inputs.features])
        margins = _own_margins(found.margins, (high - low)[own] / 2, split)
        y[own], low[own], high[own] = found.y, found.y - margins, found.y + margins
        outside[own] = found.extrapolates
    if table.target.values.min() >= 0 and not must_keep:
        y, low, high = np.where(curve_extrapolates, [y, low, high], np.maximum([y, low, high], 0))

    details = {f"{table.answer}_low": low, f"{table.answer}_high": high, "extrapolates": outside}
    return Answers(y, details, choice if len(rivals) > 1 else None)


def _own_margins(own: Floats | None, held_out: Floats, split: Split) -> Floats:
    """A fit's own margins where it has them, and elsewhere those of the held-out misses."""
    if own is None:
        return held_out
    if split.groups is not None:  # its own interval counts every row as new evidence
        return np.fmax(own, held_out)
    return np.where(np.isnan(own), held_out, own)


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
    earliest_rows, _ = contest.pasts[0]
    times = np.r_[contest.X[:, split.dates], earliest_rows[:, split.dates]]
    ahead = new[:, split.dates]
    beyond = np.maximum(ahead - times.max(), times.min() - ahead)
    return margins * widening(beyond, reach(times, contest.folds))


def _rivals(
    contest: Contest, table: Columns, explained: Analysis | Regression | None, seed: int
) -> dict[str, Entry]:
    """The best variant of each learner, by name."""
    categorical, lowest = prediction.categorical(table.features), table.target.values.min()
    if isinstance(explained, Analysis):
        learners = {"the polynomial": _learner_of(explained, table)}
        explained_variant: int | None = 0
    else:
        candidates = list(product(_degrees(contest, categorical), LAMBDAS))
        learners = {"the additive model": predictors.additive(categorical, candidates)}
        explained_variant = _variant_of(explained, candidates, contest) if explained else None
    if table.rows >= prediction.FEWEST_FOR_TREES:
        learners[TREES] = predictors.trees(categorical, seed)

    rivals = {}
    for name, learner in learners.items():
        entries = contest.enter(predictors.never_negative(learner) if lowest >= 0 else learner)
        best = contest.best(entries)
        usual = None if name == TREES or explained_variant is None else entries[explained_variant]
        # Two models that the data can't tell apart would only puzzle the reader.
        if usual and not contest.beats(best, usual):
            rivals[EXPLAINED] = usual
        else:
            rivals[name] = best
        if lowest > 0:
            prepared = learner if name == TREES else predictors.for_log_y(learner, categorical)
            rivals[name + ON_LOGS] = contest.best(contest.enter(predictors.on_logs(prepared)))
    return rivals


def _variant_of(explained: Regression, candidates: list[Candidate], contest: Contest) -> int | None:
    """Which of the additive predictor's variants is the same model as the explained fit."""
    fit = explained.recommended
    if contest.pasts and fit.degree > 1:
        return None  # beyond the last date its powers run on, where the predictor goes straight
    own = fit.degree, fit.lambda_
    return candidates.index(own) if own in candidates else None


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
