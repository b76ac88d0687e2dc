"""Numbering the exhibits that a page asks for, and finding each among the chapters' outputs."""

import os
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from markupsafe import Markup

from generator.errors import ReportError, suggest
from generator.outputs import ID_PREFIX, Bundle, Figure, Outputs
from generator.pages.article.attachments import Attachments, Reader
from generator.pages.exhibits.listings import listing
from generator.pages.exhibits.rendering import Body, Download, ExhibitRenderer
from generator.pages.exhibits.tables import columns_of
from generator.pages.exhibits.withheld import Withheld
from generator.pages.languages.language import Language
from generator.pages.templates import Templates
from generator.pages.values.scope import Scope
from generator.project.report import Chapter, ReportSettings
from generator.text import say, unmarked

if TYPE_CHECKING:
    from generator.pages.exhibits.cells import Cells
    from generator.pages.exhibits.displays import Displays

LABELS = {"figure": "Figure {}", "table": "Table {}", "code": "Listing {}"}


@dataclass(frozen=True)
class Exhibit:
    """In pieces, so that a view with two languages can show the body once."""

    kind: str
    anchor: str
    label: str  # "Figure 3.1"; a cell has none
    body: Markup
    legend: Markup
    caption: Markup
    downloads: list[Download]


class Exhibits:
    """Makes one page's exhibits in order, and collects the files and scripts that they need."""

    def __init__(
        self,
        settings: ReportSettings,
        chapter: Chapter,
        language: Language,
        templates: Templates,
        scope: Scope,
        read: Reader,
        highlighted: Callable[[str], Markup],
        withheld: Withheld,
    ) -> None:
        self.settings, self.withheld = settings, withheld
        self.chapter, self.language = chapter, language
        self.templates, self.scope = templates, scope
        self.highlighted = highlighted  # of Python code
        self.files: dict[str, bytes] = {}
        self.attachments = Attachments(chapter, read, self.files, withheld.has_file)
        self.renderer = ExhibitRenderer(chapter.slug, language, templates, self.files, self.tell)
        self.scripts: list[str] = []
        self.labels: dict[str, tuple[str, str]] = {}  # "fig-loss": its anchor, and "Figure 1"
        self.notices: list[str] = []  # for the terminal: what the page lacks
        self._counts: Counter[str] = Counter()

    @property
    def outputs(self) -> Outputs:
        return self.scope.outputs_of(self.chapter.slug)

    @cached_property
    def cells(self) -> "Cells":
        from generator.pages.exhibits.cells import Cells

        return Cells(self)

    @cached_property
    def displays(self) -> "Displays":
        from generator.pages.exhibits.displays import Displays

        plotly = self.outputs.assets.get("plotly.min.js")
        return Displays(self.templates, self.renderer, self.attachments, plotly)

    def tell(self, notice: str) -> None:
        """Pass a notice on to the terminal, once, and in English."""
        if (notice := unmarked(notice)) not in self.notices:
            self.notices.append(notice)

    def resolve(self, target: str) -> str:
        """A picture that the chapter's script saves is the figure itself, as this build drew it."""
        saved = self.outputs.saved_figures.get(os.path.normpath(unquote(target)))
        names = [name for name, figure in self.outputs.figures.items() if figure is saved]
        return f"figure:{names[-1]}" if names else target

    def is_withheld(self, picture: str) -> bool:
        """Whether a solution that is left out saved this file."""
        if self.settings.answers:
            return False
        saved = self.outputs.saved_figures.get(os.path.normpath(unquote(picture)))
        return bool(saved and self.withheld.has_figure(self.chapter.slug, saved, self.outputs))

    def announce(self, target: str) -> tuple[str, str]:
        """The next exhibit's anchor and label."""
        kind, _, name = target.partition(":")
        if kind in ("cell", "output"):
            self._counts["cell"] += 1
            self.cells.announce(anchor := f"cell-{self._counts['cell']}", name)
            return anchor, ""
        kind = kind if kind in LABELS else "figure"
        self._counts[kind] += 1
        number = f"{self.chapter.number}.{self._counts[kind]}".removeprefix("0.")
        return f"{kind}-{self._counts[kind]}", self.language.say(LABELS[kind], number)

    def make(self, target: str, anchor: str, label: str, alt: str, caption: Markup) -> Exhibit:
        kind, _, name = target.partition(":")
        makers = {
            "figure": lambda: self._figures(name, alt),
            "table": lambda: self._named_table(name),
            "explorer": lambda: self._explorer(name, alt),
            "redraws": lambda: self._redraws(name, alt),
            "code": lambda: self._code(name),
            "cell": lambda: Body(self.cells.show(anchor, name, with_code=True)),
            "output": lambda: Body(self.cells.show(anchor, name, with_code=False)),
        }
        if kind in makers:
            body = makers[kind]()
        else:
            kind, body = "image", Body(self.attachments.picture(target, alt))
        return self.finish(kind, anchor, label, body, caption)

    def diagram(self, source: str) -> Markup:
        """A Mermaid diagram in prose."""
        html, notices = self.displays.show(Bundle({"text/vnd.mermaid": source}), "", say("Diagram"))
        for notice in notices:
            self.tell(f"A Mermaid diagram: {notice}")
        return self.language.translate_html(html)

    def finish(self, kind: str, anchor: str, label: str, body: Body, caption: Markup) -> Exhibit:
        with_ids = str(body.html).replace(ID_PREFIX, f"{self.chapter.slug}.{anchor}.")
        html, legend = map(self.language.translate_html, (with_ids, body.legend))
        return Exhibit(kind, anchor, label, html, legend, caption, [*body.downloads])

    def _figures(self, target: str, alt: str) -> Body:
        figures = self._find_figures(target)
        return self.renderer.figures(figures, alt) if figures else self._left_out(target)

    def _left_out(self, target: str) -> Body:
        self.tell(f"'{target}' may come from a solution, so it is left out.")
        notice = say("This is left out with the answers.")
        return Body(self.templates.macros("displays.html").notices([notice]))

    def _named_table(self, target: str) -> Body:
        name, table = self._find_one("tables", target)
        slug, _, variable = target.rpartition("/")
        is_variable = variable in self.scope.outputs_of(slug or self.chapter.slug).variables
        if is_variable:
            shown = {"columns": [c.heading for c in columns_of(table)], "rows": table.rows}
            self.scope.publish((slug or self.chapter.slug, variable), shown)
        return self.renderer.table(name, table, has_formulas=is_variable)

    def _explorer(self, target: str, alt: str) -> Body:
        from generator.pages.exhibits.explorers import explorer_body, explorer_script, panel_view

        slug, _, name = target.rpartition("/")
        outputs, legend = self.scope.outputs_of(slug or self.chapter.slug), ""
        if outputs.sliders:
            from generator.pages.exhibits.sliders import slider_view

            self._find_one("figures", target)
            if not self._find_figures(target):
                return self._left_out(target)
            view = slider_view(outputs.sliders, name, alt, self.templates)
        elif outputs.cells:
            self._find_one("figures", target)
            raise ReportError("An explorer needs [sliders] in chapter.toml, such as K = [1, 3, 5].")
        else:
            name, explorer = self._find_one("explorers", target)
            view = panel_view(explorer, self.renderer.panels(explorer.panels, alt))
            legend = self.renderer.legend(explorer.panels)
        key = f"{self.chapter.slug}/{target}"
        address = self.renderer.offer(f"{name}.js", explorer_script(view, key, self.language))
        self.scripts.append(address)
        return Body(explorer_body(view, key, address, self.templates), legend)

    def _redraws(self, target: str, alt: str) -> Body:
        slug, _, names = target.rpartition("/")
        slug = slug or self.chapter.slug
        outputs = self.scope.outputs_of(slug)
        if not outputs.redraws:
            raise ReportError("This needs [redraws] in chapter.toml, such as count = 100.")
        redraws = self.scope.redraws_of(slug)
        panels = enumerate(redraws.panels(names, outputs.scalars()), start=1)
        body = self.renderer.figures({f"redraws-{names}-{n}": panel for n, panel in panels}, alt)
        if (rows := redraws.csv(names)) is None:
            return body
        download = "CSV", self.renderer.offer(f"redraws-{names}.csv", rows)
        return body._replace(downloads=(*body.downloads, download))

    def _code(self, target: str) -> Body:
        file, code = listing(target, self.chapter.folder, self.attachments.read, self.withheld)
        if not (code.strip() or self.settings.answers):
            return self._left_out(target)
        return Body(self.templates.macros("exhibits.html").code(file, self.highlighted(code)))

    def _find_figures(self, target: str) -> dict[str, Figure]:
        """Each once, though a script's figure has a number and may have a name."""
        found = {}
        for pattern in target.split("+"):
            slug = pattern.rpartition("/")[0] or self.chapter.slug
            for name, figure in self._find("figures", pattern).items():
                if not self.withheld.has_figure(slug, figure, self.scope.outputs_of(slug)):
                    found[id(figure)] = name, figure
        return dict(found.values())

    def _find(self, kind: str, pattern: str) -> dict[str, Any]:
        """What matches `name` in this chapter, or `slug/name` in another."""
        slug, _, name = pattern.rpartition("/")
        known: Mapping[str, Any] = getattr(self.scope.outputs_of(slug or self.chapter.slug), kind)
        prefix = f"{slug}-" if slug else ""
        if found := {prefix + key: item for key, item in known.items() if fnmatchcase(key, name)}:
            return found
        raise ReportError(f"None of the chapter's {kind} is '{name}'. {suggest(name, known)}")

    def _find_one(self, kind: str, pattern: str) -> tuple[str, Any]:
        found = self._find(kind, pattern)
        if len(found) > 1:
            raise ReportError(f"Several {kind} match '{pattern}'. {suggest('', found)}")
        return next(iter(found.items()))
