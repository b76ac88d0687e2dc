"""From a Markdown source to an article: cite results, parse, then place headings and exhibits."""

import pickle
from collections.abc import Iterator, Mapping, Sequence

from markupsafe import Markup

from generator.pages.article.addresses import Addresses
from generator.pages.article.attachments import cells_of
from generator.pages.article.cell_text import add_appendix, add_captions
from generator.pages.article.footnotes import take_footnotes
from generator.pages.article.headings import Outline
from generator.pages.article.model import Article, Part, Tree, exhibit_html
from generator.pages.article.parsing import given_title, mark_node, parse
from generator.pages.article.pictures import Pictures
from generator.pages.article.references import Reuse, add_references
from generator.pages.article.slide_marks import is_slide_mark, mark_slides
from generator.pages.article.sources import Prose
from generator.pages.exhibits.catalogue import Exhibit, Exhibits
from generator.pages.languages.language import TranslationError
from generator.pages.markup import Document
from generator.pages.markup.html_writer import as_html
from generator.pages.markup.nodes import Element, Node, Shown, text_of
from generator.pages.markup.trees import HEADINGS, make
from generator.pages.values.scope import Scope
from generator.project.front_matter import unread_entries


def write_article(
    prose: Prose,
    scope: Scope,
    exhibits: Exhibits,
    anchors: Sequence[str],
    dead_links: Mapping[str, str],
    reuse: Reuse,
) -> Article:
    """`anchors` are the original's, which a translation takes over in order.

    `dead_links` has the fault of each address that is known to lead nowhere.
    """
    chapter, language = exhibits.chapter, exhibits.language
    set_title = given_title(prose, scope, language, chapter)
    document = parse(prose, scope, language, chapter)
    captions = add_captions(document, exhibits) if chapter.scripts else {}
    _add_notes_and_references(document, exhibits, reuse)
    for caption in captions.values():  # they were there only to have their citations numbered
        document.root.remove(caption)

    outline = Outline(document, anchors, "".join(map(text_of, set_title)))
    title = make("h1") if outline.title is None else outline.title
    if prose.origins:
        mark_slides(document, cells_of(chapter.scripts, exhibits.attachments.read))
    document.simplify(title, *captions.values())
    pictures = Pictures(document, exhibits, title)
    if exhibits.settings.code == "appendix":
        add_appendix(document, outline, pictures, exhibits)
    slugs = list(scope["chapters"])
    addresses = Addresses(document, outline, pictures, exhibits, slugs, dead_links)
    addresses.resolve_all(title, document.root, *captions.values())

    for text, caption in captions.items():
        exhibits.cells.finished_captions[text] = as_html(document.finished(caption)).strip()
    headings = outline.finish()
    made = pictures.finish()
    if addresses.unshown:
        raise addresses.unshown[0]
    _require_translations(document, prose)

    own_title = set_title or document.finished(title)
    general = [mark for mark in prose.marks if mark.source is None]
    blocks: list[Node] = [Element("p", {}, [mark_node(mark, language)]) for mark in general]
    blocks += document.finished(document.root)
    faults = {(mark.line, mark.message) for mark in prose.marks}
    tree = Tree(own_title or [prose.title], blocks)
    return Article(
        title=as_html(tree.title).strip(),
        summary=_summary(tree.blocks),
        parts=list(_parts(tree.blocks, made, exhibits)),
        headings=headings,
        links=addresses.links,
        files=exhibits.files,
        scripts=exhibits.scripts,
        notices=sorted({*document.lines.notices, *unread_entries(prose.text, prose.file)}),
        faults=sorted(faults, key=lambda fault: (fault[0] or 0, fault[1])),
        anchors=[*outline.targets, *made, *(anchor for anchor, _ in exhibits.labels.values())],
        has_title=bool(own_title),
        exhibits=made,
        packed_tree=pickle.dumps(tree),
    )


def _add_notes_and_references(document: Document, exhibits: Exhibits, reuse: Reuse) -> None:
    """The notes end the page. They may cite works, so they are numbered with the text."""
    footnotes = take_footnotes(document)
    if footnotes is not None:
        document.root.append(footnotes)
    if file := exhibits.chapter.bibliography:
        add_references(document, file, exhibits.attachments.read, reuse)
    if footnotes is not None:  # they move below the list of works
        document.root.remove(footnotes)
        document.root.append(footnotes)


def _require_translations(document: Document, prose: Prose) -> None:
    document.note_untranslated(0)
    marked = {mark.message for mark in prose.marks}
    faults = [(line, fault) for fault, line in document.untranslated.items() if fault not in marked]
    if faults:
        raise TranslationError(faults, prose.file)


def _parts(blocks: list[Node], made: dict[str, Exhibit], exhibits: Exhibits) -> Iterator[Part]:
    """The HTML, divided before each heading and after each exhibit."""

    def nested(shown: Shown) -> str:
        """An exhibit within a list, a quote or a folded block, where the text can't be divided."""
        return exhibit_html(made[shown.anchor], exhibits.templates)

    texts: list[Markup] = []
    for block in blocks:
        if isinstance(block, Shown):
            yield Part(Markup("\n").join(texts), made[block.anchor])
            texts = []
            continue
        if isinstance(block, Element) and block.tag in HEADINGS:
            yield Part(Markup("\n").join(texts))
            texts = []
        texts.append(as_html([block], nested))
    yield Part(Markup("\n").join(texts))


def _summary(blocks: list[Node]) -> Markup:
    """The opening paragraph, if it has words."""
    match [block for block in blocks if not is_slide_mark(block)]:
        case [Element("p") as opening, *_] if text_of(opening).strip():
            return as_html(list(_repeatable(opening.children))).strip()
    return Markup()


def _repeatable(nodes: list[Node]) -> Iterator[Node]:
    """Without the pictures, notes and ids, which other pages can't repeat."""
    for node in nodes:
        if not isinstance(node, Element):
            yield node
        elif node.tag != "img" and node.attributes.get("class") != "footnote-mark":
            attributes = {name: v for name, v in node.attributes.items() if name != "id"}
            yield Element(node.tag, attributes, list(_repeatable(node.children)))
