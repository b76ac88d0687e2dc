"""From a page's source to its parsed tree: with the results filled in, or before there are any."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from generator.pages.article.sources import TEMPLATE_TAG, Mark, Prose, template_comment
from generator.pages.languages.language import Language
from generator.pages.markup import Document, Reading
from generator.pages.markup.blocks import CELL_BREAK
from generator.pages.markup.code import change_code, without_comments
from generator.pages.markup.lines import Lines
from generator.pages.markup.nodes import Element, Node
from generator.pages.markup.stash import Stash
from generator.pages.values.scope import Scope
from generator.project.front_matter import line_in, read_front_matter, without_front_matter
from generator.project.languages import ENGLISH
from generator.project.report import Chapter

# What is set aside before Jinja reads the text: a pasted picture, which is long, and a <% that
# opens no tag, as in R's %<%.
LITERAL = re.compile(
    r"data:image/[\w.+-]+;base64,[A-Za-z\d+/=]+"
    r"|<%(?![=#-]|\s*(?:if|elif|else|for|set|end|raw)|(?:[^\n]|\n(?!\n))*?%>)"
)
TAG_OR_NEWLINE = re.compile(rf"{TEMPLATE_TAG.pattern}|\n", re.DOTALL)
MAX_QUOTED = 600  # characters of the source, in a fault's mark


class Unfilled(NamedTuple):
    document: Document
    tags: list[tuple[int, str]]  # each one's line, and the tag as written


def parse(prose: Prose, scope: Scope, language: Language, chapter: Chapter) -> Document:
    stash = _stash_of_marks(prose, language)
    text = _page_template(prose, chapter, stash)
    prose = replace(prose, text=language.simplify_tags(text))
    text = _substituted(prose, scope, language, stash) if "<%" in text else text
    return Document(Lines(prose, text), stash, language, bool(chapter.bibliography))


def compile_ahead(prose: Prose, language: Language, chapter: Chapter) -> None:
    """The slow part of `parse` that needs no results. Any fault is left for `parse` to report."""
    with suppress(Exception):
        text = _page_template(prose, chapter, _stash_of_marks(prose, language))
        if "<%" in text:
            from generator.pages.values.substitution import compiled

            compiled(language.simplify_tags(text))


def parse_unfilled(prose: Prose, reads: Reading = "outline") -> Unfilled:
    """The tree with every branch of the template in it, and each cited value as its tag."""
    stash, tags = Stash(), []
    text = _template(without_front_matter(prose.text), prose, stash)
    line = 0  # in the source, from 0
    origins = [0]  # the source's line for each of the unfilled text's

    def replaced(found: re.Match[str]) -> str:
        nonlocal line
        tag, start = found[0], line
        line += tag.count("\n")
        if tag == "\n":
            origins.append(line)
            return tag
        tags.append((start + 1, tag))
        if tag.startswith(("<%=", "<%-=")):
            return stash.hold(tag)
        # Within a word or an address, a statement leaves it unknown. Elsewhere it leaves nothing.
        sides = text[found.start() - 1 : found.start()] + text[found.end() : found.end() + 1]
        return stash.hold("<% %>") if re.fullmatch(r"[^\s>][^\s<]", sides) else ""

    unfilled = TAG_OR_NEWLINE.sub(replaced, text)
    lines = Lines(prose, unfilled, dict(enumerate(origins)))
    with prose.located():
        document = Document(lines, stash, Language(ENGLISH), reads=reads)
    return Unfilled(document, tags)


def given_title(prose: Prose, scope: Scope, language: Language, chapter: Chapter) -> list[Node]:
    """The front matter's title, which is plain text but for the values that it cites."""
    title = chapter.title
    if not title or ("<%" in title and prose.marks):  # a mark may have replaced a tag
        title = read_front_matter(prose.text, prose.file).get("title", title)
    if not isinstance(title, str):
        return []
    stash = _stash_of_marks(prose, language)
    if "<%" in title:
        above = "\n" * ((line_in(prose.text, "title") or 1) - 1)  # so that an error has its line
        template = above + language.simplify_tags(_literal(title, stash))
        title = _substituted(replace(prose, text=template), scope, language, stash).strip()
    return stash.nodes(language.simplify(title))


def with_cell_breaks(text: str, prose: Prose) -> str:
    """With a CELL_BREAK on the empty line above each cell but the first."""
    lines = text.split("\n")
    for origin in prose.origins[1:]:
        lines[origin.line - 2] = lines[origin.line - 2] or CELL_BREAK
    return "\n".join(lines)


def mark_node(mark: Mark, language: Language) -> Element:
    """It gives only the cause. The advice may list the author's files and variables."""
    cause = re.split(r"(?<=\.)\s", mark.message)[0]
    source = " ".join((mark.source or "").split())
    quoted = Element("code", {}, [f"{source[:MAX_QUOTED]}…" if source[MAX_QUOTED:] else source])
    label = Element("strong", {}, [language.say("Error!")])
    parts: list[Node] = [label, " ", quoted, " ", cause] if source else [label, " ", cause]
    return Element("span", {"class": "fault"}, parts)


def _stash_of_marks(prose: Prose, language: Language) -> Stash:
    stash = Stash()
    for mark in prose.marks:
        stash.hold(mark_node(mark, language))
    return stash


def _page_template(prose: Prose, chapter: Chapter, stash: Stash) -> str:
    text = _template(_with_opening(prose), prose, stash)
    has_no_results = chapter.document and not chapter.has_code  # so a tag in code is an example
    if has_no_results and "<%" in text and not re.search(r"<%-?\s*raw", text):
        return change_code(text, lambda code: code.replace("<%", stash.hold("<%")))
    return text


def _template(text: str, prose: Prose, stash: Stash) -> str:
    """The text as Jinja should see it. Every line keeps its number."""

    def gap(comment: str) -> str:
        return template_comment(comment) if "\n" in comment else ""

    return _literal(without_comments(with_cell_breaks(text, prose), gap), stash)


def _literal(text: str, stash: Stash) -> str:
    return LITERAL.sub(lambda found: stash.hold(found[0]), text)


def _substituted(prose: Prose, scope: Scope, language: Language, stash: Stash) -> str:
    """Most notebooks cite nothing, and never load the sandbox."""
    from generator.pages.values.substitution import substitute

    return substitute(prose, scope, language, stash)


def _with_opening(prose: Prose) -> str:
    """The text, with any subtitle and abstract on the lines that its front matter leaves empty."""
    matter, opening = read_front_matter(prose.text, prose.file), ""
    for key, mark in (("subtitle", ""), ("abstract", "> ")):
        if value := str(matter.get(key) or "").strip():
            opening += mark + re.sub(r"\n\s*\n", "<br>", value).replace("\n", " ") + "\n\n"
    return opening + without_front_matter(prose.text).removeprefix("\n" * opening.count("\n"))
