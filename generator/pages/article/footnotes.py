"""Footnotes, numbered in the order of their marks and listed at the foot of the page."""

from xml.etree.ElementTree import Element

from generator.pages.markup import Document
from generator.pages.markup.trees import contents, make, refill, words


def take_footnotes(document: Document) -> Element | None:
    """Turn each mark into a link, and return the list of notes, which leave the text."""
    notes = _take_notes(document)
    items: dict[str, Element] = {}  # of the list, by label

    def number_marks(within: Element) -> None:
        for mark in [each for each in within.iter() if "data-note" in each.attrib]:
            label = mark.attrib.pop("data-note", "").lower()
            if not label:
                continue  # it was within a note written in place
            if mark.tag == "span":  # written in place
                notes[label] = make("div", make("p", *contents(mark)))
            if label not in notes:
                mark.tag = "span"  # it may be text, such as [^a-z]
                if label.isdigit():
                    message = f"{words(mark)} has no footnote, and shows as text."
                    document.lines.notice(message, document.line(mark), words(mark))
                continue
            is_first = label not in items
            number = len(items) + 1 if is_first else [*items].index(label) + 1
            mark.tag = "sup"
            mark.attrib = {"id": f"fn.{number}.mark"} if is_first else {}
            mark.set("class", "footnote-mark")
            refill(mark, [make("a", str(number), href=f"#fn.{number}")])
            if is_first:
                items[label] = make("li", *contents(notes[label]), id=f"fn.{number}")
                number_marks(items[label])
                _add_way_back(items[label], number, document.language.say("Back to the text"))

    number_marks(document.root)
    for label, note in [*notes.items()]:  # one that nothing refers to is still shown
        if label not in items:
            items[label] = make("li", *contents(note))
            number_marks(items[label])
    return make("ol", *items.values(), class_="footnotes") if items else None


def _take_notes(document: Document) -> dict[str, Element]:
    notes: dict[str, Element] = {}
    for parent in [*document.root.iter()]:
        for note in parent.findall("div[@data-note]"):
            label = note.attrib["data-note"].lower()
            if label in notes:
                message = f"There are two footnotes [^{label}]. Rename one."
                raise document.lines.error(message, document.line(note))
            notes[label] = note
            parent.remove(note)
    return notes


def _add_way_back(item: Element, number: int, name: str) -> None:
    link = make("a", "↩\ufe0e", href=f"#fn.{number}.mark", class_="back", aria_label=name)
    last = item[-1] if len(item) and item[-1].tag == "p" else item
    refill(last, [*contents(last), "\xa0", link])
