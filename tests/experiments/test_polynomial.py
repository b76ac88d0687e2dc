import json
import tomllib
from xml.etree import ElementTree

import numpy as np
import pytest
from least_squares_oracle import cross_validator
from numpy.testing import assert_allclose
from support import ROOT

from generator.commands.scaffold.table_chapter import add_table
from generator.errors import ReportError
from generator.experiments._tabular.cloud import cloud_of
from generator.experiments.polynomial import Params, run
from generator.project.settings import convert

SINE = {"source": "sine"}
HOMEWORK = {  # each chapter's (m, degree, λ), as the homework sets them
    "linear-fit": [(15, 1, 0)],
    "polynomial-fit": [(15, degree, 0) for degree in (5, 10, 14)],
    "sine-fit": [(15, degree, 0) for degree in (1, 5, 10, 14)],
    "sample-size": [(m, 14, 0) for m in (10, 80, 320)],
    "weight-decay": [(15, 14, penalty / 15) for penalty in (0, 0.001, 1, 1000)],
}


@pytest.mark.parametrize("slug", HOMEWORK)
def test_a_homework_chapters_errors_agree_with_100_digit_arithmetic(slug):
    settings = tomllib.loads((ROOT / "content" / slug / "chapter.toml").read_text("utf-8"))
    del settings["experiment"], settings["png_names"]
    results = [run(convert(settings, Params), seed) for seed in range(3)]
    for index, (m, degree, penalty) in enumerate(HOMEWORK[slug]):
        x = np.linspace(*settings["range"], m)
        folds = np.split(np.arange(m), 5)
        exact = cross_validator(x, degree, penalty, folds, penalise_intercept=True)
        for result in results:
            fit = result.fits[index]
            assert (fit.m, fit.degree, fit.lambda_) == (m, degree, penalty)
            expected = exact(result.datasets[fit.dataset]["y"])
            assert_allclose([fit.train_mse, *fit.cv_mse], expected, rtol=1e-9, atol=1e-24)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "either a source"),
        (SINE | {"data": {"file": "a.csv"}}, "either a source"),
        ({"data": {"file": "a.csv"}, "noise": 1}, "`noise` goes with a source"),
        (SINE | {"degrees": [31]}, "30"),
        (SINE | {"degrees": [1, 1]}, "twice"),
        (SINE | {"sizes": [10_001]}, "10000"),
        (SINE | {"sizes": [4], "degrees": [1]}, "can't make 5 folds"),
        (SINE | {"range": [1, 0]}, "low, high"),
        (SINE | {"degrees": [*range(25)], "lambdas": [0, 1]}, "50 fits"),
        (SINE | {"degrees": [30], "explorer": {"sizes": [*range(10, 40)]}}, "2700 states"),
    ],
)
def test_settings_that_are_refused(settings, message):
    with pytest.raises(ReportError, match=message):
        convert(settings, Params)


def test_a_density_counts_every_point_as_numpy_does():
    x, y = np.random.default_rng(0).normal(size=(2, 250_000))
    cloud = cloud_of(x, y)
    assert cloud.counts.sum() == len(x)
    assert (cloud.counts == np.histogram2d(y, x, [cloud.y, cloud.x])[0]).all()


def publish(draft, file):
    add_table(draft.root, "mine", {"file": file})
    draft.build()
    results = json.loads((draft.site / "results.json").read_bytes())["chapters"]["mine"]
    return results, (draft.site / "en" / "mine.html").read_text("utf-8")


def test_a_large_file_gives_a_small_page(draft, tmp_path):
    x, noise = np.random.default_rng(0).normal(size=(2, 100_000))
    np.savetxt(tmp_path / "many.csv", np.c_[x, x**2 + noise], "%.4f", ",")
    results, page = publish(draft, tmp_path / "many.csv")
    assert results["datasets"]["data"]["rows"] == 100_000
    assert results["recommended"]["degree"] == 2
    assert "100,000 rows" in page
    assert "column 2 against column 1" in page
    assert len(page.encode()) < 150_000
    assert (draft.site / "results.json").stat().st_size < 150_000


def test_hostile_names_stay_text(draft, tmp_path):
    file = tmp_path / "*a* $b$.csv"
    rows = "".join(f"{n},{n * n}\n" for n in range(9))
    file.write_text("</text><script>go()</script>,=$\\bad{$ <%= 6*7 %> [a](b)\n" + rows, "utf-8")
    _, page = publish(draft, file)
    assert "=$\\bad{$ &lt;%= 6*7 %&gt; [a](b) against &lt;/text&gt;&lt;script&gt;" in page
    assert "passes through every point" in page
    for output in [*draft.site.rglob("*.html"), *draft.site.rglob("*.svg")]:
        assert "<script>go" not in output.read_text("utf-8")
    drawn = [ElementTree.parse(svg).getroot() for svg in draft.site.glob("en/mine/*.svg")]
    assert any("</text><script>go()</script>" in svg.itertext() for svg in drawn)
    exported = [table.read_text("utf-8") for table in draft.site.rglob("*.csv")]
    assert exported
    assert not any("=$" in text for text in exported)


@pytest.mark.parametrize("is_public", [False, True])
def test_an_equation_that_quotes_the_data_is_private_like_it(tmp_path, is_public):
    x = np.exp(np.arange(40) / 2)
    np.savetxt(file := tmp_path / "bunched.csv", np.c_[x, np.sin(np.arange(40))], delimiter=",")
    settings = {"degrees": [14], "data": {"file": file, "publish": is_public}}
    equation = run(convert(settings, Params), 0).equation
    assert any(repr(value) in equation.y for value in x[1:-1].tolist()) == is_public
    assert ("not published" in equation.t) != is_public
