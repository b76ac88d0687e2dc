"""One page's prose in one language, finished but for the layout around it."""

from __future__ import annotations

import pickle
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from markupsafe import Markup

if TYPE_CHECKING:
    from generator.pages.exhibits.catalogue import Exhibit
    from generator.pages.markup.nodes import Node
    from generator.pages.templates import Templates


class Tree(NamedTuple):
    """What every form of the page is written from. Its notes and references are the last blocks."""

    title: list[Node]
    blocks: list[Node]


class Part(NamedTuple):
    """A run of text up to the next heading or exhibit. Translations have the same parts."""

    text: Markup
    exhibit: Exhibit | None = None


class Heading(NamedTuple):
    level: int
    anchor: str
    text: Markup


class Link(NamedTuple):
    address: str  # from the site's root
    line: int | None


class Work(NamedTuple):
    authors: str  # for a sentence, as in "Cover & Hart [1] show"
    entry: list[Node]  # in the list of references


class Works(NamedTuple):
    """What a page needs of its bibliography."""

    cited: dict[str, Work]  # by key, in lower case
    all_keys: list[str]


@dataclass(frozen=True)
class Article:
    """The tree, and the HTML that was made from it."""

    title: Markup
    summary: Markup
    parts: list[Part]
    headings: list[Heading]
    links: list[Link]
    files: dict[str, bytes]
    scripts: list[str]
    notices: list[tuple[int | None, str]]  # what is shown unrendered: its line, and why
    faults: list[tuple[int | None, str]]  # the errors that are marked on it
    anchors: list[str]  # all that a link can lead to
    has_title: bool  # or else the title is `Prose.title`
    exhibits: dict[str, Exhibit] = field(repr=False)  # by anchor
    # Most builds only load an article from the cache and reuse its HTML, so the tree stays packed.
    packed_tree: bytes = field(repr=False)

    @cached_property
    def tree(self) -> Tree:
        tree: Tree = pickle.loads(self.packed_tree)
        return tree


def exhibit_html(exhibit: Exhibit, templates: Templates) -> str:
    """One exhibit with its caption, as the macro that lays out an article's parts writes it."""
    return str(templates.macros("macros.html").parts({"parts": [Part(Markup(), exhibit)]}))
