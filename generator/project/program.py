"""fitbook's own files and libraries. Nothing that was cached outlives a change to them."""

import functools
import os
import sys
from pathlib import Path

from generator.project.inputs import digest, is_hidden, times_of

PACKAGE = Path(__file__).parent.parent
# A wheel carries the templates inside the package; a checkout keeps them beside it.
TEMPLATES = next(path for folder in (PACKAGE, PACKAGE.parent) for path in folder.glob("templates"))


def source_files() -> list[str]:
    found = []
    for parent, folders, names in os.walk(PACKAGE):
        folders[:] = sorted(name for name in folders if not is_hidden(name))
        found += [f"{parent}{os.sep}{name}" for name in sorted(names) if name.endswith(".py")]
    return found


@functools.cache
def library_versions() -> dict[str, str]:
    """Every installed distribution. Listing folders is far quicker than importlib.metadata."""
    versions = {}
    for path in reversed(sys.path):  # the first on the path wins
        for folder in Path(path).glob("*.dist-info"):
            name, version, *_ = folder.stem.split("-")
            versions[name.lower()] = version
    return dict(sorted(versions.items()))


@functools.cache
def program_digest() -> str:
    """Python, the libraries and fitbook's own source, as this process first found them."""
    return digest(sys.version, library_versions(), [*map(times_of, source_files())])
