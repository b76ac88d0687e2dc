"""The PDF: start the browser → build → print → number the contents → finish → say what it lacks."""

from __future__ import annotations

from collections.abc import Iterator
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

# By the names that print.js gives them.
SHORTFALLS = {
    "collapsed": "leaves out collapsed code or output, on {}. Expand the cell to print it.",
    "long-output": "leaves out the middle of a very long output, on {}. Print less in that cell.",
    "columns": "leaves out a data frame's middle columns, on {}. Raise display.max_columns.",
    "small-figure": "has a figure with text under 7 pt, on {}. Make its figsize smaller.",
    "small-formula": "has a formula under 7 pt, on {}. Break it into lines.",
    "shrunk": "has something that is shrunk to fit, on {}. Check that it can be read.",
}


def write(export: Export) -> Written:
    report, session = export.report, export.session
    if (browser := find_browser()) is None:
        raise _no_browser(report, export.language)
    with Printer(browser, report.root) as printer:  # first, as its start is the slowest step
        destination = export.destination(".pdf")
        pdf = _print(_page(export), printer, session, destination.mark)
    destination.write(pdf)

    from generator.pipeline.formats.pdf_editing import survey

    count, shortfalls = survey(pdf)
    for notice in _notices(printer, shortfalls):
        session.notice(f"{nearby(destination.path)} {notice}")
    if (most := report.settings.max_pages) and count > most:
        problem = f"{nearby(destination.path)} has {count} pages, and max_pages is {most}."
        session.fault(f"{problem} Shorten it, or set code, font_size, margin or columns.")
    return Written(destination.path, f"{count} page{'s' * (count > 1)}")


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
    page = pdf_editing.with_targets(page, bookmarks := pdf_editing.bookmarks_of(page))
    printed = printer.print(page)
    contents = None
    if cover := pdf_editing.numbered_cover(page, printed):
        with Printer(printer.browser, printer.folder) as second:
            contents = second.print(cover)
    return pdf_editing.finished(printed, bookmarks, page, mark, contents)


def _notices(printer: Printer, shortfalls: dict[str, list[int]]) -> Iterator[str]:
    for address in printer.missing_pictures:
        yield f"lacks the picture {address}, which did not load."
    for words in dict.fromkeys(printer.unprinted):
        yield f"lacks an output. In its place it says: {words}"
    for kind, notice in SHORTFALLS.items():
        if pages := shortfalls.get(kind):
            yield notice.format(f"page{'s' * (len(pages) > 1)} {', '.join(map(str, pages))}")


def _no_browser(report: Report, code: str) -> ReportError:
    page = report.root / "site" / "print" / f"{code}.html"
    page = report.source.with_suffix(".html") if report.source else page
    command = f"fitbook build {nearby(report.source or report.root)}"
    return ReportError(
        f"A PDF needs Chrome, Edge or Chromium. Install one, or give its path in {SETTING}. "
        f"Or run `{command}`, open {nearby(page)} in any browser, and print it to a PDF."
    )
