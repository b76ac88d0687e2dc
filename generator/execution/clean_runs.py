"""Running a variation as someone would by hand, in a clean folder.

A clean folder has the code's inputs, and none of the files that the code makes for itself, such as
a saved model. Neither kind can be told from the code's text, so both are found by trying:

- A run that looked for something which the copy lacked is run again, with that added.
- Each file that a run used is tried once by running without it. If the code then makes the file,
  it is derived, and every variation goes without it.
"""

import os
import queue
import re
import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from generator.errors import ReportError, nearby
from generator.execution import source
from generator.execution.accounting import import_candidates, listing
from generator.execution.assumptions import possible_reads
from generator.execution.job import Script, Variation
from generator.execution.ledger import EDITED_MEANWHILE, Ledger, Result, new_version
from generator.execution.merging import merged
from generator.execution.pool import Run
from generator.execution.process import Needs
from generator.execution.record import Record
from generator.execution.running import (
    Confinement,
    converse,
    edited_source,
    outputs_of,
    temporary_folder,
    watched_request,
)
from generator.execution.scratch import Need, Scratch
from generator.execution.store import Store
from generator.outputs import Outputs
from generator.project.inputs import Read, fingerprint, picked
from generator.project.notebook import is_notebook
from generator.worker.tracking import paths

MAX_GROUPS = 8  # of the files with one suffix: each group costs a run
RELATIVE = "Sliders and redraws run in a copy of the folder, so give it a relative path."


@dataclass
class Attempt:
    """One run of a chapter's scripts in a copy. Its paths are the originals'."""

    outputs: list[Outputs] = field(default_factory=list)
    error: ReportError | None = None
    reads: set[Read] = field(default_factory=set)
    outside: set[str] = field(default_factory=set)  # those reached by their own, absolute paths
    own: set[str] = field(default_factory=set)  # looked at by the author's own lines
    folders: set[str] = field(default_factory=set)  # that it wrote in
    made: dict[str, object] = field(default_factory=dict)  # new files, with their fingerprints
    is_online: bool = False
    is_complete: bool = True


