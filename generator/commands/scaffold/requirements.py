"""The report's environment/ folder, from which its Pages workflow sets up the scripts' Python."""

import json
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path

from generator.execution import source
from generator.execution.dependencies.ledger import Ledger
from generator.execution.job import Script
from generator.project.files import is_notebook
from generator.project.program import PACKAGE
from generator.project.report import Report
from generator.project.settings import read_text
from generator.worker import installed

REQUIREMENTS, VERSION = "environment/requirements.txt", "environment/python-version.txt"
WORKFLOW = ".github/workflows/pages.yml"
HEADING = "# The libraries that scripts and notebooks run with, as `fitbook add` found them."
# pandas imports these only when it meets such a file.
READERS = {".xlsx": "openpyxl", ".xls": "xlrd", ".parquet": "pyarrow", ".feather": "pyarrow"}


def record_environment(report: Report, runs: Mapping[Script, Ledger]) -> Iterator[str]:
    """Add the Python and the libraries that the scripts ran with, and give the lines that say so.

    `report` is as it was without them. What is recorded already stays.
    """
    root, python = report.root, next(iter(runs)).python
    (root / "environment").mkdir(exist_ok=True)
    version = python.number.rpartition(".")[0]
    if not (root / VERSION).exists():
        (root / VERSION).write_text(f"{version}\n", "utf-8")
    elif (recorded := read_text(root / VERSION).strip()) != version:
        yield f"This ran in Python {version}, but {VERSION} has {recorded}."

    file = root / REQUIREMENTS
    text = read_text(file) if file.exists() else ""
    listed = {installed.canonical(line): line.strip() for line in text.splitlines()}
    pins = {name: f"{name}=={version}" for name, version in _versions(runs).items()}
    new = [pin for name, pin in pins.items() if name not in listed]
    lines = new if file.exists() else _opening_lines(report) + new
    with file.open("a", encoding="utf-8") as stream:
        if text and not text.endswith("\n"):
            stream.write("\n")
        stream.writelines(f"{line}\n" for line in lines)
    if new:
        yield f"Recorded Python {version} and the versions of {len(new)} libraries in environment/."
    if others := [pin for name, pin in pins.items() if listed.get(name, pin) != pin]:
        yield f"This ran with {', '.join(others)}, but {REQUIREMENTS} keeps its other versions."
    if (root / WORKFLOW).exists() and REQUIREMENTS not in read_text(root / WORKFLOW):
        yield f"{WORKFLOW} does not install these. Take the one that `fitbook init` writes."


def _opening_lines(report: Report) -> list[str]:
    """The scripts that are here already have their libraries in the report's own list."""
    has_scripts = any(chapter.scripts for chapter in report.chapters)
    if has_scripts and (report.root / "requirements.txt").exists():
        return [HEADING, "-r ../requirements.txt"]
    return [HEADING]


def _versions(runs: Mapping[Script, Ledger]) -> dict[str, str]:
    modules = {name for script, ledger in runs.items() for name in _imported(script, ledger)}
    command = [next(iter(runs)).python.executable, installed.__file__, *modules - {PACKAGE.name}]
    answer = subprocess.run(command, capture_output=True, check=True)
    versions: dict[str, str] = json.loads(answer.stdout.splitlines()[-1])
    return versions


def _imported(script: Script, ledger: Ledger) -> set[str]:
    helpers = [Path(path) for path in ledger.used - ledger.assumed if path.endswith(".py")]
    sources = [*script.sources, *(file.read_text("utf-8", "replace") for file in helpers)]
    own = {part for file in helpers for part in (file.stem, file.parent.name)}
    modules = source.packages(sources) - (own - {*script.file.parent.parts})
    if "pandas" in modules:
        modules |= {
            READERS[suffix] for path in ledger.used if (suffix := Path(path).suffix) in READERS
        }
    if is_notebook(script.file) or any(map(source.has_magics, script.sources)):
        modules.add("IPython")
    if "generator" in modules:  # its estimators are at hand in any Python that has these
        modules |= {"matplotlib", "msgspec", "sklearn"}
    return modules
