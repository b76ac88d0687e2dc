"""Run fitbook and its peers in turn, round after round, and print the ratios of the medians."""

import argparse
import compileall
import os
import platform
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median

from benchmarks import builds, estimators, peers, sweeps
from benchmarks.measure import peak_megabytes, seconds

PROJECT = Path(__file__).parent.parent
PEERS_VENV = PROJECT / ".cache" / "peers"
ROWS = 1_000_000
FIT = f'"{builds.FITBOOK}" fit rows.csv --json'

# Our case, the peers' case, and the least ratio that we accept.
CASES = {
    "Cold: six chapters, two languages": ("six", "cold", 3),
    "Cold: the whole site": ("cold", "cold", 1),
    "Whole site, nothing changed": ("unchanged", "unchanged", 10),
    "Whole site, one paragraph edited": ("paragraph", "paragraph", 5),
    "Whole site, one setting edited": ("setting", "setting", 2),
    "The same under `serve`": ("served", "setting", 10),
    "Degrees 1–14 × 5 folds, 1,000,000 rows": ("sweep", "sweep", 40),
    "`fit --json` on those rows": ("fit", "fit", 6),
}


def build_round(scratch):
    for name, peer in peers.PEERS.items():
        for case, taken in peers.time_round(peer, PEERS_VENV, scratch / name).items():
            yield case, name, taken
    for case, taken in builds.time_round(scratch).items():
        yield case, "fitbook", taken


def fit_round(scratch):
    for name, taken in sweeps.time_round(ROWS).items():
        yield "sweep", name, taken
    sweeps.write_sample(scratch / "rows.csv", ROWS)
    yield "fit", "fitbook", seconds(FIT, scratch)
    yield (
        "fit",
        "scikit-learn",
        seconds(f'"{sys.executable}" "{sweeps.__file__}" rows.csv', scratch),
    )


def print_ratios(times):
    medians = {
        case: {name: median(runs) for name, runs in by.items()} for case, by in times.items()
    }
    print("\n| Case | fitbook | Fastest peer | Ratio | Target |\n|---|--:|---|--:|---|")
    for title, (ours, theirs, target) in CASES.items():
        if ours in medians:
            taken = medians[ours]["fitbook"]
            best, peer = min((t, name) for name, t in medians[theirs].items() if name != "fitbook")
            verdict = f"{target}×, {'met' if best / taken >= target else 'MISSED'}"
            cells = title, f"{taken:.2f} s", f"{best:.2f} s, {peer}", f"{best / taken:.1f}×"
            print("|", " | ".join([*cells, verdict]), "|")
    print()
    for case, by_name in medians.items():
        print(f"{case}: " + ", ".join(f"{name} {taken:.2f} s" for name, taken in by_name.items()))


def print_large_cases(scratch):
    used = peak_megabytes(builds.BUILD, builds.whole_report(scratch / "whole"))
    print(f"\nPeak memory of a cold build: {used:.0f} MB (target 450)")
    sweeps.write_sample(scratch / "rows.csv", 10 * ROWS)
    used, taken = peak_megabytes(FIT, scratch), seconds(FIT, scratch)
    print(f"`fit` on 10,000,000 rows: {taken:.1f} s, {used:.0f} MB (target 1500)")
    times = builds.time_edits(builds.homework_report(scratch / "long", chapters=130))
    print("130 chapters: " + ", ".join(f"{case} {taken:.2f} s" for case, taken in times.items()))
    taken = median(seconds(f'"{builds.FITBOOK}" --help', scratch) for _ in range(9))
    print(f"--help: {taken:.2f} s")
    for rows in (100, ROWS):
        for name, ours, theirs in estimators.time_all(rows):
            print(f"{name}, {rows:,} rows: {1e3 * ours:.1f} ms, scikit-learn {1e3 * theirs:.1f} ms")


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", choices=["builds", "fits", "large"])
    arguments = parser.parse_args()
    groups = {"builds": build_round, "fits": fit_round}
    chosen = [group for name, group in groups.items() if arguments.only in (None, name)]
    if build_round in chosen:
        peers.install(PEERS_VENV)
    compileall.compile_dir(PROJECT / "generator", quiet=1)  # as pip has done for the peers
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")

    times = defaultdict(lambda: defaultdict(list))
    with tempfile.TemporaryDirectory() as folder:
        for group in chosen:
            for number in range(1, arguments.rounds + 1):
                print(f"{group.__name__} {number} of {arguments.rounds}", file=sys.stderr)
                for case, name, taken in group(Path(folder)):
                    times[case][name].append(taken)
        print_ratios(times)
        if arguments.only in (None, "large"):
            print_large_cases(Path(folder))


if __name__ == "__main__":
    main()
