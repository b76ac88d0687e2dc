"""A finished figure as SVG for the pages, or as a picture file."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

import matplotlib
import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.text import Text

from generator.figures.axes import tidy_ticks
from generator.figures.legends import FRAME, add_legend, legend_entries, own_legends
from generator.figures.panels import Live, PanelRenderer, fitted, rulers
from generator.figures.style import HEIGHT, PANEL, PAPER, SETTINGS, WIDTH, using
from generator.outputs import Drawing, Panel
from generator.text import unmarked
from generator.worker.svg.drawing import to_drawing
from generator.worker.svg.fonts import accept_any_script
from generator.worker.svg.meaning import suits_dark_page
from generator.worker.svg.rendering import changed, on_card, render

NO_METADATA = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
BUDGET = 400_000  # bytes of shapes. Pixels can't follow the page's colours, so it is generous.


@contextmanager
def house_style() -> Iterator[None]:
    """Draw with our settings alone, whatever a matplotlibrc or another chapter has set."""
    accept_any_script()
    with matplotlib.style.context(["default", SETTINGS]):
        yield


def to_exhibit(drawn: Axes | Figure) -> Panel | Drawing:
    """A panel if `canvas()` made it, and otherwise the figure as its author drew it."""
    figure = drawn.figure.figure
    return to_panel(figure.axes[0]) if _is_panel(figure) else to_drawing(figure)


def to_panel(axes: Axes, live: Live | None = None) -> Panel:
    """The legend is not drawn: its entries go beside the SVG, for the page to lay out."""
    figure = axes.figure.figure
    if not _is_panel(figure):
        raise ValueError("make each panel with canvas(), and leave it at its own size")
    renderer = PanelRenderer(figure, live)
    with using(SETTINGS), ExitStack() as changes:
        _tidy(figure)
        entries = legend_entries(figure)
        for legend in own_legends(figure):
            changes.enter_context(changed(legend, visible=False))
        for ruler in rulers(axes) if len(figure.axes) == 1 else []:
            changes.enter_context(changed(ruler.axis, visible=False))
            changes.callback(axes.add_artist(ruler).remove)
        as_pixels = render(figure, renderer, BUDGET)
    markup = renderer.markup().replace("\n", "")
    if len(figure.axes) > 1:  # a panel has no margin for the labels of a twin or a colour bar
        markup = fitted(markup, renderer.extent(), (0, 0, WIDTH, HEIGHT))
    if suits_dark_page(figure, renderer.words, as_pixels):
        return Panel(markup, entries)
    # It keeps its own background on a dark page, and so must each swatch.
    on_cards = (
        replace(entry, swatch=on_card(entry.swatch, figure, *FRAME)) if entry.swatch else entry
        for entry in entries
    )
    return Panel(on_card(markup, figure, 0, 0, WIDTH, HEIGHT), tuple(on_cards))


def save_picture(drawn: Axes | Figure, path: Path) -> None:
    """A PNG, SVG or PDF that stands alone: in English, with its legend, on paper."""
    accept_any_script()
    figure = drawn.figure.figure
    is_panel = _is_panel(figure)
    if is_panel:
        _tidy(figure)
        add_legend(figure)
    for text in figure.findobj(Text):
        text.set(text=unmarked(text.get_text()), parse_math=text.get_parse_math() and not is_panel)
    for axes in figure.axes:
        for axis in axes.xaxis, axes.yaxis:  # a formatter would write its marked words again
            labels = [label.get_text() for label in axis.get_ticklabels()]
            in_english = [unmarked(label) for label in labels]
            if in_english != labels:
                axis.set_ticks(axis.get_ticklocs(), in_english)
    paper = PAPER if is_panel or not to_rgba(figure.get_facecolor())[3] else "auto"
    metadata = NO_METADATA.get(path.suffix[1:].lower())
    figure.savefig(path, dpi=180, facecolor=paper, bbox_inches="tight", metadata=metadata)


def _is_panel(figure: Figure) -> bool:
    size = [round(side) for side in figure.bbox.size]
    return figure.get_gid() == PANEL and size == [WIDTH, HEIGHT] and bool(figure.axes)


def _tidy(figure: Figure) -> None:
    for axes in figure.axes:
        axes.apply_aspect()  # it may change the limits, and so the ticks
        tidy_ticks(axes.xaxis)
        tidy_ticks(axes.yaxis)
