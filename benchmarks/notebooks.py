"""An ordinary student's notebook, beside nbconvert and Quarto."""

import shutil
import sys
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import tomlkit
from pypdf import PdfReader

from benchmarks import peers
from benchmarks.measure import (
    FITBOOK,
    INPUTS,
    Timing,
    check_shows,
    replace_in,
    seconds,
    served_seconds,
    two_at_a_time,
    write_files,
)

NOTEBOOK = "hw3.ipynb"
NBCONVERT = ["jupyter", "nbconvert", "--execute", "--to", "html"]
QUARTO = ["quarto", "render", NOTEBOOK, "--execute", "--cache", "--to"]
PRINTED = "digits accuracy: 0.9"  # only a run prints this


def time_one(scratch: Path) -> Iterator[Timing]:
    """nbconvert has no cache, so every edit costs it a whole run."""
    folder = with_notebook(scratch / "nbconvert")
    theirs = {"nbconvert": seconds([*NBCONVERT, NOTEBOOK], folder, peers.environment())}
    check_shows(folder / "hw3.html", PRINTED)

    folder, build = with_notebook(scratch / "fitbook"), [FITBOOK, "build", NOTEBOOK]
    yield Timing("A notebook: cold", seconds(build, folder), theirs)
    check_shows(folder / "hw3.html", PRINTED)
    _edit_markdown(folder)
    yield Timing("A notebook: a Markdown cell edited", seconds(build, folder), theirs)
    check_shows(folder / "hw3.html", "Findings")

    edit = partial(replace_in, folder / NOTEBOOK, "digits accuracy:", "digits score:")
    served = served_seconds(folder / NOTEBOOK, edit, "", "digits score: 0.9")
    yield Timing("A notebook: a code cell edited, under `serve`", served, theirs)


def time_six(scratch: Path) -> Iterator[Timing]:
    content, slugs = scratch / "content", [f"hw{number}" for number in range(1, 7)]
    settings = tomlkit.dumps({"title": "Homework", "chapters": slugs})
    write_files(content, {"report.toml": settings, "en.md": "# Homework\n"})
    for number, slug in enumerate(slugs):
        write_files(with_notebook(content / slug), {"chapter.toml": f'script = "{NOTEBOOK}"'})
        replace_in(content / slug / NOTEBOOK, "seed(0)", f"seed({number})")  # no two are alike
    copies = shutil.copytree(content, scratch / "nbconvert")

    commands = [[*NBCONVERT, f"{slug}/{NOTEBOOK}"] for slug in slugs]
    theirs = {"nbconvert, two at a time": two_at_a_time(commands, copies, peers.environment())}
    yield Timing("Six notebooks: cold", seconds([FITBOOK, "build"], scratch), theirs)
    for slug in slugs:
        check_shows(copies / slug / "hw3.html", PRINTED)
        check_shows(scratch / "site" / "en" / f"{slug}.html", PRINTED)


def time_pdf(scratch: Path) -> Iterator[Timing]:
    yield _time_form(scratch, "pdf", "typst", "PDF", "Quarto with Typst")


def time_word(scratch: Path) -> Iterator[Timing]:
    yield _time_form(scratch, "word", "docx", "Word", "Quarto")


def _time_form(scratch: Path, ours: str, theirs: str, form: str, peer: str) -> Timing:
    times = {}
    if shutil.which("quarto"):
        command = [*QUARTO, theirs, "--metadata", "bibliography:refs.bib"]
        times[peer] = _after_an_edit(command, scratch / "quarto", peers.environment())
    else:
        print(f"Quarto is not on the path, so {form} has no peer.", file=sys.stderr)
    taken = _after_an_edit([FITBOOK, ours, NOTEBOOK], scratch / "fitbook", None)
    return Timing(f"A notebook to {form}: a Markdown cell edited", taken, times)


def _after_an_edit(command, folder: Path, env) -> float:
    seconds(command, with_notebook(folder), env)
    _edit_markdown(folder)
    taken = seconds(command, folder, env)
    if (folder / "hw3.pdf").exists():
        text = "".join(page.extract_text() for page in PdfReader(folder / "hw3.pdf").pages)
    else:
        text = zipfile.Path(folder / "hw3.docx", "word/document.xml").read_text("utf-8")
    if "Findings" not in text or PRINTED not in text:
        raise SystemExit(f"{command} left out the edit or the outputs")
    return taken


def with_notebook(folder: Path) -> Path:
    names = NOTEBOOK, "refs.bib"
    return write_files(folder, {name: (INPUTS / name).read_text("utf-8") for name in names})


def _edit_markdown(folder: Path) -> None:
    replace_in(folder / NOTEBOOK, "## Results", "## Findings")
