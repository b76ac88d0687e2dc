"""One page's prose in one language, finished but for the layout around it."""

from dataclasses import dataclass

from markupsafe import Markup

from generator.pages.exhibits.catalogue import Exhibit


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
    title: Markup
    summary: Markup
    parts: list[Part]
    headings: list[Heading]
    links: list[Link]
    files: dict[str, bytes]
    scripts: list[str]
    notices: list[tuple[int | None, str]]  # what is shown unrendered: its line, and why
    anchors: list[str]  # all that a link can lead to
    has_title: bool  # or else the title is `Prose.title`
