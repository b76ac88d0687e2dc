"""A worker that stays alive after its run, if it holds a checkpoint, to run the next edit."""

from __future__ import annotations

import atexit
import gc
import io
import os
import signal
import sys
import threading
import time
import traceback
from contextlib import suppress
from pathlib import Path

from generator.outputs import Outputs
from generator.worker.channel import Channel, as_failure
from generator.worker.interpreter import as_main_program
from generator.worker.plain import needs_ipython
from generator.worker.recorder import Recorder
from generator.worker.resuming.checkpoints import MAX_BYTES, Checkpoint, Settings
from generator.worker.resuming.libraries import Unfaithful
from generator.worker.resuming.messages import STOP, Copied, Entered, Paused, Restored, Resume
from generator.worker.script import Program
from generator.worker.task import Failure
from generator.worker.tracking.log import Log, caller, is_authors
from generator.worker.tracking.wrapping import before

MAX_COPIES = 4
COPY_SECONDS = 1, 10  # a copy may take a tenth of the time that it saves, within these bounds
POLL_SECONDS = 0.03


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
    def __init__(self, program: Program, stop_file: Path, channel: Channel, log: Log) -> None:
        self.checkpoints: dict[int, Checkpoint] = {}  # by the number of cells above each
        self._seconds: dict[int, float] = {0: 0}  # that those cells took
        self._program, self._stop_file, self._channel, self._log = program, stop_file, channel, log
        self._settings = Settings()
        self._index: int | None = None  # of the cell that is running
        self._has_exit_handler = False
        before(atexit, "register", self._note_exit_handler)
        signal.signal(signal.SIGINT, self._interrupt)
        threading.Thread(target=self._watch_for_stop, daemon=True).start()

    def resume(self, request: Resume) -> Outputs | Failure | None:
        """Go back to the last of the checkpoints named that can be restored, and run on."""
        program, reason = self._program, "the edit changes whether it needs IPython"
        is_alike = needs_ipython(request.task) == needs_ipython(program.task)
        for count in request.checkpoints * is_alike:
            try:
                self.checkpoints[count].check()
                self.checkpoints[count].restore()
            except Exception as error:
                reason = str(error) if isinstance(error, Unfaithful) else repr(error)
                continue
            self.checkpoints = {n: each for n, each in self.checkpoints.items() if n <= count}
            program.take_over(request.task)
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
                    checkpoint.note(cell.source)
                self._channel.send(Entered(index))
                began, self._index = time.monotonic(), index
                try:
                    self._interrupt()
                    program.run_cell(cell)
                    self._interrupt()  # the cell may have caught it, and stopped short
                finally:
                    self._index = None
                seconds += time.monotonic() - began
                since = seconds - self._seconds[max(self.checkpoints, default=0)]
                # The cell that was just edited is likely to be edited again.
                if since >= request.slow_seconds or index + 1 in (request.edited, self._stop()):
                    self._copy(index + 1, seconds)
            return program.outputs()
        except BaseException as error:
            return as_failure(error)

    def is_finished(self) -> bool:
        """Whether ending the process now would add nothing to what the run has done."""
        files = (each for each in gc.get_objects() if type(each) is io.BufferedWriter)
        names = [each.name for each in files if not each.closed]
        frames = (top for n, top in sys._current_frames().items() if n != threading.get_ident())
        running = (frame.f_code for top in frames for frame, _ in traceback.walk_stack(top))
        is_busy = any(is_authors(code.co_filename) for code in running)
        return not (self._has_exit_handler or is_busy or any(map(self._log.watches, names)))

    def _copy(self, count: int, seconds: float) -> None:
        checkpoints, reason = self.checkpoints, ""
        self._seconds[count] = seconds
        if len(checkpoints) >= MAX_COPIES:  # give up the one that saves the least time
            counts = sorted(checkpoints)
            gains = {n: self._seconds[n] - self._seconds[m] for m, n in zip([0, *counts], counts)}
            del checkpoints[min(counts, key=gains.__getitem__)]
        room = MAX_BYTES - sum(checkpoint.size for checkpoint in checkpoints.values())
        allowed = min(max(COPY_SECONDS[0], seconds / 10), COPY_SECONDS[1])
        try:
            with self._log.unheard():
                checkpoints[count] = Checkpoint(self._program, self._settings, allowed, room)
        except Exception as error:  # no value may stop the run
            reason = str(error) if isinstance(error, Unfaithful) else repr(error)
        self._channel.send(Copied(count, sorted(checkpoints), reason))
        self._channel.receive()  # the build notes the files as they are now

    def _stop(self) -> int | None:
        """After an edit in mid-run, the number of cells that are still worth running."""
        with suppress(OSError, ValueError):
            return int(self._stop_file.read_bytes())
        return None

    def _must_stop(self) -> bool:
        index = self._index
        return index is not None and (stop := self._stop()) is not None and index >= stop

    def _interrupt(self, *_: object) -> None:
        if self._must_stop():
            raise KeyboardInterrupt

    def _watch_for_stop(self) -> None:
        while True:
            time.sleep(POLL_SECONDS)
            if self._must_stop():
                if sys.platform == "win32":
                    signal.raise_signal(signal.SIGINT)
                else:  # only a signal to that thread ends a sleep
                    signal.pthread_kill(threading.main_thread().ident or os.getpid(), signal.SIGINT)
                time.sleep(0.5)  # for its handlers to tidy up

    def _note_exit_handler(self, *_: object, **__: object) -> None:
        asker = caller()
        self._has_exit_handler |= asker.is_author
