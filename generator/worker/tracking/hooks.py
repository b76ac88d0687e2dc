"""Hearing what Python itself does: through its audit events, and wrappers where it raises none."""

from __future__ import annotations

import io
import os
import pathlib
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib.util import source_from_cache
from typing import Any

from . import databases, natives, programs
from .log import Caller, Log, caller
from .wrapping import before, on_event

# The events that change a path, and which of their arguments are paths.
CHANGES = {
    "os.remove": [0],
    "os.rename": [0, 1],
    "os.rmdir": [0],
    "os.truncate": [0],
    "os.utime": [0],
    "os.link": [1],
    "os.symlink": [1],
    "shutil.rmtree": [0],
    "_winapi.CopyFile2": [1],
}
READS_FIRST_ARGUMENT = {"cpython.run_file", "os.link", "os.rename", "_winapi.CopyFile2"}
NO_DIR_FD = -1
NETWORK = ("socket.getaddrinfo", "socket.gethostbyname")
# Only these hand a file's size and time to their caller. Others ask just whether it is there.
GIVE_STATUS = {"stat", "lstat", "getsize", "getmtime", "getctime", "getatime"}
IMPORTERS = {"importlib", "_frozen_importlib", "_frozen_importlib_external"}
WHOLE_LISTINGS = {"iterdir", "walk"}  # in pathlib, whose other listings serve a glob


def install() -> Log:
    """An audit hook can't be removed, so this suits only a process that ends with its run."""
    log = Log()
    listeners = Events(log).listeners()
    for module in (databases, natives, programs):
        listeners |= module.listeners(log)

    def listen(event: str, *arguments: Any) -> None:
        if not log.is_busy:
            listeners[event](event, *arguments)

    for event in listeners:
        on_event(event, listen)
    sys.meta_path.insert(0, ModuleSearch(log))
    _hear_probes(log)
    _hear_variables(log)
    natives.hear_entry_points(log)
    databases.hear_connections(log)
    if log.edited_sources:
        _serve_edited_sources(log)
    if log.copy and log.copy.hidden:
        _hide_from_listings(log.copy.hidden)
    return log


class Events:
    """The listeners for Python's own work on files. Each is given the event and its arguments."""

    def __init__(self, log: Log) -> None:
        self._log = log

    def listeners(self) -> dict[str, Callable[..., None]]:
        return {
            **dict.fromkeys([*CHANGES, *READS_FIRST_ARGUMENT], self._change),
            **dict.fromkeys(["os.listdir", "os.scandir"], self._list),
            **dict.fromkeys(NETWORK, lambda *_: self._log.tell("network")),
            **dict.fromkeys(["tempfile.mkstemp", "tempfile.mkdtemp"], self._temporary),
            "glob.glob": lambda _, pattern, *__: self._glob(pattern),
            "pathlib.Path.glob": lambda _, folder, pattern: self._glob(pattern),
            "pathlib.Path.rglob": lambda _, folder, pattern: self._glob(f"**/{pattern}"),
            "open": self._open,
            "os.chdir": lambda _, folder: self._log.read("exists", folder),
            "os.mkdir": self._make_folder,
        }

    def _open(self, _: str, path: Any, mode: object, flags: int) -> None:
        asker, writes = caller(), flags & (os.O_WRONLY | os.O_RDWR)
        if writes and _is_caching_bytecode(asker):
            return self._log.refuse_bytecode(path)
        is_import = _is_import(asker)
        if is_import and not writes:
            with suppress(ValueError, TypeError):
                path = source_from_cache(path)
        if not flags & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL):
            self._log.read("module" if is_import else "bytes", path, asker.is_author)
        if writes:
            if not flags & os.O_TRUNC:
                self._log.bring("bytes", path)
            self._log.write(path)

    def _make_folder(self, _: str, path: Any, *__: object) -> None:
        if _is_caching_bytecode(caller()):
            self._log.refuse_bytecode(path)
        elif not os.path.isdir(path):
            self._log.write(path, "mkdir")

    def _change(self, event: str, *arguments: Any) -> None:
        if event in ("os.remove", "os.rmdir") and arguments[1] != NO_DIR_FD:
            return  # it is relative to an open folder, as within rmtree, which is logged already
        if event in READS_FIRST_ARGUMENT:
            self._log.bring("tree", arguments[0])
            self._log.read("bytes", arguments[0])
        for index in CHANGES.get(event, ()):
            if event in ("os.truncate", "os.utime"):
                self._log.bring("bytes", arguments[index])
            self._log.write(arguments[index])

    def _list(self, event: str, folder: Any) -> None:
        folder, asker = "." if folder is None else folder, caller()
        if _is_import(asker):  # an unrelated file in a folder on Python's path changes no import
            return self._log.bring("modules", folder)
        self._log.read("matches" if _is_glob(asker) else "names", folder)
        if event == "os.scandir" and asker.is_author and not asker.through:
            self._log.read("stamps", folder)  # its entries give sizes and times unheard

    def _glob(self, pattern: Any) -> None:
        self._log.tell("pattern", os.fsdecode(pattern))

    def _temporary(self, event: str, path: Any) -> None:
        if event == "tempfile.mkdtemp" and caller("tempfile").is_author:
            self._log.tell("temporary", os.fsdecode(path))
        self._log.overlook(path)


