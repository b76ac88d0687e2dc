"""What the PDF, Word and slides share: one language of a report, on its way to a single file."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from generator.errors import ReportError, suggest
from generator.execution.session import Session
from generator.pipeline.build import cache_of, read_report, render
from generator.pipeline.destination import Destination
from generator.project.inputs import Inputs

if TYPE_CHECKING:
    from generator.pipeline.writing import LayOut


class Written(NamedTuple):
    path: Path
    size: str = ""  # such as "12 pages"


class Export:
    def __init__(
        self,
        inputs: Inputs,
        session: Session,
        language: str | None = None,
        chapter: str | None = None,
        out: Path | None = None,
        is_fresh: bool = False,
        **overrides: Any,
    ) -> None:
        """`chapter` is the slug of the only one to export."""
        self.report = report = read_report(inputs, language=language, **overrides)
        self.session, self.slug, self.out = session, chapter, out
        self.language = language or report.settings.languages[0]
        self._inputs, self._is_fresh = inputs, is_fresh

        codes, slugs = report.settings.languages, report.settings.chapters
        if self.language not in codes:
            problem = f"This report is not written in {language}."
            raise ReportError(f"{problem} Choose from: {', '.join(codes)}.", report.file)
        if chapter and report.source:
            raise ReportError("This file has no chapters. Leave out --chapter.", report.file)
        if chapter and chapter not in slugs:
            problem = f"There is no chapter '{chapter}'."
            raise ReportError(f"{problem} {suggest(chapter, slugs)}", report.file)

    def destination(self, suffix: str) -> Destination:
        """The file to write. Ask before any long work, as it may be refused."""
        report = self.report
        is_first = self.language == report.settings.languages[0]
        ending = suffix if is_first else f".{self.language}{suffix}"
        return Destination(report.product(ending, self.slug), self.out, report.source)

    def render(self, lay_out: LayOut) -> dict[str, bytes]:
        """Run the code and write the articles. The files must include all that they link to."""
        with cache_of(self.report, self._inputs, self._is_fresh) as cache:
            files, _ = render(
                self.report, self._inputs, cache, self.session, lay_out, self._is_fresh
            )
        return files
