"""One Word document: its title, its contents if it has chapters, and its articles."""

import io
import re
from collections.abc import Mapping
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from generator.pages.fragments import plain_text
from generator.pages.layout.book import Book
from generator.pages.markup.nodes import Element, Node, text_of
from generator.pages.templates import Templates
from generator.pipeline.formats.docx.equations import Equations
from generator.pipeline.formats.docx.exhibits import StillArticle
from generator.pipeline.formats.docx.html_reader import classes_of, elements_in, read_html, words_of
from generator.pipeline.formats.docx.looks import Context
from generator.pipeline.formats.docx.pandoc import (
    FIELD_END,
    NO_ATTRIBUTES,
    Json,
    Pandoc,
    field_start,
    node,
    paragraph,
    raw_block,
    text,
)
from generator.pipeline.formats.docx.pictures import Pictures
from generator.pipeline.formats.docx.plotly import Charts
from generator.pipeline.formats.docx.references import References
from generator.pipeline.formats.docx.styles import Colours, Page, reference_document
from generator.pipeline.formats.docx.writer import PAGE_BREAK, Shared, Writer
from generator.pipeline.formats.export import Export
from generator.project.byline import with_own_byline
from generator.project.report import HOME, Chapter

LIST_NUMBERING = "<w:numPr>(?:<[^<>]*/>)*</w:numPr>"
CELL_STYLE = r'<w:pStyle w:val="(?:TableText|TableSmall|Equation)\w*" />'
# What Pandoc's tree can't say: a pattern in the XML that it writes, and its replacement.
REPLACEMENTS = {
    # Tables are centred.
    r"(<w:tblStyle [^>]*>\s*<w:tblW [^>]*>)(<w:jc [^>]*>)?": r'\1<w:jc w:val="center"/>',
    # A cell's shading, which tables.py left as its first block, joins its properties.
    r"(?:<w:tcPr ?/>|<w:tcPr>((?:<[^<>]*/>)*)</w:tcPr>)(<w:shd [^>]*>)": r"<w:tcPr>\1\2</w:tcPr>",
    # A table in a list would have the list's indent in every cell.
    f"(?:{LIST_NUMBERING})?({CELL_STYLE})(?:{LIST_NUMBERING})?": r"\1",
    # LibreOffice would leave a margin round each picture.
    "<wp:inline>": '<wp:inline distT="0" distB="0" distL="0" distR="0">',
}
# The relationships of the text that its footnotes have no use for.
NOT_FOR_NOTES = rb'<Relationship (?![^>]*relationships/(image|hyperlink)")[^>]*>'

TitleLines = dict[str, list[Json]]  # by Pandoc's names for them, such as "subtitle"


