"""The worst case, for a run whose reads and writes could not all be heard.

Such a run counts as having read all the data in the project, and wherever its strings lead. A file
that changed while it ran may be its output, or an input that the author saved meanwhile.
"""

import glob
import os
import re
import time
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import islice
from os.path import realpath

from generator.execution import source
from generator.execution.dependencies.accounting import CLUTTER, add_writes, listing
from generator.execution.dependencies.ledger import EDITED_MEANWHILE, Ledger, Peek
from generator.execution.dependencies.record import Record
from generator.execution.job import OwnCode
from generator.project.inputs import Read, matching
from generator.project.report import WORDING_FILES
from generator.worker.tracking import paths

OWN_SETTINGS = ("chapter.toml", "report.toml", "glossary.toml", *WORDING_FILES)
MAX_SURVEYED = 100_000  # files and folders
MAX_SURVEYED_AHEAD = 2000  # before every run, so it must be quick
# Beside the code, these are its write-up and what is made from that.
WRITE_UPS = ("*.md", "*.ipynb", "*.html", "*.pdf", "*.docx", "*.bib", ".gitignore", *OWN_SETTINGS)
REPORT_FOLDERS = ("site", "out", "templates", "vendor", "environment")
FOREIGN_MARKS = ("chapter.toml", "pyvenv.cfg", "conda-meta")
MAY_BE_PATH = re.compile(r"\w|^\.\.(/|$)")

Listings = dict[str, list[str]]  # the names in each folder


class RunStart:
    """The time at which a run began, and the nearest folders as they then were."""

    def __init__(self, job: OwnCode) -> None:
        self._listings, _ = _survey([str(job.file.parent), str(job.root)], MAX_SURVEYED_AHEAD)
        self._time = time.time_ns()

    def has_changed(self, path: str) -> bool:
        try:
            status = os.stat(path)
        except OSError:
            return False
        return self.is_new(path) or self._time <= status.st_mtime_ns <= time.time_ns()

    def is_new(self, path: str) -> bool:
        folder, name = os.path.split(path)
        if folder in self._listings:
            return not {name, f"{name}/"} & {*self._listings[folder]}
        return bool(name) and self.is_new(folder)


def assume(
    ledger: Ledger,
    record: Record,
    job: OwnCode,
    start: RunStart,
    earlier_outputs: Collection[str],
    version: str,
    peek: Peek,
) -> None:
    """Add what the run may have used unheard. `earlier_outputs` are the last run's."""
    reads, ledger.is_complete = possible_reads(record, job)
    outputs = []
    doubtful = []  # the reads of files that the author may have saved meanwhile
    ledger.assumed = {read.path for read in reads} - {path for _, path in record.looks}
    for read in reads:
        if read.path in record.written:
            continue
        ledger.reads.setdefault(read, peek(read))
        if read.how == "names" or not os.path.isfile(read.path):
            continue
        if not start.has_changed(read.path):
            ledger.used.add(read.path)
        elif not record.unheard:
            doubtful.append(read)
        else:
            outputs.append(read.path)
            if not (start.is_new(read.path) or read.path in earlier_outputs):
                doubtful.append(read)  # the next run will tell: an output changes again
            if not start.is_new(read.path):
                ledger.used.add(read.path)
    add_writes(ledger, outputs, job, version, peek)
    ledger.reads |= dict.fromkeys(doubtful, EDITED_MEANWHILE)


def possible_reads(
    record: Record, job: OwnCode, original: Callable[[str], str | None] = str
) -> tuple[list[Read], bool]:
    """The reads that may have gone unheard, and whether that is all of them.

    `original` gives the author's path for one in a variation's copy.
    """
    if not (record.unheard or record.is_partly_heard):
        return [], True
    named = set(_named_paths(job, [original(path) or path for path in record.used]))
    for (how, folder), found in record.looks.items():
        if how == "matches" and record.unheard:  # what it globbed for, it meant to open
            folder = original(folder) or folder
            matches = matching(listing(job, folder, record.patterns), found or ())
            named |= {os.path.join(folder, name) for name in matches if name[-1] != "/"}
    reads = [Read("bytes", path) for path in sorted(named) if not os.path.isdir(path)]
    if not record.unheard:
        return reads, True
    folders = [str(job.file.parent), str(job.root), *sorted(filter(os.path.isdir, named))]
    listings, is_complete = _survey(folders, MAX_SURVEYED)
    for folder, names in listings.items():
        is_top = paths.is_inside(str(job.file), folder) or folder == str(job.chapter.folder)
        write_ups = WRITE_UPS if is_top else ()
        but = (*CLUTTER, ".*/", *write_ups, *_foreign_names(folder, names))
        data = Read("names", folder, but=but)
        files = (os.path.join(folder, name) for name in matching(data, names) if name[-1] != "/")
        reads += [data, *(Read("stamp", file) for file in files if file not in named)]
    return [read for read in reads if read.path != str(job.file)], is_complete


