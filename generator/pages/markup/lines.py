"""Which line of the author's file a piece of the text came from."""

import re
from difflib import SequenceMatcher
from functools import cached_property

from generator.errors import ReportError
from generator.pages.article.sources import Prose
from generator.pages.markup.stash import TOKEN


class Lines:
    """Template tags add and remove lines, so `text` is matched to the source that it came from."""

    def __init__(self, prose: Prose, text: str, origins: dict[int, int] | None = None) -> None:
        """`origins` are the source's lines for those of the text, from 0, if they are known."""
        self.prose, self.text = prose, text.split("\n")
        self.notices: list[tuple[int | None, str]] = []
        if origins is not None:
            self._origins = origins

    def number(self, index: int, near: str = "") -> int:
        """The source's line for this one of the text, or for the next that holds `near`."""
        nearby = range(index, min(index + 40, len(self.text)))
        index = next((each for each in nearby if near in self.text[each]), index)
        return self._origins.get(index, index) + 1

    def error(self, message: str, index: int, near: str = "") -> ReportError:
        return ReportError(message, self.prose.file, self.number(index, near))

    def too_deep(self, index: int) -> ReportError:
        advice = "Close each tag or box that is left open above, or indent less."
        return self.error(f"The text is nested too deeply here. {advice}", index)

    def notice(self, message: str, index: int, near: str = "") -> None:
        self.notices.append((self.number(index, near), message))

    @cached_property
    def _origins(self) -> dict[int, int]:
        if "<%" not in self.prose.text:
            return {}
        bare = re.sub(r"(?s)<%.*?%>", lambda tag: "\n" * tag[0].count("\n"), self.prose.text)
        source = [TOKEN.sub("", line) for line in bare.split("\n")]
        text = [TOKEN.sub("", line) for line in self.text]
        origins = {}
        for _, first, last, start, stop in SequenceMatcher(None, source, text).get_opcodes():
            for step, index in enumerate(range(start, stop)):
                origins[index] = max(0, min(first + step, last - 1))
        # A line that the source has only once is certain, even if a loop repeats it.
        once: dict[str, int | None] = {}
        for index, line in enumerate(source):
            once[line] = None if line in once else index
        return origins | {i: n for i, line in enumerate(text) if (n := once.get(line)) is not None}
