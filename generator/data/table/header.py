"""Where a table starts: which row is its header, if any is."""

import re
from collections.abc import Sequence
from itertools import pairwise, zip_longest
from statistics import mode

from generator.data.table.names import Header
from generator.data.table.notation import MONTH, UNITS
from generator.data.table.source import MAX_COLUMNS, TableFile, folded, listing, tidy
from generator.errors import ReportError

Row = list[str]

# Loose on purpose: a badly written number is data to complain about, not a column's name.
FIGURE = re.compile(
    r"(?:[A-Z]{1,2}\$|民國)?[-+−(<>$€£¥￥₩₹ ]*[.,]?\d"
    r"(?:[-+−\d.,'’:/ \xa0\u2009\u202f年月日TZ]|[eE](?=[-+−\d]))*"
    rf"(?:\)|[AP]M|(?<=[\d ])(?:{UNITS}))?"
    r"|\d\d?[- ][A-Za-z]{3,9}[- ]\d{2,4}|[A-Za-z]{3,9} \d\d?,? \d{4}"
    rf"|{MONTH}[- ]\d{{2,4}}|\d{{4}}(?:[- ]{MONTH}|M\d\d)"
)
UNIT_WORDS = r"(?:second|minute|hour|(?:centi|kilo)?(?:metre|meter|gram)|dollar|degree|percent).*"
UNIT = re.compile(rf"[(\[（].*[)\]）]|{UNITS}|{UNIT_WORDS}|-")


def figures(row: Row) -> list[str]:
    """The cells that look like numbers or dates."""
    return [cell for cell in row if FIGURE.fullmatch(cell)]


def find_header(rows: list[Row], names: Sequence[str], source: TableFile) -> Header:
    """The header is the row with the names asked for, or else the last words above the numbers."""
    if not any(map(any, rows)):
        raise ReportError("There is no table: the file is empty, or starts with empty rows only.")
    if (widest := max(map(len, rows))) > MAX_COLUMNS:
        raise ReportError(f"The table has {widest:,} columns. The limit is {MAX_COLUMNS:,}.")
    first = _first_numbers(rows)
    index = None
    if source.header is not False:
        index = _row_with(rows, set(map(folded, names)) - set(_positions(widest)))
        if index is None:
            index = _row_above(rows, first)
        if index is None and (source.header or _numbers_are_names(rows, first, names)):
            index = first
    if index is None:
        width = mode(len(row) for row in rows[first:] if any(row))
        # A row of data can have one number, where the next has two.
        above = (at for at in range(first) if figures(rows[at]) and len(rows[at]) <= width)
        start, cells = next(above, first), [""] * width
    else:
        start, cells = index + 1, [tidy(cell) for cell in rows[index]]
    filled = {at for row in [cells, *rows[start:]] for at, cell in enumerate(row) if cell}
    return Header(cells, start, [at for at in range(len(cells)) if at in filled])


def _row_with(rows: list[Row], names: set[str]) -> int | None:
    """The row with the most of these names. A title may repeat one, but stands alone."""
    matches = [len(names & {folded(cell) for cell in set(row)}) for row in rows]
    best = max(range(len(rows)), key=lambda at: (matches[at], min(_filled(rows[at]), 2)))
    return best if matches[best] else None


def _first_numbers(rows: list[Row]) -> int:
    """The first row of numbers, or in a table of words the first that is more than a title."""
    counts = [len(figures(row)) for row in rows]
    if not any(counts):
        counts = [_filled(row) for row in rows]
    # One number alone may be the year in a title.
    return next(at for at, count in enumerate(counts) if count >= min(2, max(counts)))


def _row_above(rows: list[Row], first: int) -> int | None:
    """The row that most looks like a header for data that starts at row `first`."""
    if not figures(rows[first]):
        # In a table of words, a row of data is one whose words come again below.
        columns = zip_longest(*rows[first:])
        again = [top in below for top, *below in columns if top]
        return None if 2 * sum(again) > len(again) else first
    least = min(2, _filled(rows[first]))
    above = [at for at in range(first) if not figures(rows[at])]
    above = [at for at in above if len(set(rows[at]) - {""}) >= least]
    if len(above) > 1 and above[-2] == above[-1] - 1:  # the lower of the two may hold units
        cells = [cell for cell in rows[above[-1]] if cell]
        if sum(bool(UNIT.fullmatch(cell)) for cell in cells) >= len(cells) / 2:
            return above[-2]
    # "5 nails" is more likely a badly written number than a name.
    return max(above, key=lambda at: (not rows[at][0][:1].isdigit(), at), default=None)


def _numbers_are_names(rows: list[Row], first: int, names: Sequence[str]) -> bool:
    """Whether a first row of whole numbers, such as pandas' 0,1,2, is a header. In doubt, ask."""
    row = rows[first]
    places = [at for at, cell in enumerate(row) if FIGURE.fullmatch(cell)]
    below = [other for other in rows[first + 1 :] if len(other) == len(row) and any(other)]
    if len(places) < 2 or not below or not all(row[at].isdecimal() for at in places):
        return False
    numbers = [int(row[at]) for at in places]
    has_decimals = [all(re.search("[.,]", other[at]) for other in below) for at in places]
    is_count = _is_count(numbers)
    is_scale = len(below) > 1 and _is_scale(numbers, above_decimals=all(has_decimals))
    # One position alone turns up among a row of numbers by chance.
    has_words = len(places) < len(row)
    is_named = set(names) <= set(row) and len(names) >= (1 if has_words else 2)
    if not (is_count or is_scale or is_named):
        return False
    # A column that counts on down the rows, as 0, 1, 2, suggests that this row is data.
    starts_run = any(_is_run([cells[at] for cells in [row, *below[:2]]]) for at in places)
    if starts_run and not (is_count and any(has_decimals)):
        return False
    if is_count and (len(numbers) > 3 or not row[0]) and not starts_run:
        return True
    raise ReportError(
        f"Row {first + 1} ({listing(row[:5])}) could be the header or data. Say which, with "
        "--header or --no-header (in chapter.toml, header = true or false under [data]).",
        line=first + 1,
    )


def _is_count(numbers: list[int]) -> bool:
    """As 0,1 and 1,2,3 are, or a row of years."""
    if all(1800 < a < b < 2200 for a, b in pairwise(numbers)):
        return True
    return _steps(numbers) == {1} and (len(numbers) > 2 or numbers[0] == 0)


def _is_scale(numbers: list[int], above_decimals: bool) -> bool:
    """Doses or wavelengths rise, and either step evenly or are the only whole numbers."""
    if len(numbers) == 2:
        return numbers == [1, 2] and above_decimals
    return min(_steps(numbers)) > 0 and (above_decimals or len(_steps(numbers)) == 1)


def _is_run(column: list[str]) -> bool:
    return all(cell.isdecimal() for cell in column) and len(_steps(list(map(int, column)))) == 1


def _filled(row: Row) -> int:
    return len(row) - row.count("")


def _steps(numbers: list[int]) -> set[int]:
    return {b - a for a, b in pairwise(numbers)}


def _positions(width: int) -> list[str]:
    return [str(index + 1) for index in range(width)]
