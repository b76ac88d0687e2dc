"""A report's languages, and their words."""

import functools
import html
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from markupsafe import Markup

from generator.errors import ReportError, nearby
from generator.pages.languages.simplified import simplify, simplify_tags
from generator.params import Settings
from generator.project.languages import ENGLISH, SIMPLIFIED, TRADITIONAL, source_of
from generator.project.report import Chapter, ReportSettings, Translated
from generator.project.settings import convert, line_of, parse_toml, read_text, read_toml
from generator.text import fits, say, translated

NAMES = {ENGLISH: "English", TRADITIONAL: "繁體中文", SIMPLIFIED: "简体中文"}


Fault = tuple[int, str]  # its line, and what is wrong


class TranslationError(ReportError):
    """All that is wrong with one page's translation, so that one round of edits mends it."""

    def __init__(self, faults: list[Fault], file: Path) -> None:
        self.faults = sorted(faults, key=lambda fault: fault[0])
        (first_line, first), *rest = self.faults
        others = "".join(f"\n{nearby(file)}:{line}: {message}" for line, message in rest)
        super().__init__(first + others, file, first_line)


class Glossary(Settings, frozen=True):
    terms: dict[str, tuple[str, str]] = {}  # noqa: RUF012 (English: Taiwan's, the mainland's)
    usage: dict[str, str] = {}  # noqa: RUF012 (Taiwan's: the mainland's)


@dataclass(frozen=True)
class Language:
    """A report's words in one language.

    - `translate` replaces what `text.say` and `text.named` marked, from `words` and from `names`.
    - `simplify` converts prose, if this is Simplified Chinese derived from Traditional.
    """

    code: str
    words: dict[str, str] = field(default_factory=dict, repr=False)
    usage: dict[str, str] | None = None  # Taiwan's words to the mainland's, for zh-Hans
    derived: bool = False  # whether its prose is converted from Traditional Chinese
    names: dict[str, str] = field(default_factory=dict, repr=False)  # the chapter's own list
    # Labels that lack a translation. Without this list, the first of them is an error.
    missing: list[str] | None = field(default=None, repr=False, compare=False)
    _simplified_words: dict[str, str] = field(default_factory=dict, init=False, repr=False)

    @property
    def name(self) -> str:
        return NAMES[self.code]

    @property
    def source(self) -> str:
        """The language whose files it reads."""
        return TRADITIONAL if self.derived else self.code

    def simplify(self, text: str) -> str:
        return simplify(text, self.usage or {}) if self.derived else text

    def simplify_tags(self, text: str) -> str:
        return simplify_tags(text, self.usage or {}) if self.derived else text

    def pick(self, text: Translated) -> str:
        """This language's version of a setting, such as the title."""
        if not isinstance(text, dict):
            return str(text)
        return text.get(self.code) or self.simplify(text[self.source])

    def with_words_of(self, chapter: Chapter) -> "Language":
        """Derived words are converted, unless the chapter's zh-Hans.toml gives them as written."""

        def read(code: str) -> dict[str, str]:
            file = chapter.folder / f"{code}.toml"
            return _read_words([file]) if file.exists() else {}

        source, own = read(self.source), read(self.code)
        names = {name: self.simplify(word) for name, word in source.items()} | own
        language = replace(self, words=self.words | source | own, names=names, missing=[])
        language._simplified_words.update(own)
        return language

    def _translate_label(self, english: str) -> str:
        if self.code == ENGLISH:
            return self.names.get(english, english)
        if english not in self.words:
            advice = f'Add a line to {self.source}.toml in the chapter\'s folder: "{english}" = "…"'
            fault = f"The label '{english}' has no {self.source} translation. {advice}"
            if self.missing is None:
                raise ReportError(fault)
            self.missing.append(fault)
            return english
        if self.usage and english not in self._simplified_words:
            self._simplified_words[english] = simplify(self.words[english], self.usage)
        return self._simplified_words.get(english, self.words[english])

    def take_missing(self) -> list[str]:
        """The faults of the labels that have lacked a translation since the last call."""
        faults = list(self.missing or [])
        if self.missing:
            self.missing.clear()
        return faults

    def translate_name(self, name: str) -> str:
        """The author's own word, which stays as written unless the chapter's list has it."""
        return self.names.get(name, name)

    def say(self, english: str, *values: float | str) -> str:
        """Mark and translate in one step. Templates call it `t`."""
        return self.translate(say(english, *values))

    def translate(self, text: str) -> str:
        return translated(text, self._translate_label, self.translate_name)

    def translate_html(self, markup: str) -> Markup:
        """Translate the labels in HTML or SVG, where they and their values are already escaped."""

        def escaped(lookup: Callable[[str], str]) -> Callable[[str], str]:
            def replaced(words: str) -> str:
                plain = html.unescape(words)
                found = lookup(plain)
                return words if found == plain else html.escape(found)  # keeps a typeset power

            return replaced

        label, name = escaped(self._translate_label), escaped(self.translate_name)
        return Markup(translated(str(markup), label, name))

    def listed(self, items: list[str]) -> str:
        if len(items) < 2:
            return "".join(items)
        comma = ", " if self.code == ENGLISH else "、"
        joined = self.say("{} and {}", comma.join(items[:-1]), items[-1])
        if self.code == ENGLISH:
            return joined
        # Chinese sets a space only beside Latin letters and digits.
        return re.sub(r"(?<=[\u3400-\u9fff）]) (?=和 )|(?<=和) (?=[\u3400-\u9fff])", "", joined)


def load_languages(
    settings: ReportSettings, templates: Mapping[str, Path], glossary: Glossary
) -> list[Language]:
    word_lists = [f for name, f in templates.items() if name.startswith(f"words/{TRADITIONAL}/")]

    def load(code: str) -> Language:
        if code == ENGLISH:
            return Language(code)
        if code == TRADITIONAL:
            return Language(code, _read_words(word_lists))
        usage = read_glossary(templates["words/glossary.toml"]).usage
        usage = (
            usage
            | dict(glossary.terms.values())
            | glossary.usage
            | _author_spellings(settings.author)
        )
        is_derived = source_of(code, settings.languages) != code
        return Language(code, _read_words(word_lists), usage, is_derived)

    return [load(code) for code in settings.languages]


def _author_spellings(author: Translated) -> dict[str, str]:
    """People spell their own names: OpenCC would take the 乾 of 王乾 for "dry", and write 干."""
    spellings = author if isinstance(author, dict) else {TRADITIONAL: author}
    written = spellings.get(TRADITIONAL, "")
    if written and SIMPLIFIED in spellings:
        return {written: spellings[SIMPLIFIED]}
    names = [written, *re.split("[、，,/]", written)]
    return {name.strip(): name.strip() for name in names if not name.isascii() and name.strip()}


def read_glossary(file: Path | None) -> Glossary:
    return convert(read_toml(file), Glossary, file=file) if file and file.exists() else Glossary()


def _read_words(files: Iterable[Path]) -> dict[str, str]:
    words: dict[str, str] = {}
    for file in files:
        words |= _parse_words(read_text(file), file)
    return words


@functools.lru_cache(256)  # every file of a batch asks for the same lists
def _parse_words(text: str, file: Path) -> dict[str, str]:
    words = parse_toml(text, file)
    for english, word in words.items():
        gaps = english.count("{}")
        if not isinstance(word, str) or (gaps and not fits(word, gaps)):
            advice = "Give a text in quotes, with a {} only for each one in the English."
            message = f"Bad translation of '{english}'. {advice}"
            raise ReportError(message, file, line_of([english], file))
    return words
