"""Columns of numbers and labels from a table that someone saved. See docs/data-files.md.

`delimited` and `workbook` turn a file into cells of text, `header` says which cells are wanted,
`notation` reads numbers and dates, and `columns` puts these together.
"""

from collections.abc import Sequence

from generator.data.table.source import Columns, TableFile, tidy
from generator.errors import ReportError

__all__ = ["Columns", "TableFile", "parse_value", "read_columns"]


def read_columns(
    source: TableFile, numbers: Sequence[str | None], labels: Sequence[str] = ()
) -> Columns:
    """The named columns. In a two-column table, None stands for the next one not named."""
    # Polars takes longer to import than most commands take to run.
    from generator.data.table.columns import read

    try:
        return read(source, numbers, labels)
    except OSError as error:
        raise ReportError(f"Can't read the file: {error.strerror}.", source.file) from None
    except ReportError as error:
        raise ReportError(error.message, source.file, error.line) from None


def parse_value(text: str, is_date: bool, order: str | None = None) -> float:
    """A typed number or date, on the scale that `read_columns` gives its column."""
    import polars as pl

    from generator.data.table.notation import ORDERS, read_dates, read_numbers

    cell = pl.Series([text.strip()])
    if is_date:
        readings = [read_dates(cell, one, bool(order)) for one in ([order] if order else ORDERS)]
    else:
        readings = [read_numbers(cell, mark) for mark in (".," if "," in text else ".")]
    values: set[float] = {reading[0] for reading in readings if reading.count()}
    if len(values) != 1:
        expected = "a date like 2026-03-31" if is_date else "a number like 1234.5"
        problem = "can be read two ways. Give" if values else "is not"
        raise ReportError(f"'{tidy(text)}' {problem} {expected}.")
    return values.pop()
