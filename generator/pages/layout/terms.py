"""Where a report explains each term of its glossary.

Writers put a term in italics or bold where they define it, so every chapter that does so counts,
in whichever language. A term that none sets apart goes to the first section that uses it.
"""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import msgspec

from generator.pages.article.model import Article
from generator.pages.fragments import plain_text
from generator.pages.layout.book import Book
from generator.pages.layout.search_text import HEADING
from generator.project.languages import ENGLISH, SIMPLIFIED, TRADITIONAL

EMPHASIS = re.compile(r"<(em|strong)>(.*?)</\1>", re.DOTALL)
QUALIFIER = re.compile(r" \(.*\)")  # as in "bias (of an estimator)"


class Mention(NamedTuple):
    slug: str
    anchor: str  # of the section, and empty in the chapter's opening
    is_definition: bool


def explanations(book: Book) -> dict[str, list[Mention]]:
    """For each English term, the places to read about it, in the order of the chapters."""
    found: dict[str, list[Mention]] = {term: [] for term in book.glossary.terms}
    for chapter in book.report.chapters if found else []:
        kept = book.reuse(("terms", chapter.slug), partial(_mentions, book, chapter.slug))
        for term, mention in msgspec.json.decode(kept, type=dict[str, Mention]).items():
            found[term].append(mention)
    return {
        term: [mention for mention in mentions if mention.is_definition] or mentions[:1]
        for term, mentions in found.items()
    }


def _mentions(book: Book, slug: str) -> bytes:
    """Each term's first definition in the chapter, or else its first use, as JSON."""
    defined: dict[str, Mention] = {}
    used: dict[str, Mention] = {}
    for language in book.languages:
        names = _names(book, language.code)
        for anchor, markup in _passages(book.articles[language.code][slug]):
            text = plain_text(markup).casefold()
            stressed = {plain_text(words).casefold() for _, words in EMPHASIS.findall(markup)}
            for term, name in names.items():
                if name not in text:
                    continue
                if stressed & {name, f"{name}s"}:
                    defined.setdefault(term, Mention(slug, anchor, True))
                elif re.search(rf"(?<![a-z]){re.escape(name)}s?(?![a-z])", text):
                    used.setdefault(term, Mention(slug, anchor, False))
    return msgspec.json.encode(used | defined)


def _names(book: Book, code: str) -> dict[str, str]:
    """What one language calls each term."""
    column = (ENGLISH, TRADITIONAL, SIMPLIFIED).index(code)
    return {
        term: QUALIFIER.sub("", (term, *chinese)[column]).replace("'", "’").casefold()
        for term, chinese in book.glossary.terms.items()
    }


def _passages(article: Article) -> Iterator[tuple[str, str]]:
    """Each run of text, with its section's anchor. Translations have the same anchors."""
    anchor = ""
    for part in article.parts:
        if heading := HEADING.match(part.text):
            anchor = heading[1]
        yield anchor, str(part.text)
