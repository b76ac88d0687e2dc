"""Figures and tables as HTML, each with its downloads."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from markupsafe import Markup

from generator.exhibits import Table
from generator.outputs import ID_PREFIX, Drawing, Figure, Panel, Picture
from generator.outputs.files import file_name, to_csv
from generator.pages.exhibits.tables import columns_of, formatted_rows
from generator.pages.languages.language import Language
from generator.pages.templates import Templates

Download = tuple[str, str]  # link text, address


class Body(NamedTuple):
    html: str
    legend: str = ""
    downloads: tuple[Download, ...] = ()


class Bodies:
    def __init__(
        self, slug: str, language: Language, templates: Templates, files: dict[str, bytes]
    ) -> None:
        self._language, self._templates = language, templates
        self._macros = templates.macros("exhibits.html")
        self._folder, self._files = f"{language.code}/{slug}", files
        self._offered: dict[str, tuple[str, bytes]] = {}  # by name, in lower case

    def figures(self, figures: Mapping[str, Figure], alt: str) -> Body:
        """Side by side, with one legend for the panels among them."""
        panels = [figure for figure in figures.values() if isinstance(figure, Panel)]
        pieces = [self.panels(panels, alt)] if panels else []
        downloads = []
        for number, (name, figure) in enumerate(figures.items(), start=1):
            if isinstance(figure, Picture):
                pieces.append(self._picture(name, figure, alt))
                continue
            macros = self._macros
            if isinstance(figure, Drawing):
                macros = self._templates.macros("drawings.html")
                pieces.append(
                    macros.drawing(replace(figure, svg=_apart(figure, f"d{number}")), alt)
                )
            svg = self._language.speak_html(macros.standalone(figure)).replace(ID_PREFIX, "p")
            text = f"SVG {number}" if len(figures) > 1 else "SVG"
            downloads.append((text, self.offer(f"{name}.svg", svg.encode())))
        html = Markup().join(pieces)
        if len(pieces) > 1:
            html = Markup('<div class="in-a-row">{}</div>').format(html)
        return Body(html, self.legend(panels), tuple(downloads))

    def panels(self, panels: Sequence[Panel], alt: str) -> Markup:
        return Markup(self._macros.panels([_apart(p, str(n)) for n, p in enumerate(panels)], alt))

    def table(self, name: str, table: Table) -> Body:
        speak, rename = self._language.speak, self._language.rename
        columns = [
            replace(column, heading=rename(column.heading), group=rename(column.group))
            for column in columns_of(table)
        ]
        rows = [[rename(c) if isinstance(c, str) else c for c in row] for row in table.rows]
        table = replace(table, columns=columns, rows=rows)
        groups = [(group, list(members)) for group, members in groupby(columns, lambda c: c.group)]
        headings = [speak(f"{column.group} {column.heading}".strip()) for column in columns]
        cells = [[speak(c) if isinstance(c, str) else c for c in row] for row in rows]
        download = "CSV", self.offer(f"{name}.csv", table.whole or to_csv([headings, *cells]))
        html = self._macros.table(table, groups, formatted_rows(table))
        return Body(html, self._macros.table_note(table), (download,))

    def _picture(self, name: str, picture: Picture, alt: str) -> Markup:
        from generator.pages.article.photos import without_metadata

        name += picture.suffix
        address = self.offer(name, without_metadata(picture.data, name))
        return Markup(self._templates.macros("cells.html").picture(address, alt, picture.width))

    def legend(self, panels: Sequence[Panel]) -> str:
        entries = dict.fromkeys(entry for panel in panels for entry in panel.legend)
        return str(self._macros.legend(list(entries)))

    def offer(self, name: str, data: bytes) -> str:
        """Publish a download, under a name that stays its own on a disk that ignores case."""
        stem, _, suffix = name.rpartition(".")
        name = f"{file_name(stem)}.{suffix}"
        while self._offered.setdefault(name.casefold(), (name, data)) != (name, data):
            name = f"{name.rpartition('.')[0]}-2.{suffix}"
        path = f"{self._folder}/{name}"
        self._files[path] = data
        return f"../{path}"


def _apart(figure: Panel | Drawing, tag: str) -> Markup:
    """Its SVG, with ids that differ from its neighbours'."""
    return Markup(figure.svg.replace(ID_PREFIX, f"{ID_PREFIX}{tag}."))
