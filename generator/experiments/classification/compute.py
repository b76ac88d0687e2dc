"""Compare the models, and gather what the chapter shows about them."""

from itertools import combinations
from typing import Any

import numpy as np

from generator.data.streams import stream
from generator.experiments._tabular.remarks import omissions, wild_rows
from generator.experiments.classification.comparison import (
    compare,
    held_out_accuracy,
    score_of,
    stratified_folds,
)
from generator.experiments.classification.dataset import Dataset, load
from generator.experiments.classification.lessons import regress_on_labels, which_box
from generator.experiments.classification.models import DIRECT_ROWS, GENERATIVE_ROWS
from generator.experiments.classification.plane import (
    View,
    bands_of,
    limits_of,
    round_limits,
    view,
)
from generator.experiments.classification.result import (
    ClassSummary,
    LogOdds,
    Names,
    RemarkedResult,
    Result,
    Sigmoid,
    sigma,
)
from generator.experiments.classification.settings import FULL_COVARIANCE, Model, Params
from generator.learning.arrays import Floats

DRAWN_ROWS = 400  # of the training rows, and as many of the test rows
LISTED_ROWS = 10_000


def run(params: Params, seed: int) -> Result:
    return analyse(params, load(params, seed), seed)


def analyse(params: Params, data: Dataset, seed: int) -> Result:
    rng = stream(seed, "classes/thinning")
    train, test = data.train.thinned(DRAWN_ROWS, rng), data.test.thinned(DRAWN_ROWS, rng)
    few = data.train.thinned(DIRECT_ROWS, rng)
    random_state = int(rng.integers(2**31))
    many = data.train.thinned(GENERATIVE_ROWS, rng)
    found = compare(params, data, many, few, random_state)
    every = data.sets["all"]
    folds = stratified_folds(few, params.folds, stream(seed, "classes/folds"))

    points = np.vstack([train.X, test.X])
    limits = limits_of(points[:, data.plane])
    views = {model: view(model, data, data.plane, limits) for model in FULL_COVARIANCE}
    counts = np.bincount(data.train.y)
    classes = [
        ClassSummary(
            name=data.classes[k],
            train_rows=int(counts[k]),
            test_rows=int((data.test.y == k).sum()),
            prior=float(counts[k] / counts.sum()),
            mean=gaussian.mean,
            covariance=gaussian.covariance,
        )
        for k, gaussian in enumerate(views["separate"].gaussians)
    ]
    commonest = np.full_like(data.test.y, counts.argmax())
    log_odds: dict[Model, LogOdds] = {}
    sigmoid = None
    if "shared" in found.fitted:
        log_odds["shared"] = _shared_log_odds(found.fitted["shared"])
        if len(classes) == 2:
            sigmoid = _sigmoid(found.fitted["shared"], test.X[:, : len(every)])
    if len(classes) == 2:
        log_odds["logistic"] = _logistic_log_odds(found.fitted["logistic"])

    result = Result(
        features=[column.name for column in data.features],
        terms=[data.terms[at].name for at in every],
        plane=[data.terms[at].name for at in data.plane],
        classes=classes,
        shared_covariance=views["shared"].gaussians[0].covariance,
        train_rows=len(data.train.y),
        test_rows=len(data.test.y),
        left_out=data.table.left_out,
        drawn_rows=len(points),
        direct_rows=len(few.y),
        baseline=score_of(data, commonest, 0, float(counts.max() / counts.sum())),
        scores=found.scores,
        unfitted=found.unfitted,
        folds=len(folds),
        cv_accuracy={
            model: held_out_accuracy(model, few.on(every), folds, random_state)
            for model in found.scores
        },
        log_odds=log_odds,
        sigmoid=sigmoid,
        too_correct=regress_on_labels(params.too_correct, seed) if params.too_correct else {},
        boxes=which_box(params.boxes) if params.boxes else None,
        datasets=_listed(data, params.class_column),
        names=Names.of(data, params.translate),
        drawn={"train": train, "test": test},
        bands=bands_of(points),
        views=views,
        explored=_explore(data, points),
    )
    omitted, wild = omissions(data.table), wild_rows(data.table)
    if not (omitted or wild or data.split.reason):
        return result
    return RemarkedResult(**vars(result), omissions=omitted, wild=wild, split=data.split)


def _shared_log_odds(fitted: Any) -> LogOdds:
    w, b = fitted.linear_form()
    return LogOdds(w[:-1] - w[-1], b[:-1] - b[-1])


def _logistic_log_odds(pipeline: Any) -> LogOdds:
    """scikit-learn gives the odds of the second class, on standardised features."""
    scaler, logistic = pipeline
    w = -logistic.coef_ / scaler.scale_
    return LogOdds(w, -logistic.intercept_ - w @ scaler.mean_)


def _sigmoid(shared: Any, points: Floats) -> Sigmoid:
    line = _shared_log_odds(shared)
    z, posterior = points @ line.w[0] + line.b[0], shared.predict_proba(points)[:, 0]
    return Sigmoid(float(np.abs(sigma(z) - posterior).max()), z, posterior)


def _explore(data: Dataset, points: Floats) -> list[dict[Model, View]]:
    """Both models on every pair of the explored features."""
    explored = []
    for columns in map(list, combinations(data.explored, 2)):
        limits = round_limits(points[:, columns])
        explored.append({m: view(m, data, columns, limits, odds=(1,)) for m in FULL_COVARIANCE})
    return explored


def _listed(data: Dataset, class_column: str) -> dict[str, dict[str, Any]]:
    if len(data.train.y) + len(data.test.y) > LISTED_ROWS:
        return {}
    heading = data.table.target.name if class_column.isdecimal() else class_column
    return {
        name: {term.name: values for term, values in zip(data.terms, rows.X.T, strict=True)}
        | {heading: [data.classes[k] for k in rows.y]}
        for name, rows in {"train": data.train, "test": data.test}.items()
    }
