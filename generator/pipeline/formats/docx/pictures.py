"""Every kind of picture as one that any version of Word shows: PNG, JPEG or GIF."""

import base64
import hashlib
import io
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple
from urllib.parse import unquote_to_bytes
from xml.etree import ElementTree

import resvg_py
from PIL import ExifTags, Image, ImageOps

from generator.pages.exhibits.plain_svg import plain_svg
from generator.pages.layout.inlining import resolve
from generator.pipeline.formats.docx.pandoc import Json, node, text

DOTS_PER_POINT = 300 / 72
POINTS_PER_PIXEL = 0.75
FIGURE_SCALE = 0.85  # at which a figure's text is a little smaller than the prose
PANEL_SPILL = 14  # how far a panel's labels may reach past its sides
MOST_DOTS = 3000  # on a side
CHINESE = re.compile("[\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef]")
# For each, the usual fonts of Windows, macOS and Linux.
DRAWING_FONTS = "'DejaVu Sans', Verdana, Arial, 'Liberation Sans'"  # as Matplotlib measured
PANEL_FONTS = "Calibri, Carlito, Helvetica, Arial, 'Liberation Sans', 'DejaVu Sans'"
TRADITIONAL_FONTS = "'Microsoft JhengHei', 'PingFang TC', 'Heiti TC', 'Noto Sans CJK TC'"
SIMPLIFIED_FONTS = "'Microsoft YaHei', 'PingFang SC', 'Heiti SC', 'Noto Sans CJK SC'"
GENERIC_FONTS = {
    "monospace": "Consolas, Menlo, 'DejaVu Sans Mono'",
    "serif": "'Times New Roman', 'DejaVu Serif'",
}
FONT_RULE = re.compile(r"font-family\s*:([^;}]*)")


class Unreadable(Exception):
    """The picture is damaged, or not among the site's files."""


class Picture(NamedTuple):
    data: bytes
    width: float  # in points
    height: float