class Document:
    def __init__(
        self,
        export: Export,
        book: Book,
        templates: Templates,
        site: Mapping[str, bytes],
        pandoc: Pandoc,
    ) -> None:
        report = with_own_byline(book.report, export.slug, export.language)
        self._report, self._templates, self._pandoc = report, templates, pandoc
        warn = export.session.notice_once
        language = book.language(export.language)
        chapters = [chapter for chapter in report.chapters if export.slug in (None, chapter.slug)]
        self._chapters = chapters if len(chapters) == 1 else report.pages
        self._articles = {
            chapter.slug: StillArticle(book.articles[language.code][chapter.slug], language, warn)
            for chapter in self._chapters
        }
        blocks = (block for article in self._articles.values() for block in article.blocks)
        boxes = [each for each in elements_in(blocks) if "plotly" in classes_of(each)]
        page = Page.of(report.settings)
        self._shared = Shared(
            page,
            language,
            report.settings.base_url,
            [*self._articles],
            warn,
            Pictures(site, language.code, book.reuse, warn, tallest=0.75 * page.column_height),
            Charts(boxes, site, templates, export.session, book.reuse),
            Equations(pandoc, book.reuse, warn),
            References(),
            Colours(),
        )
        if not report.source:
            for chapter in self._chapters:
                self._articles[chapter.slug].blocks += self._data_files(chapter, book)
        self._context = Context(page.column_width)

    def written(self) -> bytes:
        shared = self._shared
        titles, blocks = self._alone() if len(self._chapters) == 1 else self._whole()
        if shared.page.columns > 1:  # the title stands over all the columns
            section = self._templates.macros("word/parts.xml").section(shared.page, 1)
            blocks.insert(0, raw_block(f"<w:p><w:pPr>{section}</w:pPr></w:p>"))
        shared.references.resolve()
        shared.equations.typeset()

        styles = reference_document(
            self._templates, shared.page, shared.language.code, shared.colours
        )
        lines = self._byline() | titles
        meta = {name: node("MetaInlines", inlines) for name, inlines in lines.items() if inlines}
        files = {"reference.docx": styles, **shared.pictures.files}
        document, warnings = self._pandoc.docx(meta, blocks, files)
        for warning in warnings:
            shared.warn(f"Pandoc warns: {warning.get('pretty') or warning['type']}")
        return _with_replacements(document)

    def _data_files(self, chapter: Chapter, book: Book) -> list[Node]:
        """Where the chapter's datasets are, which its text may speak of."""
        site = {"outputs": book.outputs, "base_url": book.report.settings.base_url}
        macros, say = self._templates.macros("macros.html"), self._shared.language.say
        words = plain_text(macros.datasets(site, chapter, say, on_paper=True))
        return [Element("p", {"class": "note"}, [words])] if words else []

    def _byline(self) -> TitleLines:
        """Pandoc's author is the document's too. The other facts share the line of its date."""
        language = self._shared.language
        line = read_html(self._templates.macros("macros.html").byline(self._report, language))
        facts = [text_of(each) for each in elements_in(line) if each.tag == "span"]
        author = facts.pop(0) if language.pick(self._report.settings.author) else ""
        lines = {"author": author, "date": " · ".join(facts)}
        return {name: [text(words)] for name, words in lines.items() if words}

    def _alone(self) -> tuple[TitleLines, list[Json]]:
        """One article, whose title is the document's."""
        [(slug, article)] = self._articles.items()
        writer = Writer(self._shared, slug, article.blocks, top_level=1)
        titles = {"title": writer.line(article.title, self._context)}
        report_title = self._shared.language.pick(self._report.settings.title)
        if self._chapters[0].number and report_title != words_of(article.title):
            titles["subtitle"] = [text(report_title)]
        return titles, writer.blocks(article.blocks, self._context)

    def _whole(self) -> tuple[TitleLines, list[Json]]:
        """The contents, and then each chapter on a new page."""
        settings, language = self._report.settings, self._shared.language
        references, entries, blocks = self._shared.references, [], []
        for chapter in self._chapters:
            article, place = self._articles[chapter.slug], f"{chapter.slug}#"
            writer = Writer(self._shared, chapter.slug, article.blocks, top_level=2)
            title: list[Node] = [f"{chapter.number}\u2003", *article.title]
            if chapter.slug == HOME:
                title = [language.say("Overview")]
            entries.append([references.link(place, [text(words_of(title))], "")])
            blocks.append(PAGE_BREAK)
            if chapter.slug in settings.parts:
                part = language.pick(settings.parts[chapter.slug])
                blocks.append(paragraph("Subtitle", [text(part)]))
            heading = references.target(place, writer.line(title, self._context))
            blocks.append(node("Header", 1, NO_ATTRIBUTES, [heading]))
            blocks += writer.blocks(article.blocks, self._context)
        # Only Word knows the page numbers, and adds them when the reader updates this field.
        entries[0].insert(0, field_start(r'TOC \o "1-1" \h \z'))
        entries[-1].append(FIELD_END)
        contents = [paragraph("toc 1", entry) for entry in entries]
        return {"title": [text(language.pick(settings.title))]}, contents + blocks


def _with_replacements(document: bytes) -> bytes:
    data = io.BytesIO()
    with ZipFile(io.BytesIO(document)) as old, ZipFile(data, "w") as new:
        for name in old.namelist():
            part = old.read(name)
            if name in ("word/document.xml", "word/footnotes.xml"):
                for pattern, replacement in REPLACEMENTS.items():
                    part = re.sub(pattern.encode(), replacement.encode(), part)
            elif name == "word/_rels/footnotes.xml.rels":  # Pandoc 2 leaves out a note's pictures
                part = re.sub(NOT_FOR_NOTES, b"", old.read("word/_rels/document.xml.rels"))
            new.writestr(name, part, ZIP_STORED if "/media/" in name else ZIP_DEFLATED)
    return data.getvalue()
