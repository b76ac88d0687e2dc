"""Jupyter's outputs as ours, whether the code has just displayed them or a notebook saved them."""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import groupby
from typing import TYPE_CHECKING, Any

from generator.outputs import Bundle, Output, Outputs, Picture, Text

if TYPE_CHECKING:
    from generator.project.notebook import Cell

PICTURES = {
    "image/svg+xml": ".svg",
    "image/png": ".png",
    "image/jpeg": ".jpg",
    "image/gif": ".gif",
    "image/webp": ".webp",
}
BINARY = re.compile(r"image/(?!svg)|audio/|video/|application/pdf")

RESET = "\x1b[0m"
COLOUR = re.compile(r"\x1b\[([\d;:]*)m")
# Any other escape code moves the cursor or names a link. Our own markers are unprintable too.
UNPRINTABLE = re.compile(
    r"\x1b\[(?![\d;:]*m)[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b\(B"
    r"|\x1b(?!\[[\d;:]*m)|[\x00-\x07\x0b\x0c\x0e-\x1a\x1c-\x1f\x7f\ufdd0-\ufdef\U00100000-\U0010ffff]"
)
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f\ufdd0-\ufdef\U00100000-\U0010ffff]")
# An object's place in memory differs from run to run, and tells nothing.
ADDRESS = re.compile(r" at 0x[0-9a-fA-F]{6,}(?=[>,])")
HOME_FOLDER = re.compile(
    r"(?<![\w./-])(?:/home|/Users|/mnt/[a-z]/Users)/[^/\s:'\"]+"
    r"|\b[A-Za-z]:[\\/]+Users[\\/]+[^\\/\n:'\"]+(?=[\\/])"
)

# What a plotting call hands back. A run knows it by its type, but a notebook saves only its text.
ARTIST = re.compile(
    r"\[?(Text\(-?[\d.]|<(matplotlib|mpl_toolkits|seaborn|Axes|Figure|IPython\.core\.display))"
    r"|array\(\[+<(matplotlib|Axes)|(?s:[({].*<(BarContainer|a list of|matplotlib\.).*[)}]$)"
)
# Colab's `files.upload()` hands back each file's name and bytes, kaggle.json among them.
UPLOADED_FILES = re.compile(r"\{(['\"]).+?\1: b['\"]")
FILE_NAME = re.compile(r"\{['\"][^'\"]*\.\w+['\"]")


def as_on_screen(text: str) -> str:
    """What a terminal would be left showing: a progress bar's last state, and the colours."""
    lines = UNPRINTABLE.sub("", text).split("\n")
    last = (_erased(line.rstrip("\r\b").rpartition("\r")[2]).rstrip() for line in lines)
    shown = ADDRESS.sub("", "\n".join(last)).strip("\n")
    return shown if without_colours(shown).strip() else ""


def without_colours(text: str) -> str:
    return COLOUR.sub("", text)


def from_bundle(data: Mapping[str, Any], metadata: Mapping[str, Any]) -> Output | None:
    """Every form of a displayed value as plain data, or None if there is nothing to show."""
    forms = {kind: _form(kind, content) for kind, content in data.items()}
    forms = {kind: form for kind, form in forms.items() if form not in ("", b"", None)}
    return Bundle(forms, _plain(dict(metadata))) if forms else None


def picture_in(bundle: Bundle) -> Picture | None:
    for kind, suffix in PICTURES.items():
        if form := bundle.data.get(kind):
            sizes = bundle.metadata.get(kind, bundle.metadata)
            width = str(sizes.get("width", "")) if isinstance(sizes, dict) else ""
            data = form.encode() if isinstance(form, str) else form
            return Picture(data, suffix, int(width) if width.isdecimal() else None)
    return None


def saved_outputs(cells: Iterable[Cell]) -> Outputs:
    """What a notebook showed when it was last saved."""
    cells = list(cells)
    has_uploads = any("upload(" in cell.source for cell in cells)
    shown = [_saved(cell, has_uploads) for cell in cells]
    bundles = (output for cell in shown for output in cell if isinstance(output, Bundle))
    pictures = filter(None, map(picture_in, bundles))
    return Outputs(cells=shown, figures={str(n): p for n, p in enumerate(pictures, start=1)})


def _erased(line: str) -> str:
    """Each backspace takes away the character before it."""
    if "\b" not in line:
        return line
    kept: list[str] = []
    for character in without_colours(line):
        if character == "\b":
            del kept[-1:]
        else:
            kept.append(character)
    return "".join(kept) + (RESET if "\x1b" in line else "")


def _form(kind: str, content: Any) -> Any:
    if kind.endswith("json"):
        return _plain(content)
    if isinstance(content, bytes):
        return content if BINARY.match(kind) else _form(kind, content.decode(errors="replace"))
    with suppress(TypeError, ValueError):  # a damaged form leaves the others
        text = "".join(content)  # a notebook may store it as a list of lines
        if BINARY.match(kind):
            return base64.b64decode(text)
        return as_on_screen(text) if kind == "text/plain" else CONTROL.sub("", text)
    return None


def _plain(value: Any) -> Any:
    """A copy that holds none of the author's types, and that later changes don't reach."""
    return json.loads(json.dumps(value, default=str, skipkeys=True))


def _saved(cell: Cell, has_uploads: bool) -> list[Output]:
    outputs: list[Output | None] = []
    for stream, run in groupby(cell.outputs, lambda saved: saved.get("name")):
        if stream:  # a stream is saved in pieces, which may break in mid-line
            text = "".join("".join(piece.get("text", "")) for piece in run)
            outputs.append(_message(text) if stream == "stderr" else Text(as_on_screen(text)))
            continue
        for saved in run:
            if saved.get("output_type") == "error":
                outputs.append(Text(_message(f"{saved.get('ename')}: {saved.get('evalue')}").text))
            else:
                outputs.append(from_bundle(saved.get("data") or {}, saved.get("metadata") or {}))
    return [output for output in outputs if output and not _is_leftover(output, has_uploads)]


def _message(text: str) -> Text:
    """A warning names the file that gave it, whose path holds the author's user name."""
    return Text(HOME_FOLDER.sub("~", as_on_screen(text)), "messages")


def _is_leftover(output: Output, has_uploads: bool) -> bool:
    """Whether it is empty, or only a by-product of plotting or of uploading."""
    if not isinstance(output, Bundle):
        return isinstance(output, Text) and not output.text
    html = output.data.get("text/html", "")
    if "google.colab" in html and 'type="file"' in html:
        return True  # the button of `files.upload()`, with the uploaded files' names
    if output.data.keys() != {"text/plain"}:
        return False
    is_upload = UPLOADED_FILES.match(output.text) and (has_uploads or FILE_NAME.match(output.text))
    return bool(is_upload or ARTIST.match(output.text))
