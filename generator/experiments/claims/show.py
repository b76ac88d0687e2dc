"""How often each claim holds, as a chart and a table, and the errors behind them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace

from generator.exhibits import Cell, Column, Table
from generator.experiments.claims.compute import Model, Reading, Result, Verdict
from generator.figures.style import MUTED, ORANGE, PURPLE, canvas
from generator.text import brief, say

if TYPE_CHECKING:
    from matplotlib.axes import Axes


SOURCE_HEADINGS = {"line": say("Line"), "sine": say("Sine")}


def figures(result: Result) -> Iterator[tuple[str, Axes]]:
    for number, reading in enumerate(result.readings, start=1):
        yield f"shares-{number}", _shares(reading)


def _by_judge(verdicts: dict[str, Verdict]) -> tuple[Verdict, Verdict | None]:
    """The truth, and the folds' opinion if they have one: they can't judge a length."""
    return verdicts.get("length") or verdicts["true_error"], verdicts.get("folds")


def _shares(reading: Reading) -> Axes:
    title = ", ".join(f"σ = {brief(noise)}" for noise in reading.noise.values())
    rows = np.arange(len(reading.claims))
    axes = canvas(say("redraws in which it holds (%)"), say("claim"), title)
    axes.set(xlim=(-4, 104), ylim=(len(rows) - 0.4, -0.6))
    axes.set_yticks(rows, reading.claims)
    pairs = [_by_judge(verdicts) for verdicts in reading.claims.values()]
    shares = [[verdict.redraws.share if verdict else np.nan for verdict in pair] for pair in pairs]
    truth, folds = 100 * np.transpose(shares)
    axes.hlines(rows, truth, folds, color=MUTED, linewidth=1.2)
    axes.plot(truth, rows, "o", color=PURPLE, markersize=6, label=say("in truth"))
    label = say("by contiguous folds")
    axes.plot(folds, rows, "s", color=ORANGE, markersize=10, mfc="none", mew=1.6, label=label)
    return axes


def tables(result: Result) -> Iterator[tuple[str, Table]]:
    for number, reading in enumerate(result.readings, start=1):
        yield f"verdicts-{number}", _verdicts(result, reading)
        yield f"errors-{number}", _errors(result, reading)
        floors = _floors(result, reading)
        if floors.rows:
            yield f"floors-{number}", floors


def _verdicts(result: Result, reading: Reading) -> Table:
    def cells(verdict: Verdict | None) -> tuple[Cell, ...]:
        if verdict is None:
            return None, None, None
        return say("holds") if verdict.this_draw else say("fails"), *verdict.redraws.cells()

    columns = [Column(say("Claim"))]
    for judge in (say("In truth"), say("By contiguous folds")):
        columns += [
            Column(say("This draw"), judge),
            Column(say("Redraws"), judge, percent=True),
            Column(say("95% interval"), judge),
        ]
    rows = []
    for key, claim in result.params.claims.items():
        truth, folds = _by_judge(reading.claims[key])
        rows.append([f"{key}. {say(claim.says)}", *cells(truth), *cells(folds)])
    return Table(columns, rows)


def _errors(result: Result, reading: Reading) -> Table:
    columns = [
        Column(heading, group, shade=True)
        for group in (say("True error"), say("By contiguous folds"))
        for heading in (say("This draw"), say("Median"))
    ]
    rows = []
    for name, model in result.params.fits.items():
        truth, folds = reading.fits[name]["true_error"], reading.fits[name]["folds"]
        errors = truth.this_draw, truth.median, folds.this_draw, folds.median
        rows.append([*_described(model), *errors])
    return Table([say("Data"), "m", say("Degree"), "λ", *columns], rows)


def _floors(result: Result, reading: Reading) -> Table:
    """The same model on both sources: its median true error, as it is and over the noise floor."""
    names = {model: name for name, model in result.params.fits.items()}
    rows: list[list[Cell]] = []
    for model, name in names.items():
        twin = names.get(replace(model, source="sine"))
        if model.source == "line" and twin:
            medians = {fit: reading.fits[fit]["true_error"].median for fit in (name, twin)}
            multiples = [median / reading.floors[fit] for fit, median in medians.items()]
            rows.append([model.degree, model.size, _penalty(model), *medians.values(), *multiples])
    columns = [
        Column(heading, group)
        for group in (say("True error"), say("True error ÷ σ²"))
        for heading in SOURCE_HEADINGS.values()
    ]
    return Table([say("Degree"), "m", "λ", *columns], rows)


def _described(model: Model) -> list[Cell]:
    return [SOURCE_HEADINGS[model.source], model.size, model.degree, _penalty(model)]


def _penalty(model: Model) -> str:
    return f"{brief(model.lambda_times_m)}/m" if model.lambda_times_m else "0"
