"""What a text file and a workbook have in common: rows of text, handed over in batches."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

import polars as pl

from generator.data.table.header import Row


class Cells(Protocol):
    head: list[Row]  # The first rows, empty ones included.
    may_group_with_points: bool  # Whether 1.234 could well mean 1234 here.

    def batches(self, start: int, columns: Sequence[int]) -> Iterator[pl.DataFrame]:
        """The rows from `head[start]` on, empty ones aside, each batch in the form of `batch`."""


def batch(rows: Iterable[tuple[int, Row]], columns: Sequence[int]) -> pl.DataFrame:
    """Numbered rows as a column "row", and a column of trimmed text named after each index."""
    filled = [(number, row) for number, row in rows if "".join(row).strip()]
    cells = {
        str(index): [row[index].strip() if index < len(row) else "" for _, row in filled]
        for index in columns
    }
    schema = {"row": pl.UInt32} | dict.fromkeys(cells, pl.String)
    return pl.DataFrame({"row": [number for number, _ in filled], **cells}, schema)
