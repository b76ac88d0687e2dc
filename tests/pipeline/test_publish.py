"""Publishing is all or nothing, and harms no file that fitbook didn't write."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest
from support import snapshot

from generator.errors import ReportError
from generator.pipeline import transaction
from generator.pipeline.publish import MANIFEST, SAVED, STAGING, is_current, publish, save_files

OLD = {"a.html": b"old", "data/b.csv": b"old", "gone/c.csv": b"old", "z.html": b"old"}
NEW = {"a.html": b"new", "added/d.svg": b"new", "data/b.csv": b"new", "z.html": b"new"}


def contents(folder):
    return {name: data for name, data in snapshot(folder).items() if name not in (MANIFEST, SAVED)}


def tree(folder):
    """Every file's bytes, and every folder's name."""
    return snapshot(folder), sorted(folder.rglob("*"))


@contextmanager
def held_open(file):
    """Windows won't replace or delete a file that is open. Elsewhere, act as it does."""

    def guarded(operation):
        def attempt(*paths, **options):
            if file in map(Path, paths):
                raise PermissionError(13, "Access is denied")
            return operation(*paths, **options)

        return attempt

    with file.open("rb"), pytest.MonkeyPatch.context() as patch:
        patch.setattr(transaction.time, "sleep", lambda _: None)
        if sys.platform != "win32":
            patch.setattr(os, "replace", guarded(os.replace))
            patch.setattr(os, "unlink", guarded(os.unlink))
        yield


@pytest.mark.parametrize("name", [*OLD, MANIFEST])
def test_an_open_file_leaves_the_site_as_it_was(tmp_path, name):
    publish(tmp_path, OLD)
    before = tree(tmp_path)
    with held_open(tmp_path / name), pytest.raises(ReportError, match="open in another") as stopped:
        publish(tmp_path, NEW)
    assert stopped.value.file == tmp_path / name
    assert tree(tmp_path) == before
    publish(tmp_path, NEW)
    assert contents(tmp_path) == NEW
    assert not (tmp_path / "gone").exists()


def test_an_open_file_that_needs_no_change_is_no_obstacle(tmp_path):
    publish(tmp_path, OLD)
    with held_open(tmp_path / "data/b.csv"):
        publish(tmp_path, OLD | {"a.html": b"new"})
    assert contents(tmp_path) == OLD | {"a.html": b"new"}


def test_a_file_held_for_a_moment_is_waited_for(tmp_path, monkeypatch):
    publish(tmp_path, OLD)
    replace, refusals = os.replace, [PermissionError(), PermissionError()]

    def replace_in_the_end(source, target):
        if refusals:
            raise refusals.pop()
        replace(source, target)

    monkeypatch.setattr(os, "replace", replace_in_the_end)
    publish(tmp_path, NEW)
    assert contents(tmp_path) == NEW


def test_a_full_disk_leaves_the_site_as_it_was(tmp_path, monkeypatch):
    publish(tmp_path, OLD)
    before, write = tree(tmp_path), Path.write_bytes

    def write_until_full(file, data):
        if data == b"too much":
            raise OSError("No space left on device")
        write(file, data)

    monkeypatch.setattr(Path, "write_bytes", write_until_full)
    with pytest.raises(OSError, match="No space"):
        publish(tmp_path, NEW | {"z.html": b"too much"})
    assert tree(tmp_path) == before


def test_ctrl_c_waits_until_the_site_is_whole(tmp_path, monkeypatch, request):
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's `&` ignores it
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))
    publish(tmp_path, OLD)
    replace = os.replace
    monkeypatch.setattr(os, "replace", lambda *a: (replace(*a), signal.raise_signal(signal.SIGINT)))
    with pytest.raises(KeyboardInterrupt):
        publish(tmp_path, NEW)
    assert contents(tmp_path) == NEW


def test_any_thread_can_publish(tmp_path):
    with ThreadPoolExecutor() as pool:
        pool.submit(publish, tmp_path, NEW).result()
    assert contents(tmp_path) == NEW


KILLED = """
import os, pathlib, sys
from generator.pipeline.publish import publish
replace, left = os.replace, iter(range(int(sys.argv[2]), -1, -1))
os.replace = lambda *paths: replace(*paths) if next(left) else os._exit(9)
publish(pathlib.Path(sys.argv[1]), {"Photo.png": b"same", "brief": b"new"})
"""


@pytest.mark.parametrize("renames", range(4))
def test_a_build_killed_while_publishing_is_cleaned_up(tmp_path, renames):
    stamps = publish(tmp_path, {"photo.png": b"same", "stale": b"old"})
    assert subprocess.run([sys.executable, "-c", KILLED, tmp_path, str(renames)]).returncode == 9
    assert not is_current(tmp_path, stamps)
    publish(tmp_path, {"Photo.png": b"same"})
    assert contents(tmp_path) == {"Photo.png": b"same"}


