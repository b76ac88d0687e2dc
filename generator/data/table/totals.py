"""Rows that sum up the others, and would pass for far-off observations."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np
import polars as pl
from numpy.typing import NDArray

from generator.data.table.body import Body
from generator.data.table.columns import Column
from generator.data.table.source import tidy
from generator.errors import ReportError
from generator.learning.arrays import Floats

SUBTOTAL = r"(?i)^(?:sub[- ]?totals?|小\s*[計计])[:：]?$"
TOTAL = (
    r"(?i)^(?:(?:grand |overall |sub[- ]?)?(?:total[se]?|mean|average)|sum|Σ|avg|median|mean ?±.*"
    r"|summe|(?:ins)?gesamt|mittelwert|moyenne|promedio"
    r"|st(?:andar)?d\.? ?(?:dev(?:iation)?)?|stdev|variance|minimum|maximum"
    r"|[合總总小共]\s*[計计]|[總总]和|[總总]?平\s*均[值數数]?"
    r"|中位[數数]|標準差|标准差|最[大小]值)[.:：]?$"
)
# In mid-table these are more likely names, such as South Dakota's.
AT_AN_END = (
    r"(?i)^(?:s\.?[de]\.?|s\.?e\.?m\.?|count|range|iqr|all|overall|全[體体部]"
    r"|(?:total|mean|average) [(a-z].*|.* (?:total|average))$"
)
# These are names too, so the row's numbers have to bear the caption out.
EXTREME = r"(?i)^(?:m[iaíá][nx]|lowest|highest|smallest|largest|最[大小高低])[.:：]?$"
FEWEST = 4  # A row that sums up fewer others may do so by chance.


class Totals:
    """Notes captions such as "Total" in each batch, and then refuses a row that sums up others.

    A caption that several rows share is a category instead, as of "total" eclipses.
    """

    def __init__(self, body: Body) -> None:
        # A caption may also stand in a first column of row numbers, or among the remarks.
        self.columns = sorted({*body.header.used[:1], *body.words[:2], *body.words[-1:]})
        self.has_words = bool(body.words)
        # By column and caption: how many rows have it, and the first that does.
        self.counts: Counter[tuple[str, str]] = Counter()
        self.rows: dict[tuple[str, str], int] = {}
        self.ends: list[int] = []  # the numbers of the table's first and last rows

    def watch(self, batch: pl.DataFrame) -> None:
        if not batch.height:
            return
        self.ends = [self.ends[0] if self.ends else batch["row"][0], batch["row"][-1]]
        for column in map(str, self.columns):
            is_caption = batch[column].str.contains(f"{TOTAL}|{AT_AN_END}|{EXTREME}")
            if not is_caption.any():
                continue
            found = batch.filter(is_caption).group_by(column).agg(pl.col("row").min(), pl.len())
            for caption, row, count in found.iter_rows():
                self.counts[column, caption] += count
                self.rows.setdefault((column, caption), row)

    def refuse(self, columns: Iterable[Column], lines: NDArray[np.uint32]) -> None:
        numbers = [column.values for column in columns if column.kind == "number"]
        if self.rows:
            self._refuse_captioned(numbers, lines)
        if len(numbers) < 2 or len(numbers[0]) <= FEWEST:
            return
        for row, step in zip(self.ends, (-1, 1), strict=True):
            summary = _summary_at_end([values[::step] for values in numbers], self.has_words)
            if summary:
                raise ReportError(
                    f"Row {row} is the {summary} of the others. Delete it, or move it among them "
                    "if it is an observation.",
                    line=row,
                )

    def _refuse_captioned(self, numbers: list[Floats], lines: NDArray[np.uint32]) -> None:
        def sums_up(caption: str, row: int) -> bool:
            if re.search(EXTREME, caption):
                return _repeats_extremes(numbers, int(np.searchsorted(lines, row)))
            return bool(re.search(TOTAL, caption)) or row in self.ends

        suspects = sorted(
            (row, caption)
            for (column, caption), row in self.rows.items()
            if re.search(SUBTOTAL, caption)
            or (self.counts[column, caption] == 1 and sums_up(caption, row))
        )
        if suspects:
            (row, caption), *others = suspects
            also = "".join(f" So does row {at}, '{tidy(text)}'." for at, text in others[:5])
            raise ReportError(
                f"Row {row}, '{tidy(caption)}', seems to sum up the others.{also} "
                "Delete it, or rename it if it is an observation.",
                line=row,
            )


def _repeats_extremes(columns: list[Floats], at: int) -> bool:
    """Whether this row has the least of the others' values in every column, or the greatest."""
    pairs = [(values[at], np.delete(values, at)) for values in columns if not np.isnan(values[at])]

    def repeats(extreme: np.ufunc) -> bool:
        return all(
            np.isclose(own, extreme.reduce(others, initial=np.nan), rtol=1e-3, atol=0)
            for own, others in pairs
        )

    return bool(pairs) and (repeats(np.fmin) or repeats(np.fmax))


def _summary_at_end(columns: list[Floats], has_words: bool) -> str | None:
    """What the last row is of the others, whatever its caption says and in whatever language."""
    if all(map(_ends_in_its_sum, columns)) and (has_words or not _are_proportional(*columns[:2])):
        return "sum"
    # Among whole numbers, the mean turns up by chance.
    if has_words and any(values[-1] % 1 for values in columns):
        return "mean" if all(map(_ends_in_its_mean, columns)) else None
    return None


@np.errstate(all="ignore")
def _ends_in_its_sum(values: Floats) -> bool:
    return bool(values[-1] > 0 and np.isclose(values[:-1].sum(), values[-1], rtol=1e-9, atol=0))


@np.errstate(all="ignore")
def _ends_in_its_mean(values: Floats) -> bool:
    """Up to rounding, if that is far finer than the spread of the others."""
    others = values[:-1]
    return bool(abs(others.mean() - values[-1]) < others.std() / 1000)


@np.errstate(all="ignore")
def _are_proportional(first: Floats, second: Floats) -> bool:
    return np.allclose(first / first[-1], second / second[-1])
