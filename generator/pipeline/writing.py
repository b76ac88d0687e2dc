"""Every article of a report, in every language. An unchanged one comes from the cache."""

import importlib
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from markupsafe import Markup

from generator.errors import ReportError
from generator.execution.scheduler import Scheduler
from generator.execution.session import Session
from generator.pages.article.links import dead_links
from generator.pages.article.model import Article
from generator.pages.article.sources import Prose
from generator.pages.exhibits.listings import highlighted
from generator.pages.languages.language import (
    Language,
    TranslationError,
    load_languages,
    read_glossary,
)
from generator.pages.languages.parity import Section, check_parity, sections_of
from generator.pages.layout.book import Book
from generator.pages.templates import CompiledTemplates, Templates
from generator.pipeline.memo import Lookup, Memo
from generator.project.cache import Cache
from generator.project.inputs import Inputs, Read, digest
from generator.project.program import TEMPLATES, program_digest
from generator.project.report import Chapter, Report

# What is compiled ahead, while the first runs are under way.
TEMPLATES_OF_ONE_FILE = "base cells displays document drawings exhibits macros paper style-sheets"
TEMPLATES_OF_A_SITE = (
    "base chapter exhibits home macros page paper print reproduce root search style-sheets"
)

T = TypeVar("T")
Texts = Mapping[str, Mapping[str, Prose]]  # by slug, then by language
Cited = dict[str, dict[str, Any]]  # scripts' variables, by slug and then by name
LayOut = Callable[[Book, Templates], dict[str, bytes]]  # it gives the files, by their paths


