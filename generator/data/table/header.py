"""Where a table starts, and which of its columns a name means."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mode

from generator.data.table.source import MAX_COLUMNS, listing, option, tidy
from generator.errors import ReportError

Row = list[str]

# Loose on purpose: a badly written number is data to complain about, not a column's name.
FIGURE = re.compile(
    r"[-+−(<>$€£¥ ]*[.,]?\d"
    r"(?:[-+−\d.,'’:/ \xa0\u2009\u202f年月日TZ]|[eE](?=[-+−\d]))*(?:[)%€]|[AP]M)?"
    r"|\d\d?[- ][A-Za-z]{3,9}[- ]\d{2,4}|[A-Za-z]{3,9} \d\d?, \d{4}"
)


def figures(row: Row) -> list[str]:
    """The cells that look like numbers or dates."""
    return [cell for cell in row if FIGURE.fullmatch(cell)]


@dataclass(frozen=True)
class Header:
    names: list[str]  # A column without a name has its position, from "1".
    start: int  # The index of the first row below the header.
    used: list[int]  # The columns with a name or a value.

    def find(self, name: str) -> int:
        """The column with this name, or else with it in another case, or else at this position."""
        for key in (tidy, _fold):
            found = [index for index, own in enumerate(self.names) if key(own) == key(name)]
            if len(found) == 1:
                return found[0]
            if found:
                positions = listing(str(index + 1) for index in found)
                raise ReportError(
                    f"Several columns are named '{tidy(name)}'. Choose by position: {positions}."
                )
        if name in _positions(len(self.names)):
            return int(name) - 1
        message = f"There is no column '{tidy(name)}'. {self._describe()}"
        if not "".join(self.names).isascii():
            message += f" If these look garbled, use {option('encoding', 'NAME')}."
        raise ReportError(message)

    def choose(self, names: Sequence[str | None]) -> list[int]:
        """The column for each name, where None takes the next one left over."""
        named = {name: self.find(name) for name in names if name is not None}
        if None in names and len({*self.used, *named.values()}) != len(names):
            raise ReportError(
                f"{self._describe()} Say which to use, with --x and --y (x and y under [data])."
            )
        others = (index for index in self.used if index not in named.values())
        return [next(others) if name is None else named[name] for name in names]

    def title(self, index: int) -> str:
        """What a reader should see: "x is column 1", where "x is 1" would mislead."""
        name = self.names[index]
        return f"column {name}" if name == str(index + 1) else name

    def _describe(self) -> str:
        names = listing(self.names[index] for index in self.used)
        if len(self.names) == 1:
            return f"The only column is {names}. Separate cells by commas, semicolons or tabs."
        if self.names == _positions(len(self.names)):
            return f"The table has no header, so its columns are {names}."
        return f"The columns are {names}."


def find_header(rows: list[Row], names: Sequence[str]) -> Header:
    """The header is the row with the names asked for, or else the last words above the numbers."""
    if not any(map(any, rows)):
        raise ReportError("There is no table: the file is empty, or starts with empty rows only.")
    if (widest := max(map(len, rows))) > MAX_COLUMNS:
        raise ReportError(f"The table has {widest:,} columns. The limit is {MAX_COLUMNS:,}.")
    positions = set(_positions(widest))
    index = _row_with(rows, {_fold(name) for name in names if name not in positions})
    if index is None:
        index = _row_above_numbers(rows)
    if index is None:
        start = next(at for at, row in enumerate(rows) if figures(row))
        cells = [""] * mode(len(row) for row in rows[start:] if any(row))
    else:
        start, cells = index + 1, [tidy(cell) for cell in rows[index]]
    filled = {at for row in [cells, *rows[start:]] for at, cell in enumerate(row) if cell}
    used = [at for at in range(len(cells)) if at in filled]
    return Header([cell or str(at + 1) for at, cell in enumerate(cells)], start, used)


def _row_with(rows: list[Row], names: set[str]) -> int | None:
    """The row with the most of these names. A title may repeat one, but stands alone."""
    scores = [(len(names & set(map(_fold, set(row)))), sum(map(bool, row))) for row in rows]
    best = max(scores, key=lambda score: (score[0], min(score[1], 2)))
    return scores.index(best) if best[0] else None


def _row_above_numbers(rows: list[Row]) -> int | None:
    counts = [len(figures(row)) for row in rows]
    if not any(counts):
        return next(at for at, row in enumerate(rows) if any(row))
    # One number alone may be the year in a title.
    first = next(at for at, count in enumerate(counts) if count >= min(2, max(counts)))
    least = min(2, sum(map(bool, rows[first])))
    above = [at for at in range(first) if not counts[at] and len(set(rows[at]) - {""}) >= least]
    # "5 kg" is more likely a badly written number than a name.
    return max(above, key=lambda at: (not rows[at][0][:1].isdigit(), at), default=None)


def _fold(name: str) -> str:
    return unicodedata.normalize("NFKC", tidy(name)).casefold().replace("_", " ")


def _positions(width: int) -> list[str]:
    return [str(index + 1) for index in range(width)]
