"""Coefficients that still give the fitted values once they are rounded for a table."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from generator.experiments._tabular.comparison import Estimate, estimates_of, fewest_digits
from generator.experiments._tabular.variables import Variable
from generator.experiments.regression.features import Categories, term_names
from generator.experiments.regression.result import AdditiveFit
from generator.learning.design import Design, Feature

CHECKED_ROWS = 1000
ALL_DIGITS = range(4, 18)


@np.errstate(all="ignore")  # a raw power may be beyond float64
def printed(
    fit: AdditiveFit,
    estimates: list[Estimate],
    x: Sequence[Variable | Categories],
    columns: Sequence[Feature],
) -> tuple[list[Estimate], int]:
    """The estimates to show, and their digits.

    Powers of a year cancel one another, and then no readable number of digits is enough. The same
    fit is then written in powers of the year less a round number near it.
    """
    sample = [values[:: 1 + len(values) // CHECKED_ROWS] for values in columns]
    model, units = fit.model, np.ones(len(x))
    digits_for = partial(fewest_digits, fitted=model(sample), rmse=math.sqrt(fit.train_mse))

    raw = Design(model.design.terms, np.zeros(len(x)), units)(sample, slice(None))
    digits = digits_for(fit.coefficients, raw.dot)
    if digits:
        return estimates, digits

    origins = np.array([_origin(one) for one in x])
    shifted = Design(model.design.terms, origins, units)(sample, slice(None))
    combinations = model.design.to_raw(origins)
    coefficients = combinations @ model.weights
    errors = fit.uncertainty.standard_errors(combinations) if fit.uncertainty else None
    names = term_names(model.design, x, origins.tolist())
    digits = digits_for(coefficients, shifted.dot, choices=ALL_DIGITS) or ALL_DIGITS[-1]
    return estimates_of(names, coefficients, errors, fit.uncertainty), digits


def _origin(column: Variable | Categories) -> float:
    """A round number near the middle of a column that lies far from zero, or else zero."""
    if isinstance(column, Categories) or column.size() < 2 * (column.high - column.low):
        return 0.0
    place = math.floor(math.log10((column.high - column.low) / 2))
    return round((column.low + column.high) / 2, -place)
