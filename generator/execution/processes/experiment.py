"""Running a module with `run(params, seed)`: a built-in kind, or a chapter's experiment.py."""

import importlib
import importlib.util
import pkgutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any

from msgspec.structs import astuple

from generator.errors import ReportError, suggest
from generator.exhibits import Table
from generator.outputs import Outputs
from generator.outputs.files import file_name
from generator.params import Settings
from generator.project.results import dataset_files, plain
from generator.project.settings import convert, line_of
from generator.worker.interpreter import as_main_program
from generator.worker.task import Task

KINDS = "generator.experiments"  # the package in which a built-in kind is found by its name
# What each function yields, and an attribute that tells it without importing Matplotlib.
EXHIBITS = {
    "figures": ("Matplotlib Axes", "figure"),
    "tables": ("a Table", "rows"),
    "explorers": ("an Explorer", "controls"),
}


def run(task: Task, temporary: Path) -> Outputs:
    folder = Path(task.folder)
    with _module_of(task) as module:
        kind = getattr(module, "Params", Settings)
        if not (hasattr(module, "run") and issubclass(kind, Settings)):
            raise TypeError("it needs run(params, seed), and its Params must subclass Settings")
        params = convert(task.params, kind, folder, folder / "chapter.toml")
        result = module.run(params, task.seed)
        if not isinstance(values := plain(result), dict):
            raise TypeError(f"run must return a dataclass, not {type(result).__name__}")

        datasets = dataset_files(values)
        files = [setting for setting in astuple(params) if hasattr(setting, "publish")]
        for licence in filter(None, (getattr(file, "licence", None) for file in files)):
            datasets[Path(licence).name] = (folder / licence).read_bytes()
        return replace(
            _drawings(module, result, temporary if task.wants_pngs else None),
            values=values,
            params=plain(params),
            tables={name: _plain_table(table) for name, table in _shown(module, "tables", result)},
            datasets=datasets,
            is_private=not all(file.publish for file in files),
        )


@contextmanager
def _module_of(task: Task) -> Iterator[ModuleType]:
    if task.kind:
        yield _built_in(task.kind, Path(task.folder))
    else:
        with as_main_program(task, Path(task.folder)):
            yield _own_module(Path(task.file))


def _built_in(name: str, folder: Path) -> ModuleType:
    modules = pkgutil.iter_modules(importlib.import_module(KINDS).__path__)
    kinds = [module.name for module in modules if not module.name.startswith("_")]
    if name not in kinds:
        advice = suggest(name, kinds + [file.name for file in folder.glob("*.py")])
        line = line_of(["experiment"], file := folder / "chapter.toml")
        raise ReportError(f"There is no experiment '{name}'. {advice}", file, line)
    return importlib.import_module(f"{KINDS}.{name}")


def _own_module(file: Path) -> ModuleType:
    """Under its own name, by which joblib's processes find it, and as a package for `.helper`."""
    name = file.stem if file.stem not in sys.modules else f"chapter_{file.stem}"
    spec = importlib.util.spec_from_file_location(
        name, file, submodule_search_locations=[str(file.parent)]
    )
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _drawings(module: ModuleType, result: Any, png_folder: Path | None) -> Outputs:
    """For the pages or, given a folder to draw them in, as PNGs."""
    if not (hasattr(module, "figures") or hasattr(module, "explorers")):
        return Outputs()
    from generator.figures.explorer import draw_explorer
    from generator.figures.export import house_style, save_picture, to_exhibit

    def png(axes: Any, file: Path) -> bytes:
        save_picture(axes, file)
        return file.read_bytes()

    with house_style():
        figures = _shown(module, "figures", result)
        if png_folder:
            return Outputs(pngs={name: png(axes, png_folder / "0.png") for name, axes in figures})
        return Outputs(
            figures={name: to_exhibit(axes) for name, axes in figures},
            explorers={name: draw_explorer(e) for name, e in _shown(module, "explorers", result)},
        )


def _shown(module: ModuleType, kind: str, result: Any) -> Iterator[tuple[str, Any]]:
    """The module's figures, tables or explorers, under names that are safe for files."""
    names = set()
    for pair in getattr(module, kind, lambda _: ())(result):
        given, exhibit = pair if isinstance(pair, tuple) and len(pair) == 2 else (None, None)
        if not (isinstance(given, str) and hasattr(exhibit, EXHIBITS[kind][1])):
            raise TypeError(f"{kind}(result) must yield pairs of a name and {EXHIBITS[kind][0]}")
        if (name := file_name(given)) in names:
            raise ValueError(f"two {kind} are named '{name}'")
        names.add(name)
        yield name, exhibit


def _plain_table(table: Table) -> Table:
    rows = plain(list(table.rows))
    if any(len(row) != len(table.columns) for row in rows):
        raise ValueError(f"a table has {len(table.columns)} columns, but a row of another length")
    if any(isinstance(cell, list | dict) for row in rows for cell in row):
        raise TypeError("a table's cell must be one number, a text or None")
    rows = [[str(cell) if isinstance(cell, bool) else cell for cell in row] for row in rows]
    return replace(table, columns=list(table.columns), rows=rows)
