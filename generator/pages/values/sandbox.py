"""The one language of prose and of redraws' conditions: Jinja's sandbox, with Python's meanings.

An expression can reach only the values that it is given, and pays for its work from a budget.
"""

import functools
from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

from jinja2 import Undefined, nodes
from jinja2.runtime import Context, LoopContext
from jinja2.sandbox import ImmutableSandboxedEnvironment, safe_range
from jinja2.utils import Namespace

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
from generator.pages.values.limits import INSTANT, SIZED, STEP, Budget, bits, check_bits
from generator.pages.values.syntax import CONSTANTS, Metering, PythonParser

Number = int | float | Decimal | Fraction

# Jinja's filters, but for those that lay out plain text or HTML, or give a random result.
FILTERS = """
    abs batch capitalize count d default dictsort e escape first format groupby items join last
    length list lower map max min reject rejectattr replace reverse round safe select selectattr
    slice sort string sum title trim truncate unique upper wordcount
"""
# Those that prose may call on a number, a text, a list, a set or a dict.
METHODS = """
    as_integer_ratio bit_length capitalize count endswith find format get index is_integer isalpha
    isdigit islower isupper items join keys lower lstrip partition removeprefix removesuffix replace
    rpartition rsplit rstrip split splitlines startswith strip title upper values
    denominator imag numerator real difference intersection issubset issuperset union quantile
"""
JINJAS_OWN = ("_loop_vars", "_block_vars")  # keywords that it adds to a call
# Jinja's filters that ignore case by default, and how many arguments each must have.
IGNORING_CASE = {"dictsort": 1, "groupby": 2, "max": 1, "min": 1, "sort": 1, "unique": 1}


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
        self.rounded: dict[int, Number] = {}  # by id, what `round` gave: it shows all its digits
        chosen: dict[str, Any] = {name: self.filters[name] for name in FILTERS.split()}
        chosen |= {"int": _converter(int), "float": _converter(float), **filters}
        self.filters = {name: self._metered(name, each) for name, each in chosen.items()}
        self.filters |= {  # which `Metering` puts into each template
            "_spend": self.budget.spend,
            "_weighed": self.budget.weighed,
            "_compared": self._compared,
            "_compared_with": lambda value: _right_operand(self._compared(value)),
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
        is_list = isinstance(obj, list) and not isinstance(obj, Labelled)
        if is_list and isinstance(argument, tuple):  # as in matrix[0, 1]
            return functools.reduce(self._by_place, argument, obj)
        has_facts = isinstance(obj, HasFacts) and not isinstance(obj, Labelled | Frame)
        if has_facts and isinstance(argument, str) and argument in obj.facts:
            return self.found(obj, argument, obj.facts[argument])  # for map(attribute="shape")
        if isinstance(obj, Instance):  # it has nothing but its facts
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
        is_plain = isinstance(obj, (*SIZED, Number)) and not isinstance(obj, Namespace)
        if is_plain and callable(value) and attr not in METHODS.split():
            return False
        if isinstance(obj, StandIn) or (isinstance(obj, Frame) and attr not in ("items", "keys")):
            return False
        return super().is_safe_attribute(obj, attr, value)

    def unsafe_undefined(self, obj: Any, attribute: str) -> Undefined:
        """What is out of reach is reported as missing, with advice."""
        return self.undefined(obj=obj, name=attribute)

    def wrap_str_format(self, value: Any) -> Callable[..., str] | None:
        """Jinja's hook for a text's `format` method."""
        safe_format = super().wrap_str_format(value)
        if safe_format is None:
            return None

        def metered(*arguments: Any, **options: Any) -> str:
            self.budget.spend_on_formatting(value.__self__, [arguments, options])
            return Formatted(safe_format(*arguments, **options))

        return metered

    def call(__self, __context: Context, __obj: Any, *args: Any, **kwargs: Any) -> Any:
        """Jinja's odd names leave every keyword free for the function."""
        name = "" if isinstance(__obj, Undefined) else getattr(__obj, "__name__", "")
        owner = getattr(__obj, "__self__", None) if name else None
        paid_for = [*args, *(value for key, value in kwargs.items() if key not in JINJAS_OWN)]
        if isinstance(owner, SIZED) and name != "get":
            paid_for.insert(0, owner)
        __self.budget.spend_on_call(name, [] if name == "len" else paid_for)
        return __self._result(name, super().call(__context, __obj, *args, **kwargs))

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        self.budget.spend_on_operator(operator, left, right)
        operation = self.binop_table[operator]
        if isinstance(left, Typed) or isinstance(right, Typed):
            if isinstance(left, int | float) and isinstance(right, int | float):
                return calculate(operation, left, right)
            if isinstance(left, Fraction) or isinstance(right, Fraction):
                raise ValueError("To mix a Fraction with NumPy's numbers, write `| float` first.")
        result = operation(left, right)
        if isinstance(result, complex):
            raise ValueError("This has no real value.")
        return Set(result) if isinstance(result, frozenset) else self.budget.weighed(result)

    def _metered(self, name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        """A filter or a test that pays for its work, and treats values as Python does."""
        first = 1 if hasattr(function, "jinja_pass_arg") else 0  # Jinja's context may come before

        @functools.wraps(function, assigned=())  # only for the attributes that Jinja reads
        def metered(*arguments: Any, **options: Any) -> Any:
            if name in INSTANT:
                self.budget.spend(STEP)
                return function(*arguments, **options)
            if name in IGNORING_CASE and len(arguments[first:]) <= IGNORING_CASE[name]:
                options = {"case_sensitive": True} | options
            if name in ("true", "false", "boolean", "sameas"):  # these test by identity
                arguments = tuple(map(untyped, arguments))
            given = [*arguments[first:], *options.values()]
            if name in ("divisibleby", "even", "odd") and isinstance(given[0], str):
                raise TypeError(f"Only a number can be {name}.")  # Jinja's % would format a text
            if name == "format":
                self.budget.weigh(given)  # before any of it is made a text
                self.budget.spend_on_formatting(str(given[0]), given[1:])
            self.budget.spend_on_call(name, given)
            return self._result(name, function(*arguments, **options))

        return metered

    def _result(self, name: str, value: Any) -> Any:
        """What prose gets from a call of this name."""
        if name == "round" and isinstance(value, Number):
            self.rounded[id(value)] = value
        return self.budget.weighed(list(value) if _is_lazy(value) else value)

    def _compared(self, value: Any) -> Any:
        if isinstance(value, StandIn) and not isinstance(value, Date):
            raise value.refusal()
        return self.budget.weighed(value)


def _right_operand(number: Any) -> Any:
    """A NumPy integer as a NumPy float, so that `0.5 < n` gives NumPy's boolean, as it does there.

    Python lets the right operand answer only if it is of a subclass of the left one's type.
    """
    is_exact = isinstance(number, Integer) and abs(untyped(number)) < 2**53
    return typed(number, "float64") if is_exact else number


def _is_lazy(value: Any) -> bool:
    """`map` and `select` give generators, which would be true even when empty."""
    return isinstance(value, Iterator) and not isinstance(value, LoopContext)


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
    """Bounds may have 40 bits. Far larger numbers can share one hash, and make a dict crawl."""
    check_bits(max(map(bits, bounds)) * 100)
    return safe_range(*bounds)
