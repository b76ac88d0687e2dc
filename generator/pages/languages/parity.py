"""The check that a translation has the same sections, exhibits and cited values as its original."""

import re
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from generator.pages.article.sources import Prose
from generator.pages.languages.language import Fault, TranslationError

VALUE_TAG = re.compile(r"<%-?(=.*?|\s*set\s.*?)-?%>", re.DOTALL)
# A string is wording, and may differ. The first group has one that is a key or an argument.
STRING = re.compile(r"""([\[(]\s*(?:"[^"]*"|'[^']*'))|"[^"]*"|'[^']*'""")


class Citation(NamedTuple):
    tag: str  # as written
    line: int


class Section(NamedTuple):
    level: int
    heading: str
    line: int
    exhibits: list[str]
    values: dict[str, Citation]  # by expression


def check_parity(
    original: Prose,
    translation: Prose,
    sections: Callable[[Prose], list[Section]],
    untranslated: Iterable[Fault] = (),
) -> None:
    """Stop with every fault of the translation. `sections` is `sections_of`, or a cache of it."""
    found = _differences(sections(translation), sections(original), original.file.name)
    faults = [(line, f"{message} Make the two files agree.") for line, message in found]
    faults += untranslated
    if faults:
        raise TranslationError(faults, translation.file)


def _differences(ours: list[Section], theirs: list[Section], other: str) -> Iterator[Fault]:
    if [s.level for s in ours] != [s.level for s in theirs]:
        here, there = (" / ".join(s.heading for s in sections[1:]) for sections in (ours, theirs))
        yield 1, f"The sections differ.\n  here: {here}\n  {other}: {there}\n"
        ours, theirs, what = [_merged(ours)], [_merged(theirs)], "This page"
    else:
        what = "This section"
    for mine, model in zip(ours, theirs, strict=True):
        if mine.exhibits != model.exhibits:
            here, there = (", ".join(s.exhibits) or "nothing" for s in (mine, model))
            yield mine.line, f"{what} shows {here}, but {other}:{model.line} shows {there}."
        extra = [cited for key, cited in mine.values.items() if key not in model.values]
        lacking = [cited for key, cited in model.values.items() if key not in mine.values]
        for tag, line in extra:
            yield line, f"{what} cites {tag}, which {other} does not."
        for tag, line in lacking:
            yield extra[-1].line if extra else mine.line, f"{what} lacks {tag} of {other}:{line}."


def _merged(sections: list[Section]) -> Section:
    exhibits = [exhibit for section in sections for exhibit in section.exhibits]
    values = {key: cited for section in sections for key, cited in section.values.items()}
    return Section(0, "", 1, exhibits, values)


def sections_of(prose: Prose) -> list[Section]:
    """From the text with every branch in it, so that the check is the same for any seed."""
    from generator.pages.article.parsing import parse_unfilled
    from generator.pages.article.pictures import picture_targets
    from generator.pages.markup.trees import HEADINGS, words

    document, tags = parse_unfilled(prose)
    sections = [Section(0, "", 1, [], {})]
    for block in document.root:
        if block.tag in HEADINGS:
            level, heading = int(block.tag[1]), document.stash.as_text(words(block))
            line = document.lines.number(document.line(block))
            sections.append(Section(level, f"{'#' * level} {heading}", line, [], {}))
        # A pasted picture's target is all its data, and its start is enough to tell it by.
        sections[-1].exhibits.extend(target[:200] for target in picture_targets(block))
    starts = [section.line for section in sections]
    for line, tag in tags:
        if value_tag := VALUE_TAG.fullmatch(tag):
            key = re.sub(r"\s", "", STRING.sub(r"\1", value_tag[1])).replace("'", '"')
            sections[bisect(starts, line) - 1].values.setdefault(key, Citation(tag, line))
    return sections
