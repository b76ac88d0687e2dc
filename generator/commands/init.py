"""`fitbook init`."""

from pathlib import Path

import click

from generator.commands.options import FOLDER, LANGUAGE
from generator.commands.terminal import print_text
from generator.errors import nearby


@click.command()
@click.argument("root", metavar="DIR", type=FOLDER)
@click.option(
    "--language",
    "languages",
    type=LANGUAGE,
    multiple=True,
    default=["en"],
    show_default=True,
    help="A language of the report. Repeatable.",
)
def init(root: Path, languages: tuple[str, ...]) -> None:
    """Start a small report in DIR."""
    from generator.commands.scaffold.starters import init_report

    init_report(root, list(dict.fromkeys(languages)))
    print_text(f"Started a report in {nearby(root)}. In that folder, try:")
    print_text("  fitbook serve\n  fitbook add my-data --data FILE --x COLUMN --y COLUMN")
