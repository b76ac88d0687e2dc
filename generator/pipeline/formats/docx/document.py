"""One Word document: its title, its contents if it has chapters, and its articles."""

import io
import re
from collections.abc import Mapping
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from generator.pages.fragments import plain_text
from generator.pages.layout.book import Book
from generator.pages.markup.nodes import Element, Node, text_of, walk
from generator.pages.templates import Templates
from generator.pipeline.formats.docx.equations import Equations
from generator.pipeline.formats.docx.exhibits import StillArticle
from generator.pipeline.formats.docx.html_reader import classes_of, read_html
from generator.pipeline.formats.docx.looks import Setting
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

LISTED = "<w:numPr>(?:<[^<>]*/>)*</w:numPr>"
CELL_STYLE = r'<w:pStyle w:val="(?:TableText|TableSmall|Equation)\w*" />'
# What Pandoc's tree can't say: a pattern in the XML that it writes, and its replacement.
TOUCHES = {
    # Tables are centred.
    r"(<w:tblStyle [^>]*>\s*<w:tblW [^>]*>)(<w:jc [^>]*>)?": r'\1<w:jc w:val="center"/>',
    # A cell's shading, which tables.py left as its first block, joins its properties.
    r"(?:<w:tcPr ?/>|<w:tcPr>((?:<[^<>]*/>)*)</w:tcPr>)(<w:shd [^>]*>)": r"<w:tcPr>\1\2</w:tcPr>",
    # A table in a list would have the list's indent in every cell.
    f"(?:{LISTED})?({CELL_STYLE})(?:{LISTED})?": r"\1",
    # LibreOffice would leave a margin round each picture.
    "<wp:inline>": '<wp:inline distT="0" distB="0" distL="0" distR="0">',
}
NOT_FOR_NOTES = rb'<Relationship (?![^>]*relationships/(image|hyperlink)")[^>]*>'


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
        tell = export.session.notice_once
        language = next(each for each in book.languages if each.code == export.language)
        chapters = [chapter for chapter in report.chapters if export.slug in (None, chapter.slug)]
        self._chapters = chapters if len(chapters) == 1 else report.pages
        self._articles = {
            chapter.slug: StillArticle(book.articles[language.code][chapter.slug], language, tell)
            for chapter in self._chapters
        }
        nodes = walk(block for article in self._articles.values() for block in article.blocks)
        boxes = [e for e in nodes if isinstance(e, Element) and "plotly" in classes_of(e)]
        page = Page.of(report.settings)
        self._shared = Shared(
            page,
            language,
            report.settings.base_url,
            [*self._articles],
            tell,
            Pictures(site, language.code, book.reuse, tell, tallest=0.75 * page.column_height),
            Charts(boxes, site, templates, export.session, book.reuse),
            Equations(pandoc, tell),
            References(),
            Colours(),
        )
        for chapter in () if report.source else self._chapters:
            self._articles[chapter.slug].blocks += self._data_files(chapter, book)
        self._at = Setting(page.column_width)
        self._meta = self._byline()
        self._blocks = self._alone() if len(chapters) == 1 else self._whole()
        if page.columns > 1:  # the title stands over all the columns
            section = templates.macros("word/parts.xml").section(page, 1)
            self._blocks.insert(0, raw_block(f"<w:p><w:pPr>{section}</w:pPr></w:p>"))
        self._shared.references.resolve()
        self._shared.equations.typeset(book.reuse)

    def written(self) -> bytes:
        shared = self._shared
        styles = reference_document(
            self._templates, shared.page, shared.language.code, shared.colours
        )
        meta = {name: node("MetaInlines", value) for name, value in self._meta.items() if value}
        files = {"reference.docx": styles, **shared.pictures.files}
        document, warnings = self._pandoc.docx(meta, self._blocks, files)
        for warning in warnings:
            shared.tell(f"Pandoc warns: {warning.get('pretty') or warning['type']}")
        return _touched_up(document)

    def _data_files(self, chapter: Chapter, book: Book) -> list[Node]:
        """Where the chapter's datasets are, which its text may speak of."""
        site = {"outputs": book.outputs, "base_url": book.report.settings.base_url}
        macros, say = self._templates.macros("macros.html"), self._shared.language.say
        words = plain_text(macros.datasets(site, chapter, say, on_paper=True))
        return [Element("p", {"class": "note"}, [words])] if words else []

    def _byline(self) -> dict[str, list[Json]]:
        """Pandoc's author is the document's too. The other facts share the line of its date."""
        language = self._shared.language
        line = read_html(self._templates.macros("macros.html").byline(self._report, language))
        facts = [text_of(e) for e in walk(line) if isinstance(e, Element) and e.tag == "span"]
        count = int(bool(language.pick(self._report.settings.author)))
        lines = {"author": "".join(facts[:count]), "date": " · ".join(facts[count:])}
        return {name: [text(words)] for name, words in lines.items() if words}

    def _alone(self) -> list[Json]:
        [(slug, article)] = self._articles.items()
        writer = Writer(self._shared, slug, article.blocks, top_level=1)
        self._meta["title"] = writer.line(article.title, self._at)
        report_title = self._shared.language.pick(self._report.settings.title)
        if self._chapters[0].number and report_title != "".join(map(text_of, article.title)):
            self._meta["subtitle"] = [text(report_title)]
        return writer.blocks(article.blocks, self._at)

    def _whole(self) -> list[Json]:
        settings, language = self._report.settings, self._shared.language
        self._meta["title"] = [text(language.pick(settings.title))]
        references, entries, blocks = self._shared.references, [], []
        for chapter in self._chapters:
            article, place = self._articles[chapter.slug], f"{chapter.slug}#"
            writer = Writer(self._shared, chapter.slug, article.blocks, top_level=2)
            title: list[Node] = [f"{chapter.number}\u2003", *article.title]
            title = [language.say("Overview")] if chapter.slug == HOME else title
            entries.append([references.link(place, [text("".join(map(text_of, title)))], "")])
            blocks.append(PAGE_BREAK)
            if chapter.slug in settings.parts:
                blocks.append(
                    paragraph("Subtitle", [text(language.pick(settings.parts[chapter.slug]))])
                )
            heading = references.target(place, writer.line(title, self._at))
            blocks.append(node("Header", 1, NO_ATTRIBUTES, [heading]))
            blocks += writer.blocks(article.blocks, self._at)
        # Only Word knows the page numbers, and adds them when the reader updates this field.
        entries[0].insert(0, field_start(r'TOC \o "1-1" \h \z'))
        entries[-1].append(FIELD_END)
        return [*(paragraph("toc 1", entry) for entry in entries), *blocks]


def _touched_up(document: bytes) -> bytes:
    with ZipFile(io.BytesIO(document)) as old, ZipFile(data := io.BytesIO(), "w") as new:
        for name in old.namelist():
            part = old.read(name)
            if name in ("word/document.xml", "word/footnotes.xml"):
                for pattern, replacement in TOUCHES.items():
                    part = re.sub(pattern.encode(), replacement.encode(), part)
            elif name == "word/_rels/footnotes.xml.rels":  # Pandoc 2 leaves out a note's pictures
                part = re.sub(NOT_FOR_NOTES, b"", old.read("word/_rels/document.xml.rels"))
            new.writestr(name, part, ZIP_STORED if "/media/" in name else ZIP_DEFLATED)
    return data.getvalue()
