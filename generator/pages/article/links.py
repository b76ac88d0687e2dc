"""The check that every link in the prose leads somewhere."""

import posixpath
from collections.abc import Collection, Mapping

from generator.errors import suggest
from generator.pages.article.sources import Prose
from generator.pages.layout.book import Book


def check_links(
    book: Book, files: Collection[str], texts: Mapping[str, Mapping[str, Prose]]
) -> None:
    anchors = {
        f"{code}/{slug}.html": [*article.anchors, "content"]
        for code, articles in book.articles.items()
        for slug, article in articles.items()
    }
    for language in book.languages:
        for page in book.report.pages:
            prose = texts[page.slug][language.code]
            for link in book.articles[language.code][page.slug].links:
                path, _, anchor = link.address.partition("#")
                name = posixpath.relpath(f"/{path}", f"/{language.code}")
                if path not in files:
                    nearby = (posixpath.relpath(f"/{file}", f"/{language.code}") for file in files)
                    choices = (f for f in nearby if not f.startswith("../static/"))
                    advice = suggest(name, sorted(choices, key=lambda file: file.count("/")))
                    raise prose.fault(f"Broken link to '{name}'. {advice}", link.line)
                if anchor and anchor not in anchors.get(path, []):
                    advice = suggest(anchor, anchors.get(path, []))
                    where = "this page" if name == f"{page.slug}.html" else name
                    message = f"Broken link: {where} has no section '{anchor}'. {advice}"
                    raise prose.fault(message, link.line)
