"""What a result depends on, and the files that its run left.

A result holds while each read finds what the ledger says, and while each file that it wrote is as
it was left or has been edited by hand. For a path that the run itself wrote, the ledger has the
state that the run left, so a run never outdates itself.
"""

import os
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from importlib.util import decode_source
from pathlib import Path
from typing import NamedTuple

from generator.execution import source
from generator.outputs import Outputs
from generator.project.inputs import Fingerprint, Read, digest

Peek = Callable[[Read], Fingerprint]

EDITED_MEANWHILE = "changed while the code ran"  # no file has this fingerprint


class Written(NamedTuple):
    state: Fingerprint
    version: str  # of the result whose run left it so


@dataclass
class Ledger:
    reads: dict[Read, Fingerprint] = field(default_factory=dict)
    written: dict[str, Written] = field(default_factory=dict)
    used: set[str] = field(default_factory=set)  # the files that it found in place, and looked at
    assumed: set[str] = field(default_factory=set)  # paths that it may never have looked at
    probed: set[str] = field(default_factory=set)  # the paths that the author's lines asked after
    changed: set[str] = field(default_factory=set)  # the files that it opened, and then wrote
    modules: dict[str, str | None] = field(default_factory=dict)  # the meaning of each helper
    replaced_by: set[Path] = field(default_factory=set)  # later scripts that rewrote its files
    reads_own_output: bool = False  # or may have
    is_online: bool = False
    unheard: list[str] = field(default_factory=list)  # libraries and programs that can't be heard
    is_complete: bool = True  # False if those could have read more files than can be checked

    def outdated(self, peek: Peek) -> list[Read]:
        return [read for read, then in self.reads.items() if peek(read) != then]

    def accept_comments(self, peek: Peek) -> None:
        """Take a helper as it now is, if only its comments and spacing have changed."""
        for path, then in self.modules.items():
            read = Read("bytes", path)
            now = peek(read)
            if now != self.reads.get(read, now) and meaning_of(path) == then:
                self.reads[read] = now

    def accept_writes(self, paths: Collection[str], peek: Peek) -> None:
        """Take these paths as they now are, in the reads and in their folders' listings."""
        names: dict[str, set[str]] = {}
        for folder, name in map(os.path.split, paths):
            names.setdefault(folder, set()).update([name, f"{name}/"])
        for read, then in self.reads.items():
            if read.path in paths or (read.how == "stamp" and read.path in names):
                self.reads[read] = peek(read)
            elif read.path in names and isinstance(then, frozenset):
                now = peek(read)
                written = names[read.path]
                self.reads[read] = (then - written) | (written & set(now or ()))

    def accept_outputs(self, paths: Collection[str], version: str, peek: Peek) -> None:
        """Another run of the same build has written some of its files too, and that is to stand."""
        for path in self.written.keys() & paths:
            self.written[path] = Written(peek(Read("bytes", path)), version)


@dataclass(frozen=True)
class Result:
    version: str  # no other result has the same
    outputs: Outputs
    ledger: Ledger = field(default_factory=Ledger)
    draft: str = ""  # why it is for a preview only: "hw.ipynb resumed after cell 3"
    # What a `Trial` found out about the files that the code reads.
    inputs: frozenset[str] = frozenset()
    derived: frozenset[str] = frozenset()  # files that the code can make, and that it went without


def meaning_of(module: str) -> str | None:
    try:
        return digest(source.meaning(decode_source(Path(module).read_bytes())))
    except (OSError, SyntaxError, ValueError):
        return None


def new_version() -> str:
    return os.urandom(16).hex()
