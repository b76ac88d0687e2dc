"""The standard streams of a process that runs the author's code."""

from __future__ import annotations

import sys
from contextlib import suppress
from typing import Any

SPAWNERS = ("multiprocessing.spawn", "joblib.externals.loky.backend.spawn")


def flush_streams() -> None:
    for stream in (sys.__stdout__, sys.__stderr__, sys.stdout):
        with suppress(AttributeError, ValueError):  # the code may have replaced or closed it
            stream.flush()  # type: ignore[union-attr]


def have_children_write_lines(spawner: Any) -> None:
    """As at a terminal. A pool kills its workers, so what they have only buffered is lost."""
    prepare = spawner.get_preparation_data
    spawner.get_preparation_data = lambda *args, **options: {
        **prepare(*args, **options),
        "line_buffering": _LineBuffering(),
    }


class _LineBuffering:
    """Unpickling this sets it, in a process that need not be able to import fitbook."""

    def __reduce__(self) -> tuple[Any, ...]:
        code = "import sys; sys.stdout.reconfigure(line_buffering=True, write_through=False)"
        return exec, (code, {})
