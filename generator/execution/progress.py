"""One line that says how the runs under way are getting on."""

import statistics
from collections.abc import Collection, Mapping

from generator.execution.job import Job, Variation
from generator.execution.plan import Plan
from generator.execution.processes.pool import Run

RECENT_RUNS = 20  # whose times foretell the rest


def describe_progress(
    plans: Mapping[str, Plan],
    runs: Collection[Run],
    finished: Collection[Job],
    seconds: Mapping[Job, float],
) -> str:
    """`seconds` has those of the finished jobs that ran, and did not come from the store."""
    started = [run for run in runs if run.started]
    parts = [
        f"{run.job.name}{run.place} for {run.seconds:.0f} s"
        for run in started
        if not isinstance(run.job, Variation)
    ]
    latest = {run.job.chapter.slug: run.job for run in started if isinstance(run.job, Variation)}
    for slug, job in latest.items():
        variations = plans[slug].variations
        jobs = variations.jobs if variations else []
        done = sum(each in finished for each in jobs)
        text = f"{job.scripts[-1].name} {job.label}: {done} of {len(jobs)}"
        if times := [seconds[each] for each in jobs if each in seconds]:
            rest = statistics.median(times[-RECENT_RUNS:]) * (len(jobs) - done) / len(started)
            text += f", about {rest:.0f} s left"
        parts.append(text)
    return f"Running {', '.join(parts or plans)}"
