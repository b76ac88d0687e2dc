"""Acting on a library only if the author's code loads it."""

from __future__ import annotations

import importlib.util
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

Action = Callable[[Any], object]


class Triggers:
    """An import finder that finds nothing itself, but follows the loading of some modules."""

    def __init__(self) -> None:
        self.actions: dict[str, list[Action]] = {}
        self._finding: set[str] = set()

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name not in self.actions or name in self._finding:
            return None
        self._finding.add(name)
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self._finding.remove(name)
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_act(module: ModuleType) -> None:
                execute(module)
                for action in self.actions[name]:
                    action(module)

            spec.loader.exec_module = execute_and_act  # type: ignore[method-assign]
        return spec


TRIGGERS = Triggers()


def after_import(name: str, action: Action) -> None:
    """Act on a module now if it is loaded, and otherwise if it ever is."""
    if name in sys.modules:
        action(sys.modules[name])
        return
    if not TRIGGERS.actions:
        sys.meta_path.insert(0, TRIGGERS)
    TRIGGERS.actions.setdefault(name, []).append(action)
