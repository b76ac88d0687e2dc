"""One run of a chapter's code, described in full so that a worker can do it."""

import os
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from generator.errors import ReportError, suggest
from generator.execution.ledger import Ledger
from generator.outputs import Constant
from generator.params import Settings
from generator.project.inputs import Inputs, digest, program_digest
from generator.project.notebook import Cell, is_notebook, read_cells, read_code
from generator.project.report import Chapter
from generator.project.settings import convert, line_of
from generator.worker.task import RUN_TAGS, Code, Task


class Redraws(Settings, frozen=True):
    count: Annotated[int, Meta(ge=2)]
    vary: str = ""


class ScriptSettings(Settings, frozen=True):
    """The other keys of a chapter.toml that names a script."""

    run: bool = True
    publish: bool = False
    readouts: tuple[str, ...] = ()
    sliders: dict[str, Annotated[list[Constant], Meta(min_length=1)]] = {}  # noqa: RUF012
    redraws: Redraws | None = None


@dataclass(frozen=True)
class Variant:
    """How a run for a slider or a redraw differs from the main one."""

    name: str  # for messages: "with K = 3"
    constants: dict[str, Constant]
    figures: tuple[str, ...]  # the only ones to draw
    main: Ledger = field(repr=False)
    main_outputs: frozenset[str] = field(repr=False)  # the files to leave out of its folder


@dataclass(frozen=True)
class Job:
    chapter: Chapter
    root: Path  # the report's folder
    seed: int
    cells: tuple[Cell, ...] = ()  # the code, where it is the author's own
    variant: Variant | None = None
    wants_pngs: bool = False

    @classmethod
    def of(cls, chapter: Chapter, inputs: Inputs, seed: int) -> "Job":
        job = cls(chapter, inputs.root, seed)
        if not job.is_own:
            return job
        inputs.digest([job.file])
        if not job.file.is_file():
            key = "script" if job.is_script else "experiment"
            names = [f.name for f in chapter.folder.iterdir() if f.suffix in (".py", ".ipynb")]
            message = f"There is no {key} '{job.file.name}'. {suggest(job.file.name, names)}"
            raise ReportError(message, chapter.file, line_of([key], chapter.file))
        if not job.is_script:
            return replace(job, cells=(Cell("code", read_code(job.file)),))
        if not (job.settings.run or is_notebook(job.file)):
            message = "Only a notebook has saved outputs. Leave out --saved, or run = false."
            raise ReportError(message, chapter.file, line_of(["run"], chapter.file))
        cells = [cell for cell in read_cells(job.file) if cell.kind == "code"]
        if job.settings.run:
            cells = [replace(cell, outputs=[]) for cell in cells]
        return replace(job, cells=tuple(cells))

    @property
    def is_script(self) -> bool:
        return bool(self.chapter.settings.script)

    @property
    def is_own(self) -> bool:
        """Whether the code is the author's, rather than a built-in kind."""
        return self.is_script or self.chapter.has_own_experiment

    @property
    def file(self) -> Path:
        """The author's code."""
        name = self.chapter.settings.script or self.chapter.settings.experiment
        return Path(os.path.normpath(self.chapter.folder / name))

    @property
    def directory(self) -> Path:
        """Where the code runs."""
        return self.file.parent if self.is_script else self.root

    @property
    def task(self) -> Task:
        variant = self.variant
        return Task(
            str(self.file),
            str(self.chapter.folder),
            self.seed,
            tuple(
                Code(c.source, c.number, c.line, c.closes_figures, c.tags & RUN_TAGS)
                for c in self.cells
            ),
            offers_whole_tables=self.is_script and self.settings.publish,
            wants_pngs=self.wants_pngs,
            is_variation=bool(variant),
            figures=variant.figures if variant else (),
            saves_figures=not variant or variant.main.rereads_outputs,
        )

    @cached_property
    def settings(self) -> ScriptSettings:
        return convert(self.chapter.params, ScriptSettings, file=self.chapter.file)

    @cached_property
    def key(self) -> str:
        """Covers all that the result depends on, but for the files that the run will read."""
        code = [
            (cell.source, cell.closes_figures, sorted(cell.tags & RUN_TAGS)) for cell in self.cells
        ]
        settings = self.settings.publish if self.is_script else self.chapter.params
        run = self.file, self.directory, code, settings, self.seed, self.variant, self.wants_pngs
        return digest("run", program_digest(), run)
