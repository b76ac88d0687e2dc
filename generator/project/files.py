"""The kinds of file that an author can bring, and finding them by name."""

import glob
import os
import re
from collections.abc import Sequence
from pathlib import Path

from generator.errors import ReportError, suggest

MARKDOWN = (".md", ".markdown")
CODE = (".ipynb", ".py")
SUFFIXES = MARKDOWN + CODE


def is_notebook(file: Path) -> bool:
    return file.suffix.lower() == ".ipynb"


def is_one_file(path: Path) -> bool:
    """Whether the user means a file by this path, rather than a report's folder."""
    return path.is_file() or (path.suffix.lower() in SUFFIXES and not path.is_dir())


def check_source(file: Path) -> None:
    if not file.is_file():
        advice = suggest(file.name, [path.name for path in files_beside(file, SUFFIXES)])
        raise ReportError(f"There is no such file. {advice}", file)
    if file.suffix.lower() not in SUFFIXES:
        raise ReportError("Give a .md, .ipynb or .py file, or a report's folder.", file)


def files_beside(file: Path, suffixes: tuple[str, ...]) -> list[Path]:
    found = (path for path in file.parent.glob("[!.]*") if path.suffix.lower() in suffixes)
    return sorted(path for path in found if path.is_file())


def find_scripts(names: Sequence[str], folder: Path) -> tuple[Path, ...]:
    """The scripts that these names or wildcards mean. A name that matches none is kept."""
    found: list[Path] = []
    for name in filter(None, names):
        file = folder / name.replace("\\", "/")
        matches = [] if file.exists() else _matching_scripts(name, folder)
        found += sorted(matches, key=_natural_order) or [file]
    return tuple(dict.fromkeys(Path(os.path.normpath(file)) for file in found))


def _matching_scripts(pattern: str, folder: Path) -> list[Path]:
    names = glob.glob(pattern, root_dir=folder)  # noqa: PTH207 (Path.glob takes no absolute one)
    return [folder / name for name in names if name.endswith(CODE)]


def _natural_order(file: Path) -> str:
    """main_p10.py comes after main_p2.py."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), str(file))
