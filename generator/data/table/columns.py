"""From a file's cells to arrays, or to a message about the first cell that stands in the way."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl
from numpy.typing import NDArray

from generator.data.table.cells import Cells
from generator.data.table.delimited import Delimited
from generator.data.table.header import Header, figures, find_header
from generator.data.table.notation import read_dates, read_numbers
from generator.data.table.source import MAX_BYTES, Columns, TableFile, listing, option, tidy
from generator.errors import ReportError

Reader = Callable[[pl.Series], pl.Series]

TOTAL = re.compile(
    r"(?i)((grand |sub)?totals?|sum|mean|average|summe|gesamt"
    r"|[合總总小共][計计]|[總总]和|平均值?)[:：]?"
)
SETTLES = {
    "decimal": {".": "the decimal mark is a point", ",": "it is a comma"},
    "dates": {"dmy": "the day comes first", "mdy": "the month does"},
}
AT_STAKE = {"decimal": "[.,]", "dates": "^[0-9][0-9]?[-/.][0-9]"}


def read(source: TableFile, numbers: Sequence[str | None], labels: Sequence[str]) -> Columns:
    names = [name for name in [*numbers, *labels] if name is not None]
    cells = _open(source)
    table = Table(source, cells, find_header(cells.head, names))
    chosen = table.header.choose([*numbers, *labels])
    return table.read(chosen[: len(numbers)], chosen[len(numbers) :])


def _open(source: TableFile) -> Cells:
    if source.file.stat().st_size > MAX_BYTES:
        raise ReportError(f"The file is over the limit of {MAX_BYTES / 1e9:g} GB.")
    if not source.file.is_file():
        raise ReportError("This is a folder or a stream. Name a CSV, TSV or xlsx file.")
    with source.file.open("rb") as stream:
        signature = stream.read(4)
    if signature == b"PK\3\4":
        from generator.data.table.workbook import Workbook

        return Workbook(source)
    if signature == b"\xd0\xcf\x11\xe0":
        raise ReportError("This is an xls workbook, or has a password. Save it as xlsx or CSV.")
    return Delimited(source)


@dataclass(frozen=True)
class Table:
    source: TableFile
    cells: Cells
    header: Header

    def read(self, numbers: list[int], labels: list[int]) -> Columns:
        is_date = [self._holds_dates(index) for index in numbers]
        mark = self._decimal([at for at, date in zip(numbers, is_date, strict=True) if not date])
        readers = [
            self._date_reader(index) if date else partial(read_numbers, decimal=mark)
            for index, date in zip(numbers, is_date, strict=True)
        ]
        asked, beyond = [*numbers, *labels], len(self.header.names)
        parts, left_out, last = [], 0, pl.DataFrame()
        for batch in self._batches([*asked, *self._caption_columns(), beyond]):
            self._refuse_long_rows(batch, beyond)
            values = [
                self._convert(batch, index, reader, mark, date)
                for index, reader, date in zip(numbers, readers, is_date, strict=True)
            ]
            values += [batch[str(index)] for index in labels]
            full = batch.select(pl.all_horizontal(pl.col(map(str, set(asked))) != "")).to_series()
            left_out += len(full) - int(full.sum())
            if full.any():
                parts.append([column.filter(full) for column in values])
                last = pl.concat([last.tail(1000), batch.filter(full)], how="diagonal")
        if not parts:
            names = listing(self.header.names[index] for index in asked)
            raise ReportError(f"No row has a value in each of {names}.")
        _refuse_totals(last)
        columns = list(zip(*parts, strict=True))
        return Columns(
            names=[self.header.title(index) for index in numbers],
            numbers=[np.concatenate(column) for column in columns[: len(numbers)]],
            labels=[_labels(pl.concat(column)) for column in columns[len(numbers) :]],
            is_date=is_date,
            left_out=left_out,
        )

    def _batches(self, columns: Sequence[int]) -> Iterator[pl.DataFrame]:
        return self.cells.batches(self.header.start, list(dict.fromkeys(columns)))

    def _caption_columns(self) -> list[int]:
        """Where the word "Total" would stand: in the first column, or the first one of words."""
        row = next(filter(figures, self.cells.head[self.header.start :]), [])
        words = [index for index, cell in enumerate(row) if cell and not figures([cell])]
        return [*self.header.used[:1], *words[:1]]

    def _holds_dates(self, index: int) -> bool:
        for batch in self._batches([index]):
            cells = batch[str(index)]
            if len(first := cells.filter(cells != "")[:1]):
                if any(read_numbers(first, mark).count() for mark in ".,"):
                    return False
                return any(read_dates(first, order, True).count() for order in SETTLES["dates"])
        return False

    def _decimal(self, columns: list[int]) -> str:
        if self.source.decimal or not columns:
            return self.source.decimal or "."
        doubtful = "[.,]" if self.cells.may_group_with_points else ","
        return self._settle("decimal", columns, read_numbers, doubtful)

    def _date_reader(self, index: int) -> Reader:
        order = self.source.dates or self._settle("dates", [index], read_dates, "")
        return partial(read_dates, order=order, short_years=self.source.dates is not None)

    def _settle(
        self,
        key: str,
        columns: list[int],
        read: Callable[[pl.Series, str], pl.Series],
        doubtful: str,
    ) -> str:
        """The value of a setting, as shown by the first cell that only one value can read.

        Without such a cell, a `doubtful` one that the two values read differently is an error.
        """
        one, other = SETTLES[key]
        doubt = None
        for batch in self._batches(columns):
            for index in columns:
                marked = batch.filter(batch[str(index)].str.contains(AT_STAKE[key]))
                cells = marked[str(index)]
                first, second = read(cells, one), read(cells, other)
                if len(telling := first.filter(first.is_null() != second.is_null())):
                    return other if telling[0] is None else one
                differing = marked.filter((first != second) & cells.str.contains(doubtful))
                if doubt is None and differing.height:
                    ways = [f"If {s}, use {option(key, v)}." for v, s in SETTLES[key].items()]
                    doubt = self._error(differing, index, "can be read two ways.", *ways)
        if doubt:
            raise doubt
        return one

    def _convert(
        self, batch: pl.DataFrame, index: int, reader: Reader, mark: str, is_date: bool
    ) -> pl.Series:
        values = reader(batch[str(index)])
        unreadable = batch.filter(values.is_null() & (batch[str(index)] != ""))
        if unreadable.height:
            advice = _advice(unreadable[str(index)][:1], mark, is_date)
            problem = "is not a date." if is_date else "is not a number."
            raise self._error(unreadable, index, problem, advice)
        return values

    def _refuse_long_rows(self, batch: pl.DataFrame, width: int) -> None:
        if (long := batch.filter(batch[str(width)] != "")).height:
            row = long["row"][0]
            raise ReportError(
                f"Row {row} has more cells than the table has columns ({width}). Give every "
                "column a name, and put quotation marks round a cell that holds the separator.",
                line=row,
            )

    def _error(self, rows: pl.DataFrame, index: int, *sentences: str) -> ReportError:
        """An error about one column's cell in the first of these rows."""
        row, cell = rows["row"][0], tidy(rows[str(index)][0])
        place = f"Row {row}, column '{self.header.names[index]}'"
        return ReportError(f"{place}: '{cell}' " + " ".join(sentences), line=row)


