"""[@key] as a numbered citation, and the list of the works cited, from a BibTeX file."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from markupsafe import escape

from generator.errors import ReportError, suggest
from generator.pages.article.attachments import Reader
from generator.pages.markup import Document, render_markdown
from generator.pages.markup.trees import HEADINGS, Node, make, refill, words
from generator.project.settings import read_text

CITATION = re.compile(r"(?s)\s*(?P<before>.*?)-?@(?P<key>\w(?:[\w:./+-]*\w)?)(?P<after>.*?)\s*")
LIST_HEADING = re.compile(
    r"[\W\d]*(references?|bibliography|works cited|[參参]考(文[獻献]|資料|资料))\W*", re.IGNORECASE
)


def add_references(document: Document, bibliography: Path, read: Reader) -> None:
    """Number the citations, and list the works under the last heading or a new one."""
    citations = document.root.findall(".//a[@data-cites]")
    if not citations:
        return
    entries = _read_entries(bibliography, read)
    numbers: dict[str, int] = {}
    for citation in citations:
        nodes: list[Node] = []
        pieces = re.split("[;；]", citation.attrib.pop("data-cites"))
        comma = ", " if all(re.fullmatch(r"\s*@\S+\s*", piece) for piece in pieces) else "; "
        for piece in pieces:
            if not (found := CITATION.fullmatch(piece)):
                nodes += [comma, piece.strip()]
                continue
            if (key := found["key"]) not in entries:
                message = f"{bibliography.name} has no entry '{key}'. {suggest(key, entries)}"
                raise document.lines.error(message, document.line(citation), f"@{key}")
            number = numbers.setdefault(key.lower(), len(numbers) + 1)
            link = make("a", str(number), href=f"#ref.{number}")
            nodes += [comma, found["before"], link, found["after"]]
        citation.tag, citation.attrib = "span", {"class": "citation"}
        refill(citation, ["[", *nodes[1:], "]"])
    last = [block for block in document.root if block.tag in HEADINGS][-1:]
    if not (last and LIST_HEADING.fullmatch(words(last[0]))):
        level = "h1" if len(document.root.findall("h1")) > 1 else "h2"
        name = document.language.say("References")
        document.root.append(make(level, document.stash.hold(name), id="references"))
    items = (
        make("li", document.stash.keep("", " ".join(_described(entries[key]))), id=f"ref.{number}")
        for key, number in numbers.items()
    )
    document.root.append(make("ol", *items, class_="references"))


def _read_entries(file: Path, read: Reader) -> Any:
    from pybtex.database.input.bibtex import Parser
    from pybtex.exceptions import PybtexError

    if read(file) is None:
        raise ReportError("There is no such file. Correct the setting 'bibliography'.", file)
    try:
        return Parser().parse_string(read_text(file)).entries
    except PybtexError as error:
        message = f"Bad BibTeX: {error}. Check that entry's key, commas and braces."
        raise ReportError(message, file, getattr(error, "lineno", None)) from error


def _described(entry: Any) -> Iterator[str]:
    """The HTML sentences of a reference. Any field may be missing."""
    fields = {name.lower(): value for name, value in entry.fields.items()}
    people = entry.persons.get("author") or entry.persons.get("editor") or []
    names = [
        " ".join([*p.first_names, *p.middle_names, *p.prelast_names, *p.last_names]) for p in people
    ]
    places = ("journal", "journaltitle", "booktitle")
    within = next((_html(fields[name]) for name in places if name in fields), "")
    title = _html(fields.get("title", ""))
    volume = fields.get("volume", "") + (f"({fields['number']})" if "number" in fields else "")
    makers = ("publisher", "school", "institution", "howpublished")
    details = [volume, fields.get("pages", ""), *(fields.get(name, "") for name in makers)]
    details.append(fields.get("year") or fields.get("date", ""))
    sentences = [
        _html(", ".join(names).replace(", others", " et al.")),
        title if within or not title else f"<cite>{title}</cite>",
        ", ".join(filter(None, [within and f"<cite>{within}</cite>", *map(_html, details)])),
        _html(fields.get("note", "")),
    ]
    for sentence in filter(None, sentences):
        yield sentence if sentence[-1] in ".?!。" else f"{sentence}."
    doi = fields.get("doi", "").rpartition("doi.org/")[2]
    address = (f"https://doi.org/{doi}" if doi else fields.get("url", "")).replace("\\", "")
    if address.startswith(("http://", "https://")):
        yield _link(address)


def _html(latex: str) -> str:
    """A field's accents, formulas and addresses."""
    from pybtex.richtext import Text

    pieces = re.split(r"((?<!\\)\$[^$]+\$|\\url\{https?://[^}]*\})", latex)
    for index, piece in enumerate(pieces):
        if index % 2 == 0:
            text = str(Text.from_latex(re.sub(r"(?<!\\)%", r"\\%", f"{{{piece}}}")))
            pieces[index] = escape(re.sub(r"\\[A-Za-z]+ ?|[{}]", "", text))
        elif piece.startswith("$"):
            pieces[index] = re.sub("</?p>", "", render_markdown(piece)).strip()
        else:
            pieces[index] = _link(piece[5:-1])
    return "".join(pieces)


def _link(address: str) -> str:
    return f'<a href="{escape(address)}">{escape(address)}</a>'
