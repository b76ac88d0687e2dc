"""Worker processes, as the build sees them."""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from generator.execution.processes.specs import WorkerSpec
from generator.project.program import PACKAGE
from generator.worker.task import Request

# The folder above our package is never put on the path, as it holds fitbook's own libraries.
START = """
import sys
sys.path[:] = filter(None, sys.path)
from importlib.util import module_from_spec, spec_from_file_location
spec = spec_from_file_location("generator", sys.argv[1])
sys.modules["generator"] = module_from_spec(spec)
spec.loader.exec_module(sys.modules["generator"])
from generator.worker.main import main
main()
"""


class Worker:
    def __init__(self, spec: WorkerSpec) -> None:
        self.kind, self.loaded = spec.kind, set[str]()
        self._process = subprocess.Popen(
            [spec.python.executable, "-c", START, str(PACKAGE / "__init__.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=PACKAGE / "worker" / "startup",  # a folder with no settings for a library to find
            env=spec.environment,
            # In a group of its own: Ctrl-C reaches only us, and we can stop all that it starts.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

    def send(self, request: Request) -> None:
        missing = [name for name in request.modules if name not in self.loaded]
        self.loaded.update(missing)
        self.tell(replace(request, modules=missing))

    def tell(self, message: object) -> None:
        assert self._process.stdin
        with suppress(OSError, ValueError):  # if it has died, `messages` ends
            pickle.dump(message, self._process.stdin, protocol=5)
            self._process.stdin.flush()

    def messages(self) -> Iterator[object]:
        """What it reports, until it ends."""
        assert self._process.stdout
        with suppress(EOFError, OSError, ValueError, pickle.UnpicklingError):
            while True:
                yield pickle.load(self._process.stdout)

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def kill(self) -> None:
        """Stop it at once, with every process that it started."""
        if sys.platform == "win32":
            self._process.kill()
        else:
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)

    def close(self) -> int:
        """Kill it, free its pipes, and give its exit code."""
        self.kill()
        with suppress(OSError), self._process:  # leaving the block closes the pipes
            pass
        return self._process.wait()


class Workers:
    """Idle workers are kept between jobs, so that their libraries are loaded once."""

    def __init__(self) -> None:
        self._idle: list[Worker] = []
        self._lock = threading.Lock()

    def take(self, spec: WorkerSpec) -> Worker:
        """The idle worker that has most of the modules, or else a new one. It loads the rest."""
        with self._lock:
            fitting = [each for each in self._idle if each.kind == spec.kind and each.is_alive]
            worker = max(fitting, key=lambda w: len(w.loaded & {*spec.modules}), default=None)
            if worker:
                self._idle.remove(worker)
        worker = worker or Worker(spec)
        worker.send(Request(spec.modules))
        return worker

    def put_back(self, worker: Worker) -> None:
        with self._lock:
            self._idle.append(worker)

    def close(self) -> None:
        for worker in self._idle:  # so that they all die at once
            worker.kill()
        while self._idle:
            self._idle.pop().close()
