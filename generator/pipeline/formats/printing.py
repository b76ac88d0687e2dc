"""A page as a PDF: start the browser → build → print → finish → say what the PDF lacks."""

import importlib
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from generator.errors import ReportError, nearby
from generator.pipeline.formats.browser import SETTING, find_browser
from generator.pipeline.formats.export import Export, Written
from generator.pipeline.formats.printer import Printed, Printer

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
        return Written(self.path, "1 page" if self.pages == 1 else f"{self.pages} pages")


def write_pdf(export: Export, build_page: Callable[[], str], without_browser: str) -> Pdf:
    """`without_browser` is the advice for a user who has none to print with."""
    if find_browser() is None:
        advice = f"Install one, or give its path in {SETTING}. {without_browser}"
        raise ReportError(f"A PDF needs Chrome, Edge or Chromium. {advice}")
    printer = export.session.resource(Printer)
    printer.start()
    destination = export.destination(".pdf")
    page = build_page()
    export.session.progress("Printing")

    from generator.pages.layout.printout import bookmarks_of, with_targets

    bookmarks = bookmarks_of(page)
    page = with_targets(page, bookmarks)
    threading.Thread(target=importlib.import_module, args=["pypdf"]).start()  # while we wait
    printed = printer.print(page)

    from generator.pipeline.formats.pdf_editing import Editor

    editor = Editor(printed.pdf, page)
    # Only a printing tells the page numbers, so a cover that lists them is printed again.
    if cover := editor.numbered_cover():
        editor.replace_cover(printer.print(cover).pdf)
    editor.add_bookmarks(bookmarks)
    editor.sign(destination.mark)
    destination.write(editor.written())

    for notice in _notices(printed, editor.shortfalls()):
        export.session.notice(f"{nearby(destination.path)} {notice}")
    return Pdf(destination.path, editor.page_count)


def _notices(printed: Printed, shortfalls: dict[str, list[int]]) -> Iterator[str]:
    for address in printed.missing_pictures:
        yield f"lacks the picture {address}, which did not load."
    for words in dict.fromkeys(printed.unprinted):
        yield f"lacks an output. In its place it says: {words}"
    for kind, notice in SHORTFALLS.items():
        if pages := shortfalls.get(kind):
            word = "page" if len(pages) == 1 else "pages"
            yield notice.format(f"{word} {', '.join(map(str, pages))}")
