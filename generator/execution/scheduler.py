"""Deciding which jobs run, and in what order. Each runs at most once in a build."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from generator.errors import few, nearby
from generator.execution.dependencies.ledger import Result
from generator.execution.dependencies.overlaps import accept_shared_writes, check_overlaps
from generator.execution.failures import explain
from generator.execution.job import BuiltIn, Job, OwnCode, Script, Variation
from generator.execution.plan import Plan
from generator.execution.session import Outdated, Session
from generator.execution.store import Store
from generator.outputs import Outputs
from generator.project.inputs import Inputs, Read, digest
from generator.project.report import Chapter

if TYPE_CHECKING:
    from generator.execution.processes.pool import Run
    from generator.execution.variations.clean_runs import CleanRuns
    from generator.execution.variations.plan import Variations

TICK_SECONDS = 0.05

Work = Callable[["Run"], Result]


class Finished(NamedTuple):
    outputs: Outputs
    version: str


class Scheduler:
    """Entering it starts the runs, which go on in the background.

    A script follows the one before it, and a chapter follows those that it `needs`. Variations
    wait until no author's code has yet to run, since they copy its files.
    """

    def __init__(
        self,
        plans: Mapping[str, Plan],
        store: Store,
        inputs: Inputs,
        session: Session,
        fresh: Collection[str] = (),  # the chapters to run even if they have a result
        waits_for_variations: bool = True,
    ) -> None:
        self._plans, self._store, self._inputs, self._session = plans, store, inputs, session
        self._fresh, self._waits_for_variations = fresh, waits_for_variations
        self._earlier = _prerequisites(plans)  # the jobs that each main job must follow
        self._pending = list(self._earlier)
        self._tentative: dict[Job, Result] = {}  # from the store, but a run may yet outdate them
        self._running: dict[Job, Run] = {}
        self._results: dict[Job, Result] = {}
        self._seconds: dict[Job, float] = {}  # of the jobs that ran
        # The chapters whose variations have yet to be requested.
        self._to_vary = {slug: plan.variations for slug, plan in plans.items() if plan.variations}
        self._clean_runs: dict[str, CleanRuns] = {}
        self._trials: dict[str, Job] = {}
        self._finished: dict[str, Finished] = {}
        self.has_gaps = False  # whether some outputs were handed over without their variations

    def __enter__(self) -> Self:
        session, keys = self._session, {job.key for job in self._earlier}
        for plan in self._plans.values():
            for notice in plan.notices:
                session.notice(notice)
        # In a preview, the last build's runs may still be going. Those that we need carry on.
        session.abandon(lambda job: job.key not in keys and not isinstance(job, Variation))
        if session.is_preview:
            session.kernels.redirect(self._earlier)
        try:
            self._advance()
        except BaseException:
            self.__exit__()
            raise
        keys = {job.key for job in self._running}
        session.abandon(lambda job: job.key not in keys)
        session.jobs = sorted(self._earlier, key=lambda job: job not in self._running)
        return self

    def __exit__(self, *_: object) -> None:
        """What the results depend on is among the build's inputs, whether it failed or not."""
        for result in self._results.values():
            self._inputs.expect(result.ledger.reads)
            for path in result.ledger.written:
                self._inputs.look(Read("bytes", path))

    def finished(self) -> Iterator[str]:
        """The slug of each chapter that has code, as soon as its outputs are final."""
        waiting = list(self._plans)
        while waiting:
            if slug := next(filter(self._is_finished, waiting), None):
                waiting.remove(slug)
                yield slug
            else:
                self._wait()

    def running_chapters(self) -> list[Chapter]:
        return list({job.chapter.slug: job.chapter for job in self._running}.values())

    def outputs(self, slug: str) -> Outputs:
        return self._finish(slug).outputs

    def version(self, slug: str) -> str:
        """Changes whenever the outputs may have."""
        return self._finish(slug).version

    def result(self, job: Job) -> Result:
        self._finish(job.chapter.slug)
        return self._results[job]

    @property
    def drafts(self) -> list[str]:
        """For each result that did not come from a whole run, how it came about."""
        return [result.draft for result in self._results.values() if result.draft]

    @property
    def is_repeatable(self) -> bool:
        """Whether a second build need run nothing, if no input changes."""
        return not self.has_gaps and all(r.ledger.is_complete for r in self._results.values())

    def verify(self, shown_files: Collection[str] = ()) -> None:
        """Before publishing: no run may have changed what an accepted result read."""
        mains = {job: self._results[job] for job in self._earlier}
        for notice in check_overlaps(mains, self._earlier, self._seconds, self._store, shown_files):
            self._session.notice(notice)
        if self._seconds:
            self._store.prune()

    def _advance(self) -> None:
        """Start or accept every job whose turn has come."""
        while True:
            ready = [job for job in self._pending if self._earlier[job] <= self._results.keys()]
            for job in ready:
                self._pending.remove(job)
                self._request(job)
            if not ready and not self._accept_tentative():
                break
        if self._is_settled():
            for slug, variations in list(self._to_vary.items()):
                self._vary(slug, variations)

    def _request(self, job: Job, work: Work | None = None) -> None:
        if run := self._session.useful_run(job):
            self._running[job] = run
            return
        result = self._find(job)
        is_awaited = any(job in earlier for earlier in self._earlier.values())
        if result is None or self._must_rewrite_its_files(job, result):
            self._start(job, work)
        elif is_awaited or isinstance(job, Variation):
            self._results[job] = result
        else:
            self._tentative[job] = result

    def _start(self, job: Job, work: Work | None = None) -> None:
        if not job.python.is_own:
            python = f"{nearby(Path(job.python.executable))} (Python {job.python.number})"
            self._session.notice_once(f"Running the code with {python}.")
        if self._session.is_preview and isinstance(job, Script) and job.task.has_cells:
            work = self._session.kernels.work_for(job, self._store)
        work = work or partial(_run_main, store=self._store)
        self._running[job] = self._session.pool.start(job, work)

    def _find(self, job: Job) -> Result | None:
        if job.chapter.slug in self._fresh:
            return None
        result = self._store.find(job)
        if result is None and self._session.is_preview:
            return self._session.kernels.draft_of(job, self._store)
        return result

    def _must_rewrite_its_files(self, job: Job, result: Result) -> bool:
        """Whether a later script that changed this job's files will run, and needs them afresh."""
        changers = [
            later
            for later, before in self._earlier.items()
            if job in before and getattr(later, "file", None) in result.ledger.replaced_by
        ]
        to_come = {each for later in changers for each in (later, *self._earlier[later])} - {job}
        return any(not self._find(each) for each in to_come - self._results.keys())

    def _accept_tentative(self) -> bool:
        """Once no author's code is running, accept a kept result, or else run its job."""
        if not self._tentative or any(isinstance(job, OwnCode) for job in self._running):
            return False
        job = next(iter(self._tentative))
        result = self._tentative.pop(job)
        files_may_differ = any(isinstance(each, OwnCode) for each in self._seconds)
        if files_may_differ and not self._store.holds(result.ledger):
            self._start(job)
        else:
            self._results[job] = result
        return True

    def _vary(self, slug: str, variations: Variations) -> None:
        """First the trial, if the main runs used any file, and then every variation."""
        if slug not in self._clean_runs:
            self._prepare_variations(slug, variations)
        trial = self._trials.get(slug)
        if trial in self._running:
            return
        del self._to_vary[slug]
        clean_runs = self._clean_runs.pop(slug)
        if trial:
            clean_runs.learn(self._results[trial])
        for job in variations.jobs:
            self._request(job, clean_runs.run_variation)

    def _prepare_variations(self, slug: str, variations: Variations) -> None:
        from generator.execution.variations.clean_runs import CleanRuns

        plan = self._plans[slug]
        mains = [self._results[job] for job in plan.jobs]
        variations.check(plan.outputs([main.outputs for main in mains]))
        clean_runs = CleanRuns([main.ledger for main in mains], variations.farthest(), self._store)
        self._clean_runs[slug] = clean_runs
        if variations.jobs and clean_runs.needs_trial:
            self._trials[slug] = variations.trial(mains)
            self._request(self._trials[slug], clean_runs.run_trial)

    def _is_settled(self) -> bool:
        """Whether the author's files are as this build will leave them."""
        unfinished = [*self._pending, *self._tentative, *self._running]
        return not any(isinstance(job, OwnCode) for job in unfinished)

    def _is_finished(self, slug: str) -> bool:
        if not (self._is_settled() and all(job in self._results for job in self._plans[slug].jobs)):
            return False
        return not self._waits_for_variations or all(j.chapter.slug != slug for j in self._running)

    def _wait(self) -> None:
        """Wait a moment, or until a run ends, and go on from those that have."""
        from generator.execution.progress import describe_progress

        runs = self._running.values()
        self._session.progress(describe_progress(self._plans, runs, self._results, self._seconds))
        began = time.monotonic()
        if self._session.is_preview and self._is_outdated():
            raise Outdated
        # Looking for edits takes at most a tenth of the time.
        pause = max(TICK_SECONDS, 10 * (time.monotonic() - began))
        jobs = {run: job for job, run in self._running.items()}
        for run in self._session.pool.wait(pause):
            job = jobs[run]
            del self._running[job]
            if run.future.exception():
                self._inputs.expect(run.ledger.reads)  # mending one of them may mend the failure
            self._results[job], self._seconds[job] = run.future.result(), run.seconds
            if isinstance(job, OwnCode):
                accept_shared_writes(job, self._results, self._earlier, self._store, self._inputs)
        self._advance()

    def _is_outdated(self) -> bool:
        records = (run.record for run in self._running.values())
        return bool(self._inputs.changed()) or any(each and each.edited_since() for each in records)

    def _finish(self, slug: str) -> Finished:
        if slug not in self._plans:
            return Finished(Outputs(), "")
        if slug not in self._finished:
            while not self._is_finished(slug):
                self._wait()
            self._finished[slug] = self._gather(self._plans[slug])
        return self._finished[slug]

    def _gather(self, plan: Plan) -> Finished:
        """A chapter's results as one, with their notices and faults passed on."""
        mains = [self._results[job] for job in plan.jobs]
        outputs = plan.outputs([main.outputs for main in mains])
        results: list[Result | None] = [*mains]
        if plan.variations:
            trial_job = self._trials.get(plan.chapter.slug)
            trial = self._results.get(trial_job) if trial_job else None
            varied = [self._results.get(job) for job in plan.variations.jobs]
            outputs = plan.variations.completed(outputs, trial, varied)
            self.has_gaps |= not all(varied)
            results += [trial, *varied]
        for notice in (*outputs.notices, *_notices(plan, [*filter(None, results)])):
            self._session.notice(notice)
        for job, main in zip(plan.jobs, mains, strict=True):
            for failure in main.outputs.failures:
                self._session.fault(str(explain(failure, job)))
        versions = [result and result.version for result in results]
        return Finished(outputs, digest(versions, outputs.params, plan.version))


def _prerequisites(plans: Mapping[str, Plan]) -> dict[Job, set[Job]]:
    def needed(plan: Plan) -> set[Job]:
        others = [plans[slug] for slug in plan.chapter.settings.needs if slug in plans]
        return {job for other in others for job in (*other.jobs, *needed(other))}

    return {
        job: needed(plan) | {*plan.jobs[:index]}
        for plan in plans.values()
        for index, job in enumerate(plan.jobs)
    }


def _run_main(run: Run, store: Store) -> Result:
    from generator.execution.processes.running import run_built_in, run_own_code

    return (run_built_in if isinstance(run.job, BuiltIn) else run_own_code)(run, store)


def _notices(plan: Plan, results: list[Result]) -> Iterator[str]:
    if derived := sorted({str(nearby(Path(path))) for each in results for path in each.derived}):
        names = ", ".join(few(derived, 10))
        yield f"Sliders and redraws ran without {names}, which the code makes when it is missing."
    for job, result in zip(plan.jobs, results, strict=False):
        if not result.ledger.is_complete:
            unheard = " and ".join(result.ledger.unheard)
            yield (
                f"{job.name} runs at every build: fitbook can't see what {unheard} reads, and "
                "there are too many files to check. Give it a folder of its own."
            )
