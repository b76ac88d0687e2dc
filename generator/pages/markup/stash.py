"""Finished nodes of a page, kept out of Markdown's reach behind one private character each."""

import re
from collections.abc import Callable

from generator.pages.markup.nodes import Node, Value, text_of

FIRST = 0x100000  # the last private-use plane, which Chinese fonts leave alone
TOKEN = re.compile("([\U00100000-\U0010fffd])")


class Stash(dict[str, Node]):
    """Nodes by their tokens."""

    def hold(self, node: Node) -> str:
        """A token that stands for the node."""
        self[token := chr(FIRST + len(self))] = node
        return token

    def keep(self, text: str, html: str) -> str:
        """A token for a cited value."""
        return self.hold(Value(text, str(html)))

    def nodes(self, text: str) -> list[Node]:
        """The text, with a node in place of each token."""
        pieces = enumerate(TOKEN.split(text))
        nodes = (self.get(piece, "") if index % 2 else piece for index, piece in pieces)
        return [node for node in nodes if node]

    def as_text(self, text: str) -> str:
        return self.replace(text, lambda _, node: text_of(node))

    def replace(self, text: str, form: Callable[[str, Node], str]) -> str:
        return TOKEN.sub(lambda token: form(token[0], self.get(token[0], "")), str(text))
