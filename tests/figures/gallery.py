"""Varied figures, drawn both ways in whichever Python runs this: `python gallery.py FOLDER`.

It writes NAME.svg through fitbook's renderer and NAME.png through Matplotlib's.
"""

import datetime
import sys
from pathlib import Path

import matplotlib.style
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from generator.outputs import ID_PREFIX
from generator.text import unmarked
from generator.worker.svg.drawing import to_drawing

X = np.linspace(0, 6, 40)
FIELD = np.sin(X) * np.cos(X[:, None])
NOISE = np.random.default_rng(0).normal(size=(3, 6000))
MARGINS = {"figure.subplot.left": 0.2, "figure.subplot.bottom": 0.2, "figure.subplot.top": 0.8}
U, V, W = NOISE[:, :60]


def lines(axes):
    axes.plot(X, np.sin(X), "k--", label="dashed")
    axes.plot(X, np.where(X % 2 < 1.5, np.cos(X), np.nan), "o-", label="with gaps")
    axes.step(X, X / 6, lw=4)
    axes.fill_between(X, -1, np.sin(X) / 2, alpha=0.3)
    axes.legend(title="two\nlines", shadow=True)


def maths(axes):
    axes.loglog(X + 1, np.exp(X))
    axes.set_title(r"loss $\frac{1}{N}\sum_i \sqrt{\hat{y}_i^2}$ at $\eta=10^{-3}$", size=20)
    axes.set_ylabel(r"$\|w\|_2$")
    axes.annotate("here", (3, 10), (1.2, 100), arrowprops={"arrowstyle": "->"}, rotation=20)


def scatters(axes):
    axes.figure.colorbar(axes.scatter(U, V, c=W, s=150, cmap="magma", edgecolors="k"))
    axes.scatter(V, W + 4, s=200 * abs(U), marker="^", alpha=0.5)
    axes.scatter(W, U - 4, c=np.where(V > 0, "r", "b"), marker="x")


def bars(axes):
    axes.bar(["a", "b"], [3, 2], yerr=0.3, capsize=5, hatch="//", color="w", edgecolor="k")
    axes.bar_label(axes.bar(["c", "d"], [1, 4], color=["navy", "gold"]))
    axes.fill_between([0, 3], 4.5, 5.5, hatch="x", facecolor="none", edgecolor="g")


def image(axes):
    axes.figure.colorbar(axes.imshow(FIELD[:5, :20:4], cmap="Blues"), extend="both")
    axes.text(1, 1, "0.5", color="w")


def contours(axes):
    axes.contourf(X, X, FIELD, cmap="RdBu")
    axes.clabel(axes.contour(X, X, FIELD, 3, colors="k"))


def meshes(axes):
    axes.pcolormesh(FIELD[::8, ::8], shading="gouraud")
    axes.inset_axes([0.5, 0.5, 0.4, 0.4]).pcolormesh(FIELD[::8, ::8], cmap="gray")


def statistics(axes):
    axes.boxplot([U, V], notch=True, patch_artist=True)
    axes.violinplot([W], [3])
    axes.twinx().hist(U + 7, histtype="step", color="r")


def dates(axes):
    axes.plot([datetime.date(2024, month, 1) for month in range(1, 9)], 1e7 * U[:8], "s:")
    axes.figure.autofmt_xdate()
    axes.grid()


def pie(axes):
    axes.pie([3, 2, 1], labels=list("abc"), autopct="%.0f%%", explode=[0.1, 0, 0])


def arrows(axes):
    axes.quiver(U, V, V, W)
    axes.streamplot(X + 3, X - 3, FIELD, FIELD.T, density=0.4)


def crowd(axes):
    axes.scatter(*NOISE[:2], c=NOISE[2], s=9)
    axes.hexbin(NOISE[0] + 9, NOISE[1], gridsize=9, cmap="Greens")


def polar(axes):
    axes.set_visible(False)
    axes.figure.add_subplot(projection="polar").fill(X, 1 + np.sin(3 * X), "m")


def solid(axes):
    axes.set_visible(False)
    axes = axes.figure.add_subplot(projection="3d")
    axes.plot_surface(*np.meshgrid(X, X), FIELD, cmap="viridis")
    axes.scatter(U + 3, V + 3, W + 3)


def table(axes):
    axes.table([["1", "2"]], colLabels=["a", "b"], cellColours=[["pink", "w"]], loc="center")
    axes.figure.suptitle("bold", weight="bold", family="serif")


PLAIN = [lines, maths, scatters, bars, image, contours, meshes, statistics, dates, pie, arrows]
PLAIN += [crowd, polar, solid, table]
GALLERY = {plot.__name__: (plot, {}) for plot in PLAIN} | {
    "ggplot": (lines, "ggplot"),
    "black": (scatters, "dark_background"),
    "sketch": (lines, {"path.sketch": (1, 100, 2), "figure.constrained_layout.use": True}),
}


def write(name, folder):
    plot, style = GALLERY[name]
    with matplotlib.style.context(["default", MARGINS, style]):
        figure = FigureCanvasAgg(Figure(figsize=(5, 4))).figure
        plot(figure.subplots())
        drawing = to_drawing(figure)
        assert not drawing.notice, drawing.notice
        figure.savefig(folder / f"{name}.png", dpi=144)
    (folder / f"{name}.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 360 288" font-family="DejaVu Sans" '
        'stroke-linejoin="round" style="--dark: ;"><style>text { white-space: pre; }</style>'
        f'<rect width="360" height="288" fill="{to_hex(figure.get_facecolor())}"/>'
        f"{unmarked(drawing.svg).replace(ID_PREFIX, 'p')}</svg>",
        "utf-8",
    )


if __name__ == "__main__":
    for name in GALLERY:
        write(name, Path(sys.argv[1]))
