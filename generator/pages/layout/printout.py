"""The page from which a PDF is printed. It needs no other file."""

import html
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from generator.pages.fragments import plain_text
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
    r"<script\b(?![^>]*/static/(paper|print|frames|charts|plotly-\w+)\.js)[^>]*></script>"
    r'|<iframe class="framed from-web"[^>]*></iframe>'
)
HEADING = re.compile(r'<h([1-3])\b[^>]*? id="([^"]+)"[^>]*>(.*?)</h\1>', re.DOTALL)


class Bookmark(NamedTuple):
    level: int
    anchor: str
    text: str


def lay_out_printout(
    book: Book, templates: Templates, code: str, slug: str | None
) -> dict[str, bytes]:
    """The site, and a page of the whole report in one language, or of one chapter."""
    report = book.report
    shown = [chapter for chapter in report.chapters if slug in (None, chapter.slug)]
    values = {"shown": shown, "slug": slug or report.pages[0].slug, "is_never_seen": True}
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


def bookmarks_of(page: str) -> list[Bookmark]:
    """The browser can make its own, but runs words together where a heading wraps."""
    return [
        Bookmark(int(level), html.unescape(anchor), plain_text(text))
        for level, anchor, text in HEADING.findall(page)
    ]


def with_targets(page: str, bookmarks: list[Bookmark]) -> str:
    """The browser records where an anchor fell only if something links to it."""
    # A stand-in for each page number gives both printings of the cover the same structure.
    page = re.sub(r'(<span data-page-of="[^"]+">)(?=</span>)', r"\g<1>0", page)
    links = "".join(f'<a href="#{html.escape(mark.anchor)}"></a>' for mark in bookmarks)
    return page.replace("</body>", f"<div hidden>{links}</div></body>")
