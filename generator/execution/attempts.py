"""One run of a chapter's scripts in a copy of their files, and what it did there."""

import os
import re
import shutil
import tempfile
import weakref
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path

from generator.errors import ReportError, nearby
from generator.execution.accounting import listing, standing_reads
from generator.execution.assumptions import code_strings, possible_reads
from generator.execution.job import Script, Variation
from generator.execution.ledger import EDITED_MEANWHILE, Ledger, Peek
from generator.execution.pool import Run
from generator.execution.process import Needs
from generator.execution.record import Record
from generator.execution.running import (
    converse,
    edited_source,
    outputs_of,
    temporary_folder,
    watched_request,
)
from generator.outputs import Outputs
from generator.project.inputs import Read, picked
from generator.project.notebook import is_notebook
from generator.worker.tracking import paths
from generator.worker.tracking.copy import Copy

RELATIVE = "Sliders and redraws run in a copy of the folder, so give it a relative path."


@dataclass
class Attempt:
    """Its paths are the originals'."""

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

    def ledger(self, hidden: Collection[str], peek: Peek) -> Ledger:
        """The originals that the run depends on. It leaves no file."""
        ledger, absent = Ledger(is_complete=self.is_complete), dict[str, list[str]]()
        for folder, name in map(os.path.split, sorted(hidden)):
            absent.setdefault(folder, []).extend(
                re.sub(r"[*?[]", r"[\g<0>]", name) + end for end in ("", "/")
            )
        for read, found in self.reads.items():
            if not paths.is_among(read.path, hidden):
                if read.how == "names":
                    read = read._replace(but=(*read.but, *absent.get(read.path, ())))
                is_edited = read.how == "bytes" and found and _differs(str(found), read.path)
                ledger.reads[read] = EDITED_MEANWHILE if is_edited else peek(read)
        return ledger


class Bench:
    """A temporary folder for one attempt after another."""

    def __init__(self, saves_figures: bool, assumed: Collection[Read]) -> None:
        """An unseen library asks for nothing, so all that it is `assumed` to read is brought in."""
        self.copy = Copy(str(Path(tempfile.mkdtemp(prefix="fitbook-")).resolve()))
        weakref.finalize(self, shutil.rmtree, self.copy.root, ignore_errors=True)
        self._saves_figures, self._assumed = saves_figures, set(assumed)

    def attempt(self, run: Run, job: Variation, hidden: Collection[str]) -> Attempt:
        self.copy.hidden = set(hidden)
        while not (attempt := self._attempt(run, job)).assumed <= self._assumed:
            if not (new := {read for read in attempt.assumed - self._assumed if self._lacks(read)}):
                break
            self._assumed |= new
        return attempt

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
        except ReportError as error:
            if error.message.endswith(RELATIVE):
                raise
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
            worker = run.workers.take(needs := Needs.of(script))
            request = replace(watched_request(moved, needs, temporary, copy), task=task)
            ending = converse(run, worker, request, script)
            (record := Record(temporary / "logs")).update()
        for path in record.refused:
            raise ReportError(f"The code may write {path}. {RELATIVE}", script.file)
        check_confined(script, record.unseen, {copy.original(path) or path for path in record.used})
        self._note(attempt, record, script)
        return outputs_of(ending, script)

    def _note(self, attempt: Attempt, record: Record, script: Script) -> None:
        sought = record.sought
        for (how, place), found in record.looks.items():
            path = self.copy.original(place) or place
            if place in record.written and place not in sought:
                continue
            if path == str(script.file) and place not in record.asked_by_author:
                continue
            if how in ("names", "matches"):
                attempt.reads[
                    listing(script, path, record.patterns if how == "matches" else ())
                ] = None
            elif how == "stamps":
                names = (name.rstrip("/") for name in picked(listing(script, path), found))
                attempt.reads |= {Read("stamp", os.path.join(path, name)): None for name in names}
            else:
                is_own = path == str(script.file)  # its copy is edited, and so has another stamp
                way = "exists" if paths.kind(found) == "folder" and how == "stamp" else how
                attempt.reads[Read(way, path)] = None if is_own else found  # type: ignore[arg-type]
        attempt.probed |= {self.copy.original(place) or place for place in record.probed}
        attempt.made |= {*filter(None, map(self.copy.original, record.written))}
        assumed, is_complete = possible_reads(record, script, self.copy.original)
        attempt.assumed |= {*assumed}
        attempt.reads = dict.fromkeys([*assumed, *standing_reads(record, script)]) | attempt.reads
        attempt.is_online |= record.is_online or bool(record.unseen)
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


def check_confined(script: Script, unseen: Collection[str], used: Collection[str]) -> None:
    """An unseen library can be neither stopped nor misled, so the code must give it no way out."""
    for text in sorted(code_strings(script, used)) if unseen else ():
        if paths.leads_outside(text, str(script.root)):
            problem = f"The code names {text}, and fitbook can't see what {min(unseen)} does there."
            raise ReportError(f"{problem} {RELATIVE}", script.file)


def _differs(copied: str, original: str) -> bool:
    """By more than the precision of times, in which two disks may differ."""
    pattern = r"file of (\d+) bytes at (\d+)"
    then, now = re.fullmatch(pattern, copied), re.fullmatch(pattern, paths.stamp(original) or "")
    return bool(then and now and (then[1] != now[1] or abs(int(then[2]) - int(now[2])) > 1000))
