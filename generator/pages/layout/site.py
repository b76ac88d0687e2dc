"""The book laid out as files: pages in each language, the other views, numbers and assets."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from typing import Any
from urllib.parse import urlsplit

import msgspec
from markupsafe import Markup

from generator.pages.article.model import Part
from generator.pages.languages.language import Language
from generator.pages.layout.book import Book
from generator.pages.layout.downloads import downloads
from generator.pages.layout.paper import for_paper
from generator.pages.layout.search import search_index
from generator.pages.layout.terms import Mention, explanations
from generator.pages.templates import Templates
from generator.project.inputs import digest
from generator.project.program import library_versions
from generator.project.report import HOME

LIBRARIES = ("fitbook", "numpy", "scipy", "scikit_learn", "matplotlib", "jinja2", "markdown")
PAGE_LINK = re.compile(r'<a href="\.\./([\w-]+)/([\w-]+)\.html')
UNTITLED_LINK = re.compile(r'(<a href="\.\./([\w-]+)/([\w-]+)\.html[^"]*">)</a>')

File = tuple[str, bytes]  # its path in the site, and its contents


def lay_out(book: Book, templates: Templates) -> dict[str, bytes]:
    """Every file of the site, by its path."""
    layout, explained = Layout(book, templates), explanations(book)
    files = dict(layout.files(explained)) | assets(book, templates)
    for language in book.languages:
        files[f"{language.code}/search-index.js"] = search_index(
            book, language, templates, explained
        )
        for article in book.articles[language.code].values():
            files |= _svg_scripts(article.files)
    if layout.has_preview:
        files["preview.png"] = (book.report.content / "preview.png").read_bytes()
    return files


def assets(book: Book, templates: Templates) -> dict[str, bytes]:
    """What the pages load or link to: style sheets, scripts, fonts, pictures and downloads."""
    static = {name: file for name, file in templates.files.items() if name.startswith("static/")}
    files = {name: file.read_bytes() for name, file in static.items()}
    for articles in book.articles.values():
        for article in articles.values():
            files |= article.files
    return files | downloads(book)


def _svg_scripts(files: dict[str, bytes]) -> dict[str, bytes]:
    """Each folder's SVG files as a script, which alone lets a page opened from disk save them."""
    folders: dict[str, dict[str, str]] = defaultdict(dict)
    for path, data in files.items():
        if path.endswith(".svg"):
            folder, _, name = path.rpartition("/")
            folders[folder][name] = data.decode(errors="replace")
    return {
        f"{folder}/svg-files.js": b"window.svgFiles = %b;" % msgspec.json.encode(svg_files)
        for folder, svg_files in folders.items()
    }


class Layout:
    """What the templates know of the site as a whole. They call it `site`."""

    def __init__(self, book: Book, templates: Templates) -> None:
        self._reuse, self._templates = book.reuse, templates
        self.articles, self.outputs = book.articles, book.outputs
        self.settings, self.languages = book.report.settings, book.languages
        # Without the experiments' settings, so that a change to one spares the other pages.
        self.pages = [replace(page, params={}) for page in book.report.pages]
        self.chapters = self.pages[1:]  # all but the home page
        self.base_url = self.settings.base_url and self.settings.base_url.rstrip("/") + "/"
        self.has_preview = (book.report.content / "preview.png").is_file()
        self.terms = book.glossary.terms
        self.extra_pages = ["search", "reproduce"]
        if self.terms:
            self.extra_pages.insert(0, "terms")
        installed = library_versions()
        self.versions = {"python": sys.version.split()[0]}
        self.versions |= {name.replace("_", "-"): installed.get(name, "?") for name in LIBRARIES}
        # Apart from the articles, so that an edit to one spares the pages that only link to it.
        self.titles = {
            code: {slug: article.title for slug, article in articles.items()}
            for code, articles in self.articles.items()
        }
        self._menus: dict[object, dict[str, Markup]] = {}
        self._key = digest(self.settings, self.pages, self.has_preview, self.titles)

    def files(self, explained: dict[str, list[Mention]]) -> Iterator[File]:
        first = self.languages[0]
        for language in self.languages:
            yield from self._pages_in(language)
            if self.terms:
                path = f"{language.code}/terms.html"
                yield self.page("terms.html", path, language, slug="terms", explained=explained)
        for second in self.languages[1:]:
            yield from self._side_by_side(first, second)
        yield self.page("root.html", "index.html", first, root="")
        if self.base_url:
            yield self.page("404.html", "404.html", first, root=urlsplit(self.base_url).path)
            yield "sitemap.xml", self._templates.render("sitemap.xml", site=self).encode()

    def paired(self, slug: str, language: Language) -> str:
        """The side-by-side page that has this language. The first two share the plain name."""
        suffix = f".{language.code}" if language in self.languages[2:] else ""
        return f"side-by-side/{slug}{suffix}.html"

    def menu(self, language: Language, second: Language | None) -> dict[str, Markup]:
        """Each page's line in the list of chapters, rendered once for the pages that share it."""
        view = language.code, second and second.code
        if view not in self._menus:
            entry, menu = self._templates.macros("macros.html").menu_entry, {}
            for page in self.pages:
                slug = page.slug
                path = self.paired(slug, second) if second else f"{language.code}/{slug}.html"
                menu[slug] = entry(self, language, page, path)
            self._menus[view] = menu
        return self._menus[view]

    def rows(self, slug: str, second: Language) -> Iterator[tuple[Part, Part]]:
        """The parts of a page in the first language, each beside its translation."""
        left, right = (self.articles[each.code][slug] for each in (self.languages[0], second))
        return zip_longest(left.parts, right.parts, fillvalue=Part(Markup()))

    def _pages_in(self, language: Language) -> Iterator[File]:
        code = language.code
        page = partial(self.page, language=language)
        for chapter in self.pages:
            template = "home.html" if chapter.slug == HOME else "chapter.html"
            yield page(template, f"{code}/{chapter.slug}.html", slug=chapter.slug, chapter=chapter)
        for name in "search", "reproduce":
            yield page(f"{name}.html", f"{code}/{name}.html", slug=name)
        yield page("print.html", f"print/{code}.html")

    def _side_by_side(self, first: Language, second: Language) -> Iterator[File]:
        page = partial(self.page, "side-by-side.html", language=first, second=second)
        for chapter in self.pages:
            yield page(self.paired(chapter.slug, second), slug=chapter.slug, chapter=chapter)

    def _link_to_pair(self, second: Language, link: re.Match[str]) -> str:
        """A link in side-by-side text stays in that view."""
        is_paired = link[2] in self.titles.get(link[1], {})
        return f'<a href="../{self.paired(link[2], second)}' if is_paired else link[0]

    def page(self, template: str, path: str, language: Language, **values: Any) -> File:
        """The file, from the cache unless the articles and outputs that it reads have changed."""

        def titled(link: re.Match[str]) -> str:
            return f"{link[1]}{self.titles.get(link[2], {}).get(link[3], link[3])}</a>"

        def render() -> bytes:
            known = {"site": self, "path": path, "root": "../", "slug": HOME, "language": language}
            known |= {"t": language.say, "articles": self.articles[language.code]}
            markup = UNTITLED_LINK.sub(titled, self._templates.render(template, **known | values))
            if second := values.get("second"):
                markup = PAGE_LINK.sub(partial(self._link_to_pair, second), markup)
            if template == "print.html":
                markup = for_paper(markup, language)
            return markup.encode()

        return path, self._reuse((self._key, path, values.get("explained")), render)
