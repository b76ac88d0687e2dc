"""Articles as a deck of slides.

This divides them where the author did. Only a browser knows how tall a section is, so
templates/slides/pages.js spreads each over as many slides as it needs.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise

from markupsafe import Markup

from generator.pages.article.model import Article, exhibit_html
from generator.pages.layout.book import Book
from generator.pages.layout.inlining import self_contained
from generator.pages.layout.links import linked_to_host, linked_within
from generator.pages.layout.printout import PRINTOUT, layout_with_byline
from generator.pages.layout.standalone import lay_out_site
from generator.pages.markup.html_writer import as_html
from generator.pages.markup.nodes import Element, Node, Shown
from generator.pages.templates import Templates
from generator.project.report import Report

SECTION_HEADINGS = ("h1", "h2", "h3")
STARTS = ("slide", "subslide")
CONTINUES = "-"  # Jupyter's slide type for a cell that stays on the slide before it
APPENDIX = "appendix-code"
PAUSE = Element("div", {"class": "pause"}, [])
SCRIPT = re.compile(r"<script\b[^>]*></script>")
DOWNLOADS = re.compile(r'<span class="downloads">.*?</span>')


@dataclass
class Section:
    blocks: list[Node] = field(default_factory=list)
    notes: list[Node] = field(default_factory=list)
    skipped: list[Node] = field(default_factory=list)


def lay_out_deck(
    book: Book, templates: Templates, code: str, slug: str | None, is_for_paper: bool
) -> dict[str, bytes]:
    """The site, and the slides of the whole report in one language, or of one chapter."""
    shown = [page for page in book.report.pages if slug in (None, page.slug)]
    path = f"slides/{code}.{slug}.{'paper' if is_for_paper else 'screen'}"
    _, page = layout_with_byline(book, templates, code, slug).page(
        "slides/deck.html",
        path,
        book.language(code),
        slug=shown[0].slug,
        shown=shown,
        is_for_paper=is_for_paper,
        sections_of=partial(_sections_as_html, templates),
    )
    markup = DOWNLOADS.sub("", page.decode())
    markup = linked_within(markup, code, [each.slug for each in shown], is_prefixed=len(shown) > 1)
    return lay_out_site(book, templates) | {PRINTOUT: markup.encode()}


def deck(report: Report, files: Mapping[str, bytes]) -> str:
    """The slides for a screen, with the files that they offer to download inside them."""
    page = files[PRINTOUT].decode()
    if not report.source:  # one file has no other pages to link to
        page = linked_to_host(page, PRINTOUT, report.settings.base_url, keeps_downloads=True)
    return self_contained(page, PRINTOUT, files)


def sections(blocks: list[Node], has_title: bool) -> list[Section]:
    """The first section, which may be empty, goes under the title."""
    pairs = list(pairwise([*blocks, ""]))
    # Where a notebook's metadata starts a slide. Only without any do headings and rules divide it.
    starts = [
        block
        for block, following in pairs
        if _cell_type(block) in STARTS and _attribute(following, "id") != APPENDIX
    ]
    found, cell_type = [Section()], CONTINUES
    for block, following in pairs:
        section = found[-1]
        if _cell_type(block):
            cell_type = _cell_type(block)
            # The title was taken from the first slide, and the rest of that stays with it.
            is_first = bool(starts) and block is starts[0] and not section.blocks
            is_under_title = has_title and is_first and not _is_heading(following)
            if cell_type in STARTS and not is_under_title:
                found.append(Section())
            elif cell_type == "fragment":
                section.blocks.append(PAUSE)
        elif _starts_back_matter(block, following):
            cell_type = CONTINUES  # it follows the last cell, but is no part of it
            found.append(Section([block]))
        elif cell_type == "skip":
            section.skipped.append(block)
        elif cell_type == "notes":
            section.notes.append(block)
        elif isinstance(block, Element) and block.tag == "hr" and not starts:
            found.append(Section())
        elif _is_heading(block) and not starts:
            found.append(Section([block]))
        else:
            section.blocks.append(block)
    _drop_code_of_unshown_cells(found)
    return _without_empty(found)


def _starts_back_matter(block: Node, following: Node) -> bool:
    """Whether it is the footnotes, or the heading of the references."""
    if _is_heading(block) and _attribute(following, "class") == "references":
        return True
    return _attribute(block, "class") == "footnotes"


def _drop_code_of_unshown_cells(found: list[Section]) -> None:
    """In the appendix, each cell's code follows a link back to the cell."""
    unshown = [block for section in found for block in section.skipped + section.notes]
    links = {f"{block.anchor}.code" for block in unshown if isinstance(block, Shown)}
    for section in found:
        section.blocks = [
            block
            for previous, block in pairwise(["", *section.blocks])
            if _attribute(block, "id") not in links and _attribute(previous, "id") not in links
        ]


def _without_empty(found: list[Section]) -> list[Section]:
    """An empty section's notes go to the one before it."""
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
        return exhibit_html(article.exhibits[shown.anchor], templates)

    def written(blocks: list[Node]) -> Markup:
        each = (exhibit(b) if isinstance(b, Shown) else as_html([b], exhibit) for b in blocks)
        return Markup("\n".join(each))

    for section in sections(article.tree.blocks, article.has_title):
        notes = written(section.notes)
        # The first chart brings the script that draws them all, and may not be on a slide.
        scripts = Markup("".join(SCRIPT.findall(written(section.skipped) + notes)))
        yield written(section.blocks) + scripts, notes
