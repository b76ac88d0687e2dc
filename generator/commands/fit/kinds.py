"""Which kind of experiment fits a table. `fit` and `add` both ask here, so they always agree."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

import click

from generator.data.table import Columns, TableFile, read_columns, read_table
from generator.project.settings import convert

Kind = Literal["polynomial", "regression", "classification"]


@dataclass(frozen=True)
class Question:
    """What to predict from what. With neither `y` nor `label`, the file has two columns."""

    source: TableFile
    y: str | None
    label: str | None  # the column of classes
    x: Sequence[str]
    ignore: Sequence[str]

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> Self:
        """From the `table_options` of a command, and its `file`."""
        reading = {key: options[key] for key in TableFile.__struct_fields__ if key in options}
        y, label, ignore = options.get("y"), options.get("label"), options.get("ignore", ())
        x = [*options.get("x", ()), *options.get("features", ())]
        if y is not None and label is not None:
            raise click.UsageError("Name the column to predict with --class or --y, not both.")
        if y is None and label is None and (len(x) > 1 or ignore or reading.get("categories")):
            raise click.UsageError("Name the column to predict, with --y or --class.")
        return cls(convert(reading, TableFile), y, label, x, ignore)

    def read(self, gaps: bool = False) -> Columns:
        """With `gaps`, a row is kept even if a feature is missing there."""
        classes = self.label is not None
        target = self.label if classes else self.y
        if target is None:
            return read_columns(self.source, [self.x[0] if self.x else None, None])
        return read_table(self.source, target, self.x, self.ignore, classes=classes, gaps=gaps)


def kind_of(table: Columns) -> Kind:
    if table.target.kind == "category":
        return "classification"
    return "polynomial" if table.is_curve else "regression"
