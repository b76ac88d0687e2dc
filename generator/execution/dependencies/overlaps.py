"""What one run's files mean for the other results of the same build."""

import os
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from generator.errors import ReportError, nearby
from generator.execution.dependencies.ledger import Ledger, Result
from generator.execution.job import Job, OwnCode
from generator.execution.store import Store
from generator.project.inputs import Inputs, Read
from generator.worker.tracking.paths import stamp

Results = Mapping[Job, Result]
Prerequisites = Mapping[Job, Collection[Job]]


def accept_shared_writes(
    job: OwnCode, results: Results, before: Prerequisites, store: Store, inputs: Inputs
) -> None:
    """What a run wrote outdates no job before it, nor one that wrote the same file."""
    own = results[job]
    written = own.ledger.written.keys()
    if written and (already_read := written & inputs.changed()):
        message = f"{job.name} wrote this file after the build had read it. Build again."
        raise ReportError(message, Path(min(already_read)))
    has_changed = False
    for other, result in results.items():
        if other is job or other not in before:  # the latter is a variation
            continue
        is_earlier = other in before[job]
        both_wrote = written & result.ledger.written.keys()
        if paths := written if is_earlier else both_wrote:
            result.ledger.accept_writes(paths, store.peek)
            for each in (result, own):  # either may have been the last to write
                each.ledger.accept_outputs(paths, own.version, store.peek)
            if is_earlier and both_wrote:
                result.ledger.replaced_by.add(job.file)
            store.keep_ledger(other, result)
            has_changed = True
    if has_changed:
        store.keep_ledger(job, own)


def check_overlaps(
    results: Results,
    before: Prerequisites,
    ran: Collection[Job],
    store: Store,
    shown_files: Collection[str],
) -> Iterator[str]:
    """Refuse a result that another chapter's run has outdated, and give notices of the rest."""
    writers = {job: result.ledger for job, result in results.items() if result.ledger.written}
    for job, result in results.items():
        ledger = result.ledger
        unordered = [w for w in writers if not (w is job or w in before[job] or job in before[w])]
        outdated = ledger.outdated(store.peek) if any(w in ran for w in unordered) else []
        for writer in unordered:
            slug = writer.chapter.slug
            advice = f'Add needs = ["{slug}"] to {nearby(job.chapter.file)}.'
            if writer in ran and (path := _cause(outdated, ledger, writers[writer], store)):
                problem = (
                    f"The chapter '{slug}' wrote {nearby(Path(path))} after this one had read it."
                )
                raise ReportError(f"{problem} {advice}", job.chapter.file)
            heard = ledger.used - ledger.assumed - ledger.written.keys()
            if shared := heard & writers[writer].written.keys():
                yield f"{nearby(Path(min(shared)))} is written by '{slug}'. {advice}"
    yield from _leftovers(results, shown_files)


def _cause(outdated: list[Read], reader: Ledger, writer: Ledger, store: Store) -> str | None:
    """A file of the writer's that is why one of the reads no longer holds."""
    if not outdated:
        return None

    from generator.execution.dependencies.writers import identity

    written = {identity(path): path for path in writer.written}
    for read in outdated:
        then, now = reader.reads[read], store.peek(read)
        paths = [read.path]
        if isinstance(then, frozenset) and isinstance(now, frozenset):
            paths = [os.path.join(read.path, name) for name in then ^ now]
        for path in paths:
            if identity(path) in written:
                return written[identity(path)]
    return None


def _leftovers(results: Results, shown_files: Collection[str]) -> Iterator[str]:
    """A page may still show a picture that the code has stopped saving."""
    scripts = {str(job.file) for job in results if isinstance(job, OwnCode)}
    current = {path for result in results.values() for path in result.ledger.written}
    others = sorted({*shown_files} - current)
    if not (scripts and others):
        return

    from generator.execution.dependencies.writers import last_writers

    for path, writer in last_writers(others).items():
        if writer.script in scripts and writer.stamp and writer.stamp == stamp(path):
            problem = (
                f"An earlier run of {Path(writer.script).name} wrote this, and this run did not."
            )
            yield f"{nearby(Path(path))}: {problem} The page shows the old file."
