"""A column of numbers or dates, as the results describe it."""

import math
from dataclasses import dataclass

import numpy as np

from generator.data.table import Column, Columns, label
from generator.errors import ReportError
from generator.learning.arrays import Floats

Y_SIZES = 1e-140, 1e140  # beyond these, float64 can't hold a squared error
ROUNDING = 1e-10  # of the size of y: smaller misses hold no pattern worth looking for


@dataclass(frozen=True)
class Variable:
    name: str
    is_date: bool  # if so, its values are days since 1970-01-01
    low: float
    high: float

    @classmethod
    def of(cls, column: Column) -> "Variable":
        low, high = float(column.values.min()), float(column.values.max())
        return cls(label(column.name), column.kind == "date", low, high)

    def size(self) -> float:
        """How far it ever is from zero."""
        return max(abs(self.low), abs(self.high))

    def beyond(self, values: Floats) -> Floats:
        """How far each value lies outside the column's range. It is negative within it."""
        return np.maximum(values - self.high, self.low - values)

    def is_rounding(self, mse: float) -> bool:
        """Whether a fit to this column misses by no more than rounding could explain."""
        return not math.sqrt(mse) > ROUNDING * self.size()

    def digits(self) -> int:
        """How many significant digits tell its values apart, with plenty to spare."""
        spread = self.high - self.low
        return min(15, 7 + round(math.log10(self.size() / spread))) if spread else 15


def check_rows(table: Columns, choosing: bool) -> None:
    """Choosing a degree needs two rows to fit a line, and one more to test it."""
    task, needed = ("Choosing a degree", 3) if choosing else ("Cross-validation", 2)
    if table.rows < needed:
        need = f"{task} needs at least {needed} rows with no missing value"
        raise ReportError(f"{need}, and this file has {table.rows}.", table.source.file)


def target_of(table: Columns) -> Variable:
    y, name = Variable.of(table.target), table.target.name
    if y.is_date:
        problem = f"'{name}' holds dates, and only x may. Choose another y."
    elif y.size() and not Y_SIZES[0] < y.size() < Y_SIZES[1]:
        problem = (
            f"'{name}' reaches {y.size():.3g}, whose square float64 can't hold. Change its units."
        )
    else:
        return y
    raise ReportError(problem, table.source.file)


def feature_of(column: Column, table: Columns) -> Variable:
    x = Variable.of(column)
    if 0 < x.high - x.low < 1e-300 or x.size() > 1e300:
        problem = f"'{column.name}' is at the limits of float64. Change its units."
        raise ReportError(problem, table.source.file)
    return x
