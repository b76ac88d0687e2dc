"""Questions about a path, which the worker and the build must answer alike."""

from __future__ import annotations

import os
import re
from collections.abc import Collection
from stat import S_ISDIR, S_ISREG

CACHE_FOLDER = re.compile(
    r"\.(cache|ipython|keras|matplotlib|nv|triton)|Cache(s|d)?|matplotlib"
    r"|nltk_data|scikit_learn_data|seaborn(-data)?"
)
SYSTEM = re.compile(
    r"/+(bin|dev|etc|lib\w*|proc|sys|usr|var/db|System|Library)(/|$)|\w:\\(Windows|Program Files)\b"
)


def stamp(path: str) -> str | None:
    """Its kind, size and time, or None if it is not there."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):  # any string may come here
        return None
    if S_ISDIR(status.st_mode):
        return f"folder at {status.st_mtime_ns}"
    if S_ISREG(status.st_mode):
        return f"file of {status.st_size} bytes at {status.st_mtime_ns}"
    return "device"


def kind(stamp: str | None) -> str | None:
    """The first word of a stamp: file, folder or device."""
    return stamp and stamp.partition(" ")[0]


def entries(folder: str) -> list[str] | None:
    """The names in a folder. A subfolder's ends in a slash."""
    try:
        with os.scandir(folder) as found:
            return [f"{entry.name}/" if entry.is_dir() else entry.name for entry in found]
    except (OSError, ValueError):
        return None


def stamps(folder: str) -> dict[str, str | None]:
    return {name: stamp(os.path.join(folder, name)) for name in entries(folder) or ()}


def is_inside(path: str, folder: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(folder, ""))


def is_among(path: str, others: Collection[str]) -> bool:
    """Whether it is one of them, or inside one."""
    if not others:
        return False
    parent = os.path.dirname(path)
    return path in others or (parent != path and is_among(parent, others))


def leads_outside(text: str, project: str) -> bool:
    """Whether it is an absolute path to a place where the author may have files."""
    path = os.path.expanduser(os.path.expandvars(text))
    is_path = os.path.isabs(path) and os.path.normpath(path).count(os.sep) > 1
    is_place = is_path and os.path.isdir(os.path.dirname(path)) and not path.startswith("/dev/")
    return is_place and not is_machines_own(path, project)


def is_library_cache(path: str, project: str) -> bool:
    """Whether it is outside the project, where libraries keep downloads and settings."""
    if is_inside(path, project) or "joblib" in path.split(os.sep):  # that holds authors' results
        return False
    own = project.split(os.sep)  # the project itself may be in such a folder
    return any(CACHE_FOLDER.fullmatch(part) for part in path.split(os.sep) if part not in own)


def is_machines_own(path: str, project: str) -> bool:
    """Fonts, time zones and downloaded datasets, which any machine has or fetches."""
    is_system = SYSTEM.match(path) is not None and not is_inside(path, project)
    is_font = path.endswith((".otf", ".ttc", ".ttf")) and not is_inside(path, project)
    return is_system or is_font or is_library_cache(path, project)
