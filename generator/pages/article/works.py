"""How a page names and describes each work that it cites."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from generator.errors import ReportError
from generator.pages.article.bibtex import EASTERN, Bibliography, Fields, Name, decoded, names
from generator.pages.article.model import Work, Works
from generator.pages.markup import nodes, parse_markdown
from generator.pages.markup.stash import Stash

FORMULA_OR_LINK = re.compile(
    r"(?<!\\)\$(?P<dollars>[^$]+)\$|\\\((?P<parentheses>.+?)\\\)"
    r"|\\(?:url|href)\{(?P<address>https?://[^}]*)\}(?:\{(?P<text>[^{}]*)\})?"
)
# Crossref's titles hold HTML. These tags are kept, and its others are dropped.
STYLED = re.compile(r"<(i|em|b|sub|sup)>(.*?)</\1>")
DROPPED = re.compile(r"</?(?:scp|sc|tt|span|italic|mml:\w+)\b[^>]*>")
ARXIV = r"(\d{4}\.\d{4,5}|[a-z-]+(?:\.[A-Z]{2})?/\d{7})(v\d+)?"


def read_works(file: Path, keys: Iterable[str]) -> Works:
    """Those of the keys that the file has."""
    bibliography, cited = Bibliography(file), {}
    for key in keys:
        if key in bibliography:
            fields = bibliography.fields(key)
            cited[key.lower()] = Work(_in_a_sentence(fields), _described(fields))
    return Works(cited, bibliography.keys)


def _in_a_sentence(fields: Fields) -> str:
    """Who a bare @key stands for, as in "Cover & Hart [1] show"."""
    families = [name.family for name in _people(fields)]
    if len(families) > 2:
        families = [families[0], "others"]
    separator = "、" if EASTERN.fullmatch("".join(families)) else " & "
    return f"{_listed(families, separator)}\xa0" if families else ""


def _people(fields: Fields) -> list[Name]:
    return names(fields.get("author") or fields.get("editor", ""))


def _listed(people: list[str], separator: str) -> str:
    if people[1:] and people[-1] == "others":
        return separator.join(people[:-1]) + ("等" if EASTERN.fullmatch(people[-2]) else " et al.")
    return separator.join(people)


def _described(fields: Fields) -> list[nodes.Node]:
    """A work's entry in the list. Any field may be missing."""
    stash = Stash()

    def text(*choices: str) -> str:
        return _typeset(next((fields[name] for name in choices if name in fields), ""), stash)

    def italic(title: str) -> str:
        if not title or EASTERN.search(title):  # Chinese has no italics
            return title
        return stash.hold(nodes.Element("cite", {}, stash.nodes(title)))

    within = text("journal", "journaltitle", "booktitle")
    title = ": ".join(filter(None, [text("title"), text("subtitle")]))
    number = text("number", "issue")
    details = [italic(within), text("volume") + (number and f"({number})"), text("pages")]
    details += map(text, ("publisher", "school", "institution", "howpublished"))
    details.append(text("year") or re.sub(r"(?<=^\d{4})-.*", "", text("date")))
    sentences = [
        _listed([name.whole for name in _people(fields)], ", "),
        title if within else italic(title),
        ", ".join(filter(None, details)),
        text("note"),
    ]
    pieces = [
        sentence if stash.as_text(sentence).endswith(tuple(".?!。？！")) else f"{sentence}."
        for sentence in filter(None, sentences)
    ]
    if address := next(_addresses(fields), ""):
        pieces.append(stash.hold(_link(address)))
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
            if formulas := list(parse_markdown(rf"\({tex}\)").stash.values()):
                return stash.hold(formulas[0])
        return found[0]

    def styled(found: re.Match[str]) -> str:
        return stash.hold(nodes.Element(found[1], {}, stash.nodes(found[2])))

    return STYLED.sub(styled, DROPPED.sub("", decoded(FORMULA_OR_LINK.sub(held, latex))))


def _link(address: str, text: str | None = None) -> nodes.Element:
    return nodes.Element("a", {"href": address}, [decoded(text) if text else address])
