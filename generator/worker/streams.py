"""The standard streams of a process that runs the author's code.

Python, compiled code and child processes all print to one file. Their lines stay in order because
Python writes each of its own at once, as at a terminal.
"""

from __future__ import annotations

import ctypes
import os
import sys
from contextlib import suppress
from typing import Any

from generator.worker.tracking.imports import after_import
from generator.worker.tracking.programs import flush_python

C_FLUSH = ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None).fflush
SPAWNERS = ("multiprocessing.spawn", "joblib.externals.loky.backend.spawn")
FLOOD_BYTES = 5 * 10**6  # far more than a page shows of one output

_flushed_bytes = 0  # the size of the file at the last flush


def flush_streams() -> None:
    """C's too, which it would flush only in an exit that a worker never makes."""
    global _flushed_bytes
    flush_python()
    C_FLUSH(None)
    _flushed_bytes = _printed_bytes()
    _write_lines_at_once(True)


def buffer_any_flood() -> None:
    """Line by line is three times as slow, so a flood is buffered until the next flush."""
    if _printed_bytes() - _flushed_bytes > FLOOD_BYTES:
        _write_lines_at_once(False)


def keep_childrens_lines() -> None:
    for name in SPAWNERS:
        after_import(name, _have_children_write_lines)


def _printed_bytes() -> int:
    try:
        return os.fstat(1).st_size
    except OSError:  # the code may have closed it
        return 0


def _write_lines_at_once(at_once: bool) -> None:
    stdout: Any = sys.__stdout__
    with suppress(AttributeError, OSError, ValueError):
        if stdout.line_buffering != at_once:
            stdout.reconfigure(line_buffering=at_once)


def _have_children_write_lines(spawner: Any) -> None:
    """A pool kills its workers, so what they have only buffered would be lost."""
    prepare = spawner.get_preparation_data

    def prepare_for_lines(*arguments: Any, **options: Any) -> dict[str, Any]:
        return {**prepare(*arguments, **options), "line_buffering": _LineBuffering()}

    spawner.get_preparation_data = prepare_for_lines


class _LineBuffering:
    """Unpickling this sets it, in a process that need not be able to import fitbook."""

    def __reduce__(self) -> tuple[Any, ...]:
        code = "import sys; sys.stdout.reconfigure(line_buffering=True, write_through=False)"
        return exec, (code, {})
