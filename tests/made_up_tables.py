"""Tables with a known truth, and `fitbook fit` run on them in the current folder."""

import json

import numpy as np
import pandas as pd
from click.testing import CliRunner

from generator.commands.cli import fitbook


def fit(frame, *arguments, exit_code=0):
    frame.to_csv("train.csv", index=False)
    command = ["fit", "train.csv", *map(str, arguments)]
    result = CliRunner().invoke(fitbook, command, catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return result.output


def results(frame, *arguments):
    return json.loads(fit(frame, *arguments, "--json"))


def predicted(frame, new, *arguments):
    """The results, and the file of answers."""
    new.drop(columns="y", errors="ignore").to_csv("new.csv", index=False)
    found = results(frame, *arguments, "--predict", "new.csv", "--out", "out.csv")
    return found, pd.read_csv("out.csv")


def rms(misses):
    return float(np.sqrt(np.mean(np.square(misses))))


def normal(rng, rows, columns):
    return pd.DataFrame(rng.normal(size=(rows, columns)).round(4)).add_prefix("x")


def with_gaps(frame, rng, share):
    """That share of the rows each lose one feature."""
    features = frame.columns.drop("y")
    lost = np.where(rng.random(len(frame)) < share, rng.choice(features, len(frame)), "")
    return frame.mask(lost[:, None] == frame.columns.to_numpy(str))


def linear(rng, rows):
    X = normal(rng, rows, 6)
    return X.assign(y=X @ [3, -2, 1, 0.5, 0, 0] + rng.normal(size=rows))


def prices(rng, rows):
    """A product of its features."""
    area, grade, place = (
        rng.lognormal(4.5, 0.5, rows),
        rng.integers(1, 11, rows),
        rng.integers(8, size=rows),
    )
    y = 900 * area * 1.25**grade * 1.2**place * rng.lognormal(0, 0.15, rows)
    return pd.DataFrame(
        {"area": area, "grade": grade, "place": np.array([*"qwertyui"])[place], "y": y}
    )


def friedman(rng, rows):
    a, b, c, d, e, _ = X = rng.random((6, rows))
    y = 10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e + rng.normal(size=rows)
    return pd.DataFrame(X.T).add_prefix("x").assign(y=y)


def crossed(rng, rows):
    X = normal(rng, rows, 4)
    return X.assign(y=3 * np.sign(X.x0 * X.x1) + X.x2 + rng.normal(size=rows))


def steps(rng, rows):
    X = normal(rng, rows, 1)
    return X.assign(y=5 * (np.floor(2 * X.x0) % 2) + rng.normal(size=rows))


def skewed(rng, rows):
    """Powers of its features run wild in the tails."""
    X = np.exp(1.5 * normal(rng, rows, 4))
    return X.assign(y=np.log(X) @ [2, 1, 1, 0] + rng.normal(size=rows))


def counts(rng, rows):
    X = normal(rng, rows, 4)
    return X.assign(y=rng.poisson(np.exp(X @ [0.8, -0.5, 0.3, 0])))


def noise(rng, rows):
    return normal(rng, rows, 10).assign(y=rng.normal(size=rows))


def gappy(rng, rows):
    return with_gaps(friedman(rng, rows), rng, 0.4)


def patients(rng, count, visits=8):
    """A patient's visits are nearly alike, and y owes more to the patient than to any column."""
    X = normal(rng, count, 15)
    X = X.assign(y=X.x0 + rng.normal(0, 2, count)).loc[X.index.repeat(visits)]
    ids = [f"P{at}" for at in rng.choice(10**6, count, replace=False).repeat(visits)]
    return (X + rng.normal(0, 0.1, X.shape)).assign(patient_id=ids)


def series(values):
    return pd.DataFrame({"day": pd.date_range("2020-01-01", periods=len(values)), "y": values})


def walk(rng, rows):
    return series(100 + rng.normal(size=rows).cumsum())


def growth(rng, rows):
    """Twentyfold over the rows, with noise of 2% of the level."""
    return series(10 * np.exp(3 * np.arange(rows) / rows + rng.normal(0, 0.02, rows)))


def trend(rng, rows):
    return series(np.arange(rows) / 20 + rng.normal(size=rows))
