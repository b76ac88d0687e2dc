"""The check that every link in the prose leads somewhere."""

import posixpath
from collections.abc import Collection, Iterator

from generator.errors import suggest
from generator.pages.article.model import Link
from generator.pages.layout.book import Book


def dead_links(book: Book, files: Collection[str]) -> Iterator[tuple[str, str, Link, str]]:
    """The slug and the language of each one's page, the link, and what is wrong with it."""
    anchors = {
        f"{code}/{slug}.html": [*article.anchors, "content"]
        for code, articles in book.articles.items()
        for slug, article in articles.items()
    }
    for code, articles in book.articles.items():
        for slug, article in articles.items():
            for link in article.links:
                path, _, anchor = link.address.partition("#")
                name = posixpath.relpath(f"/{path}", f"/{code}")
                if path not in files:
                    nearby = (posixpath.relpath(f"/{file}", f"/{code}") for file in files)
                    choices = (f for f in nearby if not f.startswith("../static/"))
                    advice = suggest(name, sorted(choices, key=lambda file: file.count("/")))
                    yield slug, code, link, f"Broken link to '{name}'. {advice}"
                elif anchor and anchor not in anchors.get(path, []):
                    advice = suggest(anchor, anchors.get(path, []))
                    where = "this page" if name == f"{slug}.html" else name
                    problem = f"Broken link: {where} has no section '{anchor}'."
                    yield slug, code, link, f"{problem} {advice}"
