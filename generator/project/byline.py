"""Whose work a chapter is, when it is handed in without the rest of its report."""

from dataclasses import replace

import msgspec

from generator.project.front_matter import FrontMatter
from generator.project.notebook import opening_text, read_cells
from generator.project.report import Report
from generator.project.settings import read_text

BYLINE = ("author", "student_id", "course", "date")


def with_own_byline(report: Report, slug: str | None, language: str) -> Report:
    """The front matter of a chapter that stands alone takes the place of the report's settings."""
    chapters = [chapter for chapter in report.chapters if slug in (None, chapter.slug)]
    if report.source or len(chapters) != 1:
        return report
    openings = {file: opening_text(read_cells(file)) for file in chapters[0].scripts[:1]}
    if (prose := chapters[0].folder / f"{language}.md").is_file():
        openings[prose] = read_text(prose)
    settings = report.settings
    for file, opening in openings.items():
        written = FrontMatter(opening, file).report_settings()
        own = {key: written[key] for key in BYLINE if key in written}
        settings = msgspec.structs.replace(settings, **own)
    return replace(report, settings=settings)
