"""The classification experiment with the settings of the Pokémon chapter."""

import csv
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.special import expit
from scipy.stats import binomtest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from generator.experiments import classification
from generator.experiments.classification.lessons import regress_on_labels
from generator.experiments.classification.settings import TooCorrect
from generator.project.settings import convert, read_toml
from generator.text import percent, unmarked

FOLDER = Path(__file__).parents[2] / "content" / "pokemon-types"
STATS = ["HP", "Attack", "Defense", "Sp. Atk", "Sp. Def", "Speed"]


@pytest.fixture(scope="module")
def result():
    settings = read_toml(FOLDER / "chapter.toml")
    del settings["experiment"]
    return classification.run(convert(settings, classification.Params, FOLDER), 0)


def rows(result, part, columns=STATS):
    table = result.datasets[part]
    return np.column_stack([table[name] for name in columns]), np.array(table["Type"]) == "Water"


def test_the_stats_are_the_lectures(reference_data):
    def water_and_normal(file, number, kind):
        table = csv.DictReader(file.read_text(encoding="utf-8").splitlines())
        keys = [number, kind, *STATS]
        return Counter(tuple(map(r.get, keys)) for r in table if r[kind] in {"Water", "Normal"})

    ours = water_and_normal(FOLDER / "stats.csv", "Number", "Type")
    assert ours.total() == 210
    assert ours == water_and_normal(reference_data / "pokemon_stats.csv", "#", "Type 1")


def test_both_classes_gaussians(result):
    water, normal = result.classes
    assert (water.name, water.train_rows, water.test_rows) == ("Water", 79, 33)
    assert (normal.name, normal.train_rows, normal.test_rows) == ("Normal", 61, 37)
    assert water.mean.round(2).tolist() == [75.04, 71.33]
    assert water.covariance.round(1).tolist() == [[873.9, 327.2], [327.2, 928.7]]
    assert normal.mean.round(2).tolist() == [55.56, 59.84]
    assert normal.covariance.round(1).tolist() == [[468.3, 197.8], [197.8, 552.7]]
    pooled = (79 * water.covariance + 61 * normal.covariance) / 140
    assert result.shared_covariance == pytest.approx(pooled)


@pytest.mark.parametrize(
    ("model", "features", "right", "with_equal_priors"),
    [
        ("separate", "plane", 36, 38),
        ("separate", "all", 45, 45),
        ("separate", "extra", 45, 45),
        ("shared", "plane", 34, 33),
        ("shared", "all", 54, 51),
        ("shared", "extra", 54, 51),
    ],
)
def test_the_accuracy_table(result, model, features, right, with_equal_priors):
    score = result.scores[model][features]
    assert (score.right, score.right_with_equal_priors) == (right, with_equal_priors)
    assert score.confusion.sum(axis=1).tolist() == [33, 37]
    assert score.interval == pytest.approx(binomtest(right, 70).proportion_ci(method="wilson"))


def test_naive_bayes_and_the_baseline(result):
    assert [score.right for score in result.scores["gaussian_naive"].values()] == [36, 40]
    assert result.baseline.right == 33


def test_the_weights_give_the_posterior_of_scikit_learns_discriminant(result):
    theirs = LinearDiscriminantAnalysis(solver="lsqr").fit(*rows(result, "train"))
    X, _ = rows(result, "test")
    line = result.log_odds["shared"]
    assert expit(X @ line.w[0] + line.b) == pytest.approx(theirs.predict_proba(X)[:, 1], rel=1e-10)
    assert result.sigmoid.largest_gap < 1e-13


def test_the_logistic_weights_are_in_the_stats_own_units(result):
    X, is_water = rows(result, "test")
    line = result.log_odds["logistic"]
    right = ((X @ line.w[0] + line.b > 0) == is_water).sum()
    assert right == result.scores["logistic"]["all"].right


def test_the_weights_have_the_signs_that_the_prose_gives(result):
    for line in result.log_odds.values():
        assert np.sign(line.w[0, [0, 1, 2, 3, 5]]).tolist() == [-1, -1, 1, 1, -1]


def test_no_line_separates_the_training_rows(result):
    X, is_water = rows(result, "train")
    margins = np.where(is_water, 1, -1)[:, None] * np.column_stack([X, np.ones(len(X))])
    search = linprog(np.zeros(7), -margins, -np.ones(len(X)), bounds=(None, None))
    assert "infeasible" in search.message


def test_a_blue_ball_is_from_box_1_four_times_in_five(result):
    assert result.boxes.posteriors == pytest.approx([4 / 5, 1 / 5])


@pytest.mark.parametrize("seed", range(10))
def test_points_that_are_too_correct_mislead_regression_but_not_the_svm(seed):
    near, far = regress_on_labels(TooCorrect(), seed).values()
    added = far.points[near.rows :]
    assert np.all(near.regression[0] + added @ near.regression[1:] > 2)
    assert near.regression_mistakes == far.svm_mistakes == 0 < far.regression_mistakes


def test_the_explorer_shows_each_pairs_own_rows_boundary_and_accuracy(result):
    explorer = dict(classification.explorers(result))["covariance"]
    options = explorer.controls[0].options
    assert unmarked(options[explorer.controls[0].start]) == "Defense × Sp. Def"
    assert len(options) == 15
    for index, option in enumerate(options):
        pair = unmarked(option).split(" × ")
        theirs = LinearDiscriminantAnalysis(solver="lsqr").fit(*rows(result, "train", pair))
        X, is_water = rows(result, "test", pair)
        state = explorer.state(index, 1, 1)
        readouts = {unmarked(label): value for label, value in state.readouts.items()}
        assert readouts["Test accuracy"] == percent(theirs.score(X, is_water))

        low, high = np.array([[float(state.shapes[f"tick-{s}-{i}"]) for s in "01"] for i in "05"])
        water, boundary = (
            low + (high - low) * np.transpose(state.shapes[gid]) for gid in ("rows-0", "boundary")
        )
        assert water == pytest.approx(X[is_water])
        assert theirs.decision_function(boundary) == pytest.approx(0, abs=1e-9)
