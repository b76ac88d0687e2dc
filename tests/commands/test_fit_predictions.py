"""`fit --predict FILE` answers every row, as well as boosted trees do or better."""

import made_up_tables as tables
import numpy as np
import pandas as pd
import pytest
from made_up_tables import fit, predicted, results, rms, with_gaps
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from generator.learning import predictors

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


def by_default_trees(frame, new, kind=HistGradientBoostingRegressor):
    X = pd.get_dummies(pd.concat([frame, new]).drop(columns="y"))
    return kind().fit(X[: len(frame)], frame.y).predict(X[len(frame) :])


def covered(answers, new):
    y = new.y.to_numpy()
    return ((answers.y_low <= y) & (y <= answers.y_high)).to_numpy()


@pytest.mark.slow
@pytest.mark.parametrize("rows", [100, 400])
@pytest.mark.parametrize(
    "name",
    ["linear", "prices", "friedman", "crossed", "steps", "skewed", "counts", "noise", "gappy"],
)
def test_the_error_is_within_5_percent_of_default_trees_and_the_intervals_cover(rng, name, rows):
    scores = []
    for _ in range(4):
        frame, new = getattr(tables, name)(rng, rows), getattr(tables, name)(rng, 1000)
        _, answers = predicted(frame, new, "--y", "y")
        theirs = rms(by_default_trees(frame, new) - new.y)
        scores.append([rms(answers.y - new.y), theirs, covered(answers, new).mean()])
    ours, theirs, coverage = np.mean(scores, axis=0)
    assert ours <= (0.9 if name in ("linear", "prices") else 1.05) * theirs
    assert coverage == pytest.approx(0.95, abs=0.04)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["linear", "crossed", "gappy"])
def test_classes_are_predicted_as_well_as_by_default_trees(rng, name):
    wrong = []
    for _ in range(3):
        frame = getattr(tables, name)(rng, 1300).assign(y=lambda f: 1 * (f.y > f.y.median()))
        frame, new = frame[:300], frame[300:]
        _, answers = predicted(frame, new, "--class", "y")
        theirs = by_default_trees(frame, new, HistGradientBoostingClassifier)
        wrong.append([np.mean(guess != new.y.to_numpy()) for guess in (answers.y, theirs)])
    ours, theirs = np.mean(wrong, axis=0)
    assert ours <= 1.05 * theirs


@pytest.mark.parametrize("options", [(), ("--degree", 1), ("--lambda", 3)])
def test_rows_with_gaps_get_answers_and_intervals_that_allow_for_the_gaps(rng, options):
    new = with_gaps(tables.linear(rng, 3000), rng, 0.2)
    _, answers = predicted(tables.linear(rng, 400), new, "--y", "y", *options)
    assert answers.notna().all(axis=None)
    for rows in new.x0.isna(), new.isna().any(axis=1), new.notna().all(axis=1):
        assert covered(answers, new)[rows].mean() == pytest.approx(0.95, abs=0.05)


@pytest.mark.parametrize("target", ["--y", "--class"])
def test_a_table_with_no_complete_row_still_predicts(rng, target):
    frame = tables.linear(rng, 400).assign(y=lambda f: 1 * (f.y > 0))
    _, answers = predicted(with_gaps(frame[:200], rng, 1), frame[200:], target, "y")
    assert np.mean(answers.y.round() == frame.y[200:].to_numpy()) > 0.8


def test_prices_are_never_negative_and_the_output_says_what_won(rng):
    frame, new = tables.prices(rng, 300), tables.prices(rng, 500)
    assert (predicted(frame, new, "--y", "y", "--degree", 1)[1].y < 0).any()
    found, answers = predicted(frame, new, "--y", "y")
    assert (answers.y_low > 0).all()
    assert answers.y.sum() == pytest.approx(new.y.sum(), rel=0.05)
    assert found["predicted"]["choice"]["winner"].endswith("on log y")
    assert found["estimates"] == results(frame, "--y", "y")["estimates"]
    output = fit(frame, "--y", "y", "--predict", "new.csv", "--out", "out.csv")
    assert "on log y, whose error is" in output


def test_one_column_extrapolates_by_its_polynomial_whatever_wins(rng):
    frame, new = tables.steps(rng, 200), pd.DataFrame({"x0": [0.2, 9]})
    found, answers = predicted(frame, new)
    assert found["predicted"]["choice"]["winner"] == "boosted trees"
    assert answers.y[1] == pytest.approx(results(frame, "--predict", 9)["predictions"][0]["y"])


def test_no_power_runs_wild_beyond_the_training_range():
    x = np.linspace(-1, 1, 30)[:, None]
    predict = predictors.additive(np.array([False]), [(3, 0.0)])(x, x[:, 0] ** 3 + x[:, 0] ** 2)
    new = np.array([[0.5], [11], [np.nan]])
    assert predict(new)[:, 0] == pytest.approx([0.375, 2 + 10, np.mean(x**2)])


@pytest.mark.parametrize(("make", "is_better"), [(tables.crossed, True), (tables.linear, False)])
def test_one_sentence_says_when_trees_predict_clearly_better(rng, make, is_better):
    assert ("Boosted trees predict clearly better" in fit(make(rng, 300), "--y", "y")) == is_better


@pytest.mark.parametrize("unit", [1e-100, 1e100])
def test_the_unit_of_y_changes_no_choice(rng, unit):
    frame = tables.crossed(rng, 100)
    before, after = (
        predicted(frame.assign(y=frame.y * u), frame, "--y", "y")[1] for u in (1, unit)
    )
    assert rms(after.y / unit - before.y) < 0.1
