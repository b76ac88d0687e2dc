"""The numbers that the models see: a column as it is, or indicators of its categories."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from generator.data.table import MAX_FEATURES, Column
from generator.errors import ReportError
from generator.learning.arrays import Floats

MAX_VALUES = 100_000_000  # rows times terms


@dataclass(frozen=True)
class Term:
    column: int
    feature: str
    is_date: bool = False
    level: str | None = None  # The term is 1 in this category, and else 0.

    @property
    def name(self) -> str:
        return self.feature if self.level is None else f"{self.feature} = {self.level}"


def terms_of(columns: Sequence[Column]) -> list[Term]:
    """A column's first category is its baseline, and has no indicator."""
    terms = []
    for at, column in enumerate(columns):
        if column.kind != "category":
            terms.append(Term(at, column.name, column.kind == "date"))
            continue
        levels = column.levels[1:] or column.levels
        terms += [Term(at, column.name, False, level) for level in levels]
    if len(terms) > MAX_FEATURES or len(terms) * len(columns[0].values) > MAX_VALUES:
        raise ReportError(
            f"With one for each category, there are {len(terms):,} features on "
            f"{len(columns[0].values):,} rows. The limits are {MAX_FEATURES:,} features and "
            f"{MAX_VALUES:,} values. Use fewer columns."
        )
    return terms


def matrix(columns: Sequence[Column], terms: Sequence[Term], rows: NDArray[np.bool_]) -> Floats:
    """(rows, terms)."""
    X = np.empty((np.count_nonzero(rows), len(terms)))
    for at, term in enumerate(terms):
        column = columns[term.column]
        values = column.values[rows]
        if term.level is None:
            X[:, at] = values
        else:
            X[:, at] = values == column.levels.index(term.level)
    return X
