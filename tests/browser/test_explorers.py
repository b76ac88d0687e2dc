"""Work every control, and compare what is shown with answers from NumPy and SciPy."""

import csv
import json
import re

import numpy as np
import pytest
from numpy.polynomial.polynomial import polyval, polyvander
from playwright.sync_api import expect
from scipy.stats import multivariate_normal
from support import ROOT

from generator.data.sources import SOURCES
from generator.data.streams import stream
from generator.figures.explorer import SCALE
from generator.learning.folds import shuffled_folds

CHAPTERS = ["weight-decay", "cross-validation", "gradient-descent", "pokemon-types"]
PLAIN = str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789")
NEAR = 2  # in path units, of which a panel is 1,600 wide


class Explorer:
    def __init__(self, page, book, chapter):
        page.goto((book / f"en/{chapter}.html").as_uri())
        self.box = page.locator("[data-explorer]")
        self.results = json.loads((book / "results.json").read_text("utf-8"))["chapters"][chapter]

    def press(self, role, name, *keys):
        for key in keys:
            self.box.get_by_role(role, name=name).press(key)
        expect(self.box).not_to_have_attribute("aria-busy", "true", timeout=30_000)

    def readouts(self):
        return self.box.locator("dd").all_text_contents()

    def shows(self, *values):
        """The readouts are these values, to three digits."""
        shown = [float(text.translate(PLAIN).replace("×10", "e")) for text in self.readouts()]
        assert shown == [float(f"{value:.3g}") for value in values]

    def scale(self, dots, x, y):
        """The first panel's scale, which must also be the one that its ticks give."""
        scale = Scale(dots, x, y)
        labels = self.box.locator(".panel").first.locator("text[style*='--muted']")
        ticks = labels.evaluate_all(
            "all => all.map(t => [t.textContent,"
            " ...['text-anchor', 'x', 'y'].map(name => t.getAttribute(name))])"
        )
        assert len(ticks) >= 4
        for text, anchor, left, baseline in ticks:
            line, place = (scale.across, left) if anchor == "middle" else (scale.up, baseline)
            expected = np.polyval(line, float(text.translate(PLAIN))) / SCALE
            assert float(place) == pytest.approx(expected, abs=7)  # half a line of text
        return scale

    def shapes(self):
        """The x and y of each moving path's dots or corners, in the order that they were drawn."""
        paths = self.box.locator("path[data-layer]").evaluate_all(
            "all => all.sort((a, b) => a.dataset.layer - b.dataset.layer)"
            ".map(path => path.getAttribute('d'))"
        )
        return [
            np.array(re.findall(r"M(-?\d+) (-?\d+)", path), float).T
            if path.startswith("M")
            else np.array(re.findall(r"-?\d+", path), float).reshape(-1, 2).cumsum(axis=0).T
            for path in paths
        ]


class Scale:
    """A panel's axes, recovered from dots that must be a picture of this x and y."""

    def __init__(self, dots, x, y):
        self.across, self.up = np.polyfit(x, dots[0], 1), np.polyfit(y, dots[1], 1)
        assert self.across[0] > 0 > self.up[0]
        assert dots == self.at(x, y)

    def at(self, x, y):
        return pytest.approx(
            np.array([np.polyval(self.across, x), np.polyval(self.up, y)]), abs=NEAR
        )

    def data(self, shape):
        return (shape[0] - self.across[1]) / self.across[0], (shape[1] - self.up[1]) / self.up[0]

    def check_curve(self, shape, function):
        """Each corner is near the function's graph, however steep that is."""
        x, y = self.data(shape)
        heights = function(x + np.linspace(-NEAR, NEAR, 5)[:, None] / self.across[0])
        slack = NEAR / -self.up[0]
        assert len(x) >= 2
        assert np.all((heights.min(axis=0) - slack < y) & (y < heights.max(axis=0) + slack))


def ridge(x, y, degree, penalty=0):
    stacked = np.vstack([polyvander(x, degree), np.sqrt(penalty) * np.eye(degree + 1)])
    return np.linalg.lstsq(stacked, np.pad(y, (0, degree + 1)), rcond=None)[0]


