"""The error that `fit` reports is the error on new data, and it says what decides the fit."""

import re

import made_up_tables as tables
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from made_up_tables import fit, predicted, results, rms

from generator.commands.cli import fitbook
from generator.data.streams import stream
from generator.learning.folds import grouped_folds, later_folds
from generator.learning.forecast import growth_factors

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


def repeated_noise(rng):
    frame = tables.normal(rng, 40, 30).assign(y=rng.permutation(40) % 2, patient_id=range(40))
    return frame.loc[frame.index.repeat(8)].sample(frac=1, random_state=0)


@pytest.mark.slow
@pytest.mark.parametrize("dropped", [[], ["patient_id"]])
def test_repeated_noise_scores_about_chance(rng, dropped):
    found = [results(repeated_noise(rng).drop(columns=dropped), "--class", "y") for _ in range(12)]
    scores = [one["scores"][one["chosen"]]["all"] for one in found]
    # 120 different test rows in all, so the mean's standard error is 0.046.
    assert np.mean([score["accuracy"] for score in scores]) == pytest.approx(0.5, abs=0.14)
    assert sum(score["interval"][0] < 0.5 < score["interval"][1] for score in scores) >= 10
    assert ("Rows recur" if dropped else "same patient_id") in found[0]["split"]["reason"]


def passengers(rng, rows=891):
    sex, deck = rng.choice(["f", "m"], rows, p=[0.35, 0.65]), rng.choice([1, 2, 3], rows)
    survived = rng.random(rows) < np.where(sex == "f", 0.77, 0.23)
    return pd.DataFrame({"sex": sex, "deck": deck, "y": 1 * survived})


def test_rows_that_recur_by_chance_get_the_ordinary_split(rng):
    found = results(passengers(rng), "--class", "y")
    assert "split" not in found
    assert found["scores"][found["chosen"]]["all"]["accuracy"] == pytest.approx(0.77, abs=0.09)


def survey(rng, rows=3000):
    """Seven answers from 1 to 5, all of which follow one opinion."""
    opinion = rng.normal(size=(rows, 1))
    answers = (3 + opinion + rng.normal(0, 0.7, (rows, 7))).round().clip(1, 5)
    return pd.DataFrame(answers, columns=[*"abcdef", "y"])


def visits(rng, name="patient_id"):
    return tables.patients(rng, 30, 4).rename(columns={"patient_id": name})


def twice(frame):
    return pd.concat([frame, frame])


SPLITS = {
    "independent rows": (lambda rng: tables.linear(rng, 99).assign(id=range(99)), "", "shuffled"),
    "related discrete columns": (survey, "", "shuffled"),
    "redundant discrete columns": (
        lambda rng: passengers(rng).assign(a=lambda f: f.deck * 2, b=lambda f: f.sex + "!"),
        "",
        "shuffled",
    ),
    "a replicated design": (
        lambda rng: tables.noise(rng, 96)[["y"]].assign(a=np.arange(96) % 4, b=np.arange(96) // 16),
        "",
        "shuffled",
    ),
    "a few shops": (
        lambda rng: tables.linear(rng, 99).assign(shop_id=[1, 2, 3] * 33),
        "",
        "shuffled",
    ),
    "a file pasted twice": (lambda rng: twice(tables.linear(rng, 45)), "", "groups"),
    "one column pasted twice": (lambda rng: twice(tables.steps(rng, 45)), "", "groups"),
    "copies with y measured again": (
        lambda rng: twice(tables.linear(rng, 45)).assign(y=lambda f: f.y + rng.normal(size=90)),
        "",
        "groups",
    ),
    "an identifier": (visits, "", "groups"),
    "one that is ignored": (visits, "--ignore=patient_id", "groups"),
    "one that is not asked for": (visits, "--x=x0", "groups"),
    "a subject": (lambda rng: visits(rng, "Subject"), "", "groups"),
    "a named group": (lambda rng: visits(rng, "plot"), "--group=plot", "groups"),
    "turned off": (visits, "--group=", "shuffled"),
    "dates": (lambda rng: tables.walk(rng, 60), "", "forecast"),
    "dates, turned off": (lambda rng: tables.walk(rng, 60), "--group=", "shuffled"),
}


@pytest.mark.parametrize(("make", "option", "method"), SPLITS.values(), ids=SPLITS)
def test_which_split_a_table_gets(rng, make, option, method):
    split = results(make(rng), "--y", "y", *option.split())["split"]
    assert (split["method"], bool(split["reason"])) == (method, method != "shuffled")


def test_two_identifiers_are_both_kept_together(rng):
    frame = visits(rng).assign(family_id=np.arange(120) // 8)
    reason = results(frame, "--y", "y")["split"]["reason"]
    assert "same patient_id, family_id" in reason


def test_the_rows_to_predict_for_decide_whether_groups_or_dates_matter(rng):
    def method(frame, new):
        return predicted(frame, new, "--y", "y", "--degree", 1)[0]["split"]["method"]

    frame, series = visits(rng), tables.walk(rng, 70)
    assert method(frame, frame[::4]) == "shuffled"
    assert method(frame, visits(rng)) == "groups"
    assert method(series[::2], series[1::2]) == "shuffled"
    assert method(series[:60], series[60:]) == "forecast"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--group y", "'y' is the column to predict"),
        ("--group ward", "There is no column 'ward'"),
        ("--group site", "only one group"),
        ("--category y", "can't be a category"),
    ],
)
def test_a_group_or_category_that_makes_no_sense(rng, options, message):
    assert message in fit(visits(rng).assign(site=1), "--y", "y", *options.split(), exit_code=1)


