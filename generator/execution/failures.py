"""Turning whatever stopped a run into an error that gives the place, the cause and the fix."""

import linecache
import re
from pathlib import Path

from generator.errors import ReportError
from generator.execution.job import Job, OwnCode, Script
from generator.worker.task import Failure

# Libraries that are installed by another name than they are imported by.
DISTRIBUTIONS = {
    "Bio": "biopython",
    "IPython": "ipython",
    "PIL": "pillow",
    "bs4": "beautifulsoup4",
    "cv2": "opencv-python",
    "dotenv": "python-dotenv",
    "imblearn": "imbalanced-learn",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
    "umap": "umap-learn",
    "yaml": "pyyaml",
}
CELL = re.compile(r"<cell (\d+)>")


class WorkerTraceback(Exception):
    """Where a failure arose in the worker, for `--traceback`."""


def explain(failure: Failure, job: Job) -> ReportError:
    """The failure, at the last line of the author's own code that ran."""
    error = _explained(failure, job)
    error.__cause__ = WorkerTraceback(failure.traceback)
    return error


def sudden_death(job: Job, code: int) -> ReportError:
    cause = (
        "Did it call os._exit?" if 0 <= code < 128 else "Did a library crash, or memory run out?"
    )
    message = f"The process that ran '{job.name}' died with exit code {code}. {cause}"
    return ReportError(message, job.file if isinstance(job, OwnCode) else job.chapter.file)


def _explained(failure: Failure, job: Job) -> ReportError:
    chapter, line = job.chapter, failure.line
    if "ReportError" in failure.kinds:
        return ReportError(failure.message, Path(failure.file or chapter.file), line)
    if not isinstance(job, OwnCode):
        return ReportError(_message(failure, job, ""), chapter.file)
    if found := CELL.fullmatch(failure.file or ""):
        cell = job.cells[min(int(found[1]), len(job.cells)) - 1]
        code = dict(enumerate(cell.source.split("\n"), start=1)).get(line or 1, "").strip()
        place = f"Code cell {cell.number}, line {line}"
        return ReportError(f"{place}: {_message(failure, job, code)}\n    {code}", job.file)
    file = failure.file or str(job.file)
    linecache.checkcache(file)
    return ReportError(_message(failure, job, linecache.getline(file, line or 0)), Path(file), line)


def _message(failure: Failure, job: Job, code: str) -> str:
    cause = f"{failure.kinds[0]}: {failure.message}"
    if advice := _advice(failure, job, code):
        cause = f"{cause.rstrip('.: ')}. {advice}"
    if not isinstance(job, Script):
        cause = f"The experiment of '{job.chapter.slug}' failed. {cause}"
    return "\n".join([cause, *failure.notes])


def _advice(failure: Failure, job: Job, code: str) -> str:
    kinds = set(failure.kinds)
    if name := failure.missing_package:
        if "google.colab".startswith(name):
            return "Only Colab has it. To show its saved outputs, give --saved, or set run = false."
        package = name.partition(".")[0]
        command = job.python.install_command(DISTRIBUTIONS.get(package, package))
        advice = f"If it is a library, install it with:\n    {command}"
        if isinstance(job, Script):
            advice += "\nOr name the Python that has it with --python."
        return advice
    if "FileNotFoundError" in kinds:
        advice = "To find a file beside the chapter, name it in a Path setting."
        if isinstance(job, Script):
            advice = "The code runs in its own folder, so put the file there."
        if job.chapter.number:
            advice += ' If another chapter writes it, add needs = ["that-chapter"] to chapter.toml.'
        return advice
    if "BdbQuit" in kinds:
        return "Nobody can use a debugger during a build."
    if kinds & {"IndexError", "SystemExit", "ValueError"} and re.search("argv|parse_args", code):
        return 'The script gets no arguments unless it is given args = ["…"], or --set NAME=VALUE.'
    return ""
