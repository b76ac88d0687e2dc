"""An explorer as HTML that shows its first state, and a script that holds every state."""

import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from generator.figures.ticks import distinct
from generator.outputs import ID_PREFIX, DrawnExplorer
from generator.pages.languages.language import Language
from generator.pages.templates import Templates


@dataclass(frozen=True)
class Widget:
    label: str
    options: list[str]
    start: int
    kind: str  # one of a `Control`'s kinds, or "buttons": one for each option


@dataclass(frozen=True)
class View:
    """A state has an entry for each element with a `data-layer`: its index in `pool`.

    A layer of markup has a list of indices. A state that is not ready yet is None.
    """

    widgets: list[Widget]
    figure: Markup
    readouts: Sequence[tuple[int, str, str]]  # layer, label, value at the start
    pool: list[str]  # text, path data, or Markup
    states: Sequence[Sequence[int | list[int]] | None]


def panel_view(explorer: DrawnExplorer, figure: Markup) -> View:
    """An experiment's explorer. `figure` is the HTML of its panels."""
    widgets = [
        Widget(control.label, distinct(control.options), control.start, control.kind)
        for control in explorer.controls
    ]
    return View(widgets, figure, explorer.readouts, explorer.pool, explorer.states)


def explorer_body(view: View, key: str, address: str, templates: Templates) -> str:
    """`key` is unique in the report, and `address` leads from the page to the script."""
    return str(templates.macros("explorers.html").explorer(view, key, address))


def explorer_script(view: View, key: str, language: Language) -> bytes:
    """A script, not JSON, since a page that is opened from disk may fetch nothing else."""
    id_prefix = f"s{zlib.crc32(key.encode()):x}."
    data = {
        "options": [[*map(language.translate, widget.options)] for widget in view.widgets],
        "pool": [
            str(language.translate_html(content)).replace(ID_PREFIX, id_prefix)
            if isinstance(content, Markup)
            else language.translate(content)
            for content in view.pool
        ],
        "states": view.states,
    }
    compact = json.dumps(data, separators=(",", ":"))
    return f"(window.explorers ??= {{}})[{json.dumps(key)}] = {compact};".encode()
