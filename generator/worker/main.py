"""The process that runs chapters. It takes requests on its input, and reports on its output."""

from __future__ import annotations

import gc
import importlib
import os
import pickle
import signal
import sys
import threading
import time
import traceback
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from generator.worker.streams import flush_streams
from generator.worker.task import Failure, Request
from generator.worker.tracking import hooks
from generator.worker.tracking.log import is_authors
from generator.worker.windows import bind_descendants

# A fork gives each run a fresh process with its libraries loaded. Only Linux does it safely.
CAN_FORK = sys.platform == "linux" and os.environ.get("FITBOOK_FORK") != "0"
FINISHED = 77  # a run's exit code, so that an author's os._exit(0) is not taken for success
HEARTBEAT_SECONDS = 0.2


class Reporter:
    def __init__(self, pipe: BinaryIO) -> None:
        self._pipe, self._lock = pipe, threading.Lock()

    def __call__(self, message: object) -> None:
        data = pickle.dumps(message)
        with self._lock:
            self._pipe.write(data)
            self._pipe.flush()

    def beat(self) -> None:
        """End with the build, even one that was killed: the pipe then breaks."""
        with suppress(OSError):
            while True:
                time.sleep(HEARTBEAT_SECONDS)
                self("alive")
        if sys.platform != "win32":
            os.killpg(0, signal.SIGKILL)
        os._exit(1)


def main() -> None:
    bind_descendants()
    requests, report = os.fdopen(os.dup(0), "rb"), Reporter(os.fdopen(os.dup(1), "wb"))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    heartbeat = threading.Thread(target=report.beat, daemon=True)
    with suppress(EOFError, BrokenPipeError):
        while True:
            request: Request = pickle.load(requests)
            _load(request.modules, has_garbage=heartbeat.is_alive())
            if not request.runner:
                continue
            is_authors_code = request.environment is not None
            if is_authors_code and CAN_FORK and (child := os.fork()):
                if (code := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])) != FINISHED:
                    os._exit(code if code >= 0 else 128 - code)
            else:
                if not heartbeat.is_alive():
                    heartbeat.start()
                report(_run(request))
                if is_authors_code:  # nothing that it did to this process may reach another run
                    os._exit(FINISHED)
            report("ready")
    os._exit(0)


def _load(modules: list[str], has_garbage: bool) -> None:
    """Import ahead of the run. Imports make many objects that no collection need ever search."""
    gc.disable()
    for name in modules:
        with suppress(Exception):  # the run will meet the same fault, and report it
            importlib.import_module(name)
    if not has_garbage:  # an earlier run's would never be freed
        gc.freeze()
    gc.enable()


def _run(request: Request) -> object:
    """The run's outputs, or its failure."""
    try:
        runner = importlib.import_module(request.runner)
        os.chdir(request.directory)
        if request.environment is not None:
            _enter(request.environment)
        return runner.run(request.task, Path(request.temporary))
    except BaseException as error:
        return _as_failure(error)
    finally:
        os.chdir(Path(request.temporary).anchor)  # Windows can't delete a folder that is in use
        flush_streams()


def _enter(environment: dict[str, str]) -> None:
    os.environ.update(environment)
    if tempfile := sys.modules.get("tempfile"):
        tempfile.tempdir = None  # type: ignore[attr-defined]  # it remembers an earlier TMPDIR
    hooks.install()


def _as_failure(error: BaseException) -> Failure:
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
