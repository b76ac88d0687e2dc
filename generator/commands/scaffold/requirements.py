"""The report's requirements.txt, from which its Pages workflow installs what chapters import."""

import re
from importlib import metadata
from pathlib import Path

from generator.execution import source
from generator.execution.assumptions import own_code
from generator.execution.job import Job
from generator.execution.ledger import Ledger
from generator.project.inputs import PACKAGE
from generator.project.settings import read_text

# pandas imports these only when it meets such a file.
READERS = {".xlsx": "openpyxl", ".xls": "xlrd", ".parquet": "pyarrow", ".feather": "pyarrow"}
WORKFLOW = ".github/workflows/pages.yml"


def add_requirements(root: Path, job: Job, ledger: Ledger) -> list[str]:
    """List the libraries that the run imported, and give the lines that say so."""
    sources, own_modules = own_code(job, ledger)
    imported = source.packages(sources) - own_modules - {PACKAGE.name}
    if "pandas" in imported:
        suffixes = {Path(read.path).suffix for read, found in ledger.reads.items() if found}
        imported |= {library for suffix, library in READERS.items() if suffix in suffixes}
    providers = metadata.packages_distributions()
    wanted = sorted({_name(name) for module in imported for name in providers.get(module, [])[:1]})

    file = root / "requirements.txt"
    text = read_text(file) if file.exists() else ""
    listed = {_name(line) for line in text.splitlines()}
    pinned = {_name(line) for line in metadata.requires("fitbook") or [] if ";" not in line}
    # vendor/ pins fitbook's own libraries. A local version, as in 2.9+cpu, is on no index.
    new = [
        name if name in pinned else f"{name}=={metadata.version(name).partition('+')[0]}"
        for name in wanted
        if name not in listed
    ]
    if not new:
        return []
    with file.open("a", encoding="utf-8") as stream:
        stream.write("\n" * (text[-1:] not in ("", "\n")) + "".join(f"{line}\n" for line in new))
    lines = [f"Added to requirements.txt: {', '.join(new)}."]
    if (root / WORKFLOW).exists() and "-r requirements.txt" not in read_text(root / WORKFLOW):
        lines.append(f"In {WORKFLOW}, add `-r requirements.txt` to the `pip install` line.")
    return lines


def _name(requirement: str) -> str:
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", requirement.strip())[0]).lower()
