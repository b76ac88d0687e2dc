"""Doing jobs side by side: a thread for each core, and a worker process for each thread."""

import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import nullcontext
from dataclasses import dataclass, field
from itertools import islice

from generator.execution.dependencies.ledger import Ledger, Result
from generator.execution.dependencies.record import Record
from generator.execution.job import Job
from generator.execution.processes.specs import spec_for
from generator.execution.processes.workers import Worker, Workers
from generator.execution.threads import process_count


@dataclass(eq=False)
class Run:
    """A job that is waiting, under way or finished."""

    job: Job
    workers: Workers
    future: "Future[Result]" = field(default_factory=Future)
    started: float | None = None
    ended: float | None = None
    worker: Worker | None = None
    record: Record | None = None  # it grows as the code runs
    ledger: Ledger = field(default_factory=Ledger)  # a failed run has one too
    place: str = ""  # for the progress line: ", cell 3,"
    is_abandoned: bool = False
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def seconds(self) -> float:
        return (self.ended or time.monotonic()) - self.started if self.started else 0

    def abandon(self) -> None:
        self.future.cancel()
        with self._lock:
            self.is_abandoned = True
            if worker := self.worker:
                worker.kill()

    def release(self, worker: Worker) -> None:
        """Let other runs have it, unless it may have been killed: that takes a moment to show."""
        with self._lock:
            self.worker = None
            if self.is_abandoned:
                worker.close()
            else:
                self.workers.put_back(worker)

    def raise_if_abandoned(self) -> None:
        if self.is_abandoned:
            raise CancelledError


class Pool:
    def __init__(self) -> None:
        self.runs: dict[str, Run] = {}  # by the job's key, until someone takes the result
        self.size = process_count()
        self._threads, self._workers = ThreadPoolExecutor(self.size), Workers()
        self._all_cores = threading.Lock()

    def start(self, job: Job, work: Callable[[Run], Result]) -> Run:
        def carry_out() -> Result:
            run.started = time.monotonic()
            try:
                with self._all_cores if job.fills_the_cores else nullcontext():
                    run.raise_if_abandoned()
                    return work(run)
            finally:
                run.ended = time.monotonic()

        run = self.runs[job.key] = Run(job, self._workers)
        run.future = self._threads.submit(carry_out)
        return run

    def wait(self, seconds: float) -> Iterator[Run]:
        """Hand over the runs that have ended, waiting up to that long for the first."""
        earliest = islice(self.runs.values(), self.size)  # no other is under way
        wait([run.future for run in earliest], seconds, FIRST_COMPLETED)
        for key in [key for key, run in self.runs.items() if run.future.done()]:
            yield self.runs.pop(key)

    def warm_up(self, jobs: Iterable[Job]) -> None:
        """Have workers load these jobs' libraries, so that one can start at once when it comes."""
        for job in jobs:
            self._workers.put_back(self._workers.take(spec_for(job)))

    def abandon(self, keys: Collection[str]) -> None:
        # Last first: or a waiting run would start as soon as the one before it stopped.
        for key in reversed(list(keys)):
            self.runs.pop(key).abandon()

    def close(self) -> None:
        self.abandon(self.runs)
        self._threads.shutdown()
        self._workers.close()