def _advice(cell: pl.Series, mark: str, is_date: bool) -> str:
    if is_date and any(read_dates(cell, order, True).count() for order in SETTLES["dates"]):
        return (
            "Write every date in one order, with four-digit years, or give the order, "
            f"dmy or mdy, with {option('dates', 'ORDER')}."
        )
    if is_date:
        return "Write it like 2026-03-31, or empty the cell to leave the row out."
    other = "," if mark == "." else "."
    if read_numbers(cell, other).count():
        return (
            f"The decimal mark is taken to be '{mark}'. Use one mark throughout; "
            f"if it is '{other}', use {option('decimal', other)}."
        )
    return "Write it like -1234.5, with no unit or symbol, or empty the cell to leave the row out."


def _refuse_totals(rows: pl.DataFrame) -> None:
    """A last row that alone is captioned "Total" would pass for a far-off observation."""
    for column in rows.drop("row"):
        if TOTAL.fullmatch(column[-1]) and (column == column[-1]).sum() == 1:
            row = rows["row"][-1]
            raise ReportError(
                f"Row {row}, '{column[-1]}', seems to sum up the others. "
                "Delete it, or rename it if it is an observation.",
                line=row,
            )


def _labels(cells: pl.Series) -> NDArray[np.str_]:
    distinct = cells.unique()
    codes = cells.cast(pl.Enum(distinct)).to_physical().to_numpy()
    return np.array([tidy(label) for label in distinct], np.str_).take(codes)
