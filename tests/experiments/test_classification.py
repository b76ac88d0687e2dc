"""The classification experiment on other people's tables."""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from matplotlib.path import Path as Outline
from sklearn.datasets import load_iris
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import LeaveOneOut, cross_val_score

from generator.errors import ReportError
from generator.experiments import classification
from generator.experiments._tabular.panels import shortened
from generator.learning.classifiers import SeparateCovariance
from generator.pipeline.build import build
from generator.project.inputs import Inputs
from generator.project.results import plain
from generator.project.settings import convert
from generator.text import unmarked

STARTER = Path(__file__).parents[2] / "templates" / "starter" / "classes"
FLOWERS = load_iris()
IRIS = dict(zip("abcd", FLOWERS.data.T, strict=True)) | {
    "kind": FLOWERS.target_names[FLOWERS.target]
}

FLAT = {"e": FLOWERS.target * 0.1, "f": np.where(IRIS["a"] > 6, "long", "short")}


def write(file, table):
    with file.open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows([table, *zip(*table.values(), strict=True)])


@pytest.fixture
def run(tmp_path):
    def run(table=IRIS, seed=0, **changes):
        write(tmp_path / "table.csv", table)
        settings = {"data": {"file": "table.csv"}, "class_column": "kind", "features": [*"abcd"]}
        params = convert(settings | changes, classification.Params, tmp_path)
        return classification.run(params, seed)

    return run


def rows(result, part):
    table = result.datasets[part]
    return np.column_stack([table[name] for name in result.features]), table["kind"]


def test_three_classes_agree_with_scikit_learn(run):
    result = run()
    theirs = LinearDiscriminantAnalysis(solver="lsqr").fit(*rows(result, "train"))
    X, y = rows(result, "test")
    expected = confusion_matrix(y, theirs.predict(X))
    assert result.scores["shared"]["all"].confusion.tolist() == expected.tolist()
    line, logs = result.log_odds["shared"], theirs.decision_function(X)
    assert X @ line.w.T + line.b == pytest.approx(logs[:, :2] - logs[:, 2:])


def test_the_split_is_stratified_and_seeded(run):
    first, again, other = (plain(run(seed=seed, test_share=0.28)) for seed in (0, 0, 1))
    assert [each["test_rows"] for each in first["classes"]] == [14, 14, 14]
    assert first == again
    assert first["datasets"] != other["datasets"]
    both = [*first["datasets"]["train"]["a"], *first["datasets"]["test"]["a"]]
    assert sorted(both) == sorted(IRIS["a"])


def test_the_explorer_opens_on_the_plane_in_either_order(run):
    result = run(plane=["d", "c"], explore=[*"abcd"])
    features = dict(classification.explorers(result))["covariance"].controls[0]
    assert unmarked(features.options[features.start]) == "c × d"


def test_the_explorers_ticks_stay_distinct_far_from_zero(run):
    longitudes = 121.5 + IRIS["a"] / 100  # from 121.543 to 121.579
    result = run(IRIS | {"a": longitudes}, explore=["a", "b"])
    shapes = dict(classification.explorers(result))["covariance"].state(0, 0, 0).shapes
    ticks = [shapes[f"tick-0-{i}"] for i in range(6)]
    assert ticks == ["121.54", "121.55", "121.56", "121.57", "121.58", "121.59"]


def test_a_constant_column_changes_no_gaussian_score(run):
    scores = run(IRIS | {"e": np.ones(150)}, extra=["e"]).scores
    for model in ("separate", "shared"):
        assert scores[model]["extra"].right == scores[model]["all"].right


@pytest.mark.parametrize(
    ("columns", "reasons"),
    [
        (
            {"b": np.where(FLOWERS.target == 1, 7, IRIS["b"])},
            dict.fromkeys(["separate", "gaussian_naive"], "“b” does not vary within class “versi"),
        ),
        ({"b": np.where(FLOWERS.target == 1, IRIS["a"], IRIS["b"])}, {"separate": "fix another"}),
        (
            {"kind": ["rare", *IRIS["kind"][1:]]},
            dict.fromkeys(["separate", "gaussian_naive"], "“rare” has too few training rows (1)"),
        ),
        (
            {"b": FLOWERS.target},
            {"separate": "“b”", "shared": "any class", "gaussian_naive": "“b”"},
        ),
    ],
)
def test_a_model_that_cannot_fit_is_explained_and_the_rest_are_scored(run, columns, reasons):
    result = run(IRIS | columns)
    assert result.unfitted.keys() == reasons.keys()
    assert all(reasons[model] in unmarked(why) for model, why in result.unfitted.items())
    assert len(result.scores) == 7 - len(reasons)
    assert result.scores[result.chosen]["all"].accuracy > 0.8


