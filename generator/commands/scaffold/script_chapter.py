"""`fitbook add --script`: a chapter from a script or a notebook that exists already."""

import json
import os
import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import tomlkit

from generator.commands.batch import terminal_session
from generator.commands.scaffold.needed_files import NeededFiles
from generator.commands.scaffold.requirements import record_environment
from generator.commands.scaffold.starters import new_chapter
from generator.commands.terminal import print_text
from generator.errors import ReportError, few, nearby
from generator.execution.dependencies.ledger import Ledger
from generator.execution.job import Script
from generator.execution.pythons import find_python, quoted
from generator.outputs import Drawing, Outputs
from generator.pages.article.reading import script_prose, source_languages
from generator.pages.article.scanning import linked_files
from generator.pages.article.sources import Prose
from generator.pipeline.build import run_chapter
from generator.project.files import CODE, check_source, find_scripts, is_notebook
from generator.project.inputs import Inputs
from generator.project.loading import load_report
from generator.project.report import Chapter, ChapterSettings, FileReport
from generator.project.settings import read_text
from generator.project.solutions import with_delimiters
from generator.text import names_in


def add_scripts(root: Path, slug: str, names: Sequence[str], saved: bool, **options: Any) -> None:
    """`options` are those of a build that say how the code is run."""
    report, files = load_report(root), _checked(find_scripts(names, Path.cwd()), saved)
    origin = Path(os.path.commonpath([file.parent for file in files]))
    listed = [file.relative_to(origin).as_posix() for file in files]
    settings: dict[str, Any] = {"script": listed if len(files) > 1 else listed[0]}
    params: dict[str, Any] = {"run": False} if saved else {}
    if values := dict(options["set_values"]):
        params["set"] = values
    own = ChapterSettings(script=tuple(listed))
    original = Chapter(slug, 0, origin, own, params, source=files[0], scripts=files)
    alone = FileReport(origin, report.settings, [original], options["python"])

    with new_chapter(root, slug) as draft, terminal_session() as session:
        outputs, results = run_chapter(alone, original, session)
        runs = {job: result.ledger for job, result in results.items() if isinstance(job, Script)}
        prose = _readme(origin, files, outputs) or script_prose(files, with_delimiters)
        needed = NeededFiles(original, runs, prose, report.content / slug, root)
        for name in needed.to_copy + needed.outputs:
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(origin / name, draft / name)
            (draft / name).chmod(0o644)

        if needed.bibliography:
            settings["bibliography"] = needed.bibliography
        languages = list(dict.fromkeys(source_languages(report).values()))
        texts = _outlines(prose, outputs, languages, is_in_script=prose.file in files)
        for name, text in (texts | {"chapter.toml": tomlkit.dumps(settings | params)}).items():
            (draft / name).write_text(text, encoding="utf-8")

    folder = report.content / slug
    print_text("\n  ".join([f"Added {nearby(folder)}. Copied:", *few(needed.to_copy)]))
    if texts:
        print_text("\n  ".join(["Wrote, for you to edit or translate:", *texts]))
    if needed.left:
        print_text("\n  ".join(["Left behind:", *needed.left]))
    for line in (*needed.notes, *(record_environment(report, runs) if runs else ())):
        print_text(line)
    print_text(f"See it with `fitbook serve{_python_option(runs, folder / listed[0], root)}`.")


def _checked(files: tuple[Path, ...], saved: bool) -> tuple[Path, ...]:
    for file in files:
        check_source(file)
        if file.suffix.lower() not in CODE:
            raise ReportError("Give a Python script (.py) or a notebook (.ipynb).", file)
        if saved and not is_notebook(file):
            raise ReportError("Only a notebook has saved outputs. Leave out --saved.", file)
    return tuple(file.resolve() for file in files)


def _python_option(runs: Mapping[Script, Ledger], copy: Path, root: Path) -> str:
    """The copy may be out of reach of the .venv beside the original."""
    for script in runs:
        if find_python(copy, None, Inputs(root)).prefix != script.python.prefix:
            return f" --python {quoted(script.python.executable)}"
    return ""


def _readme(folder: Path, scripts: Sequence[Path], outputs: Outputs) -> Prose | None:
    """A README that shows a figure which the scripts save is their write-up."""
    if any(map(is_notebook, scripts)):
        return None
    for file in folder.glob("[Rr][Ee][Aa][Dd][Mm][Ee].md"):
        prose = Prose(file, read_text(file))
        if outputs.saved_figures.keys() & linked_files(prose):
            return prose
    return None


def _outlines(
    prose: Prose, outputs: Outputs, languages: list[str], is_in_script: bool
) -> dict[str, str]:
    """For each translation, the original's text with its cells in place, and its labels."""
    texts = {} if is_in_script else {f"{languages[0]}.md": prose.text}
    has_title = prose.text.startswith("---") or re.search(r"^# ", prose.text, re.MULTILINE)
    front_matter = f"---\ntitle: {json.dumps(prose.title, ensure_ascii=False)}\n---\n\n"
    title = "" if has_title else front_matter
    drawings = (figure for figure in outputs.figures.values() if isinstance(figure, Drawing))
    labels = dict.fromkeys(name for drawing in drawings for name in names_in(drawing.svg))
    lines = [f'# {tomlkit.string(label).as_string()} = ""\n' for label in labels]
    for code in languages[1:]:
        texts[f"{code}.md"] = title + prose.text.rstrip() + "\n"
        if lines:
            texts[f"{code}.toml"] = "# To translate a label, fill it in and remove its #.\n"
            texts[f"{code}.toml"] += "".join(lines)
    return texts
