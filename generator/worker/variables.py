"""A script's variables in plain form, kept so that citing one reruns nothing."""

from __future__ import annotations

import ast
import functools
import sys
import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

from generator.exhibits import Table
from generator.outputs import Constant, Outputs
from generator.outputs.scalars import is_array, short_scalar
from generator.outputs.variables import grouped, pickled
from generator.worker.copying import Copier
from generator.worker.excerpts import is_tabular
from generator.worker.inspecting import attributes_of, fields_of, is_collection, is_data, is_frame
from generator.worker.tables import to_table
from generator.worker.task import Task

MAX_DEPTH = 2  # of the entries that have names, as in config.model.width
MAX_ENTRIES = 200  # a longer dict is data, and readouts and redraws don't look into it


def capture(variables: Mapping[str, Any], task: Task) -> Outputs:
    """All that a run keeps of these variables."""
    if task.is_variation:
        return Outputs(values=constants_in(variables))
    tables = tables_in(variables, task.offers_whole_tables)
    return Outputs(variables=snapshot(variables), tables=tables)


def snapshot(variables: Mapping[str, Any]) -> dict[str, bytes]:
    """Each variable that holds data, copied and pickled."""
    copies: dict[int, bytes] = {}  # by id, since one value may have many names
    data = {name: value for name, value in variables.items() if is_data(value)}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for value in data.values():
            if id(value) not in copies:
                copies[id(value)] = pickled(Copier().copy(value), _scalars(value))
    return {name: copies[id(value)] for name, value in data.items()}


def tables_in(variables: Mapping[str, Any], offers_whole: bool) -> dict[str, Table]:
    """Each variable that can be a table, in case a page shows it."""
    tables = {}
    for name, value in variables.items():
        with suppress(Exception):  # most were never meant to be tables
            if is_tabular(value):
                tables[name] = to_table(value, offers_whole)
    return tables


def constants_in(variables: Mapping[str, Any]) -> dict[str, Constant]:
    """The numbers, booleans and short texts, which are all that a variation keeps.

    An entry of a dict, a class or an object has a name such as `config.lr`.
    """
    return {
        name + path: constant
        for name, value in variables.items()
        if not name.startswith("_") and is_data(value)
        for path, constant in _scalars(value).items()
    }


class MainWatcher(ast.NodeTransformer):
    """Has a top-level `main` hand over its locals as it ends, however it ends.

    Pass each tree through `visit` before it is compiled. That adds a `finally` to the function,
    which costs nothing while it runs. The locals are copied and not held, so a file that `main`
    leaves open is closed when Python would close it. A process can have only one watcher.
    """

    # It uses no name that the author's code may have, and does nothing in another process.
    HAND_OVER = (
        "__import__('sys').__dict__.get('fitbook_main_ended', [].append)"
        "(__import__('sys')._getframe().f_locals)"
    )

    def __init__(self, task: Task) -> None:
        self._task = task
        self._left: Outputs | None = None  # by the last call
        vars(sys)["fitbook_main_ended"] = self._keep

    def capture_with(self, variables: Mapping[str, Any]) -> Outputs:
        """Capture the globals, and add the locals under names such as `main.accuracy`."""
        outputs, left = capture(variables, self._task), self._left
        if left is None or ("main" in variables and is_data(variables["main"])):
            return outputs
        outputs.values.update({f"main.{name}": value for name, value in left.values.items()})
        outputs.tables.update({f"main.{name}": table for name, table in left.tables.items()})
        if not self._task.is_variation:
            outputs.variables["main"] = grouped(left.variables)
        return outputs

    def checkpoint(self) -> Callable[[], None]:
        """A function that forgets any call of `main` after now."""
        return functools.partial(setattr, self, "_left", self._left)

    def visit_FunctionDef(self, node: Any) -> Any:
        is_compiled = any("jit" in ast.unparse(each) for each in node.decorator_list)  # by Numba
        start = 0 if ast.get_docstring(node) is None else 1
        if node.name == "main" and node.body[start:] and not is_compiled:
            ending = ast.parse(self.HAND_OVER).body
            for part in ast.walk(ending[0]):
                ast.copy_location(part, node.body[-1])
            guarded = ast.Try(node.body[start:], [], [], ending)
            node.body[start:] = [ast.copy_location(guarded, node.body[start])]
        return node

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.ClassDef:
        """A method called `main` is left alone."""
        return node

    def _keep(self, names: Mapping[str, Any]) -> None:
        self._left = capture(dict(names), self._task)


def _scalars(value: Any) -> dict[str, Constant]:
    """The short scalars that a value is or holds, by what follows its name: "" or ".lr"."""
    found, level = {}, [("", value)]
    for depth in range(MAX_DEPTH + 1):
        entries: list[tuple[str, Any]] = []
        for path, each in level:
            with suppress(Exception):  # a library may refuse anything
                constant = short_scalar(each)
                if constant is not None:
                    found[path] = constant
                elif depth < MAX_DEPTH and len(entries) < MAX_ENTRIES:
                    entries += [(f"{path}.{key}", item) for key, item in _entries(each)]
        level = entries
    return found


def _entries(value: Any) -> list[tuple[str, Any]]:
    if is_frame(value) or is_array(value):
        return []
    if not is_collection(value):
        return list(islice(attributes_of(value).items(), MAX_ENTRIES))
    if len(value) > MAX_ENTRIES:
        return []
    pairs = value.items() if isinstance(value, dict) else zip(fields_of(value), value)
    return [(key, item) for key, item in pairs if type(key) is str and key.isidentifier()]
