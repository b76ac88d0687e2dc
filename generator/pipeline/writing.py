"""Every article of a report, in every language. An unchanged one comes from the cache."""

import importlib
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from jinja2.bccache import Bucket, BytecodeCache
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
from generator.pages.layout.book import Book
from generator.pages.templates import Templates
from generator.pipeline.memo import Lookup, Memo
from generator.project.cache import Cache
from generator.project.inputs import (
    Inputs,
    Read,
    digest,
    packaged_templates,
    program_digest,
    templates_digest,
)
from generator.project.report import Chapter, Report
from generator.project.workspace import user_cache

# What is compiled ahead, while the first runs are under way.
TEMPLATES_OF_ONE_FILE = "base cells displays document drawings exhibits macros paper style-sheets"
TEMPLATES_OF_A_SITE = (
    "base chapter exhibits home macros page paper print reproduce root search style-sheets"
)

T = TypeVar("T")
Texts = Mapping[str, Mapping[str, Prose]]  # by slug, then by language
Cited = dict[str, dict[str, Any]]  # scripts' variables, by slug and then by name


class CompiledTemplates(BytecodeCache):
    """In the user's own cache, so that a file's first build finds them compiled."""

    def __init__(self) -> None:
        self._cache = Cache(user_cache() / "templates")

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.bytecode_from_string(self._cache.get(self._key(bucket)) or b"")

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._cache.write(self._key(bucket), bucket.bytecode_to_string())
        self._cache.prune()

    def _key(self, bucket: Bucket) -> str:
        return digest("template", program_digest(), bucket.key, bucket.checksum)


