"""Sliders and redraws: a chapter's scripts again, with a parameter or the seed replaced."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product
from typing import Any

from generator import outputs
from generator.errors import ReportError, suggest
from generator.execution.dependencies.ledger import Result
from generator.execution.job import Script, Trial, Variation
from generator.execution.parameters import Parameters, overruling_notices, owner_of
from generator.outputs import Constant, Drawing, Outputs, Sliders
from generator.project.inputs import digest
from generator.project.report import ScriptSettings

MAX_RUNS = 2000  # for one chapter
ALL_FIGURES = "*"


class Variations:
    """A chapter's variations, checked before any is run. `figures` are those that pages explore."""

    def __init__(
        self, scripts: Sequence[Script], settings: ScriptSettings, figures: Collection[str]
    ) -> None:
        self._scripts, self._settings, self._figures = scripts, settings, tuple(sorted(figures))
        self._chapter, self._seed = scripts[0].chapter, scripts[0].seed
        self._parameters = {script: Parameters(script.cells) for script in scripts}
        sliders, redraws = settings.sliders, settings.redraws
        place = "sliders" if sliders else "redraws"
        if not settings.run:
            raise self._chapter.error("These need the code to run. Remove them.", place)
        self._seed_names = [redraws.vary] if redraws and redraws.vary else []
        for name in self._seed_names:
            self._owner(name, "redraws", "vary")

        self._own_values: dict[str, Constant] = {}
        self._options: dict[str, list[Constant]] = {}
        for name, listed in sliders.items():
            owner = self._owner(name, "sliders", name)
            if self._chapter.source:  # in front matter, every value is written as a text
                listed = [_constant(owner.parsed(name, value), value) for value in listed]
            self._own_values[name] = owner.own_value(name)
            self._options[name] = _with_own(listed, self._own_values[name])
        self.notices = [*overruling_notices(self._parameters, [*sliders, *self._seed_names])]

        count = math.prod(map(len, self._options.values())) if sliders else 0
        count += redraws.count if redraws else 0
        if count > MAX_RUNS:
            problem = f"That is {count:,} runs, and the limit is {MAX_RUNS:,}."
            advice = "Give the sliders fewer values, or lower the count."
            raise self._chapter.error(f"{problem} {advice}", place)

    def check(self, main: Outputs) -> None:
        """Before the variations start, see what the main run left for them to show."""
        scalars = main.scalars()
        for name in self._settings.readouts:
            if name not in scalars:
                problem = f"The script leaves no number or word named '{name}'."
                raise self._chapter.error(f"{problem} {suggest(name, scalars)}", "readouts")
        # A page that names no figure of the script's will say so, and needs no runs.
        self._figures = tuple(
            name for name in self._figures if name in {*main.figures, ALL_FIGURES}
        )

    @cached_property
    def jobs(self) -> list[Variation]:
        """The sliders' runs, then the redraws'."""
        jobs = []
        for edits in filter(None, self._edits()):
            label = ", ".join(f"{name} = {value!r}" for name, value in edits.items())
            jobs.append(Variation(**self._fields(label, self._seed, edits), figures=self._to_draw))
        for seed in self._seeds():
            edits = dict.fromkeys(self._seed_names, seed)
            jobs.append(Variation(**self._fields(f"the seed {seed}", seed, edits)))
        return jobs

    def trial(self, mains: Sequence[Result]) -> Trial:
        fields = self._fields("its own settings", self._seed, {})
        return Trial(**fields, figures=self._to_draw, versions=tuple(m.version for m in mains))

    def farthest(self) -> Variation:
        """A run in which all that varies is other than the script's own."""
        seed = next(self._seeds(), self._seed)
        edits: dict[str, Constant] = dict.fromkeys(self._seed_names, seed)
        for name, values in self._options.items():
            others = [value for value in values if value is not self._own_values[name]]
            edits |= {name: others[-1]} if others else {}
        return Variation(**self._fields("other settings", seed, edits))

    def completed(
        self, main: Outputs, trial: Result | None, results: Sequence[Result | None]
    ) -> Outputs:
        """The main run's outputs, with its variations. One that has no result yet is None."""
        variations = (
            _variation_of(job, result.outputs) if result else None
            for job, result in zip(self.jobs, results, strict=True)
        )
        own = outputs.Variation({}, self._seed, main.scalars(), _drawings(main))
        if trial and trial.derived:  # the main run may have loaded a model of any age
            own = replace(own, values=trial.outputs.values, drawings=_drawings(trial.outputs))
        # The sliders' results come first. Those that are left are the redraws'.
        states = [next(variations) if edits else own for edits in self._edits()]
        self._check_effect(own, [state for state in states if state and len(state.settings) == 1])
        sliders = Sliders(self._options, self._own_values, [*self._settings.readouts], states)
        return replace(main, sliders=sliders if states else None, redraws=[*variations] or None)

    @property
    def _to_draw(self) -> tuple[str, ...]:
        if not self._options:
            return ()
        # With several scripts, a figure's number depends on how many the earlier ones drew.
        return (ALL_FIGURES,) if self._figures and len(self._scripts) > 1 else self._figures

    def _fields(self, label: str, seed: int, edits: Mapping[str, Constant]) -> dict[str, Any]:
        """What a `Variation` and a `Trial` share."""
        first = self._scripts[0]
        scripts = tuple(
            replace(script, seed=seed, keeps_going=False, cells=parameters.edited(edits))
            for script, parameters in self._parameters.items()
        )
        return {
            "chapter": first.chapter,
            "root": first.root,
            "python": first.python,
            "seed": seed,
            "scripts": scripts,
            "settings": edits,
            "label": f"with {label}",
        }

    def _seeds(self) -> Iterator[int]:
        """Small enough for any library's `random_state`, even with something added."""
        for index in range(self._settings.redraws.count if self._settings.redraws else 0):
            yield int(digest("redraw", self._seed, index), 16) % 10**9

    def _edits(self) -> Iterator[dict[str, Constant]]:
        """For each setting of the sliders, the parameters that are not the script's own."""
        if not (self._options and self._figures):
            return
        for values in product(*self._options.values()):
            setting = zip(self._options, values, strict=True)
            yield {name: value for name, value in setting if value is not self._own_values[name]}

    def _check_effect(self, own: outputs.Variation, neighbours: list[outputs.Variation]) -> None:
        """Refuse a slider that changes nothing because a later line sets its parameter again."""
        for name in self._options:
            moved = [each for each in neighbours if name in each.settings]
            is_overruled = all(
                name in each.values and each.values[name] != each.settings[name] for each in moved
            )
            is_alike = all(each.drawings.items() <= own.drawings.items() for each in moved)
            if moved and is_overruled and is_alike:
                problem = f"The slider changes no figure, as the script sets '{name}' again later."
                raise self._chapter.error(f"{problem} Assign it only once.", "sliders", name)

    def _owner(self, name: str, *keys: str) -> Parameters:
        for script, parameters in self._parameters.items():
            parameters.check_not_in_arguments(name, script)
        try:
            return owner_of(name, self._parameters)
        except ReportError as error:
            is_misplaced = name in self._settings.__struct_fields__
            message = f"Move '{name}' above [sliders]." if is_misplaced else error.message
            raise self._chapter.error(message, *keys) from None


def _constant(value: object, written: Constant) -> Constant:
    return value if isinstance(value, bool | int | float | str) else written


def _with_own(listed: list[Constant], own: Constant) -> list[Constant]:
    """The values of a slider, with the script's own in its place among them."""
    values = [own if value == own else value for value in dict.fromkeys(listed)]
    if own in values:
        return values
    are_numbers = all(type(value) in (int, float) for value in [*values, own])
    return sorted([*values, own], key=float) if are_numbers else [own, *values]


def _variation_of(job: Variation, made: Outputs) -> outputs.Variation:
    return outputs.Variation(dict(job.settings), job.seed, made.values, _drawings(made))


def _drawings(made: Outputs) -> dict[str, Drawing]:
    return {name: figure for name, figure in made.figures.items() if isinstance(figure, Drawing)}
