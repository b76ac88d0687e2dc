"""What the browser leaves undone: page numbers, bookmarks and metadata."""

import html
import re
from collections import defaultdict
from itertools import pairwise
from typing import Any, NamedTuple
from urllib.parse import unquote

from pypdf import PdfReader
from pypdf.generic import (
    ArrayObject,
    DictionaryObject,
    Fit,
    NameObject,
    NumberObject,
    PdfObject,
    TextStringObject,
)

from generator.pages.layout.printout import Bookmark
from generator.pipeline.file_marks import MAKER, read_pdf
from generator.pipeline.formats.pdf_radicals import replace_radicals
from generator.pipeline.formats.pdf_revision import Revision

AUTHOR = re.compile(r'<meta name="author" content="([^"]*)">')
PAGE_NUMBER = re.compile(r'<span data-page-of="([^"]+)">0</span>')


class Place(NamedTuple):
    """Where an anchor fell."""

    page_number: int
    destination: ArrayObject


class Editor:
    """The PDF that the browser made of a page."""

    def __init__(self, pdf: bytes, page: str) -> None:
        self._revision, self._page = Revision(pdf), page
        self._reader = self._revision.reader
        self._places = _places(self._reader)
        self.page_count = len(self._reader.pages)
        for table in replace_radicals(pdf, self._reader):
            self._revision.keep(table)

    def shortfalls(self) -> dict[str, list[int]]:
        """The pages on which the page's script marked each kind of shortfall."""
        found = defaultdict[str, set[int]](set)
        for anchor, place in self._places.items():
            if anchor.startswith("shortfall:"):
                found[anchor.split(":")[1]].add(place.page_number)
        return {kind: sorted(numbers) for kind, numbers in found.items()}

    def numbered_cover(self) -> str | None:
        """The cover's HTML, with page numbers in the room that its contents keep for them."""

        def filled(gap: re.Match[str]) -> str:
            place = self._places.get(html.unescape(gap[1]))
            return f"<span data-page-of>{place.page_number if place else ''}</span>"

        cover, count = PAGE_NUMBER.subn(filled, self._page.partition("<article")[0])
        return cover if count else None

    def replace_cover(self, pdf: bytes) -> None:
        """Only what is drawn changes. The first pages keep their links and tags."""
        cover = read_pdf(pdf)
        replace_radicals(pdf, cover)
        for old, new in zip(self._reader.pages, cover.pages, strict=False):
            for key in NameObject("/Contents"), NameObject("/Resources"):
                old[key] = self._revision.adopt(new.raw_get(key))
            self._revision.keep(old)

    def add_bookmarks(self, bookmarks: list[Bookmark]) -> None:
        """In a report of several chapters, they start closed."""
        are_open = sum(mark.level == 1 for mark in bookmarks) <= 1
        root = _Outline(self._revision, level=0, Type=NameObject("/Outlines"))
        ancestors = [root]
        for mark in bookmarks:
            if place := self._places.get(mark.anchor):
                ancestors = [each for each in ancestors if each.level < mark.level]
                title = TextStringObject(mark.text)
                item = _Outline(self._revision, mark.level, Title=title, Dest=place.destination)
                ancestors[-1].children.append(item)
                ancestors.append(item)
        if root.children:
            root.link_children(is_open=True, are_children_open=are_open)
            _set(self._reader.root_object, Outlines=root.reference)
            self._revision.keep(self._reader.root_object)

    def sign(self, mark: str) -> None:
        """Name the author, and mark the file as fitbook's."""
        author = html.unescape("".join(AUTHOR.findall(self._page)))
        facts = {"Creator": mark, "Producer": MAKER, "Author": author}
        metadata: Any = self._reader.trailer["/Info"]
        _set(metadata, **{name: TextStringObject(text) for name, text in facts.items()})
        self._revision.keep(metadata)

    def written(self) -> bytes:
        return self._revision.written()


class _Outline:
    """A bookmark as a PDF holds it: in a tree, whose siblings form a doubly linked list."""

    def __init__(self, revision: Revision, level: int, **entries: PdfObject) -> None:
        self.level = level
        self.children: list[_Outline] = []
        self.entries = DictionaryObject()
        self.reference = revision.add(self.entries)
        _set(self.entries, **entries)

    def link_children(self, is_open: bool, are_children_open: bool) -> int:
        """Fill in the links from here down, and count the bookmarks that show below this one."""
        if not self.children:
            return 0
        count = len(self.children)
        for child in self.children:
            _set(child.entries, Parent=self.reference)
            count += child.link_children(are_children_open, are_children_open)
        for before, after in pairwise(self.children):
            _set(before.entries, Next=after.reference)
            _set(after.entries, Prev=before.reference)
        _set(self.entries, First=self.children[0].reference, Last=self.children[-1].reference)
        _set(self.entries, Count=NumberObject(count if is_open else -count))
        return count if is_open else 0


def _set(dictionary: DictionaryObject, **entries: PdfObject) -> None:
    dictionary.update({NameObject(f"/{name}"): value for name, value in entries.items()})


def _places(reader: PdfReader) -> dict[str, Place]:
    """By anchor."""
    places = {}
    for name, destination in reader.named_destinations.items():
        if (index := reader.get_destination_page_number(destination)) is not None:
            top = Fit.xyz(top=destination.top)
            view = ArrayObject([destination.raw_get("/Page"), top.fit_type, *top.fit_args])
            places[unquote(name.removeprefix("/"))] = Place(index + 1, view)
    return places
