"""A figure's SVG restated for programs other than browsers: Inkscape, LibreOffice and resvg."""

import base64
import functools
import io
import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

NAMESPACES = {"xmlns": "http://www.w3.org/2000/svg", "xmlns:xlink": "http://www.w3.org/1999/xlink"}
VARIABLE = re.compile(r"var\(--([\w-]+),\s*([^()]*)\)")
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")  # a label may hold anything
WEBP = "data:image/webp;base64,"


def valid_xml(markup: str) -> str:
    return NOT_XML.sub(" ", markup)


@functools.lru_cache(64)  # each language has its own copy of a figure
def plain_svg(svg: str) -> str:
    """SVG 1.1 with no CSS variables, in the colours of a light page."""
    root = ElementTree.fromstring(valid_xml(svg))
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        _restate(element)
    for number, inner in enumerate(root.findall(".//svg")):
        if "viewBox" not in inner.attrib:  # an explorer's layer has units of its own
            _as_group(inner, f"window{number}")
    for text in root.iter("text"):
        text.set("xml:space", "preserve")
    for side in ("width", "height"):  # resvg's Python package has no size for a point by default
        if (length := root.get(side, "")).endswith("pt"):
            root.set(side, f"{float(length[:-2]) * 4 / 3:g}")
    root.attrib = NAMESPACES | root.attrib
    return ElementTree.tostring(root, "unicode")


def _restate(element: Element) -> None:
    attributes = element.attrib
    for declaration in attributes.pop("style", "").split(";"):
        name, _, value = declaration.strip().partition(":")
        if value and not name.startswith("--"):
            attributes[name] = value
    for name, value in attributes.items():
        if "var(" in value:
            attributes[name] = VARIABLE.sub(_light_value, value).strip()
    if "transform" in attributes:  # SVG 1.1 wants a space between the steps
        attributes["transform"] = re.sub(r"\)(?=\w)", ") ", attributes["transform"])
    if address := attributes.pop("href", ""):
        attributes["xlink:href"] = _without_webp(address) if address.startswith(WEBP) else address


def _as_group(inner: Element, name: str) -> None:
    """A hatched swatch is an inner <svg>, which Inkscape would not clip."""
    x, y, width, height = (inner.attrib[key] for key in ("x", "y", "width", "height"))
    clipped = Element("g", {"clip-path": f"url(#{name})"})
    clipped.extend(inner)
    clip = Element("clipPath", id=name)
    SubElement(clip, "rect", width=width, height=height)
    inner.tag, inner.attrib, inner[:] = "g", {"transform": f"translate({x} {y})"}, [clip, clipped]


def _light_value(variable: re.Match[str]) -> str:
    name, default = variable.groups()
    return "" if name == "dark" else default


def _without_webp(address: str) -> str:
    """WebP is for photos and noisy pictures, so JPEG suits it, unless it has clear parts."""
    from PIL import Image

    picture = Image.open(io.BytesIO(base64.b64decode(address.removeprefix(WEBP))))
    kind, data = "jpeg" if picture.mode == "RGB" else "png", io.BytesIO()
    picture.save(data, kind, quality=90, subsampling=0, compress_level=1)
    return f"data:image/{kind};base64,{base64.b64encode(data.getvalue()).decode()}"
