"""The results of earlier runs. Looking one up changes no file of the author's."""

import threading
from dataclasses import replace
from pathlib import Path

from generator.execution.dependencies.ledger import Ledger, Peek, Result
from generator.execution.job import Job, OwnCode
from generator.outputs import Outputs
from generator.project.cache import Cache
from generator.project.inputs import Read, digest
from generator.project.program import program_digest

SPARE_BYTES = 10**9  # for the results that the latest build didn't use
MAX_VERSIONS = 8  # of one job, each for other contents of its files

_lock = threading.Lock()  # results arrive on several threads


class Store:
    def __init__(self, workspace: Path, peek: Peek) -> None:
        self._cache, self.peek = Cache(workspace / "runs"), peek

    def find(self, job: Job) -> Result | None:
        """A result that nothing has outdated."""
        for result in self._versions(job):
            if self.holds(result.ledger) and (outputs := self._cache.get(result.version)):
                self._cache.touch(result.version)
                self._cache.touch(job.key)
                return replace(result, outputs=outputs)
        return None

    def holds(self, ledger: Ledger) -> bool:
        ledger.accept_comments(self.peek)
        if not ledger.is_complete or any(self.peek(r) != then for r, then in ledger.reads.items()):
            return False
        states = {path: self.peek(Read("bytes", path)) for path in ledger.written}
        changed = [path for path, left in ledger.written.items() if states[path] != left.state]
        if not changed:
            return True

        from generator.execution.dependencies.writers import last_writers

        # If no later run has written it, the change was made by hand.
        versions = {path: writer.version for path, writer in last_writers(changed).items()}
        return all(states[p] and versions.get(p) == ledger.written[p].version for p in changed)

    def keep(self, job: Job, result: Result) -> None:
        if result.outputs.failures:
            return
        self._cache.write(result.version, result.outputs)
        self.keep_ledger(job, result)
        if isinstance(job, OwnCode) and result.ledger.unheard:
            self._cache.write(self._written_key(job), set(result.ledger.written))

    def keep_ledger(self, job: Job, result: Result) -> None:
        if result.draft or result.outputs.failures:
            return
        with _lock:
            others = [each for each in self._versions(job) if each.version != result.version]
            versions = [replace(result, outputs=Outputs()), *others]
            self._cache.write(job.key, versions[:MAX_VERSIONS])

    def last_written(self, job: OwnCode) -> set[str]:
        """The files that the last run is taken to have written, if some writes were unheard."""
        return self._cache.get(self._written_key(job)) or set()

    def prune(self) -> None:
        self._cache.prune(SPARE_BYTES)

    def _versions(self, job: Job) -> list[Result]:
        """Without their outputs, which are large and are kept apart."""
        return self._cache.get(job.key) or []

    def _written_key(self, job: OwnCode) -> str:
        return digest("outputs", program_digest(), job.file)
