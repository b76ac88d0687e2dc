"""A short scikit-learn script under 100 seeds, beside running `python` on each."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import (
    FITBOOK,
    INPUTS,
    Timing,
    check_shows,
    seconds,
    two_at_a_time,
    write_files,
)

COUNT = 100
PROSE = """\
# Neighbours

Five neighbours beat one in <%= redraws.share("five > one") %> of the splits.

![Both accuracies, over all the splits.](redraws:one+five)
"""


def time_round(scratch: Path) -> Iterator[Timing]:
    script = (INPUTS / "knn.py").read_text("utf-8")
    copies = {f"knn{n}.py": script.replace("SEED = 0", f"SEED = {n}") for n in range(COUNT)}
    folder = write_files(scratch / "python", copies)
    theirs = two_at_a_time(([sys.executable, name] for name in copies), folder, os.environ)

    files = {
        "report.toml": 'title = "Neighbours"\nchapters = ["knn"]\n',
        "en.md": "# Neighbours\n",
        "knn/chapter.toml": f'script = "knn.py"\n[redraws]\ncount = {COUNT}\nvary = "SEED"\n',
        "knn/knn.py": script,
        "knn/en.md": PROSE,
    }
    write_files(scratch / "content", files)
    for case, fork in [("of a script", "1"), ("without `fork`", "0")]:
        ours = seconds([FITBOOK, "build", "--fresh"], scratch, os.environ | {"FITBOOK_FORK": fork})
        check_shows(scratch / "site/en/knn.html", "of the splits")
        yield Timing(f"{COUNT} variations {case}", ours, {"`python`, two at a time": theirs})
