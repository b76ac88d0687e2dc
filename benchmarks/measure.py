"""Time and memory of whole processes, and the files that they work on."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple
from urllib.request import urlopen

PROJECT = Path(__file__).parent.parent
INPUTS = PROJECT / "benchmarks" / "inputs"
FITBOOK = Path(sys.executable).with_name("fitbook")
# Two processes that each take every core are twice as slow as two with one thread each.
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")

Command = list[str | Path]
Environment = Mapping[str, str] | None


class Timing(NamedTuple):
    case: str
    ours: float
    peers: dict[str, float]


def seconds(command: Command, folder: Path, env: Environment = None) -> float:
    start = time.perf_counter()
    finished = subprocess.run(command, cwd=folder, env=env, capture_output=True)
    if finished.returncode:
        raise SystemExit(f"{command} failed in {folder}:\n{finished.stderr.decode()}")
    return time.perf_counter() - start


def two_at_a_time(commands: Iterable[Command], folder: Path, env: Mapping[str, str]) -> float:
    start = time.perf_counter()
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda command: seconds(command, folder, {**env, **ONE_THREAD}), commands))
    return time.perf_counter() - start


def served_seconds(
    source: Path, edit: Callable[[], None], page: str, shows: str, *options: str | Path
) -> float:
    """From a save to the finished page, under a server that has been left to start up."""
    command = [FITBOOK, "serve", source, "--port", "0", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            serving = next(line for line in server.stdout if "http://" in line)
            address = next(word for word in serving.split() if word.startswith("http://"))
            next(line for line in server.stdout if line.startswith("Built"))
            time.sleep(4)
            start = time.perf_counter()
            edit()
            next(line for line in server.stdout if line.startswith("Built"))
            taken = time.perf_counter() - start
            with urlopen(f"{address.rstrip('/.')}/{page}") as response:
                if shows not in response.read().decode():
                    raise SystemExit(f"The served page of {source} does not show {shows!r}")
        finally:
            server.terminate()
    return taken


def peak_megabytes(command: Command, folder: Path) -> float:
    """The largest sum of resident memory over a process and its descendants."""
    peak = 0
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, _resident_kilobytes(process.pid))
            time.sleep(0.01)
    if process.returncode:
        raise SystemExit(f"{command} failed in {folder}")
    return peak / 1024


def write_files(folder: Path, files: Mapping[str, str]) -> Path:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return folder


def replace_in(file: Path, old: str, new: str) -> None:
    check_shows(file, old)
    file.write_text(file.read_text("utf-8").replace(old, new, 1), "utf-8")


def check_shows(file: Path, text: str) -> None:
    if text not in file.read_text("utf-8"):
        raise SystemExit(f"{file} does not have {text!r}")


def _resident_kilobytes(root: int) -> int:
    listing = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,rss="], text=True)
    processes = [tuple(map(int, line.split())) for line in listing.splitlines()]

    def total(pid: int) -> int:
        own = sum(size for each, _, size in processes if each == pid)
        return own + sum(total(each) for each, parent, _ in processes if parent == pid)

    return total(root)
