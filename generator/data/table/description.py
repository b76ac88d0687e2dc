"""What was read from a file, in words, so that a misreading would be seen at once."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta

from generator.data.table.columns import Column, Columns
from generator.data.table.source import MAX_CATEGORIES, folded, listing
from generator.text import brief

MAX_LINES, MAX_LEVELS = 40, 6
# Why a column may be passed over. A page can say these in its own language.
REASONS = (
    *("ignored", "an identifier", "a constant", "empty", "mostly empty", "free text"),
    *(f"over {MAX_CATEGORIES} categories", "numbers mixed with text", "dates mixed with text"),
)


def describe(table: Columns) -> str:
    lines = [f"Read {counted(table.rows, 'row')} of {table.source.file.name}:"]
    shown = table.columns
    if len(shown) > MAX_LINES:
        shown = shown[: MAX_LINES - 2] + shown[-1:]
    lines += [f"  {column.name}: {_contents(column)}" for column in shown]
    if len(shown) < len(table.columns):
        lines.insert(-1, f"  … {len(table.columns) - len(shown)} more columns …")
    if table.left_out:
        rows = f"{table.left_out:,} of {counted(len(table.complete), 'row')}"
        lines.append(f"Left out {rows} with a missing value: {missing_values(table.columns)}.")
        if 5 * table.left_out > len(table.complete) and len(table.features) > 1:
            lines += _on_keeping_rows(table.features)
    by_reason = defaultdict(list)
    for name, reason in table.unused.items():
        by_reason[reason].append(name)
    lines += [f"Not used: {some(names, MAX_LINES)} ({why})." for why, names in by_reason.items()]
    lines += [line for column in table.columns for line in _lookalikes(column)[:3]]
    return "\n".join([*lines, *table.notes])


def missing_values(columns: Sequence[Column]) -> str:
    """Where they are, and how they are marked: "age (3 empty, 1 'NA')"."""
    places = [f"{column.name} ({_marks(column)})" for column in columns if column.marks]
    return some(list(dict.fromkeys(places)), MAX_LINES)


def value_text(column: Column, value: float) -> str:
    return _date(value) if column.kind == "date" else _number(value)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def some(names: Sequence[str], most: int = 12) -> str:
    rest = len(names) - most
    return ", ".join(names[:most]) + (f" and {rest:,} more" if rest > 0 else "")


def _on_keeping_rows(features: Sequence[Column]) -> list[str]:
    gaps = {column.heading: sum(column.marks.values()) for column in features if column.marks}
    worst = sorted(gaps, key=lambda name: -gaps[name])
    advice = f"To keep more rows, --ignore the columns with the most gaps: {some(worst[:3])}."
    return [advice] if worst else []


def _lookalikes(column: Column) -> list[str]:
    """Merging them would be wrong for the genotypes AA, Aa and aa, so they are only pointed out."""
    spellings = defaultdict(list)
    for level in column.levels:
        spellings[re.sub(r"\.0*$", "", folded(level))].append(level)
    return [
        f"In {column.name}, {listing(alike)} are separate categories. If they are one, spell it so."
        for alike in spellings.values()
        if len(alike) > 1
    ]


def _marks(column: Column) -> str:
    return ", ".join(
        f"{count:,} '{mark}'" if mark else f"{count:,} empty"
        for mark, count in column.marks.items()
    )


def _contents(column: Column) -> str:
    if column.kind == "category":
        noun = "category" if len(column.levels) == 1 else "categories"
        return f"{len(column.levels):,} {noun} ({some(column.levels, MAX_LEVELS)})"
    low, high = float(column.values.min()), float(column.values.max())
    return f"{value_text(column, low)} to {value_text(column, high)}"


def _number(value: float) -> str:
    return brief(value, 12 if value.is_integer() and abs(value) < 1e12 else 7)


def _date(days: float) -> str:
    moment = datetime(1970, 1, 1) + timedelta(seconds=round(days * 86_400))
    return str(moment).removesuffix(" 00:00:00")
