"""`fitbook serve`."""

from contextlib import suppress
from pathlib import Path

import click

from generator.commands.options import page_options, report_argument, run_options


@click.command()
@report_argument
@run_options
@page_options
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    help="0 takes any free port.",
)
def serve(path: Path, port: int, **overrides: object) -> None:
    """Preview a report or one file, and rebuild it at every save."""
    from generator.commands.preview.watch import serve_and_watch

    with suppress(KeyboardInterrupt):  # the way to stop
        serve_and_watch(path, port, overrides)
