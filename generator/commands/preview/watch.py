"""Rebuilding whenever an input changes, with the libraries and the workers kept warm."""

import gc
import importlib
import os
import subprocess
import sys
import threading
import time
from itertools import count
from pathlib import Path
from typing import Any

from generator.commands.preview.server import ADDRESS, PreviewServer
from generator.commands.terminal import harmless, print_notice, print_text, status
from generator.errors import ReportError
from generator.execution.session import Outdated, Session
from generator.pipeline.build import Outcome, build
from generator.project.files import check_source, is_one_file
from generator.project.inputs import Inputs
from generator.project.loading import report_file
from generator.project.program import source_files

# Polling works on shared and container mounts too, and sees exactly what the build looked at,
# wherever that is. It takes one `stat` for each, and at most a tenth of a core.
POLL_SECONDS = 0.03
SAVE_SECONDS = 0.2  # an editor may take this long to write a file


def serve_and_watch(path: Path, port: int, overrides: dict[str, Any]) -> None:
    if is_one_file(path):
        check_source(path)
        site = None  # its page is only held in memory
    else:
        report_file(path)  # which refuses a folder that has none
        site = path / "site"
    try:
        server = PreviewServer(site, port)
    except OSError as error:
        raise ReportError(f"Can't use port {port}: {error.strerror}. Try --port 0.") from error

    def progress(text: str) -> None:
        server.progress = harmless(text) if text.startswith("Running") else ""
        if server.progress:  # new code is running, so the old code's error is history
            server.error = ""
        status(text)

    program = Inputs(path)
    program.digest(source_files())
    with server, Session(progress, print_notice, server.show, is_preview=True) as session:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        print_text(f"Serving http://{ADDRESS}:{server.server_port}/ (Ctrl-C stops it)")
        outcome = None
        while not program.changed():
            if server.wants_whole_run.is_set():
                server.wants_whole_run.clear()
                session.abandon(lambda _: True)
                session.kernels.close()
            inputs = Inputs(path)
            # A page appears without its variations first, and the next build waits for them.
            waits = outcome is Outcome.PARTLY_BUILT
            try:
                outcome = _rebuild(inputs, session, server, waits_for_variations=waits, **overrides)
            except Outdated:
                outcome = None
                continue
            if outcome is not Outcome.PARTLY_BUILT:
                _warm_up(session)
                _wait_for_change(inputs, program, server)
        server.shutdown()
    # fitbook's own code changed, and only a new process runs the new code.
    if sys.platform == "win32":  # which has no exec
        sys.exit(subprocess.call([sys.executable, *sys.orig_argv[1:]]))
    os.execv(sys.executable, sys.orig_argv)


def _rebuild(
    inputs: Inputs, session: Session, server: PreviewServer, **options: Any
) -> Outcome | None:
    """Build, and tell the browser and the terminal how it went."""
    start, outcome = time.perf_counter(), None
    session.faults = []
    try:
        outcome, _ = build(inputs, session, **options)
    except Exception as error:  # even a fault of ours must not end the preview
        time.sleep(max(0, SAVE_SECONDS - (time.perf_counter() - start)))
        if inputs.changed():  # it may have read a file that was half written
            raise Outdated from None
        message = str(error) if isinstance(error, ReportError | OSError) else repr(error)
        server.announce(harmless(message))
        news = f"Error: {message}"
    else:
        server.announce()
        news = f"Built in {time.perf_counter() - start:.2f} s."
        news += "".join(f" {draft}." for draft in server.drafts)
        if outcome is Outcome.PARTLY_BUILT:
            news += " Sliders and redraws are still to come."
    status("")
    print_text(news)
    return outcome


def _warm_up(session: Session) -> None:
    """Load what a build would, so that the next edit is as quick as can be."""
    if not session.runs:
        session.warm_up()
    importlib.import_module("generator.pages.article.prose")
    gc.freeze()  # or a collection would search all those modules in mid-build


def _wait_for_change(inputs: Inputs, program: Inputs, server: PreviewServer) -> None:
    def has_site() -> bool:
        return bool(server.site and (server.site / "index.html").exists())

    had_site = has_site()
    for turn in count():
        began = time.perf_counter()
        # The report changes far more often than fitbook does.
        if inputs.changed() or had_site != has_site() or (turn % 20 == 0 and program.changed()):
            return
        if server.wants_whole_run.wait(max(POLL_SECONDS, 10 * (time.perf_counter() - began))):
            return
