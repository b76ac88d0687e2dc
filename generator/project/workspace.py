"""Where builds keep their work. It holds every variable of the author's code, keys included."""

import hashlib
import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

SETTING = "FITBOOK_CACHE"
MAX_BYTES = 2 * 10**9  # for the workspaces of single files, all together
TRIM_SECONDS = 60  # measuring them all is too slow for every build


def user_cache() -> Path:
    if named := os.environ.get(SETTING):
        return Path(named).absolute() / "fitbook"

    from platformdirs import user_cache_path

    return user_cache_path("fitbook", appauthor=False)


def report_workspace(root: Path) -> Path:
    return root / ".cache" / "fitbook"


def file_workspace(file: Path) -> Path:
    """Away from the file, whose folder may be zipped and handed in, or come from a stranger."""
    return user_cache() / "documents" / hashlib.sha256(os.fsencode(file)).hexdigest()[:32]


def prepare(workspace: Path) -> None:
    """Make the folder, private to the user and to this machine."""
    workspace.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not (ignore := workspace / ".gitignore").exists():
        ignore.write_text("*\n", "utf-8")
    os.utime(workspace)  # the least recently used goes first


def remove_cache_beside(folder: Path) -> None:
    """Version 0.2.0 kept single files' variables beside them."""
    old = report_workspace(folder)
    if (old / "files").is_dir() and old.resolve() == report_workspace(folder.resolve()):
        shutil.rmtree(old / "files", ignore_errors=True)
        with suppress(OSError):
            old.rmdir()
            old.parent.rmdir()


def trim_user_cache(kept: Path) -> None:
    """Delete the workspaces of the files that were built longest ago, to stay within the limit."""
    from filelock import FileLock

    mark = user_cache() / "trimmed"
    if mark.exists() and abs(time.time() - mark.stat().st_mtime) < TRIM_SECONDS:
        return
    room = MAX_BYTES
    with suppress(OSError):  # another build may be trimming too
        mark.touch()
        for folder in sorted(kept.parent.iterdir(), key=lambda each: -each.stat().st_mtime):
            room -= size_of(folder)
            if room < 0 and folder != kept:
                with suppress(OSError), FileLock(folder / "lock", timeout=0):
                    shutil.rmtree(folder, ignore_errors=True)


def size_of(folder: Path) -> int:
    with os.scandir(folder) as entries:
        return sum(size_of(Path(e)) if e.is_dir() else e.stat().st_size for e in entries)
