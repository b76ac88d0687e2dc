"""The whole state of a program between two of its cells."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable
from functools import partial

from generator.worker.interpreter import after_import
from generator.worker.resuming.libraries import KEEP_HIDDEN_STATE, SETTINGS, Unfaithful
from generator.worker.resuming.memory import Memory, is_authors_module
from generator.worker.script import Program

MAX_BYTES = 2 * 10**9  # of all the copies that one process holds
REACH_ANY_VARIABLE = {"globals", "locals", "vars", "eval", "exec", "get_ipython"}


class Settings:
    """Each library's global settings as it was imported, for a state from before that."""

    def __init__(self) -> None:
        self._first: dict[str, Callable[[], None]] = {}
        for name in SETTINGS:
            after_import(name, partial(self._note_first, name))

    def saved(self) -> Callable[[], None]:
        """A function that puts them all back as they are now."""
        now = {name: _saved(name) for name in self._first}

        def restore() -> None:
            for each in (self._first | now).values():
                each()

        return restore

    def _note_first(self, name: str, _: object) -> None:
        self._first[name] = partial(_refuse, f"{name}'s settings can't be copied")
        try:
            self._first[name] = _saved(name)
        except Exception:  # a version that we have not met must not stop its import
            return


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

    def note(self, source: str) -> None:
        """This cell is about to run."""
        self._used.update(re.findall(r"\w+", source))

    def check(self) -> None:
        for name in sys.modules.keys() & KEEP_HIDDEN_STATE:
            _refuse(f"{name} keeps state that can't be copied")
        reaches_any = not self._used.isdisjoint(REACH_ANY_VARIABLE)
        for name, value in self._variables.items():
            if (reaches_any or name in self._used) and (kind := self._memory.spoilt(value)):
                _refuse(f"a later cell used '{name}', and its {kind} can't be put back")

    def restore(self) -> None:
        for name in sys.modules.keys() - self._modules:
            if is_authors_module(sys.modules[name]):  # it runs again when it is next imported
                del sys.modules[name]
        for step in self._steps:
            step()
        self._used.clear()


def _saved(name: str) -> Callable[[], None]:
    saved = SETTINGS[name](sys.modules[name])
    memory = Memory(saved.parts, seconds=10, room=MAX_BYTES)

    def restore() -> None:
        memory.restore()
        for step in saved.steps:
            step()

    return restore


def _refuse(reason: str) -> None:
    raise Unfaithful(reason)
