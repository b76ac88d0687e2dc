"""A page that needs no other file: what it loads or offers from the site goes inside it."""

import base64
import html
import posixpath
import re
from collections.abc import Mapping
from urllib.parse import unquote, urljoin

from markupsafe import escape

# By our own table, since Windows lets any program change what `mimetypes` answers.
MEDIA_TYPES = {
    ".avif": "image/avif",
    ".bmp": "image/bmp",
    ".gif": "image/gif",
    ".jpeg": "image/jpeg",
    ".jpg": "image/jpeg",
    ".m4a": "audio/mp4",
    ".mov": "video/mp4",
    ".mp3": "audio/mpeg",
    ".mp4": "video/mp4",
    ".ogg": "audio/ogg",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".wav": "audio/wav",
    ".webm": "video/webm",
    ".webp": "image/webp",
    ".woff2": "font/woff2",
}

# Text in a page is escaped, so every "<" starts a tag.
TAG = re.compile(r"<script\b[^>]*></script>|<(?:link|a|img|image)\b[^>]*>")
ADDRESS = re.compile(r'(?<=\s)(src|href|xlink:href)="(?!#|//|[a-zA-Z][\w+.-]*:)([^"]+)"')
FONT_FACE = re.compile(r"@font-face\s*{[^}]*url\(([^)]+)\)[^}]*}")

# A font whose name has one of these words is left out unless the page has something for it.
FONT_USES = {
    "math": r"<math|[\u0250-\u1fff\u2070-\u2bff\U0001d400-\U0001d7ff]",
    "italic": r"<(em|i|cite|dfn|var)\b",
}


def self_contained(page: str, path: str, files: Mapping[str, bytes]) -> str:
    """`path` is the page's place among the site's `files`."""
    deferred: dict[str, str] = {}  # by name, since several chapters may ask for one script

    def inline(found: re.Match[str]) -> str:
        tag, address = found[0], ADDRESS.search(found[0])
        if address is None:
            return tag
        name, anchor = resolve(address[2], path)
        if name == path:
            return tag.replace(address[0], f'href="#{escape(anchor)}"')
        if name not in files:
            return tag.replace(address[0], "")
        if tag.startswith("<script"):
            script = f"<script>{_script(files[name])}</script>"
            if " defer" in tag:  # which only a separate file can be
                deferred[name] = script
                return ""
            return script
        if 'rel="stylesheet"' in tag:
            media = "".join(re.findall(r' media="[^"]*"', tag))
            return f"<style{media}>{_style_sheet(name, files, page)}</style>"
        if tag.startswith("<a"):
            tag = re.sub(r' download(="[^"]*")?', "", tag)
            tag = f'{tag[:-1]} download="{escape(posixpath.basename(name))}">'
        return tag.replace(address[0], f'{address[1]}="{_data_address(name, files[name])}"')

    before, end, after = TAG.sub(inline, page).rpartition("</body>")
    return before + "".join(deferred.values()) + end + after


def resolve(address: str, path: str) -> tuple[str, str]:
    """The file and the anchor that a relative address names, on the page at `path`."""
    file, _, anchor = html.unescape(address).partition("#")
    return unquote(urljoin(f"/{path}", file)).removeprefix("/"), anchor


def data_address(media_type: str, data: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"


def _style_sheet(name: str, files: Mapping[str, bytes], page: str) -> str:
    def if_used(face: re.Match[str]) -> str:
        uses = (use for word, use in FONT_USES.items() if word in face[1])
        return face[0] if all(re.search(use, page) for use in uses) else ""

    def inline(url: re.Match[str]) -> str:
        file, _ = resolve(url[1].strip("\"'"), name)
        return f"url({_data_address(file, files[file])})" if file in files else url[0]

    return re.sub(r"url\(([^)#]+)\)", inline, FONT_FACE.sub(if_used, files[name].decode()))


def _script(source: bytes) -> str:
    """An explorer's data holds the author's words, which must not end the script early."""
    return re.sub(r"<(?=/?script|!--)", r"\\u003c", source.decode(), flags=re.IGNORECASE)


def _data_address(name: str, data: bytes) -> str:
    kind = MEDIA_TYPES.get(posixpath.splitext(name)[1].lower(), "application/octet-stream")
    return data_address(kind, data)
