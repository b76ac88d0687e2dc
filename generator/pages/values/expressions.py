"""The small expressions that prose writes over a script's variables: `acc_knn > acc_lr + 0.01`."""

import ast
import itertools
import math
import operator
from collections.abc import Callable, Mapping
from typing import Any

from generator.errors import ReportError

ARITHMETIC: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
COMPARISONS: dict[type, Callable[..., Any]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
FUNCTIONS: dict[str, Callable[..., Any]] = {"abs": abs, "min": min, "max": max, "round": round}
ALLOWED = (
    "Use the script's top-level numbers with + - * / **, comparisons, and, or, not, "
    f"and {', '.join(FUNCTIONS)}. Give anything else a variable of its own in the script."
)


class Expression:
    """Python's syntax, walked rather than run, so that it can reach nothing but the values."""

    def __init__(self, text: str) -> None:
        self.text = str(text).strip()
        try:
            self._tree = ast.parse(self.text, mode="eval").body
        except (SyntaxError, ValueError) as error:
            advice = "Compare with ==." if " = " in self.text else ALLOWED
            raise ReportError(f"Can't read '{self.text}'. {advice}") from error
        self.names: list[str] = []
        self._check(self._tree)

    def value(self, variables: Mapping[str, Any]) -> Any:
        return _evaluate(self._tree, variables)

    def _check(self, node: ast.expr) -> None:
        match node:
            case ast.Name(name):
                self.names += [name] * (name not in self.names)
                parts: list[Any] = []
            case ast.Constant(int() | float() | str()):
                parts = []
            case ast.BinOp(left, op, right) if type(op) in ARITHMETIC:
                parts = [left, right]
            case ast.UnaryOp(ast.Not() | ast.USub() | ast.UAdd(), operand):
                parts = [operand]
            case ast.Compare(left, ops, others) if all(type(op) in COMPARISONS for op in ops):
                parts = [left, *others]
            case ast.BoolOp(_, parts):
                pass
            case ast.Call(ast.Name(function), parts, []) if function in FUNCTIONS:
                pass
            case _:
                raise ReportError(f"Redraws can't work out '{ast.unparse(node)}'. {ALLOWED}")
        for part in parts:
            self._check(part)


def _evaluate(node: ast.expr, variables: Mapping[str, Any]) -> Any:
    def value(part: ast.expr) -> Any:
        return _evaluate(part, variables)

    def number(part: ast.expr) -> Any:
        if isinstance(result := value(part), str):
            raise TypeError(f"{ast.unparse(part)} is a text, not a number")
        return result

    def truth(part: ast.expr) -> bool:
        if not isinstance(result := value(part), bool):
            raise TypeError(f"{ast.unparse(part)} is not true or false; compare it with something")
        return result

    match node:
        case ast.Name(name):
            return variables[name]
        case ast.BinOp(left, op, right):
            return ARITHMETIC[type(op)](number(left), number(right))
        case ast.UnaryOp(ast.Not(), operand):
            return not truth(operand)
        case ast.UnaryOp(sign, operand):
            return ARITHMETIC[type(sign)](number(operand))
        case ast.Compare(left, ops, others):
            pairs = itertools.pairwise(map(value, [left, *others]))
            return all(COMPARISONS[type(op)](*pair) for op, pair in zip(ops, pairs, strict=True))
        case ast.BoolOp(join, parts):
            return (all if isinstance(join, ast.And) else any)(map(truth, parts))
        case ast.Call(ast.Name(function), arguments):
            return FUNCTIONS[function](*map(number, arguments))
    return ast.literal_eval(node)
