"""Models that answer for any row, whatever it lacks and however far it lies from the data.

X has shape (rows, columns), with NaN for a gap, and with codes from 0 in the `categorical` columns.
A learner takes X and y, and returns a function from new rows to answers of shape (rows, variants).
It learns everything from those rows, even how to fill gaps, so nothing leaks from a held-out fold.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from generator.learning.arrays import Floats, Indices
from generator.learning.design import Design, Feature, frame_of
from generator.learning.polynomial import fit_polynomial
from generator.learning.ridge import RidgePath
from generator.learning.selection import Candidate
from generator.learning.triangle import in_blocks, triangle

Predictor = Callable[[Floats], NDArray[Any]]
Learner = Callable[[Floats, NDArray[Any]], Predictor]
Mask = NDArray[np.bool_]


class Terms:
    """The design matrix of an additive model, for rows with gaps and rows beyond the data.

    In a gap, a column's terms take their means. If the training rows had such gaps, an indicator
    lets the model learn what they say. Beyond a column's range a power would run wild, so its
    terms go on in a straight line, at their average slope over the range.
    """

    def __init__(self, X: Floats, categorical: Mask, degree: int) -> None:
        self.categorical, self.gappy = categorical, np.isnan(X).any(axis=0)
        present = [values[~np.isnan(values)] for values in X.T]
        present = [values if len(values) else np.zeros(1) for values in present]
        self.low, self.high = np.array([[one.min(), one.max()] for one in present]).T
        self.levels = {at: np.unique(present[at]) for at in np.flatnonzero(categorical)}
        self.design = Design.of(self._columns(X), degree)
        # The column that each term comes from.
        self.owners = np.array([term.column for term in self.design.terms], dtype=int)

        at_low, at_high = self._within_range(np.array([self.low, self.high]))[:, 1:]
        widths = np.append(self.high - self.low, np.zeros(self.gappy.sum()))[self.owners]
        self.slopes = (at_high - at_low) / np.where(widths > 0, widths, np.inf)
        sums, counts = np.zeros((2, len(self.owners)))
        for rows in in_blocks(len(X)):
            known = ~self._by_term(np.isnan(X[rows]))
            sums += np.sum(self._within_range(X[rows])[:, 1:] * known, axis=0)
            counts += known.sum(axis=0)
        self.means = sums / np.maximum(counts, 1)

    def __call__(self, X: Floats) -> Floats:
        X = X.copy()
        for at, levels in self.levels.items():
            X[~np.isin(X[:, at], levels), at] = np.nan  # a new category says as little as a gap
        matrix = self._within_range(X)
        matrix[:, 1:] += self.slopes * self._by_term(X - X.clip(self.low, self.high))
        np.copyto(matrix[:, 1:], self.means, where=self._by_term(np.isnan(X)))
        return matrix

    def _within_range(self, X: Floats) -> Floats:
        return self.design(self._columns(X), slice(None))

    def _columns(self, X: Floats) -> list[Feature]:
        filled = np.where(np.isnan(X), self.low, X.clip(self.low, self.high))
        pairs = zip(filled.T, self.categorical, strict=True)
        columns = [values.astype(int) if is_code else values for values, is_code in pairs]
        return [*columns, *np.isnan(X[:, self.gappy]).T.astype(int)]

    def _by_term(self, by_column: NDArray[Any]) -> NDArray[Any]:
        """Each column's entry repeated for each of its terms. The indicators of gaps get 0."""
        return np.pad(by_column, [(0, 0), (0, self.gappy.sum())])[:, self.owners]


def additive(categorical: Mask, candidates: Sequence[Candidate]) -> Learner:
    """The model of `additive.py`, with a variant for each degree and penalty."""
    degrees = {degree for degree, _ in candidates}

    def learn(X: Floats, y: Floats) -> Predictor:
        terms, (origin, unit) = Terms(X, categorical, max(1, *degrees)), frame_of(y)
        blocks = (np.c_[terms(X[rows]), (y[rows] - origin) / unit] for rows in in_blocks(len(y)))
        r = triangle(blocks)
        paths = {degree: RidgePath.of(r, terms.design.up_to(degree)) for degree in degrees}
        weights = np.zeros((len(terms.design), len(candidates)))
        for own, (degree, penalty) in zip(weights.T, candidates, strict=True):
            found = paths[degree].weights(paths[degree].standardised(penalty))
            own[: len(found)] = found * unit

        def predict(new: Floats) -> Floats:
            return origin + np.vstack([terms(new[rows]) @ weights for rows in in_blocks(len(new))])

        return predict

    return learn


