"""What a page's prose tells before any code has run: its explorers, its files and its language.

The parser is slow to load, so it is imported only when a text needs it.
"""

import os
import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from urllib.parse import unquote

from generator.errors import ReportError
from generator.pages.article.sources import Prose
from generator.project.front_matter import read_front_matter
from generator.project.languages import ENGLISH, SIMPLIFIED, TRADITIONAL


def explored_figures(
    texts: Mapping[str, Mapping[str, Prose]], slugs: Collection[str]
) -> dict[str, set[str]]:
    """The figures that sliders must draw, by chapter. "*" is one that only the run will name.

    `slugs` are the chapters that have sliders. With none, no text is parsed.
    """
    found: dict[str, set[str]] = {slug: set() for slug in slugs}
    if not found:
        return {}
    for page, translations in texts.items():
        for prose in set(translations.values()):
            for target in _explorers(prose):
                kind, _, path = target.partition(":")
                slug, _, name = path.rpartition("/")
                is_anywhere = "<%" in kind or "<%" in slug
                for each in found:
                    if is_anywhere or each == (slug or page):
                        found[each].add("*" if "<%" in target else name)
    return {slug: names for slug, names in found.items() if names}


def _explorers(prose: Prose) -> list[str]:
    """The targets that are explorers, or may be once the tags in them are filled in."""
    if "explorer:" not in prose.text:
        return []
    try:
        targets = list(_targets(prose))
    except ReportError:
        return ["explorer:<%"]  # any of the page's own. Writing it will report the fault.
    return [t for t in targets if t.startswith("explorer:") or "<%" in t.partition(":")[0]]


def linked_files(prose: Prose) -> set[str]:
    """Whatever the text shows or links to, by its path. Only some of it will be files."""
    paths = {target.replace("\\", "/") for target in _targets(prose) if ":" not in target}
    paths |= {re.split("[?#]", path)[0] for path in paths}
    return {os.path.normpath(each) for path in paths if path for each in (path, unquote(path))}


def language_of(text: str) -> str:
    """A Chinese report often has English terms and headings, and an English one a Chinese name."""
    if not _chinese(text):
        return ENGLISH
    from generator.pages.article.parsing import parse_unfilled

    matter = " ".join(map(str, read_front_matter(text, Path()).values()))
    document = parse_unfilled(Prose(Path(), text), reads="words").document
    words = f"{matter} {document.running_text()}"
    chinese = _chinese(words)
    if 4 * len(chinese) <= len(re.findall("[A-Za-z]{2,}", words)):
        return ENGLISH
    # Each old encoding holds only the characters of its own script.
    traditional, simplified = (len(chinese.encode(name, "ignore")) for name in ("big5", "gb2312"))
    return SIMPLIFIED if simplified > traditional else TRADITIONAL


def _chinese(text: str) -> str:
    """Its Chinese characters. A pattern with their range would take a millisecond to compile."""
    return "".join(c for c in re.sub(r"[\0-\x7f]+", "", text) if "\u3400" <= c <= "\u9fff")


def _targets(prose: Prose) -> Iterator[str]:
    """Where the pictures and links lead. A part that depends on the results holds a <% tag."""
    from generator.pages.article.parsing import parse_unfilled
    from generator.pages.article.pictures import picture_targets

    root = parse_unfilled(prose).document.root
    yield from picture_targets(root)
    yield from (link.get("data-href", "").strip() for link in root.iter("a"))
