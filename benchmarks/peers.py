"""One environment for all the peers, with our versions of the libraries that do the work."""

import os
import subprocess
import sys
from importlib.metadata import version

from benchmarks.measure import PROJECT

VENV = PROJECT / ".cache" / "peers"
PEERS = ["zensical", "markdown-exec", "nbconvert", "ipykernel", "jupyter-cache", "torch==2.13.0"]
LIBRARIES = ["numpy", "scipy", "matplotlib", "scikit-learn", "pandas", "seaborn"]


def environment() -> dict[str, str]:
    """The variables that put the peers on the path. They are installed at the first call."""
    packages = [*PEERS, *(f"{name}=={version(name)}" for name in LIBRARIES)]
    installed = VENV / "installed"
    if not installed.exists() or installed.read_text().split() != packages:
        print(f"Installing the peers into {VENV}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", VENV.resolve()], check=True)
        subprocess.run([VENV / "bin/pip", "install", "--quiet", *packages], check=True)
        installed.write_text("\n".join(packages))
    return os.environ | {
        "PATH": f"{VENV / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "QUARTO_PYTHON": str(VENV / "bin/python"),
    }