@pytest.mark.parametrize("data", [b"old", b"new"])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Photo.PNG", "photo.png"),
        ("Images/a.png", "images/a.png"),
        ("notes", "notes/a.txt"),
        ("notes/a.txt", "notes"),
    ],
)
def test_a_renamed_file_is_published_under_its_new_name(tmp_path, old, new, data):
    publish(tmp_path, {old: b"old"})
    publish(tmp_path, {new: data})
    assert contents(tmp_path) == {new: data}


@pytest.mark.parametrize("write", [publish, save_files])
@pytest.mark.parametrize(
    "names", [("fit-X.svg", "fit-x.svg"), ("A/b.csv", "a/b.csv"), ("caf\xe9", "cafe\u0301")]
)
def test_names_that_some_disks_take_for_one_are_refused(tmp_path, write, names):
    with pytest.raises(ReportError, match=f"'{names[0]}' and '{names[1]}' would be one file"):
        write(tmp_path, dict.fromkeys(names, b""))
    assert not snapshot(tmp_path)


@pytest.mark.parametrize("write", [publish, save_files])
@pytest.mark.parametrize("theirs", ["data/b.csv", "z.html/notes.txt", "added"])
def test_someone_elses_file_is_never_replaced(tmp_path, write, theirs):
    (tmp_path / theirs).parent.mkdir(exist_ok=True)
    (tmp_path / theirs).write_bytes(b"theirs")
    before = tree(tmp_path)
    with pytest.raises(ReportError, match="fitbook did not write this"):
        write(tmp_path, NEW)
    assert tree(tmp_path) == before


def test_another_tools_manifest_is_neither_obeyed_nor_replaced(tmp_path):
    (tmp_path / MANIFEST).write_text('{"pages": []}')
    (tmp_path / "pages").write_text("theirs")
    before = tree(tmp_path)
    with pytest.raises(ReportError, match="fitbook did not write this"):
        publish(tmp_path, NEW)
    assert tree(tmp_path) == before


def test_a_manifest_cannot_have_files_outside_the_site_deleted(tmp_path):
    site, outside = tmp_path / "site", tmp_path / "thesis.txt"
    site.mkdir()
    outside.write_text("theirs")
    (site / MANIFEST).write_text(json.dumps(["../thesis.txt", str(outside)]), "utf-8")
    publish(site, NEW)
    assert outside.exists()


@pytest.mark.parametrize(
    "change",
    [
        lambda site: (site / "a.html").write_bytes(b"edited"),
        lambda site: (site / "data/b.csv").unlink(),
        lambda site: (site / STAGING).mkdir(),
        lambda site: publish(site, OLD | {"a.html": b"new"}),
        lambda site: publish(site, OLD | {"more.html": b"new"}),
    ],
)
def test_a_site_is_current_until_it_changes(tmp_path, change):
    stamps = publish(tmp_path, OLD)
    (tmp_path / "CNAME").write_text("theirs")
    assert is_current(tmp_path, stamps)
    assert publish(tmp_path, OLD) == stamps
    change(tmp_path)
    assert not is_current(tmp_path, stamps)
    assert is_current(tmp_path, publish(tmp_path, OLD))


def test_saving_replaces_our_own_files_and_deletes_none(tmp_path):
    save_files(tmp_path / "out", OLD)
    save_files(tmp_path / "out", NEW)
    save_files(tmp_path / "out", {"gone/c.csv": b"last"})
    assert contents(tmp_path / "out") == NEW | {"gone/c.csv": b"last"}


def test_a_saved_file_that_the_user_edits_becomes_theirs(tmp_path):
    save_files(tmp_path, OLD)
    (tmp_path / "data/b.csv").write_bytes(b"odd")
    before = tree(tmp_path)
    with pytest.raises(ReportError, match=r"b\.csv: This file has changed since"):
        save_files(tmp_path, NEW)
    assert tree(tmp_path) == before


def test_a_users_file_stays_theirs_though_ours_was_once_the_same(tmp_path):
    (tmp_path / "data.csv").write_bytes(b"same")
    save_files(tmp_path, {"data.csv": b"same", "fit.png": b""})
    with pytest.raises(ReportError, match="did not write"):
        save_files(tmp_path, {"data.csv": b"other"})


def test_an_open_file_stops_all_saving(tmp_path):
    save_files(tmp_path, OLD)
    before = tree(tmp_path)
    with held_open(tmp_path / "z.html"), pytest.raises(ReportError, match="open in another"):
        save_files(tmp_path, NEW)
    assert tree(tmp_path) == before
