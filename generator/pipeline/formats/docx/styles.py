"""The page and the styles, which Pandoc takes from a reference document."""

import io
import re
from dataclasses import dataclass
from typing import Self
from zipfile import ZipFile

from generator.pages.markup.nodes import Element
from generator.pages.templates import Templates
from generator.pipeline.formats.docx.html_reader import style_of
from generator.project.lengths import POINTS_IN, points
from generator.project.report import ReportSettings

# The page's colours, by their names in its style sheets.
PALETTE = {
    "blue": "#1f6fc5",
    "cyan": "#0b7285",
    "green": "#18804f",
    "orange": "#c75b00",
    "purple": "#8436b8",
    "red": "#c62f3e",
}


@dataclass(frozen=True)
class Page:
    """Its lengths are in points."""

    width: float
    height: float
    margin: float
    font_size: float
    columns: int
    gap: float = 18  # between columns

    @classmethod
    def of(cls, settings: ReportSettings) -> Self:
        width, height = (side * POINTS_IN["mm"] for side in settings.paper_millimetres)
        margin = points(settings.margin or 20, "mm")
        return cls(width, height, margin, points(settings.font_size or 11, "pt"), settings.columns)

    @property
    def column_width(self) -> float:
        return (self.width - 2 * self.margin + self.gap) / self.columns - self.gap

    @property
    def column_height(self) -> float:
        return self.height - 2 * self.margin


class Colours:
    """Pandoc colours text only through a style, so each colour and background gets one."""

    def __init__(self) -> None:
        self.styles: dict[str, tuple[str, str]] = {}  # each one's colour and background

    def style_for(self, element: Element) -> str:
        colour = _hex(style_of(element).get("color") or element.attributes.get("color", ""))
        background = background_of(element)
        if not (colour or background):
            return ""
        name = f"Colour {colour or 'auto'}"
        if background:
            name += f" on {background}"
        self.styles[name] = colour, background
        return name


def reference_document(templates: Templates, page: Page, code: str, colours: Colours) -> bytes:
    """Pandoc supplies the parts that this lacks."""
    macros = templates.macros("word/parts.xml")
    parts = {
        "word/document.xml": macros.document(page),
        "word/_rels/document.xml.rels": macros.relationships(),
        "word/footer1.xml": macros.footer(),
        "word/styles.xml": macros.styles(page, code, colours.styles),
    }
    data = io.BytesIO()
    with ZipFile(data, "w") as archive:
        for name, xml in parts.items():
            archive.writestr(name, xml.strip())
    return data.getvalue()


def background_of(element: Element) -> str:
    """A table's shades go from 1 to 6, as on the page."""
    if shade := re.search(r"\bshade-(\d)", element.attributes.get("class", "")):
        return _hex(f"color-mix(in srgb,var(--orange) {5 * int(shade[1])}%,transparent)")
    style = style_of(element)
    return _hex(style.get("background-color") or style.get("background", ""))


def _hex(colour: str) -> str:
    """A colour of CSS as Word writes it, or "" for one that is unknown or clear."""
    if not colour:
        return ""
    from PIL.ImageColor import getrgb

    colour = re.sub(r"var\(--(\w+)\)", lambda name: PALETTE.get(name[1], ""), colour)
    if mixed := re.match(r"color-mix\(in srgb,(#\w+) (\d+)%,(transparent)?", colour):
        share, base = int(mixed[2]) / 100, 255 if mixed[3] else 0  # on white, or with black
        parts = [round(share * part + (1 - share) * base) for part in getrgb(mixed[1])]
        return bytes(parts[:3]).hex().upper()
    try:
        return bytes(getrgb(colour)[:3]).hex().upper()
    except ValueError:
        return ""
