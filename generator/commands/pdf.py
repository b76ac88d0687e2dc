"""`fitbook pdf`."""

import time
from pathlib import Path

import click

from generator.commands.build import terminal_session
from generator.commands.options import OUTPUT, report_argument, run_options
from generator.commands.terminal import print_text
from generator.errors import nearby


@click.command()
@report_argument
@click.option(
    "--language",
    type=click.Choice(["en", "zh-Hant", "zh-Hans"]),
    help="Print this language instead of the first.",
)
@click.option("--chapter", metavar="SLUG", help="Print only this chapter.")
@click.option("--out", metavar="FILE", type=OUTPUT, help="Write this file.")
@run_options
def pdf(
    path: Path, language: str | None, chapter: str | None, out: Path | None, **overrides: object
) -> None:
    """Print a report, or one .md, .ipynb or .py file, as a PDF."""
    start = time.perf_counter()
    from generator.pipeline.formats.pdf import build_pdf
    from generator.project.inputs import Inputs

    with terminal_session() as session:
        file = build_pdf(Inputs(path), session, language, chapter, out, **overrides)
    print_text(f"Wrote {nearby(file)} in {time.perf_counter() - start:.1f} s.")