class CleanRuns:
    """The variations of one chapter, which share what has been found out about its files."""

    def __init__(self, mains: Sequence[Ledger], far: Variation, store: Store) -> None:
        """`far` differs from the main run in every way that any variation does."""
        self._scripts, self._mains, self._far, self._store = far.scripts, mains, far, store
        self._root = str(far.root)
        self._used: set[str] = set()  # by the main runs
        self._outputs: set[str] = set()  # of the main runs, which made them from nothing
        for script, main in zip(far.scripts, mains, strict=True):
            _check_confined(script, main.unseen)
            self._used |= main.used - self._outputs
            files = {path for path, left in main.written.items() if left.state != "folder"}
            self._outputs |= set() if main.is_online else files - self._used
        self._inputs: set[str] = set()
        self._derived = set(self._outputs)
        self._needs = self._first_needs()
        self._copies: queue.SimpleQueue[Scratch] = queue.SimpleQueue()  # one for each thread
        self._lock = threading.Lock()

    @property
    def needs_trial(self) -> bool:
        return any(map(self._could_be_derived, self._used))

    def learn(self, trial: Result) -> None:
        self._inputs |= trial.inputs
        self._derived |= trial.derived

    def run_trial(self, run: Run) -> Result:
        """Sort the files that the main runs used. If one is derived, run cleanly without it."""
        job = run.job
        assert isinstance(job, Variation)
        with self._copy() as copy:
            self._sort(run, job, copy, set(filter(self._could_be_derived, self._used)))
            result = Result(new_version(), Outputs())
            if self._used & self._derived:
                result = self._run_cleanly(run, job, copy)
        derived = frozenset(self._derived - self._outputs)
        result = replace(result, inputs=frozenset(self._inputs), derived=derived)
        self._store.keep(job, result)
        return result

    def run_variation(self, run: Run) -> Result:
        assert isinstance(run.job, Variation)
        with self._copy() as copy:
            result = self._run_cleanly(run, run.job, copy)
        self._store.keep(run.job, result)
        return result

    def _run_cleanly(self, run: Run, job: Variation, copy: Scratch) -> Result:
        while True:
            attempt = self._run_without(run, job, copy, set())
            run.ledger = self._ledger(attempt, copy)
            # Even a failure may be a saved model's fault.
            if not self._sort(run, job, copy, self._untried(attempt)):
                break
        if attempt.error:
            raise attempt.error
        sought = {read.path for read in attempt.reads} & (self._derived - self._outputs)
        outputs = merged(job.scripts, attempt.outputs)
        return Result(new_version(), outputs, run.ledger, derived=frozenset(sought))

    def _sort(self, run: Run, job: Variation, copy: Scratch, files: set[str]) -> bool:
        """Learn which of the files are derived, and say whether any is."""
        for group in _groups(files):
            if group <= self._inputs | self._derived:
                continue  # another thread has tried it
            attempt = self._run_without(run, job, copy, group)
            made = set() if attempt.error else _replaced(group, attempt.made)
            if made and attempt.is_online:  # a download is the same under any settings
                again = self._run_without(run, self._far, copy, group)
                made -= {path for path in made if _bytes(path) == again.made.get(path)}
            with self._lock:
                self._derived |= made
                self._inputs |= group - made
        return bool(files & self._derived)

    def _run_without(self, run: Run, job: Variation, copy: Scratch, group: set[str]) -> Attempt:
        """Run until the copy lacks nothing that the code looks for, but for the hidden files."""
        while True:
            with self._lock:
                hidden = self._derived | group
                needs = {path: need for path, need in self._needs.items() if path not in hidden}
            copy.reset(needs)
            attempt = self._attempt(run, job, copy, hidden, needs)
            lacking = dict(sorted(self._lacking(attempt, needs)))  # the greatest need wins
            lacking = {p: need for p, need in lacking.items() if need > needs.get(p, 0)}
            # What it looked for in vain and then made is derived, as a trial would show.
            is_self_made = not (attempt.error or attempt.is_online)
            lacking = {p: n for p, n in lacking.items() if not (is_self_made and p in attempt.made)}
            if lacking.keys() <= hidden:
                return attempt
            with self._lock:
                self._needs |= {p: max(n, self._needs.get(p, n)) for p, n in lacking.items()}

    def _attempt(
        self, run: Run, job: Variation, copy: Scratch, hidden: set[str], needs: Collection[str]
    ) -> Attempt:
        attempt = Attempt()
        chapter = replace(job.chapter, folder=copy.place(job.chapter.folder))
        for script in job.scripts:
            if not is_notebook(script.file):  # a child process may read it
                copy.place(script.file).write_bytes(edited_source(script, script.file))
        for script in job.scripts:
            moved = replace(script, chapter=chapter, file=copy.place(script.file))
            with temporary_folder() as temporary:
                worker = run.workers.take(wants := Needs.of(script))
                confinement = Confinement(copy.root, hidden)
                request = watched_request(moved, wants.runner, temporary, confinement)
                task = replace(moved.task, is_variation=True, figures=job.figures)
                task = replace(task, saves_figures=any(main.reads_back for main in self._mains))
                ending = converse(run, worker, replace(request, task=task), script)
                (record := Record(temporary / "logs")).update()
            for path in record.refused:
                raise ReportError(f"The code writes {path}. {RELATIVE}", script.file)
            _check_confined(script, record.unseen)
            _note(attempt, record, script, copy)
            try:
                attempt.outputs.append(outputs_of(ending, script))
            except ReportError as error:
                attempt.error = _as_original(error, job, copy)
                break
        files = (os.path.join(at, name) for at, _, names in os.walk(copy.root) for name in names)
        for file in files:
            if (original := copy.original(file)) and original not in needs:
                attempt.made[original] = _bytes(file) if attempt.is_online else None
        return attempt

    def _lacking(self, attempt: Attempt, needs: dict[str, Need]) -> Iterator[tuple[str, Need]]:
        """What the run would have found among the originals, and maybe more that it will want."""
        for folder in filter(os.path.isdir, attempt.folders):
            yield folder, Need.FOLDER
        for read in (read for read in attempt.reads if read.path not in attempt.outside):
            kind = paths.kind(paths.stamp(read.path)) if read.how != "variable" else None
            if kind == "folder":
                yield read.path, Need.FOLDER
                yield from _listed(read)
            elif kind == "file" and read.how in ("exists", "link"):
                yield read.path, Need.NAME
            elif kind == "file" and needs.get(read.path) != Need.CONTENTS:
                yield read.path, Need.CONTENTS
                if read.path not in self._derived and read.path not in attempt.made:
                    yield from ((path, Need.CONTENTS) for path in self._like(read.path, needs))

    def _like(self, file: str, needs: dict[str, Need]) -> Iterator[str]:
        """Code that opens one of a folder's images opens the rest, and each would cost a run."""
        folder, suffix = os.path.dirname(file), os.path.splitext(file)[1]
        yield from (path for path in self._used if paths.is_inside(path, folder))
        if file in needs:
            yield from (
                path for path in needs if needs[path] == Need.NAME and path.endswith(suffix)
            )
        elif any(os.path.dirname(path) == folder and path.endswith(suffix) for path in needs):
            pattern = _without_digits(file)
            beside = (os.path.join(folder, name) for name in paths.entries(folder) or ())
            yield from (path for path in beside if _without_digits(path) == pattern)

    def _first_needs(self) -> dict[str, Need]:
        """What the main runs read in the project. What lies outside may have an absolute path."""
        needs = {str(script.directory): Need.FOLDER for script in self._scripts}
        for read in (read for main in self._mains for read in main.reads):
            is_code = read.path.endswith(".py") and not paths.is_machines_own(read.path, self._root)
            if not (is_code or paths.is_inside(read.path, self._root)):
                continue
            if read.how == "names" and os.path.isdir(read.path):
                needs = dict(_listed(read)) | needs | {read.path: Need.FOLDER}
            elif os.path.isdir(read.path):
                needs[read.path] = Need.FOLDER
            elif os.path.isfile(read.path):
                need = Need.NAME if read.how == "exists" and not is_code else Need.CONTENTS
                needs[read.path] = max(need, needs.get(read.path, need))
        # Python's search for a module is not heard, so the copy has all that lie beside one.
        folders = {os.path.dirname(path) for path in needs if path.endswith(".py")}
        for folder in folders | {str(script.directory) for script in self._scripts}:
            needs |= {str(file): Need.CONTENTS for file in Path(folder).glob("*.py")}
        for main in self._mains:
            needs |= {os.path.dirname(path): Need.FOLDER for path in main.written}
        return needs

    def _untried(self, attempt: Attempt) -> set[str]:
        files = {read.path for read in attempt.reads if read.how in ("bytes", "stamp", "exists")}
        files -= self._inputs | self._derived | attempt.made.keys()
        return {
            p for p in files if self._could_be_derived(p, p in attempt.own) and os.path.isfile(p)
        }

    def _could_be_derived(self, path: str, is_asked_by_author: bool = False) -> bool:
        is_libraries = paths.is_machines_own(path, self._root) and not is_asked_by_author
        return not (is_libraries or path.endswith((".py", "-wal", "matplotlibrc")))

    def _ledger(self, attempt: Attempt, copy: Scratch) -> Ledger:
        """The originals that the run depends on. It leaves no file."""
        ledger = Ledger(is_complete=attempt.is_complete)
        absent = self._derived | attempt.made.keys()
        names = defaultdict(list)
        for folder, name in map(os.path.split, absent):
            names[folder].append(re.sub(r"([*?[])", r"[\1]", name))
        for read in (read for read in attempt.reads if read.path not in absent):
            if read.how == "names":
                read = read._replace(but=(*read.but, *sorted(names[read.path])))
            state = self._store.peek(read)
            copied = copy.sources.get(read.path) if read.how in ("bytes", "stamp") else None
            is_edited = paths.kind(copied) == "file" and copied != paths.stamp(read.path)
            ledger.reads[read] = EDITED_MEANWHILE if is_edited else state
        return ledger

    @contextmanager
    def _copy(self) -> Iterator[Scratch]:
        try:
            copy = self._copies.get_nowait()
        except queue.Empty:
            copy = Scratch()
        try:
            yield copy
        finally:
            self._copies.put(copy)


