"""Any Matplotlib figure for the pages, under any version of Matplotlib."""

from __future__ import annotations

import base64
import io
from typing import TYPE_CHECKING

from generator.outputs import Drawing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PICTURE_DPI = 144


def to_drawing(figure: Figure) -> Drawing:
    """The figure as our SVG, or else as Matplotlib's own picture. It is left as it was.

    If Matplotlib can't draw it either, the fault is the figure's, and Matplotlib's error is raised.
    """
    try:
        # Here, because a Matplotlib that we have not met may fail even the imports.
        from generator.worker.svg.rendering import to_svg

        return to_svg(figure)
    except Exception as error:
        cause = f"{type(error).__name__}: {error}".splitlines()[0]
    return _own_picture(figure, cause)


def _own_picture(figure: Figure, cause: str) -> Drawing:
    import matplotlib
    from PIL import Image

    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=PICTURE_DPI, bbox_inches="tight")
    width, height = (side * 72 / PICTURE_DPI for side in Image.open(png).size)
    size = f'width="{width}" height="{height}"'
    address = f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
    # The white is for a transparent figure on a dark page.
    svg = f'<rect {size} fill="#ffffff"/>\n<image {size} href="{address}"/>'
    notice = (
        f"This is Matplotlib's own picture. fitbook could not draw it as SVG under Matplotlib "
        f"{matplotlib.__version__} ({cause})."
    )
    return Drawing(svg, width, height, notice=notice)
