"""Making a worker look, to an author's code, like a Python started for that code alone."""

from __future__ import annotations

import atexit
import builtins
import getpass
import importlib
import importlib.util
import pkgutil
import random
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from generator.worker.audit import unheard
from generator.worker.task import Task


@contextmanager
def as_main_program(task: Task, folder: Path) -> Iterator[None]:
    """The modules in `folder` come first, and the global generators start from the seed."""
    file, seed = Path(task.file), task.seed
    sys.argv = [file.name, *task.arguments]
    sys.path.insert(0, str(folder))
    sys.dont_write_bytecode = True  # it is checked by size and time, which miss a quick edit
    importlib.invalidate_caches()
    sys.breakpointhook = builtins.input = getpass.getpass = no_keyboard
    random.seed(seed)
    words = [seed % 2**32, seed >> 32] if seed >> 32 else seed
    after_import("numpy.random", lambda module: module.seed(words))
    after_import("torch", lambda module: module.manual_seed(seed))

    # The author's generator.py or statistics.py wins over a module that is loaded already.
    with unheard():
        names = {module.name for module in pkgutil.iter_modules([str(folder)])}
    names -= {file.stem, "__main__", *sys.builtin_module_names}
    hidden = {name: sys.modules.pop(name) for name in names & sys.modules.keys()}
    try:
        yield
        threading._shutdown()  # type: ignore[attr-defined]  # waits for threads, as at an exit
        atexit._run_exitfuncs()
    finally:
        sys.modules.update(hidden)


def after_import(name: str, action: Callable[[Any], object]) -> None:
    """Act on a module now if it is loaded, and otherwise if it ever is."""
    if name in sys.modules:
        action(sys.modules[name])
    else:
        sys.meta_path.insert(0, _Trigger(name, action))


class _Trigger:
    def __init__(self, name: str, action: Callable[[Any], object]) -> None:
        self.name, self.action, self.is_finding = name, action, False

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name != self.name or self.is_finding:
            return None
        self.is_finding = True
        spec = importlib.util.find_spec(name)
        self.is_finding = False
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_act(module: ModuleType) -> None:
                execute(module)
                self.action(module)

            spec.loader.exec_module = execute_and_act  # type: ignore[method-assign]
        return spec


def no_keyboard(*_: object, **__: object) -> NoReturn:
    raise EOFError(
        "nobody can type or click during a build. Give the value in the code, or delete a pause"
    )
