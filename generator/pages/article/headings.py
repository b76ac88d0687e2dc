"""A page's title, its sections, and the anchors that lead to them."""

import re
from collections import Counter
from collections.abc import Sequence
from xml.etree.ElementTree import Element

from generator.pages.article.model import Heading
from generator.pages.markup import Document
from generator.pages.markup.html_writer import as_html
from generator.pages.markup.stash import TOKEN
from generator.pages.markup.trees import HEADINGS, contents, make, refill, words

TOP = "content"
TAKEN = re.compile(r"content|contents|rerun|(figure|table|code|cell|picture)-\d+")  # by the layout
SERIAL = re.compile(r"(\D{0,12}?)[\d一二三四五六七八九十]|I+\b")  # "Problem 1", "一、", "II."
OPENING = re.compile(
    r"\W*(abstract|introduction|overview|set ?up|imports?|摘要|前言|簡介|简介|引言)\W*",
    re.IGNORECASE,
)
TABLE_OF_CONTENTS = ("[toc]", "[[toc]]")  # [[_TOC_]] too, as its underscores are emphasis


class Outline:
    """Takes the title out of a document, and gives every heading its level and anchor."""

    def __init__(self, document: Document, given: Sequence[str], set_title: str) -> None:
        """`given` are the original's anchors, if this is a translation."""
        self._document = document
        self.targets: list[str] = []  # every id on the page
        self._aliases = {"": TOP, "top": TOP}  # the anchor for each name that a link may use
        self._seen: Counter[str] = Counter()  # how many headings have had each text
        _promote_large_opening(document.root)
        chosen = {e: _take_anchor(e) for e in document.root.iter() if e.tag in HEADINGS}
        self.sections = [block for block in document.root if block.tag in HEADINGS]
        self.title = self._take_title(set_title)
        _set_levels(self.sections)
        if self.title is not None:
            self._alias(words(self.title), TOP)
            for name in [chosen.pop(self.title), *_take_ids(self.title)]:
                self._aliases[_loose(name)] = TOP
        self._github: dict[Element, str] = {}
        for index, heading in enumerate(self.sections):
            self._anchor(heading, given[index] if index < len(given) else "", chosen.pop(heading))
        for heading, name in chosen.items():  # within a quote, a list or a folded block
            if heading.tag == "h1":
                heading.tag = "h2"
            self._anchor(heading, "", name)
        self._keep_authors_ids()

    def add(self, heading: Element, name: str) -> None:
        """A section of our own, after the author's."""
        self.sections.append(heading)
        self._anchor(heading, "", name)

    def find(self, fragment: str) -> str:
        """The anchor that is meant by ours, GitHub's, Jupyter's or HackMD's name for it."""
        if fragment in self.targets:
            return fragment
        return self._aliases.get(fragment) or self._aliases.get(_loose(fragment), fragment)

    def heading(self, anchor: str) -> Element | None:
        if anchor == TOP:
            return self.title
        found = (e for e in self._document.root.iter() if e.tag in HEADINGS)
        return next((heading for heading in found if heading.get("id") == anchor), None)

    def finish(self) -> list[Heading]:
        """The sections, once the text in their headings is final."""
        document = self._document
        for block in document.root:
            if block.tag == "p" and words(block).lower() in TABLE_OF_CONTENTS:
                block.tag, block.attrib = "ul", {"class": "toc"}
                refill(block, map(self._entry, self.sections))
        headings = [
            Heading(int(each.tag[1]), each.attrib["id"], as_html(document.finished(each)).strip())
            for each in self.sections
        ]
        for heading, name in self._github.items():  # for links from other pages
            if name not in self.targets and not TAKEN.fullmatch(name):
                self.targets.append(name)
                heading.append(Element("span", id=name))
        return headings

    def _entry(self, heading: Element) -> Element:
        link = make("a", words(heading), href=f"#{heading.attrib['id']}")
        return make("li", link, class_=f"level-{heading.tag[1]}")

    def _take_title(self, set_title: str) -> Element | None:
        if not self.sections:
            return None
        first, *rest = self.sections
        main = self._document.root.findall("h1")
        if len(main) == 1 and main[0] in self._document.root[:3]:  # below the course's name
            first, rest = main[0], []
        if set_title:
            is_title = _loose(self._document.stash.as_text(words(first))) == _loose(set_title)
        elif first.tag == "h1":
            peers = [words(heading) for heading in rest if heading.tag == "h1"]
            is_title = not peers or not _is_section(words(first), peers[0])
        else:
            is_over_all = bool(rest) and all(heading.tag > first.tag for heading in rest)
            is_title = is_over_all and first is self._document.root[0]
        if not is_title or not (words(first) or len(first)):
            return None
        self.sections.remove(first)
        self._document.root.remove(first)
        return first

    def _anchor(self, heading: Element, given: str, chosen: str) -> None:
        # Words only: an anchor made from a cited value would change with the seed.
        text = TOKEN.sub("", words(heading))
        anchor = given or chosen or "-".join(re.findall(r"[^\W_]+", text.lower())) or "section"
        while TAKEN.fullmatch(anchor) or anchor in self.targets:
            anchor += f"-{len(self.targets) + 1}"
        self.targets.append(anchor)
        heading.attrib = {"id": anchor}
        self._alias(text, anchor)
        # Jupyter's anchor holds the TeX of a formula.
        written = self._document.lines[self._document.line(heading)]
        self._aliases.setdefault(_loose(written), anchor)
        if chosen:
            self._aliases[chosen] = self._aliases[_loose(chosen)] = anchor
        elif not given and (name := github_anchor(text)):
            self._github[heading] = name

    def _alias(self, text: str, anchor: str) -> None:
        """GitHub tells headings with the same text apart by -1, -2 and so on."""
        repeats = self._seen[_loose(text)]
        self._seen[_loose(text)] += 1
        suffix = f"-{repeats}" if repeats else ""
        for name in (github_anchor(text) + suffix, _loose(text + suffix)):
            self._aliases.setdefault(name, anchor)

    def _keep_authors_ids(self) -> None:
        for element in [e for e in self._document.root.iter() if e.tag not in HEADINGS]:
            if element.get("id", "").startswith(("fn.", "ref.")):  # a note's or a work's
                continue
            name = element.attrib.pop("id", "") or element.attrib.pop("name", "")
            if not name:
                continue
            anchor = re.sub(r"[^\w-]", "-", name)
            if TAKEN.fullmatch(anchor):
                anchor += "-0"
            self._aliases[name] = anchor
            if anchor in self.targets:
                continue
            self.targets.append(anchor)
            if element.tag == "a":  # a link's address comes first, wherever pages are joined
                refill(element, [Element("span", id=anchor), *contents(element)])
            else:
                element.attrib = {"id": anchor} | element.attrib


