import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from generator.errors import ReportError
from generator.experiments import combat_power as experiment
from generator.pipeline.build import build
from generator.project.inputs import Inputs
from generator.project.results import plain
from generator.project.settings import convert, read_toml
from generator.text import unmarked

FOLDER = Path(__file__).parents[2] / "content" / "pokemon-cp"


def run(seed=0, **changes):
    settings = read_toml(FOLDER / "chapter.toml") | changes
    del settings["experiment"]
    return experiment.run(convert(settings, experiment.Params, FOLDER), seed)


def run_on(folder, species, **changes):
    random, file = np.random.default_rng(0), folder / "pokemon.csv"
    rows = [",".join([name, *map(str, random.integers(10, 500, 5))]) for name in species]
    file.write_text("\n".join(["species,cp,hp,weight,height,cp_new", *rows]), "utf-8")
    return run(data={"file": str(file)}, **changes)


def words(result):
    """The text of each figure, and of each table that we computed."""
    for axes in dict(experiment.figures(result)).values():
        yield unmarked(" ".join([axes.get_title(), *axes.get_legend_handles_labels()[1]]))
    for table in dict(experiment.tables(result)).values():
        if not table.quoted:
            yield unmarked(table.columns[-1].group)


def rmse(residuals):
    return np.sqrt(np.mean(residuals**2))


@pytest.fixture(scope="module")
def result():
    return run()


@pytest.fixture(scope="module")
def real(reference_data):
    return run(data={"file": str(reference_data / "evolutions75.csv")})


def test_the_lectures_training_errors_are_reproduced(result):
    errors = [round(curve["lecture_error"], 1) for curve in plain(result)["curves"]]
    assert errors == [31.9, 15.4, 15.3, 14.9, 12.8]


def test_a_real_file_is_tested_without_the_lectures_points(real):
    assert real.counts["unseen"] == 65
    errors = [float(f"{curve.test_rmse:.4g}") for curve in real.curves]
    assert errors == [108.8, 65.90, 66.90, 80.27, 511.9]


def test_simulated_data_is_labelled_wherever_it_shows(result):
    assert list(result.datasets) == ["lecture", "simulated-training", "simulated-test"]
    assert all("simulated" in text and "recorded" not in text for text in words(result))


def test_real_data_is_never_called_simulated(real):
    assert list(real.datasets) == ["lecture", "recorded-training", "recorded-test"]
    assert all("recorded" in text and "simulated" not in text for text in words(real))


def test_the_pages_stay_true_when_only_the_data_setting_changes(reference_data, tmp_path):
    content = tmp_path / "content"
    for folder in (FOLDER, FOLDER.with_name("gradient-descent")):
        shutil.copytree(folder, content / folder.name)
    (content / "report.toml").write_text(
        'title = "CP"\nlanguages = ["en", "zh-Hant"]\nchapters = ["pokemon-cp"]'
    )
    with (content / "pokemon-cp" / "chapter.toml").open("a", encoding="utf-8") as settings:
        settings.write(f"[data]\nfile = '{reference_data / 'evolutions75.csv'}'\n")
    for name in ("en.md", "zh-Hant.md"):
        (content / name).write_text("# Home\n\nOne chapter.\n")
        unlinked = re.sub(r"\[([^]]*)\]\([\w-]+\.html\)", r"\1", (FOLDER / name).read_text("utf-8"))
        (content / "pokemon-cp" / name).write_text(unlinked, "utf-8")

    build(Inputs(tmp_path))

    for language, true, false in [("en", "recorded", "simulat"), ("zh-Hant", "實測", "模擬")]:
        page = (tmp_path / "site" / language / "pokemon-cp.html").read_text("utf-8")
        assert true in page and "511.9" in page and false not in page


def test_the_split_uses_each_row_once_and_each_species_twice(real):
    _, training, test = real.datasets.values()
    assert sorted([*training["cp_new"], *test["cp_new"]]) == sorted(real.unseen["cp_new"])
    assert set(training["species"]) == set(test["species"]) == set(real.species)


def test_a_line_per_species_matches_separate_fits(result):
    _, training, test = result.datasets.values()
    misses = []
    for name in result.species:
        seen, unseen = training["species"] == name, test["species"] == name
        line = LinearRegression().fit(training["cp"][seen, None], training["cp_new"][seen])
        misses.append(test["cp_new"][unseen] - line.predict(test["cp"][unseen, None]))
    assert result.species_lines.test_rmse == pytest.approx(rmse(np.concatenate(misses)))


def test_the_sweep_matches_scikit_learn(result):
    def features(rows):
        delta = np.array([rows["species"] == name for name in result.species], dtype=float)
        linear = np.vstack([delta * rows["cp"], rows["hp"], rows["weight"], rows["height"]])
        # Ridge penalises every column, but hardly at all one that is scaled up so far.
        return np.vstack([1e9 * delta, linear, linear**2]).T

    _, training, test = result.datasets.values()
    X, y = features(training), training["cp_new"]
    folds = PredefinedSplit(training["fold"])
    for model in result.sweep:
        ridge = Ridge(model.lambda_, fit_intercept=False, solver="svd").fit(X, y)
        expected = [
            rmse(y - ridge.predict(X)),
            rmse(y - cross_val_predict(ridge, X, y, cv=folds)),
            rmse(test["cp_new"] - ridge.predict(features(test))),
        ]
        found = [model.train_rmse, model.cv_rmse, model.test_rmse]
        assert found == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("seed", range(10))
def test_what_the_chapter_says_of_every_draw(seed):
    result = run(seed)
    assert (np.diff([model.train_rmse for model in result.sweep]) > 0).all()
    assert (np.diff([model.weight_norm for model in result.sweep]) < 0).all()
    assert result.chosen.cv_rmse == min(model.cv_rmse for model in result.sweep)
    assert result.curves[-1].test_rmse > result.curves[1].test_rmse


def test_other_species_keep_their_names_and_may_be_few(tmp_path):
    result = run_on(tmp_path, ["Rattata {}", "Zubat"] * 3, folds=2)
    assert [row[0] for row in dict(experiment.tables(result))["lines"].rows] == result.species
    assert np.isfinite([model.cv_rmse for model in result.sweep]).all()
    assert list(experiment.figures(result))


@pytest.mark.parametrize(
    ("species", "cause"),
    [
        (["Zubat"] * 9 + ["Mew"] * 2, "'Mew' has too few rows"),
        (list("abcdefg") * 3, "7 species"),
        (["Zubat"] * 4, "3 training rows can't make 5 folds"),
    ],
)
def test_a_file_that_cannot_be_used_gets_its_reason(tmp_path, species, cause):
    with pytest.raises(ReportError, match=cause):
        run_on(tmp_path, species)


@pytest.mark.parametrize("change", [{"simulate": 10**9}, {"lambdas": [-1, 1]}, {"folds": 1}])
def test_an_absurd_setting_is_refused(change):
    with pytest.raises(ReportError, match=next(iter(change))):
        run(**change)
