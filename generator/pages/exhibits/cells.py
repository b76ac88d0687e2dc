"""A script's or a notebook's cells as exhibits: the code, and what it printed and drew."""

from __future__ import annotations

from typing import TYPE_CHECKING

from markupsafe import Markup

from generator.errors import ReportError, suggest
from generator.exhibits import Table
from generator.outputs import Bundle, Drawing, Output, Text
from generator.outputs.bundles import picture_in, without_colours
from generator.project.notebook import Cell, read_cells
from generator.text import names_in

if TYPE_CHECKING:
    from generator.pages.exhibits.catalogue import Exhibits

ALL = "all"
MAX_UNFOLDED_LINES = 30
HEAD_LINES, TAIL_LINES = 12, 6  # what shows of longer output: training ends with its best line


class Cells:
    def __init__(self, exhibits: Exhibits) -> None:
        self._exhibits, self._macros = exhibits, exhibits.templates.macros("cells.html")
        self._cells: list[Cell] = []
        if (script := exhibits.chapter.script) and exhibits.attachments.read(script):
            self._cells = [cell for cell in read_cells(script) if cell.kind == "code"]
        self._by_name = {name: c for c in self._cells for name in (str(c.number), c.label) if name}
        self._places: dict[str, list[tuple[str, str] | None]] = {}  # of each cell's outputs

    def announce(self, anchor: str, name: str) -> None:
        """Number the cell's own figures and tables now, among those that the prose places."""
        kinds = ["table" if isinstance(o, Table) else "figure" for o in self._outputs(name)]
        self._places[anchor] = [
            None if isinstance(output, Text | Bundle) else self._exhibits.announce(f"{kind}:")
            for output, kind in zip(self._outputs(name), kinds, strict=True)
        ]
        cell, places = self._by_name.get(name), [*filter(None, self._places[anchor])]
        if cell and cell.label and places:
            self._exhibits.labels.setdefault(cell.label, places[0])

    def show(self, anchor: str, name: str, with_code: bool) -> Markup:
        if not self._exhibits.chapter.script:
            raise ReportError('This chapter has no cells. Name its file: script = "…".')
        if name == ALL and not with_code:
            return self._all_printed()
        if name not in self._by_name:
            choices = [*self._by_name, *[ALL] * (not with_code)]
            raise ReportError(f"There is no cell '{name}'. {suggest(name, choices)}")
        cell = self._by_name[name]
        shows_code = with_code and cell.code and "remove-input" not in cell.tags
        outputs = map(self._output, self._outputs(name), self._places[anchor])
        code = self._exhibits.highlighted(cell.code) if shows_code else ""
        return Markup(self._macros.cell(code, Markup().join(outputs), cell.tags))

    def _outputs(self, name: str) -> list[Output]:
        cell = self._by_name.get(name)
        if cell is None or "remove-output" in cell.tags:
            return []
        dropped = {"printed": "remove-stdout", "messages": "remove-stderr"}
        outputs = self._exhibits.outputs.cells[cell.number - 1]
        outputs = [(isinstance(o, Bundle) and picture_in(o)) or o for o in outputs]
        return [
            o for o in outputs if not (isinstance(o, Text) and dropped.get(o.kind) in cell.tags)
        ]

    def _all_printed(self) -> Markup:
        shown = (cell for cell in self._cells if "remove-cell" not in cell.tags)
        outputs = (output for cell in shown for output in self._outputs(str(cell.number)))
        printed = [o.text for o in outputs if isinstance(o, Text) and o.kind == "printed"]
        if not printed:
            raise ReportError("The code prints nothing.")
        return Markup(self._macros.cell("", self._text(Text("\n".join(printed))), ()))

    def _output(self, output: Output, place: tuple[str, str] | None) -> Markup:
        if isinstance(output, Text):
            return self._text(output)
        if isinstance(output, Bundle):
            return self._bundle(output)
        assert place
        exhibits, (anchor, label) = self._exhibits, place
        if isinstance(output, Table):
            kind, body = "table", exhibits.bodies.table(anchor, output)
        else:
            kind, body = (
                "figure",
                exhibits.bodies.figures({anchor: output}, self._described(output, label)),
            )
        return Markup(self._macros.inner(exhibits.finish(kind, anchor, label, body, Markup())))

    def _bundle(self, bundle: Bundle) -> Markup:
        html = bundle.data.get("text/html", "")
        if html and ("<table" in html or "<script" not in html):
            from generator.pages.markup.sanitise import sanitise

            return Markup(self._macros.rich(sanitise(html)))
        if markdown := bundle.data.get("text/markdown") or bundle.data.get("text/latex"):
            from generator.pages.markup import render_markdown

            return Markup(self._macros.rich(render_markdown(markdown)))
        return self._text(Text(bundle.text))

    def _text(self, output: Text) -> Markup:
        lines = without_colours(output.text).split("\n")
        if output.kind == "messages":
            return Markup(self._macros.messages(lines))
        if len(lines) <= MAX_UNFOLDED_LINES:
            return Markup(self._macros.printed(lines, [], []))
        head, tail = lines[:HEAD_LINES], lines[-TAIL_LINES:]
        return Markup(self._macros.printed(head, lines[HEAD_LINES:-TAIL_LINES], tail))

    def _described(self, figure: Output, label: str) -> str:
        """The figure's own words are the best text alternative to be had."""
        names = names_in(figure.svg)[:8] if isinstance(figure, Drawing) else []
        return ", ".join([label, *map(self._exhibits.language.rename, names)])
