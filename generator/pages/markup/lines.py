"""Which line of the author's file each line of a text came from, for errors and notices."""

import re
from collections import Counter
from difflib import SequenceMatcher
from functools import cached_property

from generator.errors import ReportError
from generator.pages.article.sources import TEMPLATE_TAG, Prose, line_breaks
from generator.pages.markup.faults import PieceError
from generator.pages.markup.stash import TOKEN

MAX_BLOCK_LINES = 40  # how far below a block's start to look for a piece of its text


def mentions(text: str, part: str) -> bool:
    """Whether the text has the part, and not just within a longer name, as data.png has a.png."""
    alone = rf"(?<![\w-]){re.escape(part)}(?![\w-])"
    return not part or (part in text and re.search(alone, text, re.ASCII) is not None)


class Lines:
    """`text` is `prose` once its template tags have run, which adds and removes lines.

    An `index` counts the lines of the text from 0. A `number` counts those of the prose from 1.
    """

    def __init__(self, prose: Prose, text: str, origins: dict[int, int] | None = None) -> None:
        """`origins` gives the prose's index for each of the text's, if that is known."""
        self.prose, self.text = prose, text
        self._lines = text.split("\n")
        self.notices: list[tuple[int | None, str]] = []
        if origins is not None:
            self._origins = origins

    def __getitem__(self, index: int) -> str:
        return self._lines[index]

    def number(self, index: int, near: str = "") -> int:
        """For this line of the text, or for the next one that holds `near`."""
        nearby = range(index, min(index + MAX_BLOCK_LINES, len(self._lines)))
        index = next((each for each in nearby if mentions(self._lines[each], near)), index)
        return self._origins.get(index, index) + 1

    def error(self, message: str, index: int, near: str = "") -> PieceError:
        return PieceError(message, self.prose.file, self.number(index, near), near)

    def too_deep(self, index: int) -> ReportError:
        advice = "Close each tag or box that is left open above, or indent less."
        return self.error(f"The text is nested too deeply here. {advice}", index)

    def notice(self, message: str, index: int, near: str = "") -> None:
        self.notices.append((self.number(index, near), message))

    @cached_property
    def _origins(self) -> dict[int, int]:
        """Found by comparing the two texts, without their tags and cited values."""
        if "<%" not in self.prose.text:
            return {}
        untagged = TEMPLATE_TAG.sub(lambda tag: line_breaks(tag[0]), self.prose.text)
        before, after = (TOKEN.sub("", each).split("\n") for each in (untagged, self.text))
        origins = {}
        for _, first, last, start, stop in SequenceMatcher(None, before, after).get_opcodes():
            for step, index in enumerate(range(start, stop)):
                origins[index] = max(0, min(first + step, last - 1))
        # A line that the prose has only once is certain, even if a loop repeats it.
        counts = Counter(before)
        unique = {line: index for index, line in enumerate(before) if counts[line] == 1}
        return origins | {index: unique[line] for index, line in enumerate(after) if line in unique}
