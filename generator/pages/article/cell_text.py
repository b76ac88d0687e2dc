"""What placed cells add to a page's own text: their captions, and an appendix of their code."""

from contextlib import suppress
from itertools import count
from xml.etree.ElementTree import Element

from generator.errors import ReportError
from generator.pages.article.headings import Outline
from generator.pages.article.pictures import Pictures
from generator.pages.article.slide_marks import CLASS, slide_mark
from generator.pages.exhibits.catalogue import Exhibits
from generator.pages.markup import Document
from generator.pages.markup.trees import contents, make, refill


def add_captions(document: Document, exhibits: Exhibits) -> dict[str, Element]:
    """Put each caption with an @ after its cell, so that its citations are numbered in order."""
    captions: dict[str, Element] = {}
    blocks = []
    for block in document.root:
        blocks.append(block)
        for image in block.iter("img"):
            kind, _, name = image.get("data-src", "").strip().partition(":")
            for text in exhibits.cells.captions(name) if kind in ("cell", "output") else ():
                if "@" in text and text not in captions:
                    with suppress(ReportError):  # it then shows as any output's Markdown does
                        translated = exhibits.language.translate_name(text)
                        captions[text] = document.phrase(translated, image)
                        blocks.append(captions[text])
    refill(document.root, blocks)
    return captions


def add_appendix(
    document: Document, outline: Outline, pictures: Pictures, exhibits: Exhibits
) -> None:
    """Each cell leaves a link to its code, and the code has one back."""
    say, hold, root = document.language.say, document.stash.hold, document.root
    parents = {child: parent for parent in root.iter() for child in parent}
    blocks: list[Element] = []
    numbers = count(1)

    def link(label: str, anchor: str, target: str) -> Element:
        outline.targets.append(anchor)
        return make("p", make("a", hold(label), href=f"#{target}"), id=anchor, class_="to-code")

    for place, (_, target, anchor, _) in pictures.placed.items():
        kind, _, name = target.partition(":")
        if kind == "cell" and (code := exhibits.cells.code(name)):
            label = say("Code {}", str(next(numbers)))
            here, there = f"{anchor}.link", f"{anchor}.code"
            siblings = contents(parents[place])
            siblings.insert(siblings.index(place), link(f"{label} ↓", here, there))
            refill(parents[place], siblings)
            listing = make("div", hold(code), data_held="")
            blocks += [link(f"{label} ↑", there, here), listing]
    if blocks:
        heading = make("h2", hold(say("Appendix: code")))
        outline.add(heading, "appendix-code")
        marks = [slide_mark("slide")] if root.find(f"div[@class='{CLASS}']") is not None else []
        end = len(root) - 1 if root[-1].get("class") == "footnotes" else len(root)
        root[end:end] = [*marks, heading, *blocks]
