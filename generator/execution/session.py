"""What outlasts one build: the workers, other resources, and the callbacks that tell the user."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeVar, cast

if TYPE_CHECKING:
    from generator.execution.job import Job
    from generator.execution.kernels import Kernels
    from generator.execution.processes.pool import Pool, Run

WARM_JOBS = 20

T = TypeVar("T")


class Outdated(BaseException):
    """An input changed while a preview's build was waiting for a run.

    It is no Exception, since it must pass through prose and templates without being blamed on them.
    """


@dataclass
class Session:
    progress: Callable[[str], None] = lambda text: None
    notice: Callable[[str], None] = lambda text: None
    # Takes a preview's unpublished files, or None once they are published, and `Scheduler.drafts`.
    show: Callable[[dict[str, bytes] | None, list[str]], None] = lambda files, drafts: None
    is_preview: bool = False  # a preview starts again at each save
    faults: list[str] = field(default_factory=list)  # errors that stopped nothing
    jobs: list[Job] = field(default_factory=list)  # the last build's, the latest to run first
    _pool: Pool | None = None
    _kernels: Kernels | None = None
    _said: set[str] = field(default_factory=set)
    _resources: dict[object, object] = field(default_factory=dict)
    _cleanup: ExitStack = field(default_factory=ExitStack)

    @property
    def pool(self) -> Pool:
        if self._pool is None:
            from generator.execution.processes.pool import Pool  # most rebuilds run nothing

            self._pool = Pool()
        return self._pool

    @property
    def kernels(self) -> Kernels:
        if self._kernels is None:
            from generator.execution.kernels import Kernels

            self._kernels = Kernels(lambda text: self.notice(text))
        return self._kernels

    @property
    def runs(self) -> dict[str, Run]:
        return self._pool.runs if self._pool else {}

    def resource(self, make: Callable[[], AbstractContextManager[T]]) -> T:
        """The session's one `make()`, such as a browser. It stays open until the session ends."""
        if make not in self._resources:
            self._resources[make] = self._cleanup.enter_context(make())
        return cast(T, self._resources[make])

    def fault(self, text: str) -> None:
        """The work goes on, but the command will fail."""
        self.faults.append(text)
        self.notice(f"Error: {text}")

    def notice_once(self, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            self.notice(text)

    def useful_run(self, job: Job) -> Run | None:
        """An earlier build's run of the job, if it is under way and no save has outdated it."""
        if run := self.runs.get(job.key):
            if not (run.future.done() or ((record := run.record) and record.edited_since())):
                return run
            self.pool.abandon([job.key])
        return None

    def abandon(self, is_unwanted: Callable[[Job], bool]) -> None:
        if keys := [key for key, run in self.runs.items() if is_unwanted(run.job)]:
            self.pool.abandon(keys)

    def finish_runs(self, seconds: float) -> list[str]:
        """Start no more runs, wait a while for the authors' own, and name those still going."""
        from concurrent.futures import wait

        from generator.execution.job import BuiltIn

        self.abandon(lambda job: isinstance(job, BuiltIn) or not self.runs[job.key].started)
        wait([run.future for run in self.runs.values()], seconds)
        return sorted({run.job.name for run in self.runs.values() if not run.future.done()})

    def warm_up(self) -> None:
        """Have workers load the libraries of the chapters that are likeliest to be edited next."""
        self.pool.warm_up(self.jobs[:WARM_JOBS])

    def __enter__(self) -> Session:
        return self

    def __exit__(self, *_: object) -> None:
        with self._cleanup:
            self.abandon(lambda _: True)
            if self._kernels:
                self._kernels.close()
            if self._pool:
                self._pool.close()
