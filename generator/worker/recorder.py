"""Collecting each cell's outputs in order: what it printed, and what it displayed."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO

from generator.outputs import Drawing, Output, Text
from generator.outputs.bundles import as_on_screen, from_bundle, without_colours
from generator.worker.streams import flush_streams, keep_childrens_lines
from generator.worker.tracking.wrapping import on_event

READY = "application/x-fitbook"  # the type, in a MIME bundle, of a finished table or drawing
MAX_CHARACTERS = 200_000  # of a run of printed text; the middle of a longer one is left out
MAX_BYTES = 20 * 10**6  # of it that are read: a progress bar takes far more than it leaves


class Recorder(ExitStack):
    """The streams go to files, so that C code and subprocesses are heard too."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.cells: list[list[Output]] = []
        self.mime_types: set[str] = set()  # of all that was displayed
        self._folder = folder
        self._handles: dict[str, Output] = {}  # what is displayed with each `display_id`
        self._clears_next = False
        self._process_id = os.getpid()

    def __enter__(self) -> Recorder:
        self._printed, self._messages = self._redirect(1), self._redirect(2)
        for name in ("stdout", "stderr"):
            stream = getattr(sys, name)
            stream.reconfigure(
                encoding="utf-8", errors="replace", line_buffering=True, write_through=False
            )
            self.callback(setattr, sys, name, stream)  # the code may put its own in its place
        keep_childrens_lines()
        on_event("open", self._hear_open)
        # Without the path of the file, which may hold the author's user name.
        warnings.formatwarning = lambda text, category, *_, **__: f"{category.__name__}: {text}\n"
        self.callback(flush_streams)
        return self

    def start_cell(self) -> None:
        self._drain()
        self.cells.append([])
        self._clears_next = False

    def publish(
        self,
        data: Mapping[str, Any],
        metadata: Mapping[str, Any],
        handle: str | None = None,
        is_update: bool = False,
    ) -> None:
        """An update takes the place of all that was displayed with the same handle."""
        self._drain()
        self.mime_types.update(data)
        output = data[READY] if READY in data else from_bundle(data, metadata)
        if output is None:
            return
        if handle:
            self.replace(self._handles.get(handle), output)
            self._handles[handle] = output
        # Jupyter shows a figure twice if a cell both draws it and ends in it. Once is enough.
        is_repeated = isinstance(output, Drawing) and self.shows(output, since=-1)
        if not (is_update or is_repeated):
            self._append(output)

    def add(self, output: Output, cell: int) -> None:
        """Add to the end of an earlier cell."""
        self._drain()
        self.cells[cell].append(output)

    def shows(self, output: Output, since: int = 0) -> bool:
        """Whether this very output is in that cell or a later one, and is not about to go."""
        self._drain()
        cells = self.cells[since:-1] if self._clears_next else self.cells[since:]
        return any(each is output for cell in cells for each in cell)

    def replace(self, old: Output | None, new: Output) -> None:
        if old:
            self.cells = [[new if each is old else each for each in cell] for cell in self.cells]

    def last_lines(self) -> str:
        """The end of what this cell has printed."""
        self._drain()
        texts = [output.text for output in self.cells[-1] if isinstance(output, Text)]
        return "\n".join(without_colours("\n".join(texts)).split("\n")[-5:])

    def clear(self, wait: bool) -> None:
        """Forget this cell's outputs, now or when the next one comes."""
        self._drain()
        self._clears_next = wait
        if not wait:
            self.cells[-1].clear()

    def checkpoint(self) -> Callable[[], None]:
        """A function that forgets all that was recorded after now."""
        self._drain()
        cells, handles = [list(cell) for cell in self.cells], dict(self._handles)
        mime_types = set(self.mime_types)

        def rewind() -> None:
            self.unread()
            self.cells, self._handles = [list(cell) for cell in cells], dict(handles)
            self.mime_types = set(mime_types)

        return rewind

    def unread(self) -> list[Output]:
        """What has been printed since the last look."""
        flush_streams()
        texts = Text(_unread(self._printed)), Text(_unread(self._messages), "messages")
        return [text for text in texts if text.text]

    def _append(self, output: Output) -> None:
        if self._clears_next:
            self.cells[-1].clear()
            self._clears_next = False
        self.cells[-1].append(output)

    def _redirect(self, descriptor: int) -> BinaryIO:
        file, original = self._folder / f"stream-{descriptor}", os.dup(descriptor)
        with file.open("ab") as sink:
            os.dup2(sink.fileno(), descriptor)
        self.callback(os.dup2, original, descriptor)
        return self.enter_context(file.open("rb"))

    def _hear_open(self, event: str, path: object, *_: object) -> None:
        """On Linux, opening /dev/stdout to write empties the file, so take what is in it first."""
        file = {"/dev/stdout": self._printed, "/dev/stderr": self._messages}.get(str(path))
        if file and not file.closed and os.getpid() == self._process_id:
            self._drain()
            os.truncate(file.name, 0)
            file.seek(0)

    def _drain(self) -> None:
        """Put what has been printed into the current cell."""
        if self.cells:
            for text in self.unread():
                self._append(text)


def _unread(file: BinaryIO) -> str:
    """The text at the end of the file. Of a long one, only both ends."""
    size = max(0, os.fstat(file.fileno()).st_size - file.tell())
    skipped = max(0, size - MAX_BYTES)
    data = file.read(min(size, MAX_BYTES // 2))
    file.seek(skipped, os.SEEK_CUR)
    data += file.read(size - skipped - len(data))
    if len(data) > MAX_CHARACTERS and b"\r" in data:  # only a progress bar's last state counts
        data = b"\n".join(line.rstrip(b"\r").rpartition(b"\r")[2] for line in data.split(b"\n"))
    text, half = data.decode(errors="replace"), MAX_CHARACTERS // 2
    if len(text) > MAX_CHARACTERS or skipped:
        head = text[:half].rsplit("\n", 1)[0]  # whole lines
        tail = text[half:][-half:].split("\n", 1)[-1]
        text = f"{head}\n[… of {size:,} bytes, the middle is left out …]\n{tail}"
    return as_on_screen(text)
