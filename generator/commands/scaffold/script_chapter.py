"""`fitbook add --script`: a chapter from a script or a notebook that exists already."""

import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import tomlkit

from generator.commands.scaffold.needed_files import Belongings, few, linked_files
from generator.commands.scaffold.requirements import add_requirements
from generator.commands.scaffold.starters import new_chapter
from generator.commands.terminal import print_text, status
from generator.errors import ReportError, nearby
from generator.execution.job import Job
from generator.execution.ledger import Result
from generator.execution.store import Store
from generator.outputs import Drawing, Outputs
from generator.pages.article.sources import Prose, script_prose, source_languages
from generator.pipeline.runs import run_once
from generator.project.inputs import Inputs, fingerprint
from generator.project.notebook import is_notebook
from generator.project.one_file import CODE
from generator.project.report import Chapter, ChapterSettings, load_report
from generator.project.settings import read_text
from generator.text import names_in


def add_script(root: Path, slug: str, file: Path, saved: bool) -> None:
    if file.suffix.lower() not in CODE:
        raise ReportError("Give a Python script (.py) or a notebook (.ipynb).", file)
    if saved and not is_notebook(file):
        raise ReportError("Only a notebook has saved outputs. Leave out --saved.", file)
    report, file = load_report(root), file.resolve()
    folder, params = report.content / slug, {"run": False} if saved else {}
    original = Chapter(slug, 0, file.parent, ChapterSettings(script=file.name), params)

    with new_chapter(root, slug) as draft:
        job = Job.of(original, Inputs(file.parent), report.settings.seed)
        result = run_once(job, Store(report.workspace), status)
        prose = _readme(file, result.outputs) or script_prose(file)
        belongings = Belongings(job, result.ledger, prose, folder, root)
        for name in belongings.to_copy + belongings.outputs:
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(file.parent / name, draft / name)
            (draft / name).chmod(0o644)

        settings = {"script": file.name, **params}
        if belongings.bibliography:
            settings["bibliography"] = belongings.bibliography
        languages = list(dict.fromkeys(source_languages(report).values()))
        texts = _outlines(prose, result.outputs, languages, is_script=prose.file == file)
        for name, text in (texts | {"chapter.toml": tomlkit.dumps(settings)}).items():
            (draft / name).write_text(text, encoding="utf-8")

    if not saved and belongings.is_complete:
        _keep(result, job, slug, root)
    status("")
    print_text("\n  ".join([f"Added {nearby(folder)}. Copied:", *few(belongings.to_copy)]))
    if texts:
        print_text("\n  ".join(["Wrote, for you to edit or translate:", *texts]))
    if belongings.left:
        print_text("\n  ".join(["Left behind:", *belongings.left]))
    for line in belongings.notes + ([] if saved else add_requirements(root, job, result.ledger)):
        print_text(line)
    print_text("See it with `fitbook serve`.")


def _readme(script: Path, outputs: Outputs) -> Prose | None:
    """A README that shows a figure which the script saves is the script's write-up."""
    for file in script.parent.glob("[Rr][Ee][Aa][Dd][Mm][Ee].md"):
        text = read_text(file)
        if script.suffix == ".py" and outputs.saved_figures.keys() & linked_files(text):
            return Prose(file, text)
    return None


def _outlines(
    prose: Prose, outputs: Outputs, languages: list[str], is_script: bool
) -> dict[str, str]:
    """For each translation, the original's text with its cells in place, and its labels."""
    texts = {} if is_script else {f"{languages[0]}.md": prose.text}
    has_title = prose.text.startswith("---") or re.search(r"^# ", prose.text, re.MULTILINE)
    title = (
        "" if has_title else f"---\ntitle: {json.dumps(prose.title, ensure_ascii=False)}\n---\n\n"
    )
    drawings = (figure for figure in outputs.figures.values() if isinstance(figure, Drawing))
    labels = dict.fromkeys(name for drawing in drawings for name in names_in(drawing.svg))
    lines = [f'# {tomlkit.string(label).as_string()} = ""\n' for label in labels]
    for code in languages[1:]:
        texts[f"{code}.md"] = title + prose.text.rstrip() + "\n"
        if lines:
            texts[f"{code}.toml"] = "# To translate a label, fill it in and remove its #.\n"
            texts[f"{code}.toml"] += "".join(lines)
    return texts


def _keep(result: Result, trial: Job, slug: str, root: Path) -> None:
    """The copy reads the same bytes, so the first build need not run it again."""
    report = load_report(root)
    chapter = next(chapter for chapter in report.chapters if chapter.slug == slug)
    ledger = result.ledger.moved(trial.chapter.folder, chapter.folder)
    ledger.reads |= {read: fingerprint(read) for read in ledger.assumed}
    ledger.written = {path: found for path, found in ledger.written.items() if Path(path).exists()}
    job = Job.of(chapter, Inputs(root), report.settings.seed)
    Store(report.workspace).keep(job, replace(result, ledger=ledger))
