"""Plotly's charts as pictures, which only a browser can draw."""

import json
import re
from collections.abc import Callable, Mapping

from generator.errors import ReportError
from generator.execution.session import Session
from generator.pages.layout.inlining import self_contained
from generator.pages.markup.nodes import Element
from generator.pages.templates import Templates
from generator.pipeline.formats.browser import find_browser
from generator.pipeline.formats.printer import Printer


class Charts:
    def __init__(
        self,
        boxes: list[Element],
        site: Mapping[str, bytes],
        templates: Templates,
        session: Session,
        reuse: Callable[..., bytes],
    ) -> None:
        """One browser draws them all."""
        self._charts = [*dict.fromkeys(box.attributes["data-chart"] for box in boxes)]
        self._site, self._templates, self._session = site, templates, session
        self._drawn: dict[str, tuple[str, float]] = {}  # by the chart's index
        self.failure = ""
        try:
            if self._charts:
                self._drawn = json.loads(reuse(("Plotly pictures", *self._charts), self._draw))
        except ReportError as error:
            self.failure = error.message

    def picture(self, box: Element) -> tuple[str, float] | None:
        """Its data: address, and its width in pixels."""
        return self._drawn.get(str(self._charts.index(box.attributes["data-chart"])))

    def _draw(self) -> bytes:
        if find_browser() is None:
            raise ReportError("To draw Plotly's charts, install Chrome, Edge or Chromium.")
        scripts = [name for name in self._site if re.fullmatch(r"static/plotly-\w+\.js", name)]
        page = self._templates.render("word/charts.html", charts=self._charts, scripts=scripts)
        page = self_contained(page, "charts.html", self._site)
        pictures = self._session.resource(Printer).evaluate(page, "window.pictures")
        if pictures is None:
            raise ReportError("The browser did not draw Plotly's charts in time.")
        return json.dumps(pictures).encode()
