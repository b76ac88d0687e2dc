"""A date beside other columns: the error that `fit` reports is the error on later dates."""

import made_up_tables as tables
import numpy as np
import pandas as pd
import pytest
from made_up_tables import fit, predicted, results, rms

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


def with_a_column(make, rng, rows):
    frame, z = make(rng, rows), rng.normal(size=rows)
    return frame.assign(z=z, y=frame.y + 2 * z)


def test_the_forecasts_agree_with_numpy(rng):
    frame = with_a_column(tables.walk, rng, 110)
    X, y, expected = np.c_[np.ones(110), range(110), frame.z], frame.y.to_numpy(), []
    for at in range(50, 100, 10):
        misses = X @ np.linalg.lstsq(X[:at], y[:at], rcond=None)[0] - y
        expected.append(np.mean(misses[at : at + 10] ** 2))
    shuffled = frame[:100].sample(frac=1, random_state=0)
    found, answers = predicted(shuffled, frame[100:], "--y", "y", "--degree", 1)
    assert found["recommended"]["cv_mse"] == pytest.approx(expected)
    assert list(answers.y) == pytest.approx(
        X[100:] @ np.linalg.lstsq(X[:100], y[:100], rcond=None)[0]
    )
    # Student's t for five folds
    assert list(answers.y_high - answers.y) == pytest.approx([2.5706 * found["cv_rmse"]] * 10, 1e-4)


@pytest.mark.parametrize(
    ("make", "new", "method", "reason"),
    [
        (tables.walk, slice(200, None), "forecast", "beyond the range of day"),
        (tables.trend, slice(200, None), "forecast", "beyond the range of day"),
        (tables.walk, slice(0, 200, 9), "shuffled", "dates among these"),
        (tables.walk, None, "forecast", "residuals drift with day"),
        (tables.trend, None, "shuffled", "no clear drift"),
    ],
)
def test_which_split_and_why(rng, make, new, method, reason):
    frame, options = with_a_column(make, rng, 220), ["--y", "y", "--degree", 1]
    if new:
        found, _ = predicted(frame[:200], frame[new].assign(z=0.5), *options)
    else:
        found = results(frame, *options)
    assert found["split"]["method"] == method
    assert reason in found["split"]["reason"]


@pytest.mark.slow
@pytest.mark.parametrize("make", [tables.walk, tables.trend])
def test_the_reported_error_is_the_error_on_later_dates(rng, make):
    errors, inside = [], []
    for _ in range(40):
        frame = with_a_column(make, rng, 110)
        found, answers = predicted(frame[:100], frame[100:], "--y", "y")
        choice, y = found["predicted"]["choice"], frame.y[100:].to_numpy()
        errors.append([choice["errors"][choice["winner"]], rms(answers.y - y)])
        inside.append((answers.y_low <= y) & (y <= answers.y_high))
    reported, real = map(rms, np.transpose(errors))
    assert reported == pytest.approx(real, rel=0.25)
    assert np.mean(inside) == pytest.approx(0.95, abs=0.06)


def test_forecasts_keep_new_groups_apart(rng):
    """Each patient's x gives away their y, but says nothing of a new patient's."""
    patient = np.arange(400) % 12
    frame = tables.series(10 * rng.normal(size=12)[patient] + rng.normal(0, 0.1, 400))
    frame = frame.assign(patient_id=patient, x=np.array([*"abcdefghijkl"])[patient])
    options = ["--y", "y", "--degree", 1]
    known, _ = predicted(frame[:360], frame[360:], *options)
    new, _ = predicted(frame[:360], frame[360:].assign(patient_id=99), *options)
    assert known["split"]["method"] == new["split"]["method"] == "forecast"
    assert known["cv_rmse"] == pytest.approx(0.1, rel=0.3)
    assert new["cv_rmse"] > frame.y.std() / 2


@pytest.mark.parametrize("dates", [2, 3, 8])
def test_few_dates_and_missing_ones_get_answers(rng, dates):
    frame = with_a_column(tables.walk, rng, 70)
    frame["day"] = frame.day[np.r_[np.arange(60) % dates, 60:70]].to_numpy()
    frame.loc[[3, 65], "day"] = pd.NaT
    found, answers = predicted(frame[:60], frame[60:], "--y", "y")
    assert found["predicted"]["choice"]["split"]["method"] == "forecast"
    assert ((answers.y_low < answers.y) & (answers.y < answers.y_high)).all()


def test_a_classifier_is_tested_on_the_latest_rows(rng):
    """The rule turns round in the last quarter, so every honest answer there is wrong."""
    z = rng.choice([-1, 1], 220) + rng.normal(0, 0.1, 220)
    frame = tables.series(np.where((z > 0) == (np.arange(220) < 150), "up", "down")).assign(z=z)
    found, _ = predicted(frame[:200], frame[200:], "--class", "y")
    assert (found["train_rows"], found["test_rows"]) == (150, 50)
    assert found["scores"][found["chosen"]]["all"]["accuracy"] < 0.1
    assert "dates among these" in " ".join(fit(frame, "--class", "y").split())