def curve(degree: int, penalty: float, penalise_intercept: bool = False) -> Learner:
    """A polynomial in the only column, which has no gaps. For a new row with one, the mean."""

    def learn(X: Floats, y: Floats) -> Predictor:
        model = fit_polynomial(
            X, y, degree, penalty, penalise_intercept=penalise_intercept, scaled=True
        )
        return lambda new: np.where(np.isnan(new), y.mean(), model(new)[:, None])

    return learn


def trees(categorical: Mask, seed: int) -> Learner:
    """scikit-learn's boosted trees with their usual settings. They take gaps as they are."""

    def learn(X: Floats, y: Floats) -> Predictor:
        from sklearn.ensemble import HistGradientBoostingRegressor

        origin, unit = frame_of(y)  # the trees work in float32
        model = HistGradientBoostingRegressor(categorical_features=categorical, random_state=seed)
        predict = _fitted(model, X, (y - origin) / unit)
        return lambda new: origin + unit * predict(new)

    return learn


def class_trees(categorical: Mask, seed: int) -> Learner:
    def learn(X: Floats, y: Indices) -> Predictor:
        from sklearn.ensemble import HistGradientBoostingClassifier

        model = HistGradientBoostingClassifier(categorical_features=categorical, random_state=seed)
        # On a large table they stop early, by a split that needs two rows of every class.
        if np.unique(y, return_counts=True)[1].min() < 2:
            model.set_params(early_stopping=False)
        return _fitted(model, X, y)

    return learn


def on_logs(learner: Learner) -> Learner:
    """Learn log y, where effects that multiply become effects that add.

    exp(fit) estimates a median, which is below the mean. The factor Σy / Σexp(fit) makes up for it.
    """

    def learn(X: Floats, y: Floats) -> Predictor:
        logs = np.log(y)
        predict = learner(X, logs)
        ceiling = logs.max() + np.ptp(logs) / 4  # exp would magnify a wild answer

        def in_units_of_y(new: Floats) -> Floats:
            return np.asarray(np.exp(np.minimum(predict(new), ceiling)))

        factors = y.sum() / sum(in_units_of_y(X[rows]).sum(axis=0) for rows in in_blocks(len(y)))
        return lambda new: in_units_of_y(new) * factors

    return learn


def for_log_y(learner: Learner, categorical: Mask) -> Learner:
    """Prepare the columns for a fit to log y, where a straight line means exponential growth.

    If y is in proportion to an area, log y is a line in log area. So a positive column with a long
    tail gives way to its logarithm, down to half its least value. Any other is held within the
    range of the training rows.
    """

    def learn(X: Floats, y: Floats) -> Predictor:
        logged = ~categorical & [_is_long_tailed(values) for values in X.T]
        least = np.fmin.reduce(X)
        low = np.where(categorical, -np.inf, np.where(logged, least / 2, least))
        high = np.where(categorical | logged, np.inf, np.fmax.reduce(X))

        def prepared(rows: Floats) -> Floats:
            rows = rows.clip(low, high)
            rows[:, logged] = np.log(rows[:, logged])
            return rows

        predict = learner(prepared(X), y)
        return lambda new: predict(prepared(new))

    return learn


def never_negative(learner: Learner) -> Learner:
    def learn(X: Floats, y: Floats) -> Predictor:
        predict = learner(X, y)
        return lambda new: np.maximum(predict(new), 0)

    return learn


@np.errstate(all="ignore")
def _is_long_tailed(values: Floats) -> bool:
    def skewness(values: Floats) -> float:
        return abs(float(np.mean(((values - values.mean()) / values.std()) ** 3)))

    values = values[~np.isnan(values)]
    return len(values) > 2 and values.min() > 0 and skewness(np.log(values)) < skewness(values)


def _fitted(model: Any, X: Floats, y: NDArray[Any]) -> Predictor:
    empty = np.isnan(X).all(axis=0)  # the trees can't bin such a column
    model.fit(np.where(empty, 0, X), y)
    return lambda new: np.asarray(model.predict(np.where(empty, 0, new)))[:, None]
