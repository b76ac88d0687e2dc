"""A report, a chapter or one file as a PDF."""

from __future__ import annotations

from typing import TYPE_CHECKING

from generator.errors import nearby
from generator.pipeline.formats.export import Export, Written
from generator.pipeline.formats.printing import write_pdf
from generator.project.report import Report

if TYPE_CHECKING:
    from generator.pages.layout.book import Book
    from generator.pages.templates import Templates


def write(export: Export) -> Written:
    report = export.report
    pdf = write_pdf(export, lambda: _page(export), _how_to_print_by_hand(report, export.language))
    most = report.settings.max_pages
    if most and pdf.pages > most:
        problem = f"{nearby(pdf.path)} has {pdf.pages} pages, and max_pages is {most}."
        export.session.fault(f"{problem} Shorten it, or set code, font_size, margin or columns.")
    return pdf.as_written()


def _page(export: Export) -> str:
    """The layout's modules load late, while the report's code runs."""

    def lay_out(book: Book, templates: Templates) -> dict[str, bytes]:
        from generator.pages.layout.printout import lay_out_printout

        return lay_out_printout(book, templates, export.language, export.slug)

    files = export.render(lay_out)

    from generator.pages.layout.printout import printout

    return printout(export.report, files)


def _how_to_print_by_hand(report: Report, code: str) -> str:
    if report.source:
        page = report.source.with_suffix(".html")
    else:
        page = report.root / "site" / "print" / f"{code}.html"
    command = f"fitbook build {nearby(report.source or report.root)}"
    return f"Or run `{command}`, open {nearby(page)} in any browser, and print it to a PDF."
