"""Whether a cell's numbers have changed since the notebook was saved.

Authors type their results into the text, and an unseeded run then prints others below it.
"""

import math
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence

from generator.exhibits import Table
from generator.outputs import Bundle, Output, Text
from generator.outputs.bundles import without_colours
from generator.pages.exhibits.tables import columns_of

NUMBER = re.compile(r"-?(?<![A-Za-z_\d.])(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?")
# What differs from one run or machine to the next, and is no result.
INCIDENTAL_LINE = re.compile(r"per loop|CPU times|\d%\||\bpid\b|\d ?[kKMG]i?B\b")
INCIDENTAL = re.compile(
    r"""
      ((?<![a-z])(run)?time(?!s)|elapsed|took|duration|\beta:|seconds|version|耗時|耗时|時間|时间)
      [^\d\n,;|]{0,40}[\d.:e-]+                                       # a timing, by its name
    | [\d.]+(e-\d+)?\s*([nuµμm]?s|sec(ond)?s?|min(ute)?s?|hours?|it/s|bytes)\b  # or by its unit
    | [\d.]+\s*(秒|毫秒|分鐘|分钟)
    | \d+(:\d\d)+([.,]\d+)? | \d{4}[-/]\d\d?[-/]\d\d?                 # a time of day, a date
    | \b(Mon|Tue|Wed|Thu|Fri|Sat|Sun),?\ .*\d{4}
    | \b0x[\da-f]+ | \b\d+(\.\d+){2,}\S*                              # an address, a version
    | (?<!\S)["']?([a-z]:|~)?[/\\]\w\S*                               # a path
    """,
    re.VERBOSE | re.IGNORECASE,
)
TIMING = re.compile(r"(?i)time|second|elapsed|duration|\(m?s\)|時間|时间")  # of a table's heading
READS_CLOCK = re.compile(r"\b(time|perf_counter|process_time|monotonic|default_timer|id)\(")


def disagree(saved: Sequence[Output], fresh: Sequence[Output], source: str) -> bool:
    """Only what both have is compared, since libraries' wording and chatter change."""
    before, after = _lines(saved), _lines(fresh)
    for wording in before.keys() & after.keys():
        if wording == "#" and READS_CLOCK.search(source):  # a bare number, perhaps of seconds
            continue
        old, new = before[wording], after[wording]
        if len(old) != len(new) or not all(map(_are_close, old, new)):
            return True
    frames = [o for o in saved if isinstance(o, Bundle) and _is_frame(o)]
    tables = [output for output in fresh if isinstance(output, Table)]
    return len(frames) == len(tables) and any(map(_frames_disagree, frames, tables))


def _lines(outputs: Iterable[Output]) -> dict[str, list[float]]:
    """The numbers in each kind of line, by its wording."""
    numbers: dict[str, list[float]] = defaultdict(list)
    for line in "\n".join(map(_text, outputs)).split("\n"):
        line = "" if INCIDENTAL_LINE.search(line) else INCIDENTAL.sub("", line[:2000])
        if found := NUMBER.findall(line):
            wording = re.sub(r"[\W_]*#[\W_]*", "#", NUMBER.sub("#", line))
            numbers[wording] += map(float, found)
    return numbers


def _text(output: Output) -> str:
    """Without what NumPy 2 writes round a number."""
    if isinstance(output, Bundle) and _is_frame(output):
        return ""
    if isinstance(output, Bundle) or (isinstance(output, Text) and output.kind == "printed"):
        return re.sub(r"\bnp\.\w+\(", "(", without_colours(output.text))
    return ""


def _are_close(old: float, new: float) -> bool:
    """Another machine rounds differently."""
    return math.isclose(old, new, rel_tol=1e-6, abs_tol=1e-12)


def _is_frame(bundle: Bundle) -> bool:
    is_series = re.search(r"(^|, )dtype: \w+\Z", bundle.text, re.MULTILINE)
    return bool(is_series) or 'class="dataframe"' in bundle.data.get("text/html", "")


def _frames_disagree(frame: Bundle, table: Table) -> bool:
    """A saved frame's numbers are rounded, and the two may show different rows and columns."""
    cells = re.findall(r"<td\b[^>]*>([^<]*)</td>", frame.data.get("text/html", ""))
    cells = cells or [line.split()[-1] for line in frame.text.split("\n")[:-1] if line.strip()]
    written = {cell for cell in cells if NUMBER.fullmatch(cell)}
    values = sorted(c for row in table.rows for c in row if isinstance(c, int | float) and c == c)
    if len(values) < sum(cell in written for cell in cells):
        return False
    changed = [text for text in written if not _rounds_to(values, text)]
    return len(changed) > _count_timings(table)


def _count_timings(table: Table) -> int:
    """Its cells in rows and columns such as "fit_time", which always change."""
    headings = [column.heading for column in columns_of(table)]
    return sum(bool(TIMING.search(f"{name} {row[0]}")) for row in table.rows for name in headings)


def _rounds_to(values: Sequence[float], text: str) -> bool:
    """Whether any of the sorted values is written so."""
    number, (digits, _, power) = float(text), text.lower().partition("e")
    step = 10.0 ** (min(int(power or 0), 300) - len(digits.partition(".")[2]))
    margin = max(0.51 * step, 1e-6 * abs(number), 1e-12)
    return bisect_left(values, number - margin) < bisect_right(values, number + margin)
