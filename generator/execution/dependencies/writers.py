"""Which run last wrote each file. That tells an edit by hand from another run's output.

It is kept for the user rather than for a report, since two separate scripts may write one file.
"""

import os
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from typing import NamedTuple

from generator.project.workspace import user_cache
from generator.worker.tracking.paths import stamp

MAX_FILES = 200_000  # past which the oldest are forgotten, and so are written again if they differ
SCHEMA = "CREATE TABLE IF NOT EXISTS writers (path PRIMARY KEY, version, script, stamp)"


class LastWrite(NamedTuple):
    version: str
    script: str
    stamp: str | None  # of the file, as the run left it


def claim(paths: Collection[str], version: str, script: str) -> None:
    if not paths:
        return
    with _database() as database:
        rows = [(identity(path), version, script, stamp(path)) for path in paths]
        database.executemany("REPLACE INTO writers VALUES (?, ?, ?, ?)", rows)
        newest = "SELECT max(rowid) FROM writers"
        database.execute(f"DELETE FROM writers WHERE rowid < ({newest}) - {MAX_FILES}")


def last_writers(paths: Collection[str]) -> dict[str, LastWrite]:
    found = {}
    if paths:
        with _database() as database:
            for path in paths:
                query = "SELECT version, script, stamp FROM writers WHERE path = ?"
                if row := database.execute(query, [identity(path)]).fetchone():
                    found[path] = LastWrite(*row)
    return found


def identity(path: str) -> bytes:
    """The same for every way of naming one file, on a disk that ignores case too."""
    return os.fsencode(os.path.realpath(path).casefold())


@contextmanager
def _database() -> Iterator[sqlite3.Connection]:
    """Without it, no writer is known, and code whose files differ runs again."""
    try:
        user_cache().mkdir(mode=0o700, parents=True, exist_ok=True)
        database = sqlite3.connect(user_cache() / "writers.db", timeout=30)
        database.executescript(f"PRAGMA synchronous = OFF; {SCHEMA}")
    except (OSError, sqlite3.Error):
        (database := sqlite3.connect(":memory:")).execute(SCHEMA)
    with closing(database), suppress(sqlite3.Error), database:
        yield database
