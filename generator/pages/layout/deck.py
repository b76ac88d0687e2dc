"""Articles as a deck of slides.

This divides them where the author did. Only a browser knows how tall a section is, so
templates/slides/pages.js spreads each over as many slides as it needs.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from urllib.parse import quote

from markupsafe import Markup, escape

from generator.pages.article.model import Article, Part
from generator.pages.layout.book import Book
from generator.pages.layout.inlining import ADDRESS, resolve, self_contained
from generator.pages.layout.site import Layout, lay_out
from generator.pages.layout.standalone import LINK, PRINTOUT, lay_out_document
from generator.pages.markup.html_writer import as_html
from generator.pages.markup.nodes import Element, Node, Shown
from generator.pages.templates import Templates
from generator.project.byline import with_own_byline
from generator.project.report import Report

SECTION_HEADINGS = ("h1", "h2", "h3")
STARTS = ("slide", "subslide")
APPENDIX = "appendix-code"
PAUSE = Element("div", {"class": "pause"}, [])
SCRIPT = re.compile(r"<script\b[^>]*></script>")
DOWNLOADS = re.compile(r'<span class="downloads">.*?</span>')
CHAPTER_LINK = re.compile(r'<a href="\.\./([\w-]+)/([\w-]+)\.html(?:#([^"]*))?"')


@dataclass
class Section:
    blocks: list[Node] = field(default_factory=list)
    notes: list[Node] = field(default_factory=list)
    skipped: list[Node] = field(default_factory=list)


def lay_out_deck(
    book: Book, templates: Templates, code: str, slug: str | None, is_for_paper: bool
) -> dict[str, bytes]:
    """The site, and the slides of the whole report in one language, or of one chapter."""
    report = book.report
    language = next(language for language in book.languages if language.code == code)
    shown = [page for page in report.pages if slug in (None, page.slug)]
    path = f"slides/{code}.{slug}.{'paper' if is_for_paper else 'screen'}"
    layout = Layout(replace(book, report=with_own_byline(report, slug, code)), templates)
    _, page = layout.page(
        "slides/deck.html",
        path,
        language,
        slug=shown[0].slug,
        shown=shown,
        is_for_paper=is_for_paper,
        sections_of=partial(_sections_as_html, templates),
    )
    markup = _linked_within(DOWNLOADS.sub("", page.decode()), code, [each.slug for each in shown])
    site = (lay_out_document if report.source else lay_out)(book, templates)
    return site | {PRINTOUT: markup.encode()}


def deck(report: Report, files: Mapping[str, bytes]) -> str:
    """A link to another page goes to where the site is hosted, or else is only text."""
    base_url = report.settings.base_url.rstrip("/")

    def hosted(address: re.Match[str]) -> str:
        name, anchor = resolve(address[2], PRINTOUT)
        url = f"{base_url}/{quote(name)}#{anchor}".removesuffix("#")
        if not name.endswith(".html") or report.source:  # a file to download, which goes inside
            return address[0]
        return f'href="{escape(url)}"' if base_url else ""

    page = LINK.sub(lambda link: ADDRESS.sub(hosted, link[0]), files[PRINTOUT].decode())
    return self_contained(page, PRINTOUT, files)


def sections(blocks: list[Node], has_title: bool) -> list[Section]:
    """The first section, which may be empty, goes under the title."""
    pairs = list(zip(blocks, [*blocks[1:], ""], strict=False))
    starts = [a for a, b in pairs if _cell_type(a) in STARTS and _attribute(b, "id") != APPENDIX]
    found, cell = [Section()], "-"
    for block, following in pairs:
        section = found[-1]
        if kind := _cell_type(block):
            # The title was taken from the first slide, and the rest of that stays with it.
            may_be_titles = has_title and not section.blocks and not _is_heading(following)
            if kind in STARTS and not (may_be_titles and starts and block is starts[0]):
                found.append(Section())
            elif kind == "fragment":
                section.blocks.append(PAUSE)
            cell = kind
        elif _attribute(block, "class") == "footnotes" or (
            _is_heading(block) and _attribute(following, "class") == "references"
        ):
            cell = "-"  # these follow the last cell, but are no part of it
            found.append(Section([block]))
        elif cell == "skip":
            section.skipped.append(block)
        elif cell == "notes":
            section.notes.append(block)
        elif isinstance(block, Element) and block.tag == "hr" and not starts:
            found.append(Section())
        elif _is_heading(block) and not starts:
            found.append(Section([block]))
        else:
            section.blocks.append(block)
    _drop_code_of_unshown_cells(found)
    return _without_empty(found)


def _drop_code_of_unshown_cells(found: list[Section]) -> None:
    """In the appendix, each cell's code follows a link back to the cell."""
    unshown = [block for section in found for block in section.skipped + section.notes]
    links = {f"{block.anchor}.code" for block in unshown if isinstance(block, Shown)}
    for section in found:
        is_link = [_attribute(block, "id") in links for block in section.blocks]
        marked = zip(section.blocks, is_link, [False, *is_link], strict=False)
        section.blocks = [block for block, this, previous in marked if not (this or previous)]


def _without_empty(found: list[Section]) -> list[Section]:
    kept = found[:1]
    for section in found[1:]:
        if any(block != PAUSE for block in section.blocks):
            kept.append(section)
        else:
            kept[-1].notes += section.notes
            kept[-1].skipped += section.skipped
    return kept


def _cell_type(block: Node) -> str:
    """What the slide metadata calls the notebook's cell that starts here, if one does."""
    return _attribute(block, "data-slide")


def _is_heading(block: Node) -> bool:
    return isinstance(block, Element) and block.tag in SECTION_HEADINGS


def _attribute(block: Node, name: str) -> str:
    return block.attributes.get(name, "") if isinstance(block, Element) else ""


def _sections_as_html(templates: Templates, article: Article) -> Iterator[tuple[Markup, Markup]]:
    """Each section's text and notes."""

    def exhibit(shown: Shown) -> str:
        part = Part(Markup(), article.exhibits[shown.anchor])
        return str(templates.macros("macros.html").parts({"parts": [part]}))

    def written(blocks: list[Node]) -> Markup:
        each = (exhibit(b) if isinstance(b, Shown) else as_html([b], exhibit) for b in blocks)
        return Markup("\n".join(each))

    for section in sections(article.tree.blocks, article.has_title):
        # The first chart brings the script that draws them all, and may not be on a slide.
        scripts = Markup("".join(SCRIPT.findall(written(section.skipped + section.notes))))
        yield written(section.blocks) + scripts, written(section.notes)


def _linked_within(markup: str, code: str, slugs: list[str]) -> str:
    """A link to a chapter that is in the deck leads to its slide."""

    def within(link: re.Match[str]) -> str:
        language, slug, anchor = link.groups()
        if language != code or slug not in slugs:
            return link[0]
        names = [slug, anchor] if len(slugs) > 1 else [anchor]
        return f'<a href="#{".".join(filter(None, names))}"'

    return CHAPTER_LINK.sub(within, markup)
