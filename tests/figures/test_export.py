import datetime
import itertools
import re

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image
from support import ROOT

from generator.exhibits import Control, Explorer, State
from generator.figures.explorer import SCALE, draw_explorer
from generator.figures.export import house_style, save_picture, to_exhibit, to_panel
from generator.figures.style import FIT, HEIGHT, PALETTE, WIDTH, canvas
from generator.outputs import ID_PREFIX, Drawing, Panel
from generator.text import named, say, unmarked
from generator.worker.svg.palette import LIGHT_AND_DARK


@pytest.fixture(autouse=True)
def styled():
    with house_style():
        yield


def test_the_stylesheet_has_the_figures_palette():
    css = (ROOT / "templates/static/text.css").read_text("utf-8")
    for name, (light, dark) in LIGHT_AND_DARK.items():
        assert f"--{name}: var(--light, {light}) var(--dark, {dark})" in css


def test_a_panel_has_themed_colours_a_legend_and_plain_log_ticks():
    axes = canvas(yscale="log")
    axes.plot([0, 1], [1e-9, 1e9], label="fit", **FIT)
    panel = to_panel(axes)
    assert "var(--purple, #8436b8)" in panel.svg
    assert [entry.label for entry in panel.legend] == [named("fit")]
    assert "10⁻" in panel.svg
    assert "mathdefault" not in panel.svg


def test_an_explorers_path_lands_where_matplotlib_would_draw_it():
    axes = canvas(xlim=(0, 2), ylim=(0.1, 100), yscale="log")
    axes.plot([], [], gid="curve", **FIT)
    xs = [0, 0.5, np.nan, 1, 2]

    def state(position):
        return State({"curve": (xs, [1, 10, 1, 3, 50 + position])}, {"n": position + 0.5})

    drawn = draw_explorer(Explorer([Control("n", [0, 1])], [axes], state))
    path, readout = (drawn.pool[index] for index in drawn.states[1])
    steps = np.array(re.findall(r"-?\d+", path), dtype=float).reshape(-1, 2)
    expected = axes.transData.transform([(0, 1), (0.5, 10), (1, 3), (2, 51)]) * [1, -1] + [
        0,
        HEIGHT,
    ]
    np.testing.assert_allclose(steps.cumsum(axis=0) / SCALE, expected, atol=0.5 / SCALE)
    assert (path.count("m"), readout) == (2, "1.50")


@pytest.mark.parametrize(
    "adjust",
    [
        lambda axes: None,
        lambda axes: axes.set(yscale="log", ylim=(1e-30, 1), xlim=(2, 0)),
        lambda axes: axes.set(xlim=(1e9, 1e9 + 1), aspect="auto"),
        lambda axes: axes.set_aspect("equal", "datalim"),
        lambda axes: axes.set_xticks([0, 1], ["a", "b"], rotation=45),
        lambda axes: axes.tick_params(labelrotation=30, right=True, labelright=True),
        lambda axes: axes.minorticks_on(),
        lambda axes: axes.twinx().plot([5, 9]),
        lambda axes: axes.set_axis_off(),
    ],
)
def test_a_ruler_draws_what_matplotlibs_own_axis_would(adjust, monkeypatch):
    def drawn():
        axes = canvas(title="title")
        axes.plot([0, 1], [0.1, 0.3])
        adjust(axes)
        return axes

    quick = to_panel(drawn())
    monkeypatch.setattr("generator.figures.export.rulers", lambda axes: [])
    assert sorted(quick.svg.split("<")) == sorted(to_panel(drawn()).svg.split("<"))


def test_an_explorer_with_automatic_limits_starts_on_its_first_state():
    axes = canvas()
    axes.plot([0, 100], [0, 100])
    axes.plot([], [], gid="line", **FIT)
    state = State({"line": ([20, 80], [20, 80])}, {})
    drawn = draw_explorer(Explorer([Control("n", [1])], [axes], lambda _: state))
    start = re.search(r"m(\d+) ", drawn.pool[0])[1]
    assert int(start) == round(SCALE * axes.transData.transform((20, 20))[0])


def texts(svg):
    return re.findall(r"<text [^>]*>([^<]*)", unmarked(svg))


def legend(axes):
    return {unmarked(entry.label): entry.swatch for entry in to_panel(axes).legend}


