"""A preview server for this machine alone. It serves the site, and nothing around it."""

import json
import mimetypes
import secrets
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from generator.project.program import TEMPLATES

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
    """It serves a report's `site`, or files that it holds in memory in place of that."""

    def __init__(self, site: Path | None, port: int) -> None:
        super().__init__((ADDRESS, port), Handler)
        self.site, self.files = site, dict[str, bytes]()
        self.version, self.error = secrets.token_hex(8), ""
        self.progress = ""  # what the build is doing, such as "Running hw3.py for 12 s"
        self.drafts: list[str] = []  # such as "hw3.ipynb resumed after cell 4"
        self.wants_whole_run = threading.Event()
        self._built = False

    def show(self, files: dict[str, bytes] | None, drafts: list[str]) -> None:
        self.files, self.drafts = files or {}, drafts

    def announce(self, error: str = "") -> None:
        """Tell the open pages to reload, or to show why the build failed."""
        self.error, self.progress, self._built = error, "", True
        if not error or not self._has_site():
            self.version = secrets.token_hex(8)

    def find(self, path: str) -> bytes | None:
        """The site's file at this address."""
        if self.files or not self.site:
            return self.files.get(path.removeprefix("/"))
        site = self.site.resolve()
        file = (site / path.replace("\0", "").lstrip("/")).resolve()
        visible = file.is_relative_to(site) and "/." not in f"/{file.relative_to(site).as_posix()}"
        return file.read_bytes() if visible and file.is_file() else None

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
        name = f"{path}index.html" if path.endswith("/") else path
        if not self._is_local():
            self.send_error(HTTPStatus.FORBIDDEN)
        elif path == STATE:
            state = {
                "version": version,
                "error": self.server.error,
                "progress": self.server.progress,
                "drafts": self.server.drafts,
            }
            self._send(HTTPStatus.OK, "application/json", json.dumps(state).encode())
        elif (data := self.server.find(name)) is not None:
            kind = mimetypes.guess_type(name)[0] or "application/octet-stream"
            body = data + (_reloader(version) if kind == "text/html" else b"")
            self._send(HTTPStatus.OK, kind, body)
        elif self.server.find(f"{path}/index.html"):
            self.send_response(HTTPStatus.FOUND)
            self.send_header("Location", quote(f"/{path.strip('/')}/"))
            self.end_headers()
        else:
            body = self.server.placeholder().encode() + _reloader(version)
            self._send(HTTPStatus.NOT_FOUND, "text/html", body)

    def do_POST(self) -> None:
        """A page asks for a run from the top. Only ours can know the version."""
        if self._is_local() and self.path == f"{STATE}?{self.server.version}":
            self.server.wants_whole_run.set()
            self._send(HTTPStatus.ACCEPTED, "text/plain", b"")
        else:
            self.send_error(HTTPStatus.FORBIDDEN)

    def log_message(self, *_: object, **__: object) -> None:
        """The terminal is kept for the build's messages."""

    def _is_local(self) -> bool:
        """Another site could point its own name at this address, and then read the draft."""
        return self.headers.get("Host", "").partition(":")[0] in (ADDRESS, "localhost")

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
