"""A script's or a notebook's cells as exhibits: the code, and what it printed and drew."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypeGuard

from markupsafe import Markup

from generator.errors import ReportError, suggest
from generator.exhibits import Table
from generator.outputs import FAILURE, Bundle, Drawing, Output, Text
from generator.outputs.bundles import saved_outputs, without_colours
from generator.pages.exhibits.forms import FIGURES, FORMS, forms_of, is_blank
from generator.pages.exhibits.listings import highlighted
from generator.pages.exhibits.rendering import Body, inline_markdown
from generator.pages.exhibits.reruns import disagree
from generator.pages.fragments import plain_text
from generator.pages.markup.nodes import Code
from generator.project.notebook import Cell
from generator.project.solutions import WITHHELD
from generator.text import names_in, say

if TYPE_CHECKING:
    from generator.pages.exhibits.catalogue import Exhibits

ALL = "all"
PREFIXES = {"figure": "fig", "table": "tbl"}  # of Quarto's labels and options


@dataclass(frozen=True)
class Place:
    """Where an output stands among the page's figures or tables."""

    kind: str
    anchor: str
    label: str
    caption: str
    alt: str


class Cells:
    def __init__(self, exhibits: Exhibits) -> None:
        self._exhibits, self._macros = exhibits, exhibits.templates.macros("cells.html")
        chapter, withheld = exhibits.chapter, exhibits.withheld
        self._cells = withheld.cells(chapter, exhibits.outputs.sources)
        # If a parameter has changed the code, its numbers may well differ from the saved ones.
        self._is_edited = self._cells != withheld.cells(chapter)
        self.finished_captions: dict[str, Markup] = {}  # those with references, by their source
        self._by_name = {name: c for c in self._cells for name in (str(c.number), c.label) if name}
        self._placed: dict[str, list[tuple[Output, Place | None]]] = {}  # by the cell's anchor
        for cell in self._cells:
            self._tell(cell, cell.notices)
        self._compare_with_saved()

    def captions(self, name: str) -> list[str]:
        options = self._by_name[name].options if name in self._by_name else {}
        given = (options.get(f"{prefix}-cap", []) for prefix in PREFIXES.values())
        return [text for each in given for text in ([each] if isinstance(each, str) else each)]

    def code(self, name: str) -> Code | None:
        """For an appendix."""
        cell = self._by_name.get(name)
        if cell is None or not cell.code or "remove-input" in cell.tags:
            return None
        return Code(f"{cell.code}\n", cell.language)

    def announce(self, anchor: str, name: str) -> None:
        """Number the cell's own figures and tables now, among those that the prose places."""
        if (cell := self._by_name.get(name)) is None:
            return
        outputs, counts = self._outputs(cell), Counter[str]()
        self._placed[anchor] = []
        for output, kind in zip(outputs, _kinds(outputs, cell), strict=True):
            self._placed[anchor].append((output, self._place(cell, kind, counts[kind])))
            counts[kind] += 1
        places = [place for _, place in self._placed[anchor] if place]
        for kind, prefix in PREFIXES.items():
            if f"{prefix}-cap" in cell.options and not counts[kind]:
                self._tell(cell, [f"Its {prefix}-cap is not shown, as it shows no {kind}."])
            if cell.label.startswith(f"{prefix}-"):
                places = [place for place in places if place.kind == kind]
        if cell.label and places:
            several = {f"{cell.label}-{n}": p for n, p in enumerate(places, 1) if len(places) > 1}
            for label, place in ({cell.label: places[0]} | several).items():
                self._exhibits.labels.setdefault(label, (place.anchor, place.label))

    def show(self, anchor: str, name: str, with_code: bool) -> Markup:
        if not self._exhibits.chapter.scripts:
            raise ReportError('This chapter has no cells. Name its file: script = "…".')
        if name == ALL and not with_code:
            return self._all_printed()
        if name not in self._by_name:
            choices = [*self._by_name] if with_code else [*self._by_name, ALL]
            raise ReportError(f"There is no cell '{name}'. {suggest(name, choices)}")
        cell = self._by_name[name]
        outputs = [self._output(cell, anchor, *placed) for placed in self._placed[anchor]]
        if "marimo.App(" in cell.source:
            notice = "The outputs of a marimo notebook show only once it is exported: {}"
            outputs.append(self._noticed(cell, say(notice, "marimo export ipynb")))
        with_code = with_code and self._exhibits.settings.code == "show"
        code = self._code(cell) if with_code and "remove-input" not in cell.tags else ""
        summary = cell.option("code-summary") or say("Code")
        return Markup(self._macros.cell(code, Markup().join(outputs), cell.tags, summary))

    def _code(self, cell: Cell) -> str:
        if not cell.code:
            return ""
        if cell.language == "python":
            return self._exhibits.highlighted(cell.code)
        return highlighted(cell.code, cell.language)

    def _outputs(self, cell: Cell) -> list[Output]:
        if cell.tags & {"remove-output", WITHHELD}:
            return []
        outputs: list[Output] = []
        for output in self._exhibits.outputs.cells[cell.number - 1]:
            if isinstance(output, Text):
                is_printed = output.kind == "printed"
                if ("remove-stdout" if is_printed else "remove-stderr") in cell.tags:
                    continue
                if not is_printed:
                    output = self._without_hidden_code(output)
                    if not output.text:
                        continue
                elif cell.option("output") == "asis":
                    output = Bundle({"text/markdown": without_colours(output.text)})
            if not (isinstance(output, Bundle) and is_blank(output)):
                outputs.append(output)
        return outputs

    def _without_hidden_code(self, messages: Text) -> Text:
        """A warning that a notebook saved quotes the line that gave it."""
        settings = self._exhibits.settings
        if settings.answers and settings.code != "hide":
            return messages
        shown = [cell.source for cell in self._cells if settings.code != "hide"]
        hidden = _lines(self._exhibits.outputs.sources) - _lines(shown)
        lines = messages.text.split("\n")
        kept = (line for line in lines if without_colours(line).strip() not in hidden)
        return replace(messages, text="\n".join(kept))

    def _place(self, cell: Cell, kind: str, index: int) -> Place | None:
        if not kind:
            return None
        caption, alt = (cell.option(f"{PREFIXES[kind]}-{part}", index) for part in ("cap", "alt"))
        return Place(kind, *self._exhibits.announce(f"{kind}:"), caption, alt)

    def _all_printed(self) -> Markup:
        shown = (cell for cell in self._cells if "remove-cell" not in cell.tags)
        outputs = (output for cell in shown for output in self._outputs(cell))
        printed = [output.text for output in outputs if _is_printed(output)]
        if not printed:
            raise ReportError("The code prints nothing.")
        return Markup(self._macros.cell("", self._exhibits.displays.text(Text("\n".join(printed)))))

    def _output(self, cell: Cell, anchor: str, output: Output, place: Place | None) -> Markup:
        exhibits = self._exhibits
        if isinstance(output, Text):
            return exhibits.displays.text(output)
        if isinstance(output, Bundle) and _is_failure(output):
            return Markup(self._macros.failure(output.text))
        if place is None:
            assert isinstance(output, Bundle)
            return self._displayed(cell, output, anchor, say("Output"))
        language = exhibits.language
        caption = self.finished_captions.get(place.caption)
        if not caption:
            caption = inline_markdown(language.simplify(language.translate_name(place.caption)))
        # Without a caption, the figure's own words are the best text alternative to be had.
        names = names_in(output.svg)[:8] if isinstance(output, Drawing) else []
        alt = place.alt or plain_text(caption)
        alt = alt or ", ".join([place.label, *map(language.translate_name, names)])
        if isinstance(output, Table):
            body = exhibits.renderer.table(place.anchor, output, has_formulas=True)
        elif isinstance(output, Bundle):
            body = Body(self._displayed(cell, output, place.anchor, alt))
        else:
            body = exhibits.renderer.figures({place.anchor: output}, alt)
        exhibit = exhibits.finish(place.kind, place.anchor, place.label, body, caption)
        return Markup(self._macros.inner(exhibit))

    def _displayed(self, cell: Cell, bundle: Bundle, name: str, alt: str) -> Markup:
        html, notices = self._exhibits.displays.show(bundle, name, alt)
        self._tell(cell, notices)
        return html

    def _noticed(self, cell: Cell, notice: str) -> Markup:
        self._tell(cell, [notice])
        return Markup(self._exhibits.templates.macros("displays.html").notices([notice]))

    def _tell(self, cell: Cell, notices: Iterable[str]) -> None:
        for notice in notices:
            self._exhibits.tell(f"Code cell {cell.number}: {notice}")

    def _compare_with_saved(self) -> None:
        has_saved = any(cell.outputs for cell in self._cells)
        if not has_saved or self._is_edited or self._exhibits.outputs.params.get("run") is False:
            return
        saved, fresh = saved_outputs(self._cells).cells, self._exhibits.outputs.cells
        numbers = [
            str(cell.number)
            for cell, old, new in zip(self._cells, saved, fresh, strict=False)
            if disagree(old, new, cell.source)
        ]
        if numbers:
            cells = f"cells {', '.join(numbers)}" if len(numbers) > 1 else f"cell {numbers[0]}"
            self._exhibits.tell(
                f"This run's numbers differ from the saved outputs in code {cells}. Check any that "
                "the text quotes, or keep the saved ones: --saved, or run = false in chapter.toml."
            )


