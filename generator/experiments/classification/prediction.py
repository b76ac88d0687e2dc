"""A class for each new row, from the chosen model or from boosted trees."""

import numpy as np

from generator.data.streams import stream
from generator.data.table import Columns, Inputs
from generator.experiments._tabular import prediction
from generator.experiments._tabular.prediction import TREES, Answers
from generator.experiments._tabular.split import split_of
from generator.experiments.classification.dataset import number_classes
from generator.experiments.classification.models import DIRECT, DIRECT_ROWS, fit, in_blocks
from generator.experiments.classification.result import MODEL_NAMES
from generator.experiments.classification.rows import Rows
from generator.experiments.classification.settings import Model
from generator.learning.arrays import Floats, Indices
from generator.learning.predictors import Learner, Mask, Predictor, Terms, class_trees
from generator.text import unmarked


def predict(model: Model, table: Columns, inputs: Inputs, folds: int, seed: int) -> Answers:
    """`table` may have gaps. Its test rows have done their job, so they now train too."""
    classes, _ = number_classes(table.target)
    split, categorical = split_of(table, inputs), prediction.categorical(table.features)
    contest = prediction.contest_on(table, split, folds, seed)
    learners = {unmarked(MODEL_NAMES[model]): _with_gaps_filled(model, categorical, seed)}
    if table.rows >= prediction.FEWEST_FOR_TREES:
        learners[TREES] = class_trees(categorical, seed)
    rivals = {name: contest.enter(learner)[0] for name, learner in learners.items()}
    choice = prediction.decide(contest, rivals, split)
    new = prediction.matrix(inputs.features)
    codes = prediction.answers_of(rivals[choice.winner], table, new, seed)
    return Answers(np.array(classes)[codes], {}, choice if len(rivals) > 1 else None)


def _with_gaps_filled(model: Model, categorical: Mask, seed: int) -> Learner:
    def learn(X: Floats, y: Indices) -> Predictor:
        if not np.ptp(y):  # the other classes are all in the held-out fold
            return lambda new: np.full((len(new), 1), y[0])
        terms, rng = Terms(X, categorical, 1), stream(seed, "classes/prediction")
        rows = Rows(X, y).thinned(DIRECT_ROWS, rng) if model in DIRECT else Rows(X, y)
        rows, state = Rows(terms(rows.X)[:, 1:], rows.y), int(rng.integers(2**31))
        # Other rows can leave a Gaussian without spread, which never stops logistic regression.
        fitted = fit(model, rows, state) or fit("logistic", rows, state)
        assert fitted is not None
        return lambda new: in_blocks(lambda part: fitted.predict(terms(part)[:, 1:]), new)[:, None]

    return learn
