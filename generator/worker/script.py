"""Running a script as `python` would, or a notebook as Jupyter's "Run all" would."""

import ast
import gc
import inspect
import linecache
import re
import warnings
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from IPython.core.interactiveshell import InteractiveShell

from generator.outputs import Outputs
from generator.worker.interpreter import as_main_program
from generator.worker.plots import Plots
from generator.worker.recorder import Recorder
from generator.worker.shell import SHELL
from generator.worker.task import Code, Task
from generator.worker.variables import constants_in, snapshot, tables_in

PLOTTING_CALL = re.compile(r"(plt|pyplot|(ax|axe?s|fig)\d*(\[[^.]*\])?)\.(?!get_).*\)$", re.DOTALL)


def run(task: Task, temporary: Path) -> Outputs:
    # A typo in the last cell must not cost the training before it. Each is parsed again in its
    # turn, since `history` alone is a magic unless the code has made it a variable.
    for cell in task.cells:
        if not cell.tags:
            _parse(cell, task)

    namespace = SHELL.user_ns
    if not task.is_notebook:
        namespace["__file__"] = task.file
    with Recorder(temporary, task.offers_whole_tables) as recorder:
        SHELL.recorder, SHELL.plots = recorder, Plots(recorder, task)
        with as_main_program(task, Path(task.file).parent):
            _run_cells(task)
            if task.is_variation:
                outputs = Outputs(values=constants_in(namespace))
            else:
                variables = {n: v for n, v in namespace.items() if not _is_furniture(n, v)}
                tables = tables_in(variables, task.offers_whole_tables)
                outputs = Outputs(variables=snapshot(variables), tables=tables)
        namespace.clear()  # which closes the files that the code left open
        gc.collect()
    plots, cells = SHELL.plots, [] if task.is_variation else recorder.cells
    return replace(
        outputs,
        cells=cells,
        figures=plots.by_name(),
        saved_figures=plots.by_file(),
        pngs=plots.pngs,
    )


def _run_cells(task: Task) -> None:
    has_exited = False
    for cell in task.cells:
        SHELL.recorder.start_cell()
        if has_exited or "skip-execution" in cell.tags:
            continue
        try:
            _run_cell(cell, task)
        except SystemExit as exit:
            if exit.code:
                exit.add_note(SHELL.recorder.last_words())  # which will say why
                raise
            has_exited = True
        except Exception as error:
            if "raises-exception" not in cell.tags:
                raise
            print(f"{type(error).__name__}: {error}")
        SHELL.plots.end_cell(cell.closes_figures)
    SHELL.plots.end_script()


def _run_cell(cell: Code, task: Task) -> None:
    name, tree = _parse(cell, task)
    has_cells = task.is_notebook or len(task.cells) > 1
    shows_all = "all" in (SHELL.ast_node_interactivity, InteractiveShell.ast_node_interactivity)
    is_silenced = re.search(r";\s*(#.*)?\s*\Z", cell.source)
    pending: list[ast.stmt] = []
    for statement in tree.body:
        is_shown = not is_silenced if statement is tree.body[-1] else shows_all
        if not (has_cells and is_shown and isinstance(statement, ast.Expr) and _is_news(statement)):
            pending.append(statement)
            continue
        _evaluate(ast.Module(pending, []), name, "exec")
        pending = []
        if (value := _evaluate(ast.Expression(statement.value), name, "eval")) is not None:
            SHELL.user_ns["_"] = value
            SHELL.show_last_value(value)
    _evaluate(ast.Module(pending, []), name, "exec")


def _parse(cell: Code, task: Task) -> tuple[str, ast.Module]:
    """The name that tracebacks give the cell, and its code with the magics turned into Python."""
    name = f"<cell {cell.number}>" if task.is_notebook else task.file
    if task.is_notebook:
        linecache.cache[name] = 0, None, cell.source.splitlines(keepends=True), name
    source = cell.source.lstrip("\n")
    padding = "\n" * (cell.line - 1 + len(cell.source) - len(source))  # for true line numbers
    with warnings.catch_warnings(action="ignore"):  # such as "\l" in a label's TeX
        if not task.is_notebook:
            with suppress(SyntaxError):  # plain Python stays exactly as it is
                return name, ast.parse(padding + source, name)
        return name, ast.parse(padding + SHELL.transform_cell(source), name)  # type: ignore[no-untyped-call]


def _is_news(statement: ast.Expr) -> bool:
    """A bare string is a comment, and a plotting call only hands back its artists."""
    is_text = isinstance(statement.value, ast.Constant) and isinstance(statement.value.value, str)
    return not (is_text or PLOTTING_CALL.match(ast.unparse(statement)))


def _evaluate(tree: Any, name: str, mode: str) -> Any:
    code = SHELL.compile(tree, name, mode)  # it remembers any `from __future__`
    value = eval(code, SHELL.user_ns)
    return SHELL.loop_runner(value) if code.co_flags & inspect.CO_COROUTINE else value


def _is_furniture(name: str, value: object) -> bool:
    """Whether IPython put it in the namespace."""
    return name == "_" or name.startswith("__") or SHELL.user_ns_hidden.get(name, SHELL) is value
