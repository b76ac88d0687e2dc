"""What a worker is asked to run. Paths are text, which every Python unpickles alike."""

from __future__ import annotations

from dataclasses import dataclass

RUN_TAGS = frozenset({"raises-exception", "skip-execution"})  # other tags change only the page


@dataclass(frozen=True)
class Code:
    """One code cell. A script without `# %%` is a single cell."""

    source: str
    number: int = 1  # code cells count from 1
    line: int = 1  # where it starts, in a script
    closes_figures: bool = False  # at its end, as in Jupyter
    tags: frozenset[str] = frozenset()  # of RUN_TAGS


@dataclass(frozen=True)
class Task:
    file: str
    folder: str  # the chapter's, from which the figures that the code saves are named
    seed: int
    cells: tuple[Code, ...] = ()
    arguments: tuple[str, ...] = ()  # the command line, after the file's name
    offers_whole_tables: bool = False
    wants_pngs: bool = False

    # A run for a slider or a redraw keeps only its short values and these figures.
    is_variation: bool = False
    figures: tuple[str, ...] = ()
    saves_figures: bool = True  # False where nothing would read the files

    @property
    def is_notebook(self) -> bool:
        return self.file.lower().endswith(".ipynb")
