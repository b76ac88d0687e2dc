"""The book's answers and scripts, checked as a reader would: from the downloads, with NumPy."""

import html
import json
import re
import subprocess
import sys
import tomllib
import unicodedata
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from numpy.polynomial import Polynomial
from scipy.stats import multivariate_normal
from support import ROOT

CHAPTERS = tomllib.loads((ROOT / "content/report.toml").read_text("utf-8"))["chapters"]
STATS = ["HP", "Attack", "Defense", "Sp. Atk", "Sp. Def", "Speed"]
NUMBER = r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?"


@pytest.fixture(params=["book", pytest.param("redrawn", marks=pytest.mark.slow)])
def site(request):
    return request.getfixturevalue(request.param)


def page(site, slug, language="en"):
    return (site / language / f"{slug}.html").read_text("utf-8")


def answers(site, slug, language):
    return re.findall(r'<details class="answer".*?</details>', page(site, slug, language), re.S)


def numbers(markup):
    text = html.unescape(re.sub("<[^>]*>", "", markup))
    return [float(n) for n in re.findall(NUMBER, text.replace("−", "-").replace("×10", "e"))]


def mse(curve, x, y):
    return np.mean((curve(x) - y) ** 2)


def true_error(curve, truth, sigma, low, high):
    grid = np.linspace(low, high, 200_001)
    return sigma**2 + mse(curve, grid, truth(grid))


def sine(x):
    return np.sin(2 * np.pi * x)


def linear_data(read):
    x, y = read("line-15").values.T
    return [np.mean((y - 2 * x - 0.5) ** 2), np.mean((y - 2 * x) ** 2)]


def linear_fit(read):
    x, y, _, fold = read("line-15-folds").values.T
    held = [fold == k for k in range(1, 6)]
    errors = [mse(Polynomial.fit(x[~out], y[~out], 1), x[out], y[out]) for out in held]
    slope, intercept = np.polyfit(x, y, 1)
    return [y.mean(), *errors, intercept**2, 3 * (slope - 2) ** 2]


def polynomial_fit(read):
    return [Polynomial.fit(*read("line-15").values.T, degree)(4) for degree in (5, 10, 14)]


def sine_fit(read):
    fits = [Polynomial.fit(*read("sine-15").values.T, degree) for degree in (5, 14)]
    grid = np.linspace(0, 1, 200_001)
    best_line = true_error(Polynomial.fit(grid, sine(grid), 1), sine, 0.04, 0, 1)
    return [best_line, *(abs(fit.convert().coef).max() for fit in fits)]


def sample_size(read):
    x, y = read("sine-320").values.T
    floor = mse(Polynomial.fit(x, y, 14), x, y) * 320 / 305
    return [floor, floor**0.5, floor * 335 / 320]


def weight_decay(read):
    x, y = read("sine-15").values.T
    X, penalty = np.vander(x, 15), 0.001 / 15
    w, wild = np.linalg.solve(X.T @ X + penalty * np.eye(15), X.T @ y), np.linalg.solve(X, y)
    return [np.sum((X @ w - y) ** 2), penalty * w @ w, penalty * wild @ wild]


def gradient_descent(read):
    x, y = read("points").values.T
    residuals, z = y - 100 - x, x / 100
    gradient = -2 * np.array([residuals.sum(), residuals @ x])
    return [z @ y / (z @ z), 1 / (z @ z), *gradient, *([100, 1] - 1e-6 * gradient)]


def pokemon_cp(read):
    twice, rows = pd.concat([read("lecture")] * 2), read("simulated-training")
    doubled, weedles, everyone = (
        Polynomial.fit(part.cp, part.cp_new, 1)
        for part in (twice, rows[rows.species == "Weedle"], rows)
    )
    return [np.linalg.norm(doubled(twice.cp) - twice.cp_new) / 20, weedles(150), everyone(150)]


def pokemon_types(read):
    train, first = read("train"), read("test")[STATS].values[0]
    types = [train[train.Type == name][STATS].values for name in ("Water", "Normal")]
    shared = sum(len(rows) * np.cov(rows.T, bias=True) for rows in types) / len(train)
    water, normal = (len(t) * multivariate_normal(t.mean(axis=0), shared).pdf(first) for t in types)
    return [0.4, np.log(water / normal), water / (water + normal), 54, 33, 7]


def foundations(read):
    x, cloud = read("sample").x, read("cloud")
    return [x.var(ddof=0), x.var(ddof=1), np.linalg.det(cloud.cov(ddof=0)) ** 0.5]


