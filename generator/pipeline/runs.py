"""Every chapter's outputs: from the store, or else from runs that go on in the background."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from generator.execution.job import Job
from generator.execution.ledger import Result
from generator.execution.store import Store
from generator.outputs import Outputs
from generator.pipeline.session import Outdated, Session
from generator.project.inputs import Inputs, Read, digest
from generator.project.report import Report

if TYPE_CHECKING:
    from generator.execution.pool import Run
    from generator.execution.variations import Plan

TICK_SECONDS = 0.05


class Runs:
    """`outputs` and `version` wait for just the chapter that they are asked about."""

    def __init__(
        self,
        report: Report,
        inputs: Inputs,
        session: Session,
        explorers: Mapping[str, Collection[str]],
        is_fresh: bool = False,
    ) -> None:
        self._inputs, self._session, self._is_fresh = inputs, session, is_fresh
        self._store = Store(report.workspace)
        self._results: dict[str, Result] = {}  # by the job's key
        self._waiting: dict[str, Run] = {}
        self._variations: dict[str, list[Job]] = {}
        self._finished: dict[str, tuple[str, Outputs]] = {}
        self._has_run = False
        self.is_repeatable = True  # whether a second build would find nothing to do

        self._jobs: dict[str, Job] = {}
        for chapter in (chapter for chapter in report.chapters if chapter.has_code):
            self._jobs[chapter.slug] = Job.of(chapter, inputs, report.settings.seed)
        # Before anything runs, so that a fault in the settings costs no time.
        self._plans = {s: _plan(job, explorers.get(s, ())) for s, job in self._jobs.items()}
        self._leaves_gaps, session.has_gaps = session.is_preview and not session.has_gaps, False
        for job in self._jobs.values():
            self._request(job)
        self._request_variations()
        if unwanted := [key for key in session.runs if key not in self._waiting]:
            session.pool.abandon(unwanted)
        session.jobs = sorted(self._jobs.values(), key=lambda job: job.key not in self._waiting)

    def outputs(self, slug: str) -> Outputs:
        return self._finish(slug)[1]

    def version(self, slug: str) -> str:
        """Changes whenever the outputs may have."""
        return self._finish(slug)[0]

    def is_running(self, slug: str) -> bool:
        run = self._waiting.get(self._jobs[slug].key) if slug in self._jobs else None
        return run is not None and not run.future.done()

    def wait_for_any(self) -> None:
        """Wait a moment, or until a run ends, and take the results of those that have."""
        self._session.progress(self._progress())
        began = time.monotonic()
        if self._session.is_preview and self._is_outdated():
            raise Outdated
        pause = max(TICK_SECONDS, 10 * (time.monotonic() - began))
        for run in self._session.pool.wait(pause):
            del self._waiting[run.job.key]
            self._inputs.excuse(run.ledger.ignored)
            self._watch(run)
            self._accept(run.job, run.future.result())
        self._request_variations()

    def prune(self) -> None:
        if self._has_run:
            self._store.prune()

    def _finish(self, slug: str) -> tuple[str, Outputs]:
        if slug not in self._jobs:
            return "", Outputs()
        if slug not in self._finished:
            job, plan = self._jobs[slug], self._plans[slug]
            self._wait_for([job])
            variations = self._variations.get(slug, [])
            if not self._leaves_gaps:
                self._wait_for(variations)
            main, varied = self._results[job.key], [self._results.get(v.key) for v in variations]
            outputs = plan.completed(main.outputs, variations, varied) if plan else main.outputs
            if job.is_script:
                outputs = replace(outputs, params=job.chapter.params)
            if outputs.is_private:
                outputs = replace(outputs, datasets={})
            if not all(varied):
                self._session.has_gaps, self.is_repeatable = True, False
            versions = [result and result.version for result in (main, *varied)]
            self._finished[slug] = digest(versions, outputs.params), outputs
        return self._finished[slug]

    def _request(self, job: Job) -> None:
        """Take the job's result from the store, or see that it is being run."""
        session, inputs = self._session, self._inputs
        if job.is_script and not job.settings.run:
            self._results[job.key] = _saved(job, inputs)
        elif not self._is_fresh and (result := self._store.find(job, inputs)):
            self._accept(job, result)
        elif (run := session.runs.get(job.key)) and _is_useful(run, inputs):
            self._waiting[job.key] = run
        else:
            if run:
                session.pool.abandon([job.key])
            self._has_run = True
            earlier = () if job.variant else self._store.outputs_of(job)
            self._waiting[job.key] = session.pool.start(job, earlier, self._store.keep)

    def _request_variations(self) -> None:
        """They follow the main run, since they must not see its files."""
        for slug, plan in self._plans.items():
            main = self._results.get(self._jobs[slug].key)
            if plan and main and slug not in self._variations:
                self._variations[slug] = plan.jobs(main, self._store.outputs_of(self._jobs[slug]))
                for job in self._variations[slug]:
                    self._request(job)

    def _wait_for(self, jobs: list[Job]) -> None:
        while any(job.key in self._waiting for job in jobs):
            self.wait_for_any()

    def _accept(self, job: Job, result: Result) -> None:
        self._results[job.key] = result
        for path in result.ledger.written:
            self._inputs.look(Read("bytes", path))
        if result.ledger.outdated(self._inputs.look):
            self.is_repeatable = False

    def _watch(self, run: Run) -> None:
        """Note what a run has read, and any of it that someone else has edited since."""
        edited = run.ledger.outdated(self._inputs.look)
        self._inputs.edited |= edited - run.ledger.ignored

    def _is_outdated(self) -> bool:
        for run in self._waiting.values():
            if run.started:
                self._inputs.excuse(run.ledger.ignored.copy())
                self._watch(run)
        return bool(self._inputs.changed())

    def _progress(self) -> str:
        now, parts = time.monotonic(), []
        for slug, job in self._jobs.items():
            variations = [self._waiting.get(each.key) for each in self._variations.get(slug, [])]
            if (run := self._waiting.get(job.key)) and run.started:
                parts.append(f"{slug} for {now - run.started:.0f} s")
            elif left := len(list(filter(None, variations))):
                estimate = self._session.pool.time_left(job.chapter.slug, left)
                time_left = "" if estimate is None else f", about {estimate:.0f} s left"
                parts.append(f"{slug}: {len(variations) - left} of {len(variations)}{time_left}")
        return f"Running {', '.join(parts or self._jobs)}"


def run_once(job: Job, store: Store, progress: Callable[[str], None]) -> Result:
    """Run one job now, outside any build."""
    if job.is_script and not job.settings.run:
        return _saved(job, Inputs(job.root))
    with Session() as session:
        run, began = session.pool.start(job, store.outputs_of(job), store.keep), time.monotonic()
        while not run.future.done():
            progress(f"Running {job.chapter.slug} for {time.monotonic() - began:.0f} s")
            run.wait(TICK_SECONDS)
        return run.future.result()


def _plan(job: Job, figures: Collection[str]) -> Plan | None:
    if not (job.is_script and (job.settings.sliders or job.settings.redraws)):
        return None
    from generator.execution.variations import Plan

    return Plan(job, figures)


def _saved(job: Job, inputs: Inputs) -> Result:
    from generator.outputs.bundles import saved_outputs

    return Result(inputs.digest([job.file]), saved_outputs(job.cells))


def _is_useful(run: Run, inputs: Inputs) -> bool:
    """Whether a run from an earlier build is still under way, and no save has outdated it."""
    return not (run.future.done() or run.ledger.outdated(inputs.peek) - run.ledger.ignored)
