"""A report as one page that needs no other file: to read on a screen, or to print."""

import html
import re
from collections.abc import Mapping
from dataclasses import replace
from urllib.parse import quote

from markupsafe import escape

from generator.pages.article.model import Article
from generator.pages.layout.book import Book
from generator.pages.layout.inlining import ADDRESS, resolve, self_contained
from generator.pages.layout.site import Layout, assets, lay_out
from generator.pages.templates import Templates
from generator.project.byline import with_own_byline
from generator.project.report import ONLY, Report

PRINTOUT = "print/printout.html"
# What paper does without: scripts that draw nothing on it, and outputs that load from the web.
SCREEN_ONLY = re.compile(
    r"<script\b(?![^>]*/static/(print|frames|charts|plotly-\w+)\.js)[^>]*></script>"
    r'|<iframe class="framed from-web"[^>]*></iframe>'
)
LISTING = re.compile(r'<div class="code scrolls"><pre>(.*?)</pre>', re.DOTALL)
LINK = re.compile(r"<a\b[^>]*>")


def lay_out_document(book: Book, templates: Templates) -> dict[str, bytes]:
    """The site of a report that is one file: a single page, and what that loads."""
    path, language = _document_path(book.report), book.languages[0]
    values = {"slug": ONLY, "longest_line": _longest_line(book.articles[language.code][ONLY])}
    _, page = Layout(book, templates).page("document.html", path, language, **values)
    return assets(book, templates) | {path: page}


def document(report: Report, files: Mapping[str, bytes]) -> str:
    path = _document_path(report)
    return self_contained(files[path].decode(), path, files)


def lay_out_printout(
    book: Book, templates: Templates, code: str, slug: str | None
) -> dict[str, bytes]:
    """The site, and a page of the whole report in one language, or of one chapter."""
    report = book.report
    language = next(language for language in book.languages if language.code == code)
    shown = [chapter for chapter in report.chapters if slug in (None, chapter.slug)]
    values = {"shown": shown, "slug": slug or report.pages[0].slug}
    layout = Layout(replace(book, report=with_own_byline(report, slug, code)), templates)
    _, page = layout.page("print.html", f"print/{code}.{slug}", language, **values)
    return (lay_out_document if report.source else lay_out)(book, templates) | {PRINTOUT: page}


def printout(report: Report, files: Mapping[str, bytes]) -> str:
    """A link to the rest of the site goes to where that is hosted, or else is only text."""
    base_url = report.settings.base_url.rstrip("/")

    def hosted(address: re.Match[str]) -> str:
        name, anchor = resolve(address[2], PRINTOUT)
        url = f"{base_url}/{quote(name)}#{anchor}".removesuffix("#")
        return f'href="{escape(url)}"' if base_url else ""

    page = SCREEN_ONLY.sub("", files[PRINTOUT].decode())
    page = LINK.sub(lambda link: ADDRESS.sub(hosted, link[0]), page)
    return self_contained(page, PRINTOUT, files)


def _longest_line(article: Article) -> int:
    """Of its cells' code, in characters."""
    bodies = "".join(str(part.exhibit.body) for part in article.parts if part.exhibit)
    code = html.unescape(re.sub("<[^>]*>", "", "\n".join(LISTING.findall(bodies))))
    return max(map(len, code.split("\n")))


def _document_path(report: Report) -> str:
    return f"{report.settings.languages[0]}/{ONLY}.html"
