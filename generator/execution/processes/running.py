"""One job in one worker, from the request to the result. This runs on the pool's threads."""

import json
import os
import tempfile
import tokenize
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from generator.errors import ReportError
from generator.execution.dependencies import writers
from generator.execution.dependencies.accounting import ledger_of
from generator.execution.dependencies.assumptions import RunStart, assume
from generator.execution.dependencies.ledger import Ledger, Result, new_version
from generator.execution.dependencies.record import Record
from generator.execution.failures import explain, sudden_death
from generator.execution.job import BuiltIn, Job, OwnCode
from generator.execution.processes.pool import Run
from generator.execution.processes.specs import WorkerSpec, spec_for
from generator.execution.processes.workers import Worker
from generator.execution.store import Store
from generator.outputs import Outputs
from generator.project.files import is_notebook
from generator.project.inputs import Read
from generator.project.notebook import read_cells, read_code
from generator.project.program import PACKAGE
from generator.worker.task import Failure, Request
from generator.worker.tracking.copy import Copy
from generator.worker.tracking.log import SETTINGS

MAX_PRINTED_BYTES = 500 * 10**6
STARTUP = PACKAGE / "worker" / "startup"

Ending = Outputs | Failure | ReportError


def run_built_in(run: Run, store: Store) -> Result:
    job = run.job
    assert isinstance(job, BuiltIn)
    reads = [Read("bytes", os.path.normpath(file)) for file in job.chapter.named_files]
    run.ledger = Ledger({read: store.peek(read) for read in reads})
    spec = spec_for(job)
    with temporary_folder() as temporary:
        request = Request([], spec.runner, job.task, str(job.directory), str(temporary))
        ending = run_in_worker(run, run.workers.take(spec), request, job)
    result = Result(new_version(), outputs_of(ending, job), run.ledger)
    store.keep(job, result)
    return result


def run_own_code(run: Run, store: Store) -> Result:
    """In the author's folder, as they would run it."""
    job = run.job
    assert isinstance(job, OwnCode)
    with temporary_folder() as temporary:
        spec = spec_for(job)
        worker = run.workers.take(spec)
        request = tracked_request(job, spec, temporary)
        run.record = Record(temporary / "logs")
        files = RunFiles(job, run.record, store)
        try:
            ending = run_in_worker(run, worker, request, job, files.claim_new_files)
        finally:
            run.record, run.ledger = None, files.close()
    result = Result(files.version, outputs_of(ending, job), run.ledger)
    store.keep(job, result)  # at once, whether or not anyone still waits for it
    return result


class RunFiles:
    """The files of one run in the author's folder. Make it just before the code starts."""

    def __init__(self, job: OwnCode, record: Record, store: Store) -> None:
        self.record, self.store, self.version = record, store, new_version()
        self._job, self._start, self._claimed = job, RunStart(job), set[str]()

    def claim_new_files(self) -> None:
        """Note who wrote them now. If the build were killed, they would pass for hand edits."""
        self.record.update()
        new = self.record.written - self._claimed
        writers.claim(new, self.version, str(self._job.file))
        self._claimed |= new

    def so_far(self) -> Ledger:
        job, record, peek = self._job, self.record, self.store.peek
        record.update()
        ledger = ledger_of(record, job, self.version, peek)
        earlier = self.store.last_written(job)
        assume(ledger, record, job, self._start, earlier, self.version, peek)
        return ledger

    def close(self) -> Ledger:
        ledger = self.so_far()
        writers.claim(ledger.written, self.version, str(self._job.file))
        return ledger


def tracked_request(
    job: OwnCode, spec: WorkerSpec, temporary: Path, copy: Copy | None = None
) -> Request:
    """The request for an author's code, whose processes will log to `temporary`/logs."""
    logs = temporary / "logs"
    logs.mkdir()
    settings: dict[str, object] = {
        "project": str(job.root),
        "copy": copy and copy.root,
        "hidden": sorted(copy.hidden) if copy else [],
        "edited_sources": {},
    }
    if job.set_values and not (copy or is_notebook(job.file)):
        edited = temporary / job.file.name
        edited.write_bytes(edited_source(job, job.file))
        settings["edited_sources"] = {str(job.file): str(edited)}
    (logs / "settings").write_text(json.dumps(settings), "utf-8")

    environment = spec.environment | {SETTINGS: str(logs), "PWD": str(job.directory)}
    search_path = [str(STARTUP), environment.get("PYTHONPATH")]
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, search_path))
    if copy:  # its temporary files are its own too
        environment["TMPDIR"] = str(temporary)
    return Request([], spec.runner, job.task, str(job.directory), str(temporary), environment)


def edited_source(job: OwnCode, original: Path) -> bytes:
    """The script's file with the parameters that were set, for a child process to read."""
    lines = read_code(original).split("\n")
    before = [cell for cell in read_cells(original) if cell.kind == "code"]
    for old, new in zip(before, job.cells, strict=False):
        pairs = zip(old.source.split("\n"), new.source.split("\n"), strict=False)
        for index, (old_line, new_line) in enumerate(pairs, start=old.line - 1):
            lines[index] = lines[index] if old_line == new_line else new_line
    with original.open("rb") as file:
        encoding = tokenize.detect_encoding(file.readline)[0]
    return "\n".join(lines).encode(encoding, "backslashreplace")


def run_in_worker(
    run: Run, worker: Worker, request: Request, job: Job, on_beat: Callable[[], None] = lambda: None
) -> Ending:
    """Send the request, and follow the worker until it has answered or died."""
    ending: Ending | None = None
    run.worker = worker
    if run.is_abandoned:
        worker.kill()
    worker.send(request)
    for message in worker.messages():
        if isinstance(message, Outputs | Failure):
            ending = message
        elif message == "ready":
            run.release(worker)
            break
        elif ending is None:  # a heartbeat
            on_beat()
            if ending := too_much_output(Path(request.temporary), job):
                worker.kill()
    else:  # it died before it was ready for another job
        run.worker = None
        exit_code = worker.close()
        ending = ending or sudden_death(job, exit_code)
    run.raise_if_abandoned()
    return ending or sudden_death(job, 0)


def outputs_of(ending: Ending, job: Job) -> Outputs:
    if isinstance(ending, Outputs):
        return ending
    raise explain(ending, job) if isinstance(ending, Failure) else ending


@contextmanager
def temporary_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="fitbook-", ignore_cleanup_errors=True) as folder:
        yield Path(folder).resolve()


def too_much_output(temporary: Path, job: Job) -> ReportError | None:
    if sum(file.stat().st_size for file in temporary.glob("stream-*")) <= MAX_PRINTED_BYTES:
        return None
    problem = f"The code printed more than {MAX_PRINTED_BYTES // 10**6} MB, and was stopped."
    return ReportError(f"{problem} Is there an endless loop?", getattr(job, "file", None))
