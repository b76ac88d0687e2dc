"""`fitbook build`."""

import time
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from generator.commands.batch import for_each
from generator.commands.options import (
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


@click.command()
@paths_argument
@click.option("--out", metavar="FILE", type=OUTPUT, help="Write one file's page here.")
@click.option(
    "--base-url", metavar="URL", envvar="FITBOOK_BASE_URL", help="Where the site will be hosted."
)
@run_options
@fresh_option
@page_options
def build(paths: list[Path], **options: Any) -> None:
    """Build DIR/content into DIR/site, or each .md, .ipynb or .py file into a page beside it."""
    for_each(paths, partial(_build, options), options["out"])


def _build(options: dict[str, Any], inputs: "Inputs", session: "Session") -> str:
    start = time.perf_counter()
    from generator.pipeline.build import Outcome, build

    outcome, page = build(inputs, session, **options)
    if outcome is Outcome.UP_TO_DATE:
        return f"{nearby(page)} is up to date."
    return f"Built {nearby(page)} in {time.perf_counter() - start:.1f} s."