@pytest.mark.slow
def test_the_reported_error_is_the_error_on_new_groups(rng):
    errors = []
    for _ in range(15):
        frame, new = tables.patients(rng, 40), tables.patients(rng, 200, visits=1)
        found, answers = predicted(frame, new, "--y", "y")
        choice, y = found["predicted"]["choice"], new.y.to_numpy()
        shuffled = results(frame, "--y", "y", "--group=", "--degree", 3)["cv_rmse"]
        inside = np.mean((answers.y_low <= y) & (y <= answers.y_high))
        errors.append([choice["errors"][choice["winner"]], shuffled, rms(answers.y - y), inside])
    reported, shuffled, real, coverage = np.mean(errors, axis=0)
    assert reported == pytest.approx(real, rel=0.15)
    assert shuffled < real / 2
    assert coverage == pytest.approx(0.95, abs=0.04)


@pytest.mark.slow
@pytest.mark.parametrize("make", [tables.walk, tables.trend, tables.growth])
def test_the_reported_error_is_the_error_on_later_dates(rng, make):
    errors = []
    for _ in range(50):
        series = make(rng, 220)  # each fold forecasts 20 of the first 200 rows
        found, answers = predicted(series[:200], series[200:])
        forecast, y = found["forecast"], series.y[200:].to_numpy()
        inside = np.mean((answers.y_low <= y) & (y <= answers.y_high))
        real = rms(answers.y - y), rms(y - series.y[199])
        errors.append([forecast["rmse"], forecast["last_value_rmse"], *real, inside])
    *means, coverage = np.mean(errors, axis=0)
    assert means[:2] == pytest.approx(means[2:], rel=0.25)
    assert coverage == pytest.approx(0.95, abs=0.06)


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [
        (2.0 ** np.arange(10), [4**5, 4**4, 4**3, 4**2, 4]),  # doubling goes on for one more fold
        ([1] * 4 + [10] * 6, [1] * 5),  # a step before the first fold is over
        (2.0 ** -np.arange(10), None),
        ([1, 3, 2, 1, 3, 1, 2, 3, 1, 3], None),
    ],
)
def test_a_folds_error_is_scaled_up_only_if_the_residuals_grow(sizes, expected):
    times, residuals = np.arange(100.0), np.repeat(sizes, 10) * np.resize([1, -1], 100)
    factors = growth_factors(times, residuals, later_folds(times, 5))
    assert factors is None if expected is None else list(factors) == pytest.approx(expected)