class Writer:
    """Decides what can be reused. The pages do the rest."""

    def __init__(
        self, report: Report, inputs: Inputs, texts: Texts, runs: Scheduler, cache: Cache
    ) -> None:
        self._report, self._inputs, self._cache, self._memo = report, inputs, cache, Memo(cache)
        self._texts = texts
        own = inputs.files_in(report.templates) if report.templates else {}
        self.templates = Templates(packaged_templates() | own, CompiledTemplates())
        look = templates_digest(), inputs.digest(filter(None, [*own.values(), report.glossary]))
        settings = report.settings
        edition = settings.code, settings.answers, settings.keep_going
        # A page may cite any chapter's values and figures, or link to its source.
        code = [(page.settings.experiment, page.scripts) for page in report.chapters]
        self._shared = digest(
            program_digest(), look, settings.seed, settings.chapters, edition, code
        )
        self._glossary = read_glossary(report.glossary)
        self._languages = load_languages(report.settings, self.templates.files, self._glossary)

        self._outputs_of = self._memo.watch("outputs", runs.outputs, runs.version)
        self._bytes_of = self._memo.watch("file", _bytes, self._version_of)
        self.files_read: set[str] = set()  # by the pages, which show or link to them
        self._written: dict[str, dict[str, Article]] = {each.code: {} for each in self._languages}
        self._versions: dict[str, dict[str, str]] = {code: {} for code in self._written}
        self._cited: Cited = {}
        # For each page and language, the fault of each address that leads nowhere.
        self._dead: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)

    def warm_up(self) -> None:
        """Load and compile what every page needs, while there is nothing to do but wait."""
        from generator.pages.markup import render_markdown

        importlib.import_module("generator.pages.article.prose")
        render_markdown("*Every* pattern is compiled at its $1$st use.")
        self._highlighted("")
        names = TEMPLATES_OF_ONE_FILE if self._report.source else TEMPLATES_OF_A_SITE
        self.templates.load(f"{name}.html" for name in names.split())

    def write(self, slug: str) -> None:
        """One page, in every language."""
        page = next(page for page in self._report.pages if page.slug == slug)
        for code, article, cited, version in self._articles(page, self._texts[slug]):
            self._written[code][slug], self._versions[code][slug] = article, version
            self._cited = _merged(self._cited, cited)

    def lay_out(self, lay_out: Callable[[Book, Templates], dict[str, bytes]]) -> dict[str, bytes]:
        """Once every page has been written. Only the finished files show which links are dead."""
        book = self._book()
        files, slugs = lay_out(book, self.templates), set()
        for slug, code, link, message in dead_links(book, files):
            if not self._report.settings.keep_going:
                raise self._texts[slug][code].fault(message, link.line)
            self._dead[slug, code][link.address] = message
            slugs.add(slug)
        for slug in slugs:
            self.write(slug)
        return self.lay_out(lay_out) if slugs else files

    def report_to(self, session: Session) -> None:
        """The articles keep their notices and faults, so a cached one tells them too."""
        said = set()  # a derived language has the faults of its source
        for code, articles in self._written.items():
            for slug, prose in ((slug, texts[code]) for slug, texts in self._texts.items()):
                for line, message in articles[slug].notices:
                    session.notice(str(prose.fault(message, line)))
                for line, message in articles[slug].faults:
                    if (fault := str(prose.fault(message, line))) not in said:
                        said.add(fault)
                        session.fault(fault)
        if not self._report.settings.answers:
            first = self._languages[0].code
            count = sum(texts[first].answers_left_out for texts in self._texts.values())
            session.notice(
                f"Answers and solutions left out: {count}. Solutions still run, and the outputs "
                "after them stay, so check that those give nothing away."
            )

    def _book(self) -> Book:
        report, articles = self._report, {}
        for code, written in self._written.items():
            watched = self._memo.watch(code, written.__getitem__, self._versions[code].get)
            articles[code] = Lookup(self._texts, watched)
        outputs = Lookup([chapter.slug for chapter in report.chapters], self._outputs_of)
        languages, glossary = self._languages, self._glossary
        return Book(report, languages, glossary, outputs, articles, self._cited, self._reuse)

    def _version_of(self, file: str) -> object:
        self.files_read.add(file)
        return self._inputs.look(Read("bytes", file))

    def _check(self, original: Prose, translation: Prose) -> None:
        if translation != original:
            key = "parity", self._shared, original.text, translation.text
            self._kept(key, partial(_agree, original, translation))

    def _with_drift_marked(self, original: Prose, translation: Prose) -> Prose:
        from generator.pages.article.recovery import with_faults

        try:
            self._check(original, translation)
        except TranslationError as error:
            return with_faults(translation, error)
        except ReportError:
            pass  # writing the text will meet the same fault, and mark it
        return translation

    def _articles(
        self, page: Chapter, texts: Mapping[str, Prose]
    ) -> Iterator[tuple[str, Article, Cited, str]]:
        original, anchors = texts[self._languages[0].code], list[str]()
        for language in self._languages:
            prose, keeps_going = texts[language.code], self._report.settings.keep_going
            prose = self._with_drift_marked(original, prose) if keeps_going else prose
            lists = [page.folder / f"{code}.toml" for code in (language.source, language.code)]
            words = self._inputs.digest(lists)
            place = page.slug, page.number, page.scripts, page.bibliography, anchors
            dead = self._dead[page.slug, language.code]
            key = digest("article", self._shared, place, language, words, prose, dead)
            write = partial(self._write, page, language, prose, anchors)
            try:
                (article, cited), version = self._memo.reuse(key, write)
            except TranslationError as error:  # list the page's other faults with its labels
                _agree(original, prose, error.faults)
                raise
            if language is self._languages[0]:
                anchors = [heading.anchor for heading in article.headings]
            if not keeps_going:
                self._check(original, prose)
            yield language.code, article, cited, version

    def _write(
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
        dead = self._dead[page.slug, language.code]

        def write(text: Prose) -> tuple[Article, Cited]:
            scope = Scope(page.slug, settings.seed, outputs, own, not settings.answers)
            words = language.with_words_of(page)
            exhibits = Exhibits(
                settings, page, words, self.templates, scope, read, self._highlighted, withheld
            )
            return write_article(text, scope, exhibits, anchors, dead, self._kept), scope.cited

        with prose.located():
            if not settings.keep_going:
                return write(prose)
            from generator.pages.article.recovery import written_anyway

            return written_anyway(prose, write, page.bibliography)

    def _kept(self, key: object, compute: Callable[[], T]) -> T:
        """For work that depends on nothing but its key."""
        return self._cache.reuse(digest(program_digest(), key), compute)

    def _highlighted(self, code: str) -> Markup:
        return self._kept(("code", code), partial(highlighted, code))

    def _reuse(self, name: object, render: Callable[[], bytes]) -> bytes:
        return self._memo.reuse(digest("page", self._shared, name), render)[0]


def _merged(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    nested = [key for key in new if type(old.get(key)) is dict and type(new[key]) is dict]
    both = old | new | {key: _merged(old[key], new[key]) for key in nested}
    return dict(sorted(both.items()))  # so that the order in which pages were written can't show


def _bytes(path: str) -> bytes | None:
    return Path(path).read_bytes() if Path(path).is_file() else None


def _agree(original: Prose, translation: Prose, known_faults: Iterable[Any] = ()) -> bool:
    from generator.pages.languages.parity import check_parity

    check_parity(original, translation, known_faults)
    return True
