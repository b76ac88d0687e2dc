"""`fitbook fit --predict FILE --out FILE`: write a model's answers, and say what to distrust."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from generator.data.table import UNSEEN, Columns, Inputs, write_predictions
from generator.data.table.description import counted, some


@dataclass(frozen=True)
class Request:
    file: Path
    out: Path
    bare: bool  # whether to write nothing but the identifier and the answer


@dataclass(frozen=True)
class Written:
    file: str
    rows: int
    columns: list[str]
    empty: int
    missing: dict[str, int]  # rows, by column
    extrapolating: int
    new_categories: dict[str, int]  # rows, by column
    notes: list[str]


def write_answers(
    request: Request,
    table: Columns,
    inputs: Inputs,
    answers: NDArray[Any],
    details: Mapping[str, NDArray[Any]],
) -> Written:
    """`answers`, and each column of `details`, have a value for every complete row."""
    columns = {table.answer: answers}
    if not request.bare:
        taken = (table.answer, inputs.identifier)
        columns |= {f"{name}_" if name in taken else name: details[name] for name in details}
    write_predictions(request.out, inputs, columns)
    unseen = unseen_categories(inputs)
    return Written(
        file=str(request.out),
        rows=inputs.rows,
        columns=[*filter(None, [inputs.identifier]), *columns],
        empty=inputs.rows - len(answers),
        missing={one.name: sum(one.marks.values()) for one in inputs.features if one.marks},
        extrapolating=int(np.sum(details.get("extrapolates", 0))),
        new_categories={name: int(rows.sum()) for name, rows in unseen.items() if rows.any()},
        notes=inputs.notes,
    )


def unseen_categories(inputs: Inputs) -> dict[str, NDArray[np.bool_]]:
    """For each column of text, which complete rows have a category that the model never met."""
    return {
        feature.name: feature.values[inputs.complete] == UNSEEN
        for feature in inputs.features
        if feature.kind == "category"
    }


def summary(written: Written) -> Iterator[str]:
    columns = ", ".join(written.columns)
    yield f"Wrote {counted(written.rows, 'row')} to {written.file}: {columns}."
    yield from written.notes
    if count := written.empty:
        missing = [f"{name} ({rows:,})" for name, rows in written.missing.items()]
        yield f"Left {counted(count, 'row')} empty for a missing value: {some(missing)}."
        yield "For an answer in every row, fill those cells in, or --ignore their columns."
    if count := written.extrapolating:
        yield f"Extrapolating beyond the data, so not to be relied on: {counted(count, 'row')}."
    for name, count in written.new_categories.items():
        yield f"With a new category of {name}, taken as the commonest: {counted(count, 'row')}."