def _kinds(outputs: list[Output], cell: Cell) -> list[str]:
    """For each output, "figure", "table", or "" if it has no number."""
    kinds = [*map(_kind, outputs)]
    for kind, prefix in PREFIXES.items():
        is_asked_for = f"{prefix}-cap" in cell.options or cell.label.startswith(f"{prefix}-")
        if is_asked_for and kind not in kinds:  # then it is whatever the cell displayed
            kinds = [
                known or (kind if isinstance(output, Bundle) and not _is_failure(output) else "")
                for output, known in zip(outputs, kinds, strict=True)
            ]
    return kinds


def _kind(output: Output) -> str:
    if isinstance(output, Bundle):
        return "figure" if next(forms_of(output, FORMS))[0] in FIGURES else ""
    if isinstance(output, Text):
        return ""
    return "table" if isinstance(output, Table) else "figure"


def _lines(sources: Iterable[str]) -> set[str]:
    return {line.strip() for source in sources for line in source.split("\n")} - {""}


def _is_failure(output: Output) -> bool:
    return isinstance(output, Bundle) and FAILURE in output.data


def _is_printed(output: Output) -> TypeGuard[Text | Bundle]:
    if isinstance(output, Bundle):
        return next(forms_of(output, FORMS))[0] == "text"
    return isinstance(output, Text) and output.kind == "printed"
