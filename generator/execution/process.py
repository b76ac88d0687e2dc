"""Worker processes, as the build sees them."""

import os
import pickle
import re
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from generator.execution import source
from generator.execution.job import BuiltIn, Job, OwnCode, Script, Variation
from generator.execution.pythons import Python
from generator.execution.threads import FILL_THE_CORES, ONE_THREAD, SHARED_CORES
from generator.project.inputs import PACKAGE
from generator.project.notebook import is_notebook
from generator.worker.task import Request

SETTLED = {
    "PYTHONHASHSEED": "0",
    "MPLBACKEND": "agg",
    "PYTHONIOENCODING": "utf-8",
    "COLUMNS": "100",
}
# Importing these starts no thread that a fork would lose, and changes nothing for other code.
# statsmodels is not among them, as it loads Polars, which does start threads.
LOADED_AHEAD = re.compile(r"(matplotlib|numpy|pandas|scipy|seaborn|sklearn)\b(?!.*exper)")
# Code that may set up a library through a variable must come before that library is loaded.
SETS_VARIABLES = re.compile(r"environ|putenv|dotenv|%(set_)?env|sys\.path")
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


@dataclass(frozen=True)
class Needs:
    """What a job asks of a worker. One that is `bare` has loaded none of an author's libraries."""

    python: Python
    purpose: Literal["built-in", "own", "bare"]
    runner: str
    modules: list[str]  # to import before the job arrives
    fills_the_cores: bool = False

    @property
    def kind(self) -> object:
        """Workers of one kind can take each other's jobs."""
        return self.python, self.purpose, self.fills_the_cores

    @property
    def environment(self) -> dict[str, str]:
        path = os.pathsep.join([*self.python.program_folders, *os.get_exec_path()])
        shared = {} if self.fills_the_cores else SHARED_CORES
        own = ONE_THREAD if self.purpose == "built-in" else {}
        return shared | os.environ | SETTLED | {"PATH": path} | own

    @classmethod
    def of(cls, job: Job) -> "Needs":
        runner = "generator.worker.script" if isinstance(job, Script) else EXPERIMENT
        if isinstance(job, BuiltIn):
            kind = f"generator.experiments.{job.chapter.settings.experiment}"
            return cls(job.python, "built-in", runner, [runner, kind, PANELS])
        assert isinstance(job, OwnCode)
        sources = _with_helpers(job)
        modules = [runner, *["generator.worker.shell"] * is_notebook(job.file)]
        libraries = [*filter(LOADED_AHEAD.match, source.imports(sources))]
        fills = _fills_the_cores(sources)
        shadows = (job.file.with_name(name) for name in ("matplotlibrc", *_files(libraries)))
        if any(map(SETS_VARIABLES.search, sources)) or any(file.exists() for file in shadows):
            return cls(job.python, "bare", runner, modules, fills)
        if not isinstance(job, Script):
            libraries.append(PANELS)
        elif any(name.startswith(("matplotlib", "seaborn")) for name in libraries):
            libraries.append("generator.worker.svg.rendering")
        return cls(job.python, "own", runner, modules + libraries, fills)


EXPERIMENT, PANELS = "generator.execution.experiment", "generator.figures.explorer"


def _files(modules: list[str]) -> set[str]:
    return {f"{name.partition('.')[0]}.py" for name in modules}


def _with_helpers(job: OwnCode) -> list[str]:
    """The job's code, and that of the modules beside it that it imports."""
    sources, seen = job.sources, {job.file}
    for text in sources:  # which grows
        for name in source.imports([text]):
            base = job.file.parent.joinpath(*name.split("."))
            for file in {base.with_name(f"{base.name}.py"), base / "__init__.py"} - seen:
                seen.add(file)
                with suppress(OSError):
                    sources.append(file.read_text("utf-8", "replace"))
    return sources


def fills_the_cores(job: Job) -> bool:
    if isinstance(job, Variation):
        return any(map(fills_the_cores, job.scripts))
    return isinstance(job, OwnCode) and _fills_the_cores(_with_helpers(job))


def _fills_the_cores(sources: list[str]) -> bool:
    return not FILL_THE_CORES.isdisjoint(source.packages(sources))


class Worker:
    def __init__(self, needs: Needs) -> None:
        self.kind, self.loaded = needs.kind, set[str]()
        self._process = subprocess.Popen(
            [needs.python.executable, "-c", START, str(PACKAGE / "__init__.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=PACKAGE / "worker" / "startup",  # a folder with no settings for a library to find
            env=needs.environment,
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
        with suppress(OSError), self._process:
            pass
        return self._process.wait()


class Workers:
    """Idle workers are kept between jobs, so that their libraries are loaded once."""

    def __init__(self) -> None:
        self._idle: list[Worker] = []
        self._lock = threading.Lock()

    def take(self, needs: Needs) -> Worker:
        """The idle worker that has most of the modules, or else a new one. It loads the rest."""
        with self._lock:
            fitting = [each for each in self._idle if each.kind == needs.kind and each.is_alive]
            worker = max(fitting, key=lambda w: len(w.loaded & {*needs.modules}), default=None)
            if worker:
                self._idle.remove(worker)
        worker = worker or Worker(needs)
        worker.send(Request(needs.modules))
        return worker

    def put_back(self, worker: Worker) -> None:
        with self._lock:
            self._idle.append(worker)

    def close(self) -> None:
        for worker in self._idle:  # so that they all die at once
            worker.kill()
        while self._idle:
            self._idle.pop().close()
