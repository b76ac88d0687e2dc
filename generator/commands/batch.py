"""Doing a command's work for one path in this process, or for many on all cores."""

from __future__ import annotations

import atexit
import functools
import gc
import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import click

from generator.commands.terminal import print_notice, print_text, status
from generator.errors import ReportError, nearby
from generator.execution.threads import SHARED_CORES, process_count

if TYPE_CHECKING:
    from generator.execution.session import Session
    from generator.project.inputs import Fingerprint, Inputs, Read

PATIENCE_SECONDS = 2  # a run that ends this soon after a failure is not worth a word

Work = Callable[["Inputs", "Session"], str]  # it gives the line that says what it did


class Done(NamedTuple):
    line: str
    notices: list[str]
    has_failed: bool
    reads: dict[Read, Fingerprint]  # of the code that it ran

    def is_outdated(self) -> bool:
        """Another file's code may have written what this one's had read already."""
        from generator.project.inputs import fingerprint

        return any(fingerprint(read) != then for read, then in self.reads.items())


def collect_less_garbage() -> None:
    """A build makes many small objects and little garbage, so searching them all is wasted time."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)  # or Python would search them once more on the way out


def for_each(paths: list[Path], work: Work, out: Path | None) -> None:
    if len(paths) > 1 and out:
        raise click.UsageError("--out names one file, so give only one to make it from.")
    if not (_do_one(paths[0], work) if len(paths) == 1 else _do_many(paths, work)):
        raise click.exceptions.Exit(1)


@contextmanager
def terminal_session() -> Iterator[Session]:
    """If the build fails, the runs under way still finish: a typo must not cost a training run."""
    from generator.execution.session import Session

    with Session(status, print_notice) as session:
        try:
            yield session
        except ReportError as error:
            if not (slow := session.finish_runs(PATIENCE_SECONDS)):
                raise
            print_notice(f"Error: {error}")
            print_notice(f"Letting {', '.join(slow)} finish, to keep the result. Ctrl-C stops it.")
            while session.finish_runs(PATIENCE_SECONDS):
                pass
            raise click.exceptions.Exit(1) from error
        finally:
            status("")


def _do_one(path: Path, work: Work) -> bool:
    from generator.project.inputs import Inputs

    with terminal_session() as session:
        line = work(Inputs(path), session)
    print_text(line)
    return not session.faults


def _do_many(paths: list[Path], work: Work) -> bool:
    """One failure stops no other. Each process lives on, so it loads and compiles only once."""
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    _refuse_namesakes(paths)
    done = {}
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(min(process_count(), len(paths)), context, _start_process)
    try:
        outcomes = pool.map(_do_in_pool, paths, [work] * len(paths))
        for path, outcome in zip(paths, outcomes, strict=True):
            done[path] = _printed(outcome)
        for path in paths:
            if done[path].is_outdated():
                done[path] = _printed(pool.submit(_do_in_pool, path, work).result())
    except BaseException:
        for process in multiprocessing.active_children():
            process.kill()
        raise
    finally:
        pool.shutdown(cancel_futures=True)
    failed = [str(nearby(path)) for path, outcome in done.items() if outcome.has_failed]
    if failed:
        print_notice("\n  ".join([f"{len(failed)} of {len(paths)} have errors:", *failed]))
    return not failed


def _refuse_namesakes(paths: list[Path]) -> None:
    first: dict[str, Path] = {}
    for path in paths:
        if (other := first.setdefault(str(path.with_suffix("")).casefold(), path)) != path:
            problem = f"{nearby(other)} and {nearby(path)} would be written to one file."
            raise ReportError(f"{problem} Leave one out.")


def _start_process() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the first process deals with Ctrl-C
    os.environ.update(SHARED_CORES | os.environ)  # other files' code runs beside this one's
    collect_less_garbage()


def _do_in_pool(path: Path, work: Work) -> Done:
    from generator.project.inputs import Inputs

    session, inputs, notices = _session(), Inputs(path), list[str]()
    session.notice, session.faults = notices.append, []
    try:
        return Done(work(inputs, session), notices, bool(session.faults), inputs.of_runs)
    except Exception as error:  # even a fault of ours must not stop the other files
        while session.finish_runs(PATIENCE_SECONDS):
            pass
        is_explained = isinstance(error, ReportError) and error.file
        message = str(error) if isinstance(error, ReportError | OSError) else repr(error)
        notices.append(f"Error: {message}" if is_explained else f"Error: {nearby(path)}: {message}")
        return Done("", notices, True, inputs.of_runs)


@functools.cache
def _session() -> Session:
    from generator.execution.session import Session

    atexit.register((session := Session()).__exit__)
    return session


def _printed(done: Done) -> Done:
    for notice in done.notices:
        print_notice(notice)
    if done.line:
        print_text(done.line)
    return done
