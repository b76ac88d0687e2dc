"""Under `serve`: the workers that are kept alive, so that an edit runs on from its own cell."""

import math
import threading
import time
from collections.abc import Callable, Collection
from contextlib import ExitStack, suppress
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from generator.errors import ReportError
from generator.execution.dependencies.ledger import Ledger, Result
from generator.execution.dependencies.record import Record
from generator.execution.failures import sudden_death
from generator.execution.job import Job, Script
from generator.execution.processes.pool import Run
from generator.execution.processes.running import (
    Ending,
    RunFiles,
    outputs_of,
    temporary_folder,
    too_much_output,
    tracked_request,
)
from generator.execution.processes.specs import spec_for
from generator.execution.processes.workers import Worker
from generator.execution.store import Store
from generator.outputs import Outputs
from generator.project.inputs import Read
from generator.worker.resuming.messages import STOP, Copied, Entered, Paused, Restored, Resume
from generator.worker.task import Failure

KERNEL_RUNNER = "generator.worker.resuming.kept"
MAX_KERNELS = 2  # each holds a script's variables, and copies of them
SLOW_SECONDS = 1.0
STOP_SECONDS = 3  # for an abandoned cell to stop in, before its process is killed


class Checkpoint(NamedTuple):
    """The files as they were when the worker copied its variables."""

    ledger: Ledger
    record: Record


class Kernel:
    """One script's worker. Only one run at a time speaks to it."""

    def __init__(self, job: Script) -> None:
        self.job = job  # the last that it was given
        self.draft: Result | None = None  # that job's result, unless it came from a whole run
        self.lock = threading.Lock()
        self._worker: Worker | None = None
        self._cleanup = ExitStack()
        self._checkpoints: dict[int, Checkpoint] = {}  # by the number of cells that had run
        self._problems: dict[int, str] = {}  # why a slow cell has no checkpoint
        self._record: Record | None = None
        self._running_cell = 0  # its index
        self._first_outdated: int | None = None  # by an edit, during a run

    def run(self, run: Run, store: Store, notice: Callable[[str], None]) -> Result:
        job = run.job
        assert isinstance(job, Script)
        while not self.lock.acquire(timeout=0.05):  # the last run is finishing a cell that we need
            run.record = self._record if self._is_cell_wanted() else None
            run.place = self._place()
            run.raise_if_abandoned()
        try:
            run.raise_if_abandoned()
            result, reason = self._resume(run, job, store)
            if result is None:
                if reason:
                    notice(f"{job.name} runs from the top, as {reason}.")
                result = self._start(run, job, store)
            return result
        finally:
            run.record = None
            self.lock.release()

    def redirect(self, job: Script | None) -> None:
        """The script has been edited. Let a run under way do only the cells that still stand."""
        if not (self.lock.locked() and self._worker and self._record):
            return
        if job is None or self._record.edited_since():
            shared = 0
        elif job.key == self.job.key and self._first_outdated is None:
            return
        else:
            shared = _shared_cells(self.job, job)
        if self._first_outdated is None or shared < self._first_outdated:
            self._first_outdated = shared
        with suppress(OSError):  # the run may just have ended
            (self._folder / STOP).write_text(str(self._first_outdated))
        if not (self._checkpoints or self._is_cell_wanted()):
            self.kill()

    def kill(self) -> None:
        if worker := self._worker:
            worker.kill()

    def close(self) -> int:
        code = self._worker.close() if self._worker else 0
        self._worker, self._checkpoints = None, {}
        self._cleanup.close()
        return code

    def _start(self, run: Run, job: Script, store: Store) -> Result:
        self.close()
        self._problems = {}
        self._folder = self._cleanup.enter_context(temporary_folder())
        spec = spec_for(job)
        self._worker = run.workers.take(spec)
        request = tracked_request(job, replace(spec, runner=KERNEL_RUNNER), self._folder)
        self._record = Record(self._folder / "logs")
        files = RunFiles(job, self._record, store)
        self._begin_job(job)
        self._worker.send(replace(request, task=Resume(job.task, SLOW_SECONDS), stays=True))
        ending, is_whole = self._follow(run, files)
        return self._finish(run, files, ending, is_whole, start=0)

    def _resume(self, run: Run, job: Script, store: Store) -> tuple[Result | None, str]:
        """The result, or else why there is none, if that is worth saying."""
        shared = _shared_cells(self.job, job)
        counts = sorted((count for count in self._checkpoints if count <= shared), reverse=True)
        changed = {count: _changed_file(self._checkpoints[count].ledger, store) for count in counts}
        valid = [count for count in counts if not changed[count]]
        if not (valid and self._worker and self._record):
            reasons = [f"{Path(path).name} has changed" for path in changed.values() if path]
            reasons += [reason for count, reason in self._problems.items() if count <= shared]
            return None, next(iter(reasons), "")

        self._record.update()
        self._begin_job(job)
        self._worker.tell(Resume(job.task, SLOW_SECONDS, valid, shared))
        answers = (each for each in self._worker.messages() if isinstance(each, Restored))
        restored = next(answers, Restored(0))
        if not restored.count:
            return None, restored.reason
        self._record = self._checkpoints[restored.count].record.continued(self._record)
        self._checkpoints = {n: c for n, c in self._checkpoints.items() if n <= restored.count}
        files = RunFiles(job, self._record, store)
        ending, is_whole = self._follow(run, files)
        if isinstance(ending, Failure) and "torch/autograd" in ending.traceback.replace("\\", "/"):
            files.close()
            return None, "PyTorch can't go through a graph twice"
        return self._finish(run, files, ending, is_whole, restored.count), ""

    def _begin_job(self, job: Script) -> None:
        (self._folder / STOP).unlink(missing_ok=True)
        self.job, self.draft = job, None
        self._first_outdated, self._running_cell = None, 0

    def _follow(self, run: Run, files: RunFiles) -> tuple[Ending | None, bool]:
        """How the run ended, and whether it was a whole one."""
        assert self._worker
        ending: Ending | None = None
        run.record = self._record
        deadline = math.inf  # for a cell that is no longer wanted
        for message in self._worker.messages():
            match message:
                case Paused(paused, is_whole):
                    return paused, is_whole
                case Outputs() | Failure():
                    ending = message
                case "ready":  # it held no checkpoint, and its own process has ended
                    run.release(self._worker)
                    self._worker = None
                    break
                case Entered(index):
                    self._running_cell = index
                    run.place = self._place()
                case Copied(count, held, reason):
                    ledger = _files_so_far(files)
                    self._checkpoints[count] = Checkpoint(ledger, files.record.continued())
                    self._checkpoints = {n: self._checkpoints[n] for n in held}
                    if reason:
                        self._problems[count] = reason
                    self._worker.tell("noted")
                case "alive" if ending is None:
                    files.claim_new_files()
                    if not self._is_cell_wanted():
                        deadline = min(deadline, time.monotonic() + STOP_SECONDS)
                    ending = too_much_output(self._folder, self.job)
                    if ending or time.monotonic() > deadline:
                        self.kill()
        return ending, True

    def _finish(
        self, run: Run, files: RunFiles, ending: Ending | None, is_whole: bool, start: int
    ) -> Result:
        run.ledger = files.close()
        if ending is None or isinstance(ending, ReportError) or not self._checkpoints:
            exit_code = self.close()
            ending = ending or sudden_death(self.job, exit_code)
        run.raise_if_abandoned()
        result = Result(files.version, outputs_of(ending, self.job), run.ledger)
        if is_whole:
            files.store.keep(self.job, result)
            return result
        cell = f"resumed after cell {self.job.task.cells[start - 1].number}"
        self.draft = replace(result, draft=f"{self.job.name} {cell if start else 'has not exited'}")
        return self.draft

    def _is_cell_wanted(self) -> bool:
        return self._first_outdated is None or self._running_cell < self._first_outdated

    def _place(self) -> str:
        cells, index = self.job.task.cells, self._running_cell
        return f", cell {cells[index].number}," if index < len(cells) else ""


