"""A copy of the files that a variation needs, so that whatever it writes is its own."""

import os
import shutil
import stat
import tempfile
import weakref
from collections.abc import Mapping
from enum import IntEnum
from pathlib import Path

from generator.worker.tracking.paths import is_inside, stamp


class Need(IntEnum):
    """How much of a path the copy must have."""

    FOLDER = 1
    NAME = 2  # an empty file will do, as the code only asks whether it is there
    CONTENTS = 3


class Scratch:
    """Each path has its whole name again below the copy's root, so that `..` stays inside."""

    def __init__(self) -> None:
        self.root = Path(tempfile.mkdtemp(prefix="fitbook-")).resolve()
        weakref.finalize(self, shutil.rmtree, self.root, ignore_errors=True)
        self.sources: dict[str, str | None] = {}  # each original's stamp when it was copied
        self._copies: dict[str, tuple[Need, str | None]] = {}  # and each copy's

    def place(self, original: str | Path) -> Path:
        path = Path(original)
        return self.root.joinpath(path.anchor.encode().hex(), *path.parts[1:])

    def original(self, path: str) -> str | None:
        """The path that this one stands for, or None if it is not in the copy."""
        parts = Path(path).relative_to(self.root).parts if is_inside(path, str(self.root)) else ()
        try:
            return str(Path(bytes.fromhex(parts[0]).decode(), *parts[1:]))
        except (IndexError, ValueError):
            return None

    def reset(self, needs: Mapping[str, Need]) -> None:
        """Make it hold just these. A file that the last run left alone is not copied again."""
        wanted = {str(self.place(path)): path for path in needs}
        folders = {str(folder) for each in {*map(os.path.dirname, wanted)} for folder in _up(each)}
        for parent, inner, names in os.walk(self.root, topdown=False):
            for path in (os.path.join(parent, name) for name in names + inner):
                need = needs.get(wanted.get(path, ""))
                is_folder = need == Need.FOLDER or path in folders
                if not is_folder and self._copies.get(path) != (need, stamp(path)):
                    _remove(path)
        for path, original in wanted.items():
            if not os.path.lexists(path):
                self._add(path, original, needs[original])

    def _add(self, path: str, original: str, need: Need) -> None:
        os.makedirs(path if need == Need.FOLDER else os.path.dirname(path), exist_ok=True)
        self.sources[original] = stamp(original)
        if need == Need.NAME:
            Path(path).touch()
        elif need == Need.CONTENTS and os.path.isfile(original):
            shutil.copy2(original, path)
            os.chmod(path, os.stat(path).st_mode | stat.S_IWRITE)  # or Windows can't delete it
        self._copies[path] = need, stamp(path)


def _up(folder: str) -> list[Path]:
    return [Path(folder), *Path(folder).parents]


def _remove(path: str) -> None:
    if os.path.isdir(path) and not os.path.islink(path):
        os.rmdir(path)  # the walk has emptied it
    else:
        os.remove(path)
