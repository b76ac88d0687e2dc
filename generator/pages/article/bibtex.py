"""A .bib file as people export it. Only a cited entry is read, so no other can stop the build."""

import html
import re
import unicodedata
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from pybtex.bibtex.utils import split_name_list, split_tex_string
from pybtex.database.input.bibtex import LowLevelParser
from pybtex.exceptions import PybtexError
from pybtex.richtext import Text

from generator.errors import ReportError
from generator.project.settings import read_text

# An entry starts a line or follows another, which leaves out an address in a comment.
ENTRY = re.compile(r"(?:^|(?<=\}))[ \t,]*@(?P<kind>\w+)\s*[{(]\s*(?P<key>[^\s,=}]*)", re.MULTILINE)
ACCENTS = dict(
    zip(
        "`'^~=u.\"rHvdckb",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327\u0328\u0331",
        strict=True,
    )
)
ACCENTED = re.compile(
    r"""\\([`'^~=."]|[urHvdckb](?![A-Za-z]))\s*(\{)?\s*(?:\\([ij])\b\s*|(\w))(?(2)\s*\})"""
)
# What latexcodec lacks of the commands that Zotero and Crossref write.
SYMBOLS = {
    "textasciicircum": "^",
    "textasciitilde": "~",
    "textbackslash": "\\",
    "textbar": "|",
    "textbraceleft": "{",
    "textbraceright": "}",
    "textdollar": "$",
    "textgreater": ">",
    "textless": "<",
    "textquotedbl": '"',
    "textquotedblleft": "“",
    "textquotedblright": "”",
    "textquoteleft": "‘",
    "textquoteright": "’",
    "textquotesingle": "'",
    "textunderscore": "_",
    **dict.fromkeys(["bf", "em", "it", "itshape", "relax", "rm", "sc", "sl", "tt"], ""),
}
LIGATURES = {"---": "—", "--": "–", "``": "“", "''": "”", "~": "\xa0", "{": "", "}": ""}
SPACING = {"-": "", "/": "", "\\": " ", ",": " "}  # after a backslash
MARKUP = re.compile(r"\\([A-Za-z]+) ?|\\(.)|" + "|".join(map(re.escape, LIGATURES)))
SUFFIX = re.compile(r"[JS]r\.?|II|III|IV")
# Chinese, Japanese and Korean names put the family first, with no space.
EASTERN = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff]+")

Fields = dict[str, str]  # by their names in lower case, still in LaTeX


class Name(NamedTuple):
    whole: str
    family: str


class EntryParser(LowLevelParser):  # type: ignore[misc]
    WHITESPACE = re.compile(r"(?:\s|%.*)+")  # as in biber, % starts a comment between fields

    def substitute_macro(self, name: str) -> Any:
        """A word that no @string defines, as in month=june, stands for itself."""
        return self.macros.get(name.lower(), name)


class Bibliography:
    def __init__(self, file: Path) -> None:
        self.file, self._text = file, read_text(file)
        self.keys: list[str] = []
        self._spans: dict[str, list[slice]] = defaultdict(list)  # by key, in lower case
        self._strings: dict[str, str] = {}
        entries = list(ENTRY.finditer(self._text))
        edges = [*(entry.start() for entry in entries), len(self._text)]
        for entry, span in zip(entries, map(slice, edges, edges[1:]), strict=True):
            if entry["kind"].lower() == "string":
                with suppress(ReportError):
                    name, value = self._parse(span)
                    self._strings[name.lower()] = "".join(value)
            elif entry["kind"].lower() not in ("comment", "preamble"):
                self.keys.append(entry["key"])
                self._spans[entry["key"].lower()].append(span)

    def __contains__(self, key: str) -> bool:
        return key.lower() in self._spans

    def fields(self, key: str) -> Fields:
        """The entry's own fields, and those of the volume that it names as its `crossref`."""
        fields = self._own_fields(key)
        parent = fields.get("crossref")
        if parent and parent in self:
            volume = self._own_fields(parent)
            shared = {n: volume[n] for n in ("year", "date", "publisher", "volume") if n in volume}
            return shared | {"booktitle": volume.get("booktitle", volume.get("title", ""))} | fields
        return fields

    def _own_fields(self, key: str) -> Fields:
        first, *others = self._spans[key.lower()]
        fields = self._read(first)
        for span in others:
            if _letters(self._read(span).get("title", "")) != _letters(fields.get("title", "")):
                message = (
                    f"Line {self._line(first)} gives another work the key '{key}'. Rename one."
                )
                raise ReportError(message, self.file, self._line(span))
        return fields

    def _read(self, span: slice) -> Fields:
        """Of a repeated field, the first counts, as in BibTeX."""
        written = reversed(self._parse(span)[1])
        fields = ((name.lower(), " ".join("".join(parts).split())) for name, parts in written)
        return {name: value for name, value in fields if value}

    def _parse(self, span: slice) -> Any:
        try:
            return next(iter(EntryParser(self._text[span], macros=dict(self._strings))))[1]
        except PybtexError as error:
            message = f"Bad BibTeX: {error.args[0]}. Check this entry's key, commas and braces."
            line = self._line(span) + (getattr(error, "lineno", None) or 1) - 1
            raise ReportError(message, self.file, line) from error

    def _line(self, span: slice) -> int:
        return self._text.count("\n", 0, span.start) + 1


def decoded(latex: str) -> str:
    """A field's text, without LaTeX's commands or the HTML entities that Crossref leaves in."""

    def accented(found: re.Match[str]) -> str:
        return unicodedata.normalize("NFC", (found[3] or found[4]) + ACCENTS[found[1]])

    text = MARKUP.sub(_unmarked, ACCENTED.sub(accented, latex))
    return re.sub(r"&(?:amp;)*#?\w+;", lambda e: html.unescape(html.unescape(e[0])), text)


def _unmarked(found: re.Match[str]) -> str:
    command, sign = found.groups()
    if sign:
        return SPACING.get(sign, sign)
    if not command:
        return LIGATURES[found[0]]
    if command in SYMBOLS:
        return SYMBOLS[command]
    known = str(Text.from_latex(f"\\{command}"))
    if not known.startswith("\\"):
        return known
    # One with an argument sets its style, as \emph does. One without is a name, as \LaTeX is.
    has_argument = re.match(r"\{[^}]", found.string[found.end() :])
    return "" if has_argument else found[0][1:]


def names(field: str) -> list[Name]:
    return [_name(written) for written in split_name_list(field)] if field else []


def _name(written: str) -> Name:
    pieces = split_tex_string(written, ",")
    if all("=" in piece for piece in pieces):  # biblatex's family=…, given=…
        parts = {n.strip().lower(): v for n, _, v in (piece.partition("=") for piece in pieces)}
        family = f"{parts.get('prefix', '')} {parts.get('family', '')}"
        given, suffix = parts.get("given", ""), parts.get("suffix", "")
    elif len(pieces) == 1:
        return Name(decoded(written), decoded(split_tex_string(written)[-1]))
    elif len(pieces) == 2 or SUFFIX.fullmatch(pieces[-1]):
        family, given, suffix = pieces[0], pieces[1], " ".join(pieces[2:])
    else:
        family, suffix, given = pieces[0], pieces[1], " ".join(pieces[2:])
    family, given, suffix = (decoded(part).strip() for part in (family, given, suffix))
    if EASTERN.fullmatch(family + given):
        return Name(family + given, family + given)
    return Name(" ".join(filter(None, [given, family, suffix])), family)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())
