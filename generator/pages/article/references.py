"""[@key] as a numbered citation, and the list of the works cited."""

import hashlib
import re
from collections.abc import Callable
from pathlib import Path
from xml.etree.ElementTree import Element

from generator.errors import ReportError, suggest
from generator.pages.article.attachments import Reader
from generator.pages.article.model import Work, Works
from generator.pages.markup import Document
from generator.pages.markup.faults import Faults
from generator.pages.markup.inline import LABEL
from generator.pages.markup.trees import HEADINGS, Content, make, refill, words

# Gives what an earlier build computed under this key, or else calls the function.
Reuse = Callable[[object, Callable[[], Works]], Works]

CITATION = re.compile(r"(?s)\s*(?P<before>.*?)-?@(?P<key>\w(?:[\w:./+-]*\w)?)(?P<after>.*?)\s*")
LIST_HEADING = re.compile(
    r"[\W\d]*(references?|bibliography|works cited|[參参]考(文[獻献]|資料|资料))\W*", re.IGNORECASE
)


def add_references(document: Document, file: Path, read: Reader, reuse: Reuse) -> None:
    """Number the citations, and list the works under the last heading or a new one."""
    citations = document.root.findall(".//a[@data-cites]")
    if not citations:
        return
    works = _works(citations, file, read, reuse)
    numbers: dict[str, int] = {}  # by key, in lower case
    faults = Faults()

    def link_to(key: str, citation: Element) -> Element:
        if key.lower() in works.cited:
            number = numbers.setdefault(key.lower(), len(numbers) + 1)
            return make("a", str(number), href=f"#ref.{number}")
        if re.fullmatch(LABEL, key):
            return make("a", f"@{key}", data_refers=key)
        message = f"{file.name} has no entry '{key}'. {suggest(key, works.all_keys)}"
        faults.found.append(document.lines.error(message, document.line(citation), f"@{key}"))
        return make("a")

    for citation in citations:
        pieces = _pieces(citation)
        del citation.attrib["data-cites"]
        citation.tag, authors = "span", ""
        if citation.text:  # a bare @key, which may be only someone's handle
            work = works.cited.get(pieces[0].removeprefix("@").lower())
            if not work:
                continue
            authors = document.stash.hold(work.authors)
        are_bare = all(re.fullmatch(r"\s*@\S+\s*", piece) for piece in pieces)
        parts: list[Content] = []
        for piece in pieces:
            if parts:
                parts.append(", " if are_bare else "; ")
            if found := CITATION.fullmatch(piece):
                parts += [found["before"], link_to(found["key"], citation), found["after"]]
            else:
                parts.append(piece.strip())
        refill(citation, parts)
        if citation.find("a[@href]") is not None:  # and not only figures and tables
            refill(citation, [authors, "[", *parts, "]"]).set("class", "citation")
    faults.raise_first()
    if numbers:
        _add_list(document, [works.cited[key] for key in numbers])


def _pieces(citation: Element) -> list[str]:
    """[see @a, p. 3; @b] has two."""
    return re.split("[;；]", citation.attrib["data-cites"])


def _works(citations: list[Element], file: Path, read: Reader, reuse: Reuse) -> Works:
    """They are kept between builds, since pybtex takes longer to load than a page to parse."""
    data = read(file)
    if data is None:
        raise ReportError("There is no such file. Correct the setting 'bibliography'.", file)
    pieces = [piece for citation in citations for piece in _pieces(citation)]
    keys = [found["key"] for found in map(CITATION.fullmatch, pieces) if found]

    def read_now() -> Works:
        from generator.pages.article.works import read_works

        return read_works(file, dict.fromkeys(keys))

    return reuse(("works", hashlib.sha256(data).hexdigest(), sorted(set(keys))), read_now)


def _add_list(document: Document, works: list[Work]) -> None:
    headings = [block for block in document.root if block.tag in HEADINGS]
    if not (headings and LIST_HEADING.fullmatch(words(headings[-1]))):
        level = "h1" if len(document.root.findall("h1")) > 1 else "h2"
        name = document.language.say("References")
        document.root.append(make(level, document.stash.hold(name), id="references"))
    items = []
    for number, work in enumerate(works, start=1):
        held = map(document.stash.hold, work.entry)  # so that no name is simplified
        items.append(make("li", *held, id=f"ref.{number}"))
    document.root.append(make("ol", *items, class_="references"))
