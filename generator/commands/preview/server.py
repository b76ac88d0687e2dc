"""A preview server for this machine alone. It serves the site, and nothing around it."""

import json
import mimetypes
import secrets
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from generator.project.inputs import TEMPLATES

ADDRESS = "127.0.0.1"
STATE = "/.fitbook-state"
PLACEHOLDER = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>{heading}</title>
<body style="max-width: 36rem; margin: 18vh auto; padding: 1rem; font: 1.1rem/1.6 system-ui">
<h1>{heading}</h1>
<p>{advice}</p>
"""


class PreviewServer(ThreadingHTTPServer):
    """`site` is a folder, or a lone .html file that is served at / without its neighbours."""

    def __init__(self, site: Path, port: int) -> None:
        super().__init__((ADDRESS, port), Handler)
        self.site = site
        self.version, self.error = secrets.token_hex(8), ""
        self.progress = ""  # what the build is doing, such as "Running hw3 for 12 s"
        self._built = False

    def announce(self, error: str = "") -> None:
        """Tell the open pages to reload, or to show why the build failed."""
        self.error, self.progress, self._built = error, "", True
        if not error or not self._has_site():
            self.version = secrets.token_hex(8)

    def find(self, path: str) -> Path | None:
        """The site's file at this address."""
        site = self.site.resolve()
        if site.is_file():
            return site if path == "/index.html" else None
        file = (site / path.replace("\0", "").lstrip("/")).resolve()
        visible = file.is_relative_to(site) and "/." not in f"/{file.relative_to(site).as_posix()}"
        return file if visible and file.is_file() else None

    def placeholder(self) -> str:
        """A page that says why there is nothing to show at an address."""
        if not self._built or (self.progress and not self._has_site()):
            heading, advice = "The site is being built", "It will appear here when it is ready."
        elif self._has_site():
            heading, advice = "There is no such page", '<a href="/">Go to the start.</a>'
        elif self.error:
            heading, advice = "The build failed", "Mend what the message below names, and save."
        else:
            heading, advice = "The site was deleted", "Save any file to build it again."
        return PLACEHOLDER.format(heading=heading, advice=advice)

    def handle_error(self, *_: object) -> None:
        """A browser that hangs up in mid-answer is no news."""

    def _has_site(self) -> bool:
        return self.find("/index.html") is not None


class Handler(BaseHTTPRequestHandler):
    server: PreviewServer

    def do_GET(self) -> None:
        path, version = unquote(urlsplit(self.path).path), self.server.version
        # Another site could point its own name at this address, and then read the draft.
        if self.headers.get("Host", "").partition(":")[0] not in (ADDRESS, "localhost"):
            self.send_error(HTTPStatus.FORBIDDEN)
        elif path == STATE:
            state = {
                "version": version,
                "error": self.server.error,
                "progress": self.server.progress,
            }
            self._send(HTTPStatus.OK, "application/json", json.dumps(state).encode())
        elif file := self.server.find(path + "index.html" * path.endswith("/")):
            kind = mimetypes.guess_type(file)[0] or "application/octet-stream"
            body = file.read_bytes() + (_reloader(version) if kind == "text/html" else b"")
            self._send(HTTPStatus.OK, kind, body)
        elif self.server.find(f"{path}/index.html"):
            self.send_response(HTTPStatus.FOUND)
            self.send_header("Location", quote(f"/{path.strip('/')}/"))
            self.end_headers()
        else:
            body = self.server.placeholder().encode() + _reloader(version)
            self._send(HTTPStatus.NOT_FOUND, "text/html", body)

    def log_message(self, *_: object, **__: object) -> None:
        """The terminal is kept for the build's messages."""

    def _send(self, status: HTTPStatus, kind: str, body: bytes) -> None:
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.send_header("Cross-Origin-Resource-Policy", "same-origin")
        self.end_headers()
        self.wfile.write(body)


def _reloader(version: str) -> bytes:
    script = (TEMPLATES / "reload.js").read_text(encoding="utf-8")
    return f'<script data-state="{STATE}" data-version="{version}">{script}</script>'.encode()
