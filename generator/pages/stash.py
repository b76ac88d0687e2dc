"""Finished pieces of a page, kept out of Markdown's reach behind one private character each."""

import re
from collections.abc import Callable

from markupsafe import Markup

FIRST = 0x100000  # the last private-use plane, which no script or font vendor uses
TOKEN = re.compile("[\U00100000-\U0010fffd]")


class Stash:
    def __init__(self) -> None:
        self._pieces: list[tuple[str, str]] = []

    def keep(self, text: str, markup: str) -> str:
        """A token for a piece, given both as plain text and as HTML."""
        self._pieces.append((self.as_text(text), self.as_html(markup)))
        return chr(FIRST + len(self._pieces) - 1)

    def as_text(self, text: str, change: Callable[[str, str], str] = lambda _, text: text) -> str:
        """Put the pieces back as text, or as `change(token, text)`."""
        return TOKEN.sub(lambda token: change(token[0], self._piece(token[0])[0]), text)

    def as_html(self, markup: str) -> Markup:
        return Markup(TOKEN.sub(lambda token: self._piece(token[0])[1], str(markup)))

    def _piece(self, token: str) -> tuple[str, str]:
        index = ord(token) - FIRST
        return self._pieces[index] if index < len(self._pieces) else ("", "")
