"""What outlasts one build: the workers, and the way to whoever is watching."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from generator.execution.job import Job
    from generator.execution.pool import Pool, Run

WARM_JOBS = 20


class Outdated(BaseException):
    """An input changed while a preview's build was waiting for a run.

    It is no Exception, since it must pass through prose and templates without being blamed on them.
    """


@dataclass
class Session:
    progress: Callable[[str], None] = lambda text: None
    notice: Callable[[str], None] = lambda text: None
    # A preview starts again at each save, and shows a page before its variations are in.
    is_preview: bool = False
    has_gaps: bool = False  # whether the last build left variations to come
    jobs: list[Job] = field(default_factory=list)  # the last build's, the latest to run first
    _pool: Pool | None = None

    @property
    def pool(self) -> Pool:
        if self._pool is None:
            from generator.execution.pool import Pool  # most rebuilds run nothing

            self._pool = Pool()
        return self._pool

    @property
    def runs(self) -> dict[str, Run]:
        return self._pool.runs if self._pool else {}

    def finish_runs(self, seconds: float) -> list[str]:
        """Start no more runs, wait a while for the authors' own, and name those still going."""
        if self._pool:
            runs = self._pool.runs.items()
            self._pool.abandon([key for key, run in runs if not (run.started and run.job.is_own)])
        for run in self.runs.values():
            run.wait(seconds / len(self.runs))
        return sorted({run.job.chapter.slug for run in self.runs.values() if not run.future.done()})

    def warm_up(self) -> None:
        """Have workers load the libraries of the chapters that are likeliest to be edited next."""
        self.pool.warm_up(self.jobs[:WARM_JOBS])

    def __enter__(self) -> Session:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.close()
