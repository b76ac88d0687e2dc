"""The build: load → run → write → lay out → check → publish."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from enum import Enum, auto
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from generator.errors import ReportError
from generator.execution.session import Session
from generator.pipeline.products import Page, Site
from generator.project import workspace
from generator.project.cache import Cache
from generator.project.inputs import Inputs, digest
from generator.project.languages import ENGLISH
from generator.project.loading import load_report
from generator.project.program import program_digest
from generator.project.report import Chapter, FileReport, Report

if TYPE_CHECKING:
    from generator.execution.dependencies.ledger import Result
    from generator.execution.job import Job
    from generator.execution.scheduler import Scheduler
    from generator.outputs import Outputs
    from generator.pipeline.writing import LayOut


class Outcome(Enum):
    UP_TO_DATE = auto()
    BUILT = auto()
    PARTLY_BUILT = auto()  # its sliders and redraws are still running


def build(
    inputs: Inputs,
    session: Session | None = None,
    is_fresh: bool = False,
    out: Path | None = None,
    waits_for_variations: bool = True,
    **overrides: Any,
) -> tuple[Outcome, Path]:
    """Bring a report's site, or one file's page, up to date. The path is the page to open."""
    if session is None:
        with Session() as session:
            return build(inputs, session, is_fresh, out, waits_for_variations, **overrides)

    report = read_report(inputs, **overrides)
    product = Page(report, out) if isinstance(report, FileReport) else Site(report, out)
    key = digest("product", program_digest(), report, out)
    # How the last build left the product's files, and how it found its inputs.
    stamps, seen = Cache(report.workspace / "entries", is_fresh).get(key) or (None, {})
    # A preview builds in any case, so that all is loaded before the first edit.
    if not session.is_preview and product.is_current(stamps) and inputs.agree_with(seen):
        workspace.prepare(report.workspace)  # which marks it as recently used
        return Outcome.UP_TO_DATE, product.page

    with cache_of(report, inputs, is_fresh) as cache:
        files, scheduler = render(
            report, inputs, cache, session, product.lay_out, is_fresh, waits_for_variations
        )
        if session.is_preview and (scheduler.drafts or not product.is_published_by_previews):
            session.show(product.preview(files), scheduler.drafts)
        else:
            session.progress("Publishing")
            stamps = product.publish(files)
            session.show(None, [])
            is_final = scheduler.is_repeatable and not session.faults
            cache.put(key, (stamps, inputs.seen) if is_final else None)
    return Outcome.PARTLY_BUILT if scheduler.has_gaps else Outcome.BUILT, product.page


def render(
    report: Report,
    inputs: Inputs,
    cache: Cache,
    session: Session,
    lay_out: LayOut,
    is_fresh: bool = False,
    waits_for_variations: bool = True,
) -> tuple[dict[str, bytes], Scheduler]:
    """Run, write, lay out and check. An up-to-date build never pays for these imports."""
    from generator.execution.plan import plan_report
    from generator.execution.scheduler import Scheduler
    from generator.execution.store import Store
    from generator.pages.article.reading import read_texts
    from generator.pages.article.scanning import explored_figures

    texts = read_texts(report, inputs)
    with_sliders = [chapter.slug for chapter in report.chapters if "sliders" in chapter.params]
    plans = plan_report(report, inputs, explored_figures(texts, with_sliders))
    store = Store(report.workspace, inputs.peek)
    fresh = list(plans) if is_fresh else []
    with Scheduler(plans, store, inputs, session, fresh, waits_for_variations) as scheduler:
        cache.may_save = lambda: not scheduler.drafts
        # The libraries for pages load while the code runs.
        from generator.pipeline.writing import Writer

        writer = Writer(report, inputs, texts, scheduler, cache)
        with writer.templates.blamed():
            if running := scheduler.running_chapters():
                writer.warm_up(running)
            without_code = [slug for slug in texts if slug not in plans]  # last: they may cite any
            for slug in chain(scheduler.finished(), without_code):
                session.progress(f"Writing {slug}")
                writer.write(slug)
            files = writer.lay_out(lay_out)
        scheduler.verify(writer.files_read)
    writer.report_to(session)
    cache.prune()
    return files, scheduler


def run_chapter(
    report: Report, chapter: Chapter, session: Session, wants_pngs: bool = False
) -> tuple[Outputs, dict[Job, Result]]:
    """Run one chapter's code now, after any that it needs, and write no page."""
    from generator.execution.plan import plan_report
    from generator.execution.scheduler import Scheduler
    from generator.execution.store import Store

    chapters = [chapter]
    for each in chapters:  # the list grows as more are needed
        needed = [other for other in report.chapters if other.slug in each.settings.needs]
        chapters += [other for other in needed if other not in chapters]
    inputs = Inputs(report.root)
    pngs = [chapter.slug] if wants_pngs else []
    plans = plan_report(replace(report, chapters=chapters), inputs, wants_pngs=pngs)
    workspace.prepare(report.workspace)
    store = Store(report.workspace, inputs.peek)
    with Scheduler(plans, store, inputs, session, fresh=[chapter.slug]) as scheduler:
        outputs = scheduler.outputs(chapter.slug)
        return outputs, {job: scheduler.result(job) for job in plans[chapter.slug].jobs}


def read_report(inputs: Inputs, **overrides: Any) -> Report:
    return load_report(inputs.path, inputs, partial(_detect_language, inputs.path), **overrides)


def _detect_language(file: Path, text: str) -> str:
    """For a file that declares none. It is cached, as the Markdown parser is slow to load."""
    if text.isascii():
        return ENGLISH
    folder = workspace.file_workspace(file)
    workspace.prepare(folder)
    cache, key = Cache(folder / "entries"), digest("language", program_digest(), text)
    if (language := cache.get(key)) is None:
        from generator.pages.article.scanning import language_of

        language = ENGLISH
        with suppress(ReportError):  # the build will meet the same fault, and give its place
            language = language_of(text)
        cache.write(key, language)
    return str(language)


@contextmanager
def cache_of(report: Report, inputs: Inputs, is_fresh: bool = False) -> Iterator[Cache]:
    """The report's cache, locked against other builds, and saved at the end."""
    from filelock import FileLock

    cache = Cache(report.workspace / "entries", is_fresh)
    workspace.remove_cache_beside(report.root)
    workspace.prepare(report.workspace)
    with FileLock(report.workspace / "lock"):  # a second build waits here for the first
        try:
            yield cache
        finally:
            # After an edit in mid-build, a key may describe other bytes than its value came from.
            if cache.needs_saving and not inputs.changed():
                cache.save()
            if cache.needs_saving and report.source:
                workspace.trim_user_cache(report.workspace)
