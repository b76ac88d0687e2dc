"""Running a variation as someone would by hand, in a clean folder.

A clean folder has the code's inputs, and nothing that the code makes for itself, such as a saved
model. The code's text can't tell the two apart, so each thing that a run used is tried: the code
runs once without it. If the code then makes it, it is derived, and every variation goes without.
"""

import os
import queue
import re
import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from filecmp import cmp
from pathlib import Path

from generator.errors import ReportError, nearby
from generator.execution.dependencies.ledger import Ledger, Result, new_version
from generator.execution.job import Variation
from generator.execution.merging import merged
from generator.execution.processes.pool import Run
from generator.execution.store import Store
from generator.execution.variations.attempts import Attempt, Scratch, check_confined
from generator.outputs import Outputs
from generator.project.inputs import Read, fingerprint, matching
from generator.worker.tracking import paths

MAX_GROUPS = 8  # of the files with one suffix: each group costs a run


class CleanRuns:
    """The variations of one chapter, which share what has been found out about its files."""

    def __init__(self, mains: Sequence[Ledger], farthest: Variation, store: Store) -> None:
        """`farthest` differs from the main run in every way that any variation does."""
        self._mains, self._farthest, self._store = mains, farthest, store
        self._root = str(farthest.root)
        self._main = Attempt()  # the main runs, as far as their ledgers tell
        self._created: set[str] = set()  # what they made from nothing
        for script, main in zip(farthest.scripts, mains, strict=True):
            check_confined(script, main.unheard, main.used)
            self._main.reads |= {Read("bytes", path): None for path in main.used - self._created}
            self._main.reads |= {read: None for read in main.reads if read.how == "names"}
            self._main.assumed |= {read for read in main.reads if read.path in main.assumed}
            self._main.probed |= main.probed - self._created
            self._main.made |= main.written.keys()
            fresh = main.written.keys() - self._main.used - self._main.probed
            if main.is_online:  # any of them may be a download, which is worth keeping
                self._main.probed |= {path for path in fresh if os.path.isdir(path)}
            else:
                self._created |= fresh
        self._inputs: set[str] = set()
        self._derived = set(self._created)
        self._scratches: queue.SimpleQueue[Scratch] = queue.SimpleQueue()  # one for each thread
        self._lock = threading.Lock()

    @property
    def needs_trial(self) -> bool:
        return bool(self._untried(self._main) or any(main.changed for main in self._mains))

    def learn(self, trial: Result) -> None:
        self._inputs |= trial.inputs
        self._derived |= trial.derived

    def run_trial(self, run: Run) -> Result:
        """Classify what the main runs used. If any is derived, run again without it."""
        job, result = run.job, Result(new_version(), Outputs())
        assert isinstance(job, Variation)
        with self._scratch() as scratch:
            has_derived = self._classify(run, job, scratch, self._main)
            changed = {path for main in self._mains for path in main.changed}
            if has_derived:
                result = self._run_cleanly(run, job, scratch)
                self._check_remade(changed & self._derived, result, run, scratch)
            if inputs := {path for path in changed if not paths.is_among(path, self._derived)}:
                scratch.attempt(run, job, self._hidden())
                _check_repeatable(inputs, scratch, job)
        derived = frozenset(self._derived - self._created)
        result = replace(result, inputs=frozenset(self._inputs), derived=derived)
        self._store.keep(job, result)
        return result

    def run_variation(self, run: Run) -> Result:
        assert isinstance(run.job, Variation)
        with self._scratch() as scratch:
            result = self._run_cleanly(run, run.job, scratch)
        self._store.keep(run.job, result)
        return result

    def _run_cleanly(self, run: Run, job: Variation, scratch: Scratch) -> Result:
        """Try again for as long as the run turns out to have used a derived file."""
        while True:
            hidden = self._hidden()
            attempt = scratch.attempt(run, job, hidden)
            run.ledger = attempt.ledger(hidden, self._store.peek)
            # Even a failure may be a saved model's fault.
            self._classify(run, job, scratch, attempt)
            found = attempt.used | attempt.probed
            newly_derived = self._hidden() - hidden
            if not any(paths.is_among(path, newly_derived) for path in found):
                break
        if attempt.error:
            raise attempt.error
        sought = {read.path for read in attempt.reads} & (hidden - self._created)
        outputs = merged(job.scripts, attempt.outputs)
        return Result(new_version(), outputs, run.ledger, derived=frozenset(sought))

    def _check_remade(self, rewritten: set[str], clean: Result, run: Run, scratch: Scratch) -> None:
        """Settings that the code reads and saves back may be the author's, though it can make them.

        A log changes at every run, and a file that the code makes just as it is loses nothing.
        """
        job = run.job
        assert isinstance(job, Variation)
        suspects = [
            path for path in rewritten if _is_text(path) and not _is_unchanged(path, scratch)
        ]
        for path in sorted(suspects):
            kept = scratch.attempt(run, job, self._hidden() - {path})
            if kept.error or not _is_unchanged(path, scratch):
                continue
            if merged(job.scripts, kept.outputs).values != clean.outputs.values:
                problem = (
                    f"The code reads {nearby(Path(path))} and saves it back, so fitbook can't tell "
                    "whether sliders and redraws should start with it."
                )
                advice = "If you wrote it, save under another name. If a run did, delete it."
                raise ReportError(f"{problem} {advice}", job.scripts[0].file)

    def _classify(self, run: Run, job: Variation, scratch: Scratch, usual: Attempt) -> bool:
        """Learn which of the things that a run used are derived, and say whether any is."""
        untried = self._untried(usual)
        # Code that asks about each class's folder of images is only walking them.
        siblings = _grouped([*filter(os.path.isdir, untried)], os.path.dirname)
        folders = [{path} for each in siblings if len(each) <= MAX_GROUPS for path in sorted(each)]
        for group in folders + _groups([*filter(os.path.isfile, untried)]):
            hidden = self._hidden()
            if group <= self._inputs or all(paths.is_among(path, hidden) for path in group):
                continue  # another thread has tried it, or its folder is derived
            tried = set(group)
            trial = scratch.attempt(run, job, hidden | tried)
            # Code that finds no best.pt may load last.pt, so that must go too.
            while not trial.error and (fallbacks := self._untried(trial) - untried - tried):
                if _made_again(tried, trial, usual):
                    break
                tried |= fallbacks
                trial = scratch.attempt(run, job, hidden | tried)
            made = set() if trial.error else _made_again(tried, trial, usual)
            if made and trial.is_online:  # a download is the same under any settings
                scratch.attempt(run, self._farthest, hidden | tried)
                made = {path for path in made if not _is_unchanged(path, scratch, usual.used)}
            with self._lock:
                self._derived |= made
                self._inputs |= group - made
        return bool(untried & self._derived)

    def _untried(self, attempt: Attempt) -> set[str]:
        """Code, and the machine's own files, count only if the author's lines ask after them."""
        data = {path for path in attempt.used if not path.endswith((".py", "-wal", "matplotlibrc"))}
        data = {path for path in data if not paths.is_machines_own(path, self._root)}
        # The code's own folder is there in any case.
        probed = {path for path in attempt.probed if os.path.exists(path)}
        scripts = [str(script.file) for script in self._farthest.scripts]
        probed = {path for path in probed if not any(paths.is_inside(s, path) for s in scripts)}
        hidden = self._hidden()
        return {path for path in (data | probed) - self._inputs if not paths.is_among(path, hidden)}

    def _hidden(self) -> set[str]:
        with self._lock:
            return set(self._derived)

    @contextmanager
    def _scratch(self) -> Iterator[Scratch]:
        try:
            scratch = self._scratches.get_nowait()
        except queue.Empty:
            # Nobody will look at a variation's pictures, unless the code itself does.
            scratch = Scratch(
                any(main.reads_own_output for main in self._mains), self._main.assumed
            )
        try:
            yield scratch
        finally:
            self._scratches.put(scratch)


