"""Turning whatever stopped a run into an error that gives the place, the cause and the fix."""

import linecache
import re
import sys
from pathlib import Path

from generator.errors import ReportError, last_place
from generator.execution.job import Job
from generator.worker.audit import UNWATCHED

# Libraries that are installed by another name than they are imported by.
DISTRIBUTIONS = {
    "Bio": "biopython",
    "PIL": "pillow",
    "bs4": "beautifulsoup4",
    "cv2": "opencv-python",
    "dotenv": "python-dotenv",
    "imblearn": "imbalanced-learn",
    "skimage": "scikit-image",
    "umap": "umap-learn",
    "yaml": "pyyaml",
}
CELL = re.compile(r"<cell (\d+)>")


def explain(error: BaseException, job: Job) -> ReportError:
    """The failure, at the last line of the author's own code that ran."""
    chapter = job.chapter
    if isinstance(error, ReportError):
        return ReportError(error.message, error.file or chapter.file, error.line)
    name, line = last_place(error, _is_authors) or (str(job.file), None)
    cause = f"{type(error).__name__}: {getattr(error, 'msg', None) or error}"
    if advice := _advice(error, job, linecache.getline(name, line or 0)):
        cause = f"{cause.rstrip('.: ')}. {advice}"
    message = "\n".join([cause, *filter(None, getattr(error, "__notes__", []))])
    if not job.is_script:
        message = f"The experiment of '{chapter.slug}' failed. {message}"

    if not job.is_own:
        return ReportError(message, chapter.file)
    if cell := CELL.fullmatch(name):
        code = job.cells[int(cell[1]) - 1].source.split("\n")[(line or 1) - 1 :][:1]
        place = f"Code cell {cell[1]}, line {line}"
        return ReportError(f"{place}: {message}\n    {''.join(code).strip()}", job.file)
    return ReportError(message, Path(name), line)


def _is_authors(name: str) -> bool:
    is_file = Path(name).is_absolute() and not name.startswith(UNWATCHED)
    return is_file or CELL.fullmatch(name) is not None


def _advice(error: BaseException, job: Job, code: str) -> str:
    if isinstance(error, ModuleNotFoundError) and error.name:
        package = error.name.partition(".")[0]
        if "google.colab".startswith(error.name):
            return "Only Colab has it. To show its saved outputs, give --saved, or set run = false."
        if package not in sys.modules:
            command = f"{sys.executable} -m pip install {DISTRIBUTIONS.get(package, package)}"
            return f"If it is a library, install it with: {command}"
    if isinstance(error, FileNotFoundError):
        if job.is_script:
            return "The code runs in its own folder, so put the file there."
        return "To find a file beside the chapter, name it in a Path setting."
    if type(error).__name__ == "BdbQuit":
        return "Nobody can use a debugger during a build."
    if isinstance(error, IndexError | SystemExit | ValueError) and re.search(
        "argv|parse_args", code
    ):
        return "The script gets no arguments, so give each one a default."
    return ""
