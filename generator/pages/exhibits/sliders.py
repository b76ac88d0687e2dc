"""A script's figure under every setting of its sliders, as an explorer."""

import itertools
from collections.abc import Sequence

from markupsafe import Markup

from generator.errors import ReportError, suggest
from generator.figures.ticks import distinct
from generator.outputs import Constant, Drawing, Sliders, Variation
from generator.outputs.numbers import untyped
from generator.pages.exhibits.explorers import View, Widget
from generator.pages.templates import Templates
from generator.text import cited, named


def slider_view(sliders: Sliders, name: str, alt: str, templates: Templates) -> View:
    """The figure of that name. The view opens on the script's own values."""
    variations, readouts = sliders.variations, sliders.readouts
    widgets = [_widget(key, values, sliders.start[key]) for key, values in sliders.options.items()]
    positions = list(itertools.product(*(range(len(widget.options)) for widget in widgets)))
    opening = variations[positions.index(tuple(widget.start for widget in widgets))]
    if opening is None or name not in opening.drawings:
        advice = suggest(name, opening.drawings if opening else [])
        raise ReportError(f"With its own settings, the script draws no figure '{name}'. {advice}")
    ready = [variation for variation in variations if variation]
    for readout in readouts:
        if not any(readout in variation.values for variation in ready):
            problem = f"The readout '{readout}' is not a number or short text of the script's."
            raise ReportError(f"{problem} {suggest(readout, opening.values)}")

    macros = templates.macros("drawings.html")
    frame = _frame([each.drawings[name] for each in ready if name in each.drawings])
    pool: dict[tuple[type, str], int] = {}

    def stored(content: str) -> int:
        return pool.setdefault((type(content), content), len(pool))

    def state(variation: Variation) -> list[int | list[int]]:
        drawing = variation.drawings.get(name)
        lines = (drawing.svg if drawing else macros.not_drawn(frame)).split("\n")
        values = (_shown(variation.values.get(readout)) for readout in readouts)
        return [[stored(Markup(line)) for line in lines], *map(stored, values)]

    states = [state(variation) if variation else None for variation in variations]
    return View(
        widgets,
        macros.framed(frame, opening.drawings[name].svg, alt, layer=0),
        [(i, named(r), _shown(opening.values.get(r))) for i, r in enumerate(readouts, start=1)],
        [content for _, content in pool],
        states,
    )


def _widget(constant: str, values: Sequence[Constant], start: Constant) -> Widget:
    options = [named(str(v)) if isinstance(v, str | bool) else v for v in values]
    kind = "buttons" if any(isinstance(option, str) for option in options) else "slider"
    # True equals 1, and a list may hold both.
    position = [(isinstance(v, bool), v) for v in values].index((isinstance(start, bool), start))
    return Widget(named(constant), distinct(options), position, kind)


def _shown(value: Constant | None) -> str:
    if value is None:
        return "—"
    value = untyped(value)
    return named(str(value)) if isinstance(value, str | bool) else cited(value)


def _frame(drawings: list[Drawing]) -> Drawing:
    """The box that holds them all, so that the plot stays still while its labels change."""
    left, top = min(each.left for each in drawings), min(each.top for each in drawings)
    right = max(each.left + each.width for each in drawings)
    bottom = max(each.top + each.height for each in drawings)
    return Drawing("", round(right - left, 1), round(bottom - top, 1), left, top)
