"""The cells of a CSV or TSV file, read a block at a time so that memory stays small."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain, islice, takewhile
from typing import NamedTuple, TextIO

import polars as pl

from generator.data.table.cells import batch
from generator.data.table.encoding import ADVICE, find_encoding
from generator.data.table.header import Row, figures
from generator.data.table.source import HEAD_ROWS, TableFile, option, tidy
from generator.errors import ReportError

MAX_LINE = 1_000_000
FIRST_BLOCK, LARGEST_BLOCK = 1 << 14, 1 << 22  # Small at first, for callers that stop early.


class Delimited:
    def __init__(self, source: TableFile) -> None:
        self.file = source.file
        self.encoding = source.encoding or find_encoding(source.file)
        with self._open() as stream:
            lines, size = [], 0
            for line in islice(_lines(stream), HEAD_ROWS):
                lines.append(line)
                size += len(line)
                if size > MAX_LINE:
                    break
        if lines and lines[0].count("\0") > len(lines[0]) / 4:
            raise ReportError(
                "This is not a text table, unless it is UTF-16 with no byte-order mark: "
                f"then use {option('encoding', 'utf-16-le')}."
            )
        lines = _without_remarks(lines)
        self.separator = _find_separator(lines)
        self.head, self.lines_above = _split(lines, self.separator)

    def batches(self, start: int, columns: Sequence[int], counted: bool) -> Iterator[pl.DataFrame]:
        line, size = self.lines_above[start], FIRST_BLOCK
        with self._open() as stream:
            lines = _lines(stream)
            for _ in range(line):
                next(lines)
            while block := stream.read(size) + next(lines, ""):
                if self.separator == " ":
                    block = _single_spaced(block)
                if self._has_plain_quotes(block):
                    frame, line = self._read_quickly(block, line, columns, counted)
                else:
                    frame, line = self._read_carefully(block, lines, line, columns)
                yield frame
                size = min(4 * size, LARGEST_BLOCK)

    @contextmanager
    def _open(self) -> Iterator[TextIO]:
        try:
            with self.file.open(encoding=self.encoding) as stream:
                if stream.read(1) != "\ufeff":
                    stream.seek(0)
                yield stream
        except (ValueError, LookupError):
            problem = f"The file can't be read as '{tidy(self.encoding)}'."
            raise ReportError(f"{problem} {ADVICE}") from None

    def _has_plain_quotes(self, block: str) -> bool:
        """Whether all quotes enclose whole cells, on one line. Around others, Polars loses rows."""
        cell = f'(?:(?:"[^"\n]*")+|[^"\n{self.separator}]*)'
        plain = f"^{cell}(?:[\n{self.separator}]{cell})*$"
        return '"' not in block or pl.Series([block]).str.contains(plain).item()

    def _read_quickly(
        self, block: str, line: int, columns: Sequence[int], counted: bool
    ) -> tuple[pl.DataFrame, int]:
        """The batch for a block that follows line number `line`, and its last line's number."""
        # The empty line in front stops Polars from taking "x^2" for the start of a zlib stream.
        cells = pl.scan_csv(
            b"\n" + block.encode(),
            has_header=False,
            separator=self.separator,
            schema={str(index): pl.String for index in range(max(columns) + 1)},
            missing_columns="insert",
            extra_columns="ignore",
            truncate_ragged_lines=True,
            empty_string_is_null=False,
        ).select(pl.col(map(str, columns)).fill_null(""))
        if " " in block or not block.isascii() or ("\t" in block and self.separator != "\t"):
            cells = cells.select(pl.all().str.strip_chars())
        frame = cells.collect().with_row_index("row", line)[1:]
        last = line + frame.height
        if not counted and (frame[str(columns[0])] != "").all():
            return frame.with_columns(width=pl.lit(0, pl.UInt32), filled=True), last
        text = pl.Series(block.removesuffix("\n").split("\n"))
        unquoted = text.str.replace_all('"[^"]*"', "") if '"' in block else text
        frame = frame.with_columns(
            width=unquoted.str.count_matches(self.separator, literal=True) + 1,
            filled=text.str.contains(f'[^\\s"{self.separator}]'),
        )
        return frame.filter(text.str.strip_chars(" ") != ""), last

    def _read_carefully(
        self, block: str, rest: Iterator[str], line: int, columns: Sequence[int]
    ) -> tuple[pl.DataFrame, int]:
        """The same by the csv module, which reads on into `rest` to close a quote."""
        lines = io.StringIO(block).readlines()
        padding = re.compile(f'" +(?={re.escape(self.separator)}|$)')
        trimmed = (padding.sub('"', text) for text in chain(lines, rest))
        reader = csv.reader(trimmed, delimiter=self.separator, skipinitialspace=True, strict=True)
        rows = []
        while reader.line_num < len(lines):
            number = line + reader.line_num + 1
            try:
                rows.append((number, next(reader)))
            except csv.Error:
                message = "A cell opens with a quotation mark, but doesn't end with one."
                raise ReportError(message, line=number) from None
        return batch(rows, columns), line + reader.line_num


