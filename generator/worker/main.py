"""The process that runs chapters. It takes requests on its input, and reports on its output."""

from __future__ import annotations

import gc
import importlib
import os
import sys
import threading
from contextlib import suppress
from pathlib import Path

from generator.worker.channel import Channel, as_failure
from generator.worker.streams import flush_streams
from generator.worker.task import Request
from generator.worker.tracking import hooks
from generator.worker.tracking.log import Log
from generator.worker.windows import bind_descendants

# A fork gives each run a fresh process with its libraries loaded. Only Linux does it safely.
CAN_FORK = sys.platform == "linux" and os.environ.get("FITBOOK_FORK") != "0"
FINISHED = 77  # a run's exit code, so that an author's os._exit(0) is not taken for success


def main() -> None:
    bind_descendants()
    channel = Channel()
    heartbeat = threading.Thread(target=channel.beat, daemon=True)
    with suppress(EOFError, BrokenPipeError):
        while True:
            request: Request = channel.receive()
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
                channel.send(_run(request, channel))
                if is_authors_code:  # nothing that it did to this process may reach another run
                    os._exit(FINISHED)
            channel.send("ready")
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


def _run(request: Request, channel: Channel) -> object:
    """The run's outputs, or its failure."""
    try:
        runner = importlib.import_module(request.runner)
        os.chdir(request.directory)
        temporary = Path(request.temporary)
        if request.environment is None:
            gc.set_threshold(50_000)  # our own code; drawing makes many small objects
            return runner.run(request.task, temporary)
        log = _enter(request.environment)
        if request.stays:
            return runner.serve(request.task, temporary, channel, log)
        return runner.run(request.task, temporary)
    except BaseException as error:
        return as_failure(error)
    finally:
        os.chdir(Path(request.temporary).anchor)  # Windows can't delete a folder that is in use
        flush_streams()


def _enter(environment: dict[str, str]) -> Log:
    os.environ.update(environment)
    if tempfile := sys.modules.get("tempfile"):
        tempfile.tempdir = None  # type: ignore[attr-defined]  # it remembers an earlier TMPDIR
    return hooks.install()
