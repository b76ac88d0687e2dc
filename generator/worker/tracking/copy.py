"""The copy of the author's files in which a slider's or a redraw's run works.

Each path has its whole name again below the copy's root, so `..` stays inside. The copy starts
empty, and a file is brought in just before the code looks at it.
"""

from __future__ import annotations

import os
import stat
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from . import paths

STAND_IN = "file of 0 bytes at 0"  # the stamp of a file that is there only for its name
MODULES = (".py", ".so", ".pyd")


class Copy:
    def __init__(self, root: str, hidden: Collection[str] = ()) -> None:
        """The run must go without the `hidden` files and folders."""
        self.root, self.hidden = root, set(hidden)

    def place(self, original: str | Path) -> Path:
        """Where that path is in the copy. Its anchor, such as `C:\\`, is spelt in hex."""
        path = Path(original)
        return Path(self.root, path.anchor.encode().hex(), *path.parts[1:])

    def original(self, path: str) -> str | None:
        """The path that this one stands for, or None if it is not in the copy."""
        if not path.startswith(self.root + os.sep):
            return None
        anchor, _, rest = path[len(self.root) + 1 :].partition(os.sep)
        try:
            return bytes.fromhex(anchor).decode() + rest
        except ValueError:
            return None

    def hides(self, original: str) -> bool:
        return paths.is_among(original, self.hidden)

    def bring(self, how: str, path: str, written: Collection[str] = ()) -> None:
        """Bring in what that way of reading needs, unless the run has `written` or deleted it.

        Beside the ways in log.py, `how` may be "tree", for all in a folder, or "modules".
        """
        original = self.original(path)
        if original is None:
            return
        if self.hides(original) or paths.is_among(path, written):
            if how == "exists":  # the file is gone, but its folder is not
                self.bring(how, os.path.dirname(path), written)
            return
        kind = paths.kind(paths.stamp(original))
        with suppress(OSError):  # the code will meet the same fault, if it is one
            if kind == "folder":
                os.makedirs(path, exist_ok=True)
                for inner, name in _wanted(how, original):
                    self.bring(inner, os.path.join(path, name), written)
            elif kind == "file":
                _bring_file(original, path, whole=how not in ("exists", "link"))
            elif not os.path.isdir(folder := os.path.dirname(path)):
                self.bring("exists", folder, written)

    def reset(self) -> None:
        """Delete all that differs from its original. The rest serves the next run too."""
        for parent, folders, files in os.walk(self.root, topdown=False):
            for path in (os.path.join(parent, name) for name in files + folders):
                original = self.original(path)
                state = None if original is None or self.hides(original) else paths.stamp(original)
                if os.path.islink(path):
                    os.remove(path)
                elif os.path.isdir(path):
                    if paths.kind(state) != "folder":
                        os.rmdir(path)  # the walk has emptied it
                elif paths.stamp(path) != state:
                    os.remove(path)


def _wanted(how: str, folder: str) -> list[tuple[str, str]]:
    """What must be in a folder for this use of it: each name, and the way it will be read."""
    if how not in ("names", "matches", "stamps", "tree", "modules"):
        return []
    names = paths.entries(folder) or []
    if how == "modules":
        packages = [("bytes", f"{name}__init__.py") for name in names if name.endswith("/")]
        return [("bytes", name) for name in names if name.endswith(MODULES)] + packages
    inner = {"stamps": "stamp", "tree": "tree"}.get(how, "exists")
    return [(inner, name.rstrip("/")) for name in names]


def _bring_file(original: str, path: str, whole: bool) -> None:
    state = paths.stamp(path)
    if state is None:
        os.makedirs(os.path.dirname(path), exist_ok=True)
    if state is None and not whole:
        Path(path).touch()
        os.utime(path, (0, 0))
    elif whole and state in (None, STAND_IN):
        import shutil  # which is slow to load, and most processes need no copy

        draft = shutil.copy2(original, f"{path}.{os.getpid()}")  # another process may want it too
        os.chmod(draft, os.stat(draft).st_mode | stat.S_IWRITE)  # or Windows can't delete it
        os.replace(draft, path)
