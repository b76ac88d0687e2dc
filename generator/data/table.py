"""Columns of numbers and labels from a table that someone saved."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from generator.arrays import Floats
from generator.errors import ReportError, suggest
from generator.params import Settings


class TableFile(Settings, frozen=True):
    """The `[data]` table of a chapter.toml: a file, and what the file leaves unsaid."""

    file: Path
    encoding: str | None = None
    decimal: Literal[".", ","] | None = None
    dates: Literal["dmy", "mdy"] | None = None
    sheet: str | None = None


@dataclass(frozen=True)
class Columns:
    names: list[str]
    numbers: list[Floats]
    labels: list[NDArray[np.str_]]
    is_date: list[bool]
    left_out: int


def read_columns(
    source: TableFile, numbers: Sequence[str | None], labels: Sequence[str] = ()
) -> Columns:
    import polars as pl

    table = pl.read_csv(source.file, infer_schema=False)
    others = iter(name for name in table.columns if name not in numbers)
    names = [name or next(others) for name in numbers]
    for name in [*names, *labels]:
        if name not in table.columns:
            raise ReportError(f"No column '{name}'. {suggest(name, table.columns)}", source.file)
    kept = table.drop_nulls([*names, *labels])
    return Columns(
        names,
        [kept[name].cast(pl.Float64).to_numpy() for name in names],
        [kept[name].to_numpy().astype(str) for name in labels],
        [False] * len(names),
        table.height - kept.height,
    )


def parse_value(text: str, is_date: bool) -> float:
    if is_date:
        return (datetime.fromisoformat(text) - datetime(1970, 1, 1)) / timedelta(days=1)
    return float(text)
