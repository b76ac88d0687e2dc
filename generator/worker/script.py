"""Running a script as `python` would, or a notebook as Jupyter's "Run all" would."""

from __future__ import annotations

import ast
import gc
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from generator.outputs import FAILURE, Outputs
from generator.worker.channel import as_failure
from generator.worker.charts import chart_assets, watch_charts
from generator.worker.display import Display
from generator.worker.interpreter import as_main_program
from generator.worker.plain import Python, needs_ipython, parse
from generator.worker.recorder import Recorder
from generator.worker.task import Code, Failure, Task
from generator.worker.variables import MainWatcher

if TYPE_CHECKING:
    from generator.worker.shell import Shell


def run(task: Task, temporary: Path) -> Outputs:
    with Recorder(temporary) as recorder:
        program = Program(task, recorder)
        program.check()
        with as_main_program(task, Path(task.file).parent):
            for cell in task.cells:
                program.run_cell(cell)
            outputs = program.outputs()
        program.close(outputs)
    return outputs


class Program:
    """The author's code, part of the way through. A process can hold only one."""

    def __init__(self, task: Task, recorder: Recorder) -> None:
        self.task, self.recorder = task, recorder
        self.has_exited = False
        self.failures: list[Failure] = []
        self.display = Display(recorder, task)
        self.plots = self.display.plots
        self.main = MainWatcher(task)
        self.kernel: Python | Shell
        if needs_ipython(task):
            from generator.worker.shell import start_shell

            self.kernel = start_shell(task, self.display)
        else:
            self.kernel = Python(task, self.display)
        self.kernel.ast_transformers.append(self.main)
        watch_charts(self.display)
        self.namespace: dict[str, Any] = vars(sys.modules["__main__"])
        if not task.is_notebook:
            self.namespace.update(__file__=task.file, __doc__=None)
        if "__mp_main__" in sys.modules:  # multiprocessing's name for it, if that is loaded already
            sys.modules["__mp_main__"] = sys.modules["__main__"]

    def check(self) -> None:
        """Raise any syntax error now: a typo in the last cell must not cost the training first."""
        for cell in self.task.cells:
            if not (cell.tags or self.task.keeps_going):
                self.kernel.check(cell)

    def run_cell(self, cell: Code) -> None:
        self.recorder.start_cell()
        if self.has_exited or "skip-execution" in cell.tags:
            return
        try:
            self.kernel.execute(cell, self._shows_value(cell))
        except SystemExit as exit:
            if exit.code:
                exit.__notes__ = [self.recorder.last_lines()]  # which usually say why
                self._fail(exit)
            self.has_exited = True
        except Exception as error:
            if "raises-exception" in cell.tags:
                print(f"{type(error).__name__}: {error}")
            else:
                self._fail(error)
        self.plots.end_cell(cell.closes_figures)

    def outputs(self) -> Outputs:
        """What the code has made, if it ends here. More cells can still run afterwards."""
        rewind = self.checkpoint()
        self.plots.end_script()
        outputs = replace(
            self.main.capture_with(self._variables()),
            figures=self.plots.by_name(),
            saved_figures=self.plots.by_file(),
            pngs=dict(self.plots.pngs),
        )
        if not self.task.is_variation:
            outputs = replace(
                outputs,
                cells=self.recorder.cells,
                failures=list(self.failures),
                assets=chart_assets(self.recorder.mime_types),
            )
        rewind()
        return outputs

    def close(self, ending: object) -> None:
        self.namespace.clear()  # which closes the files that the code left open
        gc.collect()
        if isinstance(ending, Outputs) and ending.cells:
            ending.cells[-1].extend(self.recorder.unread())  # from threads and exit handlers

    def take_over(self, task: Task) -> None:
        """Go on with an edited version of the code."""
        self.task = self.kernel.task = task

    def _variables(self) -> dict[str, Any]:
        """The namespace without what Python and IPython put there."""
        hidden = self.kernel.user_ns_hidden
        return {
            name: value
            for name, value in self.namespace.items()
            if name != "_" and not name.startswith("__")
            if name not in hidden or hidden[name] is not value
        }

    def checkpoint(self) -> Callable[[], None]:
        """A function that forgets all that was shown after now. It leaves the variables alone."""
        rewinds = [each.checkpoint() for each in (self.recorder, self.plots, self.main)]
        has_exited = self.has_exited
        failures = len(self.failures)

        def rewind() -> None:
            del self.failures[failures:]
            self.has_exited = has_exited
            for each in rewinds:
                each()

        return rewind

    def _fail(self, error: BaseException) -> None:
        """Raise it, or under `--keep-going` show it."""
        if not self.task.keeps_going:
            raise error
        self.failures.append(as_failure(error))
        self.recorder.publish({FAILURE: "1", "text/plain": f"{type(error).__name__}: {error}"}, {})

    def _shows_value(self, cell: Code) -> bool:
        """A script of one cell shows only what it prints, and a docstring is not a result."""
        if not (self.task.is_notebook or self.task.has_cells):
            return False
        if self.task.is_notebook or cell.number > 1:
            return True
        try:
            tree = parse(cell.source, self.task.file)
        except SyntaxError:  # it has magics
            return True
        return len(tree.body) > 1 or ast.get_docstring(tree) is None
