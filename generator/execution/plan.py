"""Each chapter's jobs. They are all checked before any runs, so that a typo costs no time."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from generator.errors import suggest
from generator.execution.job import BuiltIn, Experiment, Job, Script
from generator.execution.merging import merged, with_every_cell
from generator.execution.pythons import OWN, find_python, with_libraries
from generator.outputs import Outputs
from generator.project.files import CODE, is_notebook
from generator.project.inputs import Inputs
from generator.project.notebook import Cell, read_cells, read_code
from generator.project.report import Chapter, Report, ScriptSettings
from generator.project.settings import convert

if TYPE_CHECKING:
    from generator.execution.variations.plan import Variations


@dataclass(frozen=True, eq=False)
class Plan:
    """A chapter's jobs. An experiment has just one."""

    chapter: Chapter
    jobs: Sequence[Job]  # in order
    variations: Variations | None = None
    notices: list[str] = field(default_factory=list)
    version: object = None  # of what the outputs take from the files, and not from a run

    def outputs(self, of_jobs: Sequence[Outputs]) -> Outputs:
        """What the pages get, from the outputs of its jobs."""
        (outputs,) = of_jobs
        return replace(outputs, datasets={}) if outputs.is_private else outputs


@dataclass(frozen=True, eq=False)
class ScriptsPlan(Plan):
    """A job for each script, or none if the page shows a notebook's saved outputs."""

    scripts: Sequence[Script] = ()

    def outputs(self, of_jobs: Sequence[Outputs]) -> Outputs:
        if self.jobs:
            each = [*map(with_every_cell, self.scripts, of_jobs)]
        else:
            from generator.outputs.bundles import saved_outputs

            each = [saved_outputs(script.cells) for script in self.scripts]
        sources = [cell.source for script in self.scripts for cell in script.cells]
        pythons = [script.python.description for script in self.jobs if not script.python.is_own]
        whole = merged(self.scripts, each)
        return replace(whole, params=self.chapter.params, sources=sources, pythons=pythons)


def plan_report(
    report: Report,
    inputs: Inputs,
    explored: Mapping[str, Collection[str]] | None = None,
    wants_pngs: Collection[str] = (),
) -> dict[str, Plan]:
    """`explored` has the figures that sliders must draw. Without it, there are no variations."""
    plans: dict[str, Plan] = {}
    for chapter in report.chapters:
        shared = {
            "chapter": chapter,
            "root": report.root,
            "seed": report.settings.seed,
            "wants_pngs": chapter.slug in wants_pngs,
        }
        if chapter.scripts:
            figures = None if explored is None else explored.get(chapter.slug, ())
            plans[chapter.slug] = _scripts_plan(chapter, shared, report, inputs, figures)
        elif chapter.has_code:
            plans[chapter.slug] = Plan(chapter, [_experiment(chapter, shared, inputs)])
    _check_set_values(report, plans)
    return plans


def _check_set_values(report: Report, plans: Mapping[str, Plan]) -> None:
    """Each name that --set gives must be a parameter of some script."""
    scripts = [job for plan in plans.values() for job in plan.jobs if isinstance(job, Script)]
    known = {name for script in scripts for name in script.set_values}
    if unknown := [name for name in report.set_values if name not in known]:
        from generator.execution.parameters import Parameters, unknown_parameter

        raise unknown_parameter(unknown[0], {each: Parameters(each.cells) for each in scripts})


def _experiment(chapter: Chapter, shared: dict[str, Any], inputs: Inputs) -> Job:
    if not chapter.has_own_experiment:
        return BuiltIn(**shared, python=OWN)
    file = _existing(chapter.folder / chapter.settings.experiment, "experiment", chapter, inputs)
    cells = (Cell("code", read_code(file), number=1),)
    return Experiment(**shared, python=with_libraries(OWN, inputs), file=file, cells=cells)


def _scripts_plan(
    chapter: Chapter,
    shared: dict[str, Any],
    report: Report,
    inputs: Inputs,
    figures: Collection[str] | None,
) -> ScriptsPlan:
    settings = convert(chapter.params, ScriptSettings, file=chapter.file)
    scripts = [*_scripts(chapter, shared, settings, report, inputs)]
    notices: list[str] = []
    if settings.run and (settings.set or report.set_values):
        from generator.execution.parameters import with_values

        scripts, notices = with_values(scripts, settings.set, report.set_values)
    variations = None
    # `--saved` runs nothing, so it passes over a file's sliders.
    is_varied = (settings.sliders or settings.redraws) and (settings.run or not chapter.source)
    if is_varied and figures is not None:
        from generator.execution.variations.plan import Variations

        variations = Variations(scripts, settings, figures)
        notices += variations.notices
    version = inputs.digest(chapter.scripts), [script.set_values for script in scripts]
    jobs = scripts if settings.run else []
    return ScriptsPlan(chapter, jobs, variations, notices, version, scripts)


def _scripts(
    chapter: Chapter,
    shared: dict[str, Any],
    settings: ScriptSettings,
    report: Report,
    inputs: Inputs,
) -> Iterator[Script]:
    stems = [file.stem for file in chapter.scripts]
    if repeated := [stem for stem in stems if stems.count(stem) > 1]:
        raise chapter.error(f"Two scripts are named '{repeated[0]}'. Rename one.", "script")
    for file in chapter.scripts:
        file = _existing(file, "script", chapter, inputs)
        if file.suffix.lower() not in CODE:
            raise chapter.error(f"'{file.name}' is not a .py or .ipynb file.", "script")
        if not (settings.run or is_notebook(file)):
            message = "Only a notebook has saved outputs. Leave out --saved, or run = false."
            raise chapter.error(message, "run")
        yield Script(
            **shared,
            python=find_python(file, report.python, inputs) if settings.run else OWN,
            file=file,
            cells=tuple(cell for cell in read_cells(file, settings.run) if cell.kind == "code"),
            arguments=tuple(map(str, settings.args)),
            keeps_going=report.settings.keep_going,
            offers_whole_tables=settings.publish,
        )


def _existing(file: Path, key: str, chapter: Chapter, inputs: Inputs) -> Path:
    file = Path(os.path.normpath(file))
    inputs.digest([file])
    if not file.is_file():
        names = [each.name for each in chapter.folder.iterdir() if each.suffix in CODE]
        raise chapter.error(f"There is no {key} '{file.name}'. {suggest(file.name, names)}", key)
    return file
