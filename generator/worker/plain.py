"""Running the cells of a script that needs no IPython."""

from __future__ import annotations

import ast
import builtins
import codeop
import io
import re
import sys
import tokenize
import warnings
from collections.abc import Iterator
from importlib.machinery import SourceFileLoader
from importlib.util import find_spec
from types import ModuleType
from typing import Any

from generator.worker.display import Display, is_leftover, mime_bundle
from generator.worker.task import Code, Task
from generator.worker.tracking.imports import after_import

MAGIC = re.compile(r"\s*([\w, ]+=\s*)?[%!]")


class Python:
    """Runs cells as `python` would. It has the part of `Shell`'s interface that `Program` uses."""

    def __init__(self, task: Task, display: Display) -> None:
        self.user_ns_hidden: dict[str, Any] = {}
        self.task, self._display = task, display
        self.ast_transformers: list[ast.NodeTransformer] = []
        self._compile: Any = codeop.Compile()  # it remembers any `from __future__`
        self._main = sys.modules["__main__"] = ModuleType("__main__")
        loader = SourceFileLoader("__main__", task.file)
        vars(self._main).update(__builtins__=builtins, __loader__=loader, __cached__=None)
        vars(builtins)["display"] = self.display
        # For a helper module: with no shell, IPython's own would only print.
        after_import("IPython.display", lambda module: setattr(module, "display", self.display))

    def state(self) -> list[object]:
        """What it keeps from one cell to the next, beside the variables."""
        return [self.user_ns_hidden, self._compile]

    def check(self, cell: Code) -> None:
        parse(cell.source, self.task.file, cell.line)

    def execute(self, cell: Code, shows_value: bool) -> None:
        namespace, tree = vars(self._main), parse(cell.source, self.task.file, cell.line)
        for transformer in self.ast_transformers:
            transformer.visit(tree)
        last = tree.body[-1] if tree.body and shows_value else None
        if not isinstance(last, ast.Expr) or _ends_in_semicolon(cell.source):
            exec(self._compile(tree, self.task.file, "exec"), namespace)
            return
        exec(self._compile(ast.Module(tree.body[:-1], []), self.task.file, "exec"), namespace)
        value = eval(self._compile(ast.Expression(last.value), self.task.file, "eval"), namespace)
        if value is not None:
            if namespace.get("_") is self.user_ns_hidden.get("_"):  # unless the code has its own
                namespace["_"] = self.user_ns_hidden["_"] = value
            data, metadata = self._format(value)
            if not is_leftover(value, data):
                self._display.publish(data, metadata)

    def display(self, *values: Any, raw: bool = False, **_: object) -> None:
        for value in values:
            data, metadata = (value, {}) if raw else self._format(value)
            self._display.publish(data, metadata)

    def _format(self, value: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        own = self._display.own_bundle(value)
        return mime_bundle(value) if own is None else (own, {})


def parse(source: str, name: str, line: int = 1) -> ast.Module:
    """Source that starts at that line of the file."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # such as "\l" in a label's TeX
        return ast.parse("\n" * (line - 1) + source, name)


def needs_ipython(task: Task) -> bool:
    cells = (cell for cell in task.cells if "skip-execution" not in cell.tags)
    return task.is_notebook or any(_uses_ipython(cell.source) for cell in cells)


def _uses_ipython(source: str) -> bool:
    try:
        tree = parse(source, "<cell>")
    except SyntaxError as error:
        # Only IPython can tell `pip install x` from a typo. Without it, a typo is reported as one.
        return bool(MAGIC.match(error.text or "") or find_spec("IPython"))
    if not re.search("get_ipython|IPython|await|async", source):
        return False
    for node in _unguarded(tree):
        if isinstance(node, ast.Name) and node.id == "get_ipython":
            return True
        if isinstance(node, (ast.Await, ast.AsyncFor, ast.AsyncWith)):
            return True
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            module = getattr(node, "module", None) or node.names[0].name
            if module.partition(".")[0] == "IPython" and find_spec("IPython"):
                return True
    return False


def _unguarded(node: ast.AST) -> Iterator[ast.AST]:
    """Code in a `try` is ready to do without IPython, and a coroutine can await without it."""
    yield node
    if not isinstance(node, (ast.Try, ast.AsyncFunctionDef)):
        for child in ast.iter_child_nodes(node):
            yield from _unguarded(child)


def _ends_in_semicolon(source: str) -> bool:
    if ";" not in source:
        return False
    tokens = tokenize.generate_tokens(io.StringIO(source).readline)
    code = "".join(token.string for token in tokens if token.type != tokenize.COMMENT)
    return code.rstrip().endswith(";")
