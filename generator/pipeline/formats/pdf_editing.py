"""What the browser leaves undone: page numbers, bookmarks and metadata."""

import html
import io
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import unquote

from pypdf import PdfReader, PdfWriter
from pypdf.generic import Destination, Fit, IndirectObject, NameObject

from generator.pages.fragments import plain_text
from generator.pipeline.destination import MAKER
from generator.pipeline.formats.pdf_radicals import replace_radicals

HEADING = re.compile(r'<h([1-3])\b[^>]*? id="([^"]+)"[^>]*>(.*?)</h\1>', re.DOTALL)
AUTHOR = re.compile(r'<meta name="author" content="([^"]*)">')
PAGE_NUMBER = re.compile(r'<span data-page-of="([^"]+)">0</span>')


@dataclass(frozen=True)
class Bookmark:
    level: int
    anchor: str
    text: str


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


def numbered_cover(page: str, printed: bytes) -> str | None:
    """The cover alone, with page numbers in its contents. They have room kept, so nothing moves."""
    cover = page.partition("<article")[0]
    if not PAGE_NUMBER.search(cover):
        return None
    pages = _pages_of_anchors(PdfReader(io.BytesIO(printed)))

    def number(gap: re.Match[str]) -> str:
        return f"<span data-page-of>{pages.get(html.unescape(gap[1]), '')}</span>"

    return PAGE_NUMBER.sub(number, cover)


def survey(pdf: bytes) -> tuple[int, dict[str, list[int]]]:
    """The number of pages, and the pages on which print.js marked each kind of shortfall."""
    reader, found = PdfReader(io.BytesIO(pdf)), defaultdict[str, set[int]](set)
    for anchor, number in _pages_of_anchors(reader).items():
        if anchor.startswith("shortfall:"):
            found[anchor.split(":")[1]].add(number)
    return len(reader.pages), {kind: sorted(numbers) for kind, numbers in found.items()}


def finished(
    printed: bytes, bookmarks: list[Bookmark], page: str, mark: str, cover: bytes | None = None
) -> bytes:
    """What is drawn on the pages of `cover` replaces what is drawn on the first ones."""
    reader = PdfReader(io.BytesIO(printed))
    writer = PdfWriter(clone_from=reader)
    writer.pdf_header = reader.pdf_header
    if cover:
        for old, new in zip(writer.pages, PdfReader(io.BytesIO(cover)).pages, strict=False):
            for key in NameObject("/Contents"), NameObject("/Resources"):
                old[key] = new.raw_get(key).clone(writer)
    _add_bookmarks(writer, reader, bookmarks)
    replace_radicals(writer)
    author = html.unescape("".join(AUTHOR.findall(page)))
    writer.add_metadata({"/Creator": mark, "/Producer": MAKER, "/Author": author})
    writer.write(stream := io.BytesIO())
    return stream.getvalue()


def _places(reader: PdfReader) -> Mapping[str, Destination]:
    named = reader.named_destinations
    return {unquote(name.removeprefix("/")): place for name, place in named.items()}


def _pages_of_anchors(reader: PdfReader) -> dict[str, int]:
    indexes = {name: reader.get_destination_page_number(p) for name, p in _places(reader).items()}
    return {name: index + 1 for name, index in indexes.items() if index is not None}


def _add_bookmarks(writer: PdfWriter, reader: PdfReader, bookmarks: list[Bookmark]) -> None:
    places = _places(reader)
    above: list[tuple[int, IndirectObject]] = []  # the open bookmarks, and their levels
    is_long = sum(mark.level == 1 for mark in bookmarks) > 1
    for mark in bookmarks:
        if place := places.get(mark.anchor):
            above = [(level, item) for level, item in above if level < mark.level]
            item = writer.add_outline_item(
                title=mark.text,
                page_number=reader.get_destination_page_number(place),
                parent=above[-1][1] if above else None,
                fit=Fit.xyz(top=place.top),
                is_open=not is_long,
            )
            above.append((mark.level, item))
