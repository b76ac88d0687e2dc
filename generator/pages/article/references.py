"""[@key] as a numbered citation, and the list of the works cited, from a BibTeX file."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote
from xml.etree.ElementTree import Element

from generator.errors import ReportError, suggest
from generator.pages.article.bibtex import EASTERN, Bibliography, Fields, decoded, names
from generator.pages.markup import Document, nodes, parse_markdown
from generator.pages.markup.inline import LABEL
from generator.pages.markup.stash import Stash
from generator.pages.markup.trees import HEADINGS, Content, make, refill, words

CITATION = re.compile(r"(?s)\s*(?P<before>.*?)-?@(?P<key>\w(?:[\w:./+-]*\w)?)(?P<after>.*?)\s*")
LIST_HEADING = re.compile(
    r"[\W\d]*(references?|bibliography|works cited|[參参]考(文[獻献]|資料|资料))\W*", re.IGNORECASE
)
FORMULA_OR_LINK = re.compile(
    r"(?<!\\)\$(?P<dollars>[^$]+)\$|\\\((?P<parentheses>.+?)\\\)"
    r"|\\(?:url|href)\{(?P<address>https?://[^}]*)\}(?:\{(?P<text>[^{}]*)\})?"
)
# Crossref's titles hold HTML. These tags are kept, and its others are dropped.
STYLED = re.compile(r"<(i|em|b|sub|sup)>(.*?)</\1>")
DROPPED = re.compile(r"</?(?:scp|sc|tt|span|italic|mml:\w+)\b[^>]*>")
ARXIV = r"(\d{4}\.\d{4,5}|[a-z-]+(?:\.[A-Z]{2})?/\d{7})(v\d+)?"


def add_references(document: Document, file: Path) -> None:
    """Number the citations, and list the works under the last heading or a new one."""
    bibliography = Bibliography(file)
    numbers: dict[str, int] = {}

    def link_to(key: str, citation: Element) -> Element:
        if key in bibliography:
            number = numbers.setdefault(key.lower(), len(numbers) + 1)
            return make("a", str(number), href=f"#ref.{number}")
        if re.fullmatch(LABEL, key):
            return make("a", f"@{key}", **{"data-refers": key})
        message = f"{file.name} has no entry '{key}'. {suggest(key, bibliography.keys)}"
        raise document.lines.error(message, document.line(citation), f"@{key}")

    for citation in document.root.findall(".//a[@data-cites]"):
        written, citation.tag = citation.attrib.pop("data-cites"), "span"
        authors = ""
        if citation.text:  # a bare @key, which may be only someone's handle
            if written[1:] not in bibliography:
                continue
            authors = document.stash.hold(_in_a_sentence(bibliography.fields(written[1:])))
        parts: list[Content] = []
        pieces = re.split("[;；]", written)
        comma = ", " if all(re.fullmatch(r"\s*@\S+\s*", piece) for piece in pieces) else "; "
        for piece in pieces:
            if found := CITATION.fullmatch(piece):
                parts += [comma, found["before"], link_to(found["key"], citation), found["after"]]
            else:
                parts += [comma, piece.strip()]
        refill(citation, parts[1:])
        if citation.find("a[@href]") is not None:  # and not only figures and tables
            refill(citation, [authors, "[", *parts[1:], "]"]).set("class", "citation")
    if numbers:
        _add_list(document, [bibliography.fields(key) for key in numbers])


def _add_list(document: Document, works: list[Fields]) -> None:
    last = [block for block in document.root if block.tag in HEADINGS][-1:]
    if not (last and LIST_HEADING.fullmatch(words(last[0]))):
        level = "h1" if len(document.root.findall("h1")) > 1 else "h2"
        name = document.language.say("References")
        document.root.append(make(level, document.stash.hold(name), id="references"))
    items = []
    for number, fields in enumerate(works, start=1):
        held = map(document.stash.hold, _described(fields))  # so that no name is simplified
        items.append(make("li", *held, id=f"ref.{number}"))
    document.root.append(make("ol", *items, class_="references"))


def _in_a_sentence(fields: Fields) -> str:
    """Who a bare @key stands for, as in "Cover & Hart [1] show"."""
    families = [name.family for name in names(fields.get("author") or fields.get("editor", ""))]
    families[1:] = ["others"] if len(families) > 2 else families[1:]
    separator = "、" if EASTERN.fullmatch("".join(families)) else " & "
    return f"{_listed(families, separator)}\xa0" if families else ""


def _listed(people: list[str], separator: str) -> str:
    if people[1:] and people[-1] == "others":
        return separator.join(people[:-1]) + ("等" if EASTERN.fullmatch(people[-2]) else " et al.")
    return separator.join(people)


def _described(fields: Fields) -> list[nodes.Node]:
    """A work's entry in the list. Any field may be missing."""
    stash = Stash()

    def text(*choices: str) -> str:
        return _typeset(next((fields[name] for name in choices if name in fields), ""), stash)

    def cited(title: str) -> str:
        if not title or EASTERN.search(title):  # Chinese has no italics
            return title
        return stash.hold(nodes.Element("cite", {}, stash.nodes(title)))

    people = names(fields.get("author") or fields.get("editor", ""))
    within = text("journal", "journaltitle", "booktitle")
    title = ": ".join(filter(None, [text("title"), text("subtitle")]))
    number = text("number", "issue")
    details = [cited(within), text("volume") + (number and f"({number})"), text("pages")]
    details += map(text, ("publisher", "school", "institution", "howpublished"))
    details.append(text("year") or re.sub(r"(?<=^\d{4})-.*", "", text("date")))
    sentences = [
        _listed([name.whole for name in people], ", "),
        title if within else cited(title),
        ", ".join(filter(None, details)),
        text("note"),
    ]
    pieces = [
        sentence if stash.as_text(sentence).endswith(tuple(".?!。？！")) else f"{sentence}."
        for sentence in filter(None, sentences)
    ]
    pieces += [stash.hold(_link(address)) for address in _addresses(fields)][:1]
    return stash.nodes(" ".join(pieces))


