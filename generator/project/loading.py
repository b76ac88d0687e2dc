"""Reading a report's settings: from its TOML files, or from one file's front matter."""

import glob
import hashlib
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from generator.errors import ReportError, suggest
from generator.project.files import CODE, check_source, files_beside, find_scripts, is_one_file
from generator.project.front_matter import FrontMatter
from generator.project.inputs import Inputs, visible
from generator.project.languages import ENGLISH
from generator.project.notebook import opening_text, read_cells
from generator.project.report import (
    MAX_SEED,
    ONLY,
    Chapter,
    ChapterSettings,
    FileReport,
    FolderReport,
    Report,
    ReportSettings,
)
from generator.project.settings import convert, line_of, read_text, read_toml

LanguageOf = Callable[[str], str]


def load_report(
    path: Path,
    inputs: Inputs | None = None,
    language_of: LanguageOf = lambda text: ENGLISH,
    *,
    language: str | None = None,
    python: str | None = None,
    set_values: Sequence[tuple[str, str]] = (),
    scripts: Sequence[str] = (),
    saved: bool = False,
    **overrides: Any,
) -> Report:
    """The keywords are the command line's options, and None overrides nothing.

    One file is in `language`, or else the one that it declares, or else `language_of` its text.
    Each file is noted in `inputs` before it is read, so that a preview watches a faulty one too.
    """
    inputs = inputs or Inputs(path)
    given = {key: value for key, value in overrides.items() if value is not None}
    report: Report
    if is_one_file(path):
        given.pop("base_url", None)  # which may be set for a site, in the environment
        given |= {"languages": [language]} if language else {}
        report = _load_file(path, inputs, given, scripts, saved, language_of)
    elif saved or scripts:
        option, setting = ("--saved", "run = false") if saved else ("--script", "script")
        raise ReportError(f"{option} is for one file. In a report, set {setting} in a chapter.")
    else:
        report = _load_folder(path, inputs, given)
    for chapter in report.chapters:
        for pattern in filter(glob.has_magic, chapter.settings.script_names):
            file = chapter.folder / pattern
            inputs.look(visible(file.parent, file.name))
    return replace(report, python=python, set_values=dict(set_values))


def report_file(root: Path) -> Path:
    file = root / "content" / "report.toml"
    if not file.is_file():
        advice = "Run this in a report's folder, or start one with `fitbook init DIR`."
        for above in root.parents:
            if (above / "content" / "report.toml").is_file():
                advice = f"Run this in the report's folder, {above}."
        raise ReportError(f"There is no such file. {advice}", file)
    return file


def _load_folder(root: Path, inputs: Inputs, given: dict[str, Any]) -> FolderReport:
    content = root / "content"
    inputs.look(visible(content, "*/"))
    chapter_files = [folder / "chapter.toml" for folder in sorted(content.glob("[!.]*/"))]
    inputs.digest([content / "report.toml", content / "preview.png", *chapter_files])

    file = report_file(root)
    report = FolderReport(root, _report_settings(read_toml(file), given, file), [])
    slugs = enumerate(report.settings.chapters, start=1)
    chapters = [_load_chapter(slug, number, report) for number, slug in slugs]
    _check_needs(chapters)
    return replace(report, chapters=chapters)


def _load_chapter(slug: str, number: int, report: FolderReport) -> Chapter:
    folder = report.content / slug
    if not folder.is_dir():
        advice = suggest(slug, sorted(path.name for path in report.content.glob("*/")))
        line = line_of(["chapters"], report.file)
        raise ReportError(f"The chapter '{slug}' has no folder. {advice}", report.file, line)
    file = folder / "chapter.toml"
    params = read_toml(file) if file.exists() else {}
    own = {key: params.pop(key) for key in ChapterSettings.__struct_fields__ if key in params}
    settings = convert(own, ChapterSettings, file=file)
    if settings.experiment and settings.script:
        message = "A chapter has a script or an experiment, not both. Remove one of the two lines."
        raise ReportError(message, file, line_of(["script"], file))
    if params and not (settings.experiment or settings.script):
        raise ReportError('These settings need a line such as experiment = "polynomial".', file)
    bibliography = folder / settings.bibliography if settings.bibliography else report.bibliography
    return Chapter(
        slug,
        number,
        folder,
        settings,
        params=_with_dotted_names(params) if settings.script else params,
        bibliography=bibliography,
        scripts=find_scripts(settings.script_names, folder),
    )


