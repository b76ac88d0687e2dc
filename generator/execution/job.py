"""The kinds of run. A job says all that its result depends on, but for what the run will read."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from generator.execution import source
from generator.execution.pythons import Python
from generator.execution.threads import FILL_THE_CORES
from generator.outputs import Constant
from generator.project.inputs import digest
from generator.project.notebook import Cell
from generator.project.program import program_digest
from generator.project.report import Chapter
from generator.worker.task import RUN_TAGS, Code, Task


@dataclass(frozen=True, eq=False, kw_only=True)
class Job:
    chapter: Chapter
    root: Path  # the report's folder
    seed: int
    python: Python
    wants_pngs: bool = False

    @property
    def name(self) -> str:
        """For a message."""
        return self.chapter.slug

    @property
    def directory(self) -> Path:
        """Where the code runs."""
        return self.root

    @property
    def fills_the_cores(self) -> bool:
        """Such runs take turns."""
        return False

    @cached_property
    def key(self) -> str:
        place = type(self).__name__, self.chapter.folder, self.directory
        how = self.python, self.seed, self.wants_pngs
        return digest(program_digest(), place, how, self.key_parts())

    def key_parts(self) -> object:
        """What else the result depends on."""
        return self.chapter.settings.experiment, self.chapter.params


@dataclass(frozen=True, eq=False, kw_only=True)
class BuiltIn(Job):
    """One of fitbook's own kinds of experiment. It reads only the files that its settings name."""

    @property
    def task(self) -> Task:
        chapter = self.chapter
        return Task(
            file="",
            folder=str(chapter.folder),
            seed=self.seed,
            wants_pngs=self.wants_pngs,
            kind=chapter.settings.experiment,
            params=chapter.params,
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class OwnCode(Job):
    """The author's code, which gets a process to itself and is tracked."""

    file: Path
    cells: tuple[Cell, ...]
    set_values: dict[str, object] = field(default_factory=dict)  # already edited into the cells

    @property
    def sources(self) -> list[str]:
        return [cell.source for cell in self.cells]

    @cached_property
    def sources_and_helpers(self) -> list[str]:
        """With the source of each module beside it that it imports, at any depth."""
        sources, seen = self.sources, {self.file}
        for text in sources:  # the list grows as helpers are found
            for name in source.imports([text]):
                base = self.file.parent.joinpath(*name.split("."))
                for file in {base.with_name(f"{base.name}.py"), base / "__init__.py"} - seen:
                    seen.add(file)
                    with suppress(OSError):
                        sources.append(file.read_text("utf-8", "replace"))
        return sources

    @cached_property
    def fills_the_cores(self) -> bool:
        return not FILL_THE_CORES.isdisjoint(source.packages(self.sources_and_helpers))

    @cached_property
    def code(self) -> dict[Code, str]:
        """The cells that hold more than comments, each with its `source.meaning`."""
        meanings = {}
        for cell in self.cells:
            if meaning := source.meaning(cell.source):
                tags = cell.tags & RUN_TAGS
                code = Code(cell.source, cell.number, cell.line, cell.closes_figures, tags)
                meanings[code] = meaning
        return meanings

    @property
    def task(self) -> Task:
        folder, cells = str(self.chapter.folder), tuple(self.code)
        return Task(str(self.file), folder, self.seed, cells, wants_pngs=self.wants_pngs)

    @property
    def steps(self) -> list[object]:
        """For each cell, all that can change what it does."""
        return [(text, c.closes_figures, sorted(c.tags)) for c, text in self.code.items()]


@dataclass(frozen=True, eq=False, kw_only=True)
class Experiment(OwnCode):
    """A chapter's experiment.py, in fitbook's own Python."""

    @property
    def task(self) -> Task:
        return replace(super().task, params=self.chapter.params)

    def key_parts(self) -> object:
        return self.file, self.steps, self.chapter.params


@dataclass(frozen=True, eq=False, kw_only=True)
class Script(OwnCode):
    """A script or a notebook, in its author's Python."""

    arguments: tuple[str, ...] = ()
    offers_whole_tables: bool = False
    keeps_going: bool = False  # not in the key, as a result with a failure is not kept

    @property
    def name(self) -> str:
        return self.file.name

    @property
    def directory(self) -> Path:
        return self.file.parent

    @property
    def task(self) -> Task:
        return replace(
            super().task,
            keeps_going=self.keeps_going,
            has_cells=len(self.cells) > 1,
            arguments=self.arguments,
            offers_whole_tables=self.offers_whole_tables,
        )

    def key_parts(self) -> object:
        return self.file, self.steps, len(self.cells) > 1, self.arguments, self.offers_whole_tables


@dataclass(frozen=True, eq=False, kw_only=True)
class Variation(Job):
    """A chapter's scripts with other parameters or another seed, in a copy of their folder."""

    scripts: tuple[Script, ...]  # as edited
    settings: dict[str, Constant]
    label: str  # "with K = 3"
    figures: tuple[str, ...] = ()  # the only ones to draw

    @property
    def fills_the_cores(self) -> bool:
        return any(script.fills_the_cores for script in self.scripts)

    def key_parts(self) -> object:
        return [script.key for script in self.scripts], self.figures


@dataclass(frozen=True, eq=False, kw_only=True)
class Trial(Variation):
    """The scripts as they are, run without some of their files to learn which they can make."""

    versions: tuple[str, ...]  # of the main runs' results

    def key_parts(self) -> object:
        return super().key_parts(), self.versions
