"""A dark page never changes what a figure says."""

import itertools
import re

import matplotlib.style
import numpy as np
import pytest
from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle

from generator.exhibits import Control, Explorer, State
from generator.figures.explorer import draw_explorer
from generator.figures.export import to_panel
from generator.figures.style import DATA, FIT, canvas
from generator.worker.svg.drawing import to_drawing

X = np.arange(4.0)
NAMES = ["k", "w", "b", "g", "r", "navy", "darkblue", "purple", "maroon", "gold", "wheat", "0.3"]
NAMES += ["0.6", "0.9", "lightyellow", "skyblue", "C0", "C1", "C2", "C5", "C7"]


def lines(axes, colours):
    for k, colour in enumerate(colours):
        axes.plot(X + k, color=colour, label=str(k))
    return axes


def bars(axes, colours):
    axes.bar(range(len(colours)), 1, color=colours)


def dots(axes, colours):
    axes.scatter(range(len(colours)), range(len(colours)), c=colours)


def discs(axes, colours):
    for k, colour in enumerate(colours):
        axes.figure.add_artist(Circle((k / 9, 0.5), 0.03, color=colour))


def keys(axes, colours):
    axes.legend([Line2D([], [], color=colour) for colour in colours], map(str, range(len(colours))))


def svg_of(plot, *arguments):
    axes = Figure().subplots()
    plot(axes, *arguments)
    drawing = to_drawing(axes.figure)
    assert not drawing.notice
    return drawing.svg


def keeps_background(svg):
    return svg.startswith("<rect") and "var(" not in svg


def dark_form(svg, colour):
    """What a dark page shows for it. There must be one answer."""
    light = to_hex(colour)
    marks = re.findall(rf'<[^<]* (?:fill|stroke)="{light}"[^<]*', svg)
    found = (re.search(rf"--light,{light}\) var\(--dark,(#\w+)", mark) for mark in marks)
    [dark] = {each[1] if each else light for each in found}
    return dark


def oklab(colour):
    """Another measure of colour than fitbook's own. Black is 1 from white."""
    to_cones = [[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.63]]
    to_lab = [[0.2105, 0.7936, -0.0041], [1.978, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]]
    return to_lab @ np.cbrt(to_cones @ np.array(to_rgb(colour)) ** 2.2)


@pytest.mark.slow
def test_colours_stay_apart_and_scales_keep_their_order():
    rng, adapted = np.random.default_rng(0), 0
    for trial in range(300):
        count, is_scale = rng.integers(2, 6), trial % 3 == 0
        if is_scale:
            ends = (0, 1) if trial % 2 else sorted(rng.random(2))
            scale = rng.choice(["magma", "gray", "Blues", "viridis", "hot", "copper", "bone_r"])
            colours = [*map(to_hex, colormaps[scale](np.linspace(*ends, count + 1)))]
        elif trial % 3 == 1:
            colours = [*map(to_hex, rng.choice(NAMES, count, replace=False))]
        else:
            colours = [*map(to_hex, rng.random((count, 3)) ** 2)]
        svg = svg_of(rng.choice([lines, bars, dots, discs, keys]), colours)
        if keeps_background(svg):
            continue
        adapted += 1
        looks = [(oklab(colour), oklab(dark_form(svg, colour))) for colour in colours]
        for (a, dark_a), (b, dark_b) in itertools.combinations(looks, 2):
            before, after = np.linalg.norm(a - b), np.linalg.norm(dark_a - dark_b)
            assert after >= min(before / 3 - 0.01, 0.08), colours
            are_greys = np.abs([a[1:], b[1:]]).max() < 0.005
            if (is_scale or are_greys) and abs(a[0] - b[0]) > 0.05:
                assert (a[0] - b[0]) * (dark_a[0] - dark_b[0]) > 0, colours
    assert adapted > 60


def magma_lines(axes):
    lines(axes, [colormaps["magma"](k / 4) for k in range(5)])
    axes.figure.colorbar(ScalarMappable(cmap="magma"), ax=axes)


def legend_beside_an_image(axes):
    axes.imshow([[0, 1]])
    lines(axes, "k").legend(loc="upper left", bbox_to_anchor=(1, 1))


def two_plots(axes):
    lines(axes, ["navy"])
    lines(axes.inset_axes([0.5, 0.5, 0.4, 0.4]), ["#66669a"])


IN_DOUBT = {
    "a colour bar": magma_lines,
    "a legend beside an image": legend_beside_an_image,
    "a grey heatmap": lambda axes: axes.pcolormesh([[0, 1]], cmap="gray"),
    "black and white stones": lambda axes: axes.scatter([0, 1], [0, 1], c=["k", "w"], ec="k"),
    "black and white edges": lambda axes: axes.scatter([0, 1], [0, 1], c="r", ec=["k", "w"]),
    "black and grey notes": lambda axes: [axes.text(0, 0, "a", c=c) for c in ("k", "0.6")],
    "greys made of opacity": lambda axes: bars(axes, [(0, 0, 0, a) for a in (0.2, 0.6, 1)]),
    "blues that become alike": two_plots,
    "black on a pale fill": lambda axes: lines(axes, "k").axhspan(0, 3, color="wheat"),
    "black pixels": lambda axes: axes.plot(X, "k", rasterized=True),
    "a coloured plotting area": lambda axes: axes.set_facecolor("ivory"),
    "a title": lambda axes: lines(axes, "kr").set_title("Black: dead"),
    "a tick": lambda axes: lines(axes, "b").set_xticks([1], ["darker is later"]),
    "a shade's name": lambda axes: lines(axes, ["navy"]).set_xlabel("navy = 2020"),
    "Chinese": lambda axes: lines(axes, "k").set_ylabel("黑線是真值"),
}
PLAIN = {
    "the colour cycle": lambda axes: lines(axes, [f"C{k}" for k in range(10)]).legend(),
    "a black guide": lambda axes: lines(axes, ["k", "C0", "C1"]).grid(),
    "letters": lambda axes: lines(axes, "rgb").set_title("blue is the test set, 深度學習"),
    "a histogram": lambda axes: axes.hist(X, edgecolor="k"),
    "a box plot": lambda axes: axes.boxplot([*X, 30]),
    "a band": lambda axes: lines(axes, ["C0"]).fill_between(X, X, alpha=0.2),
    "a pie": lambda axes: axes.pie(X + 1, autopct="%d"),
    "many points": lambda axes: axes.scatter(*np.random.default_rng(0).random((2, 9000))),
}


@pytest.mark.parametrize("case", [*IN_DOUBT, *PLAIN])
def test_only_a_figure_in_doubt_keeps_its_background(case):
    with matplotlib.style.context("default"):
        assert keeps_background(svg_of((IN_DOUBT | PLAIN)[case])) == (case in IN_DOUBT)


def test_a_panels_legend_and_moving_parts_keep_their_colours_with_it():
    axes = canvas()
    axes.plot(X, label="data", **DATA)
    axes.plot([], [], gid="curve", **FIT)
    assert not keeps_background(to_panel(axes).svg)
    axes.imshow([[0, 1]], cmap="gray")
    state = State({"curve": (X, X)}, {})
    [panel] = draw_explorer(Explorer([Control("n", [1])], [axes], lambda _: state)).panels
    assert keeps_background(panel.svg)
    assert keeps_background(panel.legend[0].swatch)
