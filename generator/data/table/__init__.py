"""Columns of numbers and labels from a table that someone saved. See docs/data-files.md.

`delimited` and `workbook` turn a file into cells of text, `header` says which cells are wanted,
`notation` reads numbers and dates, and `columns` puts these together.
"""

import math
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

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


def parse_value(text: str, is_date: bool) -> float:
    """A typed number or ISO date, on the scale that `read_columns` gives its column."""
    try:
        value = _days(datetime.fromisoformat(text.strip())) if is_date else float(text)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        expected = "a date like 2026-03-31" if is_date else "a number like 1234.5"
        raise ReportError(f"'{tidy(text)}' is not {expected}.")
    return value


def _days(moment: datetime) -> float:
    return (moment - datetime(1970, 1, 1, tzinfo=moment.tzinfo and UTC)) / timedelta(days=1)