def bias_variance(read):
    x, y = read("sine-15").values.T
    grid = np.linspace(0, 1, 20_001)

    def parts(degree):
        S = np.vander(grid, degree + 1) @ np.linalg.pinv(np.vander(x, degree + 1))
        return np.mean((S @ sine(x) - sine(grid)) ** 2), np.mean(np.sum(S**2, axis=1))

    noisy = [bias + 0.4**2 * (1 + factor) for bias, factor in map(parts, (3, 5))]
    noise, (_, factor) = mse(Polynomial.fit(x, y, 5), x, y) * 15 / 9, parts(5)
    return [*noisy, noise, factor, noise * factor]


def cross_validation(read):
    x, y = read("sine-15").values.T

    def misses(degree):
        fits = [Polynomial.fit(np.delete(x, i), np.delete(y, i), degree) for i in range(15)]
        return y - [fit(point) for fit, point in zip(fits, x, strict=True)]

    factors = misses(5) / (y - Polynomial.fit(x, y, 5)(x))
    return [np.mean(misses(0) ** 2) / y.var(), factors[0], factors[7], np.mean(misses(5) ** 2)]


def numerics(read):
    x = read("sine-15").x
    conditions = np.array([np.linalg.cond(np.vander(x, degree + 1)) for degree in range(15)])
    too_few = [np.argmax(conditions**power > 1e8) for power in (2, 1)]
    rounded = [float(f"{k:.2g}") for k in (conditions[14], np.linalg.cond(np.vander(2 * x - 1)))]
    return [*too_few, *rounded]


def conclusions(read):
    x, y = read("line-15").values.T
    line, wave = Polynomial.fit(x, 0.04 * y, 5), Polynomial.fit(*read("sine-15").values.T, 5)
    return [true_error(line, lambda x: 0.08 * x, 0.04, -3, 3), true_error(wave, sine, 0.04, 0, 1)]


@pytest.mark.parametrize("slug", CHAPTERS)
def test_the_answers_follow_from_the_downloads(site, slug):
    solve = globals()[slug.replace("-", "_")]
    expected = solve(lambda name: pd.read_csv(site / "data" / slug / f"{name}.csv"))
    for language in "en", "zh-Hant", "zh-Hans":
        folded = answers(site, slug, language)
        assert len(folded) in (2, 3)
        given = numbers(" ".join(folded))
        assert [value for value in expected if pytest.approx(value, 0.006) not in given] == []


@pytest.mark.parametrize("slug", CHAPTERS[:6])
def test_a_script_reproduces_its_table_from_the_downloads(site, slug):
    script = site / "files" / slug / f"{slug.replace('-', '_')}.py"
    command = [sys.executable, "-W", "error", script]
    output = subprocess.check_output(command, cwd=site / "data" / slug, encoding="utf-8")
    printed = numbers(" ".join(re.findall(":(.*)", output)))

    markup = page(site, slug)
    anchor = re.search(r'recomputes <a [^>]*#([^"]*)"', markup)[1]
    table = re.search(f'id="{anchor}".*?<tbody>(.*?)</tbody>', markup, re.S)[1]
    cells = re.findall("<td.*?</td>", table, re.S)
    shown = [numbers(cell)[0] / (100 if "%" in cell else 1) for cell in cells]
    if slug == "linear-data":  # its second row is theory, and its share is a whole percentage
        shown, printed[2] = shown[:3], round(printed[2], 2)
    assert printed == pytest.approx(shown, rel=0.011, abs=1e-12)


def test_the_answer_on_digits_can_be_read_off_its_figure(book):
    """It asks where two curves cross 10⁸, so that is a gridline, and no point is on it."""
    x = pd.read_csv(book / "data/numerics/sine-15.csv").x
    lost = np.log10([np.linalg.cond(np.vander(x, degree + 1)) for degree in range(15)])
    assert min(abs(np.append(lost, 2 * lost) - 8)) > 0.35
    assert "108" in tick_labels(book / "en/numerics/condition.svg")


def test_the_figure_of_penalties_shows_no_penalty_and_the_chosen_one(site):
    assert "0" in tick_labels(site / "en/pokemon-cp/penalty-errors.svg")
    assert "chosen λ" in page(site, "pokemon-cp")


def tick_labels(svg):
    labels = ElementTree.parse(svg).findall(".//{*}text")
    return [unicodedata.normalize("NFKC", "".join(label.itertext())) for label in labels]


@pytest.mark.slow
def test_another_seed_draws_other_points(book, redrawn):
    first, second = (json.loads((site / "results.json").read_bytes()) for site in (book, redrawn))
    assert first["chapters"]["sine-fit"]["datasets"] != second["chapters"]["sine-fit"]["datasets"]


@pytest.mark.slow
def test_sentences_follow_the_draw(book, redrawn):
    assert "matters little" in page(book, "linear-fit")
    assert "matters little" not in page(redrawn, "linear-fit")
    assert "with no penalty" in page(book, "pokemon-cp")
    assert not re.search("with no penalty|with λ = 0", page(redrawn, "pokemon-cp"))
    assert "the shuffled folds miss the best" in page(redrawn, "weight-decay")
