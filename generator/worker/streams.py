"""The standard streams of a process that runs the author's code.

Python, compiled code and child processes all print to one file. Their lines stay in order only if
Python writes each of its own at once, as at a terminal. That makes printing three times as slow,
so Python's output is buffered for as long as nothing else could print.
"""

from __future__ import annotations

import ctypes
import os
import re
import sys
from contextlib import suppress
from importlib.machinery import EXTENSION_SUFFIXES
from typing import Any

from generator.worker.inspecting import file_of
from generator.worker.tracking.imports import after_import
from generator.worker.tracking.programs import flush_python
from generator.worker.tracking.wrapping import before, on_event

STDOUT = 1
C_FLUSH = ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None).fflush
# The audit events of starting a process, and of reaching for a C function.
OTHERS_MAY_PRINT = {
    *("os.exec", "os.fork", "os.forkpty", "os.posix_spawn", "os.spawn", "os.system"),
    *("subprocess.Popen", "ctypes.dlsym"),
}
SPAWNERS = ("multiprocessing.spawn", "joblib.externals.loky.backend.spawn")  # they raise no event
# The folders of compiled modules that print only through Python, but for LAPACK's complaints.
SILENT = re.compile(
    r"lib-dynload|DLLs|-packages.(contourpy|kiwisolver|matplotlib|numpy|pandas|PIL)\b"
)


def flush_streams() -> None:
    """C's too, which it would flush only in an exit that a worker never makes."""
    flush_python()
    C_FLUSH(None)


def keep_lines_in_order() -> None:
    """It can't be undone, so it suits only a process that ends with its run."""
    for name in SPAWNERS:
        after_import(name, _have_children_write_lines)
    if any(_may_print(file_of(module)) for module in list(sys.modules.values())):
        return
    stdout: Any = sys.__stdout__
    # `reconfigure` can't give it a buffer, which it lacks under PYTHONUNBUFFERED.
    buffer = open(STDOUT, "wb", closefd=False)  # noqa: SIM115
    stdout.__init__(buffer, stdout.encoding, stdout.errors, write_through=True)
    for event in OTHERS_MAY_PRINT:
        on_event(event, _write_lines)
    on_event("import", _hear_import)
    on_event("open", _hear_open)
    for name in ("write", "dup", "dup2"):
        before(os, name, _hear_descriptors)


def _write_lines(*_: object) -> None:
    stdout: Any = sys.__stdout__
    with suppress(AttributeError, ValueError):  # the code may have closed it
        stdout.reconfigure(line_buffering=True, write_through=False)


def _may_print(module_file: str) -> bool:
    return module_file.endswith(tuple(EXTENSION_SUFFIXES)) and not SILENT.search(module_file)


def _hear_import(event: str, module: str, file: str | None, *_: object) -> None:
    if _may_print(file or ""):
        _write_lines()


def _hear_open(event: str, path: object, *_: object) -> None:
    if path in (STDOUT, "/dev/stdout"):
        _write_lines()


def _hear_descriptors(*arguments: object, **_: object) -> None:
    if any(argument == STDOUT for argument in arguments if isinstance(argument, int)):
        _write_lines()


def _have_children_write_lines(spawner: Any) -> None:
    """A pool kills its workers, so what they have only buffered would be lost."""
    prepare = spawner.get_preparation_data

    def prepare_for_lines(*arguments: Any, **options: Any) -> dict[str, Any]:
        _write_lines()
        return {**prepare(*arguments, **options), "line_buffering": _LineBuffering()}

    spawner.get_preparation_data = prepare_for_lines


class _LineBuffering:
    """Unpickling this sets it, in a process that need not be able to import fitbook."""

    def __reduce__(self) -> tuple[Any, ...]:
        code = "import sys; sys.stdout.reconfigure(line_buffering=True, write_through=False)"
        return exec, (code, {})
