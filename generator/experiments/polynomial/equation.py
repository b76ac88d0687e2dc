"""A fit as text that gives the fitted values when it is copied as printed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.polynomial.polynomial import polyval, polyvander

from generator.experiments._tabular.comparison import (
    READABLE_DIGITS,
    fewest_digits,
    power_name,
    rounded,
)
from generator.learning.arrays import Floats
from generator.learning.polynomial import Polynomial
from generator.text import brief, say

DIGITS = 10  # counted from the size of the curve's rise and fall


@dataclass(frozen=True)
class Equation:
    """One line to read, and two in the arithmetic that Python, R, MATLAB and JavaScript share.

    Powers of the raw x may not do: for years or Unix times their terms cancel, and no number of
    printed digits is enough. And languages disagree on how to write a power, so terms are nested.
    """

    plain: str | None  # "weight = −96.6 + 0.938·height", if so few digits can give the fit
    t: str  # "t = (x - 2010)/10"
    y: str  # "y = 3 + t*(0.5 + t*100)"
    quotes_rows: bool = field(repr=False)  # Newton's form is written with some of the data's x
    digits: int = field(repr=False)  # of the coefficients in `plain`, or 0

    def without_rows(self) -> "Equation":
        if not self.quotes_rows:
            return self
        why = say("The equation quotes values of x from the file, so it is not published.")
        how = say("To see it, run fitbook fit on the file, or set publish = true under [data].")
        return replace(self, t=f"# {why}", y=f"# {how}", quotes_rows=False)


def equation_of(model: Polynomial, x: Floats, rmse: float, x_name: str, y_name: str) -> Equation:
    sample = np.r_[x.min(), x[:: 1 + len(x) // 1000], x.max()]
    plain, digits = _plain(model, sample, rmse, x_name)
    return Equation(plain and f"{y_name} = {plain}", *_as_code(model, sample), digits)


@np.errstate(all="ignore")  # a raw coefficient may be beyond float64
def _plain(model: Polynomial, sample: Floats, rmse: float, name: str) -> tuple[str | None, int]:
    fitted = model(sample)
    reaches = np.abs(model.coefficients) * np.abs(sample).max() ** np.arange(model.degree + 1)
    # In an exact fit, a term that the data lacks comes out as rounding error, not as 0.
    coefficients = np.where(reaches < np.abs(fitted).max() / 1e13, 0, model.coefficients)
    digits = fewest_digits(coefficients, polyvander(sample, model.degree).dot, fitted, rmse)
    if digits is None:
        return None, 0
    values = rounded(coefficients, digits).tolist()
    terms = [_term(value, name, power) for power, value in enumerate(values) if value]
    return " + ".join(terms).replace(" + −", " − ") or "0", digits


def _term(coefficient: float, name: str, power: int) -> str:
    text = brief(coefficient, READABLE_DIGITS[-1])
    return f"{text}·{power_name(name, power)}" if power else text


def _as_code(model: Polynomial, sample: Floats) -> tuple[str, str, bool]:
    fitted = model(sample)
    spread = float(max(np.ptp(fitted), np.abs(fitted).max() / 1e4)) or 1.0

    centre, half_width = _rounded([model.centre, model.half_width], model.half_width / 1000)
    coefficients = _rounded(model.scaled_coefficients.tolist(), spread)
    gap = np.abs(polyval((sample - centre) / half_width, coefficients) - fitted).max()
    if gap <= spread * 10.0 ** (2 - DIGITS):
        t = f"t = {_shifted('x', centre)}/{_text(half_width)}"
        return t, f"y = {_nested(coefficients, ['t'] * model.degree)}", False

    # Where the points bunch, even the powers of t cancel. The solver's own basis never does.
    basis, weights = model.solution.basis, model.solution.weights
    steps = zip(basis.nodes[:, 0].tolist(), basis.scales[:, 0].tolist(), strict=True)
    factors = [f"{_shifted('t', node)}/{_text(scale)}" for node, scale in steps]
    return "t = x", f"y = {_nested(weights.tolist(), factors)}", True


def _rounded(values: Sequence[float], size: float) -> list[float]:
    """All to the same decimal place, so that 99.99999999999997 is 100 and 3e-15 beside it is 0."""
    return [round(value, DIGITS - math.floor(math.log10(size))) for value in values]


def _nested(weights: Sequence[float], factors: Sequence[str]) -> str:
    """w₀ + f₀*(w₁ + f₁*(…))"""
    text = _text(weights[-1])
    for weight, factor in zip(weights[-2::-1], factors[::-1], strict=True):
        inner = text if text[0].isdigit() and " " not in text else f"({text})"
        text = f"{_text(weight)} + {factor}*{inner}"
    return text


def _shifted(name: str, origin: float) -> str:
    return f"({name} {'-' if origin > 0 else '+'} {_text(abs(origin))})" if origin else name


def _text(value: float) -> str:
    return repr(value + 0.0).removesuffix(".0")  # adding 0.0 turns −0.0 into 0.0
