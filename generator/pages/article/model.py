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


@dataclass(frozen=True)
class Part:
    """A run of text up to the next heading or exhibit. Translations have the same parts."""

    text: Markup
    exhibit: Exhibit | None = None


@dataclass(frozen=True)
class Heading:
    level: int
    anchor: str
    text: Markup


@dataclass(frozen=True)
class Link:
    address: str  # from the site's root
    line: int | None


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
