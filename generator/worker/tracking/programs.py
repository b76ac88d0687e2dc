"""The programs that the code starts. A Python reports for itself, and any other is unheard."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from . import paths
from .log import SETTINGS, Log

SHELL = re.compile(r"(ba|da|z)?sh|cmd")
SHELL_SYNTAX = re.compile(r"[|&;<>`*?\n]|\$\(")
VARIABLE = re.compile(r"\$\{?(\w+)|%(\w+)%")
WORD = re.compile(r'"([^"]*)"|\'([^\']*)\'|(\S+)')
PYTHON = re.compile(r"py(thon[\d.]*w?)?|pip[\d.]*")
SKIPS_TRACKING = re.compile(r"-[a-zA-Z]*[EIS][a-zA-Z]*")
# Libraries and notebooks run these to ask about the machine. They read none of the author's files.
INQUIRIES = {
    *("chcp", "date", "echo", "fc-list", "free", "ldconfig", "lscpu", "nproc", "nvidia-smi", "pwd"),
    *("sysctl", "system_profiler", "uname", "ver", "which", "whoami", "wmic"),
}


def listeners(log: Log) -> dict[str, Callable[..., None]]:
    def launch(
        command: Any, environment: Mapping[Any, Any] | None = None, folder: Any = None
    ) -> None:
        flush_python()
        log.bring("exists", folder)
        words, line = _words(command)
        if "$" in line or "%" in line:
            for names in VARIABLE.findall(line):
                log.tell("variable", "".join(names))
        if SHELL_SYNTAX.search(line) or not _is_accounted_for(words, environment):
            log.tell("unheard", _name(words[0]) if words else "a program")
            log.tell("variable", "*")
            if log.copy:
                _check_confined(log, words[1:] + _script_words(words))

    return {
        "os.fork": lambda _: flush_python(),
        "os.system": lambda _, command: launch(command),
        "os.exec": lambda _, path, command, environment: launch(command, environment),
        "os.posix_spawn": lambda _, path, command, environment: launch(command, environment),
        "os.spawn": lambda _, mode, path, command, environment: launch(command, environment),
        "subprocess.Popen": lambda _, path, command, cwd, variables: launch(
            command, variables, cwd
        ),
    }


def _check_confined(log: Log, words: list[str]) -> None:
    """Another program can't be kept in the copy, so it must be given no way out."""
    for word in re.split(r"[=<>;|&\n]+", "\n".join(words)):
        path = os.path.expanduser(os.path.expandvars(word))
        if paths.leads_outside(word, log.project) and log.watches(path) and not log.may_write(path):
            log.refuse(path)


def _script_words(words: list[str]) -> list[str]:
    """What a shell script among them says."""
    text = ""
    for word in words:
        with suppress(OSError, ValueError), open(word, errors="replace") as file:
            start = file.read(2)
            if start == "#!" or word.endswith((".sh", ".bat", ".cmd", ".ps1")):
                text += "\n" + re.sub(r"(?m)^#.*", "", start + file.read())
    return _words(text)[0] if text else []


def _words(command: Any) -> tuple[list[str], str]:
    """The program and its arguments, and the line as well if a shell will read it."""
    if isinstance(command, (str, bytes, os.PathLike)):
        line = os.fsdecode(command)
        words = ["".join(groups) for groups in WORD.findall(line)]
    else:
        line, words = "", [os.fsdecode(word) for word in command]
    if len(words) > 2 and SHELL.fullmatch(_name(words[0])) and words[1].lower() in ("-c", "/c"):
        quoted = line.partition(words[1])[2].strip()
        return _words(quoted[1:-1] if line else words[2])
    return words, line


def _is_accounted_for(words: list[str], environment: Mapping[Any, Any] | None) -> bool:
    """Whether the program reads none of the author's files, or is a Python that will log them."""
    program = _name(words[0]) if words else ""
    if not PYTHON.fullmatch(program):
        return program in INQUIRIES
    if environment is not None:
        given = {os.fsdecode(name): os.fsdecode(value) for name, value in environment.items()}
        if any(given.get(name) != os.environ.get(name) for name in (SETTINGS, "PYTHONPATH")):
            return False
    return SETTINGS in os.environ and not any(map(SKIPS_TRACKING.fullmatch, words[1:]))


def _name(program: str) -> str:
    return os.path.basename(program).lower().removesuffix(".exe")


def flush_python() -> None:
    """Write out what Python has printed, as it must come before what a new process prints."""
    for stream in (sys.__stdout__, sys.__stderr__, sys.stdout):
        with suppress(AttributeError, ValueError):  # the code may have replaced or closed it
            stream.flush()  # type: ignore[union-attr]