def mse(weights, x, y):
    return np.mean((polyval(x, weights) - y) ** 2)


def fresh_error(weights):
    x = (np.arange(10_000) + 0.5) / 10_000
    return 0.04**2 + mse(weights, x, np.sin(2 * np.pi * x))


def test_degree_penalty_size_and_draw_move_the_fit_and_its_errors(page, book):
    explorer, sine = Explorer(page, book, "weight-decay"), SOURCES["sine"]

    def check(x, y, degree, penalty):
        weights = ridge(x, y, degree, penalty)
        explorer.shows(mse(weights, x, y), fresh_error(weights), np.linalg.norm(weights))
        points, curve, _, train, _, fresh, _, _, marks = explorer.shapes()
        explorer.scale(points, x, y).check_curve(curve, lambda x: polyval(x, weights))
        errors = [fresh_error(ridge(x, y, d, penalty)) for d in range(1, 9)]
        scale = Scale(fresh[:, :8], range(1, 9), np.log(errors))
        assert marks == scale.at([degree] * 2, np.log([mse(weights, x, y), errors[degree - 1]]))
        assert marks[:, 0].tolist() == train[:, degree - 1].tolist()

    x, y = map(np.array, explorer.results["datasets"]["sine-15"].values())
    explorer.scale(explorer.shapes()[0], x, y)
    assert explorer.readouts()[0] == "0"  # degree 14 passes through all 15 points
    explorer.press("slider", "Degree", "Home", "ArrowRight", "ArrowRight")
    check(x, y, 3, 0)
    explorer.press("slider", "λ", "ArrowRight")
    expect(explorer.box.get_by_role("slider", name="λ")).to_have_attribute(
        "aria-valuetext", "0.001/m"
    )
    check(x, y, 3, 0.001 / 15)
    explorer.press("slider", "Sample size", "End")
    check(*sine.draw(80, 0), 3, 0.001 / 80)
    x, others = sine.redraw(80, 0, 2)
    for y, key in zip([*others.T, sine.draw(80, 0)[1]], ["Enter", "Space", "Enter"], strict=True):
        explorer.press("button", "Another draw", key)
        check(x, y, 3, 0.001 / 80)


def test_the_fold_picker_shows_the_held_out_points_and_their_fit(page, book):
    explorer = Explorer(page, book, "cross-validation")
    x, y = map(np.array, explorer.results["datasets"]["sine-15"].values())

    def check(folds, fold, degree):
        fits = [ridge(np.delete(x, held), np.delete(y, held), degree) for held in folds]
        errors = [mse(fit, x[held], y[held]) for fit, held in zip(fits, folds, strict=True)]
        explorer.shows(errors[fold], np.mean(errors), fresh_error(ridge(x, y, degree)))
        curve, _, kept, held, _, scores, ring = explorer.shapes()
        scale = explorer.scale(kept, np.delete(x, folds[fold]), np.delete(y, folds[fold]))
        assert held == scale.at(x[folds[fold]], y[folds[fold]])
        scale.check_curve(curve, lambda x: polyval(x, fits[fold]))
        assert ring == Scale(scores, range(5), np.log(errors)).at([fold], [np.log(errors[fold])])

    contiguous = np.arange(15).reshape(5, 3)
    check(contiguous, 4, 5)
    explorer.press("slider", "Fold", "Home", "ArrowRight")
    check(contiguous, 1, 5)
    explorer.press("slider", "Degree", "ArrowLeft")
    check(contiguous, 1, 4)
    explorer.press("combobox", "Scheme", "ArrowDown")
    check(shuffled_folds(15, 5, stream(0, "sine-15/folds")), 1, 4)


