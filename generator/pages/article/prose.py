"""From a Markdown source to an article: cite results, parse, then place headings and exhibits."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from markupsafe import Markup, escape

from generator.errors import ReportError
from generator.pages.article.addresses import Addresses
from generator.pages.article.footnotes import take_footnotes
from generator.pages.article.headings import Outline
from generator.pages.article.model import Article, Part
from generator.pages.article.pictures import Pictures
from generator.pages.article.references import add_references
from generator.pages.article.sources import Prose
from generator.pages.exhibits.catalogue import Exhibits
from generator.pages.languages.language import Language, TranslationError
from generator.pages.markup import Document
from generator.pages.markup.code import in_code, without_comments
from generator.pages.markup.lines import Lines
from generator.pages.markup.stash import Stash
from generator.pages.markup.trees import HEADINGS, make, refill, words
from generator.pages.values.scope import Scope
from generator.pages.values.substitution import cite
from generator.project.front_matter import read_front_matter, without_front_matter
from generator.project.report import Chapter

# What is set aside before Jinja reads the text: a pasted picture, which is long, and a <% that
# opens no tag, as in R's %<%.
LITERAL = re.compile(
    r"data:image/[\w.+-]+;base64,[A-Za-z\d+/=]+"
    r"|<%(?![=#-]|\s*(?:if|elif|else|for|set|end|raw)|(?:[^\n]|\n(?!\n))*?%>)"
)


def write_article(
    prose: Prose, values: Scope, exhibits: Exhibits, anchors: Sequence[str]
) -> Article:
    """`anchors` are the original's, which a translation takes over in order."""
    chapter, language = exhibits.chapter, exhibits.language
    set_title = chapter.title or _title_in_front_matter(prose)
    document = _parsed(prose, values, language, chapter)
    footnotes = take_footnotes(document)
    if footnotes is not None:
        document.root.append(footnotes)
    if chapter.bibliography:
        add_references(document, chapter.bibliography, exhibits.attachments.read)
    if footnotes is not None:  # the references were numbered with them, and go before them
        document.root.remove(footnotes)
        document.root.append(footnotes)

    outline = Outline(document, anchors, set_title)
    title = make("h1") if outline.title is None else outline.title
    document.localise(title)
    pictures = Pictures(document, exhibits, title)
    addresses = Addresses(document, outline, pictures, exhibits, list(values["chapters"]))
    for link in [*title.iter("a"), *document.root.iter("a")]:
        addresses.resolve(link)
    headings = outline.finish()
    parts = list(_parts(document, pictures))
    for error in addresses.unshown:
        raise error
    document.note_untranslated(0)
    if faults := [(line, fault) for fault, line in document.untranslated.items()]:
        raise TranslationError(faults, prose.file)

    own_title = escape(language.localise(set_title)) or document.inner_html(title)
    return Article(
        title=own_title or escape(prose.title),
        summary=_summary(document, pictures),
        parts=parts,
        headings=headings,
        links=addresses.links,
        files=exhibits.files,
        scripts=exhibits.scripts,
        notices=sorted(set(document.lines.notices)),
        anchors=[*outline.targets, *(placed.anchor for placed in pictures.placed.values())],
        has_title=bool(own_title),
    )


def _parsed(prose: Prose, values: Scope, language: Language, chapter: Chapter) -> Document:
    def gap(comment: str) -> str:
        """Later lines must keep their numbers, and a paragraph must stay whole."""
        return "<%#" + "\n" * comment.count("\n") + "%>" if "\n" in comment else ""

    stash = Stash()
    text = without_comments(_body(prose), gap)
    text = LITERAL.sub(lambda found: stash.keep(found[0], escape(found[0])), text)
    has_no_results = chapter.document and not chapter.has_code
    if has_no_results and "<%" in text and not re.search(r"<%-?\s*raw", text):
        text = in_code(text, lambda code: code.replace("<%", stash.keep("<%", "&lt;%")))
    prose = replace(prose, text=language.localise_tags(text))
    text = _cited(prose, values, language, stash) if "<%" in text else text
    return Document(text, Lines(prose, text), stash, language, bool(chapter.bibliography))


def _cited(prose: Prose, values: Scope, language: Language, stash: Stash) -> str:
    try:
        return cite(prose, values, language, stash)
    except ReportError as error:
        if not error.message.startswith("Bad template tag"):
            raise
        advice = "To show <% as it is, put the text between <% raw %> and <% endraw %>."
        message = f"{error.message.rstrip('.')}. {advice}"
        raise ReportError(message, error.file, error.line) from error.__cause__


def _body(prose: Prose) -> str:
    """The text, with any subtitle and abstract on the lines that its front matter leaves empty."""
    matter, opening = read_front_matter(prose.text, prose.file), ""
    for key, mark in (("subtitle", ""), ("abstract", "> ")):
        if value := str(matter.get(key) or "").strip():
            opening += mark + re.sub(r"\n\s*\n", "<br>", value).replace("\n", " ") + "\n\n"
    return opening + without_front_matter(prose.text).removeprefix("\n" * opening.count("\n"))


def _title_in_front_matter(prose: Prose) -> str:
    title = read_front_matter(prose.text, prose.file).get("title")
    return title if isinstance(title, str) else ""


def _parts(document: Document, pictures: Pictures) -> Iterator[Part]:
    """The text, divided before each heading and after each exhibit."""
    texts: list[Markup] = []
    for block in document.root:
        if block in pictures.placed:
            yield Part(Markup("\n").join(texts), pictures.make(block))
            texts = []
            continue
        if block.tag in HEADINGS:
            yield Part(Markup("\n").join(texts))
            texts = []
        for caption in [inner for inner in block.iter("p") if inner in pictures.placed]:
            token = document.stash.keep("", pictures.nested(caption))
            refill(caption, [token]).tag = "div"
        texts.append(document.html(block))
    yield Part(Markup("\n").join(texts))


def _summary(document: Document, pictures: Pictures) -> Markup:
    """The opening paragraph. Other pages repeat it, so it loses its pictures, notes and ids."""
    for block in document.root[:1]:
        if block.tag == "p" and block not in pictures.placed and words(block):
            markup = document.inner_html(block)
            extras = r'<img [^>]*>|<sup [^>]*class="footnote-mark">.*?</sup>| id="[^"]*"'
            return Markup(re.sub(extras, "", markup))
    return Markup()
