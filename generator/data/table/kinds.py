"""What a column holds, judged from its first values, and whether a model can use it."""

import re

import polars as pl

from generator.data.table.columns import Column, Notation
from generator.data.table.notation import MONTH, are_plain, read_numbers, units_of, without_unit
from generator.data.table.source import MAX_CATEGORIES

DATE = (
    r"^(?:\d{1,4}[-/.]\d\d?[-/.]\d{1,4}(?:[ T]|$)|\d{8}T\d{6}"  # 2026-03-31, 20260331T180000
    r"|\d{4}[-/M]\d\d?$|1\d\d/\d\d?$|(?:0?[1-9]|1[0-2])/\d{4}$"  # 2026-03, 115/3, 3/2026
    r"|(?:民國)?\d+年 ?\d+月"
    rf"|(?:\d\d?[- ])?{MONTH}[- ]\d[\d, ]|\d{{4}}[- ]{MONTH}$)"  # 31 Mar 2026, 2026-Mar
)
IDENTIFIER = re.compile(
    r"(?i:index|unnamed: \d+|row[ _.]?(?:names?|number)|serial[ _]no\.?|(?:.*[ _.-])?id|id[ _.-].*)"
    r"|.*[a-z](?:Id|ID)|.*[編编序學学][號号]"
)
SUBJECT = re.compile(
    r"(?i)(?:patient|subject|participant|respondent|person|individual|user|customer|client"
    r"|speaker|student|animal)(?:[ _.-]?(?:id|no\.?|num|number|code|name))?"
    r"|病[人患]|患者|受[試试訪访]者|使用者|[用客][戶户]"
)
AN_IDENTIFIER = "an identifier"
TOO_VARIED = AN_IDENTIFIER, "free text", f"over {MAX_CATEGORIES} categories"
STRAY_SHARE = 0.05  # Fewer words than this among numbers are slips, and are reported.
FEW = 12  # So few different values are categories, whatever they look like.


def numeric_notation(cells: pl.Series) -> Notation:
    """How a column is written, given that it has to hold numbers or dates."""
    if are_plain(cells):
        return Notation("number")
    dates = int(cells.str.contains(DATE).sum())
    units = units_of(cells).drop_nulls()
    unit = units.mode().sort()[0] if 2 * len(units) > len(cells) else ""
    if dates and dates >= _is_number(cells, unit).sum():
        return Notation("date")
    return Notation("number", unit)


def notation_of(cells: pl.Series) -> Notation:
    """Numbers with a few slips are still numbers. "1", "2", "3+" are categories."""
    notation = numeric_notation(cells)
    if 2 * len(strays(cells, notation)) >= len(cells):
        return Notation("category")
    if is_mixed(cells, notation) and cells.n_unique() <= min(FEW, len(cells) / 2):
        return Notation("category")
    return notation


def strays(cells: pl.Series, notation: Notation) -> pl.Series:
    """The cells that are not written in this way."""
    if notation.kind == "category" or (notation == Notation("number") and are_plain(cells)):
        return cells.clear()
    fits = cells.str.contains(DATE) if notation.kind == "date" else _is_number(cells, notation.unit)
    return cells.filter(~fits)


def is_mixed(cells: pl.Series, notation: Notation) -> bool:
    """Whether there is too much text for slips, as among ticket numbers with letters in some."""
    return len(strays(cells, notation)) > max(1, STRAY_SHARE * len(cells))


def names_an_identifier(name: str) -> bool:
    return not name or bool(IDENTIFIER.fullmatch(name))


def names_a_group(name: str) -> bool:
    """Whether rows that agree in such a column are likely to describe the same thing."""
    return bool(IDENTIFIER.fullmatch(name) or SUBJECT.fullmatch(name))


def is_indicator(cells: pl.Series) -> bool:
    """A column of 0 and 1 identifies nothing, even if it is Idaho's and so named ID."""
    return len(cells) > 2 and cells.is_in(["0", "1", "0.0", "1.0"]).all()


def flaw(column: Column) -> str | None:
    """Why a column that nobody named would be of no use to a model."""
    values = column.values[column.present]
    if not len(values):
        return "empty"
    if 2 * len(values) < len(column.values):
        return "mostly empty"
    if values.min() == values.max():
        return "a constant"
    return too_varied(len(column.levels), len(values)) if column.kind == "category" else None


def too_varied(levels: int, cells: int) -> str | None:
    """Why this many different texts among so many cells are no categories, if they are not."""
    if levels == cells > 2:
        return AN_IDENTIFIER
    if levels > max(FEW, cells / 2):
        return "free text"
    return f"over {MAX_CATEGORIES} categories" if levels > MAX_CATEGORIES else None


def _is_number(cells: pl.Series, unit: str) -> pl.Series:
    bare = without_unit(cells, unit)
    found = read_numbers(bare, ".").is_not_null()
    return found if found.all() else found | read_numbers(bare, ",").is_not_null()
