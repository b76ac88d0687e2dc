"""Slides: one HTML file, or that file printed as a PDF."""

from __future__ import annotations

from typing import TYPE_CHECKING

from generator.pipeline.formats.export import Export, Written

if TYPE_CHECKING:
    from generator.pages.layout.book import Book
    from generator.pages.templates import Templates


def write(export: Export) -> Written:
    if export.out and export.out.suffix.lower() == ".pdf":
        return _write_pdf(export)
    destination = export.destination(".slides.html")
    destination.write(_page(export, is_for_paper=False).encode())
    return Written(destination.path)


def _write_pdf(export: Export) -> Written:
    from generator.pipeline.formats.printing import write_pdf

    by_hand = "Or leave out --out, open the slides in any browser, and print them to a PDF."
    return write_pdf(export, lambda: _page(export, is_for_paper=True), by_hand).as_written()


def _page(export: Export, is_for_paper: bool) -> str:
    """The layout's modules load late, while the report's code runs."""

    def lay_out(book: Book, templates: Templates) -> dict[str, bytes]:
        from generator.pages.layout.deck import lay_out_deck

        return lay_out_deck(book, templates, export.language, export.slug, is_for_paper)

    files = export.render(lay_out)

    from generator.pages.layout.deck import deck
    from generator.pages.layout.printout import printout

    return (printout if is_for_paper else deck)(export.report, files)
