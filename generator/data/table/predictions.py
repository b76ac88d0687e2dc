"""A file of rows to predict for, and the file of answers that matches it row for row."""

import math
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import polars as pl
from msgspec.structs import replace
from numpy.typing import ArrayLike

from generator.data.table import kinds
from generator.data.table.body import Body
from generator.data.table.columns import UNSEEN, Column, Columns, Inputs, position_in
from generator.data.table.reading import Reading, Request, recoded
from generator.data.table.selection import IGNORED
from generator.errors import ReportError


def read_inputs(file: Path, like: Columns) -> Inputs:
    body = _open(file, like)
    places = [_find(body, column, like) for column in like.features]
    samples = body.sample(places)
    requests = [
        Request(at, column.notation, samples[at], most_levels=math.inf)
        for at, column in zip(places, like.features, strict=True)
    ]
    shared = [at for at in body.header.used if body.header.title(at) in like.keys]
    reading = Reading(body, requests, shared, like.decimal)
    columns = reading.columns().values()
    features = [
        recoded(new, old.levels, UNSEEN) if old.kind == "category" else new
        for new, old in zip(columns, like.features, strict=True)
    ]
    if not len(features[0].values):
        raise ReportError("There are no rows to predict for.")
    complete = np.logical_and.reduce([column.present for column in features])
    index, name, cells = _identifier(body, like, places), None, None
    if index is not None:
        name = body.header.names[index]
        cells = pl.concat(batch[str(index)] for batch in body.batches([index]))
    return Inputs(features, complete, name, cells, reading.keys(shared), list(body.notes.values()))


def write(file: Path, inputs: Inputs, columns: Mapping[str, ArrayLike]) -> None:
    series = [pl.Series(name, np.asarray(values)) for name, values in columns.items()]
    if inputs.identifier is not None:
        series.insert(0, inputs.identifiers.replace("", None).alias(inputs.identifier))
    with file.open("wb") as stream:
        pl.DataFrame(series).write_csv(stream)


def _open(file: Path, like: Columns) -> Body:
    names = [one.heading for one in like.features if position_in(one.heading) is None]
    source = replace(like.source, file=file, header=bool(names) or like.source.header)
    if all(position_in(column.heading) is not None for column in like.columns):
        source = replace(source, header=False)
    try:
        return Body(source, names, keep_empty=True)
    except ReportError:
        if source.sheet is None:
            raise
        return Body(replace(source, sheet=None), names, keep_empty=True)


def _find(body: Body, column: Column, like: Columns) -> int:
    """By name. Without names, by position, allowing for the absence of the column to predict."""
    position, target = position_in(column.heading), position_in(like.target.heading)
    if position is None or target is None or any(body.header.names):
        if column.heading.isdecimal() and column.heading not in body.header.names:
            raise ReportError(f"There is no column '{column.heading}'.")
        return body.header.find(column.heading)
    if body.width not in (like.width, like.width - 1):
        raise ReportError(
            f"This file has {body.width} columns and no header. It needs the same {like.width} "
            "as the file that was fitted, with or without the one to predict."
        )
    lacks_target = body.width < like.width
    return position - 1 if lacks_target and position > target else position


def _identifier(body: Body, like: Columns, features: list[int]) -> int | None:
    """The column that is named like an identifier, or else was taken for one or ignored."""
    header = body.header
    others = [at for at in header.used if at not in features and any(header.names)]
    others = [at for at in others if header.names[at] != like.answer]
    named = [at for at in others if kinds.names_an_identifier(header.names[at])]
    named.sort(key=lambda at: not header.names[at])  # a column with no name comes last
    for reason in (kinds.AN_IDENTIFIER, IGNORED):
        named += [at for at in others if like.unused.get(header.title(at)) == reason]
    return named[0] if named else None
