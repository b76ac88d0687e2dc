"""The process that runs chapters. It takes requests on its input, and reports on its output."""

import gc
import importlib
import os
import pickle
import signal
import sys
import tempfile
import threading
import time
import traceback
from contextlib import closing, nullcontext, suppress
from pathlib import Path
from typing import BinaryIO

from generator.execution.failures import explain
from generator.execution.job import Job
from generator.execution.scratch import guard_write
from generator.worker.audit import Audit
from generator.worker.streams import flush_streams
from generator.worker.windows import bind_descendants

# A fork gives each job a fresh process with its libraries loaded. Only Linux does it safely.
CAN_FORK = sys.platform == "linux"
FINISHED = 77  # a job's exit code, so that an author's os._exit(0) is not taken for success
HEARTBEAT_SECONDS = 0.2


class Reporter:
    def __init__(self, pipe: BinaryIO) -> None:
        self._pipe, self._lock = pipe, threading.Lock()

    def __call__(self, *message: object) -> None:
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
            modules, job, temporary = pickle.load(requests)
            _load(modules, has_garbage=heartbeat.is_alive())
            if job is None:
                continue
            if job.is_own and CAN_FORK and (child := os.fork()):
                if (code := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])) != FINISHED:
                    os._exit(code if code >= 0 else 128 - code)
            else:
                if not heartbeat.is_alive():
                    heartbeat.start()
                _run(job, temporary, report)
                if job.is_own:  # nothing that it did to this process may reach another chapter
                    os._exit(FINISHED)
            report("ready")
    os._exit(0)


def _load(modules: list[str], has_garbage: bool) -> None:
    """Import ahead of the job. Imports make many objects that no collection need ever search."""
    gc.disable()
    for name in modules:
        with suppress(Exception):  # the job will meet the same fault, and report it
            importlib.import_module(name)
    if not has_garbage:  # an earlier job's would never be freed
        gc.freeze()
    gc.enable()


def _run(job: Job, temporary: Path, report: Reporter) -> None:
    refusals: list[PermissionError] = []

    def before_write(path: str) -> None:
        try:
            if job.variant:
                guard_write(path, job.root, [job.chapter.folder, temporary])
        except PermissionError as refusal:
            refusals.append(refusal)  # even if the code goes on to catch it
            raise

    try:
        if job.is_script:
            from generator.worker.script import run
        else:
            from generator.execution.experiment import run
        os.chdir(job.directory)
        if job.variant:
            tempfile.tempdir = os.environ["TMPDIR"] = str(temporary)
        # A built-in kind reads only the files that its settings name.
        with closing(Audit(report, before_write)) if job.is_own else nullcontext():
            outputs = run(job.task if job.is_script else job, temporary)
        for refusal in refusals:
            raise refusal
        ending: tuple[str, object] = "done", outputs
    except BaseException as error:
        ending = "failed", (explain(error, job), traceback.format_exc())
    os.chdir(temporary.anchor)  # Windows can't delete a folder that a process is in
    flush_streams()
    report(*ending)
