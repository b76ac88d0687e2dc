"""A worker's line to the build: its standard input and output, before the code can use them."""

from __future__ import annotations

import os
import pickle
import signal
import sys
import threading
import time
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any

from generator.worker.streams import buffer_any_flood
from generator.worker.task import Failure
from generator.worker.tracking.log import is_authors

HEARTBEAT_SECONDS = 0.2


class Channel:
    def __init__(self) -> None:
        self._input, self._output = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        self._lock = threading.Lock()
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)

    def receive(self) -> Any:
        return pickle.load(self._input)

    def send(self, message: object) -> None:
        data = pickle.dumps(message)
        with self._lock:
            self._output.write(data)
            self._output.flush()

    def beat(self) -> None:
        """End with the build, even one that was killed: the pipe then breaks."""
        with suppress(OSError):
            while True:
                time.sleep(HEARTBEAT_SECONDS)
                self.send("alive")
                buffer_any_flood()
        if sys.platform != "win32":
            os.killpg(0, signal.SIGKILL)
        os._exit(1)


def as_failure(error: BaseException) -> Failure:
    frames = traceback.walk_tb(error.__traceback__)
    places: list[tuple[str | None, int | None]] = [(f.f_code.co_filename, n) for f, n in frames]
    if isinstance(error, SyntaxError):
        places.append((error.filename, error.lineno))
    own = [(file, line) for file, line in places if file and _is_source(file)]
    file, line = own[-1] if own else (None, None)
    message = str(getattr(error, "msg", None) or error)
    if type(error).__module__ == "generator.errors":  # it knows its own place
        message, file, line = error.args[0], error.args[1] and str(error.args[1]), error.args[2]
    missing = error.name if isinstance(error, ModuleNotFoundError) else None
    if missing and missing.partition(".")[0] in sys.modules and missing != "google.colab":
        missing = None  # the package is there, but lacks that part
    return Failure(
        [kind.__name__ for kind in type(error).__mro__],
        message,
        traceback.format_exc(),
        list(filter(None, getattr(error, "__notes__", []))),
        file,
        line,
        missing,
    )


def _is_source(name: str) -> bool:
    return name.startswith("<cell ") or (Path(name).is_absolute() and is_authors(name))
