"""One run of a chapter's scripts in a copy of their files, and what it did there."""

import glob
import os
import re
import shutil
import tempfile
import weakref
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path

from generator.errors import ReportError, nearby
from generator.execution.dependencies.accounting import implicit_reads, listing
from generator.execution.dependencies.assumptions import code_strings, possible_reads
from generator.execution.dependencies.ledger import EDITED_MEANWHILE, Ledger, Peek
from generator.execution.dependencies.record import Record
from generator.execution.job import Script, Variation
from generator.execution.processes.pool import Run
from generator.execution.processes.running import (
    edited_source,
    outputs_of,
    run_in_worker,
    temporary_folder,
    tracked_request,
)
from generator.execution.processes.specs import spec_for
from generator.outputs import Outputs
from generator.project.files import is_notebook
from generator.project.inputs import Read, matching
from generator.worker.tracking import paths
from generator.worker.tracking.copy import Copy


class Unconfined(ReportError):
    """The code could reach the author's own files from the copy."""

    def __init__(self, problem: str, script: Script) -> None:
        advice = "Sliders and redraws run in a copy of the folder, so give it a relative path."
        super().__init__(f"{problem} {advice}", script.file)


@dataclass
class Attempt:
    """What a run in the copy did. Its paths are the originals'."""

    outputs: list[Outputs] = field(default_factory=list)
    error: ReportError | None = None
    reads: dict[Read, object] = field(default_factory=dict)  # with what each found
    assumed: set[Read] = field(default_factory=set)
    probed: set[str] = field(default_factory=set)  # asked about by the author's own lines
    made: set[str] = field(default_factory=set)  # the files and folders that it wrote
    is_online: bool = False
    is_complete: bool = True

    @property
    def used(self) -> set[str]:
        reads = (read for read in self.reads if read.how in ("bytes", "stamp", "exists"))
        return {read.path for read in reads if os.path.isfile(read.path)}

    def listings_of(self, folder: str) -> list[Read]:
        return [read for read in self.reads if read.how == "names" and read.path == folder]

    def ledger(self, hidden: Collection[str], peek: Peek) -> Ledger:
        """The originals that the run depends on. It leaves no file."""
        ledger = Ledger(is_complete=self.is_complete)
        absent: dict[str, list[str]] = {}  # patterns for the hidden names in each folder
        for folder, name in map(os.path.split, sorted(hidden)):
            absent.setdefault(folder, []).extend([glob.escape(name), f"{glob.escape(name)}/"])
        for read, found in self.reads.items():
            if not paths.is_among(read.path, hidden):
                if read.how == "names":
                    read = read._replace(but=(*read.but, *absent.get(read.path, ())))
                is_edited = read.how == "bytes" and found and _differs(str(found), read.path)
                ledger.reads[read] = EDITED_MEANWHILE if is_edited else peek(read)
        return ledger


