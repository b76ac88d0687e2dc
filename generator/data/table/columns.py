"""What the reader hands back."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from generator.data.table.source import TableFile
from generator.learning.arrays import Floats
from generator.text import named, say

Kind = Literal["number", "date", "category"]
Keys = dict[str, NDArray[np.uint64]]  # For each identifier, its cells' hashes. 0 is a missing one.

MISSING, UNSEEN = -1, -2  # The codes of no category, and of one that training never met.


@dataclass(frozen=True)
class Notation:
    """How a column is written."""

    kind: Kind
    unit: str = ""  # Written with every number, like the $ of $5.
    order: str | None = None  # Of day, month and year.
    is_code: bool = False  # Categories that are written as numbers, so that 1.0 is 1.


@dataclass(frozen=True, eq=False)
class Column:
    heading: str  # As `Header.title` gives it.
    notation: Notation
    values: NDArray[Any]  # Numbers, days since 1970-01-01, or indices into `levels`.
    levels: list[str] = field(default_factory=list)
    marks: dict[str, int] = field(default_factory=dict)  # Missing values, by how they are written.

    @property
    def kind(self) -> Kind:
        return self.notation.kind

    @property
    def name(self) -> str:
        unit = self.notation.unit
        return (
            f"{self.heading} ({unit})" if unit and f"({unit})" not in self.heading else self.heading
        )

    @property
    def present(self) -> NDArray[np.bool_]:
        found = self.values != MISSING if self.kind == "category" else ~np.isnan(self.values)
        return np.asarray(found)


@dataclass(frozen=True, eq=False)
class Columns:
    """The rows that have a value in every column asked for. A column to predict comes last."""

    source: TableFile
    columns: list[Column]
    complete: NDArray[np.bool_]  # Which of the file's rows those are.
    incomplete: list[Column]  # The same columns, on the other rows.
    lines: NDArray[np.uint32]  # The number of each of the file's rows, as messages give it.
    keys: Keys  # On each of the file's rows too. The `group`, or identifiers that repeat.
    unused: dict[str, str]  # The columns that were passed over, and why.
    notes: list[str]  # What else was skipped or assumed, in sentences.
    decimal: str | None  # None if no number has a decimal mark.
    width: int  # How many columns the file has.
    answer: str  # The heading for predictions: the last column's, as the file spells it.

    @property
    def rows(self) -> int:
        return len(self.target.values)

    @property
    def left_out(self) -> int:
        return len(self.complete) - self.rows

    @property
    def features(self) -> list[Column]:
        return self.columns[:-1]

    @property
    def target(self) -> Column:
        return self.columns[-1]

    @property
    def has_gaps(self) -> bool:
        """Whether a feature lacks a value, as it can only in a table read with `gaps`."""
        return not all(column.present.all() for column in self.features)

    @property
    def is_curve(self) -> bool:
        """Whether the only feature holds numbers or dates."""
        return len(self.features) == 1 and self.features[0].kind != "category"

    @property
    def names(self) -> list[str]:
        """The names of `numbers`."""
        return [column.name for column in self._numeric]

    @property
    def numbers(self) -> list[Floats]:
        return [column.values for column in self._numeric]

    @property
    def is_date(self) -> list[bool]:
        """For each of `numbers`."""
        return [column.kind == "date" for column in self._numeric]

    @property
    def labels(self) -> list[NDArray[np.str_]]:
        """The categories spelt out in every row, which suits small tables only."""
        return [np.array(one.levels)[one.values] for one in self.columns if one.kind == "category"]

    @property
    def _numeric(self) -> list[Column]:
        return [column for column in self.columns if column.kind != "category"]


@dataclass(frozen=True, eq=False)
class Inputs:
    """Rows to predict for. A missing number is NaN, and a missing category is `MISSING`."""

    features: list[Column]
    complete: NDArray[np.bool_]  # The rows with no missing value.
    identifier: str | None  # The name of the column that tells the rows apart.
    identifiers: Any  # Its cells as written, in a Polars series.
    keys: Keys  # Those of the fitted table's that this file has.
    notes: list[str]

    @property
    def rows(self) -> int:
        return len(self.complete)


def unnamed(index: int) -> str:
    return f"column {index + 1}"


def position_in(name: str) -> int | None:
    """The index that `unnamed` made this name from."""
    return int(match[1]) - 1 if (match := re.fullmatch(r"column ([1-9]\d*)", name)) else None


def label(name: str) -> str:
    """A column's name, marked so that a page can translate it."""
    index = position_in(name)
    return named(name) if index is None else say("column {}", index + 1)
