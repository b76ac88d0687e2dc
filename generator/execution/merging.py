"""The outputs of a page's scripts, as one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from generator.execution.job import Script
from generator.outputs import Figure, Outputs

T = TypeVar("T")


def with_every_cell(script: Script, outputs: Outputs) -> Outputs:
    """A cell that holds only comments is not run, and has no outputs."""
    by_number = dict(zip((code.number for code in script.code), outputs.cells, strict=True))
    return replace(outputs, cells=[by_number.get(cell.number, []) for cell in script.cells])


def merged(scripts: Sequence[Script], outputs: Sequence[Outputs]) -> Outputs:
    """Cells and figures are counted on from one script to the next."""
    if len(outputs) == 1:
        return outputs[0]

    from generator.outputs.variables import as_name, merge_variables

    by_name = {
        as_name(script.file.stem): each for script, each in zip(scripts, outputs, strict=True)
    }
    return Outputs(
        values=_qualified({name: each.values for name, each in by_name.items()}),
        tables=_qualified({name: each.tables for name, each in by_name.items()}),
        variables=merge_variables({name: each.variables for name, each in by_name.items()}),
        figures=_figures(by_name),
        cells=[cell for each in outputs for cell in each.cells],
        saved_figures={path: f for each in outputs for path, f in each.saved_figures.items()},
        pngs=_qualified({name: each.pngs for name, each in by_name.items()}, once=True),
        assets={name: data for each in outputs for name, data in each.assets.items()},
        notices=[notice for each in outputs for notice in each.notices],
    )


def _figures(by_name: dict[str, Outputs]) -> dict[str, Figure]:
    in_order = (f for each in by_name.values() for key, f in each.figures.items() if key.isdigit())
    numbered = {str(number): figure for number, figure in enumerate(in_order, start=1)}
    named = _qualified({name: each.figures for name, each in by_name.items()})
    return numbered | {name: figure for name, figure in named.items() if not name.isdigit()}


def _qualified(by_script: dict[str, dict[str, T]], once: bool = False) -> dict[str, T]:
    """Each thing as `script.name`, and by its name alone if only one script has that.

    With `once`, such a thing has only the short name.
    """
    counts = Counter(name for things in by_script.values() for name in things)
    found = {}
    for script, things in by_script.items():
        for name, thing in things.items():
            if counts[name] > 1 or not once:
                found[f"{script}.{name}"] = thing
            if counts[name] == 1:
                found[name] = thing
    return found