class Scratch:
    """A temporary copy of the author's files, for one attempt after another."""

    def __init__(self, saves_figures: bool, assumed: Collection[Read]) -> None:
        """An unheard library asks for nothing, so what it is `assumed` to read is brought in."""
        self.copy = Copy(str(Path(tempfile.mkdtemp(prefix="fitbook-")).resolve()))
        weakref.finalize(self, shutil.rmtree, self.copy.root, ignore_errors=True)
        self._saves_figures, self._assumed = saves_figures, set(assumed)

    def attempt(self, run: Run, job: Variation, hidden: Collection[str]) -> Attempt:
        """Run the job without the `hidden` files and folders."""
        self.copy.hidden = set(hidden)
        while True:  # until the copy has had all that the run may have read
            attempt = self._attempt(run, job)
            lacking = set(filter(self._lacks, attempt.assumed - self._assumed))
            if not lacking:
                return attempt
            self._assumed |= lacking

    def _lacks(self, read: Read) -> bool:
        return os.path.exists(read.path) and not self.copy.hides(read.path)

    def _attempt(self, run: Run, job: Variation) -> Attempt:
        attempt, copy = Attempt(), self.copy
        copy.reset()
        for read in self._assumed:
            copy.bring("exists" if read.how == "names" else "bytes", str(copy.place(read.path)))
        for script in job.scripts:  # a child process may read it
            copy.place(script.directory).mkdir(parents=True, exist_ok=True)
            if not is_notebook(script.file):
                copy.place(script.file).write_bytes(edited_source(script, script.file))
        try:
            for script in job.scripts:
                attempt.outputs.append(self._run(run, job, script, attempt))
        except Unconfined:
            raise
        except ReportError as error:
            attempt.error = self._as_original(error, job)
        for parent, folders, files in os.walk(copy.root):
            for path in (os.path.join(parent, name) for name in folders + files):
                original = copy.original(path)
                if original and (copy.hides(original) or not os.path.lexists(original)):
                    attempt.made.add(original)
        return attempt

    def _run(self, run: Run, job: Variation, script: Script, attempt: Attempt) -> Outputs:
        copy = self.copy
        chapter = replace(job.chapter, folder=copy.place(job.chapter.folder))
        moved = replace(script, chapter=chapter, file=copy.place(script.file))
        task = replace(
            moved.task, is_variation=True, figures=job.figures, saves_figures=self._saves_figures
        )
        with temporary_folder() as temporary:
            spec = spec_for(script)
            worker = run.workers.take(spec)
            request = replace(tracked_request(moved, spec, temporary, copy), task=task)
            ending = run_in_worker(run, worker, request, script)
            record = Record(temporary / "logs")
            record.update()
        if record.refused:
            raise Unconfined(f"The code may write {record.refused[0]}.", script)
        used = {copy.original(path) or path for path in record.used}
        check_confined(script, record.unheard, used)
        self._note(attempt, record, script)
        return outputs_of(ending, script)

    def _note(self, attempt: Attempt, record: Record, script: Script) -> None:
        """Add what a script looked at and made in the copy, under the originals' paths."""
        written_inputs = record.written_inputs
        for (how, place), found in record.looks.items():
            path = self.copy.original(place) or place
            if place in record.written and place not in written_inputs:
                continue
            if path == str(script.file) and place not in record.asked_by_author:
                continue
            if how in ("names", "matches"):
                globs = record.patterns if how == "matches" else ()
                attempt.reads[listing(script, path, globs)] = None
            elif how == "stamps":
                names = (name.rstrip("/") for name in matching(listing(script, path), found))
                attempt.reads |= {Read("stamp", os.path.join(path, name)): None for name in names}
            else:
                # The script's copy is edited, and so has another stamp.
                is_the_script = path == str(script.file)
                way = "exists" if paths.kind(found) == "folder" and how == "stamp" else how
                attempt.reads[Read(way, path)] = None if is_the_script else found  # type: ignore[arg-type]
        attempt.probed |= {self.copy.original(place) or place for place in record.probed}
        attempt.made |= {*filter(None, map(self.copy.original, record.written))}
        assumed, is_complete = possible_reads(record, script, self.copy.original)
        attempt.assumed |= {*assumed}
        attempt.reads = dict.fromkeys([*assumed, *implicit_reads(record, script)]) | attempt.reads
        attempt.is_online |= record.is_online or bool(record.unheard)
        attempt.is_complete &= is_complete

    def _as_original(self, error: ReportError, job: Variation) -> ReportError:
        message = error.message.replace(str(self.copy.place(job.root)), str(nearby(job.root)))
        file = Path(self.copy.original(str(error.file)) or error.file or job.chapter.file)
        explained = ReportError(
            f"The run {job.label} failed, in a clean copy of the folder. {message}",
            file,
            error.line,
        )
        explained.__cause__ = error.__cause__
        return explained


def check_confined(script: Script, unheard: Collection[str], used: Collection[str]) -> None:
    """An unheard library can be neither stopped nor misled, so the code must give it no way out."""
    if not unheard:
        return
    for text in sorted(code_strings(script, used)):
        if paths.leads_outside(text, str(script.root)):
            library = min(unheard)
            problem = f"The code names {text}, and fitbook can't see what {library} does there."
            raise Unconfined(problem, script)


def _differs(copied: str, original: str) -> bool:
    """By more than the precision of times, in which two disks may differ."""
    pattern = r"file of (\d+) bytes at (\d+)"
    then, now = re.fullmatch(pattern, copied), re.fullmatch(pattern, paths.stamp(original) or "")
    return bool(then and now and (then[1] != now[1] or abs(int(then[2]) - int(now[2])) > 1000))
