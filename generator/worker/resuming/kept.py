"""A worker that stays alive after its run, if it holds a checkpoint, to run the next edit."""

from __future__ import annotations

import atexit
import gc
import io
import sys
import threading
import time
import traceback
from pathlib import Path

from generator.outputs import Outputs
from generator.worker.channel import Channel, as_failure
from generator.worker.interpreter import as_main_program
from generator.worker.plain import needs_ipython
from generator.worker.recorder import Recorder
from generator.worker.resuming.checkpoints import MAX_BYTES, Checkpoint, Settings
from generator.worker.resuming.interrupts import Interrupts
from generator.worker.resuming.libraries import CannotRestore
from generator.worker.resuming.messages import STOP, Copied, Entered, Paused, Restored, Resume
from generator.worker.script import Program
from generator.worker.task import Failure
from generator.worker.tracking.log import Log, caller, is_authors
from generator.worker.tracking.wrapping import before

MAX_COPIES = 4
MIN_COPY_SECONDS, MAX_COPY_SECONDS = 1, 10  # between them, a tenth of the time that it saves


def serve(request: Resume, temporary: Path, channel: Channel, log: Log) -> Outputs | Failure:
    """Run the task and its edits. This returns only from a first run that made no checkpoint."""
    task = request.task
    with Recorder(temporary) as recorder:
        program = Program(task, recorder)
        with as_main_program(task, Path(task.file).parent):
            kept = Kept(program, temporary / STOP, channel, log)
            ending = kept.run(request, 0)
            if kept.checkpoints:
                channel.send(Paused(ending, is_whole=kept.is_finished()))
            while kept.checkpoints:
                channel.send(Paused(kept.resume(channel.receive()), is_whole=False))
        program.close(ending)
    return ending


class Kept:
    """A program and its checkpoints. Each is known by its `count`: the number of cells above it."""

    def __init__(self, program: Program, stop_file: Path, channel: Channel, log: Log) -> None:
        self.checkpoints: dict[int, Checkpoint] = {}
        self._seconds: dict[int, float] = {0: 0}  # by count: what those cells took
        self._program, self._channel, self._log = program, channel, log
        self._settings, self._interrupts = Settings(), Interrupts(stop_file)
        self._has_exit_handler = False
        before(atexit, "register", self._note_exit_handler)

    def resume(self, request: Resume) -> Outputs | Failure | None:
        """Go back to the first of the request's checkpoints that can be restored, and run on."""
        if needs_ipython(request.task) != needs_ipython(self._program.task):
            self._channel.send(Restored(0, "the edit changes whether it needs IPython"))
            return None
        reason = ""
        for count in request.checkpoints:
            try:
                self.checkpoints[count].restore()
            except Exception as error:
                reason = _reason(error)
                continue
            self.checkpoints = {n: each for n, each in self.checkpoints.items() if n <= count}
            self._program.take_over(request.task)
            self._log.forget()
            self._channel.send(Restored(count))
            return self.run(request, count)
        self._channel.send(Restored(0, reason))
        return None

    def run(self, request: Resume, start: int) -> Outputs | Failure:
        program, seconds = self._program, self._seconds[start]
        try:
            program.check()
            for index, cell in enumerate(request.task.cells[start:], start):
                for checkpoint in self.checkpoints.values():
                    checkpoint.note_use(cell.source)
                self._channel.send(Entered(index))
                began = time.monotonic()
                with self._interrupts.allowed(index):
                    program.run_cell(cell)
                seconds += time.monotonic() - began
                since_last = seconds - self._seconds[max(self.checkpoints, default=0)]
                # The cell that was just edited is likely to be edited again.
                is_above_edit = index + 1 in (request.edited, self._interrupts.cells_wanted())
                if since_last >= request.slow_seconds or is_above_edit:
                    self._add_checkpoint(index + 1, seconds)
            return program.outputs()
        except BaseException as error:
            return as_failure(error)

    def is_finished(self) -> bool:
        """Whether ending the process now would add nothing to what the run has done."""
        has_open_file = any(map(self._log.watches, _files_being_written()))
        return not (self._has_exit_handler or has_open_file or _has_authors_thread())

    def _add_checkpoint(self, count: int, seconds: float) -> None:
        checkpoints, reason = self.checkpoints, ""
        self._seconds[count] = seconds
        if len(checkpoints) >= MAX_COPIES:
            del checkpoints[min(sorted(checkpoints), key=self._seconds_saved)]
        room = MAX_BYTES - sum(checkpoint.size for checkpoint in checkpoints.values())
        allowed = min(max(MIN_COPY_SECONDS, seconds / 10), MAX_COPY_SECONDS)
        try:
            with self._log.unheard():
                checkpoints[count] = Checkpoint(self._program, self._settings, allowed, room)
        except Exception as error:  # no value may stop the run
            reason = _reason(error)
        self._channel.send(Copied(count, sorted(checkpoints), reason))
        self._channel.receive()  # the build notes the files as they are now

    def _seconds_saved(self, count: int) -> float:
        """By that checkpoint, over the one above it."""
        above = max((other for other in self.checkpoints if other < count), default=0)
        return self._seconds[count] - self._seconds[above]

    def _note_exit_handler(self, *_: object, **__: object) -> None:
        self._has_exit_handler |= caller().is_author


def _reason(error: Exception) -> str:
    return str(error) if isinstance(error, CannotRestore) else repr(error)


def _files_being_written() -> list[object]:
    files = (each for each in gc.get_objects() if type(each) is io.BufferedWriter)
    return [file.name for file in files if not file.closed]


def _has_authors_thread() -> bool:
    """Whether another thread is in the author's code."""
    for thread, top in sys._current_frames().items():
        files = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(top))
        if thread != threading.get_ident() and any(map(is_authors, files)):
            return True
    return False
