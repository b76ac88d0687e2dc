"""Notebooks with their outputs saved, converted without being run."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks import peers
from benchmarks.measure import FITBOOK, Timing, check_shows, seconds, two_at_a_time, write_files
from benchmarks.notebooks import NOTEBOOK, PRINTED, with_notebook

COUNT = 30
NBCONVERT = ["jupyter", "nbconvert", "--to", "html"]


def time_html(scratch: Path) -> Iterator[Timing]:
    names = _saved_notebooks(scratch)
    for case, chosen in [
        ("A first build: one saved notebook", names[:1]),  # it compiles the templates
        ("One saved notebook", names[1:2]),
        (f"{COUNT} saved notebooks", names[2:]),
    ]:
        command = [*NBCONVERT, "--output-dir", "theirs", *chosen]
        theirs = {"nbconvert, in one call": seconds(command, scratch, peers.environment())}
        ours = seconds([FITBOOK, "build", "--saved", *chosen], scratch)
        check_shows((scratch / chosen[-1]).with_suffix(".html"), PRINTED)
        yield Timing(f"{case} to HTML", ours, theirs)


def time_pdf(scratch: Path) -> Iterator[Timing]:
    names, theirs = _saved_notebooks(scratch / "ours")[:COUNT], {}
    if shutil.which("quarto"):
        for name in names:  # two renderings in one folder would share their scratch files
            with_notebook(folder := scratch / Path(name).stem)
            shutil.copy(scratch / "ours" / name, folder)
        options = ["--to", "typst", "--metadata", "bibliography:refs.bib"]
        commands = (["quarto", "render", f"{Path(name).stem}/{name}", *options] for name in names)
        theirs["Quarto with Typst, two at a time"] = two_at_a_time(commands, scratch, os.environ)
    ours = seconds([FITBOOK, "pdf", "--saved", *names], scratch / "ours")
    yield Timing(f"{COUNT} saved notebooks to PDF", ours, theirs)


def _saved_notebooks(folder: Path) -> list[str]:
    """Two more than COUNT. Each has its own words and code, so no cache serves two."""
    command = ["jupyter", "nbconvert", "--execute", "--inplace", NOTEBOOK]
    seconds(command, with_notebook(folder), peers.environment())
    text = (folder / NOTEBOOK).read_text("utf-8")
    files = {
        f"student{n}.ipynb": text.replace("## Results", f"## Results {n}").replace(
            " = ", " " * n + " = "
        )
        for n in range(COUNT + 2)
    }
    write_files(folder, files)
    return list(files)
