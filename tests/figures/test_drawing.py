import base64
import io
import logging
import pickle
import re
import warnings
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from generator.outputs import ID_PREFIX
from generator.text import named, unmarked
from generator.worker.svg.dark import PAPER, luminance, on_dark
from generator.worker.svg.drawing import to_drawing
from generator.worker.svg.fonts import accept_any_script
from generator.worker.svg.rendering import MARGIN


@pytest.fixture
def axes():
    return FigureCanvasAgg(Figure()).figure.subplots()


def parsed(axes):
    svg = unmarked(to_drawing(axes.figure).svg).replace(ID_PREFIX, "p")
    return ElementTree.fromstring(f"<svg>{svg}</svg>")


def label(root, words):
    return next(text for text in root.iter("text") if text.text == words)


def dark(element, name):
    """The colour that a dark page gives it."""
    changed = re.search(rf"{name}:var\(--light,\S+ var\(--dark,(#\w+)", element.get("style", ""))
    return changed[1] if changed else element.get(name)


@pytest.mark.parametrize("dpi", [50, 100, 300])
def test_the_crop_is_matplotlibs_tight_box(axes, dpi):
    axes.figure.set_dpi(dpi)
    axes.plot([0, 1], label="a label that hangs far off the figure")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    axes.figure.text(0.5, -0.3, "below")
    drawing = to_drawing(axes.figure)
    expected = axes.figure.get_tightbbox().size * 72 + 2 * MARGIN
    assert [drawing.width, drawing.height] == pytest.approx(expected, rel=0.03)


def test_points_land_where_matplotlib_puts_them(axes):
    points = np.array([[1, 10], [2, 300], [5, 20]])
    axes.scatter(*points.T, color="#ff8800")
    axes.set_yscale("log")
    dots = parsed(axes).find(".//g[@fill='#ff8800']")
    expected = axes.transData.transform(points) * [1, -1] + [0, axes.figure.bbox.height]
    places = [[float(dot.get("x")), float(dot.get("y"))] for dot in dots]
    np.testing.assert_allclose(places, expected, atol=0.06)


def test_the_figure_and_the_settings_are_left_as_they_were(axes):
    axes.scatter(*np.random.default_rng(0).random((2, 5000)), c="k")
    axes.figure.colorbar(axes.imshow([[0, 1]], extent=(0, 1, 0, 1)))
    title = axes.set_title("title")

    def state():
        axes.figure.savefig(picture := io.BytesIO(), format="raw")
        return picture.getvalue(), len(axes.get_children()), dict(matplotlib.rcParams)

    before, width = state(), title.get_window_extent().width
    first = to_drawing(axes.figure)
    assert title.get_window_extent().width == pytest.approx(width, rel=0.1)
    assert not axes.collections[0].get_rasterized()
    assert state() == before
    assert to_drawing(pickle.loads(pickle.dumps(axes.figure))) == first


def test_ids_are_prefixed_and_every_reference_has_its_target(axes):
    axes.bar([0], [1], hatch="x", gid="mine")
    axes.plot([0, 1], "o")
    axes.set_title(r"$\eta$")
    svg = to_drawing(axes.figure).svg
    ids = re.findall(r' id="(.*?)"', svg)
    assert all(name.startswith(ID_PREFIX) for name in ids)
    assert sorted(ids) == sorted(set(re.findall(r'(?:href="|url\()#([^")]*)', svg)))


def test_words_are_live_text_and_maths_is_not(axes):
    axes.set(xlabel="<b>R&D</b>\x0b", ylabel="two\nlines", title=r"訓練 $\eta_{測試}$ \$5")
    assert named("lines") in to_drawing(axes.figure).svg
    words = {text.text for text in parsed(axes).iter("text")}
    assert {"<b>R&D</b> ", "two", "訓練 ", "測", "試", " $5", "0.2"} <= words
    assert not any("eta" in text for text in words)


@pytest.mark.parametrize(
    ("side", "anchor"), [("left", None), ("center", "middle"), ("right", "end")]
)
def test_a_label_is_pinned_where_it_is_aligned(axes, side, anchor):
    axes.text(0.5, 0.5, "one", ha=side)
    axes.text(0.5, 0.2, "short\nand much longer", ha=side)
    root = parsed(axes)
    for words in ("one", "short"):
        assert label(root, words).get("text-anchor") == anchor
        middle = axes.transData.transform((0.5, 0))[0]
        assert float(label(root, words).get("x")) == pytest.approx(middle, abs=0.1)


