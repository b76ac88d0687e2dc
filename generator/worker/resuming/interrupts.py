"""Stopping a cell that an edit has outdated, without ending the process."""

from __future__ import annotations

import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

POLL_SECONDS = 0.03
TIDY_SECONDS = 0.5  # for the cell's own handlers, before it is interrupted again


class Interrupts:
    """After an edit in mid-run, the build writes to a file how many cells are still wanted."""

    def __init__(self, stop_file: Path) -> None:
        self._stop_file = stop_file
        self._index: int | None = None  # of the cell that is running
        self._main_thread = threading.get_ident()
        signal.signal(signal.SIGINT, self._raise_if_unwanted)
        threading.Thread(target=self._watch, daemon=True).start()

    def cells_wanted(self) -> int | None:
        """None if they all are."""
        with suppress(OSError, ValueError):
            return int(self._stop_file.read_bytes())
        return None

    @contextmanager
    def allowed(self, index: int) -> Iterator[None]:
        """Raise KeyboardInterrupt in the block, as soon as that cell is not wanted."""
        self._index = index
        try:
            self._raise_if_unwanted()
            yield
            self._raise_if_unwanted()  # the cell may have caught it, and stopped short
        finally:
            self._index = None

    def _is_unwanted(self) -> bool:
        index = self._index
        if index is None:
            return False
        wanted = self.cells_wanted()
        return wanted is not None and index >= wanted

    def _raise_if_unwanted(self, *_: object) -> None:
        if self._is_unwanted():
            raise KeyboardInterrupt

    def _watch(self) -> None:
        while True:
            time.sleep(POLL_SECONDS)
            if self._is_unwanted():
                if sys.platform == "win32":
                    signal.raise_signal(signal.SIGINT)
                else:  # only a signal to that thread ends a sleep
                    signal.pthread_kill(self._main_thread, signal.SIGINT)
                time.sleep(TIDY_SECONDS)
