"""The book laid out as files: pages in each language, the other views, numbers and assets."""

import json
import re
import sys
from collections.abc import Iterator
from functools import partial
from itertools import zip_longest
from typing import Any
from urllib.parse import urlsplit

from markupsafe import Markup

from generator.inputs import library_versions
from generator.pages.article import Part
from generator.pages.book import Book
from generator.pages.fragments import plain_text
from generator.pages.languages import Language
from generator.pages.templates import Templates
from generator.report import HOME
from generator.results import FORMAT, to_json

LIBRARIES = ("fitbook", "numpy", "scipy", "scikit_learn", "matplotlib", "jinja2", "markdown")
UNTITLED_LINK = re.compile(r'(<a href="\.\./([\w-]+)/([\w-]+)\.html[^"]*">)</a>')


def lay_out(book: Book, templates: Templates) -> dict[str, bytes]:
    """Every file of the site, by its path."""
    layout = Layout(book, templates)
    pages = dict(layout.pages())
    files = {path: text.encode() for path, text in pages.items()}
    for name, file in templates.files.items():
        if name.startswith("static/"):
            files[name] = file.read_bytes()
    for articles in book.articles.values():
        for article in articles.values():
            files |= article.files
    for slug, outcome in book.outcomes.items():
        files |= {f"data/{slug}/{name}": data for name, data in outcome.datasets.items()}
    if layout.has_preview:
        files["preview.png"] = (book.report.content / "preview.png").read_bytes()
    chapters = {slug: outcome.values for slug, outcome in book.outcomes.items()}
    results = {"format": FORMAT, "seed": book.report.settings.seed, "chapters": chapters}
    return files | {"results.json": to_json(results)}


class Layout:
    """What the templates know of the site as a whole. They call it `site`."""

    def __init__(self, book: Book, templates: Templates) -> None:
        self.book, self.templates = book, templates
        self.settings, self.languages = book.report.settings, book.languages
        self.chapters = book.report.chapters
        self.base_url = self.settings.base_url and self.settings.base_url.rstrip("/") + "/"
        self.has_preview = (book.report.content / "preview.png").is_file()
        self.has_terms = bool(book.glossary.terms)
        installed = library_versions()
        self.versions = {"python": sys.version.split()[0]}
        self.versions |= {name.replace("_", "-"): installed.get(name, "?") for name in LIBRARIES}
        self.extra_pages = ["terms"] * self.has_terms + ["search", "reproduce"]

    def pages(self) -> Iterator[tuple[str, str]]:
        first = self.languages[0]
        for language in self.languages:
            yield from self._pages_in(language)
        for second in self.languages[1:]:
            yield from self._side_by_side(first, second)
        yield self._page("root.html", "index.html", first, root="")
        if self.base_url:
            yield self._page("404.html", "404.html", first, root=urlsplit(self.base_url).path)
            yield "sitemap.xml", self.templates.render("sitemap.xml", site=self)

    def paired(self, slug: str, language: Language) -> str:
        """The side-by-side page that has this language. The first two share the plain name."""
        suffix = f".{language.code}" if language in self.languages[2:] else ""
        return f"side-by-side/{slug}{suffix}.html"

    def _pages_in(self, language: Language) -> Iterator[tuple[str, str]]:
        code, articles = language.code, self.book.articles[language.code]
        menu = self._menu(language, lambda slug: f"{code}/{slug}.html")
        page = partial(self._page, language=language, menu=menu)
        for chapter in self.book.report.pages:
            slug = chapter.slug
            template = "home.html" if slug == HOME else "chapter.html"
            yield page(template, f"{code}/{slug}.html", slug=slug, chapter=chapter)
        for name in self.extra_pages:
            yield page(f"{name}.html", f"{code}/{name}.html", slug=name)

        index = [
            [slug, plain_text(articles[slug].title), articles[slug].passages]
            for slug in (chapter.slug for chapter in self.book.report.pages)
        ]
        yield (
            f"{code}/search-index.js",
            f"window.searchIndex = {json.dumps(index, ensure_ascii=False)};",
        )
        path, whole = page("print.html", f"print/{code}.html")
        yield path, _as_one_page(whole, code, set(articles))

    def _side_by_side(self, first: Language, second: Language) -> Iterator[tuple[str, str]]:
        menu = self._menu(first, lambda slug: self.paired(slug, second))
        for chapter in self.book.report.pages:
            slug = chapter.slug
            left, right = (self.book.articles[each.code][slug] for each in (first, second))
            rows = zip_longest(left.parts, right.parts, fillvalue=Part(Markup()))
            values = {
                "slug": slug,
                "chapter": chapter,
                "second": second,
                "rows": rows,
                "menu": menu,
            }
            yield self._page("side-by-side.html", self.paired(slug, second), first, **values)

    def _menu(self, language: Language, path_of: Any) -> Markup:
        """The list of chapters, rendered once for all the pages that share it."""
        articles = self.book.articles[language.code]
        return Markup(self.templates.macros("macros.html").menu(self, language, articles, path_of))

    def _page(self, template: str, path: str, language: Language, **values: Any) -> tuple[str, str]:
        articles = self.book.articles
        known = {"site": self, "path": path, "root": "../", "slug": HOME, "language": language}
        known |= {"t": language.say, "articles": articles[language.code]}

        def titled(link: re.Match[str]) -> str:
            article = articles.get(link[2], {}).get(link[3])
            return f"{link[1]}{article.title if article else link[3]}</a>"

        return path, UNTITLED_LINK.sub(titled, self.templates.render(template, **known | values))


def _as_one_page(markup: str, code: str, slugs: set[str]) -> str:
    """Turn links between chapters into links within the page, where anchors start with the slug."""

    def within(link: re.Match[str]) -> str:
        if link[1] not in slugs:
            return link[0]
        return f'<a href="#{link[1]}{"." + link[2] if link[2] else ""}"'

    return re.sub(rf'<a href="\.\./{code}/([\w-]+)\.html(?:#([^"]*))?"', within, markup)