class Pictures:
    def __init__(
        self,
        site: Mapping[str, bytes],
        code: str,
        reuse: Callable[..., bytes],
        warn: Callable[[str], None],
        tallest: float,
    ) -> None:
        self._site, self._code, self._reuse, self._tallest = site, code, reuse, tallest
        self._warn = warn
        self.files: dict[str, bytes] = {}  # for Pandoc, under names that tell nothing

    def placed(self, picture: Picture, alt: str, width: float) -> Json:
        """At this width, unless it would then be taller than a page."""
        kind = (Image.open(io.BytesIO(picture.data)).format or "").lower()
        name = f"{_digest(picture.data)}.{kind}"
        self.files[name] = picture.data
        scale = min(width / picture.width, self._tallest / picture.height)
        size = [["width", f"{scale * picture.width / 72:.4f}in"]]
        size.append(["height", f"{scale * picture.height / 72:.4f}in"])
        return node("Image", ["", [], size], [text(alt)], [name, ""])

    def load(self, address: str) -> Picture:
        """What an <img> shows. Nothing is fetched, or read from the disk."""
        try:
            if address.startswith("data:"):
                kind, _, content = address.partition(",")
                data = unquote_to_bytes(content)
                data = base64.b64decode(data) if kind.endswith(";base64") else data
                is_svg = "svg" in kind
            else:
                name, _ = resolve(address, f"{self._code}/page.html")
                data, is_svg = self._site[name], name.lower().endswith(".svg")
            if is_svg and b"<foreignObject" in data and b"<switch" not in data:
                self._warn("An SVG picture lacks the text that it holds as HTML. Save it as PNG.")
            return self._drawn(data, lambda: data) if is_svg else _bitmap(data)
        except (KeyError, OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
            raise Unreadable from error

    def figure(self, svg: str) -> Picture:
        """An <svg> of the page's own, which leaves its size and its font to the style sheet."""

        def standalone() -> bytes:
            root = ElementTree.fromstring(plain_svg(svg))
            if root.get("class") != "drawing":
                _, _, width, height = map(float, root.attrib["viewBox"].split())
                spill = PANEL_SPILL if root.get("class") == "panel" else 0
                width += 2 * spill
                root.attrib |= {"viewBox": f"{-spill} 0 {width} {height}"}
                root.attrib |= {"width": str(width), "height": str(height)}
                root.attrib |= {"font-family": PANEL_FONTS, "font-size": "14"}
            return ElementTree.tostring(root)

        data, width, height = self._drawn(svg.encode(), standalone)
        return Picture(data, FIGURE_SCALE * width, FIGURE_SCALE * height)

    def _drawn(self, source: bytes, svg: Callable[[], bytes]) -> Picture:
        chinese = SIMPLIFIED_FONTS if self._code == "zh-Hans" else TRADITIONAL_FONTS
        key = "Word picture", chinese, _digest(source)
        data = self._reuse(key, lambda: _rendered(svg(), chinese))
        image = Image.open(io.BytesIO(data))
        return Picture(data, image.width / DOTS_PER_POINT, image.height / DOTS_PER_POINT)


def _rendered(svg: bytes, chinese_fonts: str) -> bytes:
    root = ElementTree.fromstring(svg)
    root.attrib.setdefault("font-family", DRAWING_FONTS)
    has_text = False
    for element in root.iter():
        tag, attributes = element.tag.rpartition("}")[2], element.attrib
        for name, address in [*attributes.items()]:  # resvg would read any file that it names
            if name.rpartition("}")[2] == "href" and not address.startswith(("#", "data:")):
                del attributes[name]
        if "font-family" in attributes:
            attributes["font-family"] = _with_fallbacks(attributes["font-family"])
        if "style" in attributes:
            attributes["style"] = _restyled(attributes["style"])
        if tag == "style":
            element.text = _restyled(element.text or "")
        has_text |= tag == "text"
        if tag in ("text", "tspan") and CHINESE.search("".join(element.itertext())):
            fonts = f"font-family:{_with_fallbacks(chinese_fonts)}"
            attributes["style"] = f"{attributes.get('style', '')};{fonts}".lstrip(";")
    return bytes(
        resvg_py.svg_to_bytes(
            ElementTree.tostring(root, "unicode"),
            background="white",
            dpi=96,
            zoom=min(POINTS_PER_PIXEL * DOTS_PER_POINT, MOST_DOTS / _longest_side(root)),
            skip_system_fonts=not has_text,
        )
    )


def _longest_side(root: ElementTree.Element) -> float:
    """Roughly, in pixels."""
    sides = [root.get("width", ""), root.get("height", ""), *root.get("viewBox", "").split()[2:]]
    found = (re.search(r"(\d+\.?\d*)(p[xt])?$", side.strip()) for side in sides)
    lengths = [float(length[1]) for length in found if length]
    return max([1, *lengths[:2]])


def _restyled(css: str) -> str:
    return FONT_RULE.sub(lambda rule: f"font-family:{_with_fallbacks(rule[1])}", css)


def _with_fallbacks(fonts: str) -> str:
    """resvg leaves out any text for which it has none of the fonts."""
    generic = GENERIC_FONTS.get(fonts.rpartition(",")[2].strip(), "Arial, 'Liberation Sans'")
    return f"{fonts.replace('!important', '')}, {generic}, {DRAWING_FONTS}"


def _bitmap(data: bytes) -> Picture:
    image: Image.Image = Image.open(io.BytesIO(data))
    is_turned = image.getexif().get(ExifTags.Base.Orientation, 1) != 1
    if is_turned or image.format not in ("PNG", "JPEG", "GIF"):
        kind = "JPEG" if image.format in ("JPEG", "MPO") else "PNG"
        image = ImageOps.exif_transpose(image).convert("RGB" if kind == "JPEG" else "RGBA")
        converted = io.BytesIO()
        image.save(converted, kind, quality=92)
        data = converted.getvalue()
    return Picture(data, POINTS_PER_PIXEL * image.width, POINTS_PER_PIXEL * image.height)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
