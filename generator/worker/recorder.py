"""Collecting each cell's outputs in order: what it printed, and what it displayed."""

from __future__ import annotations

import os
import sys
import warnings
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO, Self

from generator.outputs import Output, Text
from generator.outputs.bundles import as_on_screen
from generator.worker.streams import flush_streams

MAX_CHARACTERS = 200_000  # of a run of printed text; the middle of a longer one is left out
MAX_BYTES = 20 * 10**6  # of it that are read: a progress bar takes far more than it leaves


class Recorder(ExitStack):
    """The streams go to files, so that C code and subprocesses are heard too."""

    def __init__(self, folder: Path, offers_whole_tables: bool) -> None:
        super().__init__()
        self.cells: list[list[Output]] = []
        self.offers_whole_tables = offers_whole_tables
        self._folder = folder
        self._handles: dict[str, Output] = {}
        self._clears_next = False

    def __enter__(self) -> Self:
        self._printed, self._messages = self._redirect(1), self._redirect(2)
        for stream in (sys.stdout, sys.stderr):
            stream.reconfigure(line_buffering=False, write_through=False, errors="replace")  # type: ignore[union-attr]
        # Without the path of the file, which is the author's own business.
        warnings.formatwarning = lambda text, category, *_, **__: f"{category.__name__}: {text}\n"
        for name in ("stdout", "stderr"):  # the code may put its own in their place
            self.callback(setattr, sys, name, getattr(sys, name))
        self.callback(self._drain)
        return self

    def start_cell(self) -> None:
        self._drain()
        self.cells.append([])
        self._clears_next = False

    def add(
        self, output: Output, handle: str | None = None, is_update: bool = False, cell: int = -1
    ) -> None:
        """An update takes the place of the output that was displayed with the same handle."""
        self._drain()
        if is_update:
            self.replace(self._handles.get(handle or ""), output)
        else:
            self._append(output, cell)
        if handle:
            self._handles[handle] = output

    def replace(self, old: Output | None, new: Output) -> None:
        if old:
            self.cells = [[new if each is old else each for each in cell] for cell in self.cells]

    def last_words(self) -> str:
        self._drain()
        texts = [output.text for output in self.cells[-1] if isinstance(output, Text)]
        return "\n".join("\n".join(texts).split("\n")[-5:])

    def clear(self, wait: bool) -> None:
        """Forget this cell's outputs, now or when the next one comes."""
        self._drain()
        self._clears_next = wait
        if not wait:
            self.cells[-1].clear()

    def _append(self, output: Output, cell: int = -1) -> None:
        if self._clears_next:
            self.cells[-1].clear()
            self._clears_next = False
        self.cells[cell].append(output)

    def _redirect(self, descriptor: int) -> BinaryIO:
        file, original = self._folder / f"stream-{descriptor}", os.dup(descriptor)
        with file.open("ab") as sink:
            os.dup2(sink.fileno(), descriptor)
        self.callback(os.dup2, original, descriptor)
        return self.enter_context(file.open("rb"))

    def _drain(self) -> None:
        flush_streams()
        if self.cells and (text := _unread(self._printed)):
            self._append(Text(text))
        if self.cells and (text := _unread(self._messages)):
            self._append(Text(text, "messages"))


def _unread(file: BinaryIO) -> str:
    size = os.fstat(file.fileno()).st_size - file.tell()
    data = file.read(min(size, MAX_BYTES // 2))
    file.seek(skipped := max(0, size - MAX_BYTES), os.SEEK_CUR)
    data += file.read(size - skipped - len(data))
    if b"\r" in data:
        data = b"\n".join(line.rstrip(b"\r").rpartition(b"\r")[2] for line in data.split(b"\n"))
    text, half = data.decode(errors="replace"), MAX_CHARACTERS // 2
    if len(text) > MAX_CHARACTERS or skipped:
        head, tail = text[:half].rsplit("\n", 1)[0], text[half:][-half:].split("\n", 1)[-1]
        text = f"{head}\n[… of {size:,} bytes, the middle is left out …]\n{tail}"
    return as_on_screen(text)
