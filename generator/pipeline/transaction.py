"""Changing several files in a folder: all of them, or none."""

import shutil
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from generator.errors import ReportError

Change = tuple[str, bytes | None]  # a file's name, and its new bytes or None to delete it

NOT_OURS = "fitbook did not write this file, and won't replace it. Move or delete it."
LOCKED = (
    "This file is open in another program, or read-only, so nothing was written. "
    "Close it and try again."
)


def commit(folder: Path, changes: Sequence[Change], staging: Path) -> None:
    """Make the changes in order, and undo them if one fails.

    The files are first written to `staging`, so a full disk changes nothing, and no reader ever
    sees half a file. Only renames and deletions touch the folder.
    """
    undo: list[Change] = []
    try:
        steps = _stage(folder, changes, staging)
        with _uninterrupted():
            for (name, _), step in zip(changes, steps, strict=True):
                try:
                    before = read(folder / name)
                    _patiently(step)
                except OSError as error:
                    for step_back in _stage(folder, undo[::-1], staging):
                        _patiently(step_back)
                    raise _explained(error, folder / name) from None
                undo.append((name, before))
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def read(file: Path) -> bytes | None:
    try:
        return file.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None


def _explained(error: OSError, file: Path) -> Exception:
    if file.is_dir():
        return ReportError(NOT_OURS, file)
    if in_the_way := next((parent for parent in file.parents if parent.is_file()), None):
        return ReportError(NOT_OURS, in_the_way)
    return ReportError(LOCKED, file) if isinstance(error, PermissionError) else error


def _stage(folder: Path, changes: Sequence[Change], staging: Path) -> list[Callable[[], None]]:
    """Write the new files aside, and return the step that completes each change."""
    staging.mkdir(parents=True, exist_ok=True)
    steps: list[Callable[[], None]] = []
    for index, (name, data) in enumerate(changes):
        if data is None:
            steps.append(partial(_remove, folder, name))
        else:
            (staging / str(index)).write_bytes(data)
            steps.append(partial(_move, staging / str(index), folder / name))
    return steps


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)


def _remove(folder: Path, name: str) -> None:
    """Delete a file, and the folders that this leaves empty."""
    (folder / name).unlink(missing_ok=True)
    with suppress(OSError):
        for parent in Path(name).parents[:-1]:
            (folder / parent).rmdir()


def _patiently(step: Callable[[], None]) -> None:
    """On Windows, a virus scanner or the preview server may hold a file for a moment."""
    for pause in (0.01, 0.05, 0.2, 0.5):
        with suppress(PermissionError):
            return step()
        time.sleep(pause)
    return step()


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold back Ctrl-C and `kill` until the block is done. They reach only the main thread."""
    is_main = threading.current_thread() is threading.main_thread()
    held: list[int] = []
    handlers = {
        number: signal.signal(number, lambda number, _: held.append(number))
        for number in ((signal.SIGINT, signal.SIGTERM) if is_main else ())
    }
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for pending in held:
            signal.raise_signal(pending)
