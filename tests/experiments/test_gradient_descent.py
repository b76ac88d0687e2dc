from itertools import product
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import linregress

from generator.errors import ReportError
from generator.experiments import gradient_descent as experiment
from generator.project.results import plain
from generator.project.settings import convert, read_toml
from generator.text import say, unmarked

FOLDER = Path(__file__).parents[2] / "content" / "gradient-descent"


def run(**changes):
    settings = read_toml(FOLDER / "chapter.toml") | changes
    del settings["experiment"]
    return experiment.run(convert(settings, experiment.Params, FOLDER), seed=0)


def run_on(folder, rows, **changes):
    file = folder / "points.csv"
    file.write_text("cp,cp_new\n" + "".join(f"{x},{y}\n" for x, y in rows), "utf-8")
    return run(data={"file": str(file)}, **changes)


def states(explorer):
    positions = product(*(range(len(control.options)) for control in explorer.controls))
    return [explorer.state(*position) for position in positions]


@pytest.fixture(scope="module")
def result():
    return run()


def test_the_best_line_is_the_lectures(result):
    values, line = plain(result), linregress(*result.datasets["points"].values())
    assert (round(values["b"], 3), round(values["w"], 5)) == (-188.433, 2.66945)
    assert (result.b, result.w) == pytest.approx((line.intercept, line.slope), rel=1e-12)


def test_standardising_turns_the_valley_into_a_bowl(result):
    assert result.raw.rate_limit == pytest.approx(1.145e-6, rel=1e-3)
    assert result.raw.condition == pytest.approx(3.1e5, rel=0.02)
    assert result.standardised.rate_limit == pytest.approx(1 / result.count)
    assert result.standardised.condition == pytest.approx(1)


def test_each_rate_does_what_the_chapter_says(result):
    small, near, large, cured, exact = result.runs
    assert [run.diverged for run in result.runs] == [False, False, True, False, False]
    assert small.descent.losses[100] > 1.05 * small.loss > near.loss > 3 * result.loss
    assert abs(near.b - near.lines[0, 0]) < 2
    assert (np.diff(large.descent.losses) > 0).all()
    assert (cured.b, cured.w) == pytest.approx((result.b, result.w), rel=1e-12)
    assert exact.lines[1] == pytest.approx((result.b, result.w), rel=1e-12)
    assert exact.steps_needed == 1


def test_the_walks_end_where_the_chapter_says(result):
    gentle, too_large = result.slope_walks
    assert gentle.end == pytest.approx([result.best_slope])
    assert (np.diff(too_large.losses) > 0).all()
    left, right = result.valley_walks
    assert left.losses[-1] < right.losses[-1] and right.end > 0
    for walk in result.bowl_walks:
        assert walk.end == pytest.approx(result.standardised.lowest)


@pytest.mark.parametrize(("name", "surface"), [("surface", "raw"), ("bowl", "standardised")])
def test_the_edge_of_each_band_is_a_contour_and_blue_is_low(result, name, surface):
    axes, loss = dict(experiment.figures(result))[name], getattr(result, surface).loss
    levels = []
    for band in axes.patches:
        rim = band.get_path().vertices[:21:3]  # between them lie the curve's control points
        heights = [loss(point) for point in (band.get_transform() - axes.transData).transform(rim)]
        assert heights == pytest.approx([heights[0]] * 7)
        levels.append(heights[0])
    assert levels == sorted(levels)
    assert np.argmax(axes.patches[0].get_facecolor()[:3]) == 2
    assert np.argmax(axes.patches[-1].get_facecolor()[:3]) == 0


def test_the_explorer_shows_the_loss_of_the_line_that_it_draws(result):
    x, y = result.datasets["points"].values()
    shown = states(dict(experiment.explorers(result))["descent"])
    for state in shown:
        _, b, w, loss = state.readouts.values()
        ends, heights = state.shapes["line"]
        assert heights == pytest.approx(b + w * ends)
        assert np.transpose(state.shapes["path"])[-1] == pytest.approx([b, w])
        assert loss == pytest.approx(np.sum((y - b - w * x) ** 2))


def test_the_explorer_says_where_a_diverging_run_was_stopped(result):
    explorer = dict(experiment.explorers(result))["descent"]
    allowed = explorer.controls[1].options

    def taken(run, steps):
        return unmarked(str(explorer.state(run, allowed.index(steps)).readouts[say("Steps taken")]))

    assert [taken(1, 1000), taken(2, 70)] == ["1000", "70"]
    assert taken(2, 1000) == "77, then stopped: it diverged"


def test_an_absurd_rate_is_shown_as_divergence():
    result = run(rates=[1e300], standardised_rates=[1e300])
    assert [unmarked(row[-1]) for row in dict(experiment.tables(result))["runs"].rows[:2]] == [
        "diverged"
    ] * 2
    assert np.isfinite([(run.b, run.w, run.loss) for run in result.runs]).all()
    assert list(experiment.figures(result))
    assert states(dict(experiment.explorers(result))["descent"])


def test_the_default_standardised_rate_arrives_on_a_long_table(tmp_path):
    x = np.arange(500)
    y = 3 * x + 40 * np.sin(x)
    last = run_on(tmp_path, zip(x, y, strict=True), standardised_rates=None).runs[-1]
    assert [last.w, last.b] == pytest.approx(np.polyfit(x, y, 1))


def test_one_column_cannot_be_both_x_and_y():
    with pytest.raises(ReportError, match="both 'cp'"):
        run(y="cp")


def test_a_start_on_a_perfect_fit_can_be_drawn(tmp_path):
    result = run_on(tmp_path, [(-1, -2), (0, 0), (1, 2)], start=[0, 2])
    assert result.runs[0].loss == 0
    assert list(experiment.figures(result))


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([(1, 2), (1, 3)], "two different values"),
        ([(1, 2), (1e200, 3)], "too large"),
        ([(x, x) for x in range(2001)], "up to 2000 rows"),
    ],
)
def test_data_that_descent_cannot_use_is_refused(tmp_path, rows, cause):
    with pytest.raises(ReportError, match=cause):
        run_on(tmp_path, rows)


@pytest.mark.parametrize("change", [{"steps": 10**9}, {"rates": [0]}, {"start": [1e300, 0]}])
def test_an_absurd_setting_is_refused(change):
    with pytest.raises(ReportError, match=next(iter(change))):
        run(**change)
