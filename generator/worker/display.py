"""Turning a displayed value into a MIME bundle, with IPython or without."""

from __future__ import annotations

import pprint
import sys
from contextlib import suppress
from itertools import islice
from typing import Any

from generator.outputs.scalars import library_of
from generator.worker.inspecting import is_frame
from generator.worker.plots import Plots
from generator.worker.recorder import READY, Recorder
from generator.worker.tables import to_table
from generator.worker.task import Task

# The methods by which a value offers each form of itself, as IPython defines them.
REPR_METHODS = {
    "_repr_html_": "text/html",
    "_repr_markdown_": "text/markdown",
    "_repr_latex_": "text/latex",
    "_repr_svg_": "image/svg+xml",
    "_repr_png_": "image/png",
    "_repr_jpeg_": "image/jpeg",
    "_repr_pdf_": "application/pdf",
    "_repr_json_": "application/json",
    "_repr_javascript_": "application/javascript",
}
PLOTTING_LIBRARIES = ("matplotlib", "mpl_toolkits", "seaborn")
LINE_WIDTH, MAX_ITEMS = 79, 1000  # as in Jupyter


class Display:
    def __init__(self, recorder: Recorder, task: Task) -> None:
        self.recorder, self._offers_whole_tables = recorder, task.offers_whole_tables
        self.publisher: Any = recorder  # a shell takes its place, so that %%capture hears too
        self.plots = Plots(recorder, task, self.publish)

    def publish(self, data: dict[str, Any], metadata: dict[str, Any] | None = None) -> None:
        if data:
            self.publisher.publish(data, metadata or {})

    def own_bundle(self, value: Any) -> dict[str, Any] | None:
        """For a frame or a figure, which are shown in the house style."""
        if is_frame(value):
            return {READY: to_table(value, self._offers_whole_tables, is_displayed=True)}
        if _is_instance(value, "matplotlib.figure", "Figure"):
            drawing = self.plots.take(value)
            return {READY: drawing} if drawing else {}
        return None


def mime_bundle(value: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """Every form that the value offers, and their metadata. It may show itself instead."""
    if hasattr(type(value), "_ipython_display_"):
        with suppress(ImportError, NotImplementedError):  # it may need IPython for that
            value._ipython_display_()
            return {}, {}
    data, metadata = _offered(value, "_repr_mimebundle_", include=None, exclude=None)
    data, metadata = dict(data or {}), dict(metadata or {})
    for method, mime_type in REPR_METHODS.items():
        if mime_type not in data:
            form, details = _offered(value, method)
            if form is not None:
                data[mime_type] = form
            if details:
                metadata[mime_type] = details
    if "text/plain" not in data:
        data["text/plain"] = _as_text(value)
    return data, metadata


def is_leftover(value: Any, bundle: dict[str, Any]) -> bool:
    """Whether a cell's last value is only what a plotting call handed back."""
    return bundle.keys() == {"text/plain"} and _holds_artists(value)


def _as_text(value: Any) -> str:
    kind: Any = type(value)
    if kind not in (dict, list, tuple, set):
        return repr(value)
    first = kind(islice(value.items() if kind is dict else value, MAX_ITEMS))
    text = pprint.pformat(first, width=LINE_WIDTH, sort_dicts=False)
    return text if len(value) <= MAX_ITEMS else f"{text[:-1]},\n ...{text[-1]}"


def _offered(value: Any, name: str, **options: Any) -> tuple[Any, Any]:
    """The form and the metadata that a method gives. As in Jupyter, a broken one stops nothing."""
    try:
        is_real = not isinstance(value, type) and hasattr(type(value), name)
        form = getattr(value, name)(**options) if is_real and hasattr(value, name) else None
    except NotImplementedError:
        form = None
    except Exception as error:
        print(f"{type(error).__name__}: {error}", file=sys.stderr)
        form = None
    return (form[0], form[1]) if isinstance(form, tuple) else (form, None)


def _holds_artists(value: Any, depth: int = 0) -> bool:
    """Such as the list of lines from `plot`, or the counts and bars from `hist`."""
    kind: Any = type(value)
    # A colour bar or a seaborn grid is no artist, but it has only its address to show.
    if library_of(kind) in PLOTTING_LIBRARIES and kind.__repr__ is object.__repr__:
        return True
    if _is_instance(value, "numpy", "ndarray") and value.dtype == object:
        value = list(value.flat[:1])
    elif kind is dict:
        value = list(islice(value.values(), 5))
    if isinstance(value, (list, tuple)) and depth < 3:
        return any(_holds_artists(item, depth + 1) for item in value[:5])
    return _is_instance(value, "matplotlib.artist", "Artist")


def _is_instance(value: Any, module: str, name: str) -> bool:
    """Without importing a library that the code has not."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))