def test_forecasts_agree_with_numpy_and_are_said_to_be_forecasts(rng):
    series = tables.walk(rng, 100)
    shuffled, y, t = series.sample(frac=1, random_state=0), series.y.to_numpy(), np.arange(100)
    found, starts = results(shuffled, "--degree", 2), range(50, 100, 10)
    curves = [np.polyval(np.polyfit(t[:at], y[:at], 2), t) - y for at in starts]
    expected = [
        np.mean(misses[at : at + 10] ** 2) for at, misses in zip(starts, curves, strict=True)
    ]
    assert found["recommended"]["cv_mse"] == pytest.approx(expected)
    last = rms([y[at : at + 10] - y[at - 1] for at in starts])
    assert found["forecast"]["last_value_rmse"] == pytest.approx(last)
    output = fit(series)
    assert "5 forecast folds" in output and "repeating the last value" in output


@pytest.mark.parametrize("rows", [2, 3, 4, 7])
def test_a_few_dates_can_be_forecast(rng, rows):
    assert "At day" in fit(tables.walk(rng, rows), "--degree", 1, "--predict", "2021-01-01")


def flats(rng):
    area, income = rng.uniform(30, 150, 200).round(), rng.uniform(0, 9e4, 200).round()
    return pd.DataFrame({"area": area, "income": income, "y": 3 * area + rng.normal(0, 5, 200)})


@pytest.mark.parametrize("x", [["--x", "area"], []])
@pytest.mark.parametrize(
    ("column", "rows", "value"),
    [
        ("area", [17], 8000),
        ("y", [17], 25_000),
        ("y", [17, 90], [25_000, 41_000]),
        ("area", range(0, 200, 5), -999),
        ("y", [3, 4, 5, 6, 7, 8], 9999),
    ],
)
def test_wild_values_and_markers_are_named_and_kept(rng, x, column, rows, value):
    frame = flats(rng)
    frame.loc[rows, column] = value
    found = results(frame, "--y", "y", *x)
    (wild,) = found["wild"]
    lines = [row + 2 for row in rows]  # after the header, from 1
    assert (wild["column"], wild["rows"], wild["count"]) == (column, lines[:5], len(lines))
    assert found["rows"] == 200


def test_a_marker_or_slip_that_hides_within_a_wide_range_is_named(rng):
    frame = flats(rng)
    assert results(frame, "--y", "y")["wild"] == []
    marked = frame.assign(income=frame.income.mask(frame.index == 9, -999))
    assert "In row 11, income is −999, which may mark a missing" in fit(marked, "--y", "y")
    frame["y"] = frame.income + rng.normal(0, 50, 200)
    frame.loc[at := frame.y.sub(600).abs().idxmin(), "y"] *= 100
    assert f"In row {at + 2}, y is far from what the other rows" in fit(frame, "--y", "y")


@pytest.mark.parametrize("captions", [["Min", "Max"], ["MAX:"], ["Lowest", "Highest"], ["最小"]])
def test_rows_of_extremes_are_refused_but_a_boy_named_max_is_not(rng, captions):
    frame = flats(rng)[:20]
    ends = [frame.max() if re.match("(?i)max|high", one) else frame.min() for one in captions]
    names = [f"flat {at}b" for at in range(20)]
    summed = pd.concat([frame, pd.DataFrame(ends)]).assign(name=names + captions)
    assert f"Row 22, '{captions[0]}', seems to sum up" in fit(summed, "--y", "y", exit_code=1)
    assert results(frame.assign(name=[*names[1:], "Max"]), "--y", "y")["rows"] == 20


def cars(rng, years):
    year, weight = rng.choice(years, 300), rng.normal(3000, 700, 300).round()
    origin, t = rng.integers(1, 4, 300), (year - np.mean(years)) / np.std(years)
    y = 45 - weight / 150 + 2 * t**3 + 3 * (origin == 2) + rng.normal(size=300)
    return pd.DataFrame({"year": year, "weight": weight, "origin": origin, "y": y.round(1)})


