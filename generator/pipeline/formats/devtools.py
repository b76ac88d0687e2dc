"""A browser with one tab and no window, which is driven by the Chrome DevTools Protocol."""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from generator.errors import ReportError
from generator.pipeline.formats.browser import SETTING

START_SECONDS = 120
PRINT_SECONDS = 600
LAUNCHER = Path(__file__).with_name("launcher.py")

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
    "--edge-skip-compat-layer-relaunch",  # or Edge may start a copy of itself and exit,
    "--do-not-de-elevate",  # as may Chrome in an administrator's terminal
)

Message = dict[str, Any]


class NoDevTools(ReportError):
    """The browser stopped before its first answer, as it does where a policy forbids DevTools."""


def browser_command(browser: str) -> list[str]:
    command = [str(Path(browser).absolute()), *FLAGS]
    if sys.platform == "linux" and os.geteuid() == 0:
        command.append("--no-sandbox")  # Chromium refuses to sandbox root
    return command


def browser_failure(what_happened: str, log: bytes) -> ReportError:
    said = log.decode(errors="replace").strip().rpartition("\n")[2]
    advice = f"Name another Chrome, Edge or Chromium in {SETTING}."
    message = f"The browser {what_happened} without making a PDF. {advice}"
    return ReportError(f"{message} It said: {said}" if said else message)


class Tab:
    """Making one starts a browser and has it open `address`, but waits for neither."""

    def __init__(self, browser: str, address: str) -> None:
        launcher = [sys.executable, "-I", "-S", str(LAUNCHER)]
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._launcher = subprocess.Popen(
            [*launcher, *browser_command(browser), "--no-startup-window"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            cwd=tempfile.gettempdir(),  # on Windows, it would lock the author's folder
            # In a group of its own, so that Ctrl-C does not stop it from tidying up.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self.has_stopped = False  # the browser exited, or the tab crashed
        self._answers = SimpleQueue[Message]()
        threading.Thread(target=self._receive, daemon=True).start()
        self._session_id = ""
        self._send({"method": "Target.createTarget", "params": {"url": address}})

    def call(self, method: str, **params: object) -> Message:
        """Have the tab do one of the protocol's commands, and give the result."""
        if not self._session_id:  # the first command's answer is still to come
            target = self._result(START_SECONDS)
            self._send({"method": "Target.attachToTarget", "params": target | {"flatten": True}})
            self._session_id = self._result(START_SECONDS)["sessionId"]
        self._send({"method": method, "params": params, "sessionId": self._session_id})
        return self._result(PRINT_SECONDS)

    def close(self) -> None:
        """The launcher sees to the rest."""
        assert self._launcher.stdin
        with suppress(OSError):
            self._launcher.stdin.close()
        self._log.close()

    def _send(self, command: Message) -> None:
        """Each command is answered before the next is sent, so one id serves for all."""
        assert self._launcher.stdin
        with suppress(OSError):  # if the browser has gone, `_result` says so
            self._launcher.stdin.write(json.dumps(command | {"id": 1}).encode() + b"\0")
            self._launcher.stdin.flush()

    def _receive(self) -> None:
        assert self._launcher.stdout
        with self._launcher.stdout as pipe:
            for message in _messages(pipe.fileno()):
                if "id" in message:
                    self._answers.put(message)
                elif message["method"] == "Inspector.targetCrashed":
                    self.has_stopped = True
        self.has_stopped = True
        self._launcher.wait()

    def _result(self, seconds: int) -> Message:
        """Wait for the answer to the last command."""
        deadline = time.monotonic() + seconds
        while not self.has_stopped:
            if time.monotonic() > deadline:
                raise browser_failure(f"ran for {seconds // 60} minutes", self._logged())
            with suppress(Empty):
                answer = self._answers.get(timeout=0.1)
                if "error" in answer:
                    raise browser_failure("stopped", answer["error"]["message"].encode())
                return dict(answer["result"])
        failure = browser_failure("stopped", self._logged())
        raise failure if self._session_id else NoDevTools(failure.message)

    def _logged(self) -> bytes:
        self._log.seek(0)
        return self._log.read()


def _messages(pipe: int) -> Iterator[Message]:
    """Each is JSON, and ends with a zero byte."""
    unfinished = bytearray()
    while chunk := os.read(pipe, 1 << 20):
        *endings, rest = chunk.split(b"\0")
        for ending in endings:
            yield json.loads(unfinished + ending)
            unfinished.clear()
        unfinished += rest