def github_anchor(text: str) -> str:
    return re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")


def _loose(name: str) -> str:
    """What every site's anchor for a heading has in common."""
    return re.sub(r"[\W_]", "", name.lower())


def _promote_large_opening(root: Element) -> None:
    """To centre a title, Typora's users write <center><font size=6> in place of a heading."""
    if not len(root) or root.find("h1") is not None:
        return
    block = root[0]
    large = [font for font in block.iter("font") if font.get("size") in ("5", "6", "7")]
    if block.tag in ("center", "div", "p") and large and words(large[0]) == words(block):
        refill(block, contents(large[0])).tag = "h1"


def _is_section(first: str, second: str) -> bool:
    """Whether the first of several # headings is only the first section."""
    one, two = SERIAL.match(first), SERIAL.match(second)
    return bool(OPENING.fullmatch(first) or (one and two and one[1] == two[1]))


def _set_levels(sections: list[Element]) -> None:
    """The title is the only h1, and the sections start at h2."""
    highest = min((int(heading.tag[1]) for heading in sections), default=2)
    shift = min(0, 2 - highest)
    for heading in sections:
        if heading.tag == "h1":  # from here on, the sections are under it
            shift = 1
        heading.tag = f"h{min(6, int(heading.tag[1]) + shift)}"


def _take_anchor(heading: Element) -> str:
    """Remove the author's name for the heading, and return it."""
    for inner in heading.iter("center"):  # the design places headings
        inner.tag = "span"
    return re.sub(r"[^\w-]", "-", heading.attrib.pop("id", ""))


def _take_ids(title: Element) -> list[str]:
    """The title is repeated in menus, so nothing in it may have an id."""
    return [each.attrib.pop(name, "") for each in title.iter() for name in ("id", "name")]
