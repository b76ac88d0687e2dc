"""Word: find Pandoc → build → restate each article's tree as Pandoc's → have it write the file."""

from __future__ import annotations

from typing import TYPE_CHECKING

from generator.pipeline.formats.docx.pandoc import Pandoc
from generator.pipeline.formats.export import Export, Written

if TYPE_CHECKING:
    from generator.pages.layout.book import Book
    from generator.pages.templates import Templates


def write(export: Export) -> Written:
    destination, pandoc = export.destination(".docx"), Pandoc()
    documents = []

    def lay_out(book: Book, templates: Templates) -> dict[str, bytes]:
        """The document is made here, while the cache is open for its pictures and equations."""
        from generator.pages.layout import standalone
        from generator.pipeline.formats.docx.document import Document

        files = standalone.lay_out_site(book, templates)
        export.session.progress("Writing the document")
        documents.append(Document(export, book, templates, files, pandoc).written())
        return files

    export.render(lay_out)
    destination.write(documents[-1])
    return Written(destination.path)
