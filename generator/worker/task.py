"""What the build and a worker say to each other. Paths are text, which any Python can read."""

from __future__ import annotations

from dataclasses import dataclass, field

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
    has_cells: bool = False  # a script may have more, which hold only comments
    arguments: tuple[str, ...] = ()  # the command line, after the file's name
    offers_whole_tables: bool = False
    wants_pngs: bool = False
    keeps_going: bool = False  # past a cell that fails

    # An experiment's. A built-in one has a kind, and no file.
    kind: str = ""
    params: dict[str, object] = field(default_factory=dict)

    # A run for a slider or a redraw keeps only its short values and these figures.
    is_variation: bool = False
    figures: tuple[str, ...] = ()
    saves_figures: bool = True  # False where nothing would read the files

    @property
    def is_notebook(self) -> bool:
        return self.file.lower().endswith(".ipynb")


@dataclass(frozen=True)
class Request:
    """Import the modules, and then call `run(task, temporary)` of the runner, if there is one."""

    modules: list[str]
    runner: str = ""
    task: object = None
    directory: str = ""  # where the code runs
    temporary: str = ""
    # An author's code has these variables, and a process to itself. A built-in kind has None.
    environment: dict[str, str] | None = None
    stays: bool = False  # whether to call `serve` instead, which can go on to run edits


@dataclass(frozen=True)
class Failure:
    """An exception, as plain data."""

    kinds: list[str]  # the name of its class, then those of the classes above it
    message: str
    traceback: str = ""
    notes: list[str] = field(default_factory=list)
    file: str | None = None  # the last of the author's that it passed through, or `<cell 3>`
    line: int | None = None
    missing_package: str | None = None