def test_text_is_never_tex_and_plain_labels_can_be_translated():
    axes = canvas("$ per $", say("degree {}", 2))
    axes.text(0, 0, r"$\oops{$")
    svg = to_panel(axes).svg
    assert {"$ per $", "degree 2", r"$\oops{$"} <= set(texts(svg))
    assert named("$ per $") in svg
    assert named("0.2") not in svg


def test_canvas_leaves_a_scripts_settings_alone():
    with matplotlib.style.context("ggplot"):
        before = dict(matplotlib.rcParams)
        to_panel(canvas())
        assert dict(matplotlib.rcParams) == before


def test_swatches_have_the_plots_markers_and_hatching_and_no_ids():
    axes = canvas()
    axes.scatter([0], [0], marker="o", label="round")
    axes.scatter([0], [0], marker="s", label="square", s=2000)
    axes.bar([0], [1], color="#ffcc00", label="plain")
    axes.bar([1], [1], color="#ffcc00", hatch="//", label="striped")
    axes.twinx().plot([1, 2], color="#00ccff", label="twin")
    swatches = legend(axes)
    assert "C" in swatches["round"]
    assert "C" not in swatches["square"]
    assert swatches["striped"].count("<path") > swatches["plain"].count("<path")
    assert "#00ccff" in swatches["twin"]
    assert not any(ID_PREFIX in swatch for swatch in swatches.values())


def test_the_authors_own_legend_is_set_once_with_its_labels():
    axes = canvas()
    lines = axes.plot([[0, 1], [1, 0]], label="ignored")
    axes.legend(lines[::-1], ["down", "up"], title="trend")
    assert list(legend(axes)) == ["trend", "down", "up"]
    assert PALETTE["orange"] in legend(axes)["down"]
    assert "down" not in texts(to_panel(axes).svg)


def test_a_colour_bars_labels_stay_inside_the_panel():
    axes = canvas()
    axes.figure.colorbar(axes.imshow([[0, 1e5]], aspect="auto"), label="count")
    svg = to_panel(axes).svg
    shift, scale = map(float, re.match(r".*?\((\S+) \S+\)scale\((.*?)\)", svg).groups())
    assert all(0 < shift + scale * float(x) < WIDTH for x in re.findall('<text x="(.*?)"', svg))
    assert "count" in texts(svg)


def test_only_a_canvas_becomes_a_panel(tmp_path):
    plain, resized = Figure().subplots(), canvas()
    plain.set_title(r"$\eta$")
    resized.figure.set_size_inches(9, 3)
    assert isinstance(to_exhibit(canvas().figure), Panel)
    assert all(isinstance(to_exhibit(each), Drawing) for each in (plain, plain.figure, resized))
    assert "eta" not in to_exhibit(plain).svg
    save_picture(plain.figure, tmp_path / "plain.png")
    assert Image.open(tmp_path / "plain.png").getpixel((0, 0))[3] == 255


@pytest.mark.parametrize(
    ("limits", "expected"),
    [
        ((0, 5e6), "2×10⁶"),
        ((-3e-7, 3e-7), "0"),
        ((100_000, 100_005), "100002"),
        ((1e12, 1e12 + 5), "+10¹²"),
    ],
)
def test_no_axis_shows_a_raw_exponent(limits, expected):
    shown = texts(to_panel(canvas(ylim=limits, xticks=[])).svg)
    assert expected in shown
    assert not any(re.search(r"\de", text) for text in shown)


@pytest.mark.parametrize("days", [0.01, 1, 9, 40, 200, 800, 9000])
def test_dates_do_not_overlap(days):
    axes, first = canvas("", "", yticks=[]), datetime.datetime(2024, 1, 3)
    axes.plot([first, first + datetime.timedelta(days)], [0, 1])
    ticks = re.findall(r'<text x="(.*?)"[^>]*>([^<]*)', to_panel(axes).svg)
    assert len(ticks) >= 2
    for (left, label), (right, _) in itertools.pairwise(ticks):
        assert float(right) - float(left) > 7 * len(label)


def test_an_explorers_tick_labels_open_on_its_first_state():
    axes = canvas(xticks=[0, 1])
    axes.xaxis.get_major_ticks()[1].label1.set_gid("tick")
    state = State({"tick": "250 <"}, {})
    [panel] = draw_explorer(Explorer([Control("n", [1])], [axes], lambda _: state)).panels
    assert 'data-layer="0">250 &lt;</text>' in panel.svg
