"""A downloaded figure in programs that know no CSS variables."""

import base64
import io
import re

import numpy as np
import pytest
import resvg_py
from matplotlib.figure import Figure
from PIL import Image, ImageColor
from support import ROOT

from generator.figures.export import to_panel
from generator.figures.style import DATA, FIT, INK, PURPLE, canvas
from generator.outputs import ID_PREFIX
from generator.pages.exhibits.plain_svg import plain_svg
from generator.pages.templates import Templates
from generator.text import unmarked
from generator.worker.svg.drawing import to_drawing


def download(template, figure):
    templates = Templates({file.name: file for file in (ROOT / "templates").glob("*.html")})
    svg = templates.macros(template).standalone(figure)
    return plain_svg(unmarked(str(svg)).replace(ID_PREFIX, "p"))


def test_a_panel_is_drawn_whole_without_what_only_browsers_know():
    axes = canvas()
    axes.plot([0, 1], label="R&D\x0b", **FIT)
    axes.plot([0.5], [0.2], **DATA)
    axes.bar([1], [0.1], color="gold", hatch="//", label="hatched")
    svg = download("exhibits.html", to_panel(axes))
    assert not re.search(r"var\(| href=| style=|\)scale|(?s:.)<svg", svg)
    picture = Image.open(io.BytesIO(resvg_py.svg_to_bytes(svg_string=svg))).convert("RGB")
    for point, colour in [((0.5, 0.5), PURPLE), ((0.5, 0.2), INK)]:
        x, y = axes.transData.transform(point)
        assert picture.getpixel((1.5 * x, 1.5 * (300 - y))) == ImageColor.getrgb(colour)


@pytest.mark.parametrize(("channels", "kind"), [(3, "JPEG"), (4, "PNG")])
def test_a_photo_is_not_left_as_webp(channels, kind):
    figure = Figure()
    figure.subplots().imshow(np.random.default_rng(0).random((200, 200, channels)))
    drawing = to_drawing(figure)
    assert "image/webp" in drawing.svg
    svg = download("drawings.html", drawing)
    picture = Image.open(io.BytesIO(resvg_py.svg_to_bytes(svg_string=svg)))
    assert picture.width == pytest.approx(drawing.width * 96 / 72, abs=1)
    [data] = re.findall(r'xlink:href="data:.*?,(.*?)"', svg)
    assert Image.open(io.BytesIO(base64.b64decode(data))).format == kind
