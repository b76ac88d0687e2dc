"""What a cell printed or displayed, as HTML. Whatever can't be shown leaves a notice."""

import hashlib
import json
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from markupsafe import Markup

from generator.outputs import Bundle, Picture, Text
from generator.pages.article.attachments import Attachments
from generator.pages.exhibits import charts, embeds
from generator.pages.exhibits.ansi import coloured_lines
from generator.pages.exhibits.charts import CannotShow, Chart
from generator.pages.exhibits.forms import FIGURES, FORMS, forms_of
from generator.pages.exhibits.listings import highlighted
from generator.pages.exhibits.rendering import ExhibitRenderer, with_formulas
from generator.pages.layout.inlining import data_address
from generator.pages.markup import render_markdown
from generator.pages.markup.sanitise import sanitise
from generator.pages.templates import Templates
from generator.text import say

MAX_UNFOLDED_LINES = 150
HEAD_LINES, TAIL_LINES = 30, 15  # what shows of longer output: training ends with its best line
TEXT_TYPES = re.compile(r"text/plain|application/vnd\.google\.colaboratory\..*")


class Displays:
    """The page's renderers, one for each of the forms in forms.py."""

    def __init__(
        self,
        templates: Templates,
        exhibit_renderer: ExhibitRenderer,
        attachments: Attachments,
        plotly: bytes | None,
    ) -> None:
        self._templates, self._macros = templates, templates.macros("displays.html")
        self._exhibit_renderer = exhibit_renderer
        self._attachments, self._plotly_script = attachments, plotly
        self._loaded: set[str] = set()  # the scripts that the page has so far
        self._libraries: list[str] = []  # scripts that earlier outputs loaded for later ones
        self._notices: list[str] = []
        self._name = self._alt = ""  # of the output that is being shown
        self._renderers: dict[str, Callable[[Any], str]] = {
            "plotly": self._plotly,
            "vega": lambda content: self._chart(charts.vega_chart(*content)),
            "mermaid": self._mermaid,
            "picture": self._picture,
            "recording": self._recording,
            "frame": self._frame,
            "html": self._html,
            "markdown": self._markdown,
            "json": self._json,
            "pdf": self._pdf,
            "widget": self._widget,
            "text": self._only_text,
        }

    def show(self, bundle: Bundle, name: str, alt: str) -> tuple[Markup, list[str]]:
        """Its HTML, and the notices in that. `name` is for any file that it needs."""
        self._name, self._alt, self._notices = name, alt, []
        failure = ""
        for form, content in forms_of(bundle, FORMS):
            if failure and form not in FIGURES:  # a chart's text or script is no substitute
                break
            try:
                html = Markup(self._renderers[form](content))
            except CannotShow as error:
                failure = str(error)
            else:
                return html + self._macros.notices(self._notices), self._notices
        source = self.text(Text(bundle.data.get("text/vnd.mermaid", "")))
        return source + self._macros.notices([failure]), [failure]

    def text(self, output: Text) -> Markup:
        if not output.text:
            return Markup()
        lines = coloured_lines(output.text)
        if output.kind == "messages":
            return Markup(self._macros.messages(lines))
        return self._folded(lines)

    def _folded(self, lines: list[Markup]) -> Markup:
        if len(lines) <= MAX_UNFOLDED_LINES:
            return Markup(self._macros.printed(lines, [], []))
        head, tail = lines[:HEAD_LINES], lines[-TAIL_LINES:]
        return Markup(self._macros.printed(head, lines[HEAD_LINES:-TAIL_LINES], tail))

    def _plotly(self, chart: dict[str, Any]) -> str:
        name, script = _as_text(self._plotly_script or charts.installed_plotly())
        self._attachments.files[f"static/{name}.js"] = script
        if needs_web := charts.plotly_needs_web(chart):
            self._notices.append(
                say("This chart lacks its map or pictures until a reader loads them from the web.")
            )
        settings = {"script": name, "keepsColours": charts.plotly_keeps_colours(chart)}
        html: str = self._macros.plotly(chart | settings, self._alt, needs_web)
        return self._load(f"{name}.js") + self._load("charts.js") + html

    def _mermaid(self, source: str) -> str:
        html = self._chart(charts.mermaid_chart(source))
        if "$$" in source:
            self._notices.append(say("This diagram's formulas are shown as they were typed."))
        return html

    def _chart(self, chart: Chart) -> str:
        """In an <img>, an SVG can run no script and load nothing."""
        light, dark = (svg and data_address("image/svg+xml", svg.encode()) for svg in chart)
        width = re.search(r'<svg [^>]*?\bwidth="(\d+)', chart.light)
        return str(self._macros.chart(light, dark, width[1] if width else 0, self._alt))

    def _picture(self, picture: Picture) -> str:
        return self._exhibit_renderer.figures({self._name: picture}, self._alt).html

    def _recording(self, recording: tuple[str, bytes]) -> str:
        tag = Markup('<{0} src="{1}"></{0}>')
        return self._html(tag.format(recording[0].partition("/")[0], data_address(*recording)))

    def _frame(self, html: str) -> str:
        if library := embeds.library_in(html):
            self._libraries.append(library)
            return ""
        html = self._with_files(embeds.without_animation_icons(html))
        if hosts := embeds.hosts_in(html):
            notice = (
                "This output loads from the web ({}), so it needs a connection and isn't printed."
            )
            shown = hosts if len(hosts) <= 3 else [*hosts[:3], "…"]
            self._notices.append(say(notice, ", ".join(shown)))
        if "<script" in html:
            html = "".join(dict.fromkeys(self._libraries)) + html
        document = self._templates.render("frame.html", html=Markup(html), needs_web=bool(hosts))
        frame: str = self._macros.frame(document, self._alt, bool(hosts))
        return self._load("frames.js") + frame

    def _html(self, html: str) -> str:
        return str(self._macros.rich(with_formulas(sanitise(self._with_files(str(html))))))

    def _markdown(self, text: str) -> str:
        def address(name: str) -> str:
            return embeds.file_address(name, self._attachments) or self._lacks(name)

        return str(self._macros.rich(render_markdown(text, address)))

    def _json(self, value: Any) -> str:
        text = json.dumps(value, indent=2, ensure_ascii=False)
        text = re.sub("[\ud800-\udfff\ufdd0-\ufdef]", lambda c: json.dumps(c[0])[1:-1], text)
        if text.count("\n") >= MAX_UNFOLDED_LINES:
            return self.text(Text(text))
        return highlighted(text, "json")

    def _pdf(self, data: bytes) -> str:
        address = self._exhibit_renderer.offer(f"{self._name}.pdf", data)
        return str(self._macros.download(address, "PDF"))

    def _widget(self, text: str) -> str:
        self._notices.append(say("A widget needs a running notebook, so this is only its text."))
        return self.text(Text(text))

    def _only_text(self, bundle: Bundle) -> str:
        if others := [kind for kind in bundle.data if not TEXT_TYPES.fullmatch(kind)]:
            kind = re.sub(r"[^\w/+.-]", "", others[0])
            self._notices.append(say("A page can't show an output of the type {}.", kind))
        is_placeholder = others and re.fullmatch(r"<[^\n]*>", bundle.text)
        return "" if is_placeholder else self.text(Text(bundle.text))

    def _with_files(self, html: str) -> str:
        return embeds.with_files(html, self._attachments, self._lacks)

    def _lacks(self, address: str) -> str:
        """Only the file's name is shown, as its path may hold the author's."""
        name = re.split(r"[\\/]", address)[-1][:80]
        self._notices.append(say("The file {} is missing, or can't be published.", name))
        return ""

    def _load(self, script: str) -> Markup:
        if script in self._loaded:
            return Markup()
        self._loaded.add(script)
        return Markup(self._macros.script(script))


@lru_cache(4)
def _as_text(plotly: bytes) -> tuple[str, bytes]:
    """A name for this version of Plotly, and a script that holds it as text for frames to run."""
    name = f"plotly-{hashlib.sha256(plotly).hexdigest()[:8]}"
    script = f'(window.plotlyScripts ??= {{}})["{name}"] = {json.dumps(plotly.decode())};'
    return name, script.encode()
