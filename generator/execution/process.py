"""A worker process, as the build sees it."""

import functools
import os
import pickle
import re
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from generator.execution import source
from generator.execution.job import Job
from generator.execution.threads import ONE_THREAD, SHARED_CORES
from generator.project.inputs import PACKAGE

# A worker for the built-in kinds, for authors' code, or for code that sets up NumPy's threads or
# Matplotlib before it imports them, for which nothing may be loaded ahead.
Flavour = Literal["built-in", "own", "bare"]

SETTLED = {
    "PYTHONHASHSEED": "0",
    "MPLBACKEND": "agg",
    "PYTHONIOENCODING": "utf-8",
    "COLUMNS": "100",
}
# Importing these starts no thread that a fork would lose, and changes nothing for other code.
# statsmodels is not among them, as it loads Polars, which does start threads.
LOADED_AHEAD = re.compile(r"(matplotlib|numpy|pandas|scipy|seaborn|sklearn)\b(?!.*exper)")
SETS_UP_LIBRARIES = re.compile(r"_NUM_THREADS|_MAXIMUM_THREADS|\bMPL[A-Z]|\bMKL_|\bOMP_")
START = (
    "import sys; sys.path.insert(0, sys.argv[1]); import generator; del sys.path[0];"
    "from generator.worker.main import main; main()"
)


def flavour_of(job: Job) -> Flavour:
    if not job.is_own:
        return "built-in"
    return "bare" if any(SETS_UP_LIBRARIES.search(cell.source) for cell in job.cells) else "own"


def needs_sklearn(job: Job) -> bool:
    """Whether it is a built-in kind that loads scikit-learn, which takes longer than most run."""
    return not job.is_own and _mentions_sklearn(job.chapter.settings.experiment)


@functools.cache
def _mentions_sklearn(kind: str) -> bool:
    files = (PACKAGE / "experiments" / kind).glob("*.py")
    return any(b"from sklearn" in file.read_bytes() for file in files)


def libraries_of(job: Job) -> list[str]:
    """The modules that a worker can import before the job arrives."""
    modules = [f"{PACKAGE.name}.{'worker.script' if job.is_script else 'execution.experiment'}"]
    if flavour_of(job) == "bare":
        return modules
    if not job.is_own:
        modules += [f"{PACKAGE.name}.execution.lean"]
        modules += [f"{PACKAGE.name}.experiments.{job.chapter.settings.experiment}"]
        modules += ["sklearn"] * needs_sklearn(job)
    modules += filter(LOADED_AHEAD.match, source.imports(cell.source for cell in job.cells))
    if not job.is_script:
        modules += [f"{PACKAGE.name}.figures.explorer"]
    elif any(name.startswith(("matplotlib", "seaborn")) for name in modules):
        modules += [f"{PACKAGE.name}.worker.svg.drawing"]
    return modules


class Worker:
    def __init__(self, flavour: Flavour) -> None:
        self.flavour, self.loaded = flavour, set[str]()
        environment = SHARED_CORES | os.environ | SETTLED
        # So that `!pip` and `!python` mean this Python.
        environment["PATH"] = os.pathsep.join(
            [str(Path(sys.executable).parent), *os.get_exec_path()]
        )
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", START, str(PACKAGE.parent)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment | (ONE_THREAD if flavour == "built-in" else {}),
            # In a group of its own: Ctrl-C reaches only us, and we can stop all that it starts.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

    def send(self, modules: list[str], job: Job | None = None, folder: Path | None = None) -> None:
        """Have it import the modules, and then run the job with that temporary folder."""
        assert self._process.stdin
        missing = [name for name in modules if name not in self.loaded]
        self.loaded.update(missing)
        with suppress(OSError):  # if it has died, `messages` ends
            pickle.dump((missing, job, folder), self._process.stdin)
            self._process.stdin.flush()

    def messages(self) -> Iterator[tuple[Any, ...]]:
        """What it reports, until it ends."""
        assert self._process.stdout
        with suppress(EOFError, OSError, ValueError, pickle.UnpicklingError):
            while True:
                yield pickle.load(self._process.stdout)

    @property
    def exit_code(self) -> int | None:
        return self._process.poll()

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
