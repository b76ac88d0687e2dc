"""`fitbook fit --predict FILE --out FILE`: write the answers, and say how far to trust them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import click
import numpy as np

from generator.commands.terminal import print_table, print_text
from generator.data.table import UNSEEN, Columns, Inputs, write_predictions
from generator.data.table.description import counted, some
from generator.exhibits import Cell, Column, Table
from generator.experiments._tabular.prediction import TREES, Answers, Choice
from generator.project.results import plain, to_json
from generator.text import percent

FEWEST_COMPLETE = 20


@dataclass(frozen=True)
class Request:
    """`--predict FILE --out FILE`."""

    file: Path
    out: Path
    bare: bool  # whether to write nothing but the identifier and the answer


@dataclass(frozen=True)
class Written:
    """What was written, as `--json` gives it under "predicted"."""

    file: str
    rows: int
    columns: list[str]
    choice: Choice | None
    with_gaps: int
    missing: dict[str, int]  # rows, by column
    extrapolating: int
    new_categories: dict[str, int]  # rows, by column
    notes: list[str]
    is_class: bool = field(repr=False)
    empty: int = 0  # always, but earlier versions' readers of the JSON look for it


def are_too_gappy(table: Columns) -> bool:
    """Whether too few rows are complete to explain the table. The predictors can still learn."""
    complete = np.logical_and.reduce([column.present for column in table.features])
    return bool(complete.sum() < min(FEWEST_COMPLETE, table.rows / 2))


def write_answers(request: Request, table: Columns, inputs: Inputs, answers: Answers) -> Written:
    is_class = table.target.kind == "category"
    unseen = {one.name: one.values == UNSEEN for one in inputs.features if one.kind == "category"}
    details = dict(answers.details)
    if unseen and not is_class:
        details["new_category"] = np.logical_or.reduce(list(unseen.values()))
    columns = {table.answer: answers.y}
    if not request.bare:
        taken = (table.answer, inputs.identifier)
        columns |= {f"{name}_" if name in taken else name: details[name] for name in details}
    write_predictions(request.out, inputs, columns)
    return Written(
        file=str(request.out),
        rows=inputs.rows,
        columns=[*filter(None, [inputs.identifier]), *columns],
        choice=answers.choice,
        with_gaps=int(np.sum(~inputs.complete)),
        missing={one.name: sum(one.marks.values()) for one in inputs.features if one.marks},
        extrapolating=int(np.sum(details.get("extrapolates", 0))),
        new_categories={name: int(rows.sum()) for name, rows in unseen.items() if rows.any()},
        notes=inputs.notes,
        is_class=is_class,
    )


def print_without_fit(written: Written, as_json: bool) -> None:
    if as_json:
        click.echo(to_json({"predicted": plain(written)}), nl=False)
        return
    print_text("Nearly every row has a missing value, so too few are left to explain the table.")
    print_summary(written)


def print_summary(written: Written) -> None:
    if choice := written.choice:
        print_text(
            f"\nTo predict, these were cross-validated on {counted(choice.rows, 'row')}, "
            f"in {choice.folds} folds.\n"
        )
        print_table(_rivals_table(choice, written.is_class))
        print_text(f"\n{_verdict(choice, written.is_class)}")
    print_text("\n".join(["", *_on_rows(written)]))


def _rivals_table(choice: Choice, is_class: bool) -> Table:
    score = Column("Root mean squared error", digits=4, in_full=True)
    if is_class:
        score = Column("Accuracy", percent=True, decimals=1)
    rows: list[list[Cell]] = [
        [name, 1 - error if is_class else error, "chosen" if name == choice.winner else ""]
        for name, error in choice.errors.items()
    ]
    return Table(["Predictor", score, "Verdict"], rows, choice.split.reason)


def _verdict(choice: Choice, is_class: bool) -> str:
    others = {name: error for name, error in choice.errors.items() if name != choice.winner}
    second = min(others, key=lambda name: others[name])
    own, theirs = choice.errors[choice.winner], others[second]
    if own == theirs:
        margin = "as large as"
    else:
        share = percent(abs(own - theirs) / (theirs or own), 1)
        margin = f"{share} {'below' if own < theirs else 'above'}"
    errors = "share of wrong answers" if is_class else "error"
    text = f"Predicting with {choice.winner}, whose {errors} is {margin} that of {second}."
    if own >= theirs and choice.winner.startswith(TREES):
        by = "clearly" if choice.split.method == "forecast" else "by a standard error"
        return f"{text}\nTrees are kept unless they are beaten {by}."
    return text if choice.is_clear else f"{text}\nSo small a lead may be luck."


def _on_rows(written: Written) -> Iterator[str]:
    columns = ", ".join(written.columns)
    yield f"Wrote {counted(written.rows, 'row')} to {written.file}: {columns}."
    yield from written.notes
    if count := written.with_gaps:
        missing = some([f"{name} ({rows:,})" for name, rows in written.missing.items()])
        yield f"Predicted despite a missing value: {counted(count, 'row')}, lacking {missing}."
    if count := written.extrapolating:
        yield f"Extrapolating beyond the data, so not to be relied on: {counted(count, 'row')}."
    for name, count in written.new_categories.items():
        yield f"With a category of {name} that the table never had: {counted(count, 'row')}."
