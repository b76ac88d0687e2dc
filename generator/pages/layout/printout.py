"""The page from which a PDF is printed. It needs no other file."""

import re
from collections.abc import Mapping
from dataclasses import replace

from generator.pages.layout.book import Book
from generator.pages.layout.inlining import self_contained
from generator.pages.layout.links import linked_to_host
from generator.pages.layout.site import Layout
from generator.pages.layout.standalone import lay_out_site
from generator.pages.templates import Templates
from generator.project.byline import with_own_byline
from generator.project.report import Report

PRINTOUT = "print/printout.html"  # its place among the site's files, though it is never published
# What paper does without: scripts that draw nothing on it, and outputs that load from the web.
SCREEN_ONLY = re.compile(
    r"<script\b(?![^>]*/static/(print|frames|charts|plotly-\w+)\.js)[^>]*></script>"
    r'|<iframe class="framed from-web"[^>]*></iframe>'
)


def lay_out_printout(
    book: Book, templates: Templates, code: str, slug: str | None
) -> dict[str, bytes]:
    """The site, and a page of the whole report in one language, or of one chapter."""
    report = book.report
    shown = [chapter for chapter in report.chapters if slug in (None, chapter.slug)]
    values = {"shown": shown, "slug": slug or report.pages[0].slug}
    layout = layout_with_byline(book, templates, code, slug)
    _, page = layout.page("print.html", f"print/{code}.{slug}", book.language(code), **values)
    return lay_out_site(book, templates) | {PRINTOUT: page}


def layout_with_byline(book: Book, templates: Templates, code: str, slug: str | None) -> Layout:
    """A layout in which a chapter that stands alone names its own author."""
    return Layout(replace(book, report=with_own_byline(book.report, slug, code)), templates)


def printout(report: Report, files: Mapping[str, bytes]) -> str:
    page = SCREEN_ONLY.sub("", files[PRINTOUT].decode())
    page = linked_to_host(page, PRINTOUT, report.settings.base_url)
    return self_contained(page, PRINTOUT, files)
