"""Run fitbook and its peers in turn, round after round, and print the ratios of the medians."""

import compileall
import os
import platform
import sys
from collections import defaultdict
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import click

from benchmarks import book, conversions, fits, large, notebooks, training, variations
from benchmarks.measure import PROJECT, Timing

CASES = {
    "book": book.time_round,
    "notebook": notebooks.time_one,
    "notebooks": notebooks.time_six,
    "saved": conversions.time_html,
    "saved-pdf": conversions.time_pdf,
    "pdf": notebooks.time_pdf,
    "word": notebooks.time_word,
    "training": training.time_round,
    "variations": variations.time_round,
    "sweep": fits.time_sweep,
    "fit": fits.time_fit,
    "grid": fits.time_grid,
}
NAMES = [*CASES, "large"]


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
@click.option("--rounds", default=3, show_default=True, type=click.IntRange(min=1))
def main(names: tuple[str, ...], rounds: int) -> None:
    compileall.compile_dir(PROJECT / "generator", quiet=1)  # as pip has done for the peers
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    print("\n| Case | fitbook | Fastest peer | Ratio |\n|---|--:|---|--:|")
    for name in CASES:
        if name in (names or NAMES):
            for timings in measure(name, rounds):
                print(row(timings), flush=True)
    if "large" in (names or NAMES):
        print()
        with TemporaryDirectory() as scratch:
            large.print_all(Path(scratch))


def measure(name: str, rounds: int) -> list[list[Timing]]:
    """Each round starts in a new folder, so it has no cache."""
    by_case = defaultdict(list)
    for number in range(1, rounds + 1):
        print(f"{name}: round {number} of {rounds}", end="\r", file=sys.stderr)
        with TemporaryDirectory() as scratch, TemporaryDirectory() as cache:
            os.environ["FITBOOK_CACHE"] = cache
            for timing in CASES[name](Path(scratch)):
                by_case[timing.case].append(timing)
    return list(by_case.values())


def row(timings: list[Timing]) -> str:
    case, ours = timings[0].case, median(timing.ours for timing in timings)
    peers = [(median(timing.peers[peer] for timing in timings), peer) for peer in timings[0].peers]
    if not peers:
        return f"| {case} | {ours:.2f} s | | |"
    best, peer = min(peers)
    decimals = 1 if best > 1.5 * ours else 2
    return f"| {case} | {ours:.2f} s | {best:.2f} s, {peer} | {best / ours:.{decimals}f}× |"


if __name__ == "__main__":
    main()
