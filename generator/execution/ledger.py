"""What a run read and wrote. Its result holds for as long as what it read is unchanged."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from generator.outputs import Outputs
from generator.project.inputs import Fingerprint, Read, fingerprint


@dataclass
class Ledger:
    reads: dict[Read, Fingerprint] = field(default_factory=dict)  # as each was first found
    written: dict[str, Fingerprint] = field(default_factory=dict)  # as each was left
    ignored: set[str] = field(default_factory=set)  # outputs: a listing may have them or not
    unlisted: set[str] = field(default_factory=set)  # the report's own, likewise
    sought: set[str] = field(default_factory=set)  # outputs that it would have used if there
    rereads_outputs: bool = False
    unseen: list[str] = field(default_factory=list)  # the libraries whose reads can't be heard
    assumed: set[Read] = field(default_factory=set)  # the reads that may not have happened

    def note_read(self, read: Read, found: Fingerprint) -> None:
        if read.path in self.written:
            self.rereads_outputs |= read.how == "bytes"
        else:
            self.reads.setdefault(read, found)

    def note_write(self, path: str) -> None:
        self.written[path] = None
        self.ignored.add(path)
        if self.reads.get(probe := Read("exists", path), "") is None:
            del self.reads[probe]  # as in `if not exists(out): mkdir(out)`
            self.sought.add(path)

    def close(self) -> None:
        """Record the files that the run left behind. Its temporary ones are gone by now."""
        left = (path for path in self.written if Path(path).is_file())
        self.written = {path: fingerprint(Read("bytes", path)) for path in left}

    def outdated(self, look: Callable[[Read], Fingerprint]) -> set[str]:
        """The paths that are no longer as the run found them."""
        reads = list(self.reads.items())  # a run under way is still adding to them
        return {r.path for r, then in reads if not self._same(then, look(r))}

    def follow(self, main: "Ledger", outputs: frozenset[str]) -> None:
        """Make this a variation's: it depends on what the main run does, and leaves no files."""
        self.ignored |= main.ignored | outputs
        own = {read: found for read, found in self.reads.items() if read.path not in self.ignored}
        shared = {read: found for read, found in main.reads.items() if read.path not in outputs}
        self.reads, self.written = shared | own, {}

    def moved(self, old: Path, new: Path) -> "Ledger":
        """The same record, had the folder `old` been at `new`."""

        def move(path: str) -> str:
            is_inside = f"{path}{os.sep}".startswith(f"{old}{os.sep}")
            return str(new) + path.removeprefix(str(old)) if is_inside else path

        def moved(found: Fingerprint) -> Fingerprint:
            return frozenset(map(move, found)) if isinstance(found, frozenset) else found

        return replace(
            self,
            reads={
                Read(how, move(path)): moved(found) for (how, path), found in self.reads.items()
            },
            written={move(path): found for path, found in self.written.items()},
            unlisted=set(map(move, self.unlisted)),
            sought=set(map(move, self.sought)),
            ignored=set(map(move, self.ignored)),
            assumed={Read(how, move(path)) for how, path in self.assumed},
        )

    def _same(self, then: Fingerprint, now: Fingerprint) -> bool:
        if isinstance(then, frozenset) and isinstance(now, frozenset):
            return then ^ now <= self.ignored | self.unlisted
        return then == now


@dataclass(frozen=True)
class Result:
    version: str  # no other result has the same
    outputs: Outputs
    ledger: Ledger = field(default_factory=Ledger)
