"""The HTML in prose. What is on the allow-list is markup, and all else is text."""

import functools
import re
from collections import defaultdict
from html import escape
from html.parser import HTMLParser
from typing import NamedTuple
from xml.etree.ElementTree import Element, TreeBuilder

import nh3
from markdown.util import HtmlStash

from generator.pages.markup.html_writer import VOID
from generator.pages.markup.sanitise import ATTRIBUTES, BLOCK_TAGS, INLINE_TAGS, STYLES
from generator.pages.markup.trees import HEADINGS

# Only these attributes may lack a value, so "a<b and c>d" holds no tag.
FLAGS = "allowfullscreen|alt|border|center|controls|hidden|markdown|noshade|nowrap|open|scoped"
ATTRIBUTE = re.compile(
    rf"""[\w:-]+\s*=\s*(?:"[^"]*"|'[^']*'|[\d.]+(?:%|px)?(?=/>)|[^\s"'<>]+)|(?:{FLAGS})\b"""
)
TAG = rf"""<(?P<slash>/?)(?P<tag>[A-Za-z][A-Za-z\d]*+)
    (?P<attributes>(?:\s*(?:{ATTRIBUTE.pattern})[,;]?)*+)\s*/?\s*>"""
# What stands in for the tag of Notion's callout, and for GitHub's choice among pictures.
STAND_INS = {"aside": ("div", ' class="alert"'), "picture": ("span", "")}
WITH_ID = {"a", "details", "div", "figure", "img", "li", "p", "span", "sup", "table", *HEADINGS}
ALERTS = {"alert", *(f"alert-{kind}" for kind in ("info", "success", "warning", "danger"))}
CLASSES = {"details": {"answer"}, "div": {"code", "scrolls", *ALERTS}, "li": {"task"}}
PAGE_BREAKS = {"break-after", "break-before", "page-break-after", "page-break-before"}


class Tag(NamedTuple):
    name: str
    written: re.Match[str]
    owner: Element  # the paragraph, heading or cell that it is in
    place: int  # in Python-Markdown's stash


class Tags:
    """Keeps a page's tags from Markdown, and pairs them up."""

    def __init__(self, stash: HtmlStash, text: str) -> None:
        self._stash, self._text = stash, text
        self._tags: list[Tag] = []

    def replace(self, found: re.Match[str], owner: Element, line: int) -> str:
        """What stands in the text for a match of TAG."""
        name = found["tag"].lower()
        if name == "source" and "srcset" in found["attributes"]:  # the <img> after it is shown
            return ""
        if name in STAND_INS and f"</{name}>" in self._text:
            name, attributes = STAND_INS[name]
        else:
            attributes = _unchecked(found["attributes"])
        if name not in BLOCK_TAGS | INLINE_TAGS:
            return self._stash.store(escape(found[0])) if found["attributes"] else found[0]
        is_closing = found["slash"] and name not in VOID
        html = f"</{name}>" if is_closing else f'<{name} data-line="{line}"{attributes}>'
        if name not in VOID:
            self._tags.append(Tag(name, found, owner, self._stash.html_counter))
        return self._stash.store(html)

    def pair(self) -> None:
        """A tag without its partner is text, as in List<a>, or else ends with its paragraph."""
        # By name. An inline tag's partner must also be in the same paragraph.
        opened: dict[tuple[str, Element | None], list[Tag]] = defaultdict(list)
        for tag in self._tags:
            others = opened[tag.name, tag.owner if tag.name in INLINE_TAGS else None]
            if not tag.written["slash"]:
                others.append(tag)
            elif others:
                others.pop()
            elif _may_be_text(tag):
                self._show_as_text(tag)
        unclosed = [tag for tags in opened.values() for tag in reversed(tags)]
        for tag in unclosed:
            if _may_be_text(tag):
                self._show_as_text(tag)
            elif tag.name not in ("table", "tbody", "tr", "ul", "ol"):
                tag.owner.text = f"{tag.owner.text}{self._stash.store(f'</{tag.name}>')}"

    def _show_as_text(self, tag: Tag) -> None:
        self._stash.rawHtmlBlocks[tag.place] = escape(tag.written[0])


def _unchecked(attributes: str) -> str:
    """Without the author's data- attributes, and with each address in one until it is checked."""
    kept = [each for each in ATTRIBUTE.findall(attributes) if not each.lower().startswith("data-")]
    return re.sub(r"(?i) (href|src)(?=\s*=)", r" data-\1", "".join(f" {each}" for each in kept))


def _may_be_text(tag: Tag) -> bool:
    """Whether a lone tag could be meant as words: <b> anywhere, or <p> within a sentence."""
    if tag.written["attributes"] or tag.name in ("center", "font", "span", "li", "td", "th", "tr"):
        return False
    before = tag.written.string[: tag.written.start()].rstrip(" ")
    return tag.name in INLINE_TAGS or before[-1:] not in ("", "\n", ">")


def as_tree(html: str) -> tuple[Element, dict[Element, int]]:
    """The elements that a browser would find, if they are allowed, and the line of each."""
    reader = TreeReader()
    reader.feed(f"<div>{_cleaner().clean(html)}</div>")
    reader.close()
    return reader.builder.close(), reader.lines


class TreeReader(HTMLParser):
    """Reads nh3's output, in which every element is closed."""

    def __init__(self) -> None:
        super().__init__()
        self.builder, self._line = TreeBuilder(), 0
        self.lines: dict[Element, int] = {}

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs if value or name != "class"}
        self._line = int(attributes.pop("data-line", self._line))
        self.lines[self.builder.start(tag, attributes)] = self._line
        if tag in VOID:
            self.builder.end(tag)

    def handle_endtag(self, tag: str) -> None:
        self.builder.end(tag)

    def handle_data(self, data: str) -> None:
        self.builder.data(data)


@functools.cache
def _cleaner() -> nh3.Cleaner:
    attributes: dict[str, set[str]] = defaultdict(set)
    for tag, names in ATTRIBUTES.items():
        attributes[tag] = names - {"href", "src"}
    attributes["*"] |= {"data-held", "data-line", "data-note"}
    attributes["a"] |= {"data-href", "data-cites", "data-refers", "name"}
    attributes["figure"] |= {"data-kind"}
    attributes["img"] |= {"data-src"}
    for tag in WITH_ID:
        attributes[tag] |= {"id"}
    return nh3.Cleaner(
        tags=BLOCK_TAGS | INLINE_TAGS,
        attributes=dict(attributes),
        allowed_classes=CLASSES,
        filter_style_properties=STYLES | PAGE_BREAKS | {"zoom"},
        link_rel=None,
    )
