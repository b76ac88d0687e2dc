"""Work kept between builds: a file for each value, named by the digest of its inputs."""

import os
import pickle
import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")


class Cache:
    """A damaged entry is a missing one, and so is one that can't be written."""

    def __init__(self, folder: Path, is_fresh: bool = False) -> None:
        self.folder = folder
        self._is_fresh = is_fresh  # whether to ignore what earlier builds kept
        self.may_save: Callable[[], bool] = lambda: True  # not what was made from a draft
        self._used: set[str] = set()
        self._new: dict[str, object] = {}

    def get(self, key: str) -> Any | None:
        self._used.add(key)
        if key in self._new or self._is_fresh:
            return self._new.get(key)
        with suppress(OSError):
            entry = memoryview((self.folder / key).read_bytes())
            if entry[:4] == _checksum(key, entry[4:]):
                return pickle.loads(entry[4:])
        return None

    def put(self, key: str, value: T) -> T:
        """Hold a value in memory until `save`."""
        self._used.add(key)
        self._new[key] = value
        return value

    def reuse(self, key: str, compute: Callable[[], T]) -> T:
        found: T | None = self.get(key)
        return self.put(key, compute()) if found is None else found

    def write(self, key: str, value: object) -> None:
        """Keep a value at once. Any thread may, and a reader never sees half of it."""
        self._used.add(key)
        data, draft = pickle.dumps(value), self.folder / f"{key}.{threading.get_native_id()}"
        with suppress(OSError):
            self.folder.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(_checksum(key, data) + data)
            draft.replace(self.folder / key)

    @property
    def needs_saving(self) -> bool:
        return bool(self._new) and self.may_save()

    def save(self) -> None:
        for key, value in self._new.items():
            self.write(key, value)

    def prune(self, spare_bytes: int = 20 * 10**6) -> None:
        """Delete the entries that this build did not use, except the newest `spare_bytes`."""
        with suppress(OSError), os.scandir(self.folder) as entries:
            unused = [entry for entry in entries if entry.name not in self._used]
            for entry in sorted(unused, key=lambda entry: -entry.stat().st_mtime):
                spare_bytes -= entry.stat().st_size
                if spare_bytes < 0:
                    Path(entry).unlink(missing_ok=True)

    def touch(self, key: str) -> None:
        """Mark an entry as just used, so that it is among the last to be pruned."""
        with suppress(OSError):
            os.utime(self.folder / key)


def _checksum(key: str, data: bytes | memoryview) -> bytes:
    return zlib.crc32(data, zlib.crc32(key.encode())).to_bytes(4)
