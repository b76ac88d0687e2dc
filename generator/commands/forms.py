"""`fitbook pdf`, `fitbook word` and `fitbook slides`."""

import importlib
import time
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from generator.commands.batch import for_each
from generator.commands.options import (
    LANGUAGE,
    OUTPUT,
    fresh_option,
    page_options,
    paths_argument,
    run_options,
)
from generator.errors import nearby

if TYPE_CHECKING:
    from generator.execution.session import Session
    from generator.project.inputs import Inputs


def _command(form: str, summary: str) -> click.Command:
    @click.command(form, help=summary)
    @paths_argument
    @click.option("--language", type=LANGUAGE, help="Take this language instead of the first.")
    @click.option("--chapter", metavar="SLUG", help="Take only this chapter.")
    @click.option("--out", metavar="FILE", type=OUTPUT, help="Write this file.")
    @run_options
    @fresh_option
    @page_options
    def command(paths: list[Path], **options: Any) -> None:
        for_each(paths, partial(_export, form, options), options["out"])

    return command


def _export(form: str, options: dict[str, Any], inputs: "Inputs", session: "Session") -> str:
    start = time.perf_counter()
    if form == "pdf":  # first of all, as the browser takes as long to start as the page to build
        from generator.pipeline.formats.printer import Printer

        session.resource(Printer).start()

    from generator.pipeline.formats.export import Export

    write = importlib.import_module(f"generator.pipeline.formats.{form}").write
    path, size = write(Export(inputs, session, **options))
    return f"Wrote {nearby(path)}{size and f' ({size})'} in {time.perf_counter() - start:.1f} s."


pdf = _command("pdf", "Print a report, or .md, .ipynb or .py files, as PDF.")
word = _command("word", "Write a report, or .md, .ipynb or .py files, as Word documents.")
slides = _command("slides", "Make slides of a chapter, or of .md, .ipynb or .py files.")
