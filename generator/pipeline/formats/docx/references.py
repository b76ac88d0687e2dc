"""Numbers that Word can count again, and the links and references that lead to them."""

import hashlib
import re

from generator.pipeline.formats.docx.pandoc import NO_ATTRIBUTES, Json, field, node, span, text

NUMBERED = re.compile(r"(.*?)([1-9][0-9]*)(\W*)")  # "Figure 3.1", "(2)" or "[4]"


class References:
    """A place is a page's slug and an anchor, as in "basics#figure-1"."""

    def __init__(self) -> None:
        self._labels: dict[str, str] = {}  # by place, or "" for one that has none
        self._counts: dict[str, int] = {}  # the last number in each sequence
        self._notes: dict[str, int] = {}  # each footnote's number
        self._links: list[tuple[Json, str, str]] = []  # each one's node, place and words

    def target(self, place: str, inlines: list[Json], label: str = "") -> Json:
        """These inlines under the place's bookmark, unless an earlier target has that."""
        is_new = place not in self._labels
        self._labels.setdefault(place, label)
        return span(inlines, bookmark=bookmark(place) if is_new else "")

    def numbered(self, place: str, label: str, sequence: str, is_bold: bool = False) -> Json:
        """The label, in which the number is a field."""
        if not (found := NUMBERED.fullmatch(label)):
            return self.target(place, [text(label)], label)
        before, number, after = found.groups()
        follows = int(number) == self._counts.get(sequence, 0) + 1
        self._counts[sequence] = int(number)
        restart = "" if follows else rf" \r {number}"
        counter = field(rf"SEQ {sequence} \* ARABIC{restart}", [text(number)], is_bold)
        return self.target(place, [text(before), *counter, text(after)], label)

    def note(self, place: str, blocks: list[Json]) -> Json:
        self._notes[place] = len(self._notes) + 1
        return self.target(place, [node("Note", blocks)])

    def note_again(self, place: str) -> list[Json]:
        """A second mark for a footnote."""
        if place not in self._notes:  # it is within another
            return []
        number = span([text(str(self._notes[place]))], "footnote reference")
        return field(rf"NOTEREF {bookmark(place)} \f \h", [number])

    def link(self, place: str, inlines: list[Json], words: str) -> Json:
        """It is only text until `resolve`, since its target may come later."""
        holder = span(inlines)
        self._links.append((holder, place, words))
        return holder

    def resolve(self) -> None:
        """A link that reads as its target's label follows that label when it changes."""
        for holder, place, words in self._links:
            if place not in self._labels:
                continue
            inlines, name = holder["c"][1], bookmark(place)
            if words and words == self._labels[place]:
                holder.update(span(field(rf"REF {name} \h \* MERGEFORMAT", inlines)))
            else:
                holder.update(node("Link", NO_ATTRIBUTES, inlines, [f"#{name}", ""]))


def bookmark(place: str) -> str:
    """Word takes only short names, of letters and digits."""
    return "ref" + hashlib.sha256(place.encode()).hexdigest()[:12]
