"""What a job asks of its worker: a Python, its variables, and the libraries to load ahead."""

import os
import re
from dataclasses import dataclass
from typing import Literal

from generator.execution import source
from generator.execution.job import BuiltIn, Job, OwnCode, Script
from generator.execution.pythons import Python
from generator.execution.threads import ONE_THREAD, SHARED_CORES
from generator.project.files import is_notebook

# So that a run gives the same outputs from any terminal.
FIXED_VARIABLES = {
    "PYTHONHASHSEED": "0",
    "MPLBACKEND": "agg",
    "PYTHONIOENCODING": "utf-8",
    "COLUMNS": "100",
}
# Importing these starts no thread that a fork would lose, and changes nothing for other code.
# statsmodels is not among them, as it loads Polars, which does start threads.
LOADED_AHEAD = re.compile(r"(matplotlib|numpy|pandas|scipy|seaborn|sklearn)\b(?!.*exper)")
SETS_VARIABLES = re.compile(r"environ|putenv|dotenv|%(set_)?env|sys\.path")

SCRIPT_RUNNER = "generator.worker.script"
EXPERIMENT_RUNNER = "generator.execution.processes.experiment"
NO_MATPLOTLIB_DOCS = "generator.execution.processes.no_matplotlib_docs"
HOUSE_FIGURES = "generator.figures.explorer"


@dataclass(frozen=True)
class WorkerSpec:
    python: Python
    purpose: Literal["built-in", "own", "bare"]  # a bare one loads no library ahead
    runner: str  # the module that runs the job
    modules: list[str]  # to import before the job arrives
    fills_the_cores: bool = False

    @property
    def kind(self) -> object:
        """Workers of one kind can take each other's jobs."""
        return self.python, self.purpose, self.fills_the_cores

    @property
    def environment(self) -> dict[str, str]:
        path = os.pathsep.join([*self.python.program_folders, *os.get_exec_path()])
        defaults = {} if self.fills_the_cores else SHARED_CORES
        threads = ONE_THREAD if self.purpose == "built-in" else {}
        return defaults | os.environ | FIXED_VARIABLES | {"PATH": path} | threads


def spec_for(job: Job) -> WorkerSpec:
    if isinstance(job, BuiltIn):
        kind = f"generator.experiments.{job.chapter.settings.experiment}"
        modules = [NO_MATPLOTLIB_DOCS, EXPERIMENT_RUNNER, kind, HOUSE_FIGURES]
        return WorkerSpec(job.python, "built-in", EXPERIMENT_RUNNER, modules)

    assert isinstance(job, OwnCode)
    runner = SCRIPT_RUNNER if isinstance(job, Script) else EXPERIMENT_RUNNER
    modules = [runner, "generator.worker.shell"] if is_notebook(job.file) else [runner]
    libraries = [*filter(LOADED_AHEAD.match, source.imports(job.sources_and_helpers))]
    if _may_change_imports(job, libraries):
        return WorkerSpec(job.python, "bare", runner, modules, job.fills_the_cores)
    modules += libraries
    if not isinstance(job, Script):
        modules.append(HOUSE_FIGURES)
    elif any(name.startswith(("matplotlib", "seaborn")) for name in libraries):
        modules.append("generator.worker.svg.rendering")
    return WorkerSpec(job.python, "own", runner, modules, job.fills_the_cores)


def _may_change_imports(job: OwnCode, libraries: list[str]) -> bool:
    """Whether the code or its folder sets up a library, or hides one, before that is loaded."""
    namesakes = {f"{name.partition('.')[0]}.py" for name in libraries}
    if any(job.file.with_name(name).exists() for name in ["matplotlibrc", *namesakes]):
        return True
    return any(map(SETS_VARIABLES.search, job.sources_and_helpers))
