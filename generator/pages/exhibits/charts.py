"""Drawing Vega, Vega-Lite and Mermaid as SVG, and finding Plotly's script, all without the web."""

import atexit
import functools
import gc
import importlib
import json
import re
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from generator.outputs.bundles import as_on_screen
from generator.text import say

# A chart whose author chose its ink or its paper stays as it is on a dark page.
OWN_COLOURS = re.compile(
    r'(?i)"(black|#0{3}|#0{6}|rgba?\(0, ?0, ?0(, ?1)?\))"|"(paper_bgcolor|plot_bgcolor|background)"'
    r'|"type": "table"|"font": \{[^}]*"color"'
)
MERMAID_COLOURS = re.compile(r"\b(fill|theme\w*)['\"]?\s*:|\brect rgb")
MERMAID_DARK = '\n%%{init: {"theme": "dark"}}%%'
INK, MUTED, GRID = "#e4e3df", "#a3a9b5", "#32353d"  # of a dark page
VEGA_DARK = {
    "background": "transparent",
    "view": {"stroke": GRID},
    "axis": {"domainColor": MUTED, "tickColor": MUTED, "gridColor": GRID},
    "style": {"guide-label": {"fill": INK}, "guide-title": {"fill": INK}},
    "title": {"color": INK, "subtitleColor": MUTED},
    "text": {"color": INK},
    "rule": {"color": INK},
}
MAP_TRACE = re.compile(r"choropleth|(scatter|density)(geo|map)")


class CannotShow(Exception):
    """Its one argument tells the reader and the author what is missing, marked by `say`."""


class Chart(NamedTuple):
    light: str  # an SVG file
    dark: str = ""


def vega_chart(chart: dict[str, Any], is_lite: bool) -> Chart:
    # A notebook may be a stranger's, and Vega would fetch any address or read any file.
    for key, value in _entries(chart, skipping={"datasets", "values"}):
        if key == "url" or (key in ("mark", "type") and value == "image"):
            raise CannotShow(
                say(
                    "This chart is left out, as it loads a file or an address. "
                    "Give it the data itself, as a data frame."
                )
            )
    return _vega_chart(json.dumps(chart), is_lite)


@functools.lru_cache(256)  # each language shows the same charts
def _vega_chart(text: str, is_lite: bool) -> Chart:
    library = _library("vl_convert")
    try:
        if not is_lite:
            return Chart(library.vega_to_svg(text, allowed_base_urls=[]))
        draw = functools.partial(library.vegalite_to_svg, allowed_base_urls=[])
        return Chart(draw(text), "" if OWN_COLOURS.search(text) else draw(text, config=VEGA_DARK))
    except ValueError as error:
        raise _failure(str(error).removeprefix("Vega-Lite to SVG conversion failed:")) from error


@functools.lru_cache(256)
def mermaid_chart(source: str) -> Chart:
    library = _library("mmdr")
    # At exit, a library of mmdr's reports as leaks any objects that the collector has frozen.
    atexit.unregister(gc.freeze)
    atexit.register(gc.unfreeze)

    def draw(text: str) -> str:
        """Mermaid fills whatever it is put in, but a picture needs a width of its own."""
        svg: str = library.render(text.replace("$$", "$")).svg()  # it would leave a formula blank
        box = re.search(r'viewBox="\S+ \S+ (\S+) ', svg)
        svg = svg.replace('width="100%"', f'width="{box[1]}"', 1) if box else svg
        return re.sub(r"background-color: ?white", "", svg, count=1)

    try:
        has_own_colours = MERMAID_COLOURS.search(source)
        return Chart(draw(source), "" if has_own_colours else draw(source + MERMAID_DARK))
    except (ValueError, RuntimeError) as error:
        raise _failure(str(error)) from error


@functools.cache
def installed_plotly() -> bytes:
    """Its script, found without the time that importing Plotly takes."""
    package = find_spec("plotly")
    if package is None or package.origin is None:
        raise _lacks_extra()
    return Path(package.origin).with_name("package_data").joinpath("plotly.min.js").read_bytes()


def plotly_keeps_colours(chart: dict[str, Any]) -> bool:
    """Its template's colours don't count, since a dark page changes those."""
    layout = {key: value for key, value in _layout(chart).items() if key != "template"}
    return OWN_COLOURS.search(json.dumps([chart.get("data"), layout])) is not None


def plotly_needs_web(chart: dict[str, Any]) -> bool:
    """Whether it has a map, whose outlines or tiles are on the web, or a picture from there."""
    shown = [chart.get("data"), _layout(chart).get("images")]
    return any(
        MAP_TRACE.match(value) if key == "type" else not value.startswith("data:")
        for key, value in _entries(shown, skipping={"customdata", "geojson", "meta"})
        if key in ("type", "source") and isinstance(value, str)
    )


def _layout(chart: dict[str, Any]) -> dict[str, Any]:
    return layout if isinstance(layout := chart.get("layout"), dict) else {}


def _entries(value: Any, skipping: set[str]) -> Iterator[tuple[str, Any]]:
    """Every key in some JSON, at any depth, with its value."""
    if isinstance(value, dict):
        for key in value.keys() - skipping:
            yield key, value[key]
            yield from _entries(value[key], skipping)
    elif isinstance(value, list):
        for item in value:
            if isinstance(item, dict | list):
                yield from _entries(item, skipping)


def _library(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        raise _lacks_extra() from None


def _lacks_extra() -> CannotShow:
    return CannotShow(say("To draw this chart, install fitbook again with its extra {}.", "charts"))


def _failure(problem: str) -> CannotShow:
    cause = as_on_screen(problem).strip().partition("\n")[0][:200]
    return CannotShow(say("This chart can't be drawn: {}", cause))
