"""Watching, from inside a worker, which files the code reads and writes."""

# The hook hears every `open`, so paths stay strings.
# ruff: noqa: PTH100, PTH112

import functools
import os
import site
import sys
import sysconfig
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import source_from_cache
from typing import Any

from generator.project.inputs import PACKAGE, Read, fingerprint
from generator.worker.streams import flush_streams

Report = Callable[..., None]

LIBRARY_FOLDERS = [
    *(sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")),
    *(folder for folder in site.getsitepackages() if folder != sys.prefix),  # as Windows lists
    site.getusersitepackages(),
    str(PACKAGE),
    *filter(None, [sys.pycache_prefix]),
]
# The libraries' versions are in every key already, and the rest is not the author's.
DEVICES = ["/dev", "/proc", "/sys", os.path.abspath(os.devnull)]
UNWATCHED = tuple(f"{folder}{os.sep}" for folder in [*LIBRARY_FOLDERS, *DEVICES])
# The events that change a path, and which of their arguments are paths.
CHANGES = {
    "os.mkdir": [0],
    "os.remove": [0],
    "os.rename": [0, 1],
    "os.rmdir": [0],
    "os.truncate": [0],
    "os.link": [1],
    "os.symlink": [1],
    "shutil.rmtree": [0],
    "_winapi.CopyFile2": [1],
}
STARTS_PROCESS = {"os.fork", "os.posix_spawn", "os.system", "subprocess.Popen"}
READS = {"open", "os.listdir", "os.scandir", "shutil.copyfile", "sqlite3.connect"}
EVENTS = frozenset({*READS, *CHANGES, *STARTS_PROCESS})
PROBES = [(os, "stat"), (os.path, "exists"), (os.path, "isfile"), (os.path, "isdir")]


_thread = threading.local()


@contextmanager
def unheard() -> Iterator[None]:
    """For fitbook's own looks at files, which are not the code's."""
    _thread.is_unheard = True
    try:
        yield
    finally:
        _thread.is_unheard = False


class Audit:
    """An audit hook can't be removed, so it suits only a process that ends with its job."""

    def __init__(self, report: Report, before_write: Callable[[str], None]) -> None:
        self._report, self._before_write = report, before_write
        self._told: set[tuple[str, str, bool]] = set()
        self._written: set[str] = set()
        self._process, self._is_listening = os.getpid(), True

        def hook(event: str, arguments: tuple[Any, ...]) -> None:
            if event in EVENTS:  # it hears even id(), so the rest must cost next to nothing
                self._hear(event, arguments)

        sys.addaudithook(hook)
        for module, name in PROBES:  # these raise no event
            setattr(module, name, self._probing(getattr(module, name)))

    def close(self) -> None:
        self._is_listening = False

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            path, _, flags = arguments
            if not flags & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL):
                self._note("bytes", path)
            if flags & (os.O_WRONLY | os.O_RDWR):
                self._note("write", path)
        elif event in ("os.listdir", "os.scandir"):
            self._note("names", "." if arguments[0] is None else arguments[0])
        elif event in ("sqlite3.connect", "shutil.copyfile"):
            self._note("bytes", arguments[0])
        elif event in STARTS_PROCESS:
            flush_streams()  # what is printed so far must come before what the new process prints
        else:
            is_relative_to_descriptor = event in ("os.remove", "os.rmdir") and arguments[1] != -1
            if not is_relative_to_descriptor:
                for index in CHANGES[event]:
                    self._note("folder" if event == "os.mkdir" else "write", arguments[index])

    def _probing(self, probe: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(probe)
        def noted(path: Any, **options: Any) -> Any:
            if options.get("dir_fd") is None:
                self._note("exists", path)
            return probe(path, **options)

        for supported in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
            if probe in supported:
                supported.add(noted)
        return noted

    def _note(self, how: str, given: Any) -> None:
        if not self._is_listening or getattr(_thread, "is_unheard", False):
            return
        if not isinstance(given, str | bytes | os.PathLike):
            return
        path = os.path.abspath(os.fsdecode(given))
        if not f"{path}{os.sep}".startswith(UNWATCHED):
            with unheard():
                self._tell(how, path)

    def _tell(self, how: Any, path: str) -> None:
        if how == "folder" and os.path.isdir(path):
            return
        if how in ("write", "folder"):
            self._before_write(path)
        if how == "names" and _is_importing():
            return
        if path.endswith(".pyc") and "__pycache__" in path:
            path = source_from_cache(path)
        news = how, path, path in self._written
        if news in self._told or os.getpid() != self._process:  # a fork would garble the pipe
            return
        self._told.add(news)
        if how in ("write", "folder"):
            self._written.add(path)
            self._report("write", path)
        else:
            read = Read(how, path)
            self._report("read", read, None if path in self._written else fingerprint(read))


def _is_importing() -> bool:
    """Python lists each folder on its path, but an unrelated file there changes no import."""
    return "importlib" in sys._getframe(5).f_code.co_filename
