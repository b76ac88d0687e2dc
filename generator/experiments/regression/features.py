"""The columns that a model predicts from: how they are described, named and encoded."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from generator.data.table import UNSEEN, Column, Columns, label
from generator.errors import ReportError
from generator.experiments._tabular.comparison import power_name
from generator.experiments._tabular.variables import Variable, feature_of
from generator.learning.design import Design, Feature
from generator.text import brief, named


@dataclass(frozen=True, eq=False)
class Categories:
    name: str
    categories: list[str]  # the baseline, then the others in the reader's order
    codes: Feature = field(repr=False)  # for each of the reader's codes, its place in that list

    @classmethod
    def of(cls, column: Column) -> "Categories":
        """The commonest is the baseline, because it is the one that the data knows best."""
        order = list(range(len(column.levels)))
        order.insert(0, order.pop(int(np.bincount(column.values).argmax())))
        names = [named(column.levels[code]) for code in order]
        return cls(label(column.name), names, np.argsort(order).astype(np.uint8))

    @property
    def baseline(self) -> str:
        return self.categories[0]


def described(column: Column, table: Columns) -> Variable | Categories:
    if column.kind != "category":
        return feature_of(column, table)
    if len(column.levels) == table.rows:
        raise ReportError(
            f"'{column.name}' is different in every row, so it identifies rows and can't predict "
            "new ones. Leave it out.",
            table.source.file,
        )
    return Categories.of(column)


def encoded(x: Sequence[Variable | Categories], columns: Sequence[Feature]) -> list[Feature]:
    """The reader's values as a `Design` takes them. A new category counts as the baseline."""
    return [
        np.where(values == UNSEEN, 0, one.codes.take(values, mode="clip"))
        if isinstance(one, Categories)
        else values
        for one, values in zip(x, columns, strict=True)
    ]


def term_names(
    design: Design, x: Sequence[Variable | Categories], origins: Sequence[float] = ()
) -> list[str]:
    """With `origins`, each column's powers are those of its distance from its origin."""
    names = [power_name("", 0)]
    for column, power, category in design.terms:
        one, origin = x[column], origins[column] if origins else 0
        if isinstance(one, Categories):
            names.append(f"{one.name} = {one.categories[category]}")
        elif origin:
            shifted = f"({one.name} {'−' if origin > 0 else '+'} {brief(abs(origin), 15)})"
            names.append(power_name(shifted, power))
        else:
            names.append(power_name(one.name, power))
    return names
