"""Installing the peers, and timing one round of builds with each."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from benchmarks import peer_sources
from benchmarks.measure import replace_in, seconds

HERE = Path(__file__).parent
PACKAGES = """
    numpy matplotlib scikit-learn jieba sphinx sphinx-gallery myst-nb
    mkdocs<2 mkdocs-material markdown-exec mkdocs-static-i18n
"""
# Sphinx builds one language at a time, so the two builds run side by side and use both cores.
SPHINX = (
    "sphinx-build -M html en site/en -q -c . & en=$!; "
    "sphinx-build -M html zh site/zh -q -c . -D language=zh_TW; zh=$?; wait $en && exit $zh"
)


@dataclass(frozen=True)
class Peer:
    sources: Callable[[], Iterable[tuple[str, str]]]
    command: str
    shortcut: str = ""  # a quicker way to rebuild after editing one English page


PEERS = {
    "sphinx-gallery": Peer(peer_sources.gallery, SPHINX),
    "MkDocs": Peer(peer_sources.mkdocs, "mkdocs build --strict", "mkdocs build --dirty"),
    "MyST-NB": Peer(peer_sources.myst_nb, SPHINX),
}
if shutil.which("quarto"):
    PEERS["Quarto"] = Peer(peer_sources.quarto, "quarto render", "quarto render en/p3.qmd")


def install(venv: Path) -> None:
    """One environment for all the peers, with our NumPy, Matplotlib and scikit-learn."""
    if not (venv / "installed").exists():
        print(f"Installing the peers into {venv}", file=sys.stderr)
        pins = (HERE.parent / "constraints.txt").read_text().split()
        stack = [pin for pin in pins if pin.partition("==")[0] in PACKAGES.split()]
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
        subprocess.run([venv / "bin/pip", "install", "-q", *PACKAGES.split(), *stack], check=True)
        (venv / "installed").touch()


def time_round(peer: Peer, venv: Path, root: Path) -> dict[str, float]:
    shutil.rmtree(root, ignore_errors=True)
    files = dict(peer.sources())
    files["peer_experiments.py"] = (HERE / "peer_experiments.py").read_text("utf-8")
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, "utf-8")
    third_pages = sorted(root / name for name in files if Path(name).stem == "p3")
    env = os.environ | {
        "PATH": f"{venv / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": str(root),
        "QUARTO_PYTHON": str(venv / "bin/python"),
        "NO_MKDOCS_2_WARNING": "1",
    }

    def timed(command: str, shows: str) -> float:
        taken = seconds(command, root, env)
        if not any(shows in page.read_text("utf-8") for page in root.glob("site/**/p3.html")):
            raise SystemExit(f"{command} did not put {shows!r} on the page in {root}")
        return taken

    times = {"cold": timed(peer.command, "degree=5"), "unchanged": timed(peer.command, "degree=5")}
    for page in third_pages:
        replace_in(page, "[5, 10, 14]", "[6, 10, 14]")
    times["setting"] = timed(peer.command, "degree=6")
    replace_in(third_pages[0], "Draft 0", "Draft 1")
    times["paragraph"] = timed(peer.shortcut or peer.command, "Draft 1")
    return times