def _check_confined(script: Script, unseen: Collection[str]) -> None:
    """An unseen library can be neither stopped nor misled, so it must have no way out."""
    for text in sorted(source.strings(script.sources)) if unseen else ():
        path = os.path.expanduser(text)
        is_path = (
            os.path.isabs(path)
            and len(Path(path).parts) > 2
            and os.path.isdir(os.path.dirname(path))
        )
        if is_path and not paths.is_machines_own(path, str(script.root)):
            problem = f"The code names {text}, and fitbook can't see what {min(unseen)} does there."
            raise ReportError(f"{problem} {RELATIVE}", script.file)


def _note(attempt: Attempt, record: Record, script: Script, copy: Scratch) -> None:
    """Add one script's record, in terms of the originals."""
    written = {copy.original(path) for path in record.written}
    for (how, place), found in record.looks.items():
        if (path := copy.original(place)) is None:
            attempt.outside.add(path := place)
        if place in record.asked_by_author:
            attempt.own.add(path)
        elif path == str(script.file) or (path in written and place not in record.sought):
            continue
        if how in ("names", "matches"):
            attempt.reads.add(listing(script, path, record.patterns if how == "matches" else ()))
        elif how == "stamps":
            names = picked(listing(script, path), found)
            attempt.reads |= {Read("stamp", os.path.join(path, name.rstrip("/"))) for name in names}
        else:
            is_folder = paths.kind(found) == "folder" and how == "stamp"
            attempt.reads.add(Read("exists" if is_folder else how, path))  # type: ignore[arg-type]
    assumed, is_complete = possible_reads(record, script)
    attempt.reads |= {*assumed, *(Read("variable", name) for name in record.variables)}
    attempt.reads |= {Read("exists", path) for path in import_candidates(script)}
    attempt.folders |= {os.path.dirname(path) for path in filter(None, written)}
    attempt.is_online |= record.is_online or bool(record.unseen)
    attempt.is_complete &= is_complete


