"""Finished pieces of a page, kept out of Markdown's reach behind one private character each."""

import re
from collections.abc import Callable
from typing import NamedTuple

FIRST = 0x100000  # the last private-use plane, which Chinese fonts leave alone
TOKEN = re.compile("[\U00100000-\U0010fffd]")


class Piece(NamedTuple):
    text: str  # for an attribute
    html: str


class Stash:
    def __init__(self) -> None:
        self._pieces: dict[str, Piece] = {}

    def keep(self, text: str, html: str) -> str:
        """A token that stands for the piece."""
        token = chr(FIRST + len(self._pieces))
        self.fill(token, text, html)
        return token

    def fill(self, token: str, text: str, html: str) -> None:
        self._pieces[token] = Piece(self.as_text(text), self.as_html(html))

    def as_text(self, text: str) -> str:
        return self.replace(text, lambda _, piece: piece.text)

    def as_html(self, markup: str) -> str:
        return self.replace(markup, lambda _, piece: piece.html)

    def replace(self, text: str, form: Callable[[str, Piece], str]) -> str:
        unknown = Piece("", "")
        return TOKEN.sub(lambda t: form(t[0], self._pieces.get(t[0], unknown)), str(text))
