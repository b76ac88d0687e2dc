"""The one language of prose and of redraws' conditions: Jinja's sandbox, with Python's meanings.

An expression can reach only the values that it is given, and pays for its work from a budget.
"""

import functools
import math
from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

from jinja2 import Undefined, nodes
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment, safe_range

from generator.outputs.numbers import Integer, Typed, calculate, typed, untyped
from generator.outputs.variables import (
    ADVICE,
    ORDER,
    Array,
    Date,
    Frame,
    HasFacts,
    Instance,
    Labelled,
    Set,
    StandIn,
    refuses,
)
from generator.pages.values.limits import SIZED, STEP, Budget, bits, check_bits, check_options
from generator.pages.values.syntax import CONSTANTS, Metering, PythonParser

Exact = int | Fraction
Number = int | float | Decimal | Fraction

# Jinja's filters, but for those that lay out plain text or HTML, or give a random result.
FILTERS = """
    abs batch capitalize count d default dictsort e escape first format groupby items join last
    length list lower map max min reject rejectattr replace reverse round safe select selectattr
    slice sort string sum title trim truncate unique upper wordcount
"""
METHODS = """
    as_integer_ratio bit_length capitalize count endswith find format get index is_integer isalpha
    isdigit islower isupper items join keys lower lstrip partition removeprefix removesuffix replace
    rpartition rsplit rstrip split splitlines startswith strip title upper values
    denominator imag numerator real difference intersection issubset issuperset union quantile
"""
# How the cost of a filter, a function or a method grows, where it is not with its arguments' size.
INSTANT = {"count", "d", "default", "first", "last", "length", "defined", "undefined"}
BY_OPTIONS = {"batch", "brief", "digits", "fixed", "percent", "round", "slice"}
BY_PRODUCT = {"join", "lstrip", "replace", "rpartition", "rsplit", "rstrip", "strip", "trim"}
JINJAS_OWN = ("_loop_vars", "_block_vars")  # keywords that it adds to a call
IGNORING_CASE = ("dictsort", "groupby", "max", "min", "sort", "unique")  # in Jinja, by default


@refuses(f"mul rmul {ORDER}")
class Formatted(str):
    """A number in words, which `100 * x | fixed(1)` must not repeat a hundred times."""

    def refusal(self) -> ValueError:
        return ValueError("A filter comes before an operator. Write (100 * x) | fixed(1), say.")


class Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset(ImmutableSandboxedEnvironment.default_binop_table)

    def __init__(self, filters: Mapping[str, Callable[..., Any]] = {}, **options: Any) -> None:
        super().__init__("<%", "%>", "<%=", "%>", "<%#", "%>", optimized=False, **options)
        self.budget = Budget()
        self.rounded: dict[int, Number] = {}  # what `round` gave, by id: its digits are set
        chosen: dict[str, Any] = {name: self.filters[name] for name in FILTERS.split()}
        chosen |= {"int": _converter(int), "float": _converter(float), **filters}
        self.filters = {name: self._metered(name, each) for name, each in chosen.items()}
        self.filters |= {
            "_spend": self.budget.spend,
            "_weighed": self._weighed,
            "_compared": self._compared,
            "_compared_with": lambda value: _deciding(self._compared(value)),
        }
        tests: dict[str, Any] = self.tests
        self.tests = {name: self._metered(name, each) for name, each in tests.items()}
        del self.globals["lipsum"]
        self.globals |= {each.__name__: each for each in (abs, len, max, min, round, sum)}
        self.globals |= {**CONSTANTS, "range": _range, "dict": _dict}

    def _parse(self, source: str, name: str | None, filename: str | None) -> nodes.Template:
        tree = PythonParser(self, source, name, filename).parse()
        Metering().visit(tree)
        return tree

    def getattr(self, obj: Any, attribute: str) -> Any:
        """A result named `values` or `items` wins over the dict method."""
        if isinstance(obj, Labelled | Frame) and attribute in obj.taken and attribute in obj.labels:
            problem = "This is both a label and a property."
            raise ValueError(f'{problem} Write ["{attribute}"]. {ADVICE}')
        if isinstance(obj, HasFacts) and attribute in obj.facts:
            return self.found(obj, attribute, obj.facts[attribute])
        if isinstance(obj, Labelled | Frame) and attribute == "iloc":
            return self.found(obj, attribute, obj.iloc)
        return self.getitem(obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        self.budget.spend(STEP + self.budget.weigh(argument))
        is_by_place = isinstance(obj, list) and not isinstance(obj, Labelled)
        if is_by_place and isinstance(argument, tuple):  # as in matrix[0, 1]
            return functools.reduce(self._by_place, argument, obj)
        has_facts = isinstance(obj, HasFacts) and not isinstance(obj, Labelled | Frame)
        if has_facts and isinstance(argument, str) and argument in obj.facts:
            return self.found(obj, argument, obj.facts[argument])  # for map(attribute="shape")
        if isinstance(obj, Instance):
            return self.undefined(obj=obj, name=argument)
        return self.found(obj, argument, super().getitem(obj, argument))

    def found(self, owner: Any, key: Any, value: Any) -> Any:
        """What an item or an attribute gives. Prose also notes that it was cited."""
        return value

    def _by_place(self, row: Any, place: Any) -> Any:
        if not isinstance(place, int):
            raise ValueError(f"Give a whole number for each axis. {ADVICE}")
        return self.getitem(row.iloc if isinstance(row, Labelled) else row, place)

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        if isinstance(obj, HasFacts) and not isinstance(obj, dict):  # not a list's `count`, say
            return isinstance(obj, Labelled) and attr == "items"
        is_plain = isinstance(obj, (*SIZED, Number)) and not hasattr(obj, "_Namespace__attrs")
        if is_plain and callable(value) and attr not in METHODS.split():
            return False
        if isinstance(obj, StandIn) or (isinstance(obj, Frame) and attr not in ("items", "keys")):
            return False
        return super().is_safe_attribute(obj, attr, value)

    def unsafe_undefined(self, obj: Any, attribute: str) -> Undefined:
        return self.undefined(obj=obj, name=attribute)

    def wrap_str_format(self, value: Any) -> Callable[..., str] | None:
        if (format := super().wrap_str_format(value)) is None:
            return None

        def metered(*arguments: Any, **options: Any) -> str:
            self.budget.spend_on_formatting(value.__self__, [arguments, options])
            return Formatted(format(*arguments, **options))

        return metered

    def call(__self, __context: Context, __obj: Any, *args: Any, **kwargs: Any) -> Any:
        """Jinja's odd names leave every keyword free for the function."""
        name = "" if isinstance(__obj, Undefined) else getattr(__obj, "__name__", "")
        owner = getattr(__obj, "__self__", None) if name else None
        given = [owner, *args] if isinstance(owner, SIZED) and name != "get" else list(args)
        call = functools.partial(super().call, __context, __obj, *args, **kwargs)
        options = [value for key, value in kwargs.items() if key not in JINJAS_OWN]
        return __self._paid(name, call, [] if name == "len" else [*given, *options])

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        self.budget.spend(STEP)
        sizes = self.budget.weigh(left), self.budget.weigh(right)
        if operator == "*":
            for size, count in zip(sizes, (right, left), strict=True):
                self.budget.spend(size * max(int(count), 0) if isinstance(count, int) else 0)
        elif operator == "%" and isinstance(left, str):
            self.budget.spend_on_formatting(left, right)
        elif operator == "**" and isinstance(left, Exact) and isinstance(right, Exact):
            check_bits((bits(left) - 1) * abs(untyped(right)))
        operation = self.binop_table[operator]
        if isinstance(left, Typed) or isinstance(right, Typed):
            if isinstance(left, int | float) and isinstance(right, int | float):
                return calculate(operation, left, right)
            if isinstance(left, Fraction) or isinstance(right, Fraction):
                raise ValueError("To mix a Fraction with NumPy's numbers, write `| float` first.")
        result = operation(left, right)
        if isinstance(result, complex):
            raise ValueError("This has no real value.")
        return Set(result) if isinstance(result, frozenset) else self._weighed(result)

    def _metered(self, name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        skipped = int(hasattr(function, "jinja_pass_arg"))  # the context, which Jinja puts first

        @functools.wraps(function)
        def metered(*arguments: Any, **options: Any) -> Any:
            if name in IGNORING_CASE and len(arguments) <= skipped + 1 + (name == "groupby"):
                options = {"case_sensitive": True} | options
            if name in ("true", "false", "boolean", "sameas"):
                arguments = tuple(map(untyped, arguments))
            if name in INSTANT:
                self.budget.spend(STEP)
                return function(*arguments, **options)
            given = [*arguments[skipped:], *options.values()]
            if name in ("divisibleby", "even", "odd") and isinstance(given[0], str):
                raise TypeError(f"Only a number can be {name}.")  # Jinja's % would format a text
            if name == "format":
                self.budget.weigh(given)
                self.budget.spend_on_formatting(str(given[0]), given[1:])
            return self._paid(name, functools.partial(function, *arguments, **options), given)

        return metered

    def _paid(self, name: str, call: Callable[[], Any], given: list[Any]) -> Any:
        """The call's result. It is paid for first, since a short call can make a huge one."""
        self.budget.spend(STEP)
        sizes = list(map(self.budget.weigh, given))
        if name in BY_OPTIONS:
            check_options(given[1:])
        if name in BY_PRODUCT or name in ("batch", "slice"):
            self.budget.spend(math.prod(max(size, 1) for size in sorted(sizes)[-2:]))
        if name == "sum" and any(isinstance(start, list | tuple) for start in given[1:]):
            self.budget.spend(sizes[0] ** 2 // STEP)  # each step copies all that went before
        result = call()
        if name == "round" and isinstance(result, Number):
            self.rounded[id(result)] = result
        return self._weighed(list(result) if _is_lazy(result) else result)

    def _weighed(self, value: Any) -> Any:
        self.budget.spend(STEP // 4)
        self.budget.weigh(value)
        return value

    def _compared(self, value: Any) -> Any:
        if isinstance(value, StandIn) and not isinstance(value, Date):
            raise value.refusal()
        return self._weighed(value)


def _deciding(number: Any) -> Any:
    """In `0.5 < n`, Python would ask a float how to compare, but not NumPy's integer."""
    is_exact = isinstance(number, Integer) and abs(untyped(number)) < 2**53
    return typed(number, "float64") if is_exact else number


def _is_lazy(value: Any) -> bool:
    """As what `map` and `select` give, which would be true even when empty."""
    return isinstance(value, Iterator) and not hasattr(value, "index0")  # not a loop's `loop`


def _converter(kind: type) -> Callable[..., Any]:
    """Jinja's `int` and `float` give 0 for what they can't convert, without a word."""

    def convert(value: Any, default: Any = None) -> Any:
        if isinstance(value, Array | StandIn):
            raise value.refusal()
        try:
            return kind(float(value) if isinstance(value, str) and "." in value else value)
        except (TypeError, ValueError, OverflowError):
            if default is None:
                raise
            return default

    return convert


def _dict(*pairs: Any, **entries: Any) -> dict[Any, Any]:
    """The class itself would offer `dict.clear(params)`."""
    return dict(*pairs, **entries)


def _range(*bounds: int) -> range:
    check_bits(max(map(bits, bounds)) * 100)  # larger numbers can be made to share one hash
    return safe_range(*bounds)
