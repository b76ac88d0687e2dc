"""A page as a PDF: start the browser → build → print → finish → say what the PDF lacks."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from generator.errors import ReportError, nearby
from generator.pipeline.formats.browser import SETTING, find_browser
from generator.pipeline.formats.export import Export, Written
from generator.pipeline.formats.printer import Printer

# By the names that print.js gives them.
SHORTFALLS = {
    "collapsed": "leaves out collapsed code or output, on {}. Expand the cell to print it.",
    "long-output": "leaves out the middle of a very long output, on {}. Print less in that cell.",
    "columns": "leaves out a data frame's middle columns, on {}. Raise display.max_columns.",
    "small-figure": "has a figure with text under 7 pt, on {}. Make its figsize smaller.",
    "small-formula": "has a formula under 7 pt, on {}. Break it into lines.",
    "shrunk": "has something that is shrunk to fit, on {}. Check that it can be read.",
}


class Pdf(NamedTuple):
    path: Path
    pages: int

    def as_written(self) -> Written:
        return Written(self.path, f"{self.pages} page{'s' * (self.pages > 1)}")


def write_pdf(export: Export, build_page: Callable[[], str], without_browser: str) -> Pdf:
    """`without_browser` is the advice for a user who has none to print with."""
    if (browser := find_browser()) is None:
        advice = f"Install one, or give its path in {SETTING}. {without_browser}"
        raise ReportError(f"A PDF needs Chrome, Edge or Chromium. {advice}")
    with Printer(browser, export.report.root) as printer:  # first, as its start is the slowest step
        destination = export.destination(".pdf")
        page = build_page()
        export.session.progress("Printing")
        pdf = _printed(page, printer, destination.mark)
    destination.write(pdf)

    from generator.pipeline.formats.pdf_editing import survey

    pages, shortfalls = survey(pdf)
    for notice in _notices(printer, shortfalls):
        export.session.notice(f"{nearby(destination.path)} {notice}")
    return Pdf(destination.path, pages)


def _printed(page: str, printer: Printer, mark: str) -> bytes:
    """Only a printing tells the page numbers, so a cover that lists them is printed again."""
    from generator.pipeline.formats import pdf_editing

    bookmarks = pdf_editing.bookmarks_of(page)
    page = pdf_editing.with_targets(page, bookmarks)
    printed = printer.print(page)
    printed_cover = None
    if cover := pdf_editing.numbered_cover(page, printed):
        with Printer(printer.browser, printer.folder) as second:
            printed_cover = second.print(cover)
    return pdf_editing.finished(printed, bookmarks, page, mark, printed_cover)


def _notices(printer: Printer, shortfalls: dict[str, list[int]]) -> Iterator[str]:
    for address in printer.missing_pictures:
        yield f"lacks the picture {address}, which did not load."
    for words in dict.fromkeys(printer.unprinted):
        yield f"lacks an output. In its place it says: {words}"
    for kind, notice in SHORTFALLS.items():
        if pages := shortfalls.get(kind):
            yield notice.format(f"page{'s' * (len(pages) > 1)} {', '.join(map(str, pages))}")
