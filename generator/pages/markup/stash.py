"""Nodes that are already finished, such as formulas and cited values.

Markdown must not read them, so one private-use character, a token, stands for each in the text.
"""

import re
from collections.abc import Callable

from generator.pages.markup.nodes import Node, text_of

FIRST = 0x100000  # the last private-use plane, which Chinese fonts leave alone
TOKEN = re.compile("([\U00100000-\U0010fffd])")


class Stash(dict[str, Node]):
    """Nodes by their tokens."""

    def hold(self, node: Node) -> str:
        """A token that stands for the node."""
        token = nth_token(len(self))
        self[token] = node
        return token

    def nodes(self, text: str) -> list[Node]:
        """The text, with a node in place of each token."""
        pieces = TOKEN.split(text)
        nodes = (self.get(piece) if TOKEN.match(piece) else piece for piece in pieces)
        return [node for node in nodes if node]

    def as_text(self, text: str) -> str:
        return self.replace(text, lambda _, node: text_of(node))

    def replace(self, text: str, form: Callable[[str, Node], str]) -> str:
        """The text, with `form(token, node)` in place of each token."""
        return TOKEN.sub(lambda token: form(token[0], self.get(token[0], "")), str(text))


def nth_token(index: int) -> str:
    return chr(FIRST + index)
