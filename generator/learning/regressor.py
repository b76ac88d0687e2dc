"""The polynomial model as a scikit-learn estimator."""

from typing import Self

from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from generator.learning.arrays import Floats
from generator.learning.estimators import validate_data
from generator.learning.polynomial import fit_polynomial


class PolynomialRegressor(MultiOutputMixin, RegressorMixin, BaseEstimator):
    """Minimise ‖Xw − y‖² + penalty · ‖w‖², where X holds 1 and powers 1 to `degree` of each column.

    The parameters are those of `fit_polynomial`. After `fit`, `polynomial_` is the fitted
    `Polynomial`, and `intercept_` and `coef_` are its coefficients on the raw columns.
    """

    def __init__(
        self,
        degree: int = 1,
        penalty: float = 0.0,
        *,
        penalise_intercept: bool = False,
        scaled: bool = False,
    ) -> None:
        self.degree = degree
        self.penalty = penalty
        self.penalise_intercept = penalise_intercept
        self.scaled = scaled

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        X, y = validate_data(self, X, y, y_numeric=True, multi_output=True)
        self.polynomial_ = fit_polynomial(X, y, **self.get_params())
        return self

    def predict(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return self.polynomial_(validate_data(self, X, reset=False))

    @property
    def intercept_(self) -> float | Floats:
        intercept: float | Floats = self.polynomial_.coefficients[0]
        return intercept

    @property
    def coef_(self) -> Floats:
        return self.polynomial_.coefficients[1:].T