def test_cross_validation_agrees_with_scikit_learn(run):
    few = {name: values[50::5] for name, values in IRIS.items()}
    result = run(few, features=["a", "b"], folds=20)
    lda = LinearDiscriminantAnalysis(solver="lsqr")
    expected = cross_val_score(lda, *rows(result, "train"), cv=LeaveOneOut()).mean()
    assert result.folds == result.train_rows == 14
    assert result.cv_accuracy["shared"] == pytest.approx(expected)


def test_the_test_rows_have_no_say_in_the_choice(run):
    late = np.arange(150) % 3 == 0
    settings = {"split": {"column": "late", "test_from": 1}, "features": []}
    fair = run(IRIS | {"late": 1 * late}, **settings)
    wrong = np.where(late, np.roll(IRIS["kind"], 50), IRIS["kind"])
    unfair = run(IRIS | {"late": 1 * late, "kind": wrong}, **settings)
    assert fair.features == [*"abcd"]
    assert (fair.chosen, fair.cv_accuracy) == (unfair.chosen, unfair.cv_accuracy)
    assert fair.cv_accuracy[fair.chosen] == max(fair.cv_accuracy.values())
    assert unfair.scores[unfair.chosen]["all"].accuracy < 0.1


def test_text_becomes_indicators(run):
    soil = np.array(["clay", "loam", "sand"])[np.arange(150) % 3]
    ours = run({"id": range(150), "soil": soil} | IRIS, features=[])
    by_hand = {"loam": 1 * (soil == "loam"), "sand": 1 * (soil == "sand")}
    theirs = run(by_hand | IRIS, features=[], plane=["a", "b"])
    assert ours.terms == ["soil = loam", "soil = sand", *"abcd"]
    assert plain(ours.scores) == plain(theirs.scores)


def test_units_change_no_score(run):
    converted = IRIS | {"a": IRIS["a"] * 1e-9, "b": IRIS["b"] * 1e6 + 1e9}
    assert plain(run(converted).scores) == plain(run().scores)


def test_each_tint_covers_the_points_that_its_class_wins(run):
    result = run(features=["a", "b"])
    view = result.views["separate"]
    points = np.random.default_rng(0).uniform(*view.limits.T, size=(2000, 2))
    winners = SeparateCovariance().fit(*rows(result, "train")).predict(points)
    for each, layers in zip(result.classes, view.decisions.tints, strict=True):
        rings = Outline(layers[0].T).to_polygons()
        inside = sum(Outline(ring).contains_points(points) for ring in rings) % 2 == 1
        assert np.mean(inside != (winners == each.name)) < 0.005


def test_numbered_classes_are_text_in_numerical_order(run):
    result = run(IRIS | {"kind": np.array([10, 2, 1])[FLOWERS.target]})
    assert [each.name for each in result.classes] == ["1", "2", "10"]


def test_a_large_table_is_described_and_drawn_small(run):
    random = np.random.default_rng(0)
    kind = np.repeat([0, 1, 2], [20_000, 20_000, 12])
    result = run({"a": random.normal(2 * kind), "kind": kind}, features=["a"])
    assert result.datasets == {}
    assert len(json.dumps(plain(result))) < 10_000
    assert result.drawn_rows <= 806 and result.direct_rows <= 10_003
    assert set(result.drawn["test"].y) == {0, 1, 2}
    # Unit Gaussians two apart are told apart Φ(1) of the time.
    assert result.scores["shared"]["all"].accuracy == pytest.approx(0.8413, abs=0.015)
    assert result.scores["svm"]["all"].confusion.sum() == result.test_rows == 10_003


@pytest.mark.parametrize(
    ("columns", "settings", "message"),
    [
        ({"kind": range(150)}, {}, "150 different values, and the limit is 30"),
        ({"kind": ["x"] * 150}, {}, "only one class, 'x'"),
        ({"kind": ["rare"] * 2 + ["common"] * 148}, {}, "'rare' is too small: it has 1"),
        ({"a": np.ones(150)}, {"features": ["a"]}, "No feature varies"),
        ({"a": np.ones(150)}, {"plane": ["a"]}, "'a' does not vary.*`plane`"),
        ({}, {"features": ["a", "A"]}, "named twice"),
        ({}, {"features": [], "explore": ["a", "e"]}, "'e' is in `explore`"),
        ({"b": IRIS["b"] * 1e200}, {}, "'b' has values beyond"),
        ({}, {"classes": ["setosa", "virginia"]}, "Did you mean 'virginica'"),
        ({}, {"split": {"column": "a", "test_from": 99}}, "No row is left for testing"),
        ({}, {"split": {"column": "a", "test_from": 0}}, "'setosa' is too small"),
        ({}, {"features": ["a", "kind"]}, "'kind' is named twice"),
        ({}, {"plane": ["a", "e"]}, "'e' is in `plane` but not in `features`"),
        ({}, {"explore": ["a"]}, "at least two"),
        ({}, {"published": [{"model": "svm", "features": 3, "accuracy": 1}]}, "does not fit"),
    ],
)
def test_what_cannot_be_classified_is_explained(run, columns, settings, message):
    with pytest.raises(ReportError, match=message):
        run(IRIS | columns, **settings)


