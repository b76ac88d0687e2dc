"""An expression over each redraw's variables, such as `acc_knn > main.acc + 0.01`.

It is written as in Python, which has `.5` where Jinja has only `0.5`. So Python's parser reads it,
to find its variables. It is then worked out by prose's sandbox, like any cited value.
"""

import ast
from collections.abc import Mapping
from typing import Any

from jinja2 import StrictUndefined, TemplateSyntaxError

from generator.errors import ReportError
from generator.outputs.numbers import untyped
from generator.pages.values.sandbox import Sandbox

FUNCTIONS = ("abs", "min", "max", "round")
ALLOWED = (
    "Use the script's numbers with arithmetic, comparisons, and, or, not, "
    f"and {', '.join(FUNCTIONS)}. Give anything else a variable of its own in the script."
)


class Expression:
    def __init__(self, text: str) -> None:
        self.text = str(text).strip()
        renamer = Renamer()
        try:
            source = ast.unparse(renamer.visit(ast.parse(self.text, mode="eval")))
            sandbox = Sandbox(undefined=StrictUndefined)
            self._template = sandbox.from_string(f"<% set result = {source} %>")
        except (SyntaxError, TemplateSyntaxError, ValueError, RecursionError) as error:
            advice = "Compare with ==." if " = " in self.text else ALLOWED
            raise ReportError(f"Can't read '{self.text}'. {advice}") from error
        self.names = renamer.names

    def value(self, variables: Mapping[str, Any]) -> Any:
        given = {f"v{n}": variables[name] for n, name in enumerate(self.names)}
        module: Any = self._template.make_module(given | {"truth": _truth})
        return module.result


class Renamer(ast.NodeTransformer):
    """Calls the variables v0, v1 and so on, and refuses what a redraw's values can't answer."""

    def __init__(self) -> None:
        self.names: list[str] = []

    def visit_Name(self, node: ast.expr) -> ast.expr:
        name = _dotted(node)
        if name not in self.names:
            self.names.append(name)
        return ast.Name(f"v{self.names.index(name)}")

    visit_Attribute = visit_Subscript = visit_Name

    def visit_Call(self, node: ast.Call) -> ast.expr:
        if ast.unparse(node.func) not in FUNCTIONS or node.keywords:
            raise _refusal(node)
        return ast.Call(node.func, list(map(self.visit, node.args)), [])

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        return ast.BoolOp(node.op, list(map(self._as_condition, node.values)))

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        visit = self._as_condition if isinstance(node.op, ast.Not) else self.visit
        return ast.UnaryOp(node.op, visit(node.operand))

    def _as_condition(self, node: ast.expr) -> ast.expr:
        words = ast.Constant(ast.unparse(node))
        return ast.Call(ast.Name("truth"), [self.visit(node), words], [])


def _dotted(node: ast.expr) -> str:
    """`config.lr` and `config["lr"]` are one name."""
    match node:
        case ast.Name(name):
            return name
        case ast.Attribute(owner, entry) | ast.Subscript(owner, ast.Constant(str() as entry)):
            return f"{_dotted(owner)}.{entry}"
    raise _refusal(node)


def _refusal(node: ast.expr) -> ReportError:
    return ReportError(f"Redraws can't work out '{ast.unparse(node)}'. {ALLOWED}")


def _truth(value: Any, words: str) -> Any:
    """`a and b > 0.9` is seldom what its author meant."""
    if not isinstance(untyped(value), bool):
        raise TypeError(f"{words} is not true or false; compare it with something")
    return value