def _lines(stream: TextIO) -> Iterator[str]:
    while line := stream.readline(MAX_LINE + 1):
        if len(line) > MAX_LINE:
            raise ReportError(f"A line is longer than the limit of {MAX_LINE:,} characters.")
        yield line


def _without_remarks(lines: list[str]) -> list[str]:
    """A # line on top may name the columns. With a number in it, it would pass for data."""
    remarks = list(takewhile(lambda line: re.match(r"#+( |$)", line), lines))
    kept = ["\n" if re.search(r"\s[-+(]?\d", line) else line for line in remarks]
    return kept + lines[len(kept) :] if len(kept) < len(lines) else lines


def _find_separator(lines: list[str]) -> str:
    splits = {separator: _split(lines, separator)[0] for separator in "\t;,|"}
    merits = {separator: _merit(rows) for separator, rows in splits.items()}
    best = max(merits, key=merits.__getitem__)
    # A space also stands inside names, dates and numbers, so it is the last resort.
    spaced = _split(lines, " ")[0]
    rows = [row for row, cells in zip(splits[best], spaced, strict=False) if figures(cells)]
    unsplit = [row for row in rows if len(row) == 1 or (best == "\t" and _is_aligned(row))]
    if 2 * len(unsplit) > len(rows) and _merit(spaced).lower >= max(1, merits[best].lower):
        return " "
    return best


def _is_aligned(row: Row) -> bool:
    return any(re.search(r"[\d.]  +[-.\d]", cell) for cell in row)


def _single_spaced(text: str) -> str:
    """Aligned columns with one space between them, and no # such as NumPy puts before a header."""
    spaced = pl.Series([text]).str.replace_all("[ \t]{2,}|\t", " ")
    return str(spaced.str.replace_all("(?m)^ ?# |^ | $", "").item())


def _split(lines: list[str], separator: str) -> tuple[list[Row], list[int]]:
    """The rows in these lines, and how many lines lie above each and above the end."""
    if separator == " ":
        lines = list(io.StringIO(_single_spaced("".join(lines))))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, lines_above = [], [0]
    # With the wrong separator, a wide row can be one cell that is too long for the csv module.
    with suppress(csv.Error):
        for row in reader:
            rows.append([cell.strip() for cell in (_with_units(row) if separator == " " else row)])
            lines_above.append(reader.line_num)
    return rows, lines_above


def _with_units(row: Row) -> Row:
    """The space in "Height (cm)" separates nothing."""
    return re.sub(r"(?<=[^\W\d])\n(?=[(\[])", " ", "\n".join(row)).split("\n") if row else row


class Merit(NamedTuple):
    """The right separator sets the most digits apart as numbers, above all below any title."""

    lower: int  # such digits in the lower half of the rows
    digits: int  # in all of them
    cells: int


def _merit(rows: list[Row]) -> Merit:
    filled = [row for row in rows if any(row)]
    digits = [sum(map(str.isdigit, "".join(figures(row)))) if len(row) > 1 else 0 for row in filled]
    return Merit(sum(digits[len(digits) // 2 :]), sum(digits), sum(map(len, filled)))