class ModuleSearch:
    """An import finder that finds nothing, but notes where the author's imports will look."""

    def __init__(self, log: Log) -> None:
        self._log = log

    def find_spec(self, name: str, path: Any = None, *_: object) -> None:
        for folder in filter(self._log.watches, list(path or sys.path)):
            self._log.bring("exists", folder)
            if path or caller().is_author:
                base = os.path.join(folder, name.rpartition(".")[2])
                for candidate in (f"{base}.py", os.path.join(base, "__init__.py")):
                    self._log.read("exists", candidate)


def _is_import(asker: Caller) -> bool:
    return bool(asker.through) and asker.through[0].package in IMPORTERS


def _is_caching_bytecode(asker: Caller) -> bool:
    """As an import does. `py_compile` writes it through importlib too, but is meant to."""
    return _is_import(asker) and any(call.function == "set_data" for call in asker.through)


def _is_glob(asker: Caller) -> bool:
    if any(call.package == "glob" for call in asker.through):
        return True
    in_pathlib = {call.function for call in asker.through if call.package == "pathlib"}
    return bool(in_pathlib) and in_pathlib.isdisjoint(WHOLE_LISTINGS)


def _hear_probes(log: Log) -> None:
    """Asking whether a path is there, or how large it is, raises no audit event."""

    def status(path: Any, *_: object, dir_fd: object = None, **__: object) -> None:
        if dir_fd is None and log.watches(path):
            asker = caller()
            is_handed_over = all(call.function in GIVE_STATUS for call in asker.through)
            log.read("stamp" if is_handed_over else "exists", path, asker.is_author)

    def presence(*arguments: Any, **options: Any) -> None:
        path = [*arguments, *options.values()][0]
        if log.watches(path):
            log.read("exists", path, caller().is_author)

    def link(*arguments: Any, **options: Any) -> None:
        log.read("link", [*arguments, *options.values()][0])

    for name in ("stat", "lstat"):
        before(os, name, status)
    before(os, "access", presence, if_missing=False)
    for name in ("exists", "lexists", "isfile", "isdir"):  # on Windows these don't call os.stat
        before(os.path, name, presence, if_missing=False)
    before(os, "readlink", link)
    before(os.path, "realpath", link)
    if accessor := getattr(pathlib, "_NormalAccessor", None):  # up to 3.10, it has its own copies
        for name in ("stat", "lstat", "readlink"):
            setattr(accessor, name, staticmethod(getattr(os, name)))


def _hear_variables(log: Log) -> None:
    """Only the author's reads count. Libraries ask about the terminal, which changes no result."""

    def variable(_: object, name: Any = "*") -> None:
        if not log.is_busy and caller().is_author:
            log.tell("variable", os.fsdecode(name))

    before(type(os.environ), "__getitem__", variable)
    before(type(os.environ), "__iter__", variable)  # all of them


def _serve_edited_sources(log: Log) -> None:
    """A spawned process reads the script again, and must find the parameters that were set."""
    open_code = io.open_code
    io.open_code = lambda path: open_code(log.edited_sources.get(os.path.abspath(path), path))


def _hide_from_listings(hidden: set[str]) -> None:
    """The copy lacks the hidden files, but an absolute path leads to the folder that has them."""
    list_folder, scan_folder = os.listdir, os.scandir

    def is_shown(folder: Any, name: Any) -> bool:
        if isinstance(folder, int):
            return True
        return os.fsdecode(os.path.abspath(os.path.join(folder or ".", name))) not in hidden

    class Scan:
        def __init__(self, path: Any = ".") -> None:
            with scan_folder(path) as found:
                self._entries = iter([entry for entry in found if is_shown(path, entry.name)])

        def __iter__(self) -> Iterator[Any]:
            return self

        def __next__(self) -> Any:
            return next(self._entries)

        def __enter__(self) -> Scan:
            return self

        def close(self, *_: object) -> None:
            """The real scan is closed already."""

        __exit__ = close

    def listdir(path: Any = ".") -> list[Any]:
        return [name for name in list_folder(path) if is_shown(path, name)]

    os.listdir, os.scandir = listdir, Scan  # type: ignore[assignment]
