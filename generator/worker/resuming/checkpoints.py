"""The whole state of a program between two of its cells."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable
from functools import partial

from generator.worker.inspecting import is_authors_module
from generator.worker.resuming.libraries import KEEP_HIDDEN_STATE, SETTINGS, CannotRestore
from generator.worker.resuming.memory import Memory
from generator.worker.script import Program
from generator.worker.tracking.imports import after_import

MAX_BYTES = 2 * 10**9  # of all the copies that one process holds
REACH_ANY_VARIABLE = {"globals", "locals", "vars", "eval", "exec", "get_ipython"}


class Settings:
    """The libraries' global settings, each as a function that puts it back."""

    def __init__(self) -> None:
        self._as_imported: dict[str, Callable[[], None]] = {}
        for name in SETTINGS:
            after_import(name, partial(self._note_import, name))

    def saved(self) -> Callable[[], None]:
        """Put back as they are now. A library that is imported later goes back to its defaults."""
        now = {name: _saved(name) for name in self._as_imported}

        def restore() -> None:
            for each in (self._as_imported | now).values():
                each()

        return restore

    def _note_import(self, name: str, _: object) -> None:
        def refuse() -> None:
            raise CannotRestore(f"{name}'s settings can't be copied")

        try:
            self._as_imported[name] = _saved(name)
        except Exception:  # a version that we have not met must not stop its import
            self._as_imported[name] = refuse


class Checkpoint:
    def __init__(self, program: Program, settings: Settings, seconds: float, room: int) -> None:
        """It takes at most that many seconds to make, and that many bytes."""
        self._variables, self._modules = dict(program.namespace), set(sys.modules)
        self._used: set[str] = set()  # the names in the cells that have run since
        helpers = filter(is_authors_module, list(sys.modules.values()))
        roots = [program.namespace, *helpers, *program.kernel.state()]
        self._memory = Memory(roots, seconds, room)
        self._steps = [self._memory.restore, settings.saved(), program.checkpoint()]
        self.size = self._memory.size

    def note_use(self, source: str) -> None:
        """This cell is about to run."""
        self._used.update(re.findall(r"\w+", source))

    def restore(self) -> None:
        self._check()
        for name in sys.modules.keys() - self._modules:
            if is_authors_module(sys.modules[name]):  # it runs again when it is next imported
                del sys.modules[name]
        for step in self._steps:
            step()
        self._used.clear()

    def _check(self) -> None:
        """Refuse if the cells since may have changed something that can't be put back."""
        for name in KEEP_HIDDEN_STATE:
            if name in sys.modules:
                raise CannotRestore(f"{name} keeps state that can't be copied")
        reaches_any = not self._used.isdisjoint(REACH_ANY_VARIABLE)
        used = [name for name in self._variables if reaches_any or name in self._used]
        for name in used:
            if kind := self._memory.lost_part(self._variables[name]):
                raise CannotRestore(f"a later cell used '{name}', and its {kind} can't be put back")


def _saved(name: str) -> Callable[[], None]:
    saved = SETTINGS[name](sys.modules[name])
    memory = Memory(saved.parts, seconds=10, room=MAX_BYTES)

    def restore() -> None:
        memory.restore()
        for step in saved.steps:
            step()

    return restore
