"""Columns of numbers, dates and categories from a table that someone saved. See docs/data-files.md.

`delimited` and `workbook` turn a file into cells of text. `header` finds where the table starts,
`names` which column is meant, and `body` which rows are data. `kinds` says what a column holds,
`notation` reads numbers and dates, and `reading` puts these together for `selection` and
`predictions`.

Polars takes longer to import than most commands take to run, so it is loaded on first use.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from generator.data.table.columns import MISSING, UNSEEN, Column, Columns, Inputs, label
from generator.data.table.description import describe
from generator.data.table.source import MAX_CATEGORIES, MAX_FEATURES, TableFile
from generator.errors import ReportError

__all__ = [
    "MAX_CATEGORIES",
    "MAX_FEATURES",
    "MISSING",
    "UNSEEN",
    "Column",
    "Columns",
    "Inputs",
    "TableFile",
    "describe",
    "label",
    "parse_value",
    "read_columns",
    "read_inputs",
    "read_table",
    "write_extract",
    "write_predictions",
]


def read_columns(
    source: TableFile, numbers: Sequence[str | None], labels: Sequence[str] = ()
) -> Columns:
    """The named columns. In a two-column table, None stands for the next one not named."""
    from generator.data.table import selection

    with _blaming(source.file):
        return selection.read_columns(source, numbers, labels)


def read_table(
    source: TableFile,
    target: str,
    features: Sequence[str] = (),
    ignore: Sequence[str] = (),
    *,
    classes: bool = False,
    gaps: bool = False,
) -> Columns:
    """A column of numbers or `classes` to predict, after the features: by default, all usable.

    With `gaps`, a row is kept even if a feature is missing there.
    """
    from generator.data.table import selection

    with _blaming(source.file):
        return selection.read_table(source, target, features, ignore, classes, gaps)


def read_inputs(file: Path, like: Columns) -> Inputs:
    """Every row of another file, in order, with the same features as a table already read."""
    from generator.data.table import predictions

    with _blaming(file):
        return predictions.read_inputs(file, like)


def write_predictions(file: Path, inputs: Inputs, columns: Mapping[str, ArrayLike]) -> None:
    """A CSV row for each input row."""
    from generator.data.table import predictions

    with _blaming(file, "write"):
        predictions.write(file, inputs, columns)


def write_extract(table: Columns, file: Path) -> tuple[list[str], dict[str, Any]]:
    """Save these columns alone. Returns their names there, and the `[data]` that reads them."""
    from generator.data.table import extract

    with _blaming(file, "write"):
        return extract.write(table, file)


def parse_value(text: str, is_date: bool, order: str | None = None) -> float:
    """A typed number or date, on the scale that `read_columns` gives its column."""
    from generator.data.table.notation import read_typed

    return read_typed(text, is_date, order)


@contextmanager
def _blaming(file: Path, action: str = "read") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ReportError(f"Can't {action} the file: {error.strerror}.", file) from None
    except ReportError as error:
        raise ReportError(error.message, file, error.line) from None
