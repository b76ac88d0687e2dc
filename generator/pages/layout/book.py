"""A report once its code has run and its prose is written: all that the layout needs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from generator.outputs import Outputs
from generator.pages.article.model import Article
from generator.pages.languages.language import Glossary, Language
from generator.project.report import Report


@dataclass(frozen=True)
class Book:
    report: Report
    languages: list[Language]
    glossary: Glossary
    outputs: Mapping[str, Outputs]
    articles: Mapping[str, Mapping[str, Article]]  # by language, then by slug
    cited: Mapping[str, Mapping[str, Any]]  # of scripts' variables, by slug and then by name
    # Renders a page, unless its name and the outputs and articles that it read are unchanged.
    reuse: Callable[[object, Callable[[], bytes]], bytes]

    def language(self, code: str) -> Language:
        return next(language for language in self.languages if language.code == code)
