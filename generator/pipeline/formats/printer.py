"""Having a browser print a page to a PDF."""

import os
import secrets
import sys
import time
from contextlib import ExitStack
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from subprocess import DEVNULL, Popen, TimeoutExpired
from tempfile import TemporaryDirectory
from typing import Self
from urllib.parse import unquote

from generator.errors import ReportError
from generator.pipeline.formats.browser import SETTING, is_confined

PRINT_SECONDS = 600
PICTURE_SECONDS = 20
CHART_SECONDS = 300  # for all of them

# Even with no window, the browser would prepare its toolbar and more, which is slow.
UNUSED_FEATURES = (
    "InitialWebUI",
    "MediaRouter",
    "OptimizationHints",
    "PreloadTopChromeWebUI",
    "SpareRendererForSitePerProcess",
    "Translate",
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxPopup",
)
FLAGS = (
    "--headless",
    "--no-pdf-header-footer",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-component-extensions-with-background-pages",
    "--disable-default-apps",
    "--disable-extensions",
    f"--disable-features={','.join(UNUSED_FEATURES)}",
    "--disable-field-trial-config",
    "--disable-sync",
    "--disable-gpu",
    "--enable-unsafe-swiftshader",  # WebGL without a GPU, which Plotly's 3-D charts need
    "--password-store=basic",  # or Linux asks to unlock the keyring,
    "--use-mock-keychain",  # and macOS the keychain
    "--edge-skip-compat-layer-relaunch",  # or Edge may start a copy of itself and exit
)

# A picture on the web may never arrive. Print without it after a while, and tell the server.
WATCH_PICTURES = """<script>
for (const picture of document.querySelectorAll("img[src]:not([src^='data:'])")) {
  const giveUp = () => {
    const request = new XMLHttpRequest();
    request.open("GET", `?${encodeURIComponent(picture.src)}`, false);
    request.send();
    const text = `[${picture.alt || picture.src}]`;
    picture.src = "data:,"; // or the page would wait for it still
    picture.replaceWith(text);
  };
  const check = () => picture.isConnected && !picture.naturalWidth && giveUp();
  picture.loading = "eager";
  picture.onerror = check;
  setTimeout(check, %d);
  if (picture.complete) check();
}
</script>"""

# The browser prints once the page has loaded, and a frame that is still being written delays that.
# So wait in this way for the charts and for the frames' heights, and then tell what paper lacks.
WAIT_FOR_OUTPUTS = """<script>
if (document.querySelector(".plotly, .framed, .unprinted")) {
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const holder = Object.assign(document.createElement("iframe"), { hidden: true });
  document.body.append(holder);
  holder.contentDocument.open();
  addEventListener("DOMContentLoaded", async () => {
    await Promise.race([Promise.all([window.chartsDrawn, window.framesSized]), pause(%d)]);
    const lacking = document.querySelectorAll(".unprinted, .plotly:not(:has(img, .unprinted))");
    for (const note of lacking) {
      const text = note.dataset.failure ?? note.textContent;
      await fetch(location.pathname, { method: "POST", body: text });
    }
    holder.contentDocument.close();
  });
}
</script>"""
# No output's script may lead its frame to another address while the page is printed.
POLICY = "frame-src data: blob:"


class PageServer(ThreadingHTTPServer):
    """Gives one page to the browser, at an address that nobody else knows."""

    timeout = 0.01

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), PageHandler)
        self.path = f"/{secrets.token_hex(16)}"
        self.page = b""
        self.missing_pictures: list[str] = []
        self.unprinted: list[str] = []  # the page's words for each output that paper lacks

    def server_bind(self) -> None:
        """HTTPServer's would look up this machine's name, which can take seconds on macOS."""
        self.socket.bind(self.server_address)
        self.server_port = self.socket.getsockname()[1]

    def handle_error(self, *_: object) -> None:
        """The browser hangs up when we stop it."""


class PageHandler(BaseHTTPRequestHandler):
    server: PageServer

    def do_GET(self) -> None:
        path, _, picture = self.path.partition("?")
        if path != self.server.path:
            return self.send_error(HTTPStatus.NOT_FOUND)
        if picture:
            self.server.missing_pictures.append(unquote(picture))
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Security-Policy", POLICY)
        self.end_headers()
        self.wfile.write(b"" if picture else self.server.page)

    def do_POST(self) -> None:
        if self.path != self.server.path:
            return self.send_error(HTTPStatus.NOT_FOUND)
        self.server.unprinted.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
        self.send_response(HTTPStatus.NO_CONTENT)
        self.end_headers()

    def log_message(self, *_: object, **__: object) -> None:
        """The terminal is kept for the build's messages."""


class Printer:
    """A browser that prints one page. It starts at once, and gets ready while the page is built.

    It writes in a temporary folder. Only a browser that can't reach one uses `folder` for a moment.
    """

    def __init__(self, browser: str, folder: Path) -> None:
        self.browser, self.folder = browser, folder
        with ExitStack() as stack:
            self._server = server = stack.enter_context(PageServer())
            self.missing_pictures, self.unprinted = server.missing_pictures, server.unprinted
            profile = stack.enter_context(
                TemporaryDirectory("-fitbook", ignore_cleanup_errors=True)
            )
            self._log = Path(profile, "log.txt")
            name = f"fitbook-{secrets.token_hex(4)}.pdf"
            self._pdf = Path(folder if is_confined(browser) else profile, name)
            stack.callback(self._pdf.unlink, missing_ok=True)

            command = [browser, *FLAGS, f"--user-data-dir={profile}", f"--print-to-pdf={self._pdf}"]
            if sys.platform == "linux" and os.geteuid() == 0:
                command.append("--no-sandbox")  # Chromium refuses to sandbox root
            command.append(f"http://127.0.0.1:{server.server_port}{server.path}")
            with self._log.open("wb") as log:
                self._process = Popen(command, stdin=DEVNULL, stdout=log, stderr=log)
            stack.callback(self._stop)
            self._cleanup = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def print(self, page: str) -> bytes:
        """Watch for the file, not for the browser's exit: on macOS, Chrome may never exit."""
        page += WATCH_PICTURES % (1000 * PICTURE_SECONDS)
        self._server.page = (page + WAIT_FOR_OUTPUTS % (1000 * CHART_SECONDS)).encode()
        deadline, has_exited = time.monotonic() + PRINT_SECONDS, False
        while not has_exited and time.monotonic() < deadline:
            self._server.handle_request()
            has_exited = self._process.poll() is not None
            if (data := self._written()).rstrip().endswith(b"%%EOF"):
                self._process.terminate()
                return data
        said = self._log.read_text(encoding="utf-8", errors="replace").strip().rpartition("\n")[2]
        failure = "stopped" if has_exited else f"ran for {PRINT_SECONDS // 60} minutes"
        advice = f"Name another Chrome, Edge or Chromium in {SETTING}."
        message = f"The browser {failure} without making a PDF. {advice}"
        raise ReportError(f"{message} It said: {said}" if said else message)

    def _written(self) -> bytes:
        try:
            return self._pdf.read_bytes()
        except (FileNotFoundError, PermissionError):  # Windows locks a file that is being written
            return b""

    def _stop(self) -> None:
        self._process.terminate()
        try:
            self._process.wait(timeout=3)
        except TimeoutExpired:
            self._process.kill()
            self._process.wait()
