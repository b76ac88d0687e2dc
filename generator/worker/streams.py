"""The standard streams of a process that runs the author's code."""

import sys
from contextlib import suppress


def flush_streams() -> None:
    for stream in (sys.__stdout__, sys.__stderr__, sys.stdout):
        with suppress(AttributeError, ValueError):  # the code may have replaced or closed it
            stream.flush()  # type: ignore[union-attr]
