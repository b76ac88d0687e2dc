"""IPython's shell, for notebooks and magics. It runs in this process, with no kernel."""

# Most of IPython has no type annotations.
# mypy: allow-untyped-calls

from __future__ import annotations

import ast
import linecache
import os
import subprocess
import sys
import warnings
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import Any

from IPython.core.compilerop import CachingCompiler
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.formatters import DisplayFormatter
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from generator.worker.display import Display, is_leftover
from generator.worker.plain import parse
from generator.worker.streams import flush_streams
from generator.worker.task import Code, Task
from generator.worker.tracking.imports import after_import

JUPYTER_COLUMNS = 20  # of a frame. pandas would take this shell for a terminal, and fit its width


def start_shell(task: Task, display: Display) -> Shell:
    shell: Shell = Shell.instance(
        config=Config({"HistoryManager": {"enabled": False}}),
        compiler_class=Compiler,
        display_pub_class=Publisher,
        displayhook_class=LastValue,
        display_page=True,  # help is shown in the cell, and starts no pager
    )
    shell.task, shell.display, display.publisher = task, display, shell
    shell.push({"exit": sys.exit, "quit": sys.exit}, interactive=False)
    shell.run_line_magic("load_ext", "storemagic")  # as Jupyter does
    shell.events.register("post_execute", shell.flush_figures)
    if task.is_notebook:
        after_import("pandas", lambda pd: pd.set_option("display.max_columns", JUPYTER_COLUMNS))
    return shell


class Shell(InteractiveShell):
    task: Task
    display: Display
    cell = Code("")  # the one that is running
    shows_value = True
    failure: BaseException | None = None

    def state(self) -> list[object]:
        """What it keeps from one cell to the next, beside the variables."""
        return [vars(part) for part in (self, self.displayhook, self.events, self.compile)]

    def check(self, cell: Code) -> None:
        self.cell = cell
        code = self.transform_cell(cell.source)
        self.compile.ast_parse(code, self.compile.cache(code, raw_code=cell.source))

    def execute(self, cell: Code, shows_value: bool) -> None:
        self.cell, self.shows_value, self.failure = cell, shows_value, None
        result = self.run_cell(cell.source, store_history=True)
        for error in (self.failure, result.error_before_exec, result.error_in_exec):
            if error is not None:
                raise error

    def publish(self, data: dict[str, Any], metadata: dict[str, Any]) -> None:
        self.display_pub.publish(data, metadata)

    def flush_figures(self) -> None:
        """IPython also calls this at the end of the body of %%capture, which then gets them."""
        if self.cell.closes_figures:
            try:
                self.display.plots.show()
            except Exception:  # IPython would blame this function in print, and carry on
                self.showtraceback()

    def transform_cell(self, raw_cell: str) -> str:
        if not self.task.is_notebook:
            with suppress(SyntaxError):  # plain Python stays exactly as it is
                parse(raw_cell, self.task.file)
                return raw_cell.lstrip("\n")
        return str(super().transform_cell(raw_cell))

    def system(self, cmd: str) -> None:
        """Run `!cmd`. It writes straight to the recorder's file, unless %%capture is listening."""
        flush_streams()
        done = subprocess.run(
            self.var_expand(cmd, depth=1),
            shell=True,
            executable=None if sys.platform == "win32" else os.environ.get("SHELL"),
            stdout=None if sys.stdout is sys.__stdout__ else subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        )
        sys.stdout.write(done.stdout or "")
        self.push({"_exit_code": done.returncode}, interactive=False)

    def showtraceback(self, exc_tuple: Any = None, *_: Any, **__: Any) -> None:
        """Keep the failure to raise. A magic such as %run would print it and carry on."""
        if self.failure is None:
            self.failure = (exc_tuple or sys.exc_info())[1]
        if isinstance(self.failure, SystemExit):
            warnings.filterwarnings("ignore", "To exit: use")

    def showsyntaxerror(self, *_: Any, **__: Any) -> None:
        self.showtraceback()

    def showindentationerror(self) -> None:
        self.showtraceback()

    def init_display_formatter(self) -> None:
        self.display_formatter = Formatter(parent=self)
        self.configurables.append(self.display_formatter)  # type: ignore[arg-type]

    def _tee(self, channel: str) -> AbstractContextManager[None]:  # type: ignore[override]
        """IPython 9 would keep its own copy of all that is printed. The recorder has it."""
        return nullcontext()

    def init_virtualenv(self) -> None:
        """The worker is in the right environment already."""

    def enable_gui(self, gui: str | None = None) -> None:
        """There are no windows."""

    def enable_matplotlib(self, gui: str | None = None) -> tuple[None, str]:
        return None, "inline"


class Compiler(CachingCompiler):
    """Gives the running cell the name and the line numbers that its author knows it by."""

    _place = "", 1  # the name and the first line of the code that was cached last

    def cache(self, transformed_code: str, number: int = 0, raw_code: str | None = None) -> str:
        shell = Shell.instance()
        cell, task = shell.cell, shell.task
        # The code is the whole cell, or the body of a magic. IPython drops its first blank lines.
        start = cell.source.find((raw_code or transformed_code).strip())
        if start < 0:
            return super().cache(transformed_code, number, raw_code)
        name, line = task.file, cell.line
        if task.is_notebook:
            name, line = f"<cell {cell.number}>", 1
            linecache.cache[name] = 0, None, f"{cell.source}\n".splitlines(keepends=True), name
        self._place = name, line + cell.source.count("\n", 0, start)
        return name

    def ast_parse(self, source: str, filename: str = "<unknown>", symbol: str = "exec") -> ast.AST:
        name, line = self._place
        if filename != name:
            return super().ast_parse(source, filename, symbol)
        return parse(source, name, line)


class Formatter(DisplayFormatter):
    """Frames and figures take the house style, and other values IPython's."""

    def format(self, obj: Any, include: Any = None, exclude: Any = None) -> Any:
        shell = Shell.instance()
        if not include and (own := shell.display.own_bundle(obj)) is not None:
            return own, {}
        earlier, shell.failure = shell.failure, None
        bundle = super().format(obj, include, exclude)
        error, shell.failure = shell.failure, earlier
        if error is not None:  # as in Jupyter, a broken `_repr_html_` doesn't stop the run
            print(f"{type(error).__name__}: {error}", file=sys.stderr)
        return bundle


class Publisher(DisplayPublisher):
    """Sends what is displayed to the recorder."""

    def publish(self, data: Any, metadata: Any = None, *_: Any, **options: Any) -> None:
        handle = (options.get("transient") or {}).get("display_id")
        recorder = self.shell.display.recorder
        recorder.publish(data, metadata or {}, handle, options.get("update", False))

    def clear_output(self, wait: bool = False) -> None:
        self.shell.display.recorder.clear(wait)


class LastValue(DisplayHook):
    """Shows the value that a cell ends in."""

    def quiet(self) -> bool:
        return not Shell.instance().shows_value or super().quiet()

    def write_output_prompt(self) -> None:
        """A page has no `Out[1]:`."""

    def compute_format_data(self, result: Any) -> Any:
        data, metadata = super().compute_format_data(result)
        return ({}, {}) if is_leftover(result, data) else (data, metadata)

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        Shell.instance().publish(format_dict, md_dict)
