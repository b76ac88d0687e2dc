"""The results of earlier runs, each kept with the ledger of what it read and wrote."""

import threading
from pathlib import Path

from generator.execution.job import Job
from generator.execution.ledger import Ledger, Result
from generator.project.cache import Cache
from generator.project.inputs import LARGE, Fingerprint, Inputs, Read, digest, is_hidden

SPARE_BYTES = 10**9  # for the results that the latest build didn't use
MAX_VERSIONS = 8  # of one job, each for other contents of its files
MAX_COPIED_BYTES = 4 * LARGE  # of the files that one run wrote

_lock = threading.Lock()  # results arrive on several threads


class Store:
    def __init__(self, workspace: Path) -> None:
        self._cache = Cache(workspace / "runs")

    def find(self, job: Job, inputs: Inputs) -> Result | None:
        """A result that running the job now would repeat. The files that it wrote are put back."""
        for version, ledger in self._versions(job):
            if ledger.outdated(inputs.peek) or (outputs := self._cache.get(version)) is None:
                continue
            if all(self._restore(job, ledger, path, inputs) for path in _own(job, ledger)):
                self._cache.touch(version)
                self._cache.touch(job.key)
                return Result(version, outputs, ledger)
        return None

    def keep(self, job: Job, result: Result) -> None:
        self._cache.write(result.version, result.outputs)
        written, room = result.ledger.written, MAX_COPIED_BYTES
        for path in _own(job, result.ledger):
            if (size := Path(path).stat().st_size) <= min(LARGE, room):
                self._cache.write(digest("file", written[path]), Path(path).read_bytes())
                room -= size
        with _lock:
            versions = [(result.version, result.ledger), *self._versions(job)]
            self._cache.write(job.key, versions[:MAX_VERSIONS])
            if written:
                known = self.outputs_of(job)
                known |= {path: {*known.get(path, ()), found} for path, found in written.items()}
                self._cache.write(digest("outputs", job.file), known)

    def outputs_of(self, job: Job) -> dict[str, set[Fingerprint]]:
        """Each file that any run of this code wrote, and every state that one left it in."""
        return self._cache.get(digest("outputs", job.file)) or {}

    def prune(self) -> None:
        self._cache.prune(SPARE_BYTES)

    def _versions(self, job: Job) -> list[tuple[str, Ledger]]:
        return self._cache.get(job.key) or []

    def _restore(self, job: Job, ledger: Ledger, path: str, inputs: Inputs) -> bool:
        """Replace an output that is missing, or is another run's. The author's edits stay."""
        found, wanted = inputs.peek(Read("bytes", path)), ledger.written[path]
        if found == wanted:
            return True
        if found and found not in self.outputs_of(job).get(path, ()):
            return path not in ledger.sought  # as in `if exists(model): load(model)`
        if (data := self._cache.get(digest("file", wanted))) is None:
            return found is None  # too large to keep: better gone than another run's
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_bytes(data)
        inputs.excuse([path])
        return True


def _own(job: Job, ledger: Ledger) -> list[str]:
    """The files that the run wrote in the report, as opposed to a library's cache."""
    inside = (Path(path) for path in ledger.written if Path(path).is_relative_to(job.root))
    return [str(f) for f in inside if not any(map(is_hidden, f.relative_to(job.root).parts))]
