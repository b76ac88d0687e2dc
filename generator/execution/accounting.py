"""From the record of a run to its ledger."""

import glob
import os
import re
from collections.abc import Collection, Iterator

from generator.execution import source
from generator.execution.job import OwnCode
from generator.execution.ledger import EDITED_MEANWHILE, Ledger, Peek, Written, meaning_of
from generator.execution.record import Record
from generator.project.inputs import OF_THE_TERMINAL, Fingerprint, Read, picked
from generator.project.report import WORDING_FILES
from generator.worker.tracking import paths

# What editors, version control and fitbook leave in any folder.
CLUTTER = (
    *("__pycache__/", ".cache/", ".git/", ".ipynb_checkpoints/", ".virtual_documents/"),
    *(".DS_Store", ".fitbook*", "fitbook-????????.pdf", ".*.sw?", ".~*", "*~"),
)
PRODUCTS = ("*.html", "*.pdf", "*.docx")  # each under the stem of the file that it was made from
# Libraries read these unheard, and they change results.
SETTINGS_OF_RESULTS = ("CUDA_VISIBLE_DEVICES", "LC_ALL", "OMP_NUM_THREADS", "PYTHONPATH", "TZ")


def ledger_of(record: Record, job: OwnCode, version: str, peek: Peek) -> Ledger:
    touched = {path for each in record.written for path in _with_contents(each, record)}
    ledger = Ledger(
        reads=dict(reads_of(record, job, peek)),
        used={path for path in record.used if path not in touched or path in record.sought},
        probed=set(record.probed),
        changed={path for path in touched & record.used if ("bytes", path) in record.looks},
        looks_back=record.looks_back
        or bool(record.unseen)
        or any(
            (how, folder) in record.looks
            for folder in map(os.path.dirname, touched)
            for how in ("names", "matches")
        ),
        is_online=record.is_online or bool(record.unseen),
        unseen=sorted(record.unseen),
    )
    ledger.used -= {str(job.file)}
    for read in [read for read in ledger.reads if read.path in touched and read.how != "names"]:
        del ledger.reads[read]
    inputs_too = (record.sought | record.read_back) - record.made_folders
    ledger.reads |= {Read("bytes", path): None for path in inputs_too}  # as it left them
    unedited = (path for path in record.modules - touched if path.endswith(".py"))
    for path in unedited:
        if ledger.reads.get(Read("bytes", path), EDITED_MEANWHILE) != EDITED_MEANWHILE:
            ledger.modules[path] = meaning_of(path)
    add_writes(ledger, touched, job, version, peek)
    return ledger


def add_writes(
    ledger: Ledger, touched: Collection[str], job: OwnCode, version: str, peek: Peek
) -> None:
    ledger.accept_writes(touched, peek)
    for path in touched:
        is_kept = not (paths.is_library_cache(path, str(job.root)) or path.endswith("-wal"))
        if is_kept and (state := peek(Read("bytes", path))):  # its temporary files are gone by now
            ledger.written[path] = Written(state, version)


def reads_of(record: Record, job: OwnCode, peek: Peek) -> Iterator[tuple[Read, Fingerprint]]:
    for (how, path), found in record.looks.items():
        if path == str(job.file) and path not in record.asked_by_author:
            continue  # the key has its meaning, and Python reads it again for a child process
        if how == "bytes":
            state = peek(read := Read("bytes", path))
            is_unchanged = paths.stamp(path) == found or state in ("folder", "device")
            yield read, state if is_unchanged or _is_idle_journal(path) else EDITED_MEANWHILE
        elif how == "exists":
            yield Read("exists", path), paths.kind(found)
        elif (
            how == "stamp" and paths.kind(found) == "folder" and path not in record.asked_by_author
        ):
            yield Read("exists", path), "folder"
        elif how in ("stamp", "link"):
            yield Read("stamp" if how == "stamp" else "link", path), found
        elif how == "stamps":
            for name in picked(listing(job, path), found):
                yield Read("stamp", os.path.join(path, name.rstrip("/"))), found[name]
        else:
            read = listing(job, path, record.patterns if how == "matches" else ())
            yield read, None if found is None else picked(read, found)
    yield from ((read, peek(read)) for read in standing_reads(record, job))


def standing_reads(record: Record, job: OwnCode) -> Iterator[Read]:
    """Variables, and the modules that would be imported in place of libraries loaded ahead."""
    names = record.variables | {*SETTINGS_OF_RESULTS}
    if "*" in names:  # code that copies them all has no use for the terminal's
        names = {name for name in names if not OF_THE_TERMINAL.fullmatch(name)}
    yield from (Read("variable", name) for name in sorted(names))
    for name in sorted(source.packages(job.sources) - {job.file.stem}):
        for path in (f"{name}.py", os.path.join(name, "__init__.py")):
            if ("exists", path := os.path.join(job.file.parent, path)) not in record.looks:
                yield Read("exists", path)


def listing(job: OwnCode, folder: str, globs: Collection[str] = ()) -> Read:
    """The names in the folder that can matter: not the report's own, and only those globbed for."""
    only = tuple(sorted({name for pattern in globs for name in _name_patterns(pattern)}))
    but = list(CLUTTER)
    if folder in map(str, (job.root, job.chapter.folder, job.directory)):
        document = job.chapter.document or job.file
        but += [glob.escape(document.stem) + product for product in PRODUCTS]
        if job.chapter.file.suffix == ".toml":
            but += ["site/", "report*.pdf", f"{job.chapter.slug}*.pdf"] * (folder == str(job.root))
            but += WORDING_FILES * (not only or "*" in only)
    return Read("names", folder, only or ("*",), tuple(but))


def _name_patterns(pattern: str) -> Iterator[str]:
    """What a glob can match in any one folder. A folder's name ends in a slash."""
    *folders, name = re.split(r"[\\/]+", pattern.rstrip("\\/"))
    yield from (f"{folder.replace('**', '*')}/" for folder in folders if glob.has_magic(folder))
    yield from (name.replace("**", "*"), f"{name}/")


def _with_contents(path: str, record: Record) -> Iterator[str]:
    """A folder that was moved, deleted or written whole stands for all that is or was in it."""
    yield path
    if path in record.made_folders or os.path.isfile(path):
        return
    for folder, _, names in os.walk(path):
        yield from (os.path.join(folder, name) for name in names)
    if ("exists", path) in record.looks or ("stamp", path) in record.looks:
        yield from (each for _, each in record.looks if paths.is_inside(each, path))


def _is_idle_journal(path: str) -> bool:
    """Merely reading an SQLite database can leave an empty file beside it."""
    return path.endswith("-wal") and not (os.path.exists(path) and os.path.getsize(path))