def _addresses(fields: Fields) -> Iterator[str]:
    """Where the work can be read, the most lasting first."""
    doi, url = (re.sub(r"[\\{}]", "", fields.get(name, "")) for name in ("doi", "url"))
    if doi := re.sub(r"(?i).*doi\.org/|^doi: *", "", doi):
        yield "https://doi.org/" + quote(doi, safe="/():;%")
    if url.startswith(("http://", "https://")):
        yield url
    archive = fields.get("archiveprefix") or fields.get("eprinttype", "arxiv")
    if archive.lower() == "arxiv" and (found := re.search(ARXIV, fields.get("eprint", ""))):
        yield f"https://arxiv.org/abs/{found[0]}"
    if found := re.search(f"arXiv: ?({ARXIV})", fields.get("journal", "")):  # Google Scholar's
        yield f"https://arxiv.org/abs/{found[1]}"


def _typeset(latex: str, stash: Stash) -> str:
    """A field's text, with a token for each formula, link and styled word."""

    def held(found: re.Match[str]) -> str:
        if found["address"]:
            return stash.hold(_link(found["address"].replace("\\", ""), found["text"]))
        with suppress(ReportError):
            tex = found["dollars"] or found["parentheses"]
            for node in parse_markdown(f"\\({tex}\\)").stash.values():
                return stash.hold(node)
        return found[0]

    def styled(found: re.Match[str]) -> str:
        return stash.hold(nodes.Element(found[1], {}, stash.nodes(found[2])))

    return STYLED.sub(styled, DROPPED.sub("", decoded(FORMULA_OR_LINK.sub(held, latex))))


def _link(address: str, text: str | None = None) -> nodes.Element:
    return nodes.Element("a", {"href": address}, [decoded(text) if text else address])
