"""What a build makes: a site from a report's folder, or a page from one file."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from generator.errors import ReportError
from generator.pipeline.destination import Destination, with_ending
from generator.pipeline.publish import Stamps, is_current, publish
from generator.project.inputs import Read, fingerprint
from generator.project.report import Report

if TYPE_CHECKING:
    from generator.pages.layout.book import Book
    from generator.pages.templates import Templates


class Site:
    is_published_by_previews = True

    def __init__(self, report: Report, out: Path | None) -> None:
        if out:
            raise ReportError("--out is for one file. A report is built into its site/ folder.")
        self._folder = report.root / "site"
        self.page = self._folder / "index.html"

    def is_current(self, stamps: Stamps | None) -> bool:
        return is_current(self._folder, stamps)

    def lay_out(self, book: Book, templates: Templates) -> dict[str, bytes]:
        from generator.pages.layout.site import lay_out

        return lay_out(book, templates)

    def preview(self, files: dict[str, bytes]) -> dict[str, bytes]:
        return files

    def publish(self, files: dict[str, bytes]) -> Stamps:
        return publish(self._folder, files)


class Page:
    is_published_by_previews = False

    def __init__(self, report: Report, out: Path | None) -> None:
        self._report, self._out = report, out
        self.page = with_ending(out, ".html") if out else report.product(".html")

    @cached_property
    def _file(self) -> Destination:
        """Made late, as it refuses a file that is in the way, and a preview writes none."""
        return Destination(self._report.product(".html"), self._out, self._report.source)

    def is_current(self, stamp: object) -> bool:
        return stamp is not None and stamp == self._stamp()

    def lay_out(self, book: Book, templates: Templates) -> dict[str, bytes]:
        from generator.pages.layout.standalone import lay_out_document

        return lay_out_document(book, templates)

    def preview(self, files: dict[str, bytes]) -> dict[str, bytes]:
        from generator.pages.layout.standalone import document

        return {"index.html": document(self._report, files).encode()}

    def publish(self, files: dict[str, bytes]) -> object:
        from generator.pages.layout.standalone import document

        self._file.write(document(self._report, files).encode())
        return self._stamp()

    def _stamp(self) -> object:
        return fingerprint(Read("bytes", str(self._file.path)))
