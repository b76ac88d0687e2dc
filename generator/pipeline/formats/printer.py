"""Having a browser print pages, one after another."""

import base64
import json
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from socketserver import StreamRequestHandler, ThreadingTCPServer
from typing import Any, NamedTuple, Self
from urllib.parse import unquote_to_bytes

from generator.errors import ReportError
from generator.pipeline.formats.browser import find_browser
from generator.pipeline.formats.devtools import NoDevTools, Tab

PICTURE_SECONDS = 20
CHART_SECONDS = 300  # for all of them
PAGES_PER_BROWSER = 25  # since each leaves it holding a few megabytes more
WAIT_FOR_PAGE = Path(__file__).with_name("wait_for_page.js")

# The policy keeps an output's script from leading its frame to another address.
HEADERS = (
    b"HTTP/1.0 200 OK\r\n"
    b"Content-Type: text/html; charset=utf-8\r\n"
    b"Content-Security-Policy: frame-src data: blob:\r\n"
    b"Cache-Control: no-store\r\n\r\n"
)
BLANK_PAGE = b'<link rel="icon" href="data:,">'  # the icon spares a request


class Printed(NamedTuple):
    pdf: bytes
    missing_pictures: list[str]
    unprinted: list[str]  # the page's words for each output that paper lacks


class Printer:
    """A session has one, so that many files share the cost of starting a browser."""

    def __init__(self) -> None:
        self._server = PageServer()
        self._tab: Tab | None = None
        self._pages_opened = 0  # in that tab

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._close_browser()
        threading.Thread(target=self._server.shutdown, daemon=True).start()  # which takes a while

    def start(self) -> None:
        """Start the browser, if there is one, so that it gets ready while the page is built."""
        if self._tab and self._tab.has_stopped:
            self._close_browser()
        if not self._tab and (browser := find_browser()):
            self._tab = Tab(browser, self._server.address)

    def print(self, page: str) -> Printed:
        try:
            pdf, state = self._print_in_tab(page)
        except NoDevTools:
            pdf, state = self._print_by_command(page)
        return Printed(pdf, state.get("missingPictures", []), state.get("unprinted", []))

    def _print_in_tab(self, page: str) -> tuple[bytes, dict[str, Any]]:
        with self._opened(page) as (tab, state):
            result = tab.call(
                "Page.printToPDF",
                generateTaggedPDF=True,
                preferCSSPageSize=True,
                printBackground=True,
                transferMode="ReturnAsStream",  # one message can't hold a large PDF
            )
            return b"".join(_chunks(tab, result["stream"])), state

    def _print_by_command(self, page: str) -> tuple[bytes, dict[str, Any]]:
        from generator.pipeline.formats.print_command import print_address, with_report

        page = with_report(page, _page_state(waits_for_load=False))
        address = self._server.publish(page.encode())
        return print_address(str(find_browser()), address), self._server.report

    def evaluate(self, page: str, expression: str) -> Any:
        """The value of some JavaScript, once the page has drawn its charts."""
        with self._opened(page) as (tab, _):
            return _value(tab, expression)

    @contextmanager
    def _opened(self, page: str) -> Iterator[tuple[Tab, dict[str, Any]]]:
        """The tab once the page is ready, with what wait_for_page.js tells of it.

        No page may affect the next. So the browser is replaced after one that failed, ran an
        output's scripts or used the web.
        """
        self.start()
        assert self._tab, "the caller looks for a browser first"
        tab, is_reusable = self._tab, False
        try:
            navigation = tab.call("Page.navigate", url=self._server.publish(page.encode()))
            if "errorText" in navigation:
                raise ReportError(f"The browser could not open the page: {navigation['errorText']}")
            state = _value(tab, _page_state(waits_for_load=True))
            yield tab, state
            self._pages_opened += 1
            is_reusable = state["isInert"] and self._pages_opened < PAGES_PER_BROWSER
        finally:
            if not is_reusable:
                self._close_browser()

    def _close_browser(self) -> None:
        if self._tab:
            self._tab.close()
            self._tab, self._pages_opened = None, 0


def _page_state(waits_for_load: bool) -> str:
    """JavaScript for a promise of what wait_for_page.js tells."""
    function = WAIT_FOR_PAGE.read_text(encoding="utf-8")
    return f"({function})({PICTURE_SECONDS}, {CHART_SECONDS}, {json.dumps(waits_for_load)})"


def _value(tab: Tab, expression: str) -> Any:
    answer = tab.call(
        "Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True
    )
    if "exceptionDetails" in answer:
        raise ReportError(f"The page failed in the browser: {answer['exceptionDetails']['text']}")
    return answer["result"].get("value")


def _chunks(tab: Tab, stream: str) -> Iterator[bytes]:
    while True:
        chunk = tab.call("IO.read", handle=stream, size=1 << 24)
        yield base64.b64decode(chunk["data"]) if chunk["base64Encoded"] else chunk["data"].encode()
        if chunk["eof"]:
            break
    tab.call("IO.close", handle=stream)


class PageServer(ThreadingTCPServer):
    """Gives the browser one page at a time, at an address that nobody else knows."""

    daemon_threads = True

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), PageHandler)
        self.address = f"http://127.0.0.1:{self.server_address[1]}"
        self.pages: dict[bytes, bytes] = {}
        self.report: dict[str, Any] = {}  # what the page sent back as its address's query

    def serve(self) -> None:
        with self:
            self.serve_forever()

    def publish(self, page: bytes) -> str:
        """Serve this page in place of the last, and give its address."""
        path = f"/{os.urandom(16).hex()}"
        self.pages, self.report = {path.encode(): page}, {}
        return self.address + path

    def handle_error(self, *_: object) -> None:
        """The browser hangs up when it exits, and opens connections that it never uses."""


class PageHandler(StreamRequestHandler):
    """http.server would do as well, but is slow to import."""

    server: PageServer

    def handle(self) -> None:
        _, address, _ = self.rfile.readline().split()
        path, _, query = address.partition(b"?")
        if query and path in self.server.pages:
            self.server.report = json.loads(unquote_to_bytes(query))
        while self.rfile.readline().strip():  # the headers
            pass
        self.wfile.write(HEADERS + self.server.pages.get(address, BLANK_PAGE))
