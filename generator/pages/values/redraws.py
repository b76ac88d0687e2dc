"""What prose cites as `redraws`: how a script's numbers change with its seed."""

import math
import statistics
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from generator.errors import ReportError, suggest
from generator.figures.swarms import Swarm, draw_swarms, waiting
from generator.learning.intervals import wilson
from generator.outputs import Panel, Variation
from generator.outputs.files import to_csv
from generator.outputs.numbers import untyped
from generator.pages.values.conditions import Expression
from generator.pages.values.scope import Seed


class Share(float):
    """The share of redraws in which a condition holds, with its 95% Wilson interval."""

    def __new__(cls, count: int, total: int) -> "Share":
        return super().__new__(cls, count / total)

    def __init__(self, count: int, total: int) -> None:
        self.count = count
        self.low, self.high = wilson(count, total)


class Spread(float):
    """A number's values over the redraws. Cited alone, it is their mean."""

    def __new__(cls, values: Sequence[float]) -> "Spread":
        return super().__new__(cls, statistics.fmean(values))

    def __init__(self, values: Sequence[float]) -> None:
        self._sorted = sorted(values)
        self.mean, self.sd = float(self), statistics.stdev(values)
        self.min, self.median, self.max = map(self.quantile, (0, 0.5, 1))
        self.low, self.high = self.quantile(0.025), self.quantile(0.975)

    def quantile(self, share: float) -> float:
        """Interpolated between neighbours, as NumPy's is."""
        if not 0 <= share <= 1:
            raise ReportError(f"A quantile is from 0 to 1, such as 0.95, not {share}.")
        place = share * (len(self._sorted) - 1)
        below, above = self._sorted[math.floor(place)], self._sorted[math.ceil(place)]
        return below + place % 1 * (above - below) if place % 1 else below

    def __getattr__(self, name: str) -> Any:
        if name.startswith(("_", "jinja_")):
            raise AttributeError(name)
        known = ["mean", "sd", "median", "min", "max", "low", "high", "quantile"]
        raise ReportError(f"A number's redraws have no '{name}'. {suggest(name, known)}")


class Pending(float):
    """NaN, as is every part of it: a share or a spread whose redraws are still running."""

    count = low = high = mean = sd = min = median = max = math.nan

    def __new__(cls) -> "Pending":
        return super().__new__(cls, math.nan)

    def quantile(self, share: float) -> float:
        return math.nan

    def __getitem__(self, name: str | int) -> "Pending":
        """As in `redraws.main.accuracy`, since it is not yet known what `main` is."""
        if hasattr(self, str(name)):
            raise KeyError(name)  # so that Jinja takes the attribute
        return self

    def __iter__(self) -> Iterator[float]:
        return iter([math.nan])


class Entries:
    """`redraws.main`, on the way to `redraws.main.accuracy`."""

    def __init__(self, redraws: "Redraws", name: str) -> None:
        self._redraws, self._name = redraws, name

    def __getitem__(self, entry: str) -> Any:
        return self._redraws[f"{self._name}.{entry}"]

    def __iter__(self) -> Any:
        raise ReportError(f"Cite one of its entries, as in redraws.{self._name}.NAME.mean.")


