"""The rows of data: those below the header and its units, and above any footnotes."""

import re
from collections.abc import Iterator, Sequence

import polars as pl

from generator.data.table.cells import Cells
from generator.data.table.delimited import Delimited
from generator.data.table.header import FIGURE, Row, figures, find_header
from generator.data.table.source import MAX_BYTES, TableFile, listing, tidy
from generator.errors import ReportError

FOOT_ROWS = 50
SAMPLE_CELLS, SAMPLE_ROWS = 500, 20_000
NOTE = re.compile(
    r"(?i)((data )?sources?|notes?|quelle"
    r"|([資资]料|数据)?[來来]源|[備备附]?[註注]|[說说]明) ?\d?[:：]"
)
QUANTITY = re.compile(r"(?!1/|1,?000|10\^)\d")  # "5 nails", but not the units "1/s" and "1000 t"
SENTENCE = re.compile(r"[*#†※]|\S+ \S+ \S|[\u4e00-\u9fff，、：]{8}")


class Body:
    """A table's rows of data. `names` are the columns asked for, which help to find the header."""

    def __init__(self, source: TableFile, names: Sequence[str], keep_empty: bool = False) -> None:
        self.source, self.keep_empty = source, keep_empty
        self.cells = _open(source)
        self.header = find_header(self.cells.head, names, source)
        self.start, self.width = self.header.start, len(self.header.names)
        self.notes: dict[str, str] = {}  # Keyed, as the rows may be gone through more than once.
        self._skip_units()
        self.head = [row for row in self.cells.head[self.start :] if any(row)]
        self.numeric = [at for at in self.header.used if _mostly_figures(self.head, at)]
        self.words = [at for at in self.header.used if at not in self.numeric]
        # Two columns tell a footnote: it stands in the first, and leaves the last number's empty.
        self.first_and_last = [*self.header.used[:1], *(self.numeric or self.header.used)[-1:]]
        self.widest = self._widest()

    def batches(self, columns: Sequence[int]) -> Iterator[pl.DataFrame]:
        """Rows as `cells.batch` gives them. No batch is empty.

        The last rows are held back, until it is known whether they are the file's footnotes.
        """
        # The column at `width` is past the last, and shows a row that has too many cells.
        wanted = list(dict.fromkeys([*columns, *self.first_and_last, self.width]))
        held = None
        for batch in self.cells.batches(self.start, wanted, counted=self.widest is not None):
            if not (self.keep_empty or batch["filled"].all()):
                batch = batch.filter("filled")
            held = batch if held is None else pl.concat([held, batch])
            if held.height > FOOT_ROWS:
                yield self._checked(held[:-FOOT_ROWS])
                held = held[-FOOT_ROWS:]
        if held is not None:
            foot = self._without_footnotes(held)
            if foot.height:
                yield self._checked(foot)

    def sample(self, columns: Sequence[int]) -> dict[int, pl.Series]:
        """The first few hundred values of each column, or as many as come soon."""
        found = {index: pl.Series(dtype=pl.String) for index in columns}
        rows = 0
        for batch in self.batches(columns):
            cells = pl.col(str(at) for at, known in found.items() if len(known) < SAMPLE_CELLS)
            values = cells.filter(~cells.is_in(self.source.marks)).head(SAMPLE_CELLS)
            for column in batch.select(values.implode()):
                found[int(column.name)].append(column[0])
            rows += batch.height
            enough = 1 if rows > SAMPLE_ROWS else SAMPLE_CELLS
            if all(len(known) >= enough for known in found.values()):
                break
        return found

    def error(self, rows: pl.DataFrame, index: int, *sentences: str) -> ReportError:
        """An error about one column's cell in the first of these rows."""
        row, cell = rows["row"][0], tidy(rows[str(index)][0])
        place = f"Row {row}, column '{self.header.names[index] or index + 1}'"
        return ReportError(f"{place}: '{cell}' " + " ".join(sentences), line=row)

    def _skip_units(self) -> None:
        """A row of units has no number, and has a word where the rows below have numbers."""
        row, *below = self.cells.head[self.start :] or [[]]
        words = [at for at, cell in enumerate(row) if cell not in self.source.marks]
        if any(QUANTITY.match(row[at]) for at in words) or figures(row):
            return
        if any(_mostly_figures(below, at) for at in words):
            self.start += 1
            units = listing(row[at] for at in words)
            self.notes["units"] = f"Skipped the row under the header, as units: {units}."

    def _widest(self) -> int | None:
        """The most cells that a row may have, counting empty ones, or None if they need no count.

        An unquoted 1,010 makes two cells, and shifts the rest of its row to the right.
        """
        if self.cells.separator is None:
            return None
        # If the last cell is never empty, a shifted row shows by its value past the last column.
        is_full = all(figures(row[self.width - 1 : self.width]) for row in self.head)
        if is_full and self.cells.separator != " ":
            return None
        narrowest = min(map(len, filter(figures, self.head)), default=0)
        # If rows end early where the last cell is empty, the 010 lands in that cell instead.
        ends = [row[-1] for row in self.head if len(row) == self.width]
        are_thousands = ends and all(re.fullmatch(r"\d{3}(\.\d+)?", cell) for cell in ends)
        is_odd = 2 * len(ends) <= len(self.head) or any(cell.startswith("0") for cell in ends)
        if are_thousands and is_odd and self.cells.separator == "," and self.width > narrowest > 1:
            return self.width - 1
        return max(self.width, narrowest)

    def _checked(self, batch: pl.DataFrame) -> pl.DataFrame:
        is_long = batch[str(self.width)] != ""
        if self.widest is not None:
            is_long |= (batch["width"] > self.widest) & batch["filled"]
        if is_long.any():
            row = batch.filter(is_long)["row"][0]
            raise ReportError(
                f"Row {row} has more cells than the others. Give every "
                "column a name, and put quotation marks round a cell that holds the separator.",
                line=row,
            )
        if self.cells.separator == " " and (batch["width"] < self.width).any():
            row = batch.filter(pl.col("width") < self.width)["row"][0]
            raise ReportError(
                f"Row {row} has fewer cells than the table has columns ({self.width}), and spaces "
                "don't show which is missing. Write NA there, or separate the cells by commas.",
                line=row,
            )
        return batch

    def _without_footnotes(self, foot: pl.DataFrame) -> pl.DataFrame:
        end, notes = foot.height, list[tuple[int, str]]()
        for row in foot.reverse().iter_rows(named=True):
            if row["filled"]:
                first, last = (row[str(index)] for index in self.first_and_last)
                if not self._is_footnote(first, last):
                    break
                notes.insert(0, (row["row"], first))
                end = foot.height - int((foot["row"] >= row["row"]).sum())
        if notes:
            row_number, text = notes[0]
            what = "a footnote" if len(notes) == 1 else f"{len(notes)} footnotes"
            self.notes["foot"] = f"Skipped {what} from row {row_number} on: '{tidy(text)}'."
        return foot[:end]

    def _is_footnote(self, first: str, last: str) -> bool:
        if NOTE.match(first):
            return True
        if first in self.source.marks or figures([first, last]):
            return False
        first_at, last_at = self.first_and_last
        is_alone = not last or first_at == last_at
        if first_at in self.numeric:
            return not last or self.cells.separator == " " or bool(SENTENCE.match(first))
        # Among long names, a sentence is one more name.
        above = [row[first_at] for row in self.head[:2] if first_at < len(row)]
        return is_alone and bool(SENTENCE.match(first)) and not any(map(SENTENCE.match, above))


def _mostly_figures(rows: list[Row], index: int) -> bool:
    cells = [row[index] for row in rows[:30] if index < len(row) and row[index]]
    return 2 * sum(bool(FIGURE.fullmatch(cell)) for cell in cells) >= max(1, len(cells))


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
