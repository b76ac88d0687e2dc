"""One process's log of what it read and wrote. The build reads it in execution/record.py.

A path is read in one of these ways, each of which makes the result depend on something else:

    bytes, module   the file's contents
    stamp           its size and time
    exists          whether it is there
    link            where it leads
    names           the names in a folder
    matches         those that a glob pattern matches
    stamps          the size and time of all in a folder
"""

from __future__ import annotations

import errno
import json
import os
import site
import sys
import sysconfig
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple, NoReturn

from . import paths
from .copy import Copy

SETTINGS = "FITBOOK_TRACKING"  # the variable that names the folder of logs
PACKAGE = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
LIBRARY_FOLDERS = [
    *(sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")),
    *(folder for folder in sys.path if folder.endswith(("site-packages", "dist-packages", "DLLs"))),
    site.getusersitepackages(),
    PACKAGE,
    *filter(None, [sys.pycache_prefix]),
]
LIBRARY_FOLDERS += [*map(os.path.realpath, LIBRARY_FOLDERS)]  # as `inspect` spells them
# The libraries' versions are in every key already, and devices are not files.
DEVICES = ["/dev", "/proc", "/sys", "\\\\.", os.path.abspath(os.devnull)]
UNWATCHED = tuple(f"{folder}{os.sep}" for folder in [*LIBRARY_FOLDERS, *DEVICES])
NOT_AUTHORS = (*UNWATCHED, "<frozen")

# These act for whoever calls them.
GO_BETWEENS = {
    *("os", "posixpath", "ntpath", "genericpath", "pathlib", "glob", "shutil", "subprocess"),
    *("collections", "_collections_abc", "ctypes", "inspect", "linecache", "tokenize", "traceback"),
    "string",
    *("importlib", "_frozen_importlib", "_frozen_importlib_external"),
}
# What the log keeps of a path, by the way in which it is read. For any other, that is its stamp.
STATES: dict[str, Callable[[str], object]] = {
    "link": os.path.realpath,
    "names": paths.entries,
    "matches": paths.entries,
    "stamps": paths.stamps,
}


class Call(NamedTuple):
    package: str
    function: str


class Caller(NamedTuple):
    """The code that wants what is happening now."""

    package: str
    is_author: bool
    through: list[Call]  # the go-betweens, innermost first


def caller(*other_go_betweens: str) -> Caller:
    frame: Any = sys._getframe(1)
    through = []
    while frame:
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        if package in GO_BETWEENS or package in other_go_betweens:
            through.append(Call(package, frame.f_code.co_name))
        elif frame.f_globals.get("__package__") != __package__:
            return Caller(package, is_authors(frame.f_code.co_filename), through)
        frame = frame.f_back
    return Caller("", False, through)


def is_authors(source_file: str) -> bool:
    return not source_file.startswith(NOT_AUTHORS)


class Log:
    """Each line is written before the action that it records, so a crash loses none.

    A run for a slider or a redraw works in a `copy` of the author's files, and writes only there.
    """

    def __init__(self) -> None:
        self._folder = os.environ[SETTINGS]
        with open(os.path.join(self._folder, "settings"), encoding="utf-8") as file:
            settings = json.load(file)
        self.edited_sources: dict[str, str] = settings["edited_sources"]
        self.project: str = settings["project"]
        self.copy = Copy(settings["copy"], settings["hidden"]) if settings["copy"] else None
        self._unwatched = (*UNWATCHED, os.path.join(os.path.dirname(self._folder), ""))
        self._logged: set[object] = set()
        self._written: set[str] = set()
        self._brought: set[tuple[str, str]] = set()
        self._process = self._descriptor = -1
        self._thread = threading.local()

    @property
    def is_busy(self) -> bool:
        """Whether this thread is looking at a file for the log's own sake."""
        return getattr(self._thread, "is_busy", False)

    def tell(self, event: str, subject: str = "") -> None:
        """Log an event that is no read or write, such as the use of the network."""
        self._add(event, subject)

    def read(self, how: str, given: Any, by_author: bool = False) -> None:
        if path := self._watched(given):
            if self.copy and self.copy.hides(path):  # reached by its absolute path
                raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), given)
            self.bring(how, path)
            self._add(how, path, by_author, STATES.get(how, paths.stamp))

    def write(self, given: Any, how: str = "write") -> None:
        """`how` is write, which covers deleting, or mkdir."""
        if path := self._watched(given):
            if not self.may_write(path):
                self.refuse(path)
            self.bring("exists", path)
            self._add(how, path)
            self._written.add(path)

    def may_write(self, path: str) -> bool:
        if self.copy is None or paths.is_inside(path, self.copy.root):
            return True
        return paths.is_library_cache(path, self.project) and not self.copy.hides(path)

    def refuse(self, path: str) -> NoReturn:
        self.tell("refused", path)  # which stops the build even if the code catches the error
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), path)

    def bring(self, how: str, given: Any) -> None:
        """Have the copy hold what that way of reading needs."""
        if self.copy and (path := self._watched(given)) and (how, path) not in self._brought:
            self._brought.add((how, path))
            with self.unheard():
                self.copy.bring(how, path, self._written)

    def refuse_bytecode(self, given: Any) -> None:
        """Keep an import from caching it. Python trusts it by size and time, which miss edits."""
        if self._watched(given):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), given)

    def overlook(self, given: Any) -> None:
        """Say nothing of a temporary file or folder."""
        if path := self._watched(given):
            self._unwatched += (os.path.join(path, ""),)

    def watches(self, given: Any) -> bool:
        return self._watched(given) is not None

    def forget(self) -> None:
        """Log everything afresh, as the run is going back to an earlier cell."""
        self._logged, self._written = set(), set()

    @contextmanager
    def unheard(self) -> Iterator[None]:
        self._thread.is_busy = True
        try:
            yield
        finally:
            self._thread.is_busy = False

    def _watched(self, given: Any) -> str | None:
        """Its absolute path, or None if it is a library's, a device or no path at all."""
        if self.is_busy or not isinstance(given, (str, bytes, os.PathLike)):
            return None
        path = os.fsdecode(given)
        above, dots, rest = path.rpartition(f"{os.sep}..{os.sep}")
        if dots and not self.copy:  # `..` after a link leads to the parent of the link's target
            with self.unheard():
                path = os.path.join(os.path.realpath(above + dots), rest)
        path = os.path.abspath(path)
        return None if f"{path}{os.sep}".startswith(self._unwatched) else path

    def _add(
        self,
        event: str,
        subject: str,
        by_author: bool = False,
        state: Callable[[str], object] = lambda _: None,
    ) -> None:
        entry = event, subject, by_author, subject in self._written  # a read counts anew after that
        if entry in self._logged or self.is_busy:
            return
        self._logged.add(entry)
        with self.unheard(), suppress(OSError):  # this process may have outlived the run
            line = json.dumps([time.time_ns(), event, subject, by_author, state(subject)])
            os.write(self._own_file(), f"{line}\n".encode())

    def _own_file(self) -> int:
        if self._process != os.getpid():  # or else a forked child would share its parent's
            name = os.path.join(self._folder, f"{os.getpid()}.log")
            self._descriptor = os.open(name, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
            self._process = os.getpid()
        return self._descriptor
