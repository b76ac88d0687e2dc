"""How much work one page's tags may do, so that a stranger's prose can't hang a build."""

import math
import re
from fractions import Fraction
from typing import Any

from jinja2.utils import Namespace

from generator.outputs.numbers import untyped

BUDGET = 20_000_000  # for a page. An item of a list or a character of a text costs one.
STEP = 40  # the cost of a call, an operator, or a turn of a loop
MAX_BITS = 4096  # in a whole number
MAX_OPTION = 1000  # for a number of digits, or of rows to make
ADVICE = "Work it out in the script, and cite the result."

# By the name of a filter, a test or a method. The cost of any other is the size of its arguments.
INSTANT = {"count", "d", "default", "first", "last", "length", "defined", "undefined"}
GROW_WITH_OPTIONS = {"batch", "brief", "digits", "fixed", "percent", "round", "slice"}
GROW_WITH_PRODUCT = {  # of the sizes of two arguments
    *("batch", "join", "lstrip", "replace", "rpartition", "rsplit", "rstrip"),
    *("slice", "strip", "trim"),
}
# A format whose width is one of its values: %*d, %(name)*d or {:{}}.
WIDTH_FROM_VALUE = r"%[^a-zA-Z%]*\*|\)[^a-zA-Z%]*\*|\{[^{}]*:[^{}]*\{"

Exact = int | Fraction
VIEWS: Any = type({}.keys()), type({}.values()), type({}.items())
SIZED: Any = (str, range, list, tuple, dict, set, frozenset, Namespace, *VIEWS)


class Budget:
    """Work is paid for before it is done, since a short expression can make a huge value."""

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
                self.spend(str.__len__(value))  # a stand-in for an object refuses `len`
            elif isinstance(value, range):
                self.spend(len(value))
            elif isinstance(value, Exact):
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

    def weighed(self, value: Any) -> Any:
        """The value itself, once it is paid for."""
        self.spend(STEP // 4)
        self.weigh(value)
        return value

    def spend_on_call(self, name: str, arguments: list[Any]) -> None:
        """A method's owner, or the value that is filtered, is the first argument."""
        self.spend(STEP)
        sizes = list(map(self.weigh, arguments))
        if name in GROW_WITH_OPTIONS:
            for option in arguments[1:]:
                if isinstance(option, int | float) and abs(option) > MAX_OPTION:
                    raise OverflowError(f"{option} is too many here. The most is {MAX_OPTION}.")
        if name in GROW_WITH_PRODUCT:
            self.spend(math.prod(max(size, 1) for size in sorted(sizes)[-2:]))
        if name == "sum" and any(isinstance(start, list | tuple) for start in arguments[1:]):
            self.spend(sizes[0] ** 2 // STEP)  # each step copies all that went before

    def spend_on_operator(self, operator: str, left: Any, right: Any) -> None:
        self.spend(STEP)
        left_size, right_size = self.weigh(left), self.weigh(right)
        if operator == "*":  # which may repeat a text or a list
            for size, times in (left_size, right), (right_size, left):
                if isinstance(times, int):
                    self.spend(size * max(int(times), 0))
        elif operator == "%" and isinstance(left, str):
            self.spend_on_formatting(left, right)
        elif operator == "**" and isinstance(left, Exact) and isinstance(right, Exact):
            check_bits((bits(left) - 1) * abs(untyped(right)))

    def spend_on_formatting(self, template: str, values: Any) -> None:
        """Any number in the template may be a width, and any field may show any value."""
        if re.search(WIDTH_FROM_VALUE, template):
            raise ValueError("Write a format's width and digits in the format itself.")
        widths = sum(map(int, re.findall(r"\d+", template)))
        fields = template.count("%") + template.count("{")
        self.spend(len(template) + widths + fields * self.weigh(values))


def bits(number: Exact) -> int:
    return max(number.numerator.bit_length(), number.denominator.bit_length())


def check_bits(count: float) -> None:
    if count > MAX_BITS:
        raise OverflowError(f"This number is too large. {ADVICE}")


def _parts(value: Any) -> list[Any]:
    """Through the built-in types' own methods, which a frame or a column overrides."""
    if isinstance(value, Namespace):
        value = value._Namespace__attrs
    if isinstance(value, dict):
        return [*dict.keys(value), *dict.values(value)]
    return list.copy(value) if isinstance(value, list) else list(value)