class Kernels:
    def __init__(self, notice: Callable[[str], None]) -> None:
        self._notice = notice
        self._by_file: dict[Path, Kernel] = {}  # the most recently run last

    def work_for(self, job: Script, store: Store) -> Callable[[Run], Result]:
        kernel = self._by_file.pop(job.file) if job.file in self._by_file else Kernel(job)
        self._by_file[job.file] = kernel

        def work(run: Run) -> Result:
            try:
                return kernel.run(run, store, self._notice)
            finally:
                self._close_idle(list(self._by_file.values())[:-MAX_KERNELS])

        return work

    def draft_of(self, job: Job, store: Store) -> Result | None:
        for kernel in self._by_file.values():
            if (draft := kernel.draft) and kernel.job.key == job.key and store.holds(draft.ledger):
                return draft
        return None

    def redirect(self, jobs: Collection[Job]) -> None:
        wanted = {job.file: job for job in jobs if isinstance(job, Script)}
        for file, kernel in self._by_file.items():
            kernel.redirect(wanted.get(file))

    def close(self) -> None:
        """Forget every state and every draft."""
        while self._by_file:
            _, kernel = self._by_file.popitem()
            kernel.kill()
            with kernel.lock:
                kernel.close()

    def _close_idle(self, kernels: list[Kernel]) -> None:
        for kernel in kernels:
            if kernel.lock.acquire(blocking=False):
                kernel.close()
                kernel.lock.release()


def _shared_cells(old: Script, new: Script) -> int:
    """How many cells from the top the two would run alike."""
    if replace(old.task, cells=()) != replace(new.task, cells=()) or old.python != new.python:
        return 0
    pairs = zip(old.steps, new.steps, strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def _files_so_far(files: RunFiles) -> Ledger:
    """A whole run would clear away what later cells put in some places, so those must stay."""
    ledger = files.so_far()
    for path in files.record.cleared:
        read = Read("stamp", path)
        ledger.reads[read] = files.store.peek(read)
    return ledger


def _changed_file(ledger: Ledger, store: Store) -> str | None:
    """A file that is not as the cells found it or left it."""
    ledger.accept_comments(store.peek)
    left = {Read("bytes", path): written.state for path, written in ledger.written.items()}
    for read, then in (ledger.reads | left).items():
        if store.peek(read) != then:
            return read.path
    return None if ledger.is_complete else "some file"