def code_strings(job: OwnCode, used: Collection[str]) -> set[str]:
    """The strings in the code, in the helpers among the `used` files, and in its arguments."""
    helpers = [path for path in used if path.endswith(".py") and os.path.isfile(path)]
    return source.strings([*job.sources, *map(_text, helpers)]) | {*job.task.arguments}


def _named_paths(job: OwnCode, used: Collection[str]) -> Iterator[str]:
    """Where those strings and the chapter's settings lead."""
    texts = code_strings(job, used) | {*map(str, job.chapter.named_files)}
    for text in filter(MAY_BE_PATH.search, texts):
        is_file_name = re.search(r"\w\.[A-Za-z]\w{0,7}$", text) and "://" not in text
        here = os.path.normpath(os.path.join(job.directory, os.path.expanduser(text)))
        above = os.path.normpath(os.path.join(job.directory.parent, text))  # as from __file__
        found = [*filter(os.path.exists, [here] if text.startswith("..") else [here, above])]
        if "*" in text and "**" not in text:
            found += islice(glob.iglob(here), MAX_SURVEYED)
        elif is_file_name:
            found.append(here)
        yield from (path for path in found if _can_be_data(path, job))


def _can_be_data(path: str, job: OwnCode) -> bool:
    if path == str(job.file) or paths.is_machines_own(path, str(job.root)):
        return False
    return not (os.path.isdir(path) and _is_foreign(*os.path.split(path), is_named=True))


def _survey(folders: Iterable[str], limit: int) -> tuple[Listings, bool]:
    """The folders and all below them, nearest first, and whether the limit left room for all."""
    queue, listings = deque(folders), Listings()
    while queue and limit > 0:
        folder = queue.popleft()
        if folder not in listings:
            listings[folder] = names = paths.entries(folder) or []
            limit -= 1 + len(names)
            inner = (name[:-1] for name in sorted(names) if name[-1] == "/")
            queue += [os.path.join(folder, name) for name in inner if not _is_foreign(folder, name)]
    return listings, listings.keys() >= {*queue}


def _foreign_names(folder: str, names: list[str]) -> list[str]:
    """Patterns for the folders in it that hold no data, such as a site or a chapter yet to come."""
    if "report.toml" in names:
        return ["*/"]
    to_come = [f"{name}/" for name in REPORT_FOLDERS if _is_foreign(folder, name, is_named=True)]
    present = (name for name in names if name[-1] == "/" and _is_foreign(folder, name[:-1]))
    return sorted({*to_come, *map(glob.escape, present)})


def _is_foreign(parent: str, name: str, is_named: bool = False) -> bool:
    """Whether the folder is the report's own or, unless the code names it, someone else's."""
    folder = os.path.join(parent, name)
    if name in REPORT_FOLDERS and os.path.exists(os.path.join(parent, "content", "report.toml")):
        return True
    if is_named:
        return False
    marks = list(FOREIGN_MARKS)
    if os.path.basename(parent) == "content":
        marks += ["en.md", "zh-Hant.md", "zh-Hans.md"]
    is_loop = os.path.islink(folder) and paths.is_inside(realpath(parent), realpath(folder))
    is_marked = any(os.path.exists(os.path.join(folder, mark)) for mark in marks)
    return is_marked or is_loop or name.startswith((".", "__pycache__", "node_modules"))


def _text(file: str) -> str:
    with open(file, encoding="utf-8", errors="replace") as stream:
        return stream.read()
