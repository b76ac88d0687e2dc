"""What an HTML output loads: the author's files, which go inside it, and anything on the web."""

import html
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import PurePath
from urllib.parse import unquote

from generator.pages.article.attachments import Attachments
from generator.pages.article.photos import without_metadata
from generator.pages.layout.inlining import MEDIA_TYPES, data_address

SOURCE = re.compile(
    r"""(?P<start><(?P<tag>img|audio|video|source|iframe)\b[^<>]*?\s)src\s*=\s*"""
    r"""(?:"(?P<double>[^"]*)"|'(?P<single>[^']*)'|(?P<bare>[^\s"'>]+))""",
    re.IGNORECASE,
)
SCRIPT = re.compile(r"(<script\b.*?</script>)", re.IGNORECASE | re.DOTALL)
PLACE = re.compile(r"\s(id|class)\s*=|<(canvas|svg|iframe|table)\b", re.IGNORECASE)
SMALLEST_LIBRARY = 100_000  # characters
# A link loads nothing, and neither do the names of SVG's and XML's vocabularies.
NOT_LOADED = re.compile(r"""<a\s[^<>]*>|<metadata>.*?</metadata>|xmlns[:\w]*=\S+|<!DOCTYPE[^>]*>""")
WEB_ADDRESS = re.compile(
    r"""(?:(?:["'`]|=|url\()https?:|(?:src|href)=["'])//(?!www\.w3\.org/)([\w{}.:-]+)"""
)
# Matplotlib's animation takes only its buttons' icons from the web. frame.html has others.
ANIMATION_ICONS = re.compile(r'<link rel="stylesheet"\s+href="[^"]*/font-awesome[^"]*">')


def hosts_in(markup: str) -> list[str]:
    """The sites that it loads from. A map's are inside the attribute of a frame of its own."""
    return list(dict.fromkeys(WEB_ADDRESS.findall(NOT_LOADED.sub("", html.unescape(markup)))))


def library_in(markup: str) -> str:
    """The scripts of an output that only loads a library for later ones, as SHAP's initjs does."""
    pieces = SCRIPT.split(markup)
    scripts, has_place_to_draw = "".join(pieces[1::2]), PLACE.search("".join(pieces[::2]))
    return scripts if len(scripts) > SMALLEST_LIBRARY and not has_place_to_draw else ""


def without_animation_icons(markup: str) -> str:
    return ANIMATION_ICONS.sub("", markup) if 'class="anim-buttons"' in markup else markup


def with_files(markup: str, attachments: Attachments, on_missing: Callable[[str], object]) -> str:
    """The HTML with the pictures, recordings and pages that it names put inside it."""

    def inside(source: re.Match[str]) -> str:
        address = html.unescape(source["double"] or source["single"] or source["bare"] or "")
        if re.match(r"(?i)data:|about:|https?:|//|$", address):
            return source[0]
        if source["tag"].lower() == "iframe":
            name, data = _file(address, attachments)
            if name.lower().endswith((".html", ".htm")):
                return f'{source["start"]}srcdoc="{html.escape(data.decode(errors="replace"))}"'
        if content := file_address(address, attachments):
            return f'{source["start"]}src="{content}"'
        on_missing(address)
        return source["start"]

    pieces = SCRIPT.split(markup)  # a tag in a script is only a string
    pieces[::2] = [SOURCE.sub(inside, piece) for piece in pieces[::2]]
    return "".join(pieces)


def file_address(address: str, attachments: Attachments) -> str:
    """A picture or a recording of the author's as a data: address, or "" if there is none."""
    name, data = _file(address, attachments)
    media_type = MEDIA_TYPES.get(PurePath(name).suffix.lower())
    return data_address(media_type, without_metadata(data, name)) if media_type else ""


def _file(address: str, attachments: Attachments) -> tuple[str, bytes]:
    """An output may publish only what a link in the prose may."""
    for name in address, unquote(re.sub("[?#].*", "", address)):
        with suppress(OSError, ValueError):  # no file can have such a name
            if attachments.may_link(name):
                return name, attachments.read(attachments.chapter.folder / name) or b""
    return "", b""
