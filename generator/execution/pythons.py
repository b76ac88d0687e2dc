"""Finding the Python that an author uses."""

import functools
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from generator.errors import ReportError, nearby
from generator.project.files import is_notebook, is_one_file
from generator.project.inputs import Inputs, Read
from generator.project.settings import read_text

SETTING = "FITBOOK_PYTHON"
OLDEST = (3, 9)
START_SECONDS = 30
TOOL_RECEIPTS = ("uv-receipt.toml", "pipx_metadata.json")
PROJECT_MARKS = (".git", "pyproject.toml")
INSTALLED = ("*.dist-info/", "*.egg-info*", "*.egg*", "*.pth")
NUMERICAL = re.compile(r"(?i)(numpy|scipy|pandas|scikit_learn|matplotlib|torch)-([\d.]*\d)")
DESCRIBE_ITSELF = """
import sys
sys.path[:] = filter(None, sys.path)
import json, sysconfig
facts = [sys.executable, sys.version, sys.prefix, sysconfig.get_path("stdlib"), sys.path]
print("\\n" + json.dumps(facts))
"""


@dataclass(frozen=True)
class Python:
    executable: str
    version: str
    prefix: str
    standard_library: str
    path: tuple[str, ...]  # the folders that its libraries are installed in
    libraries: tuple[str, ...] = ()  # the names of its .dist-info folders and the like

    @property
    def is_own(self) -> bool:
        return self.executable == sys.executable

    @property
    def number(self) -> str:
        return self.version.split()[0]

    @property
    def description(self) -> str:
        """Such as "Python 3.9.23, numpy 1.23.5, matplotlib 3.6.2"."""
        found = filter(None, map(NUMERICAL.match, self.libraries))
        libraries = [f"{each[1].lower().replace('_', '-')} {each[2]}" for each in found]
        return ", ".join([f"Python {self.number}", *libraries])

    @property
    def program_folders(self) -> list[str]:
        """What activating its environment puts on the PATH, so that `!pip` means its own."""
        folders = [Path(self.executable).parent]
        folders += [Path(self.prefix, name) for name in ("Scripts", "Library/bin")]
        return [str(folder) for folder in folders if folder.is_dir()]

    def install_command(self, *names: str) -> str:
        python, wanted = quoted(self.executable), " ".join(names)
        is_managed = Path(self.standard_library, "EXTERNALLY-MANAGED").exists()
        is_environment = Path(self.prefix, "pyvenv.cfg").exists()
        if _is_tool_environment(self.prefix) or (is_managed and not is_environment):
            inside = Path(".venv", "Scripts" if sys.platform == "win32" else "bin", "python")
            return f"{python} -m venv .venv, and then {inside} -m pip install {wanted}"
        if any(Path(folder, "pip").is_dir() for folder in self.path):
            return f"{python} -m pip install {wanted}"
        return f"uv pip install --python {python} {wanted}"


OWN = Python(
    sys.executable,
    sys.version,
    sys.prefix,
    sysconfig.get_path("stdlib"),
    tuple(folder for folder in sys.path if folder.endswith("-packages")),
)


def find_python(file: Path, chosen: str | None, inputs: Inputs) -> Python:
    """The Python for a script or a notebook: the one named, or the first that starts."""
    for option, name in [("--python", chosen), (SETTING, _variable(SETTING, inputs))]:
        if name:
            if python := _describe(_program(name, inputs)):
                return with_libraries(python, inputs)
            advice = "Give the path of a Python, or of its environment's folder."
            raise ReportError(f"{option} is '{name}', which does not start. {advice}")
    candidates = (_describe(_program(name, inputs)) for name in _candidates(file, inputs))
    return with_libraries(next(filter(None, candidates), OWN), inputs)


def with_libraries(python: Python, inputs: Inputs) -> Python:
    installed = [inputs.look(Read("names", folder, INSTALLED)) for folder in python.path]
    return replace(
        python, libraries=tuple(sorted(name for names in installed for name in names or ()))
    )


