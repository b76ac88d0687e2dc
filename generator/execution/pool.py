"""Running jobs side by side, each in a worker process."""

import os
import statistics
import tempfile
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from generator.errors import ReportError
from generator.execution.assumptions import assume, survey
from generator.execution.job import Job, Variant
from generator.execution.ledger import Ledger, Result
from generator.execution.process import Worker, flavour_of, libraries_of, needs_sklearn
from generator.execution.scratch import scratch_copy
from generator.execution.source import with_constants
from generator.outputs import Outputs

MAX_WORKERS = 8  # each holds its own libraries and data in memory
LOOK_AHEAD = 16  # waiting runs, among which a free worker chooses

Keep = Callable[[Job, Result], None]


def cores() -> int:
    usable = getattr(os, "sched_getaffinity", None)
    return len(usable(0)) if usable else os.cpu_count() or 1


class WorkerTraceback(Exception):
    """Where a failure arose in the worker, for `--traceback`."""


@dataclass(eq=False)
class Run:
    """A job that is waiting, under way or finished."""

    job: Job
    earlier_outputs: Collection[str]
    keep: Keep
    ledger: Ledger = field(default_factory=Ledger)  # it grows as the worker reports
    future: "Future[Result]" = field(default_factory=Future)
    started: float | None = None
    worker: Worker | None = None
    is_abandoned: bool = False

    def wait(self, seconds: float) -> None:
        wait([self.future], seconds)

    def abandon(self) -> None:
        self.is_abandoned = True
        self.future.cancel()
        if worker := self.worker:
            worker.kill()