class Redraws:
    """`vary` is the constant that took each redraw's seed, if there is one.

    A variation that is still running is None. Until all have come, every number is NaN.
    """

    def __init__(self, variations: Sequence[Variation | None], vary: str | None = None) -> None:
        self._variations, self._vary = [each for each in variations if each], vary
        self._is_pending = None in variations
        self._known = dict.fromkeys(name for each in self._variations for name in each.values)
        self.count = len(variations)
        self.cited: dict[str, dict[str, float]] = {}  # by expression, for results.json

    @property
    def seeds(self) -> list[Seed] | Pending:
        return Pending() if self._is_pending else [Seed(each.seed) for each in self._variations]

    def __getitem__(self, name: str) -> "Spread | Pending | Entries":
        """`redraws.accuracy`. After a KeyError, Jinja takes our attribute of that name."""
        if name in ("count", "share", "of") or (name == "seeds" and name not in self._known):
            raise KeyError(name)
        if name not in self._known and any(each.startswith(f"{name}.") for each in self._known):
            return Entries(self, name)
        return self.of(name)

    def __iter__(self) -> Any:
        raise ReportError('Cite a part of the redraws, such as redraws.share("a > b").')

    def share(self, condition: str) -> Share | Pending:
        if not isinstance(condition, str):
            raise ReportError('Put the condition in quotes, as in redraws.share("a > b").')
        expression = Expression(condition)
        if self._is_pending:
            return Pending()
        self._require_variety(expression.names)
        outcomes = self._values(expression)
        if not all(isinstance(outcome, bool) for outcome in outcomes):
            advice = f"Compare it with something, or cite redraws.of({condition!r}).mean."
            raise ReportError(f"'{condition}' is not true or false. {advice}")
        share = Share(sum(outcomes), self.count)
        self.cited[condition] = {"share": float(share), **vars(share)}
        return share

    def of(self, expression: str) -> Spread | Pending:
        if not isinstance(expression, str):
            raise ReportError('Put the expression in quotes, as in redraws.of("a - b").')
        if self._is_pending:
            return Pending()
        parsed = Expression(expression)
        self._require_variety(parsed.names)
        spread = Spread(self._numbers(parsed))
        self.cited[expression] = {k: v for k, v in vars(spread).items() if not k.startswith("_")}
        return spread

    def panels(self, target: str, this_run: Mapping[str, Any]) -> list[Panel]:
        """The figure `redraws:a+b`. `this_run` has the values of the script's main run."""
        expressions = _rows(target)
        if self._is_pending:
            return [waiting(len(self._variations), self.count)]
        self._require_variety([name for each in expressions for name in each.names])
        swarms = []
        for expression in expressions:
            values = self._numbers(expression)
            spread = Spread(values)
            own = _evaluate(expression, this_run, "the script's own run")
            swarms.append(Swarm(expression.text, values, (spread.low, spread.high), own))
        return draw_swarms(swarms)

    def csv(self, target: str) -> bytes | None:
        """Each redraw's seed, and its values in the figure `redraws:a+b`, once all have run."""
        if self._is_pending:
            return None
        expressions = _rows(target)
        columns = [self._numbers(each) for each in expressions]
        rows = zip((each.seed for each in self._variations), *columns, strict=True)
        return to_csv([["seed", *(each.text for each in expressions)], *rows])

    def _numbers(self, expression: Expression) -> list[float]:
        values = self._values(expression)
        for value, variation in zip(values, self._variations, strict=True):
            if isinstance(value, str) or not math.isfinite(value):
                where = f"the redraw with seed {variation.seed}"
                raise ReportError(f"'{expression.text}' is {value!r} in {where}, not a number.")
        return [value + 0 for value in values]  # True counts as 1

    def _values(self, expression: Expression) -> list[Any]:
        return [
            _evaluate(expression, variation.values, f"the redraw with seed {variation.seed}")
            for variation in self._variations
        ]

    def _require_variety(self, names: list[str]) -> None:
        """One draw repeated would pass for a conclusion that always holds."""
        for name in names:
            if name not in self._known:
                problem = f"The script leaves no number, boolean or short text called '{name}'."
                raise ReportError(f"{problem} {suggest(name, self._known)}")
        if not names:
            raise ReportError("This uses none of the script's variables, so it can't vary.")
        if any(_varies([each.values.get(name) for each in self._variations]) for name in names):
            return
        seed = self._vary or "SEED"
        advice = f"Write {seed} wherever the script has a fixed seed, as in random_state={seed}"
        if not self._vary:
            advice += ', set SEED = 0 at its top, and add vary = "SEED" under [redraws]'
        listed = " and ".join(f"'{name}'" for name in dict.fromkeys(names))
        problem = f"{listed} never changed in {self.count} redraws, so they repeat one draw."
        raise ReportError(f"{problem} {advice}.")


def _rows(target: str) -> list[Expression]:
    return [Expression(text) for text in target.split("+")]


def _varies(values: list[Any]) -> bool:
    """By more than rounding, which the order of a parallel sum can change."""
    values = list(map(untyped, values))
    if all(isinstance(value, float) and math.isfinite(value) for value in values):
        return not math.isclose(min(values), max(values), rel_tol=1e-12)
    return len(set(map(repr, values))) > 1


def _evaluate(expression: Expression, values: Mapping[str, Any], run: str) -> Any:
    for name in expression.names:
        if name not in values:
            raise ReportError(f"'{name}' has no value in {run}. Have the script always set it.")
        if values[name] != values[name]:  # every comparison with NaN is false, in silence
            raise ReportError(f"'{name}' is NaN in {run}. Run the script with it to see why.")
    try:
        return untyped(expression.value(values))
    except (ArithmeticError, TypeError, ValueError) as error:
        cause = str(error).rstrip(".")
        raise ReportError(f"'{expression.text}' failed in {run}: {cause}.") from error
