"""Fit polynomials by least squares, and judge them by cross-validation.

Points drawn from a known function make a `Simulation`, and a user's file makes an `Analysis`.
Both come from the same sweep. They differ in what can be known, and so in what they show.
The modules for a file are loaded on use, which spares a simulation their time.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from generator.exhibits import Explorer, Table
from generator.experiments.polynomial import simulation_figures, simulation_tables
from generator.experiments.polynomial.explorer import explore
from generator.experiments.polynomial.params import Params
from generator.experiments.polynomial.simulation import Simulation, simulate

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from generator.experiments.polynomial.analysis import Analysis

__all__ = ["Params", "explorers", "figures", "run", "tables"]


def run(params: Params, seed: int) -> Simulation | Analysis:
    if params.data is None:
        return simulate(params, seed)
    from generator.experiments.polynomial.analysis import analyse_file

    return analyse_file(params.data, params, seed)


def figures(result: Simulation | Analysis) -> Iterator[tuple[str, Axes]]:
    if isinstance(result, Simulation):
        return simulation_figures.figures(result)
    from generator.experiments.polynomial import analysis_figures

    return analysis_figures.figures(result)


def tables(result: Simulation | Analysis) -> Iterator[tuple[str, Table]]:
    if isinstance(result, Simulation):
        return simulation_tables.tables(result)
    from generator.experiments.polynomial import analysis_tables

    return analysis_tables.tables(result)


def explorers(result: Simulation | Analysis) -> Iterator[tuple[str, Explorer]]:
    if isinstance(result, Simulation) and result.params.explorer:
        yield "fit", explore(result, result.params.explorer)
