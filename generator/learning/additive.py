"""Fit y = b + Σⱼ fⱼ(xⱼ) to many columns, where fⱼ is a polynomial or a value for each category.

One pass over the data reduces each fold to a small triangle. Every degree, penalty and subset of
columns is then fitted and scored from those triangles alone.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from generator.learning.arrays import Floats, Indices
from generator.learning.design import Design, Feature, frame_of
from generator.learning.precise import refined_coefficients
from generator.learning.ridge import RidgePath
from generator.learning.selection import EPSILON, Sweep, Trial, check_plan, choose, cross_validate
from generator.learning.solver import FEW_ROWS
from generator.learning.triangle import in_blocks, triangle
from generator.learning.uncertainty import Uncertainty


@dataclass(frozen=True, eq=False)
class Additive:
    """A fitted model. Call it on columns like those that it was fitted to."""

    design: Design
    weights: Floats  # on the design matrix
    standardised: Floats  # on the terms scaled to variance 1: what the penalty measures
    least_norm: bool  # whether many weights fit equally well, and these have the least ‖w‖
    uncertainty: Uncertainty | None  # only without a penalty
    refine: Callable[[], Floats] | None  # gives the coefficients their last digits

    @np.errstate(all="ignore")  # far from the data, a value may be beyond float64
    def __call__(self, columns: Sequence[Feature]) -> Floats:
        values = np.empty(len(columns[0]))
        for rows in in_blocks(len(values)):
            values[rows] = self.design(columns, rows) @ self.weights
        return values

    @cached_property
    @np.errstate(all="ignore")
    def coefficients(self) -> Floats:
        """On the raw columns: the intercept, then one for each of the design's terms."""
        return self.refine() if self.refine else self.design.to_raw() @ self.weights

    @cached_property
    def standard_errors(self) -> Floats | None:
        return self.uncertainty.standard_errors(self.design.to_raw()) if self.uncertainty else None

    def effect(self, column: int, values: Feature) -> Floats:
        """fⱼ: what these values of one column add to the prediction, up to a constant."""
        matrix = self.design.of_column(column)([values], slice(None))
        return matrix[:, 1:] @ self.weights[self.design.places(column)]

    def prediction_margins(self, columns: Sequence[Feature]) -> Floats | None:
        """Half the width of each 95% prediction interval."""
        if self.uncertainty is None:
            return None
        return self.uncertainty.prediction_margins(partial(self.design, columns), len(columns[0]))


