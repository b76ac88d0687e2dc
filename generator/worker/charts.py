"""Having Plotly and Altair hand over their charts as data, and open no browser."""

from __future__ import annotations

import pkgutil
import sys
from typing import Any

from generator.worker.display import Display
from generator.worker.tracking.imports import after_import

PLOTLY = "application/vnd.plotly.v1+json"


def watch_charts(display: Display) -> None:
    after_import("plotly.io._renderers", lambda module: _watch_plotly(module, display))
    after_import("altair", lambda module: _watch_altair(module, display))
    after_import("webbrowser", lambda module: setattr(module, "open", lambda *_, **__: False))


def chart_assets(mime_types: set[str]) -> dict[str, bytes]:
    """A Plotly chart needs the script of the version that made it."""
    if PLOTLY not in mime_types or "plotly" not in sys.modules:
        return {}
    return {"plotly.min.js": pkgutil.get_data("plotly", "package_data/plotly.min.js") or b""}


def _watch_plotly(module: Any, display: Display) -> None:
    def show(fig: Any, renderer: Any = None, validate: bool = True, **options: Any) -> None:
        chart = module.validate_coerce_fig_to_dict(fig, validate)
        display.publish(module.PlotlyRenderer(options.get("config")).to_mimebundle(chart))

    module.show = vars(sys.modules["plotly.io"])["show"] = show
    for name in list(module.renderers):  # whichever the code goes on to choose
        module.renderers[name] = module.PlotlyRenderer()
    module.renderers.default = "plotly_mimetype"
    module.renderers.render_on_display = True


def _watch_altair(altair: Any, display: Display) -> None:
    def bundle(chart: Any, *_: object, **__: object) -> Any:
        with altair.renderers.enable("mimetype"):
            return altair.renderers.get()(chart.to_dict())

    def show(chart: Any, *_: object, **__: object) -> None:
        display.publish(*bundle(chart))

    charts = altair.TopLevelMixin
    charts._repr_mimebundle_ = bundle
    charts.show = charts.display = charts.serve = show
