"""SQLite, which opens its files without Python. Its authorizer tells which statements write."""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from .imports import after_import
from .log import Log
from .wrapping import replace

# SQLite's codes, which the sqlite3 module names only once it is imported.
QUERIES = {20, 21, 22, 31, 32, 33}  # read, select, transaction, function, savepoint, recursive
PRAGMA, ATTACH = 19, 24
ALLOW, DENY = 0, 1


def listeners(log: Log) -> dict[str, Callable[..., None]]:
    return {"sqlite3.connect": lambda _, database: _note_read(log, database)}


def hear_connections(log: Log) -> None:
    after_import("sqlite3", functools.partial(_wrap_connect, log))


class Authorizer:
    """One connection calls this before it carries out any part of a statement."""

    def __init__(self, log: Log, file: str | None) -> None:
        self._log, self._main = log, file
        self._attached: str | None = None

    def __call__(self, action: int, subject: Any, _: object, schema: str, __: object) -> int:
        is_query = action in QUERIES or (action == PRAGMA and subject != "user_version")
        file = self._main if schema in ("main", None) else self._attached
        try:
            if action == ATTACH and subject:
                _note_read(self._log, subject)
                self._attached = _file_of(subject)
            elif file and not is_query and schema != "temp":
                self._log.write(file)
                self._log.write(f"{file}-wal")
        except OSError:
            return DENY
        return ALLOW


def _wrap_connect(log: Log, sqlite3: Any) -> None:
    connect = sqlite3.connect

    @functools.wraps(connect)
    def heard(database: Any, *arguments: Any, **options: Any) -> Any:
        file = _file_of(database)
        _note_read(log, database)
        if file and not os.path.exists(file) and "mode=r" not in str(database):
            log.write(file)  # connecting makes it
        if file and log.watches(file) and not log.may_write(os.path.abspath(file)):
            # Read-only, since a backup into it would not ask the authorizer.
            database, options["uri"] = f"{Path(file).absolute().as_uri()}?mode=ro", True
        connection = connect(database, *arguments, **options)
        connection.set_authorizer(Authorizer(log, file))
        return connection

    replace(sqlite3, "connect", heard)
    sqlite3.dbapi2.connect = heard


def _note_read(log: Log, database: Any) -> None:
    if file := _file_of(database):
        log.read("bytes", file, by_author=True)
        log.read("bytes", f"{file}-wal")  # recent changes wait there


def _file_of(database: Any) -> str | None:
    """The file behind a path or a `file:` URI. A database in memory has none."""
    name = os.fsdecode(database)
    if name.startswith("file:"):
        address = urlsplit(name)
        if parse_qs(address.query).get("mode") == ["memory"]:
            return None
        name = re.sub(r"^/(?=\w:)", "", unquote(address.path))  # /C:/data.db, on Windows
    return None if name in ("", ":memory:") else name