def _check_needs(chapters: list[Chapter]) -> None:
    by_slug = {chapter.slug: chapter for chapter in chapters if chapter.has_code}
    for chapter in chapters:
        for slug in chapter.settings.needs:
            if slug not in by_slug:
                message = f"No chapter '{slug}' has code. {suggest(slug, by_slug)}"
                raise chapter.error(message, "needs")
    try:
        TopologicalSorter({slug: each.settings.needs for slug, each in by_slug.items()}).prepare()
    except CycleError as error:
        circle = error.args[1][::-1]
        message = f"No chapter can go first, as {' needs '.join(circle)}. Remove one of these."
        raise by_slug[circle[0]].error(message, "needs") from None


def _load_file(
    file: Path,
    inputs: Inputs,
    given: dict[str, Any],
    scripts: Sequence[str],
    shows_saved: bool,
    language_of: LanguageOf,
) -> FileReport:
    inputs.digest([file])
    check_source(file)
    is_code = file.suffix.lower() in CODE
    if is_code and scripts:
        raise ReportError("--script goes with a Markdown file, whose code it names.", file)
    if is_code:
        front, prose = FrontMatter(opening_text(read_cells(file)), file), _prose_of_code(file)
        names = [file.name]
    else:
        prose = read_text(file)
        front = FrontMatter(prose, file)
        names = [*map(str, find_scripts(scripts, Path.cwd()))] or front.texts("script")

    params = _with_dotted_names(front.script_settings()) if names else {}
    bibliographies = files_beside(file, (".bib",))
    only_bibliography = bibliographies[0] if len(bibliographies) == 1 else None
    chapter = Chapter(
        ONLY,
        0,
        file.parent,
        ChapterSettings(script=tuple(names)),
        params=params | {"run": False} if shows_saved else params,
        bibliography=front.bibliography() or only_bibliography,
        document=None if is_code else file,
        title=front.text("title"),
        source=file,
        scripts=find_scripts(names, file.parent),
    )
    values = front.report_settings() | {
        "title": chapter.title or file.stem,
        "chapters": [ONLY],
        "languages": [front.language() or language_of(prose)],
    }
    return FileReport(file.parent, _report_settings(values, given, file), [chapter])


def _prose_of_code(file: Path) -> str:
    """Its Markdown cells, or else its docstrings and comments."""
    cells = read_cells(file)
    prose = "\n".join(cell.source for cell in cells if cell.kind != "code")
    code = "\n".join(cell.source for cell in cells)
    return prose or "\n".join(re.findall(r'"""(?s:.*?)"""|#.*', code))


def _report_settings(values: dict[str, Any], given: dict[str, Any], file: Path) -> ReportSettings:
    """The file's `values`, with those `given` on the command line in their place."""
    values = values | given
    settings = convert(values | {"seed": _seed(values.get("seed", 0))}, ReportSettings, file=file)
    for key, fault in settings.faults():
        if key in given:
            raise ReportError(f"Bad value for --{key.replace('_', '-')}: {fault}")
        raise ReportError(fault, file, line_of([key], file))
    return settings


def _seed(written: object) -> object:
    """A text, such as a student's id, stands for a number that any library takes as a seed."""
    if not isinstance(written, str):
        return written
    text = unicodedata.normalize("NFKC", written).strip()
    if re.fullmatch("[0-9]{1,19}", text) and int(text) <= MAX_SEED:
        return int(text)
    if not text:
        raise ReportError("The seed is empty. Give a whole number, or any text.")
    return int.from_bytes(hashlib.sha256(text.encode()).digest()) % 2**31


def _with_dotted_names(params: dict[str, Any]) -> dict[str, Any]:
    """TOML reads `config.lr = 0.1` as a table in a table, where a parameter's name is meant."""

    def flat(table: dict[str, Any]) -> Iterator[tuple[str, Any]]:
        for name, value in table.items():
            if isinstance(value, dict):
                yield from ((f"{name}.{entry}", inner) for entry, inner in flat(value))
            else:
                yield name, value

    keys = [key for key in ("set", "sliders") if isinstance(params.get(key), dict)]
    return params | {key: dict(flat(params[key])) for key in keys}
