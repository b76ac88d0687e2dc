"""Sliders and redraws: the script again, with a top-level constant or the seed replaced."""

import ast
import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from pathlib import Path

from generator.errors import ReportError, suggest
from generator.execution import source
from generator.execution.job import Job, Variant
from generator.execution.ledger import Ledger, Result
from generator.outputs import Constant, Drawing, Outputs, Sliders, Variation
from generator.project.inputs import Fingerprint, digest
from generator.project.settings import line_of

MAX_RUNS = 2000  # for one chapter
ARITHMETIC = ast.Constant | ast.BinOp | ast.UnaryOp | ast.operator | ast.unaryop

Written = Mapping[str, Collection[Fingerprint]]  # each file that any run wrote, in each state


class Plan:
    """A chapter's variations, checked before any is run. `figures` are those that pages explore."""

    def __init__(self, job: Job, figures: Collection[str]) -> None:
        self._job, self._settings, self._figures = job, job.settings, tuple(sorted(figures))
        self._assigned = source.constants(job.cells)
        sliders, redraws = job.settings.sliders, job.settings.redraws
        place = "sliders" if sliders else "redraws"
        if not job.settings.run:
            raise self._error("These need the code to run. Remove them, or run = false.", place)
        if not job.file.is_relative_to(job.chapter.folder):
            raise self._error("For these, the script must be in the chapter's folder.", place)
        for name in sliders:
            self._check_assigned(name, "sliders", name)
        if redraws and redraws.vary:
            self._check_assigned(redraws.vary, "redraws", "vary")

        self._start = {name: _own_value(self._assigned[name][1]) for name in sliders}
        self._options = {name: _with_own(sliders[name], own) for name, own in self._start.items()}
        count = math.prod(map(len, self._options.values())) if sliders else 0
        count += redraws.count if redraws else 0
        if count > MAX_RUNS:
            advice = "Give the sliders fewer values, or lower the count."
            raise self._error(
                f"That is {count:,} runs, and the limit is {MAX_RUNS:,}. {advice}", place
            )

    def jobs(self, main: Result, outputs: Written) -> list[Job]:
        """The sliders' runs, then the redraws'."""
        job, redraws, scalars = self._job, self._settings.redraws, main.outputs.scalars()
        for name in (name for name in self._settings.readouts if name not in scalars):
            problem = f"The script leaves no number or word named '{name}'."
            raise self._error(f"{problem} {suggest(name, scalars)}", "readouts")
        # A page that names no figure of the script's will say so, and needs no runs.
        self._figures = tuple(name for name in self._figures if name in main.outputs.figures)
        left_out = _left_out(job, main.ledger, outputs)

        def varied(name: str, seed: int, constants: dict[str, Constant], *figures: str) -> Job:
            variant = Variant(name, constants, figures, main.ledger, left_out)
            return replace(job, seed=seed, variant=variant)

        jobs = []
        for edits in filter(None, self._edits()):
            name = ", ".join(f"{name} = {value!r}" for name, value in edits.items())
            jobs.append(varied(f"with {name}", job.seed, edits, *self._figures))
        for index in range(redraws.count if redraws else 0):
            # Small enough for any library's `random_state`, even with something added.
            seed = int(digest("redraw", job.seed, index), 16) % 10**9
            edits = {redraws.vary: seed} if redraws and redraws.vary else {}
            jobs.append(varied(f"with the seed {seed}", seed, edits))
        return jobs

    def completed(
        self, main: Outputs, jobs: Sequence[Job], results: Sequence[Result | None]
    ) -> Outputs:
        """The main run's outputs, with its variations. One that has no result yet is None."""
        variations = (
            _variation(job, result.outputs, result.outputs.values) if result else None
            for job, result in zip(jobs, results, strict=True)
        )
        own = _variation(self._job, main, main.scalars())
        states = [next(variations) if edits else own for edits in self._edits()]
        self._check_effect(own, [state for state in states if state and len(state.settings) == 1])
        sliders = Sliders(self._options, self._start, [*self._settings.readouts], states)
        return replace(main, sliders=sliders if states else None, redraws=[*variations] or None)

    def _edits(self) -> Iterator[dict[str, Constant]]:
        """For each setting of the sliders, the constants that are not the script's own."""
        for values in product(*self._options.values()) if self._options and self._figures else ():
            setting = zip(self._options, values, strict=True)
            yield {name: value for name, value in setting if value is not self._start[name]}

    def _check_effect(self, own: Variation, neighbours: list[Variation]) -> None:
        """Refuse a slider that changes nothing because a later line sets its constant again."""
        for name in self._options:
            moved = [each for each in neighbours if name in each.settings]
            is_overruled = all(each.values.get(name) != each.settings[name] for each in moved)
            is_alike = all(each.drawings.items() <= own.drawings.items() for each in moved)
            if moved and is_overruled and is_alike:
                problem = f"The slider changes no figure, as the script sets '{name}' again later."
                raise self._error(f"{problem} Assign it only once.", "sliders", name)

    def _check_assigned(self, name: str, *keys: str) -> None:
        if name not in self._assigned:
            problem = f"{self._job.file.name} never assigns '{name}' at its top level."
            is_misplaced = name in self._settings.__struct_fields__
            advice = "Move it above [sliders]." if is_misplaced else suggest(name, self._assigned)
            raise self._error(f"{problem} {advice}", *keys)

    def _error(self, message: str, *keys: str) -> ReportError:
        file = self._job.chapter.file
        return ReportError(message, file, line_of(list(keys), file))


def _left_out(job: Job, main: Ledger, outputs: Written) -> frozenset[str]:
    """The script's own files, such as a saved model, which would make every variation alike."""
    read = {path: found for (how, path), found in main.reads.items() if how == "bytes"}
    # What the main run read and then rewrote is an input, so the copy needs it.
    loaded = read.keys() - main.written.keys()
    left_out = outputs.keys() - read.keys()
    left_out |= {path for path in loaded if read[path] in outputs.get(path, ())}
    # `if exists(model): load, else: train and save`, where the model came from outside any build.
    saved = source.saved_names(job.cells)
    sought = {path for how, path in main.reads if how == "exists"}
    return frozenset(left_out | {path for path in loaded & sought if Path(path).name in saved})


def _own_value(expression: ast.expr) -> Constant:
    """The value of `5` or `10**-3`. For anything else, such as `None`, its text will do."""
    text = ast.unparse(expression)
    if all(isinstance(node, ARITHMETIC) for node in ast.walk(expression)):
        with suppress(ArithmeticError, TypeError):
            if isinstance(value := eval(text), bool | int | float | str):
                return value
    return text


def _with_own(listed: list[Constant], own: Constant) -> list[Constant]:
    """The values of a slider, with the script's own in its place among them."""
    values = [own if value == own else value for value in dict.fromkeys(listed)]
    if own in values:
        return values
    are_numbers = all(type(value) in (int, float) for value in [*values, own])
    return sorted([*values, own], key=float) if are_numbers else [own, *values]


def _variation(job: Job, outputs: Outputs, values: dict[str, Constant]) -> Variation:
    drawings = {name: f for name, f in outputs.figures.items() if isinstance(f, Drawing)}
    return Variation(job.variant.constants if job.variant else {}, job.seed, values, drawings)