def _listed(read: Read) -> Iterator[tuple[str, Need]]:
    for name in (fingerprint(read) or ()) if read.how == "names" else ():
        yield os.path.join(read.path, name.rstrip("/")), Need.FOLDER if "/" in name else Need.NAME


def _groups(files: Collection[str]) -> list[set[str]]:
    """Each file alone if there are few, and otherwise the like ones together."""
    keys: list[Callable[[str], object]] = [str, _without_digits, os.path.dirname, lambda _: None]
    groups = []
    for same_suffix in _grouped(files, lambda path: os.path.splitext(path)[1]):
        groupings = (_grouped(same_suffix, key) for key in keys)
        groups += next(each for each in groupings if len(each) <= MAX_GROUPS)
    return groups


def _grouped(files: Collection[str], key: Callable[[str], object]) -> list[set[str]]:
    groups = defaultdict(set)
    for file in sorted(files):
        groups[key(file)].add(file)
    return list(groups.values())


def _replaced(group: set[str], made: Collection[str]) -> set[str]:
    """Those that it made again, even under another number, as a checkpoint may be."""
    patterns = {_without_digits(path) for path in made}
    return {path for path in group if _without_digits(path) in patterns}


def _without_digits(path: str) -> str:
    return re.sub(r"\d+", "", path)


def _bytes(path: str) -> object:
    return fingerprint(Read("bytes", path))


def _as_original(error: ReportError, job: Variation, copy: Scratch) -> ReportError:
    message = error.message.replace(str(copy.place(job.root)), str(nearby(job.root)))
    file = Path(copy.original(str(error.file)) or error.file or job.chapter.file)
    explained = ReportError(f"The run {job.label} failed. {message}", file, error.line)
    explained.__cause__ = error.__cause__
    return explained