class Writer:
    """Decides what can be reused, and leaves the writing itself to `generator.pages`."""

    def __init__(
        self, report: Report, inputs: Inputs, texts: Texts, scheduler: Scheduler, cache: Cache
    ) -> None:
        self._report, self._inputs, self._texts, self._cache = report, inputs, texts, cache
        templates = inputs.files_in(TEMPLATES)
        if report.templates:
            templates |= inputs.files_in(report.templates)
        self.templates = Templates(templates, CompiledTemplates())
        self._common_key = _common_key(report, inputs, templates.values())
        self._glossary = read_glossary(report.glossary)
        self._languages = load_languages(report.settings, self.templates.files, self._glossary)

        self._memo = Memo(cache)
        self._outputs_of = self._memo.watch("outputs", scheduler.outputs, scheduler.version)
        self._bytes_of = self._memo.watch("file", _read_if_present, self._version_of_file)
        self.files_read: set[str] = set()  # by the pages, which show or link to them

        # By language, and then by slug.
        self._articles: dict[str, dict[str, Article]] = {each.code: {} for each in self._languages}
        self._versions: dict[str, dict[str, str]] = {code: {} for code in self._articles}
        self._cited: Cited = {}
        # For each slug and language, the fault of each address that leads nowhere.
        self._dead_links: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)

    def warm_up(self, chapters: Iterable[Chapter]) -> None:
        """Load and compile what the pages will need, while the code of these chapters runs."""
        from generator.pages.article.parsing import compile_ahead
        from generator.pages.markup import render_markdown

        importlib.import_module("generator.pages.article.prose")
        render_markdown("*Every* pattern is compiled at its $1$st use.")
        self._highlighted("")
        names = TEMPLATES_OF_ONE_FILE if self._report.source else TEMPLATES_OF_A_SITE
        self.templates.load(f"{name}.html" for name in names.split())
        for chapter in chapters:
            for language in self._languages:
                compile_ahead(self._texts[chapter.slug][language.code], language, chapter)

    def write(self, slug: str) -> None:
        """One page, in every language. A translation's headings take the original's anchors."""
        page = next(page for page in self._report.pages if page.slug == slug)
        first, *others = self._languages
        original = self._texts[slug][first.code]
        article = self._reuse_article(page, first, original, anchors=[])
        anchors = [heading.anchor for heading in article.headings]
        for language in others:
            prose = self._texts[slug][language.code]
            if self._report.settings.keep_going:
                marked = self._with_differences_marked(original, prose)
                self._reuse_article(page, language, marked, anchors)
            else:
                self._reuse_article(page, language, prose, anchors)
                self._check_translation(original, prose)

    def lay_out(self, lay_out: LayOut) -> dict[str, bytes]:
        """Once every page has been written. Only the finished files show which links are dead."""
        book = self._book()
        files = lay_out(book, self.templates)
        to_rewrite = set()
        for slug, code, link, message in dead_links(book, files):
            if not self._report.settings.keep_going:
                raise self._texts[slug][code].fault(message, link.line)
            self._dead_links[slug, code][link.address] = message
            to_rewrite.add(slug)
        for slug in to_rewrite:
            self.write(slug)
        return self.lay_out(lay_out) if to_rewrite else files

    def report_to(self, session: Session) -> None:
        """The articles keep their notices and faults, so a cached one tells them too."""
        faults = set()  # a derived language has the faults of its source
        for code, articles in self._articles.items():
            for slug, texts in self._texts.items():
                for line, message in articles[slug].notices:
                    session.notice(str(texts[code].fault(message, line)))
                for line, message in articles[slug].faults:
                    fault = str(texts[code].fault(message, line))
                    if fault not in faults:
                        faults.add(fault)
                        session.fault(fault)
        if not self._report.settings.answers:
            first = self._languages[0].code
            count = sum(texts[first].answers_left_out for texts in self._texts.values())
            session.notice(
                f"Answers and solutions left out: {count}. Solutions still run, and the outputs "
                "after them stay, so check that those give nothing away."
            )

    def _reuse_article(
        self, page: Chapter, language: Language, prose: Prose, anchors: list[str]
    ) -> Article:
        """From the cache, or else newly written. Either way it becomes part of the book."""
        code, slug = language.code, page.slug
        word_lists = [page.folder / f"{each}.toml" for each in (language.source, code)]
        key = digest(
            ("article", self._common_key),
            (slug, page.number, page.scripts, page.bibliography),
            (language, self._inputs.digest(word_lists)),
            (prose, anchors, self._dead_links[slug, code]),
        )
        write = partial(self._write_article, page, language, prose, anchors)
        try:
            (article, cited), version = self._memo.reuse(key, write)
        except TranslationError as error:  # untranslated labels: list any other faults too
            original = self._texts[slug][self._languages[0].code]
            check_parity(original, prose, self._sections, error.faults)
            raise
        self._articles[code][slug], self._versions[code][slug] = article, version
        self._cited = _deep_merged(self._cited, cited)
        return article

    def _write_article(
        self, page: Chapter, language: Language, prose: Prose, anchors: list[str]
    ) -> tuple[Article, Cited]:
        from generator.pages.article.prose import write_article
        from generator.pages.exhibits.catalogue import Exhibits
        from generator.pages.exhibits.withheld import Withheld
        from generator.pages.values.scope import Scope

        def read(file: Path) -> bytes | None:
            return self._bytes_of(os.path.normpath(file))

        report, settings = self._report, self._report.settings
        outputs = Lookup([page.slug for page in report.pages], self._outputs_of)
        own = [chapter.slug for chapter in report.chapters if chapter.has_own_experiment]
        withheld = Withheld(report, page, read, prose.answer_cells)
        dead = self._dead_links[page.slug, language.code]

        def write(text: Prose) -> tuple[Article, Cited]:
            scope = Scope(page.slug, settings.seed, outputs, own, not settings.answers)
            words = language.with_words_of(page)
            exhibits = Exhibits(
                settings, page, words, self.templates, scope, read, self._highlighted, withheld
            )
            return write_article(text, scope, exhibits, anchors, dead, self._reuse), scope.cited

        with prose.located():
            if not settings.keep_going:
                return write(prose)
            from generator.pages.article.recovery import written_anyway

            return written_anyway(prose, write, page.bibliography)

    def _check_translation(self, original: Prose, translation: Prose) -> None:
        if translation != original:
            check_parity(original, translation, self._sections)

    def _sections(self, prose: Prose) -> list[Section]:
        return self._reuse(("sections", prose), partial(sections_of, prose))

    def _with_differences_marked(self, original: Prose, translation: Prose) -> Prose:
        from generator.pages.article.recovery import with_faults

        try:
            self._check_translation(original, translation)
        except TranslationError as error:
            return with_faults(translation, error)
        except ReportError:
            pass  # writing the text will meet the same fault, and mark it
        return translation

    def _book(self) -> Book:
        """What the layout reads of it is noted, so that an unchanged page is not rendered again."""
        articles = {}
        for code, by_slug in self._articles.items():
            article_of = self._memo.watch(code, by_slug.__getitem__, self._versions[code].get)
            articles[code] = Lookup(self._texts, article_of)
        report, languages, glossary = self._report, self._languages, self._glossary
        outputs = Lookup([chapter.slug for chapter in report.chapters], self._outputs_of)
        return Book(report, languages, glossary, outputs, articles, self._cited, self._reuse_page)

    def _version_of_file(self, file: str) -> object:
        self.files_read.add(file)
        return self._inputs.look(Read("bytes", file))

    def _reuse(self, key: object, compute: Callable[[], T]) -> T:
        """For work that depends on nothing but its key."""
        return self._cache.reuse(digest(program_digest(), key), compute)

    def _reuse_page(self, name: object, render: Callable[[], bytes]) -> bytes:
        page, _ = self._memo.reuse(digest("page", self._common_key, name), render)
        return page

    def _highlighted(self, code: str) -> Markup:
        return self._reuse(("code", code), partial(highlighted, code))


def _common_key(report: Report, inputs: Inputs, templates: Iterable[Path]) -> str:
    """All that every page depends on."""
    settings = report.settings
    files = inputs.digest(filter(None, [*templates, report.glossary]))
    edition = settings.seed, settings.code, settings.answers, settings.keep_going
    # A page may cite any chapter's values and figures, or link to its source.
    code = [(each.slug, each.settings.experiment, each.scripts) for each in report.chapters]
    return digest(program_digest(), files, edition, code)


def _deep_merged(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    nested = [key for key in new if type(old.get(key)) is dict and type(new[key]) is dict]
    both = old | new | {key: _deep_merged(old[key], new[key]) for key in nested}
    return dict(sorted(both.items()))  # so that the order in which pages were written can't show


def _read_if_present(path: str) -> bytes | None:
    return Path(path).read_bytes() if Path(path).is_file() else None