@pytest.mark.parametrize("x", [[], ["--x", "year"]])
@pytest.mark.parametrize("years", [range(70, 83), range(1970, 1983), range(10**9, 10**9 + 99)])
def test_the_printed_coefficients_give_the_fit(rng, years, x):
    frame = cars(rng, years)
    output = fit(frame, "--y", "y", "--degree", 3, *x)
    if "compute with the equation" in output:
        assert x and years[0] > 1000
        return
    total = 0
    for line in output[output.index("\nintercept") :].strip().split("\n\n")[0].splitlines():
        term, coefficient = re.split(r"\s{2,}", line)[:2]
        code = f"{coefficient} * {term}".replace("intercept", "1").replace("×10", "*10.0")
        code = re.sub("[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+", r"**\g<0>", code)
        code = code.translate(str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹−", "-0123456789-"))
        total += eval(code, dict(frame.astype(float)))
    _, answers = predicted(frame, frame, "--y", "y", "--degree", 3, *x)
    assert total.to_numpy() == pytest.approx(answers.y.to_numpy(), abs=0.01)


def test_numbers_can_be_categories_however_another_file_writes_them(rng):
    frame = cars(rng, range(70, 83))
    new = frame[:3].assign(origin=[1, 2, np.nan])  # so pandas writes 1.0
    found, answers = predicted(frame, new, "--y", "y", "--category", "origin", "--degree", 3)
    assert sum(term.startswith("origin = ") for term in found["terms"]) == 2
    assert "origin²" not in found["terms"]
    assert not answers.new_category.any()


def test_a_chapter_made_by_add_has_the_same_split_and_names_nobody(rng, draft):
    frame = visits(rng).assign(ward=[1, 2, 3] * 40, remark="none")
    options = ["--y", "y", "--category", "ward", "--degree", "2"]
    found = results(frame, *options)
    command = ["add", "mine", "--data", "train.csv", *options, "--report", str(draft.root)]
    assert CliRunner().invoke(fitbook, command, catch_exceptions=False).exit_code == 0
    chapter = draft.results("mine")
    for key in "fits", "split", "unused", "omissions":
        assert chapter[key] == found[key]
    assert chapter["degrees"] == [2]
    assert "P" not in (draft.root / "content/mine/train.csv").read_text("utf-8")


def test_one_value_gets_the_interval_for_new_groups(rng):
    frame = tables.patients(rng, 12)[["x0", "y", "patient_id"]]
    options = ["--x", "x0", "--y", "y", "--degree", 3, "--folds", 12]
    misses = [
        np.polyval(np.polyfit(rest.x0, rest.y, 3), own.x0) - own.y
        for _, own in frame.groupby("patient_id")
        for rest in [frame.drop(own.index)]
    ]
    (one,) = results(frame, *options, "--predict", 0)["predictions"]
    assert one["high"] - one["y"] == pytest.approx(2.1788 * rms(misses), rel=1e-4)  # t, 12 groups
    _, answers = predicted(frame, pd.DataFrame({"x0": [0]}), *options)
    assert answers.y_high[0] == pytest.approx(one["high"])


def test_trees_are_compared_with_the_curves_error_on_held_out_rows(rng):
    x = rng.uniform(-3, 3, 300)
    y = 5 * (np.floor(2 * x) % 2) + rng.normal(0, 0.5, 300)
    found = results(pd.DataFrame({"x": x, "y": y}), "--degree", 10)
    folds = grouped_folds(np.arange(300), 5, stream(0, "data/folds"))
    misses = [
        np.polyval(np.polyfit(np.delete(x, fold), np.delete(y, fold), 10), x[fold]) - y[fold]
        for fold in folds
    ]
    assert found["trees"]["least_squares_rmse"] == pytest.approx(rms(misses))


@pytest.mark.parametrize("patients", [2, 12])
def test_every_group_may_hold_every_class(rng, patients):
    rows = [(p, rng.normal() + (c == "b"), c) for p in range(patients) for c in "aaabb"]
    pd.DataFrame(rows, columns=["patient", "x", "c"]).to_csv("t.csv", index=False)
    result = CliRunner().invoke(fitbook, ["fit", "t.csv", "--class=c", "--group=patient"])
    assert result.exit_code == 0, result.exception
    assert "stay on one side of every split" in " ".join(result.output.split())
