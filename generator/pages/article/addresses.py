"""Where the links in prose lead, as addresses that work from every view of the page."""

import os
import posixpath
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from urllib.parse import SplitResult, unquote, urlsplit
from xml.etree.ElementTree import Element

from generator.errors import ReportError, suggest
from generator.pages.article.headings import Outline, github_anchor
from generator.pages.article.model import Link
from generator.pages.article.pictures import Pictures, is_exhibit
from generator.pages.exhibits.catalogue import Exhibits
from generator.pages.languages.language import NAMES
from generator.pages.markup import Document
from generator.pages.markup.faults import Faults
from generator.pages.markup.trees import words
from generator.project.report import HOME

WEB_SCHEMES = ("http", "https", "ftp", "mailto", "tel")


class Addresses:
    def __init__(
        self,
        document: Document,
        outline: Outline,
        pictures: Pictures,
        exhibits: Exhibits,
        slugs: Collection[str],
        dead: Mapping[str, str],
    ) -> None:
        """`dead` has the fault of each address that is known to lead nowhere."""
        self._dead = dead
        self._document, self._outline, self._slugs = document, outline, slugs
        self._chapter, self._attachments = exhibits.chapter, exhibits.attachments
        self._language, self._labels = exhibits.language, pictures.labels
        self._is_alone = self._chapter.number == 0 and self._chapter.slug != HOME  # one file
        # Where each exhibit is first shown.
        self._places = {placed.target: placed for placed in reversed(pictures.placed.values())}
        self.links: list[Link] = []  # to check once every page is written
        # Links to exhibits that the page lacks. A mistyped exhibit is reported first, so they wait.
        self.unshown: list[ReportError] = []

    def resolve_all(self, *trees: Element) -> None:
        faults = Faults()
        for link in [link for tree in trees for link in tree.iter("a")]:
            with faults.caught():
                self._resolve(link)
        faults.raise_first()

    def _resolve(self, a: Element) -> None:
        if name := a.attrib.pop("data-refers", ""):
            self._refer(a, name)
        written = a.attrib.pop("data-href", None)
        if written is not None:
            with self._document.blamed(a, written):
                if address := self._address(a, written.strip()):
                    a.attrib = {"href": address} | a.attrib
        if "href" not in a.attrib:
            a.tag = "span"

    def _refer(self, a: Element, name: str) -> None:
        """@fig-loss reads "Figure 1", and @sec-data as that section's heading."""
        # Chinese may follow with no space, so the name is the longest that the page has.
        ends = [len(name), *(n for n in range(len(name) - 1, 0, -1) if not name[n].isascii())]
        for end in ends:
            for known in (name[:end], name[0].lower() + name[1:end]):
                anchor, text = self._named(known)
                if text:
                    a.attrib, a.text = {"href": f"#{anchor}"}, text
                    a.tail = name[end:] + (a.tail or "")
                    return
        advice = suggest(name, [known for known, (_, label) in self._labels.items() if label])
        message = f"{words(a)} shows as text: no figure, table or section has that label. {advice}"
        self._document.lines.notice(message, self._document.line(a), name)

    def _named(self, name: str) -> tuple[str, str]:
        """The anchor of what has this name, and what to call it."""
        anchor = self._outline.find(name)
        if found := self._labels.get(name) or self._labels.get(anchor):
            anchor, label = found
            return anchor, label and self._document.stash.hold(label)
        heading = self._outline.heading(anchor)
        return anchor, "" if heading is None else words(heading)

    def _address(self, a: Element, written: str) -> str:
        if is_exhibit(written):
            return self._exhibit(a, written)
        if written.startswith("www.") and not self._attachments.exists(written):
            written = f"https://{written}"
        try:
            url = urlsplit(written)
        except ValueError:
            raise ReportError(f"'{written}' is not a web address. Correct it.") from None
        if url.scheme in WEB_SCHEMES:
            return written if words(a) or len(a) else ""
        if url.scheme or url.netloc:
            raise ReportError(f"'{written}' is not a link. Start a web address with https://.")
        if not url.path:
            anchor, text = self._named(unquote(url.fragment))
            _fill_if_empty(a, text)
            self._in_site(a, f"{self._chapter.slug}.html", anchor)
            return f"#{anchor}"
        return self._local(a, url)

    def _exhibit(self, a: Element, target: str) -> str:
        if target not in self._places:
            advice = suggest(target, filter(is_exhibit, self._places))
            message = f"This page does not show {target}. {advice}"
            self.unshown.append(self._document.lines.error(message, self._document.line(a), target))
            return ""
        placed = self._places[target]
        if not (a.text or len(a) or placed.label):
            raise ReportError(
                f"{target} has no number, so give this link a text: [here]({target})."
            )
        _fill_if_empty(a, placed.label)
        return f"#{placed.anchor}"

    def _local(self, a: Element, url: SplitResult) -> str:
        name, anchor = unquote(url.path), unquote(url.fragment)
        file = Path(os.path.normpath(self._chapter.folder / name))
        is_own_notebook = file.suffix == ".ipynb" and file in self._chapter.scripts
        if file == self._chapter.document or (is_own_notebook and url.fragment):
            return self._address(a, f"#{url.fragment}")
        if page := self._page_of(file):
            return self._in_site(a, page, github_anchor(anchor))
        is_page = name.endswith(".html") and file.stem in self._slugs and not self._is_alone
        if is_page or not (self._attachments.exists(name) or file.is_dir()):
            if self._is_alone or self._chapter.document:
                raise ReportError(f"Broken link to '{name}'. {self._attachments.advice(name)}")
            return self._in_site(a, name, anchor)
        is_prose = self._chapter.document and file.suffix == ".md"
        if not is_prose and self._attachments.may_link(name):
            return self._attachments.attach(name)
        message = f"'{name}' is not published, so the link to it shows as text."
        self._document.lines.notice(message, self._document.line(a), url.path)
        return ""

    def _page_of(self, file: Path) -> str | None:
        """The page that is written in this Markdown file or notebook, or in this folder."""
        chapter = self._chapter
        content = chapter.folder if chapter.slug == HOME else chapter.folder.parent
        if self._is_alone or chapter.document or not file.is_relative_to(content):
            return None
        path = file.relative_to(content).as_posix()
        own = rf"(?:([\w-]+)/)?({'|'.join(NAMES)})\.md"
        if found := re.fullmatch(own, path):
            slug, code = found[1] or HOME, found[2]
            is_translation = slug == chapter.slug and code != self._language.source
            return f"../{code}/{slug}.html" if is_translation else f"{slug}.html"
        if path in self._slugs:
            return f"{path}.html"
        is_elsewhere = file.parent != chapter.folder and file.parent.name in self._slugs
        if is_elsewhere and file.suffix in (".md", ".ipynb") and self._attachments.exists(file):
            return f"{file.parent.name}.html"
        is_named = file.suffix == ".md" and file.stem in self._slugs
        return f"{file.stem}.html" if is_named and not self._attachments.exists(file) else None

    def _in_site(self, a: Element, name: str, anchor: str) -> str:
        """The address of a file of the site, which can be checked only once all is written."""
        page = posixpath.normpath(f"{self._language.code}/{name}")
        address = f"{page}#{anchor}".removesuffix("#")
        if address in self._dead:
            raise ReportError(self._dead[address])
        line = self._document.lines.number(self._document.line(a), anchor or name)
        self.links.append(Link(address, line))
        return f"../{address}"


def _fill_if_empty(a: Element, text: str) -> None:
    if not a.text and not len(a):
        a.text = text
