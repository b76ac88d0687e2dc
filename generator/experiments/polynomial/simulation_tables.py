"""The errors of every fit, the published ones, and the normal equation beside our solver."""

import math
from collections.abc import Iterator
from statistics import fmean

from generator.exhibits import Cell, Column, Table
from generator.experiments.polynomial.labels import fit_labels, least_norm_mark, least_norm_note
from generator.experiments.polynomial.params import Params
from generator.experiments.polynomial.simulation import ZERO, SimulatedFit, Simulation
from generator.text import say


def tables(result: Simulation) -> Iterator[tuple[str, Table]]:
    fits, params = result.fits, result.params
    keys = [(fit.m, fit.degree, fit.lambda_setting) for fit in fits]
    labels = fit_labels(keys, params, headings=True)
    if fits:
        yield "errors", _errors(labels, fits)
    else:
        yield "noise", _noise(result)
    if params.published:
        yield "published", _published(params)
    if fits and params.normal_equation:
        yield "normal-equation", _normal_equation(labels, fits)


def _noise(result: Simulation) -> Table:
    columns: list[str | Column] = [
        say("Noise"),
        say("Mean"),
        say("Mean square"),
        Column(say("Points within σ"), percent=True),
    ]
    rows: list[list[Cell]] = [
        [say("These {} points", noise.m), noise.mean, noise.mean_square, noise.within_sigma]
        for noise in result.drawn_noise
    ]
    rows.append([say("In the long run"), 0, result.noise_variance, math.erf(1 / math.sqrt(2))])
    return Table(columns, rows)


def _errors(labels: list[str], fits: list[SimulatedFit]) -> Table:
    def ranked(heading: str, group: str = "") -> Column:
        return Column(heading, group, "min", shade=True, zero=ZERO)

    folds = len(fits[0].cv_mse)
    contiguous = say("Contiguous folds")
    columns: list[str | Column] = [
        say("Fit"),
        ranked(say("Training")),
        *(Column(str(i + 1), contiguous, shade=True, zero=ZERO) for i in range(folds)),
        ranked(say("Mean"), contiguous),
        ranked(say("Shuffled mean")),
        ranked(say("Fresh data")),
    ]
    rows: list[list[Cell]] = [
        [
            f"{label} {least_norm_mark(fit)}".strip(),
            fit.train_mse,
            *fit.cv_mse.tolist(),
            fit.cv_mean,
            fit.shuffled_mean,
            fit.fresh_mse,
        ]
        for label, fit in zip(labels, fits, strict=True)
    ]
    return Table(columns, rows, least_norm_note(fits))


def _published(params: Params) -> Table:
    published = params.published
    folds = len(published[0].cv_mse)
    keys = [(row.size, row.degree, row.lambda_) for row in published]
    labels = fit_labels(keys, params, headings=True)
    contiguous = say("Contiguous folds")
    columns: list[str | Column] = [
        say("Fit"),
        Column(say("Training"), shade=True, digits=4),
        *(Column(str(i + 1), contiguous, shade=True, digits=4) for i in range(folds)),
        Column(say("Mean"), contiguous, shade=True),
    ]
    rows: list[list[Cell]] = [
        [
            f"{label} §" if row.rounding_error else label,
            row.train_mse,
            *row.cv_mse,
            fmean(row.cv_mse),
        ]
        for label, row in zip(labels, published, strict=True)
    ]
    note = say("The mean is computed from the quoted folds.")
    if any(row.rounding_error for row in published):
        note += " " + say(
            "§ Spoilt by rounding error: these numbers come from inverting XᵀX, "
            "which is singular or nearly so."
        )
    return Table(columns, rows, note, quoted=True)


def _normal_equation(labels: list[str], fits: list[SimulatedFit]) -> Table:
    training = say("Training error")
    matrix = "XᵀX + λI" if any(fit.lambda_setting for fit in fits) else "XᵀX"
    columns: list[str | Column] = [
        say("Fit"),
        Column(say("Normal equation"), training, digits=6, zero=ZERO),
        Column(say("Our solver"), training, digits=6, zero=ZERO),
        Column(say("Digits of w that agree")),
        Column(say("Condition number of {}", matrix), digits=2),
    ]
    rows: list[list[Cell]] = []
    for label, fit in zip(labels, fits, strict=True):
        literal = fit.normal_equation
        assert literal
        errors = literal.train_mse, fit.train_mse
        rows.append([label, *errors, literal.digits, literal.condition_number])
    return Table(columns, rows)
