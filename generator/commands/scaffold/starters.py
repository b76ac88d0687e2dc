"""New reports and new chapters, made from `templates/starter/`. Nothing is overwritten."""

import re
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import tomlkit

from generator.commands.scaffold.vendor import installation_files
from generator.commands.terminal import print_text
from generator.errors import ReportError
from generator.pages.languages.language import read_glossary
from generator.pages.languages.simplified import simplify
from generator.project import workspace
from generator.project.languages import SIMPLIFIED, TRADITIONAL, source_of
from generator.project.loading import load_report
from generator.project.program import TEMPLATES
from generator.project.report import Report, slug_fault
from generator.project.settings import read_text

STARTER = TEMPLATES / "starter"
FIRST_CHAPTER = "example"
UNLESS_PRESENT = {
    ".gitignore": ".cache/\n.venv/\n__pycache__/\n/out/\n/site/\n",
    "requirements.txt": "# The libraries that an experiment.py imports.\n",
}


def init_report(root: Path, languages: Sequence[str]) -> None:
    settings = tomlkit.parse(read_text(STARTER / "report" / "report.toml"))
    settings["title"], settings["languages"] = root.name, list(languages)
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    texts = {
        "content/report.toml": tomlkit.dumps(settings),
        ".github/workflows/pages.yml": read_text(STARTER / "report" / "pages.yml").replace(
            "PYTHON", python
        ),
        f"content/{FIRST_CHAPTER}/chapter.toml": read_text(STARTER / "example" / "chapter.toml"),
    }
    for folder, starter in [("content", "report"), (f"content/{FIRST_CHAPTER}", "example")]:
        texts |= {f"{folder}/{name}": text for name, text in _prose(starter, languages).items()}
    # A folder that is a project already keeps its own.
    texts |= {name: text for name, text in UNLESS_PRESENT.items() if not (root / name).exists()}
    files = {name: text.encode() for name, text in texts.items()} | installation_files()
    for name in files:
        if (root / name).exists():
            raise ReportError(
                "This file exists, so nothing was written. Choose a new folder.", root / name
            )
    for name, data in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)


@contextmanager
def new_chapter(root: Path, slug: str) -> Iterator[Path]:
    """An empty draft folder. If all goes well, it becomes the chapter, listed in report.toml.

    The report's first real chapter takes the place of the sample.
    """
    report = load_report(root)
    if fault := slug_fault(slug):
        raise ReportError(fault)
    folder = report.content / slug
    if folder.exists():
        raise ReportError("This chapter exists, so nothing was written.", folder)

    workspace.prepare(report.workspace)  # on the same disk, and out of the way if we are killed
    with tempfile.TemporaryDirectory(dir=report.workspace) as staging:
        draft, new_listing = Path(staging, slug), Path(staging, report.file.name)
        draft.mkdir()
        yield draft
        listing = tomlkit.parse(read_text(report.file))
        listing.setdefault("chapters", []).append(slug)
        if replaces_sample := _has_only_the_sample(report):
            listing["chapters"].remove(FIRST_CHAPTER)
        new_listing.write_text(tomlkit.dumps(listing), encoding="utf-8")
        draft.rename(folder)
        new_listing.replace(report.file)
        if replaces_sample:
            (report.content / FIRST_CHAPTER).rename(Path(staging, FIRST_CHAPTER))
            print_text(f"Removed the sample chapter '{FIRST_CHAPTER}', which you had not edited.")


def starter_files(starter: str, languages: Sequence[str]) -> dict[str, str]:
    """A starter's chapter.toml and prose, by file name."""
    settings = read_text(STARTER / starter / "chapter.toml")
    return _prose(starter, languages) | {"chapter.toml": settings}


def add_example(root: Path, slug: str) -> None:
    with new_chapter(root, slug) as draft:
        for name, text in starter_files("example", load_report(root).settings.languages).items():
            (draft / name).write_text(text, encoding="utf-8")


def _has_only_the_sample(report: Report) -> bool:
    """Whether its one chapter is just as `init` wrote it, and no page links to that."""
    if [chapter.slug for chapter in report.chapters] != [FIRST_CHAPTER]:
        return False
    sample = starter_files("example", report.settings.languages)
    found = {file.name: file for file in report.chapters[0].folder.iterdir()}
    is_untouched = found.keys() - {".DS_Store"} <= sample.keys() and all(
        name not in found or read_text(found[name]) == text for name, text in sample.items()
    )
    link = re.compile(rf"[(/\"']{FIRST_CHAPTER}(\.html|/|[#)])")
    return is_untouched and not any(link.search(read_text(f)) for f in report.content.glob("*.md"))


def _prose(starter: str, languages: Sequence[str]) -> dict[str, str]:
    """The starter's text in each language that has files of its own."""
    texts = {
        f"{c}.md": read_text(STARTER / starter / f"{c}.md") for c in languages if c != SIMPLIFIED
    }
    if SIMPLIFIED in languages and source_of(SIMPLIFIED, languages) == SIMPLIFIED:
        usage = read_glossary(TEMPLATES / "words" / "glossary.toml").usage
        texts[f"{SIMPLIFIED}.md"] = simplify(
            read_text(STARTER / starter / f"{TRADITIONAL}.md"), usage
        )
    return texts
