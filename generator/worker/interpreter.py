"""Making a worker look, to an author's code, like a Python started for that code alone."""

from __future__ import annotations

import atexit
import builtins
import getpass
import importlib
import random
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import FileFinder, SourceFileLoader
from pathlib import Path
from typing import Any, NoReturn

from generator.worker.task import Task
from generator.worker.tracking.imports import after_import


@contextmanager
def as_main_program(task: Task, folder: Path) -> Iterator[None]:
    """The modules in `folder` come first, and the global generators start from the seed."""
    file = Path(task.file)
    sys.argv = [file.name, *task.arguments]
    sys.path.insert(0, str(folder))
    importlib.invalidate_caches()
    sys.breakpointhook = builtins.input = getpass.getpass = no_keyboard
    _seed_generators(task.seed)
    if "matplotlib" in sys.modules:
        _read_matplotlibrc(sys.modules["matplotlib"])
    hidden = _hide_shadowed_modules(folder, file)
    try:
        yield
        threading._shutdown()  # type: ignore[attr-defined]  # waits for threads, as at an exit
        atexit._run_exitfuncs()
    finally:
        sys.modules.update(hidden)


def _seed_generators(seed: int) -> None:
    random.seed(seed)
    words = [seed % 2**32, seed >> 32] if seed >> 32 else seed  # NumPy takes 32 bits at a time
    after_import("numpy.random", lambda module: module.seed(words))
    after_import("torch", lambda module: module.manual_seed(seed))


def _hide_shadowed_modules(folder: Path, script: Path) -> dict[str, Any]:
    """The author's generator.py or statistics.py wins over a module that is loaded already."""
    finder = FileFinder(str(folder), (SourceFileLoader, [".py"]))
    loaded = {name for name in sys.modules if "." not in name}
    loaded -= {script.stem, "__main__", *sys.builtin_module_names}
    specs = filter(None, map(finder.find_spec, loaded))
    return {spec.name: sys.modules.pop(spec.name) for spec in specs if spec.loader}


def _read_matplotlibrc(matplotlib: Any) -> None:
    """Matplotlib was loaded ahead, in another folder, so its settings may not be this code's."""
    file = matplotlib.matplotlib_fname()
    if not file.startswith(matplotlib.get_data_path()):
        matplotlib.rc_file(file)


def no_keyboard(*_: object, **__: object) -> NoReturn:
    raise EOFError(
        "nobody can type or click during a build. Give the value in the code, or delete a pause"
    )
