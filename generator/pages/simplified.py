"""Mainland Chinese from Taiwan's: a glossary first, and OpenCC for the rest."""

import functools
import re
from collections.abc import Mapping
from typing import Any

# Template tags and link targets name things in the results and on disk, so they stay.
NAMES = r"<%.*?%>|\]\([^)]*\)"


def simplify(text: str, glossary: Mapping[str, str]) -> str:
    pieces = _names_and_terms(tuple(glossary)).split(text)
    pieces[0::2] = _opencc().convert("\x1f".join(pieces[0::2])).split("\x1f")
    pieces[1::2] = [glossary.get(piece) or _quoted_words(piece, glossary) for piece in pieces[1::2]]
    return "".join(pieces)


@functools.cache
def _names_and_terms(terms: tuple[str, ...]) -> re.Pattern[str]:
    longest_first = map(re.escape, sorted(terms, key=len, reverse=True))
    return re.compile(f"({'|'.join([NAMES, *longest_first])})", re.DOTALL)


def _quoted_words(name: str, glossary: Mapping[str, str]) -> str:
    """In a tag, a string is wording unless it is a key: "成立" changes, ["水"] does not."""
    if name.isascii():
        return name
    strings = r"""\[\s*["'][^\]]*\]|("[^"]*"|'[^']*')"""
    return re.sub(strings, lambda s: simplify(s[0], glossary) if s[1] else s[0], name)


@functools.cache
def _opencc() -> Any:
    from opencc import OpenCC

    return OpenCC("tw2sp")
