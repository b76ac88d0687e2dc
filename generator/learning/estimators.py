"""scikit-learn's check of an estimator's inputs, which was a method until version 1.6."""

from typing import Any

from sklearn.base import BaseEstimator
from sklearn.utils import validation

validate_data: Any = getattr(validation, "validate_data", None) or BaseEstimator._validate_data
