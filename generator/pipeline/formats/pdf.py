"""The PDF: start the browser → build → print → number the contents and print again → finish."""

from __future__ import annotations

from typing import TYPE_CHECKING

from generator.errors import ReportError, nearby
from generator.execution.session import Session
from generator.pipeline.formats.browser import SETTING, find_browser
from generator.pipeline.formats.export import Export, Written
from generator.pipeline.formats.printer import Printer
from generator.project.report import Report

if TYPE_CHECKING:
    from generator.pages.layout.book import Book
    from generator.pages.templates import Templates


def write(export: Export) -> Written:
    report, session = export.report, export.session
    destination, browser = export.destination(".pdf"), find_browser()
    if browser is None:
        raise _no_browser(report, export.language)
    with Printer(browser, report.root) as printer:
        destination.write(_print(_page(export), printer, session, destination.mark))
    return Written(destination.path)


def _page(export: Export) -> str:
    def lay_out(book: Book, templates: Templates) -> dict[str, bytes]:
        from generator.pages.layout.standalone import lay_out_printout

        return lay_out_printout(book, templates, export.language, export.slug)

    files = export.render(lay_out)

    from generator.pages.layout.standalone import printout

    return printout(export.report, files)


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
    for words in dict.fromkeys(printer.unprinted):
        session.notice(f"The PDF lacks an output. In its place it says: {words}")
    return pdf_editing.finished(printed, bookmarks, page, mark)


def _no_browser(report: Report, code: str) -> ReportError:
    page = report.root / "site" / "print" / f"{code}.html"
    page = report.source.with_suffix(".html") if report.source else page
    command = f"fitbook build {nearby(report.source or report.root)}"
    return ReportError(
        f"A PDF needs Chrome, Edge or Chromium. Install one, or give its path in {SETTING}. "
        f"Or run `{command}`, open {nearby(page)} in any browser, and print it to a PDF."
    )