class Pool:
    """Workers are kept between jobs, so that their libraries are loaded once."""

    def __init__(self) -> None:
        self.runs: dict[str, Run] = {}  # by the job's key, until someone takes the result
        self.size = min(cores(), MAX_WORKERS)
        self._threads = ThreadPoolExecutor(self.size)
        self._queue: list[Run] = []
        self._has_sklearn = False  # whether some worker has loaded it
        self._idle: list[Worker] = []
        self._times: dict[str, deque[float]] = defaultdict(lambda: deque(maxlen=20))
        self._lock = threading.Lock()

    def start(self, job: Job, earlier_outputs: Collection[str], keep: Keep) -> Run:
        """`keep` is called as soon as the result exists, whether or not anyone waits for it."""
        run = self.runs[job.key] = Run(job, earlier_outputs, keep)
        self._queue.append(run)
        self._threads.submit(self._take_turn)
        return run

    def wait(self, seconds: float) -> Iterator[Run]:
        """Hand over the runs that have ended, waiting up to that long for the first."""
        earliest = islice(self.runs.values(), LOOK_AHEAD + self.size)  # no other is under way
        wait([run.future for run in earliest], seconds, FIRST_COMPLETED)
        for key in [key for key, run in self.runs.items() if run.future.done()]:
            yield self.runs.pop(key)

    def time_left(self, slug: str, variations: int) -> float | None:
        """About how many seconds that many more of a chapter's variations will take."""
        times = self._times.get(slug)
        return statistics.median(times) * variations / self.size if times else None

    def warm_up(self, jobs: Iterable[Job]) -> None:
        """Have workers load these jobs' libraries, so that one can start at once when it comes."""
        for job in jobs:
            worker = self._take_worker(job)
            worker.send(libraries_of(job))
            self._put_back(worker)

    def abandon(self, keys: Collection[str]) -> None:
        # Last first: or a waiting run would start as soon as the one before it stopped.
        for key in reversed(list(keys)):
            self.runs.pop(key).abandon()

    def close(self) -> None:
        self.abandon(self.runs)
        self._threads.shutdown()
        while self._idle:
            self._idle.pop().close()

    def _take_turn(self) -> None:
        with self._lock:
            run = max(self._queue[:LOOK_AHEAD], key=self._urgency)
            self._queue.remove(run)
            self._has_sklearn |= needs_sklearn(run.job)
        if run.future.set_running_or_notify_cancel():
            try:
                run.future.set_result(self._carry_out(run))
            except Exception as error:
                run.future.set_exception(error)

    def _urgency(self, run: Run) -> int:
        """One worker loads scikit-learn early, and the others leave such jobs to it if they can."""
        if not needs_sklearn(run.job):
            return 0
        return 1 if not self._has_sklearn or any("sklearn" in w.loaded for w in self._idle) else -1

    def _carry_out(self, run: Run) -> Result:
        run.started, job = time.monotonic(), run.job
        if job.variant:
            outputs = self._vary(run, job.variant)
            self._times[job.chapter.slug].append(time.monotonic() - run.started)
        else:
            before = survey(job)
            try:
                outputs = self._converse(run, job, run.ledger)
            finally:  # a failed run's inputs are watched too
                assume(run.ledger, job, before, run.earlier_outputs)
            run.ledger.close()
        result = Result(os.urandom(16).hex(), outputs, run.ledger)
        run.keep(job, result)
        return result

    def _vary(self, run: Run, variant: Variant) -> Outputs:
        job, folder, ledger = run.job, run.job.chapter.folder, Ledger()
        run.ledger.follow(variant.main, variant.main_outputs)
        with scratch_copy(folder, variant.main_outputs, variant.main.written) as scratch:
            cells = with_constants(job.cells, variant.constants)
            moved = replace(job, chapter=replace(job.chapter, folder=scratch), cells=cells)
            try:
                return self._converse(run, moved, ledger)
            except ReportError as error:
                file = Path(str(error.file).replace(str(scratch), str(folder)))
                message = f"The run {variant.name} failed. {error.message}"
                raise ReportError(message, file, error.line) from error.__cause__
            finally:
                run.ledger = ledger.moved(scratch, folder)
                run.ledger.follow(variant.main, variant.main_outputs)

    def _converse(self, run: Run, job: Job, ledger: Ledger) -> Outputs:
        """Send the job to a worker, and follow its reports."""
        ending: Outputs | ReportError | None = None
        with tempfile.TemporaryDirectory(prefix="fitbook-", ignore_cleanup_errors=True) as folder:
            run.worker = worker = self._take_worker(job)
            if run.is_abandoned:
                worker.kill()
            worker.send(libraries_of(job), job, Path(folder))
            for message in worker.messages():
                match message:
                    case "read", read, found if read.path != str(job.file):
                        ledger.note_read(read, found)
                    case "write", path:
                        ledger.note_write(path)
                    case "done", outputs:
                        ending = outputs
                    case "failed", (error, traceback):
                        ending, error.__cause__ = error, WorkerTraceback(traceback)
                    case ("ready",):
                        run.worker = None
                        self._put_back(worker)
                        break
            else:
                run.worker, code = None, worker.close()
                ending = ending or _death(job, code)
        if run.is_abandoned:
            raise CancelledError
        if not isinstance(ending, Outputs):
            raise ending or _death(job, 0)
        return ending

    def _take_worker(self, job: Job) -> Worker:
        """The idle worker that has most of the job's libraries, or else a new one."""
        flavour, wanted = flavour_of(job), set(libraries_of(job))
        with self._lock:
            if fitting := [w for w in self._idle if w.flavour == flavour and w.exit_code is None]:
                worker = max(fitting, key=lambda worker: len(worker.loaded & wanted))
                self._idle.remove(worker)
                return worker
        return Worker(flavour)

    def _put_back(self, worker: Worker) -> None:
        with self._lock:
            self._idle.append(worker)


def _death(job: Job, code: int) -> ReportError:
    cause = (
        "Did it call os._exit?" if 0 <= code < 128 else "Did a library crash, or memory run out?"
    )
    message = f"The process that ran '{job.chapter.slug}' died with exit code {code}. {cause}"
    return ReportError(message, job.file if job.is_own else job.chapter.file)
