"""What work depends on: fingerprints of files and folders, and a record of those looked at."""

# Paths are strings here, as there may be a great many of them.
# ruff: noqa: PTH116, PTH123

import fnmatch
import functools
import hashlib
import os
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from generator.worker.tracking import paths

LARGE = 2**24  # a file with more bytes is known by its size and time, since hashing is slow
# Variables that differ from one window or command to the next.
OF_THE_TERMINAL = re.compile(
    r"_|COLUMNS|LINES|(OLD)?PWD|SHLVL|WINDOWID|\w*(SESSION|TERM|TMUX|TTY)\w*"
    r"|(SSH|VSCODE|WT|XPC|__CF)\w*"
)

Fingerprint = str | frozenset[str] | None  # a folder's is its names; None means "not there"


class Read(NamedTuple):
    """One way of looking at a path, or at an environment variable.

    `bytes` is a file's contents, `stamp` its size and time, `exists` its kind, and `link` where it
    leads. `names` lists a folder: those that match `only`, but not `but`.
    """

    how: Literal["bytes", "stamp", "exists", "link", "names", "variable"]
    path: str
    only: tuple[str, ...] = ("*",)  # a folder's name ends in a slash
    but: tuple[str, ...] = ()


def fingerprint(read: Read) -> Fingerprint:
    if read.how == "variable":  # only a digest, as it may be a secret; "*" is all of them
        return digest(_variables() if read.path == "*" else os.environ.get(read.path))
    if read.how == "link":
        return os.path.realpath(read.path)
    if read.how == "names":
        names = paths.entries(read.path)
        return None if names is None else matching(read, names)
    stamp = paths.stamp(read.path)
    if read.how == "stamp":
        return stamp
    if read.how == "exists" or paths.kind(stamp) != "file":
        return paths.kind(stamp)
    try:
        with open(read.path, "rb") as file:
            is_large = os.fstat(file.fileno()).st_size > LARGE
            return stamp if is_large else hashlib.sha256(file.read()).hexdigest()
    except OSError:
        return None


def _variables() -> list[tuple[str, str]]:
    return sorted(pair for pair in os.environ.items() if not OF_THE_TERMINAL.fullmatch(pair[0]))


def matching(read: Read, names: Iterable[str]) -> frozenset[str]:
    only, but = _matcher(read.only), _matcher(read.but)
    return frozenset(name for name in names if only(name) and not but(name))


def visible(folder: Path, *only: str) -> Read:
    return Read("names", str(folder), only or ("*",), (".*", "__pycache__/"))


def is_hidden(name: str) -> bool:
    return name.startswith((".", "__pycache__"))


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def files_under(folder: Path) -> list[Path]:
    """Sorted, and without hidden files or bytecode."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not is_hidden(name))
        found += [Path(parent, name) for name in sorted(names) if not is_hidden(name)]
    return found


class Inputs:
    """All that one build looked at. Fingerprints make keys; times only hint at a later edit."""

    def __init__(self, path: Path) -> None:
        self.path = path  # a report's folder, or its one file
        self.seen: dict[Read, Fingerprint] = {}
        self.of_runs: dict[Read, Fingerprint] = {}  # those of them that the code looked at
        self.edited: set[str] = set()  # paths that changed after they were first seen
        self._known: dict[Read, tuple[object, Fingerprint]] = {}  # with the times that it had

    def peek(self, read: Read) -> Fingerprint:
        """The fingerprint, without making it an input."""
        if read.how not in ("bytes", "names"):
            return fingerprint(read)  # which is as quick as asking for the times
        times = times_of(read.path)
        if read not in self._known or self._known[read][0] != times:
            self._known[read] = times, fingerprint(read)
        return self._known[read][1]

    def look(self, read: Read) -> Fingerprint:
        now = self.peek(read)
        if self.seen.get(read, now) != now:
            self.edited.add(read.path)
        self.seen[read] = now
        return now

    def expect(self, reads: Mapping[Read, Fingerprint]) -> None:
        """Add what a run looked at, as the run found it."""
        self.edited |= {
            read.path for read, then in reads.items() if self.seen.get(read, then) != then
        }
        self.seen.update(reads)
        self.of_runs.update(reads)

    def agree_with(self, seen: Mapping[Read, Fingerprint]) -> bool:
        """Whether all is as an earlier build saw it. If so, its inputs become this one's."""
        if any(self.peek(read) != then for read, then in seen.items()):
            return False
        self.seen.update(seen)
        return True

    def digest(self, files: Iterable[Path | str]) -> str:
        """A digest of these files' names and bytes. A missing file counts too."""
        return digest([(name, self.look(Read("bytes", name))) for name in map(str, files)])

    def changed(self) -> set[str]:
        """The paths that were edited, added or removed since this build first saw them."""
        for read in list(self.seen):
            self.look(read)
        return self.edited

    def files_in(self, folder: Path) -> dict[str, Path]:
        """Its files, by names such as "static/text.css". Adding one is a change too."""
        depth = len(folder.parts)
        files = {"/".join(file.parts[depth:]): file for file in files_under(folder)}
        for parent in {folder, *(file.parent for file in files.values())}:
            self.look(visible(parent))
        return files


@functools.lru_cache(256)
def _matcher(patterns: tuple[str, ...]) -> Callable[[str], object]:
    return re.compile("|".join(map(fnmatch.translate, patterns)) or "(?!)", re.IGNORECASE).match


def times_of(path: str) -> tuple[int, ...] | None:
    """What changes when a file is written or replaced. It is far quicker to get than the bytes."""
    try:
        stat = os.stat(path)
    except (OSError, ValueError):
        return None
    return stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino
