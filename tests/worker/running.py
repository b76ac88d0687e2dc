"""Running cells in a new process, as a worker does, but with no build round it."""

import os
import pickle
import subprocess
import sys
import textwrap
from pathlib import Path

from generator.worker.task import Code, Task

# The test suite can be pointed at another Python for the author's code.
PYTHON = os.environ.get("FITBOOK_PYTHON") or sys.executable
SETTINGS = {
    "PYTHONPATH": str(Path(__file__).parents[2]),
    "MPLBACKEND": "agg",
    "PYTHONUNBUFFERED": "",
}
PROGRAM = """
import pickle, sys
from pathlib import Path
from generator.worker.script import run
{before}
task, folder = pickle.load(sys.stdin.buffer), Path(sys.argv[1])
folder.joinpath("outputs").write_bytes(pickle.dumps(run(task, folder)))
"""


class Failure(Exception):
    """With the process's traceback."""


def run(folder, name, *sources, before="", **settings):
    """The Outputs of a notebook, or of a script whose cells these are."""
    is_notebook, cells, text = name.endswith(".ipynb"), [], ""
    for number, source in enumerate(sources, start=1):
        source = textwrap.dedent(source).strip("\n")
        cells.append(Code(source, number, 1 if is_notebook else text.count("\n") + 1, is_notebook))
        text += f"{source}\n"
    (folder / name).write_text(text, encoding="utf-8")
    task = Task(
        str(folder / name), str(folder), 0, tuple(cells), has_cells=len(cells) > 1, **settings
    )
    temporary = folder / f"run-{len(list(folder.iterdir()))}"
    temporary.mkdir()
    done = subprocess.run(
        [PYTHON, "-c", PROGRAM.format(before=textwrap.dedent(before)), temporary],
        input=pickle.dumps(task),
        capture_output=True,
        cwd=folder,
        env=os.environ | SETTINGS,
    )
    if done.returncode:
        raise Failure(done.stderr.decode())
    return pickle.loads((temporary / "outputs").read_bytes())
