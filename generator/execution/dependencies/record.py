"""What a run did, gathered from the logs of its processes as they grow."""

import json
import os
import threading
from collections import defaultdict
from copy import copy
from pathlib import Path
from typing import Any

from generator.worker.tracking import paths

Look = tuple[str, str]  # a way of reading, and a path
FILE_LOOKS = ("bytes", "stamp", "exists")


class Record:
    def __init__(self, folder: Path) -> None:
        self.looks: dict[Look, Any] = {}  # with what each found, before the run wrote that path
        self.written: set[str] = set()  # or deleted
        self.made_folders: set[str] = set()
        self.replaced: set[str] = set()  # written or deleted, or its temporary folders
        self.asked_by_author: set[str] = set()  # paths that the author's own lines looked at
        self.probed: set[str] = set()  # those that they asked after or opened, and found
        self.modules: set[str] = set()  # the files that were only imported
        self.reads_own_output = False  # whether it looked at a file after writing it
        self.read_back: set[str] = set()  # opened after being written
        self.patterns: set[str] = set()  # of its globs
        self.variables: set[str] = set()
        self.unheard: set[str] = set()  # libraries and programs whose files can't be heard
        self.is_partly_heard = False
        self.is_online = False
        self.refused: list[str] = []  # a variation's writes outside its copy
        self._folder, self._offsets = folder, defaultdict[str, int](int)
        self._lock = threading.Lock()

    def update(self) -> None:
        """Take in the lines that have been added."""
        with self._lock:
            events = [
                event for file in self._folder.glob("*.log") for event in self._new_events(file)
            ]
            for _, event, subject, by_author, state in sorted(events, key=lambda event: event[0]):
                self._add(event, subject, state)
                if by_author and subject not in self.written:
                    self.asked_by_author.add(subject)
                    if state and event in ("exists", "bytes"):
                        self.probed.add(subject)

    def continued(self, logs: "Record | None" = None) -> "Record":
        """A copy, which reads on from where `logs`, or else this record, has got to."""
        with self._lock:
            twin = Record(self._folder)
            vars(twin).update({k: copy(v) for k, v in vars(self).items() if k != "_lock"})
            twin._offsets = copy((logs or self)._offsets)
        return twin

    @property
    def used(self) -> set[str]:
        """The files that it found in place, and opened or asked about."""
        return {
            path
            for (how, path), found in self.looks.items()
            if how in FILE_LOOKS and paths.kind(found) == "file"
        }

    @property
    def written_inputs(self) -> set[str]:
        """The paths that it wrote, but would have used if they had held something else.

        A library may ask whether a file is there just before saving it, which is no use of it.
        """
        looked = ((how, path) for how, path in self.looks if path in self.written)
        really_used = self.asked_by_author | self.read_back
        return {path for how, path in looked if how == "bytes" or path in really_used}

    @property
    def cleared(self) -> set[str]:
        """The places where it leaves nothing of an earlier run's."""
        inner = (path for path in self.made_folders if paths.is_among(path, self.replaced))
        return {path for path in (*self.replaced, *inner) if not os.path.isfile(path)}

    def edited_since(self) -> set[str]:
        """The files that it has read so far, and that someone else has changed."""
        with self._lock:
            opened = [(path, found) for (how, path), found in self.looks.items() if how == "bytes"]
        changed = {path for path, found in opened if paths.stamp(path) != found}
        self.update()  # a write is logged before it is made, so all of those are in by now
        # An unheard library may write any file but the code.
        return {path for path in changed - self.written if path.endswith(".py") or not self.unheard}

    def _new_events(self, file: Path) -> list[Any]:
        with file.open("rb") as stream:
            stream.seek(self._offsets[file.name])
            lines, newline, _ = stream.read().rpartition(b"\n")  # the last may be half written
        self._offsets[file.name] += len(lines + newline)
        return [*map(json.loads, lines.splitlines())]

    def _add(self, event: str, subject: str, state: Any) -> None:
        match event:
            case "write" | "mkdir":
                self.written.add(subject)
                (self.made_folders if event == "mkdir" else self.replaced).add(subject)
            case "temporary":
                self.replaced.add(subject)
            case "pattern":
                self.patterns.add(subject)
            case "variable":
                self.variables.add(subject)
            case "unheard":
                self.unheard.add(subject)
            case "partly heard":
                self.is_partly_heard = True
            case "network":
                self.is_online = True
            case "refused":
                self.refused.append(subject)
            case _ if subject in self.written:
                self.reads_own_output = True
                if event in ("bytes", "module"):
                    self.read_back.add(subject)
            case "module":
                if ("bytes", subject) not in self.looks:
                    self.modules.add(subject)
                self.looks.setdefault(("bytes", subject), state)
            case _:
                self.looks.setdefault((event, subject), state)
                if event == "bytes":
                    self.modules.discard(subject)
