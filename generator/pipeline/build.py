"""The build: load → run → write → lay out → check → publish."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from generator.pipeline.products import Page, Site
from generator.pipeline.session import Session
from generator.project.cache import Cache
from generator.project.inputs import Inputs, Read, digest, program_digest
from generator.project.report import Report, load_report

if TYPE_CHECKING:
    from generator.pages.layout.book import Book
    from generator.pages.templates import Templates


def build(
    inputs: Inputs,
    session: Session | None = None,
    is_fresh: bool = False,
    out: Path | None = None,
    **overrides: object,
) -> bool:
    """Bring a report's site, or one file's page, up to date, and say whether that took any work."""
    if session is None:
        with Session() as session:
            return build(inputs, session, is_fresh, out, **overrides)

    report = read_report(inputs, **overrides)
    product = Page(report, out) if report.source else Site(report)
    key = digest("product", program_digest(), report, out)
    with cache_of(report, inputs, is_fresh) as cache:
        stamps, seen = cache.get(key) or (None, {})
        # A preview goes through the motions, so that it is ready for the first edit.
        if not session.is_preview and product.is_current(stamps) and inputs.agree_with(seen):
            return False
        files, is_repeatable = render(report, inputs, cache, session, product.lay_out, is_fresh)
        session.progress("Publishing")
        stamps = product.publish(files)
        cache.put(key, (stamps, inputs.seen) if is_repeatable else None)
        cache.prune()
    return True


def read_report(inputs: Inputs, **overrides: object) -> Report:
    """Its files are noted first, so that a preview still watches them if they have a fault."""
    if inputs.source:
        inputs.digest([inputs.source])
    else:
        content = inputs.root / "content"
        inputs.look(Read("names", str(content)))
        settings = [folder / "chapter.toml" for folder in sorted(content.glob("[!.]*/"))]
        inputs.digest([content / "report.toml", content / "preview.png", *settings])
    return load_report(inputs.source or inputs.root, **overrides)


@contextmanager
def cache_of(report: Report, inputs: Inputs, is_fresh: bool = False) -> Iterator[Cache]:
    cache = Cache(report.workspace / "entries", is_fresh)
    with FileLock(report.workspace / "lock"):  # a second build waits here for the first
        try:
            yield cache
        finally:
            # After an edit in mid-build, a key may describe other bytes than its value came from.
            if not inputs.changed():
                cache.save()


def render(
    report: Report,
    inputs: Inputs,
    cache: Cache,
    session: Session,
    lay_out: Callable[[Book, Templates], dict[str, bytes]],
    is_fresh: bool = False,
) -> tuple[dict[str, bytes], bool]:
    """The laid-out files, and whether a second build would give the same.

    The imports wait until here, where there is work for them.
    """
    from generator.pages.article.sources import explored_figures, read_texts
    from generator.pipeline.runs import Runs

    texts = read_texts(report, inputs)
    runs = Runs(report, inputs, session, explored_figures(texts), is_fresh)

    # These load while the code runs.
    from generator.pages.article.links import check_links
    from generator.pipeline.writing import Writer

    writer = Writer(report, inputs, runs, cache)
    with writer.templates.blamed():
        book = writer.book(texts, session.progress)
        files = lay_out(book, writer.templates)
    check_links(book, files, texts)
    for code, articles in book.articles.items():
        for slug, article in articles.items():
            for line, message in article.notices:
                session.notice(str(texts[slug][code].fault(message, line)))
    runs.prune()
    return files, runs.is_repeatable