@pytest.mark.slow
def test_the_starter_prose_builds_for_any_table_and_keeps_names_as_text(tmp_path):
    odd = np.array(["_a {}", "<i>$乙$", "<i>$乙$"])[FLOWERS.target]
    chapters = {
        "one": ({"a": IRIS["a"], "kind": IRIS["kind"]}, ""),
        "many": (IRIS, 'explore = ["a", "d"]'),
        "odd": ({"*x*": IRIS["a"], "<b>2x": 2 * IRIS["a"], "kind": odd}, ""),
        "flat": (FLAT | {"kind": IRIS["kind"]}, 'explore = ["e", "f"]'),
        "lone": ({"e": FLOWERS.target, "kind": IRIS["kind"]}, ""),
    }
    content = tmp_path / "content"
    for slug, (table, more) in chapters.items():
        shutil.copytree(STARTER, content / slug)
        write(content / slug / "t.csv", table)
        (content / slug / "chapter.toml").write_text(
            f'experiment = "classification"\nclass_column = "kind"\ndata.file = "t.csv"\n'
            f"features = {json.dumps(list(table)[:-1])}\n{more}",
            "utf-8",
        )
    (content / "report.toml").write_text(
        f'title = "T"\nlanguages = ["en", "zh-Hant"]\nchapters = {json.dumps(list(chapters))}',
        "utf-8",
    )
    for language in ("en", "zh-Hant"):
        (content / f"{language}.md").write_text("# T\n\nText.\n")

    build(Inputs(tmp_path))

    page = (tmp_path / "site" / "zh-Hant" / "odd.html").read_text(encoding="utf-8")
    assert "&lt;i&gt;$乙$" in page and "<i>$" not in page
    assert "&lt;b&gt;2x" in page and "<b>2x" not in page
    assert "_a {}" in page
    page = (tmp_path / "site" / "zh-Hant" / "flat.html").read_text(encoding="utf-8")
    assert "「e」在每個類別內都沒有變化" in page


def test_a_huge_table_trains_on_a_sample_and_is_scored_in_full(run, monkeypatch):
    monkeypatch.setattr(classification.compute, "GENERATIVE_ROWS", 30)
    result = run()
    score = result.scores["shared"]["all"]
    assert (result.train_rows, score.confusion.sum()) == (111, 39)
    assert 30 * score.train_accuracy == pytest.approx(round(30 * score.train_accuracy))
    assert score.accuracy > 0.8


def test_rows_of_text_alone_are_drawn_side_by_side_in_their_shares(run):
    table = {"sex": [*"fm"] * 100, "deck": [*"aabb"] * 50, "kind": [*"yyyyn"] * 40}
    result = run(table, features=[])
    axes = dict(classification.figures(result))["gaussians"]
    no, yes = (line.get_xydata() for line in axes.lines[:2])
    assert (len(no), len(yes)) == (30, 120)
    for corner in np.unique(yes.round(), axis=0):
        first, second = (own[(own.round() == corner).all(axis=1), 0] for own in (no, yes))
        assert first.max() < second.min()
        assert np.ptp(second) / np.ptp(first) > 2


@pytest.mark.parametrize("name", ["n" * 65, "名" * 30])
def test_long_names_are_cut_to_fit_a_panel(run, name):
    result = run({name: IRIS["a"], "b": IRIS["b"], "kind": IRIS["kind"]}, features=[])
    label = unmarked(dict(classification.figures(result))["gaussians"].get_xlabel())
    assert label.endswith("…") and len(label.encode("big5")) <= 33
    assert unmarked(shortened(f"{name} = yes")).endswith("… = yes")


@pytest.mark.parametrize(
    ("plant", "trained", "note"),
    [
        (np.arange(150) // 4, 100, "sharing a group with a test row: 2."),
        (np.arange(150) % 30, 102, "from the same groups"),
    ],
)
def test_a_split_at_a_value_minds_groups(run, plant, trained, note):
    """With four rows to a plant, rows 100 and 101 share theirs with the first test rows."""
    order = np.random.default_rng(0).permutation(150)
    table = {name: values[order] for name, values in IRIS.items()}
    table |= {"plant_id": plant, "when": np.arange(150) / 2}
    result = run(table, split={"column": "when", "test_from": 51})
    assert (result.train_rows, result.test_rows) == (trained, 48)
    assert note in unmarked(result.split.reason)
    assert ("stay on one side" in unmarked(result.split.reason)) == (trained == 100)
