"""Time and memory of whole processes."""

import subprocess
import time
from collections.abc import Mapping
from pathlib import Path


def seconds(command: str, folder: Path, env: Mapping[str, str] | None = None) -> float:
    start = time.perf_counter()
    finished = subprocess.run(command, shell=True, cwd=folder, env=env, capture_output=True)
    if finished.returncode:
        raise SystemExit(f"{command} failed in {folder}:\n{finished.stderr.decode()}")
    return time.perf_counter() - start


def peak_megabytes(command: str, folder: Path) -> float:
    """The largest sum of resident memory over a process and its descendants."""
    peak = 0
    with subprocess.Popen(command, shell=True, cwd=folder, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, _resident_kilobytes(process.pid))
            time.sleep(0.01)
    if process.returncode:
        raise SystemExit(f"{command} failed in {folder}")
    return peak / 1024


def replace_in(file: Path, old: str, new: str) -> None:
    text = file.read_text("utf-8")
    if old not in text:
        raise SystemExit(f"{file} has no {old!r} to edit")
    file.write_text(text.replace(old, new, 1), "utf-8")


def _resident_kilobytes(root: int) -> int:
    listing = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,rss="], text=True)
    processes = [tuple(map(int, line.split())) for line in listing.splitlines()]

    def total(pid: int) -> int:
        own = sum(size for each, _, size in processes if each == pid)
        return own + sum(total(each) for each, parent, _ in processes if parent == pid)

    return total(root)
