"""How the cells of a table read, on a page and in the terminal."""

import math
import sys
from collections.abc import Iterator
from dataclasses import dataclass

from generator.exhibits import Cell, Column, Table
from generator.text import fixed, in_full, number, percent

DEEPEST_SHADE = 6


@dataclass(frozen=True)
class FormattedCell:
    text: str
    is_number: bool = False
    best: bool = False
    shade: int = 0  # from 0, the smallest order of magnitude in the table, to DEEPEST_SHADE


def columns_of(table: Table) -> list[Column]:
    return [Column(column) if isinstance(column, str) else column for column in table.columns]


def formatted_rows(table: Table) -> list[list[FormattedCell]]:
    columns = columns_of(table)
    shaded = [_value(row[i], c) for i, c in enumerate(columns) if c.shade for row in table.rows]
    shades = _shades([value for value in shaded if value])

    def formatted(cells: list[Cell], column: Column) -> Iterator[FormattedCell]:
        values = [_value(cell, column) for cell in cells]
        best = _best(column, values)
        has_fractions = any(value % 1 > 0 for value in values if value)
        for row, (cell, value) in enumerate(zip(cells, values, strict=True)):
            if value is None:
                yield FormattedCell(cell if isinstance(cell, str) else "—")
            elif column.texts:
                yield FormattedCell(column.texts[row], is_number=True)
            else:
                text = "≈ 0" if value != cell else _text(value, column, has_fractions)
                shade = shades.get(value, 0) if column.shade else 0
                yield FormattedCell(text, True, value == best, shade)

    by_column = [formatted([row[i] for row in table.rows], c) for i, c in enumerate(columns)]
    return [list(row) for row in zip(*by_column, strict=True)]


def _text(value: float, column: Column, has_fractions: bool) -> str:
    if column.percent:
        return percent(value, column.decimals or 0)
    if column.decimals is not None:
        return fixed(value, column.decimals)
    text = (in_full if column.in_full else number)(value, column.digits)
    if has_fractions and isinstance(value, float) and value and value.is_integer():
        missing = column.digits - len(str(int(abs(value))))  # 1.00 beside 1.26, not 1
        return f"{text}.{'0' * missing}" if missing > 0 and not {"×", "."} & {*text} else text
    return text


def _value(cell: Cell, column: Column) -> float | None:
    if cell is None or isinstance(cell, str) or math.isnan(cell):
        return None
    return 0 if abs(cell) < column.zero else cell


def _best(column: Column, values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    if column.best is None or len(known) < 2:
        return None
    return min(known) if column.best == "min" else max(known)


def _shades(values: list[float]) -> dict[float, int]:
    """Spread the shades over the orders of magnitude that occur.

    The orders that don't are skipped, or one stray 10⁻¹¹ would give all the rest the deepest.
    """
    sizes = {value: math.log10(min(abs(value), sys.float_info.max)) for value in values}
    smallest = min(sizes.values(), default=0)
    orders = {value: int(size - smallest) for value, size in sizes.items()}
    present = sorted(set(orders.values()))
    if len(present) < 2:
        return {}
    step = min(DEEPEST_SHADE, present[-1]) / (len(present) - 1)
    return {value: round(step * present.index(order)) for value, order in orders.items()}
