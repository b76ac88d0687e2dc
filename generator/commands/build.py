"""`fitbook build`."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from generator.commands.options import OUTPUT, report_argument, run_options
from generator.commands.terminal import print_notice, print_text, status
from generator.errors import ReportError, nearby

if TYPE_CHECKING:
    from generator.execution.session import Session

PATIENCE_SECONDS = 2  # a run that ends this soon after a failure is not worth a word


@click.command()
@report_argument
@run_options
@click.option(
    "--base-url", metavar="URL", envvar="FITBOOK_BASE_URL", help="Where the site will be hosted."
)
@click.option("--fresh", is_flag=True, help="Run all the code again, whatever is in the cache.")
@click.option("--out", metavar="FILE", type=OUTPUT, help="Write one file's page here.")
def build(
    path: Path, base_url: str | None, fresh: bool, out: Path | None, **overrides: Any
) -> None:
    """Build DIR/content into DIR/site, or one .md, .ipynb or .py file into a page beside it."""
    start = time.perf_counter()
    from generator.pipeline.build import Outcome, build
    from generator.project.inputs import Inputs

    inputs = Inputs(path)
    if out and not inputs.source:
        raise click.UsageError("--out is for one file. A report is built into its site/ folder.")
    with terminal_session() as session:
        overrides["base_url"] = None if inputs.source else base_url
        outcome = build(inputs, session, fresh, out, **overrides)
    index = nearby(
        out or (path.with_suffix(".html") if inputs.source else path / "site/index.html")
    )
    print_text(
        f"Built {index} in {time.perf_counter() - start:.1f} s."
        if outcome is Outcome.BUILT
        else f"{index} is up to date."
    )


@contextmanager
def terminal_session() -> Iterator["Session"]:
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
