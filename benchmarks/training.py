"""A notebook that trains four small networks with PyTorch, in the peers' Python."""

import json
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks import peers
from benchmarks.measure import (
    FITBOOK,
    INPUTS,
    Timing,
    check_shows,
    replace_in,
    seconds,
    served_seconds,
    write_files,
)
from benchmarks.notebooks import NBCONVERT

NOTEBOOK = "train.ipynb"


def time_round(scratch: Path) -> Iterator[Timing]:
    environment, text = peers.environment(), (INPUTS / NOTEBOOK).read_text("utf-8")
    python = peers.VENV / "bin/python"
    cells = (cell for cell in json.loads(text)["cells"] if cell["cell_type"] == "code")
    script = "\n\n".join("".join(cell["source"]) for cell in cells)
    write_files(scratch, {NOTEBOOK: text, "loop.py": script})

    theirs = {
        "`python`": seconds([python, "loop.py"], scratch, environment | {"MPLBACKEND": "agg"})
    }
    ours = seconds([FITBOOK, "build", "loop.py", "--python", python], scratch)
    check_shows(scratch / "loop.html", "epoch  59")
    yield Timing("A PyTorch training script: cold", ours, theirs)

    print("Running the notebook", end="\r", file=sys.stderr)
    theirs = {"nbconvert": seconds([*NBCONVERT, NOTEBOOK], scratch, environment)}
    edit = partial(replace_in, scratch / NOTEBOOK, "plt.title(", "plt.title('Edited ' + ")
    served = served_seconds(scratch / NOTEBOOK, edit, "", ">Edited", "--python", python)
    yield Timing("The same as a notebook: its last cell edited, under `serve`", served, theirs)
