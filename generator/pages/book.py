"""Every article of a report, in every language. An unchanged one comes from the cache."""

import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from generator.cache import Cache
from generator.errors import ReportError, suggest
from generator.inputs import Inputs, digest, is_wording, program_digest
from generator.outcome import Outcome
from generator.outcomes import Outcomes
from generator.pages.article import Article
from generator.pages.exhibits import Exhibits
from generator.pages.languages import Glossary, Language, Prose, load_languages, read_glossary
from generator.pages.templates import Templates
from generator.report import Chapter, Report
from generator.terminal import status

# Prose that cites `chapters` or shows `figure:slug/name` depends on other chapters' results.
LOOKS_ELSEWHERE = re.compile(r"<%(?:(?!%>).)*\bchapters\b|\]\(\w+:[^)/]+/", re.DOTALL)


@dataclass(frozen=True)
class Book:
    report: Report
    languages: list[Language]
    glossary: Glossary
    outcomes: dict[str, Outcome]
    articles: dict[str, dict[str, Article]]  # by language, then by slug


def write_book(
    report: Report, inputs: Inputs, outcomes: Outcomes, templates: Templates, cache: Cache
) -> Book:
    glossary = read_glossary(report.content / "glossary.toml")
    languages = load_languages(report, inputs, glossary)
    shared = digest(program_digest(), inputs.digest(inputs.templates.values()), glossary)
    articles: dict[str, dict[str, Article]] = {language.code: {} for language in languages}
    for page in [*report.chapters, report.pages[0]]:  # in the order that they are being drawn
        status(f"Writing {page.slug}")
        own_files = inputs.digest(_attachments(page, report, inputs))
        original, anchors = languages[0].prose(page), list[str]()
        for language in languages:
            prose = language.prose(page)
            results = (
                outcomes.keys if LOOKS_ELSEWHERE.search(prose.text) else outcomes.keys[page.slug]
            )
            place = page.slug, page.number, language.code, language.derived, anchors
            key = digest(
                "article", shared, own_files, results, report.settings.seed, place, prose.text
            )
            write = partial(_write, prose, page, language, anchors, report, outcomes, templates)
            article = articles[language.code][page.slug] = cache.reuse(key, write)
            if language is languages[0]:
                anchors = [heading.anchor for heading in article.headings]
            elif prose != original:
                cache.reuse(
                    digest("parity", shared, original.text, prose.text),
                    partial(_agree, original, prose),
                )
    finished = {chapter.slug: outcomes.finished(chapter.slug) for chapter in report.chapters}
    return Book(report, languages, glossary, finished, articles)


def _attachments(page: Chapter, report: Report, inputs: Inputs) -> list[Path]:
    """The files that a page might show, link to or take words from."""
    inside = inputs.content if page.number == 0 else inputs.by_folder.get(page.slug, [])
    return [file for file in inside if not (is_wording(file) and file.suffix == ".md")]


def _write(
    prose: Prose,
    page: Chapter,
    language: Language,
    anchors: list[str],
    report: Report,
    outcomes: Outcomes,
    templates: Templates,
) -> Article:
    from generator.pages.prose import write_article

    def outcome_of(slug: str) -> Outcome:
        if slug not in outcomes.keys:
            raise ReportError(f"There is no chapter '{slug}'. {suggest(slug, outcomes.keys)}")
        return outcomes.finished(slug)

    results = {slug: {"params": o.params} | o.values for slug, o in outcomes.computed.items()}
    values = {"seed": report.settings.seed, "chapters": results} | results[page.slug]
    exhibits = Exhibits(page, language.with_words_of(page), templates, outcome_of)
    return write_article(prose, values, exhibits, anchors)


def _agree(original: Prose, translation: Prose) -> bool:
    from generator.pages.parity import check_parity

    check_parity(original, translation)
    return True