class Folded:
    """A table, reduced to the triangle of [design matrix | y] for each fold.

    A fold is predicted from all the others, or else from its own rows in `pasts`.
    """

    def __init__(
        self,
        columns: Sequence[Feature],
        y: Floats,
        degree: int,
        folds: Sequence[Indices],
        pasts: Sequence[Indices] = (),
    ) -> None:
        if not pasts:
            check_plan(len(y), [degree], [0], folds)
        self.columns, self.y, self.folds = columns, y, folds
        self.design = Design.of(columns, degree)
        # Like the columns, y is shifted and scaled. Errors stay in this unit until they are shown.
        self.origin, self.unit = frame_of(y)

        def block(rows: Indices) -> Floats:
            matrix = self.design(columns, rows, spare=1)
            matrix[:, -1] = (y[rows] - self.origin) / self.unit
            return matrix

        def reduced(rows: Indices) -> Floats:
            return triangle(block(rows[at]) for at in in_blocks(len(rows)))

        self.parts = [reduced(fold) for fold in folds]
        self.pasts = [reduced(past) for past in pasts]
        self.whole = reduced(np.arange(len(y))) if pasts else triangle(self.parts)
        self._paths: dict[int, list[RidgePath]] = {}

    def sweep(self, degrees: Sequence[int], penalties: Sequence[float]) -> Sweep[Additive]:
        """Fit and cross-validate each pair. Each fold learns its own means and variances."""
        trials, errors = {}, {}
        for degree in degrees:
            whole, paths = RidgePath.of(self.whole, self.design.up_to(degree)), self.paths(degree)
            for penalty in penalties:
                weights = [path.weights(path.standardised(penalty)) for path in paths]
                errors[degree, penalty] = np.array(list(map(_mse, weights, self.parts)))
                model, train_mse = self._fit(whole, degree, penalty)
                cv_mse = self._in_units_of_y(errors[degree, penalty])
                undecided = not penalty and any(path.least_norm for path in paths)
                trials[degree, penalty] = Trial(
                    degree, penalty, model, train_mse, cv_mse, undecided
                )
        best, recommended = choose(errors, self.blur / self.unit)
        return Sweep(list(trials.values()), trials[best], trials[recommended])

    def paths(self, degree: int) -> list[RidgePath]:
        """For each fold, the fits to the rows that it is predicted from."""
        if degree not in self._paths:
            design = self.design.up_to(degree)
            if self.pasts:
                self._paths[degree] = [RidgePath.of(past, design) for past in self.pasts]
            else:
                self._paths[degree] = cross_validate(
                    self.parts, _merge, lambda training, _: RidgePath.of(training, design)
                )
        return self._paths[degree]

    def errors_without_each_column(self, degree: int, penalty: float) -> Floats:
        """Fold errors, with one row for each column that the fit then has to do without."""
        design = self.design.up_to(degree)
        groups = [design.places(column) for column in range(len(self.columns))]
        errors = [
            _mse(path.weights(path.without(groups, penalty)), held_out)
            for path, held_out in zip(self.paths(degree), self.parts, strict=True)
        ]
        return self._in_units_of_y(np.array(errors).T)

    def held_out_predictions(self, degree: int, penalty: float) -> Floats:
        """Each row's y, as predicted by the fit that never saw its fold. NaN if it is in none."""
        design, values = self.design.up_to(degree), np.full_like(self.y, np.nan)
        for path, fold in zip(self.paths(degree), self.folds, strict=True):
            weights = path.weights(path.standardised(penalty)) * self.unit
            for at in in_blocks(len(fold)):
                values[fold[at]] = self.origin + design(self.columns, fold[at]) @ weights
        return values

    def inflation(self) -> Floats:
        """For each column, the largest variance inflation factor of its terms of degree 1."""
        design = self.design.up_to(1)
        factors = np.ones(len(design.centres))
        columns = np.array([term.column for term in design.terms], dtype=int)
        np.maximum.at(factors, columns, RidgePath.of(self.whole, design).inflation())
        return factors

    @property
    def blur(self) -> float:
        """How far rounding alone can move a fitted value. A column's offset adds to it."""
        offsets = float(np.sum(1 + np.abs(self.design.centres) / self.design.scales))
        return float(50 * EPSILON * (abs(self.origin) + self.unit * offsets))

    def _fit(self, path: RidgePath, degree: int, penalty: float) -> tuple[Additive, float]:
        """The fit to all the rows, and its training error."""
        standardised = path.standardised(penalty)
        weights = path.weights(standardised)
        rms = math.sqrt(_mse(weights, self.whole)) * self.unit
        weights *= self.unit
        weights[0] += self.origin
        design, least_norm = self.design.up_to(degree), path.least_norm and not penalty
        uncertainty = refine = None
        if not penalty:
            root, unseen = path.covariance_root()
            uncertainty = Uncertainty.of(root, rms, path.rows, unseen)
            if path.rows <= FEW_ROWS and not least_norm:
                refine = partial(refined_coefficients, design, weights, root, self.columns, self.y)
        model = Additive(design, weights, standardised * self.unit, least_norm, uncertainty, refine)
        return model, rms * rms

    @np.errstate(over="ignore")
    def _in_units_of_y(self, errors: Floats) -> Floats:
        return errors * self.unit * self.unit


def _merge(first: Floats, second: Floats) -> Floats:
    return triangle([np.vstack([first, second])])


@np.errstate(all="ignore")
def _mse(weights: Floats, r: Floats) -> Floats:
    """For each column of weights, on the r[0, 0]² rows that a triangle stands for."""
    misses = ((r[:, : len(weights)] @ weights).T - r[:, -1]) / r[0, 0]
    return np.asarray(np.nan_to_num(np.sum(misses**2, axis=-1), nan=np.inf, posinf=np.inf))
