"""What the search page looks through. static/search.js reads it."""

from functools import partial
from typing import NamedTuple

import msgspec

from generator.pages.article.model import Article
from generator.pages.languages.language import Language, read_glossary
from generator.pages.layout.book import Book
from generator.pages.layout.search_text import HEADING, lines_of
from generator.pages.layout.terms import Mention
from generator.pages.templates import Templates
from generator.params import Settings
from generator.project.languages import ENGLISH
from generator.project.settings import convert, read_toml

CHINESE_CHARACTERS = range(0x4E00, 0xA000)


class Synonyms(Settings, frozen=True):
    synonyms: list[list[str]]


class Place(NamedTuple):
    """A section or an exhibit."""

    anchor: str
    name: str
    lines: list[str]
    within: str = ""  # the section that holds a cell, which has no name of its own


def search_index(
    book: Book, language: Language, templates: Templates, explained: dict[str, list[Mention]]
) -> bytes:
    """A script, as a page opened from disk may load nothing else."""

    def entry(slug: str) -> bytes:
        return msgspec.json.encode([slug, _places(book.articles[language.code][slug])])

    pages = [
        book.reuse(("search", language.code, page.slug), partial(entry, page.slug))
        for page in book.report.pages
    ]
    terms = [[english, *chinese] for english, chinese in book.glossary.terms.items()]
    is_chinese = language.code != ENGLISH
    index = {
        "pages": [*map(msgspec.Raw, pages)],
        "terms": terms,
        "explained": explained,
        "synonyms": msgspec.Raw(book.reuse("synonyms", partial(_synonyms, book, templates))),
        "simplified": msgspec.Raw(book.reuse("simplified", _simplified)) if is_chinese else {},
    }
    return b"window.searchIndex = %b;" % msgspec.json.encode(index)


def _places(article: Article) -> list[Place]:
    """The first is the page's opening, named by its title."""
    places = [Place("", " ".join(lines_of(article.title)), [])]
    section = places[0]
    for part in article.parts:
        text = str(part.text)
        if heading := HEADING.match(text):
            places.append(section := Place(heading[1], " ".join(lines_of(heading[0])), []))
            text = text[heading.end() :]
        section.lines.extend(lines_of(text))
        if exhibit := part.exhibit:
            pieces = (exhibit.caption, exhibit.legend, exhibit.body)
            lines = [line for piece in pieces for line in lines_of(piece)]
            within = "" if exhibit.label or not section.anchor else section.name
            places.append(Place(exhibit.anchor, exhibit.label, [*dict.fromkeys(lines)], within))
    return places


def _synonyms(book: Book, templates: Templates) -> bytes:
    """Lists of names for one thing, beyond the report's terms."""
    usage = read_glossary(templates.files["words/glossary.toml"]).usage | book.glossary.usage
    # Its single characters and its entries with a space are rules of conversion, not words.
    pairs = [pair for pair in usage.items() if all(len(w) > 1 and " " not in w for w in pair)]
    file = templates.files["words/synonyms.toml"]
    listed = convert(read_toml(file), Synonyms, file=file).synonyms
    return msgspec.json.encode([*listed, *pairs])


def _simplified() -> bytes:
    """Each Traditional character's Simplified form, so that either finds the other."""
    from opencc import OpenCC

    characters = [*map(chr, CHINESE_CHARACTERS)]
    converted = OpenCC("t2s").convert(" ".join(characters)).split()
    pairs = zip(characters, converted, strict=True)
    return msgspec.json.encode({old: new for old, new in pairs if old != new and new <= "\uffff"})
