"""Jinja's syntax, set right where it departs from Python's, and rewritten to count its work."""

from typing import Any

from jinja2 import TemplateSyntaxError, nodes
from jinja2.parser import Parser
from jinja2.visitor import NodeTransformer

from generator.outputs.variables import ADVICE
from generator.pages.values.limits import STEP

SIGNS = {"sub": nodes.Neg, "add": nodes.Pos}
CONSTANTS = {"true": True, "false": False, "none": None}
REFUSED = (nodes.Include, nodes.Import, nodes.FromImport, nodes.Extends, nodes.EvalContextModifier)


class PythonParser(Parser):
    def parse_pow(self) -> nodes.Expr:
        """To Jinja, -2 ** 2 is 4 and 2 ** 3 ** 2 is 64. To Python, they are -4 and 512."""
        line = self.stream.current.lineno
        signs = []
        while self.stream.current.type in SIGNS:
            signs.append(SIGNS[next(self.stream).type])
        node = self._raised(self.parse_unary(with_filter=False))
        for sign in reversed(signs):
            node = sign(node, lineno=line)
        return self._raised(self.parse_filter_expr(node))

    def _raised(self, base: nodes.Expr) -> nodes.Expr:
        """The base, with any exponent that comes next."""
        if not self.stream.skip_if("pow"):
            return base
        return nodes.Pow(base, self.parse_pow(), lineno=base.lineno)

    def parse_primary(self, with_namespace: bool = False) -> nodes.Expr:
        """`true` is a keyword to Jinja, but a script may have a variable of that name."""
        token = self.stream.current
        if token.type == "name" and token.value in CONSTANTS:
            return nodes.Name(next(self.stream).value, "load", lineno=token.lineno)
        return super().parse_primary(with_namespace)


class Metering(NodeTransformer):
    """Jinja's sandbox has hooks for calls and arithmetic, but none for loops or comparisons.

    So these, and whatever else may take long, send their values through the sandbox's own filters.
    """

    def generic_visit(self, node: nodes.Node, *_: Any, **__: Any) -> nodes.Node:
        if isinstance(node, REFUSED):
            raise TemplateSyntaxError("prose can't read other files, or escape", node.lineno)
        super().generic_visit(node)
        match node:
            case nodes.For() | nodes.Macro() | nodes.CallBlock() | nodes.Block():
                # Each time that the body runs, it pays for its own length.
                cost = STEP + sum(map(_size, node.find_all(nodes.Node)))
                payment = _through("_spend", nodes.Const(cost, lineno=node.lineno))
                node.body.insert(0, nodes.ExprStmt(payment, lineno=node.lineno))
                if isinstance(node, nodes.For):
                    node.iter = _through("_weighed", node.iter)
                    node.test = node.test and _through("_weighed", node.test)
            case nodes.Compare():
                node.expr = _through("_compared", node.expr)
            case nodes.Operand():
                name = "_compared" if node.op in ("in", "notin") else "_compared_with"
                node.expr = _through(name, node.expr)
            case nodes.Concat():
                node.nodes = [_through("_weighed", part) for part in node.nodes]
                return _through("_weighed", node)
            case nodes.Pair():
                node.key = _through("_weighed", node.key)
            case nodes.Call() | nodes.Filter() | nodes.Test():
                node.dyn_args = node.dyn_args and _through("_weighed", node.dyn_args)
            case nodes.Getitem(arg=nodes.Slice()):
                return _through("_weighed", node)
            case nodes.Tuple() if any(isinstance(item, nodes.Slice) for item in node.items):
                raise ColumnSlice(f"Prose can't slice by column. {ADVICE}", node.lineno)
        return node


class ColumnSlice(TemplateSyntaxError):
    """Jinja parses a[:, 1], but can't compile it."""


def _through(name: str, node: Any) -> nodes.Filter:
    return nodes.Filter(node, name, [], [], None, None, lineno=node.lineno)


def _size(node: nodes.Node) -> int:
    return len(node.data) if isinstance(node, nodes.TemplateData) else 1
