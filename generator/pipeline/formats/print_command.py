"""Printing one page with `--print-to-pdf`, for a browser whose managers have forbidden DevTools."""

import subprocess
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from generator.pipeline.formats.devtools import PRINT_SECONDS, browser_command, browser_failure

# The browser prints once the page has loaded, and a frame that is still being written delays that.
WAIT_AND_REPORT = """<script>{
const holder = Object.assign(document.createElement("iframe"), { hidden: true });
document.body.append(holder);
holder.contentDocument.open();
%s
  .then((state) => fetch(`?${encodeURIComponent(JSON.stringify(state))}`))
  .finally(() => holder.contentDocument.close());
}</script>"""


def with_report(page: str, state: str) -> str:
    """The page waits for the JavaScript promise `state`, and tells its server the value."""
    return page + WAIT_AND_REPORT % state


def print_address(browser: str, address: str) -> bytes:
    with TemporaryDirectory("-fitbook", ignore_cleanup_errors=True) as profile:
        pdf, log = Path(profile, "page.pdf"), Path(profile, "log.txt")
        options = [f"--user-data-dir={profile}", f"--print-to-pdf={pdf}", "--no-pdf-header-footer"]
        command = [*browser_command(browser), *options, address]
        with log.open("wb") as output:
            process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )
        try:
            return _wait_for(pdf, process, log)
        finally:
            with suppress(subprocess.TimeoutExpired):
                process.wait(timeout=1)
            process.kill()
            process.wait()


def _wait_for(pdf: Path, process: subprocess.Popen[bytes], log: Path) -> bytes:
    """Watch for the file, not for the browser's exit: on macOS, Chrome may never exit."""
    deadline = time.monotonic() + PRINT_SECONDS
    while time.monotonic() < deadline:
        has_exited = process.poll() is not None
        with suppress(FileNotFoundError, PermissionError):  # Windows locks it while it is written
            data = pdf.read_bytes()
            if data.rstrip().endswith(b"%%EOF"):
                return data
        if has_exited:
            raise browser_failure("stopped", log.read_bytes())
        time.sleep(0.02)
    raise browser_failure(f"ran for {PRINT_SECONDS // 60} minutes", log.read_bytes())
