"""The PDF: start the browser → build → print → number the contents and print again → finish."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from generator.errors import ReportError, nearby, suggest
from generator.execution.session import Session
from generator.pipeline.build import cache_of, read_report, render
from generator.pipeline.destination import Destination
from generator.pipeline.formats.browser import SETTING, find_browser
from generator.pipeline.formats.printer import Printer
from generator.project.inputs import Inputs
from generator.project.report import Report

if TYPE_CHECKING:
    from generator.pages.layout.book import Book
    from generator.pages.templates import Templates


def build_pdf(
    inputs: Inputs,
    session: Session,
    code: str | None = None,
    slug: str | None = None,
    out: Path | None = None,
    **overrides: object,
) -> Path:
    """Print a report in one language, or only the chapter with this slug, and name the file."""
    report = read_report(inputs, languages=[code] if inputs.source and code else None, **overrides)
    code = code or report.settings.languages[0]
    default = _default_file(report, code, slug)
    browser = find_browser()
    if browser is None:
        raise _no_browser(report, code)

    with Printer(browser, report.root) as printer:
        destination = Destination(default, out, report.source)
        page = _page(report, inputs, session, code, slug)
        destination.write(_print(page, printer, session, destination.mark))
    return destination.path


def _page(report: Report, inputs: Inputs, session: Session, code: str, slug: str | None) -> str:
    def lay_out(book: Book, templates: Templates) -> dict[str, bytes]:
        from generator.pages.layout.standalone import lay_out_printout

        return lay_out_printout(book, templates, code, slug)

    with cache_of(report, inputs) as cache:
        files, _ = render(report, inputs, cache, session, lay_out)

    from generator.pages.layout.standalone import printout

    return printout(report, files)


def _print(page: str, printer: Printer, session: Session, mark: str) -> bytes:
    from generator.pipeline.formats import pdf_editing

    session.progress("Printing")
    bookmarks = pdf_editing.bookmarks_of(page)
    page = pdf_editing.with_targets(page, bookmarks)
    printed = printer.print(page)
    if (numbered := pdf_editing.with_page_numbers(page, printed)) != page:
        session.progress("Printing again, with page numbers")
        with Printer(printer.browser, printer.folder) as printer:
            printed = printer.print(numbered)
    for address in printer.missing_pictures:
        session.notice(f"The PDF lacks the picture {address}, which did not load.")
    return pdf_editing.finished(printed, bookmarks, page, mark)


def _default_file(report: Report, code: str, slug: str | None) -> Path:
    languages, slugs = report.settings.languages, report.settings.chapters
    if code not in languages:
        choices = f"Choose from: {', '.join(languages)}."
        raise ReportError(f"This report is not written in {code}. {choices}", report.file)
    if slug and report.source:
        raise ReportError("This file has no chapters. Leave out --chapter.", report.file)
    if slug and slug not in slugs:
        raise ReportError(f"There is no chapter '{slug}'. {suggest(slug, slugs)}", report.file)
    name = report.source.stem if report.source else slug or "report"
    return report.root / (f"{name}.pdf" if code == languages[0] else f"{name}.{code}.pdf")


def _no_browser(report: Report, code: str) -> ReportError:
    page = report.root / "site" / "print" / f"{code}.html"
    page = report.source.with_suffix(".html") if report.source else page
    command = f"fitbook build {nearby(report.source or report.root)}"
    return ReportError(
        f"A PDF needs Chrome, Edge or Chromium. Install one, or give its path in {SETTING}. "
        f"Or run `{command}`, open {nearby(page)} in any browser, and print it to a PDF."
    )
