"""A program that runs a browser in a temporary profile, for as long as its own stdin is open.

Its arguments are the browser's command. Its stdin and stdout lead to the browser's DevTools pipes.
As a process of its own, it tidies up even if fitbook is killed, and fitbook need not wait for that.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

EXIT_SECONDS = 3
COMMANDS, ANSWERS = 3, 4  # the descriptors that the browser reads and writes


def main(command: list[str]) -> None:
    os.dup2(1, COMMANDS)  # for now, only so that the new pipe takes neither number
    os.dup2(1, ANSWERS)
    from_us, to_browser = os.pipe()
    os.dup2(from_us, COMMANDS)
    os.close(from_us)

    profile = Path(tempfile.mkdtemp("-fitbook"))
    try:
        browser = _start([*command, f"--user-data-dir={profile}", "--remote-debugging-pipe"])
        os.close(COMMANDS)
        threading.Thread(target=_relay, args=(to_browser, browser), daemon=True).start()
        browser.wait()
    finally:
        _remove(profile)


def _start(command: list[str]) -> subprocess.Popen[bytes]:
    if sys.platform == "win32":
        import msvcrt

        handles = [msvcrt.get_osfhandle(pipe) for pipe in (COMMANDS, ANSWERS)]
        return subprocess.Popen(
            [*command, f"--remote-debugging-io-pipes={handles[0]},{handles[1]}"],
            stdin=subprocess.DEVNULL,
            stdout=sys.stderr,
            startupinfo=subprocess.STARTUPINFO(lpAttributeList={"handle_list": handles}),
        )
    return subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=sys.stderr, pass_fds=(COMMANDS, ANSWERS)
    )


def _relay(to_browser: int, browser: subprocess.Popen[bytes]) -> None:
    """Pass the commands on. A browser exits when they end, though on macOS it may hang instead."""
    with suppress(OSError), os.fdopen(to_browser, "wb") as pipe:
        while commands := os.read(0, 1 << 16):
            pipe.write(commands)
            pipe.flush()
    time.sleep(EXIT_SECONDS)
    browser.kill()


def _remove(profile: Path) -> None:
    # A browser that crashed or was killed leaves a second folder, which holds this link's target.
    with suppress(OSError):
        shutil.rmtree((profile / "SingletonSocket").readlink().parent)
    deadline = time.monotonic() + EXIT_SECONDS
    while profile.exists() and time.monotonic() < deadline:
        shutil.rmtree(profile, ignore_errors=True)
        time.sleep(0.02)  # its last processes may still be writing there


if __name__ == "__main__":
    main(sys.argv[1:])