def test_chinese_is_an_em_wide_and_raises_no_warning_in_any_font(axes, caplog):
    axes.set_axis_off()
    axes.text(0, 0.5, "訓練損失" * 3, size=20, family="No Such Font")
    with warnings.catch_warnings(), caplog.at_level(logging.WARNING):
        warnings.simplefilter("error")
        accept_any_script()
        axes.figure.tight_layout()
        axes.figure.savefig(io.BytesIO())
        assert to_drawing(axes.figure).width == pytest.approx(12 * 20 + 2 * MARGIN, abs=3)
    assert not caplog.records


def test_black_turns_light_on_a_dark_page_but_not_on_a_colour(axes):
    axes.plot([0, 9], [0, 9], "k--")
    axes.bar([5], [2], color="orange")
    axes.text(5, 1, "on the bar", ha="center")
    axes.text(2, 8, "on the page")
    root = parsed(axes)
    assert dark(root.find(".//path[@stroke-dasharray]"), "stroke") == "#e4e3df"
    assert dark(label(root, "on the page"), "fill") == "#e4e3df"
    assert dark(label(root, "on the bar"), "fill") == "#000000"


def test_a_dark_figure_keeps_its_own_background():
    with matplotlib.style.context("dark_background"):
        root = parsed(Figure().subplots())
    assert root[0].get("fill") == "#000000"
    assert not any(element.get("style") for element in root.iter())


def test_every_colour_but_the_pale_greys_stands_out_on_a_dark_page():
    for colour in np.random.default_rng(0).random((500, 3)) ** 3:
        if np.ptp(colour) > 0.04 or colour.max() < 0.5:
            contrast = (luminance(on_dark(tuple(colour))) + 0.05) / (luminance(PAPER) + 0.05)
            assert contrast >= 3


@pytest.mark.parametrize(
    "plot",
    [
        lambda axes, x, y: axes.scatter(x, y, s=2, alpha=0.3),
        lambda axes, x, y: axes.plot(x, y, "."),
        lambda axes, x, y: axes.plot(y),
        lambda axes, x, y: axes.pcolormesh(x.reshape(250, -1)),
        lambda axes, x, y: axes.pcolormesh(x[:9].reshape(3, 3), shading="gouraud"),
        lambda axes, x, y: axes.imshow(np.resize(x, (300, 300, 3)).clip(0, 1)),
    ],
)
def test_a_hundred_thousand_points_make_a_small_drawing(axes, plot):
    plot(axes, *np.random.default_rng(0).normal(size=(2, 100_000)))
    axes.set_title("still live")
    svg = to_drawing(axes.figure).svg
    assert "<image" in svg or len(svg) > 10_000
    assert len(svg) < 400_000
    assert named("still live") in svg


def test_a_heavy_3d_scatter_is_rasterised_without_a_warning():
    figure = Figure()
    figure.add_subplot(projection="3d").scatter(*np.random.default_rng(0).random((3, 5000)))
    svg = to_drawing(figure).svg
    assert "<image" in svg
    assert len(svg) < 300_000


def test_a_failure_of_ours_gives_matplotlibs_own_picture(axes, monkeypatch):
    axes.scatter(*np.random.default_rng(0).random((2, 5000)))
    axes.figure.savefig(expected := io.BytesIO(), dpi=144, bbox_inches="tight")
    monkeypatch.setattr("generator.worker.svg.shapes.ShapeRenderer.draw_image", None)
    drawing = to_drawing(axes.figure)
    assert base64.b64encode(expected.getvalue()).decode() in drawing.svg
    assert (2 * drawing.width, 2 * drawing.height) == Image.open(expected).size
    assert matplotlib.__version__ in drawing.notice


def test_a_figure_that_matplotlib_cannot_draw_is_the_authors_error(axes):
    axes.set_title(r"$\oops{$")
    with pytest.raises(ValueError, match="oops") as raised:
        to_drawing(axes.figure)
    assert "worker" not in str(raised.traceback[-1].path)
