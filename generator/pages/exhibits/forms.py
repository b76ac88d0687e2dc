"""The forms in which a displayed value can be shown, from the richest to the plainest.

A medium, such as the page, has a renderer for each form that it can show, and takes the first.
"""

import json
import re
from collections.abc import Callable, Collection, Iterator
from typing import Any

from generator.outputs import Bundle
from generator.outputs.bundles import picture_in

FIGURES = {"plotly", "vega", "mermaid", "picture"}  # the forms that are numbered as figures

VEGA = re.compile(r"application/vnd\.vega(lite)?\.v\d+[+.]json")
# On Colab, and by Altair's default, a notebook saves a chart only as a call in a script.
PLOTLY_CALL = re.compile(r"""Plotly\.(?:newPlot|plot)\(\s*["'][\w-]+["'],\s*(?=\[)""")
PLOTLY_FRAMES = re.compile(r"""Plotly\.addFrames\(\s*["'][\w-]+["'],\s*""")
ALTAIR_CALL = re.compile(r'vegaEmbed\(outputDiv, spec(?s:.*?)\}\)\((?=\{")')
COMMA = re.compile(r"\s*,\s*")

# This HTML only dresses up the text: a scikit-learn estimator, Rich's output and an R vector.
DRESSED_TEXT = re.compile(
    r'class="sk-text-repr-fallback"|\A<pre style="white-space:pre;|class=(list|dl)-inline>'
)
# What works only in a document of its own. A data frame's style sheet and Colab's buttons can go.
NEEDS_FRAME = re.compile(
    r"<(script|style|link|svg|iframe|canvas|object|embed|input|select|button|math)\b", re.IGNORECASE
)
DATA_FRAME = re.compile(r'<table [^>]*(class="dataframe"|id="T_)')
WIDGET = "application/vnd.jupyter.widget-view+json"
PROGRESS_BAR = re.compile(r"\b0%\|.*\||\b0\w* \[00:00")


def forms_of(bundle: Bundle, wanted: Collection[str]) -> Iterator[tuple[str, Any]]:
    """The name and content of each wanted form that the bundle has, best first."""
    if "text/plain" in bundle.data and DRESSED_TEXT.search(_html(bundle)):
        bundle = Bundle({"text/plain": bundle.data["text/plain"]})
    for name, read in FORMS.items():
        if name in wanted and (content := read(bundle)) is not None:
            yield name, content


def is_blank(bundle: Bundle) -> bool:
    """Whether it only loads Plotly, or is a progress bar, of which only the start is kept."""
    html = _html(bundle)
    loads_plotly = "PlotlyConfig" in html[:2000] and "plotly-graph-div" not in html
    is_progress = WIDGET in bundle.data and PROGRESS_BAR.search(bundle.text)
    return bool(is_progress or (loads_plotly and not _plotly(bundle)))


def _plotly(bundle: Bundle) -> dict[str, Any] | None:
    if isinstance(chart := bundle.data.get("application/vnd.plotly.v1+json"), dict):
        return chart
    html = _html(bundle)
    calls = list(PLOTLY_CALL.finditer(html)) if "Plotly." in html else []
    if len(calls) != 1:
        return None
    chart = dict(zip(("data", "layout", "config"), _arguments(html, calls[0].end()), strict=False))
    if frames := PLOTLY_FRAMES.search(html):
        chart["frames"] = next(_arguments(html, frames.end()), [])
    return chart or None


def _vega(bundle: Bundle) -> tuple[dict[str, Any], bool] | None:
    """The chart, and whether it is in Vega-Lite."""
    for kind, chart in bundle.data.items():
        if (found := VEGA.fullmatch(kind)) and isinstance(chart, dict):
            return chart, bool(found[1])
    if call := ALTAIR_CALL.search(_html(bundle)):
        for chart in _arguments(call.string, call.end()):
            return chart, "/vega/" not in str(chart.get("$schema"))
    return None


def _arguments(script: str, start: int) -> Iterator[Any]:
    """A call's arguments, for as long as they are JSON."""
    decoder = json.JSONDecoder(parse_constant=lambda _: None)
    while True:
        try:
            value, end = decoder.raw_decode(script, start)
        except ValueError:
            return
        yield value
        if not (comma := COMMA.match(script, end)):
            return
        start = comma.end()


def _html(bundle: Bundle) -> str:
    return str(bundle.data.get("text/html", ""))


def _framed_html(bundle: Bundle) -> str | None:
    html = _html(bundle)
    is_plain_table = DATA_FRAME.search(html) and ("<script" not in html or "colab-df" in html)
    return html if NEEDS_FRAME.search(html) and not is_plain_table else None


def _recording(bundle: Bundle) -> tuple[str, bytes] | None:
    return next((f for f in bundle.data.items() if f[0].startswith(("audio/", "video/"))), None)


def _of_type(*kinds: str) -> Callable[[Bundle], Any]:
    return lambda bundle: next((bundle.data[kind] for kind in kinds if kind in bundle.data), None)


FORMS: dict[str, Callable[[Bundle], Any]] = {
    "plotly": _plotly,
    "vega": _vega,
    "mermaid": _of_type("text/vnd.mermaid"),
    "picture": lambda bundle: None if "text/latex" in bundle.data else picture_in(bundle),
    "recording": _recording,
    "frame": _framed_html,
    "html": lambda bundle: _html(bundle) or None,
    "markdown": _of_type("text/markdown", "text/latex"),
    "json": _of_type("application/json", "application/geo+json"),
    "pdf": _of_type("application/pdf"),
    "widget": lambda bundle: bundle.text if WIDGET in bundle.data else None,
    "text": lambda bundle: bundle,
}
