"""Figures and tables as HTML, each with its downloads."""

import html
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple
from urllib.parse import quote

from markupsafe import Markup

from generator.exhibits import Table
from generator.outputs import ID_PREFIX, Drawing, Figure, Panel, Picture
from generator.outputs.files import file_name, to_csv
from generator.pages.exhibits.plain_svg import plain_svg, valid_xml
from generator.pages.exhibits.tables import columns_of, formatted_rows
from generator.pages.languages.language import Language
from generator.pages.layout.inlining import data_address
from generator.pages.templates import Templates

Download = tuple[str, str]  # link text, address

CELL_WITH_DOLLAR = re.compile(r"(<t[hd]\b[^>]*>)([^<$]*\$[^<]*)")
# A formula has a mark of TeX's or is one letter, so prices stay as they are.
FORMULA = re.compile(r"\$(?:[A-Za-z]|(?!\s)(?=[^$]*(?:[\\^{]|\b[A-Za-z]_))[^$]+(?<!\s))\$(?!\d)")


class Body(NamedTuple):
    """An exhibit before it has a number and a caption."""

    html: str
    legend: str = ""
    downloads: tuple[Download, ...] = ()


class ExhibitRenderer:
    """Renders one page's figures and tables, and adds their downloads to its `files`."""

    def __init__(
        self,
        slug: str,
        language: Language,
        templates: Templates,
        files: dict[str, bytes],
        tell: Callable[[str], None],
    ) -> None:
        self._tell = tell  # passes a notice on to the terminal
        self._language, self._templates = language, templates
        self._folder, self._files = f"{language.code}/{slug}", files
        self._offered: dict[str, tuple[str, bytes]] = {}  # by name, in lower case

    @property
    def _macros(self) -> Any:
        return self._templates.macros("exhibits.html")

    def figures(self, figures: Mapping[str, Figure], alt: str) -> Body:
        """Side by side, with one legend for the panels among them."""
        panels = [figure for figure in figures.values() if isinstance(figure, Panel)]
        pieces = [self.panels(panels, alt)] if panels else []
        downloads = []
        for number, (name, figure) in enumerate(figures.items(), start=1):
            if isinstance(figure, Picture):
                pieces.append(self._picture(name, figure, alt))
                continue
            if isinstance(figure, Drawing):
                drawing = replace(figure, svg=_with_own_ids(figure, f"d{number}"))
                pieces.append(self._templates.macros("drawings.html").drawing(drawing, alt))
            text = f"SVG {number}" if len(figures) > 1 else "SVG"
            downloads.append((text, self.offer(f"{name}.svg", self._svg_file(figure))))
        markup = Markup().join(pieces)
        if len(pieces) > 1:
            markup = Markup('<div class="in-a-row">{}</div>').format(markup)
        for figure in figures.values():
            if isinstance(figure, Drawing) and figure.notice:
                self._tell(figure.notice)
                markup += self._templates.macros("displays.html").notices([figure.notice])
        return Body(markup, self.legend(panels), tuple(downloads))

    def panels(self, panels: Sequence[Panel], alt: str) -> Markup:
        return Markup(
            self._macros.panels([_with_own_ids(p, str(n)) for n, p in enumerate(panels)], alt)
        )

    def table(self, name: str, table: Table, has_formulas: bool = False) -> Body:
        table = self._with_names_translated(table)
        by_group = groupby(columns_of(table), lambda column: column.group)
        groups = [(group, list(columns)) for group, columns in by_group]
        download = "CSV", self.offer(f"{name}.csv", table.whole or self._csv(table))
        markup = self._macros.table(table, groups, formatted_rows(table))
        markup = with_formulas(markup) if has_formulas else markup
        return Body(markup, self._macros.table_note(table), (download,))

    def _with_names_translated(self, table: Table) -> Table:
        """Any text in a table may be one of the author's own words."""
        translate = self._language.translate_name
        columns = [
            replace(column, heading=translate(column.heading), group=translate(column.group))
            for column in columns_of(table)
        ]
        rows = [[translate(c) if isinstance(c, str) else c for c in row] for row in table.rows]
        return replace(table, columns=columns, rows=rows)

    def _csv(self, table: Table) -> bytes:
        translate = self._language.translate
        headings = [translate(f"{c.group} {c.heading}".strip()) for c in columns_of(table)]
        rows = [[translate(c) if isinstance(c, str) else c for c in row] for row in table.rows]
        if table.quoted:  # the file travels without the page's badge
            headings.append(self._language.say("Source"))
            rows = [[*row, self._language.say("Quoted, not computed")] for row in rows]
        return to_csv([headings, *rows])

    def _svg_file(self, figure: Panel | Drawing) -> bytes:
        """Its labels are translated last, so that the slow step serves every language."""
        template = "drawings.html" if isinstance(figure, Drawing) else "exhibits.html"
        svg = str(self._templates.macros(template).standalone(figure)).replace(ID_PREFIX, "p")
        return valid_xml(self._language.translate_html(plain_svg(svg))).encode()

    def _picture(self, name: str, picture: Picture, alt: str) -> Markup:
        from generator.pages.article.photos import without_metadata

        name += picture.suffix
        data = without_metadata(picture.data, name)
        if picture.suffix == ".svg":  # opened as a file of the site, it could run a script there
            if b'xmlns="' not in data and b"xmlns='" not in data:
                data = data.replace(b"<svg", b'<svg xmlns="http://www.w3.org/2000/svg"', 1)
            address = data_address("image/svg+xml", data)
        else:
            address = quote(self.offer(name, data))
        return Markup(self._templates.macros("displays.html").picture(address, alt, picture.width))

    def legend(self, panels: Sequence[Panel]) -> str:
        entries = dict.fromkeys(entry for panel in panels for entry in panel.legend)
        return str(self._macros.legend(list(entries))) if entries else ""

    def offer(self, name: str, data: bytes) -> str:
        """Publish a download, under a name that stays its own on a disk that ignores case."""
        stem, _, suffix = name.rpartition(".")
        name = f"{file_name(stem)}.{suffix}"
        while self._offered.setdefault(name.casefold(), (name, data)) != (name, data):
            name = f"{name.rpartition('.')[0]}-2.{suffix}"
        path = f"{self._folder}/{name}"
        self._files[path] = data
        return f"../{path}"


def inline_markdown(text: str) -> Markup:
    """Without the paragraph round it."""
    from generator.pages.markup import render_markdown

    markup = render_markdown(" ".join(text.split())).strip() if text else Markup()
    is_paragraph = markup.startswith("<p>") and markup.endswith("</p>")
    return markup[3:-4] if is_paragraph else Markup("{}").format(text)


def with_formulas(markup: Markup) -> Markup:
    """Typeset the formulas in a table's cells, such as $R^2$, as Jupyter does."""

    def typeset(formula: re.Match[str]) -> str:
        return str(inline_markdown(html.unescape(formula[0])))

    return Markup(CELL_WITH_DOLLAR.sub(lambda c: c[1] + FORMULA.sub(typeset, c[2]), str(markup)))


def _with_own_ids(figure: Panel | Drawing, tag: str) -> Markup:
    """Its SVG, with ids that differ from its neighbours'."""
    return Markup(figure.svg.replace(ID_PREFIX, f"{ID_PREFIX}{tag}."))
