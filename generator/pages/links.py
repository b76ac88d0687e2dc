"""The check that every link in the prose leads somewhere."""

import posixpath
from collections.abc import Collection

from generator.errors import ReportError, suggest
from generator.pages.book import Book


def check_links(book: Book, files: Collection[str]) -> None:
    anchors = {
        f"{code}/{slug}.html": [*article.anchors, "content"]
        for code, articles in book.articles.items()
        for slug, article in articles.items()
    }
    for language in book.languages:
        for page in book.report.pages:
            source = page.folder / f"{language.source}.md"
            for link in book.articles[language.code][page.slug].links:
                path, _, anchor = link.address.partition("#")
                name = posixpath.relpath(f"/{path}", f"/{language.code}")
                if path not in files:
                    nearby = (posixpath.relpath(f"/{file}", f"/{language.code}") for file in files)
                    advice = suggest(name, sorted(nearby, key=lambda file: file.count("/")))
                    raise ReportError(f"Broken link to '{name}'. {advice}", source, link.line)
                if anchor and anchor not in anchors.get(path, []):
                    advice = suggest(anchor, anchors.get(path, []))
                    message = f"Broken link: {name} has no section '{anchor}'. {advice}"
                    raise ReportError(message, source, link.line)
