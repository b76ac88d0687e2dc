"""A report that is one file, as one page that needs no other."""

import html
import re
from collections.abc import Mapping

from generator.pages.article.model import Article
from generator.pages.layout.book import Book
from generator.pages.layout.inlining import self_contained
from generator.pages.layout.site import Layout, assets, lay_out
from generator.pages.templates import Templates
from generator.project.report import ONLY, Report

LISTING = re.compile(r'<div class="code scrolls"><pre>(.*?)</pre>', re.DOTALL)


def lay_out_document(book: Book, templates: Templates) -> dict[str, bytes]:
    """The site of a report that is one file: a single page, and what that loads."""
    path, language = _document_path(book.report), book.languages[0]
    values = {"slug": ONLY, "longest_line": _longest_line(book.articles[language.code][ONLY])}
    _, page = Layout(book, templates).page("document.html", path, language, **values)
    return assets(book, templates) | {path: page}


def lay_out_site(book: Book, templates: Templates) -> dict[str, bytes]:
    """Every file of the report's site, whether the report is one file or a folder."""
    return (lay_out_document if book.report.source else lay_out)(book, templates)


def document(report: Report, files: Mapping[str, bytes]) -> str:
    path = _document_path(report)
    return self_contained(files[path].decode(), path, files)


def _longest_line(article: Article) -> int:
    """Of its cells' code, in characters."""
    bodies = "".join(str(part.exhibit.body) for part in article.parts if part.exhibit)
    code = html.unescape(re.sub("<[^>]*>", "", "\n".join(LISTING.findall(bodies))))
    return max(map(len, code.split("\n")))


def _document_path(report: Report) -> str:
    return f"{report.settings.languages[0]}/{ONLY}.html"
