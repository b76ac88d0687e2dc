"""Jupyter's outputs as ours, whether the code has just displayed them or a notebook saved them."""

from __future__ import annotations

import base64
import re
from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import Any

from generator.outputs import Output, Outputs, Picture, Text
from generator.project.notebook import Cell, joined

PICTURES = {"image/svg+xml": ".svg", "image/png": ".png", "image/jpeg": ".jpg", "image/gif": ".gif"}
ESCAPE_CODE = re.compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\n]*\x07)")
UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f\ufdd0-\ufdef\U00100000-\U0010ffff]")
ADDRESS = re.compile(
    r" at 0x[0-9a-fA-F]{6,}(?=[>,])"
)  # it differs from run to run, and tells nothing
# A value that tells a reader nothing. Colab's `files.upload()` echoes each file, kaggle.json too.
LEFTOVER = re.compile(
    r"\[?(Text\(|<(matplotlib|mpl_toolkits|seaborn|Axes|Figure|IPython\.core\.display))"
    r"|(?s:\(.*<(BarContainer|a list of).*\)$)|\{'[^']+': b['\"]"
)
WIDGET = "application/vnd.jupyter.widget-view+json"  # its text is its first state, such as 0%


def as_on_screen(text: str) -> str:
    """What a terminal would be left showing: no colour codes, and a progress bar's last state."""
    lines = ESCAPE_CODE.sub("", text).split("\n")
    last = (re.split("\b+|\r", line.rstrip("\r\b"))[-1].rstrip() for line in lines)
    return ADDRESS.sub("", UNPRINTABLE.sub("", "\n".join(last))).strip("\n")


def from_bundle(data: Mapping[str, Any], metadata: Mapping[str, Any]) -> Output | None:
    """The richest form that works on a page without scripts."""
    for kind, suffix in PICTURES.items():
        if picture := data.get(kind):
            if not isinstance(picture, bytes):
                text = joined(picture)
                picture = text.encode() if suffix == ".svg" else base64.b64decode(text)
            width = str(metadata.get(kind, {}).get("width", ""))
            return Picture(picture, suffix, int(width) if width.isdigit() else None)
    html = joined(data.get("text/html", ""))
    if html and ("<table" in html or "<script" not in html):
        return Text(UNPRINTABLE.sub("", html), "html")
    if markdown := joined(data.get("text/markdown") or data.get("text/latex") or ""):
        return Text(UNPRINTABLE.sub("", markdown), "markdown")
    if text := as_on_screen(joined(data.get("text/plain", ""))):
        return None if WIDGET in data or LEFTOVER.match(text) else Text(text)
    return Text("[An interactive output, which a page can't show]", "messages") if data else None


def saved_outputs(cells: Iterable[Cell]) -> Outputs:
    """What a notebook showed when it was last saved."""
    shown = [_saved(cell) for cell in cells]
    pictures = [output for cell in shown for output in cell if isinstance(output, Picture)]
    return Outputs(cells=shown, figures={str(n): p for n, p in enumerate(pictures, start=1)})


def _saved(cell: Cell) -> list[Output]:
    outputs: list[Output | None] = []
    for stream, run in groupby(cell.outputs, lambda saved: saved.get("name")):
        if stream:  # a stream is saved in pieces, which may break in mid-line
            text = as_on_screen("".join(joined(piece.get("text", "")) for piece in run))
            outputs.append(Text(text, "messages" if stream == "stderr" else "printed"))
            continue
        for saved in run:
            if saved.get("output_type") == "error":
                outputs.append(Text(as_on_screen(f"{saved.get('ename')}: {saved.get('evalue')}")))
            else:
                outputs.append(from_bundle(saved.get("data", {}), saved.get("metadata", {})))
    return [output for output in outputs if output and getattr(output, "text", True)]
