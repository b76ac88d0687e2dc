"""Our SVG against Matplotlib's own PNG, in the Python that FITBOOK_PYTHON names, if it is set."""

import io
import os
import subprocess
import sys
from pathlib import Path

import matplotlib
import numpy as np
import pytest
import resvg_py
from PIL import Image, ImageFilter
from support import ROOT

from generator.pages.exhibits.plain_svg import plain_svg

FONTS = Path(matplotlib.get_data_path(), "fonts", "ttf")


def run(*arguments):
    python = os.environ.get("FITBOOK_PYTHON") or sys.executable
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    subprocess.run([python, *arguments], env=environment, check=True)


def worst_difference(svg, png):
    """From 0 to 255, through a blur that forgives a shift of a pixel but not a missing mark."""
    expected = Image.open(png).convert("RGB")
    data = resvg_py.svg_to_bytes(
        svg_string=plain_svg(svg),
        width=expected.width,
        background="white",
        font_dirs=[str(FONTS)],
        skip_system_fonts=True,
    )
    drawn = Image.open(io.BytesIO(data)).convert("RGB").resize(expected.size)
    blurred = [
        np.array(each.filter(ImageFilter.GaussianBlur(5)), int) for each in (drawn, expected)
    ]
    return np.abs(np.subtract(*blurred)).max()


@pytest.mark.slow
def test_each_figure_looks_as_matplotlib_draws_it(tmp_path):
    run(Path(__file__).with_name("gallery.py"), tmp_path)
    differences = {}
    for png in tmp_path.glob("*.png"):
        svg = png.with_suffix(".svg").read_text("utf-8")
        differences[png.stem] = worst_difference(svg, png)
    assert len(differences) > 15
    assert {name: worst for name, worst in differences.items() if worst > 50} == {}


UNKNOWN_MATPLOTLIB = """
import sys
import matplotlib.backends.backend_agg, matplotlib.figure, matplotlib.font_manager as fonts

sys.modules["matplotlib.backends.backend_mixed"] = None
del fonts.FontManager.get_font_names

from generator.worker.svg.drawing import to_drawing
from generator.worker.svg.fonts import accept_any_script

accept_any_script()
figure = matplotlib.figure.Figure()
figure.subplots().set_title("title")
drawing = to_drawing(figure)
assert "backend_mixed" in drawing.notice and "image/png" in drawing.svg
"""


def test_a_matplotlib_that_fails_our_imports_and_patches_still_gives_a_picture():
    run("-c", UNKNOWN_MATPLOTLIB)
