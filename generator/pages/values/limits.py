"""How much work one page's tags may do, so that a stranger's prose can't hang a build."""

import re
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from jinja2.utils import Namespace

BUDGET = 20_000_000  # for a page. An item of a list or a character of a text costs one.
STEP = 40  # the cost of a call, an operator, or a turn of a loop
MAX_BITS = 4096  # in a whole number
MAX_OPTION = 1000  # for a number of digits, or of rows to make
ADVICE = "Work it out in the script, and cite the result."

VIEWS: Any = type({}.keys()), type({}.values()), type({}.items())
SIZED: Any = (str, range, list, tuple, dict, set, frozenset, Namespace, *VIEWS)


class Budget:
    def __init__(self) -> None:
        self._left = BUDGET

    def spend(self, cost: int) -> None:
        self._left -= cost
        if self._left < 0:
            raise OverflowError(f"This page's tags do too much work. {ADVICE}")

    def weigh(self, value: Any) -> int:
        """Pay for going through all of a value, and say what that cost.

        A part that recurs is paid for each time, as comparing or printing would visit it.
        """
        before, waiting = self._left, [value]
        while waiting:
            value = waiting.pop()
            if isinstance(value, str):
                self.spend(str.__len__(value))
            elif isinstance(value, range):
                self.spend(len(value))
            elif isinstance(value, int | Fraction):
                check_bits(bits(value))
            elif isinstance(value, SIZED):
                parts = _parts(value)
                self.spend(STEP + len(parts))
                kinds = set(map(type, parts))
                if int in kinds:  # a long number is slow to print
                    self.spend(sum(n.bit_length() for n in parts if type(n) is int) // 32)
                if any(issubclass(kind, SIZED) for kind in kinds):
                    self.spend(3 * len(parts))
                    waiting += parts
        return before - self._left

    def spend_on_formatting(self, template: str, values: Any) -> None:
        """Any number in the template may be a width, and any field may show any value."""
        if re.search(r"%[^a-zA-Z%]*\*|\)[^a-zA-Z%]*\*|\{[^{}]*:[^{}]*\{", template):
            raise ValueError("Write a format's width and digits in the format itself.")
        widths = sum(map(int, re.findall(r"\d+", template)))
        fields = template.count("%") + template.count("{")
        self.spend(len(template) + widths + fields * self.weigh(values))


def bits(number: int | Fraction) -> int:
    return max(number.numerator.bit_length(), number.denominator.bit_length())


def check_bits(count: float) -> None:
    if count > MAX_BITS:
        raise OverflowError(f"This number is too large. {ADVICE}")


def check_options(options: Iterable[Any]) -> None:
    for option in options:
        if isinstance(option, int | float) and abs(option) > MAX_OPTION:
            raise OverflowError(f"{option} is too many here. The most is {MAX_OPTION}.")


def _parts(value: Any) -> list[Any]:
    if isinstance(value, Namespace):
        value = value._Namespace__attrs
    if isinstance(value, dict):
        return [*dict.keys(value), *dict.values(value)]
    return list.copy(value) if isinstance(value, list) else list(value)
