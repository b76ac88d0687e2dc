"""The columns that were read, and no others, as a plain CSV file that reads back the same."""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from generator.data.table.columns import MISSING, Column, Columns
from generator.data.table.kinds import names_a_group
from generator.data.table.notation import MICROSECONDS_A_DAY
from generator.data.table.source import MAX_NAME


def write(table: Columns, file: Path) -> tuple[list[str], dict[str, Any]]:
    source, names = table.source, _distinct_names(table.columns)
    # The rows that were left out go back in their places, so that they are counted again.
    places = np.argsort(np.argsort(~table.complete, kind="stable"))
    frame = pl.DataFrame(
        _plain(pl.concat([_cells(kept), _cells(rest)]).gather(places), kept).alias(name)
        for name, kept, rest in zip(names, table.columns, table.incomplete, strict=True)
    )
    groups = _groups(table, names)
    frame = frame.with_columns(groups)
    words = [*names, *(level for column in table.columns for level in column.levels)]
    with file.open("wb") as stream:
        frame.write_csv(
            stream,
            include_bom=not "".join(words).isascii(),  # for Excel
            null_value=next((mark for mark in source.marks if mark and "," not in mark), ""),
            datetime_format="%Y-%m-%d %H:%M:%S%.f",
        )
    settings: dict[str, Any] = {"file": file.name}
    if source.missing is not None:
        settings["missing"] = list(source.missing)
    if any(name.isdecimal() for name in names):
        settings["header"] = True
    pairs = zip(names, table.columns, strict=True)
    if coded := [name for name, column in pairs if column.notation.is_code]:
        settings["categories"] = coded
    if source.group is not None:
        settings["group"] = next(iter(table.keys), "")
    if table.unused:
        settings["omitted"] = table.unused
    return names, settings


def _groups(table: Columns, taken: list[str]) -> list[pl.Series]:
    """Each identifier that repeats, as serial numbers: they keep the groups and name nobody."""
    columns = []
    for name, hashes in table.keys.items():
        if name not in taken:
            _, first, inverse = np.unique(hashes, return_index=True, return_inverse=True)
            numbers = pl.Series(first[inverse]).set(pl.Series(hashes == 0), None).rank("dense")
            is_known = table.source.group or names_a_group(name)
            columns.append(numbers.alias(name if is_known else f"{name} id"))
    return columns


def _distinct_names(columns: list[Column]) -> list[str]:
    names: list[str] = []
    for number, column in enumerate(columns, 1):
        name = column.name[:MAX_NAME]
        names.append(f"{name[: MAX_NAME - 10]} ({number})" if name in names else name)
    return names


def _cells(column: Column) -> pl.Series:
    if column.kind != "category":
        return pl.Series(column.values, nan_to_null=True)
    codes = pl.Series(column.values).replace(MISSING, None)
    return pl.Series(column.levels, dtype=pl.String).gather(codes)


def _plain(cells: pl.Series, column: Column) -> pl.Series:
    """Dates as dates, and whole numbers without a point."""
    if column.kind == "category":
        return cells
    is_whole = ((cells == cells.round()) & (cells.abs() < 2**53)).all()
    if column.kind == "number":
        return cells.cast(pl.Int64) if is_whole else cells
    moments = (cells * MICROSECONDS_A_DAY).round().cast(pl.Int64).cast(pl.Datetime("us"))
    return moments.dt.date() if is_whole else moments
