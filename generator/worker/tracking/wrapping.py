"""Hearing a call: by its audit event, or through a wrapper if it raises none."""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

LISTENERS: dict[str, list[Callable[..., None]]] = {}  # by audit event


def on_event(event: str, listen: Callable[..., None]) -> None:
    """Call `listen` with the event's name and arguments, until the process ends."""
    if not LISTENERS:
        sys.addaudithook(_dispatch)
    LISTENERS.setdefault(event, []).append(listen)


def _dispatch(event: str, arguments: tuple[Any, ...]) -> None:
    if event in LISTENERS:  # even id() raises an event, so there is one hook, and it is quick
        for listen in LISTENERS[event]:
            listen(event, *arguments)


def before(owner: Any, name: str, listen: Callable[..., None], if_missing: object = None) -> None:
    """Have a module's or a class's function call `listen` first, with the same arguments.

    If `listen` raises FileNotFoundError and `if_missing` is given, the call returns that instead.
    """
    original = getattr(owner, name)
    if isinstance(original, type):
        setattr(owner, name, _subclass(original, listen, owner.__name__))
        return

    @functools.wraps(original)
    def heard(*arguments: Any, **options: Any) -> Any:
        try:
            listen(*arguments, **options)
        except FileNotFoundError:
            if if_missing is None:
                raise
            return if_missing
        return original(*arguments, **options)

    replace(owner, name, heard)


def replace(owner: Any, name: str, wrapper: Any) -> None:
    """Put a wrapper in a function's place, so that it still pickles and passes for the function."""
    original = getattr(owner, name)
    setattr(owner, name, wrapper)
    if not isinstance(owner, ModuleType):
        return
    home = sys.modules.get(getattr(original, "__module__", None) or "")
    if getattr(home, name, None) is original and home.__name__ != os.name:  # type: ignore[union-attr]
        setattr(home, name, wrapper)  # the library's own modules call it there
    wrapper.__module__, wrapper.__qualname__ = owner.__name__, name
    for supported in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
        if original in supported:
            supported.add(wrapper)


def _subclass(original: type, listen: Callable[..., None], module: str) -> type:
    """A compiled class can't be changed, so a subclass of the same name calls `listen`."""

    def start(self: Any, *arguments: Any, **options: Any) -> None:
        listen(*arguments, **options)
        original.__init__(self, *arguments, **options)  # type: ignore[misc]

    members = {"__init__": start, "__slots__": (), "__module__": module}
    return type(original.__name__, (original,), members)
