"""What the build and a kept worker say to each other. A cell is named by its index."""

from __future__ import annotations

from dataclasses import dataclass, field

from generator.outputs import Outputs
from generator.worker.task import Failure, Task

STOP = "stop"  # a file in which the build writes how many cells are still worth running


@dataclass(frozen=True)
class Resume:
    """Run the task, from the first of these checkpoints that can be restored."""

    task: Task
    slow_seconds: float  # a checkpoint follows cells that have taken this long
    checkpoints: list[int] = field(default_factory=list)  # each is a number of cells from the top
    edited: int | None = None  # the first cell that differs from the last run's


@dataclass(frozen=True)
class Restored:
    """The worker has gone back to the checkpoint after this many cells."""

    count: int  # 0 if none could be
    reason: str = ""


@dataclass(frozen=True)
class Entered:
    """The worker is starting this cell."""

    index: int


@dataclass(frozen=True)
class Copied:
    """The worker has tried to make a checkpoint after this many cells, and waits for an answer."""

    count: int
    held: list[int]  # all its checkpoints
    reason: str  # why this one is not among them


@dataclass(frozen=True)
class Paused:
    """The run is over, and the worker waits for an edit."""

    ending: Outputs | Failure | None
    is_whole: bool  # whether it is just what a process that ran from the top and ended would give
