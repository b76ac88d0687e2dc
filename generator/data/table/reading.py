"""From a file's cells to arrays, or to a message about the first cell that stands in the way."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import DTypeLike, NDArray

from generator.data.table import conventions
from generator.data.table.body import Body
from generator.data.table.columns import MISSING, Column, Keys, Notation
from generator.data.table.kinds import too_varied
from generator.data.table.notation import read_dates, read_numbers, without_unit
from generator.data.table.source import MAX_CATEGORIES, option, tidy
from generator.data.table.totals import Totals
from generator.errors import ReportError
from generator.learning.arrays import Floats

POINT_ZERO = r"^(-?\d+)\.0+$"  # pandas writes whole numbers so in a column that has a gap.


class GrowingArray:
    """Extended in place, as joining a list of batches would hold a large column twice."""

    def __init__(self, dtype: DTypeLike) -> None:
        self._dtype, self._bytes = np.dtype(dtype), bytearray()

    def extend(self, values: NDArray[Any]) -> None:
        self._bytes += values.astype(self._dtype, copy=False).tobytes()

    def take(self) -> NDArray[Any]:
        """Hand over the values, and keep none."""
        values, self._bytes = np.frombuffer(self._bytes, self._dtype), bytearray()
        return values


@dataclass
class Request:
    """One column to read, and what has been read of it so far."""

    index: int
    notation: Notation
    sample: pl.Series
    optional: bool = False  # Nobody named it, so with too many categories it is passed over.
    most_levels: float = MAX_CATEGORIES
    codes: dict[str, int] = field(default_factory=dict)  # of the categories met so far
    marks: Counter[str] = field(default_factory=Counter)
    flaw: str | None = None  # why it is passed over

    def __post_init__(self) -> None:
        self.values = GrowingArray(np.int32 if self.notation.kind == "category" else float)


class Reading:
    """One pass over the rows. Every row is kept, with NaN or `MISSING` where it has no value.

    The `identifiers` are only hashed. `usual_mark` is the decimal mark, if no cell shows one.
    """

    def __init__(
        self,
        body: Body,
        requests: list[Request],
        identifiers: Sequence[int] = (),
        usual_mark: str | None = None,
    ) -> None:
        self.body, self.requests, self.usual_mark = body, requests, usual_mark
        self.decimal: str | None = body.source.decimal
        self.marks = body.source.marks
        # A mark such as -999 stands for that number, however it is written.
        with_digits = pl.Series([m for m in self.marks if re.search(r"\d", m)], dtype=pl.String)
        self.numeric_marks = read_numbers(with_digits, ".").drop_nulls().to_list()
        self.lines = GrowingArray(np.uint32)
        self.hashes = {at: GrowingArray(np.uint64) for at in identifiers}

    def columns(self, totals: Totals | None = None) -> dict[int, Column]:
        """The columns by their place in `requests`, but for those that turn out to have a flaw."""
        for request in self.requests:
            if request.notation.kind == "date":
                usual = request.notation.order
                order = conventions.date_order(self.body, request.index, request.sample, usual)
                request.notation = replace(request.notation, order=order)
        captions = totals.columns if totals else []
        wanted = [*(one.index for one in self.requests), *captions, *self.hashes]
        for batch in self.body.batches(wanted):
            self.lines.extend(batch["row"].to_numpy())
            for at, hashes in self.hashes.items():
                hashes.extend(self._hashed(batch[str(at)]))
            if totals:
                totals.watch(batch)
            self._settle_decimal(batch)
            for request in self.requests:
                if not request.flaw:
                    read = self._codes if request.notation.kind == "category" else self._numbers
                    request.values.extend(read(batch, request))
        return {at: self._column(one) for at, one in enumerate(self.requests) if not one.flaw}

    def keys(self, identifiers: Iterable[int]) -> Keys:
        return {
            self.body.header.title(at): self.hashes[at].take() for at in dict.fromkeys(identifiers)
        }

    def _hashed(self, cells: pl.Series) -> NDArray[np.uint64]:
        """Eight bytes for each cell, however long it is and however many different ones come."""
        plain = _as_codes(cells) if cells.str.ends_with(".0").any() else cells
        return np.where(cells.is_in(self.marks).to_numpy(), np.uint64(0), plain.hash().to_numpy())

    def _numbers(self, batch: pl.DataFrame, request: Request) -> Floats:
        cells, notation = batch[str(request.index)], request.notation
        if notation.order:
            known = cells.set(cells.is_in(self.marks), "")
            values = read_dates(known, notation.order, self.body.source.dates is not None)
        else:
            values = read_numbers(without_unit(cells, notation.unit), self.decimal or ".")
        if self.numeric_marks or values.has_nulls():
            is_missing = cells.is_in(self.marks)
            if not notation.order:
                is_missing |= values.is_in(self.numeric_marks).fill_null(False)
            unreadable = values.is_null() & ~is_missing
            if unreadable.any():
                raise self._unreadable(batch.filter(unreadable), request)
            counts = cells.filter(is_missing).value_counts()  # in no fixed order
            request.marks.update(dict(sorted(counts.iter_rows())))
            values = values.set(is_missing, None)
        return values.to_numpy()

    def _settle_decimal(self, batch: pl.DataFrame) -> None:
        """The decimal mark is looked for only once some number has one."""
        numbers = {r.index: r.notation for r in self.requests if r.notation.kind == "number"}
        if self.decimal or not numbers:
            return
        if any(batch.select(pl.col(map(str, numbers)).str.contains("[.,]").any()).row(0)):
            self.decimal = conventions.decimal_mark(self.body, numbers, self.usual_mark)

    def _unreadable(self, rows: pl.DataFrame, request: Request) -> ReportError:
        cell = rows[str(request.index)][:1]
        sentences = [
            f"is not a {request.notation.kind}.",
            conventions.advice(cell, request.notation, self.decimal or "."),
        ]
        if request.optional:
            sentences.append(f"To do without the column, use {option('ignore', 'COLUMN')}.")
        return self.body.error(rows, request.index, *sentences)

    def _codes(self, batch: pl.DataFrame, request: Request) -> NDArray[np.int32]:
        cells = batch[str(request.index)]
        if request.notation.is_code:
            cells = _as_codes(cells)
        distinct, lookup = cells.unique(maintain_order=True), []
        for cell in distinct:
            if cell in self.marks:
                request.marks[cell] += int((cells == cell).sum())
                lookup.append(MISSING)
            else:
                lookup.append(request.codes.setdefault(tidy(cell), len(request.codes)))
            if len(request.codes) > request.most_levels:
                self._give_up(request, len(distinct), cells)
                return np.empty(0, np.int32)
        places = cells.cast(pl.Enum(distinct)).to_physical().to_numpy()
        return np.array(lookup, np.int32).take(places)

    def _give_up(self, request: Request, distinct: int, cells: pl.Series) -> None:
        if not request.optional:
            raise ReportError(
                f"Column '{self.body.header.title(request.index)}' has more different values than "
                f"the limit of {request.most_levels:,} categories. If it holds IDs, measurements "
                "or free text, choose another."
            )
        request.values.take()  # to free its memory
        request.flaw = too_varied(distinct, len(cells)) or f"over {MAX_CATEGORIES} categories"

    def _column(self, request: Request) -> Column:
        notation, values = request.notation, request.values.take()
        if notation.order:
            conventions.check_century(
                self.body, request.index, request.sample, notation.order, values
            )
        heading = self.body.header.title(request.index)
        return Column(heading, notation, values, list(request.codes), dict(request.marks))


def _as_codes(cells: pl.Series) -> pl.Series:
    return cells.str.replace(POINT_ZERO, "${1}")


def recoded(column: Column, levels: list[str], others: int = MISSING) -> Column:
    """The same categories, numbered by their place in `levels`, or else as `others`."""
    places: Mapping[str, int] = {level: at for at, level in enumerate(levels)}
    lookup = np.array([*(places.get(level, others) for level in column.levels), MISSING], np.int32)
    return replace(column, values=lookup[column.values], levels=levels)


def reading_order(name: str) -> tuple[bool, float, str]:
    """Numbers by size, so that −1 and 2 come before 10, then other names by their letters."""
    is_number = re.fullmatch(r"[-+]?\d+(\.\d+)?", name) is not None
    return not is_number, float(name) if is_number else 0, name