def test_descent_steps_plays_and_pauses(page, book):
    page.clock.install()
    explorer = Explorer(page, book, "gradient-descent")
    page.clock.pause_at("2100-01-01")  # from here, time moves only when told to
    x, y = map(np.array, explorer.results["datasets"]["points"].values())

    def check(rate, steps, centre=0, spread=1):
        X = polyvander((x - centre) / spread, 1)
        point, lines = np.array([100.0 + centre, spread]), []
        for _ in range(steps + 1):
            lines.append((point[0] - point[1] * centre / spread, point[1] / spread))
            point = point + 2 * rate * X.T @ (y - X @ point)
        explorer.shows(steps, *lines[-1], len(x) * mse(lines[-1], x, y))
        _, dots, here, _ = explorer.shapes()
        assert here[:, 0].tolist() == dots[:, -1].tolist()
        return dots, np.transpose(lines)

    standardised = x.mean(), x.std()
    dots, lines = check(0.01, 4, *standardised)
    surface = explorer.scale(dots, *lines)
    explorer.press("slider", "Step", "ArrowRight")
    check(0.01, 5, *standardised)

    explorer.press("button", "Play", "Enter")
    page.clock.run_for(3 * 140)
    explorer.press("button", "Pause", "Space")
    page.clock.run_for(1000)
    check(0.01, 8, *standardised)

    explorer.press("combobox", "Learning rate", "Home", "ArrowDown")
    dots, lines = check(1e-6, 8)
    assert dots == surface.at(*lines)
    explorer.box.get_by_role("button", name="Play").click()
    page.clock.run_for(10_000)
    check(1e-6, 1000)
    expect(explorer.box.get_by_role("button")).to_have_text("Play")
    explorer.press("combobox", "Learning rate", "ArrowDown")
    assert explorer.readouts()[0] == "77, then stopped: it diverged"


def test_the_pokemon_plane_follows_the_stats_the_covariance_and_the_rows(page, book):
    explorer = Explorer(page, book, "pokemon-types")
    with (ROOT / "content/pokemon-types/stats.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["Type"] in ("Water", "Normal")]
    water = np.array([row["Type"] == "Water" for row in rows])
    train = np.array([int(row["Number"]) < 400 for row in rows])

    def check(stats, shared, shown):
        X = np.array([[float(row[stat]) for stat in stats] for row in rows])
        groups = X[train & water], X[train & ~water]
        sizes, spreads = [len(g) for g in groups], [np.cov(g.T, bias=True) for g in groups]
        if shared:
            spreads = [np.average(spreads, axis=0, weights=sizes)] * 2

        def log_odds(points):
            first, second = (
                np.log(len(group)) + multivariate_normal(group.mean(axis=0), spread).logpdf(points)
                for group, spread in zip(groups, spreads, strict=True)
            )
            return first - second

        right = (log_odds(X) > 0) == water
        assert explorer.readouts()[:2] == [f"{right[part].mean():.0%}" for part in (train, ~train)]
        _, _, waters, _, _, normals, boundary = explorer.shapes()
        scale = explorer.scale(waters, *X[shown & water].T)
        assert normals == scale.at(*X[shown & ~water].T)
        assert np.abs(log_odds(np.transpose(scale.data(boundary)))).max() < 0.05
        assert set(stats) <= set(explorer.box.locator("text[data-layer]").all_text_contents())

    check(["Defense", "Sp. Def"], False, train)
    explorer.press("combobox", "Model", "ArrowDown")
    check(["Defense", "Sp. Def"], True, train)
    explorer.press("combobox", "Points shown", "ArrowDown")
    check(["Defense", "Sp. Def"], True, ~train)
    explorer.press("combobox", "Features", "Home")
    check(["HP", "Attack"], True, ~train)


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_the_opening_state_stands_still_in_print_and_without_javascript(
    browser, page, book, chapter
):
    live = Explorer(page, book, chapter)
    page.emulate_media(media="print")
    with browser.new_context(java_script_enabled=False) as context:
        still = Explorer(context.new_page(), book, chapter)
        assert still.readouts() == live.readouts()
        assert [s.tolist() for s in still.shapes()] == [s.tolist() for s in live.shapes()]
        for box in still.box, live.box:
            expect(box.locator(":is(input, select, button):visible")).to_have_count(0)
            expect(box.locator(".value:visible")).to_have_count(box.locator(".control").count())
            expect(box.locator("path[data-layer]").first).to_be_visible()
