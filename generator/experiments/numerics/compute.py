"""Run each method at each degree, and count its correct digits."""

from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from generator.data.sources import SOURCES, SourceName
from generator.data.streams import stream
from generator.learning.arrays import Floats
from generator.learning.basis import leja_points
from generator.learning.bias_variance import Curve
from generator.learning.normal_equation import design_matrix, solve_or_nan
from generator.learning.polynomial import fit_polynomial
from generator.learning.reference import DIGITS, ReferenceFit, correct_digits, reference_fits
from generator.params import MAX_DEGREE, Positive, Settings

Answer = tuple[Floats, Curve]  # the coefficients, and the method's own way to predict


class Params(Settings, frozen=True):
    source: SourceName = "sine"
    size: Annotated[int, Meta(ge=2, le=500)] = 15
    degree: Annotated[int, Meta(ge=1, le=MAX_DEGREE)] = 14
    shuffles: Annotated[int, Meta(ge=1, le=2000)] = 200
    published_mse: Positive | None = None

    def __post_init__(self) -> None:
        if self.degree >= self.size:
            raise ValueError(f"degree {self.degree} needs a size of {self.degree + 1} or more")


@dataclass(frozen=True)
class Method:
    """One value for each degree."""

    train_mse: list[float]
    fitted_digits: list[float]
    coefficient_digits: list[float]
    curve: Floats = field(repr=False)  # at the highest degree, on the grid


@dataclass(frozen=True)
class Shuffled:
    """The normal equation's training error at the highest degree, for other orders of the rows."""

    train_mse: Floats = field(repr=False)
    lowest: float
    median: float
    highest: float
    singular: int  # orders for which NumPy refused to invert


@dataclass(frozen=True)
class Result:
    datasets: dict[str, dict[str, Floats]]
    degrees: list[int]
    reference_digits: int
    exact_mse: list[float]
    condition: list[float]
    gram_condition: list[float]
    leja_condition: list[float]
    centred_condition: float  # of X at the highest degree, once x is moved onto [−1, 1]
    methods: dict[str, Method]
    scikit_learn_cutoff: float
    scikit_learn_ranks: list[int]
    shuffled: Shuffled
    published_mse: float | None = field(repr=False)
    grid: Floats = field(repr=False)

    @property
    def first_truncated_degree(self) -> int | None:
        """Where scikit-learn starts to drop singular values."""
        pairs = zip(self.degrees, self.scikit_learn_ranks, strict=True)
        return next((degree for degree, rank in pairs if rank < degree), None)

    @property
    def first_hopeless_degree(self) -> int | None:
        """Where the condition number of XᵀX uses up all the digits of float64."""
        pairs = zip(self.degrees, self.gram_condition, strict=True)
        return next((degree for degree, condition in pairs if condition > 1e16), None)


def run(params: Params, seed: int) -> Result:
    from sklearn.linear_model import LinearRegression  # slow to load

    source, degrees = SOURCES[params.source], list(range(1, params.degree + 1))
    (x, y), grid = source.draw(params.size, seed), source.grid(281)
    centred = np.linspace(-1, 1, params.size)
    _, *truths = reference_fits(x, y, params.degree)
    models = [LinearRegression().fit(design_matrix(x, d)[:, 1:], y) for d in degrees]
    ours = [fit_polynomial(x, y, d) for d in degrees]
    fits: dict[str, list[Answer]] = {
        "normal_equation": [_in_powers(solve_or_nan(design_matrix(x, d), y)) for d in degrees],
        "lstsq": [
            _in_powers(np.linalg.lstsq(design_matrix(x, d), y, rcond=None)[0]) for d in degrees
        ],
        "scikit_learn": [_in_powers(np.r_[model.intercept_, model.coef_]) for model in models],
        "ours": [(fit.coefficients, fit) for fit in ours],
    }
    return Result(
        datasets={f"{source.name}-{params.size}": {"x": x, "y": y}},
        degrees=degrees,
        reference_digits=DIGITS,
        exact_mse=[truth.train_mse for truth in truths],
        condition=[truth.condition for truth in truths],
        gram_condition=[truth.condition**2 for truth in truths],
        leja_condition=[float(np.linalg.cond(leja_points(x, d)[2])) for d in degrees],
        centred_condition=float(np.linalg.cond(design_matrix(centred, params.degree))),
        methods={name: _judge(found, truths, x, y, grid) for name, found in fits.items()},
        scikit_learn_cutoff=getattr(models[0], "tol", np.finfo(float).eps),  # LAPACK's, if none
        scikit_learn_ranks=[int(model.rank_) for model in models],
        shuffled=_shuffle_rows(design_matrix(x, params.degree), y, params.shuffles, seed),
        published_mse=params.published_mse,
        grid=grid,
    )


def _in_powers(w: NDArray[np.floating]) -> Answer:
    return w.astype(float), lambda x: design_matrix(x, len(w) - 1) @ w


def _judge(
    fits: list[Answer], truths: list[ReferenceFit], x: Floats, y: Floats, grid: Floats
) -> Method:
    weights, curves = zip(*fits, strict=True)
    fitted = [curve(x) for curve in curves]
    return Method(
        train_mse=[float(np.mean((values - y) ** 2)) for values in fitted],
        fitted_digits=list(map(correct_digits, fitted, [t.fitted for t in truths])),
        coefficient_digits=list(map(correct_digits, weights, [t.coefficients for t in truths])),
        curve=curves[-1](grid),
    )


def _shuffle_rows(X: Floats, y: Floats, count: int, seed: int) -> Shuffled:
    rng = stream(seed, "row-orders")
    orders = [np.arange(len(y)), *(rng.permutation(len(y)) for _ in range(count - 1))]
    weights = [solve_or_nan(X[order], y[order]) for order in orders]
    errors = np.array([np.mean((X @ w - y) ** 2) for w in weights])
    solved = errors[~np.isnan(errors)]
    lowest, median, highest = np.quantile(solved, [0, 0.5, 1]) if len(solved) else [np.nan] * 3
    return Shuffled(solved, float(lowest), float(median), float(highest), count - len(solved))