def _candidates(file: Path, inputs: Inputs) -> Iterator[str]:
    if re.fullmatch(r"[\w.-]+", kernel := _kernel_name(file)) and kernel != "python3":
        yield from _kernels(kernel, inputs)
    conda = _variable("CONDA_PREFIX", inputs)
    is_base = _variable("CONDA_DEFAULT_ENV", inputs) == "base"
    yield from filter(None, [_variable("VIRTUAL_ENV", inputs), "" if is_base else conda])
    yield from (str(folder / ".venv") for folder in _project_folders(file, inputs))
    yield from filter(None, [conda])
    if not _is_tool_environment(sys.prefix):
        yield sys.executable
    yield from ("python", "python3", "py")


def _kernel_name(file: Path) -> str:
    with suppress(ValueError, LookupError, TypeError):
        if is_notebook(file):
            parts = msgspec.json.decode(read_text(file), type=dict[str, msgspec.Raw])
            return str(msgspec.json.decode(parts["metadata"])["kernelspec"]["name"])
    return ""


def _kernels(name: str, inputs: Inputs) -> Iterator[str]:
    from jupyter_core.paths import jupyter_path

    for folder in jupyter_path("kernels"):
        inputs.digest([file := Path(folder, name, "kernel.json")])
        with suppress(OSError, ValueError, LookupError):
            if "python" in Path(program := json.loads(file.read_bytes())["argv"][0]).name.lower():
                yield program
    # nb_conda_kernels makes a kernel of each conda environment, with no file.
    known = Path.home() / ".conda" / "environments.txt"
    if (found := re.fullmatch(r"conda-env-(.+)-py", name)) and known.is_file():
        folders = known.read_text("utf-8").splitlines()
        yield from (each for each in folders if f"-{found[1]}".endswith(f"-{Path(each).name}"))


def _project_folders(file: Path, inputs: Inputs) -> list[Path]:
    """The file's folder and those above it, up to the top of its repository or report."""
    folders = [folder for folder in file.parents if not Path.home().is_relative_to(folder)]
    for count, folder in enumerate(folders, start=1):
        if any((folder / mark).exists() for mark in PROJECT_MARKS):
            return folders[:count]
    root = inputs.path.parent if is_one_file(inputs.path) else inputs.path
    return [folder for folder in file.parents if folder.is_relative_to(root)] or [file.parent]


def _variable(name: str, inputs: Inputs) -> str:
    inputs.look(Read("variable", name))
    return os.environ.get(name, "")


def _program(name: str, inputs: Inputs) -> str | None:
    """The program that a command, a path or an environment's folder means."""
    path = Path(name).expanduser().absolute()  # a link is not followed: it leads out of a venv
    if os.sep not in name and "/" not in name and not path.exists():
        _variable("PATH", inputs)
        return shutil.which(name)
    inputs.look(Read("exists", str(path)))
    places = (path, path / "bin/python", path / "Scripts/python.exe", path / "python.exe")
    return next(filter(None, (shutil.which(str(place)) for place in places)), None)


@functools.cache
def _describe(program: str | None) -> Python | None:
    if program is None:
        return None
    if program == sys.executable:
        return OWN
    try:
        answer = subprocess.run(
            [program, "-c", DESCRIBE_ITSELF], input=b"", capture_output=True, timeout=START_SECONDS
        )
        executable, version, prefix, library, path = json.loads(answer.stdout.splitlines()[-1])
    except (OSError, ValueError, TypeError, IndexError, subprocess.TimeoutExpired):
        return None
    python = Python(executable, version, prefix, library, tuple(path))
    if tuple(map(int, python.number.split(".")[:2])) < OLDEST:
        problem = (
            f"{nearby(Path(program))} is Python {python.number}, and fitbook needs 3.9 or later."
        )
        raise ReportError(f"{problem} Name another with --python.")
    return OWN if (prefix, version) == (OWN.prefix, OWN.version) else python


def _is_tool_environment(prefix: str) -> bool:
    """Whether uv or pipx made the environment, for fitbook alone."""
    return any(Path(prefix, receipt).exists() for receipt in TOOL_RECEIPTS)


def quoted(path: str) -> str:
    return subprocess.list2cmdline([path]) if sys.platform == "win32" else shlex.quote(path)