def _made_again(group: set[str], trial: Attempt, usual: Attempt) -> set[str]:
    """Those of the group that the trial made for itself. `usual` is a run that had them."""

    def is_replaced(file: str) -> bool:
        """A model that is found by listing its folder may be saved under a new name."""
        folder, suffix = os.path.dirname(file), os.path.splitext(file)[1]

        def count_made(attempt: Attempt, listing: Read) -> int:
            return sum(path.endswith(suffix) and _lists(listing, path) for path in attempt.made)

        return any(
            _lists(listing, file) and count_made(trial, listing) > count_made(usual, listing)
            for listing in usual.listings_of(folder)
        )

    def is_made(path: str) -> bool:
        if not os.path.isdir(path):
            return path in trial.made or is_replaced(path)
        # Making an empty folder does not make the data that was in it.
        used = [file for file in usual.used if paths.is_inside(file, path)]
        names = {name for read in usual.listings_of(path) for name in fingerprint(read) or ()}
        listed = {os.path.join(path, name) for name in names} - usual.made
        needed = used or filter(os.path.isfile, listed)
        return path in trial.made and all(map(is_made, needed))

    return set(filter(is_made, group))


def _lists(read: Read, path: str) -> bool:
    folder, name = os.path.split(path)
    return folder == read.path and bool(matching(read, [name]))


def _is_unchanged(path: str, scratch: Scratch, used: Collection[str] = ()) -> bool:
    """Whether the last attempt left the file, or those used in the folder, as the original is."""
    files = [file for file in used if paths.is_inside(file, path)] or [path]
    copies = [str(scratch.copy.place(file)) for file in files]
    pairs = zip(files, copies, strict=True)
    return all(map(os.path.isfile, copies)) and all(cmp(*pair, shallow=False) for pair in pairs)


def _check_repeatable(changed: set[str], scratch: Scratch, job: Variation) -> None:
    """An input that every run changes is not as the main run found it. A database may grow."""
    for path in sorted(changed):
        is_gone = not os.path.isfile(path)
        if is_gone or not (_is_unchanged(path, scratch) or _is_database(path)):
            verb = "removes" if is_gone else "changes"
            problem = f"The code {verb} its input {nearby(Path(path))}"
            advice = "Have it write under another name."
            message = f"{problem}, so sliders and redraws can't start as the main run did. {advice}"
            raise ReportError(message, job.scripts[0].file)


def _is_text(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return b"\0" not in file.read(4096)


def _is_database(path: str) -> bool:
    with open(path, "rb") as file:
        return file.read(15) == b"SQLite format 3"


def _groups(files: Collection[str]) -> list[set[str]]:
    """Each file alone if there are few, and otherwise the like ones together."""
    keys: list[Callable[[str], object]] = [
        str,
        lambda path: re.sub(r"\d+", "", path),
        os.path.dirname,
        lambda _: None,
    ]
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
