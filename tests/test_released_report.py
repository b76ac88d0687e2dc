"""A report that was written for an earlier version still builds, with the same numbers."""

import json
import shutil

import numpy as np
import pytest
from support import ROOT, fitbook

RELEASED = ROOT / "tests/reports/released"
DOCUMENTED_KEYS = {
    "example": "source datasets fits best noise_variance",
    "heights": "file x y rows left_out folds fits best recommended equation rmse r_squared",
    "leaves": "features plane classes train_rows test_rows left_out baseline scores best",
    "coin": "bias estimate datasets",
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    root = shutil.copytree(RELEASED, tmp_path_factory.mktemp("released") / "report")
    finished = fitbook("build", root)
    assert finished.returncode == 0, finished.stderr
    return root / "site"


@pytest.fixture(scope="module")
def chapters(site):
    return json.loads((site / "results.json").read_bytes())["chapters"]


@pytest.mark.parametrize("language", ["en", "zh-Hant", "zh-Hans"])
def test_every_page_has_its_exhibits(site, language):
    def page(slug):
        return (site / language / f"{slug}.html").read_text("utf-8")

    for slug in DOCUMENTED_KEYS:
        assert "<svg" in page(slug).partition("<figure")[2], slug
        assert "<table" in page(slug), slug
    assert "0.696" in page("coin")
    listed = (RELEASED / "content/listings/en.md").read_text("utf-8").count("(code:")
    assert page("listings").count("<pre") >= listed == 14


def test_the_results_keep_their_documented_keys(chapters):
    for slug, keys in DOCUMENTED_KEYS.items():
        assert set(keys.split()) <= set(chapters[slug]), slug
    assert {"t", "y"} <= set(chapters["heights"]["equation"])


def test_the_seed_still_gives_the_same_draws_and_folds(chapters):
    line = chapters["heights"]["fits"][0]
    x, y = np.loadtxt(RELEASED / "content/heights/heights.csv", delimiter=",", skiprows=1).T
    assert line["coefficients"] == pytest.approx(np.polyfit(x, y, 1)[::-1])
    assert line["cv_mean"] == pytest.approx(6.497604593537727)  # as version 0.1.0 computed it
    assert chapters["coin"]["estimate"] == 0.696


@pytest.mark.slow
@pytest.mark.parametrize("has_saved_model", [False, True])
def test_a_report_of_scripts_keeps_its_numbers_and_its_redraws(tmp_path, has_saved_model):
    root = shutil.copytree(RELEASED.with_name("released-scripts"), tmp_path / "report")
    if has_saved_model:
        fitbook("run", "knn", "--json", cwd=root, check=True)
    fitbook("build", root, check=True)
    then, now = (
        json.loads((root / name).read_bytes()) for name in ("results.json", "site/results.json")
    )
    assert len(now["chapters"]["knn"].pop("redraws.seeds")) == 8
    assert dict(leaves(now)) == {
        path: pytest.approx(value, rel=1e-12) if isinstance(value, float) else value
        for path, value in leaves(then)
    }


def leaves(value, path=()):
    if not isinstance(value, dict | list):
        yield path, value
        return
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        yield from leaves(item, (*path, key))
