"""Putting finished files into a folder without harming what is there.

A manifest in the folder lists our files. Any other file is someone else's.
"""

import hashlib
import json
import os
import unicodedata
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TypeVar

import msgspec

from generator.errors import ReportError
from generator.pipeline.transaction import NOT_OURS, Change, commit, read
from generator.project.inputs import times_of

MANIFEST = "build-manifest.json"  # in a site: the names of our files
SAVED = ".fitbook-files.json"  # in any other folder: the digest of each file that we saved
STAGING = ".fitbook-staging"
EDITED = "This file has changed since fitbook wrote it, so it is kept. Move or delete it."

Stamps = dict[str, tuple[int, ...] | None]
T = TypeVar("T")


def is_current(site: Path, stamps: Stamps | None) -> bool:
    """Whether the site is as an earlier `publish` left it."""
    return stamps is not None and _stamps(site, stamps) == stamps


def publish(site: Path, files: Mapping[str, bytes]) -> Stamps:
    """Write the files that differ and remove our stale ones, all or nothing."""
    _refuse_clashes(site, [*files, MANIFEST])
    ours = _read_manifest(site / MANIFEST, set[str]) or set()
    stale = [name for name in sorted(ours - set(files)) if _is_file_in(site, name)]
    # Where the disk ignores case, removing Photo.PNG removes photo.png, so that is written again.
    former = {_folded(name): site / name for name in stale}

    changed: list[Change] = []
    for name, data in files.items():
        file, namesake = site / name, former.get(_folded(name))
        if namesake or not _holds(file, data):
            if name not in ours and file.is_file() and not (namesake and file.samefile(namesake)):
                raise ReportError(NOT_OURS, file)
            changed.append((name, data))

    changes = [*((name, None) for name in stale), *changed]
    if ours != set(files):
        # Claim old and new files first: if we are killed, the next build still knows both.
        changes = [_listing(ours | set(files)), *changes, _listing(files)]
    if changes or (site / STAGING).exists():
        commit(site, changes, site / STAGING)
    return _stamps(site, [*files, MANIFEST, STAGING])


def save_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """Add files to a folder that may hold the user's own, all or nothing.

    A file is replaced only if it still has the bytes that we saved. Nothing is deleted.
    """
    _refuse_clashes(folder, [*files, SAVED])
    saved = _read_manifest(folder / SAVED, dict[str, str]) or {}
    changes: list[Change] = []
    for name, data in files.items():
        file = folder / name
        if _holds(file, data):
            continue
        if file.is_file() and _digest(file.read_bytes()) != saved.get(name):
            raise ReportError(EDITED if name in saved else NOT_OURS, file)
        changes.append((name, data))
        saved[name] = _digest(data)
    if changes:
        changes.append((SAVED, json.dumps(saved, indent=0, sort_keys=True).encode()))
        commit(folder, changes, folder / f"{STAGING}-{os.getpid()}")


def _refuse_clashes(folder: Path, names: Iterable[str]) -> None:
    """Refuse on every disk, as a site that is built on one is often copied to another."""
    seen: dict[str, str] = {}
    for name in names:
        if (key := _folded(name)) in seen:
            message = (
                f"'{seen[key]}' and '{name}' would be one file on Windows and macOS, "
                "which ignore case. Rename one of them."
            )
            raise ReportError(message, folder)
        seen[key] = name


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()


def _listing(names: Iterable[str]) -> Change:
    return MANIFEST, json.dumps(sorted(names), indent=0).encode()


def _read_manifest(file: Path, shape: type[T]) -> T | None:
    data = read(file)
    try:
        return None if data is None else msgspec.json.decode(data, type=shape)
    except msgspec.DecodeError:
        raise ReportError(NOT_OURS, file) from None


def _is_file_in(folder: Path, name: str) -> bool:
    """A manifest may come from someone else's repository, so it can't name a file elsewhere."""
    return (folder / name).is_file() and (folder / name).resolve().is_relative_to(folder.resolve())


def _holds(file: Path, data: bytes) -> bool:
    try:
        return file.read_bytes() == data
    except OSError:
        return False


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _stamps(folder: Path, names: Iterable[str]) -> Stamps:
    return {name: times_of(f"{folder}{os.sep}{name}") for name in names}
