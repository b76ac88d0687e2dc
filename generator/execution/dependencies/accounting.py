"""From the record of a run to its ledger."""

import glob
import os
import re
from collections.abc import Collection, Iterator

from generator.execution import source
from generator.execution.dependencies.ledger import (
    EDITED_MEANWHILE,
    Ledger,
    Peek,
    Written,
    meaning_of,
)
from generator.execution.dependencies.record import Record
from generator.execution.job import OwnCode
from generator.project.inputs import OF_THE_TERMINAL, Fingerprint, Read, matching
from generator.project.report import WORDING_FILES
from generator.worker.tracking import paths

# What editors, version control and fitbook leave in any folder.
CLUTTER = (
    *("__pycache__/", ".cache/", ".git/", ".ipynb_checkpoints/", ".virtual_documents/"),
    *(".DS_Store", ".fitbook*", ".*.sw?", ".~*", "*~"),
)
PRODUCTS = ("*.html", "*.pdf", "*.docx")  # each under the stem of the file that it was made from
# Libraries read these unheard, and they change results.
SETTINGS_OF_RESULTS = ("CUDA_VISIBLE_DEVICES", "LC_ALL", "OMP_NUM_THREADS", "PYTHONPATH", "TZ")


def ledger_of(record: Record, job: OwnCode, version: str, peek: Peek) -> Ledger:
    touched = {path for each in record.written for path in _with_contents(each, record)}
    used, written_inputs = record.used, record.written_inputs
    ledger = Ledger(
        used=(used - (touched - written_inputs)) - {str(job.file)},
        probed=set(record.probed),
        changed={path for path in touched & used if ("bytes", path) in record.looks},
        reads_own_output=_may_read_own_output(record, touched),
        is_online=record.is_online or bool(record.unheard),
        unheard=sorted(record.unheard),
    )
    for read, found in reads_of(record, job, peek):
        if read.path not in touched or read.how == "names":
            ledger.reads[read] = found
    for path in (written_inputs | record.read_back) - record.made_folders:
        ledger.reads[Read("bytes", path)] = None  # `add_writes` notes how the run left it
    for path in record.modules - touched:
        found = ledger.reads.get(Read("bytes", path), EDITED_MEANWHILE)
        if path.endswith(".py") and found != EDITED_MEANWHILE:
            ledger.modules[path] = meaning_of(path)
    add_writes(ledger, touched, job, version, peek)
    return ledger


def _may_read_own_output(record: Record, touched: Collection[str]) -> bool:
    listed = {folder for how, folder in record.looks if how in ("names", "matches")}
    lists_its_output = any(os.path.dirname(path) in listed for path in touched)
    return record.reads_own_output or bool(record.unheard) or lists_its_output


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
        match how:
            case "bytes":
                state = peek(Read("bytes", path))
                is_unchanged = paths.stamp(path) == found or state in ("folder", "device")
                is_reliable = is_unchanged or _is_idle_journal(path)
                yield Read("bytes", path), state if is_reliable else EDITED_MEANWHILE
            case "exists":
                yield Read("exists", path), paths.kind(found)
            case "stamp" if paths.kind(found) == "folder" and path not in record.asked_by_author:
                yield Read("exists", path), "folder"  # a library has no use for a folder's time
            case "stamp":
                yield Read("stamp", path), found
            case "link":
                yield Read("link", path), found
            case "stamps":
                for name in matching(listing(job, path), found):
                    yield Read("stamp", os.path.join(path, name.rstrip("/"))), found[name]
            case _:
                read = listing(job, path, record.patterns if how == "matches" else ())
                yield read, None if found is None else matching(read, found)
    yield from ((read, peek(read)) for read in implicit_reads(record, job))


def implicit_reads(record: Record, job: OwnCode) -> Iterator[Read]:
    """Variables, and the modules that would be imported in place of libraries loaded ahead."""
    names = record.variables | {*SETTINGS_OF_RESULTS}
    if "*" in names:  # code that copies them all has no use for the terminal's
        names = {name for name in names if not OF_THE_TERMINAL.fullmatch(name)}
    yield from (Read("variable", name) for name in sorted(names))
    for name in sorted(source.packages(job.sources) - {job.file.stem}):
        base = os.path.join(job.file.parent, name)
        for path in (f"{base}.py", os.path.join(base, "__init__.py")):
            if ("exists", path) not in record.looks:
                yield Read("exists", path)


def listing(job: OwnCode, folder: str, globs: Collection[str] = ()) -> Read:
    """The names in the folder that can matter: not the report's own, and only those globbed for."""
    only = tuple(sorted({name for pattern in globs for name in _name_patterns(pattern)}))
    but = list(CLUTTER)
    if folder in map(str, (job.root, job.chapter.folder, job.directory)):
        document = job.chapter.document or job.file
        but += [glob.escape(document.stem) + product for product in PRODUCTS]
        if job.chapter.file.suffix == ".toml":
            if folder == str(job.root):
                but += ["site/", "report*.pdf", f"{job.chapter.slug}*.pdf"]
            if not only or "*" in only:
                but += WORDING_FILES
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
