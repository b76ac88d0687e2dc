"""`fitbook add`."""

from pathlib import Path
from typing import Any

import click

from generator.commands.fit.command import table_options
from generator.commands.options import python_option, report_option, set_option
from generator.commands.terminal import print_text
from generator.errors import nearby

FILE = click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path)


@click.command()
@click.argument("slug")
@click.option(
    "--script",
    "scripts",
    metavar="FILE",
    multiple=True,
    help="A script or notebook to make the chapter from. Repeatable, and may have wildcards.",
)
@set_option
@python_option
@click.option("--saved", is_flag=True, help="Show the notebook's saved outputs, and never run it.")
@click.option(
    "--data",
    "file",
    type=FILE,
    help="A CSV, TSV or xlsx file to fit. The columns used are copied into the chapter.",
)
@table_options
@report_option
def add(slug: str, root: Path, scripts: tuple[str, ...], saved: bool, **options: Any) -> None:
    """Add a chapter: from your own code, from a table, or as an example to edit."""
    running = {name: options.pop(name) for name in ("python", "set_values")}
    data = {key: value for key, value in options.items() if value not in (None, ())}
    if (saved or any(running.values())) and not scripts:
        raise click.UsageError("These options go with your code. Name it with --script FILE.")
    if scripts and data:
        raise click.UsageError("Give either --script or --data with its options, not both.")
    if data and "file" not in data:
        raise click.UsageError("These options describe a file. Name it with --data FILE.")
    from generator.commands.scaffold.starters import add_example
    from generator.project.loading import load_report

    if scripts:
        from generator.commands.scaffold.script_chapter import add_scripts

        add_scripts(root, slug, scripts, saved, **running)
        return
    if data:
        from generator.commands.scaffold.table_chapter import add_table

        print_text(add_table(root, slug, data) + "\n")
    else:
        add_example(root, slug)
    folder = load_report(root).content / slug
    print_text("\n  ".join([f"Added {nearby(folder)}:", *sorted(f.name for f in folder.iterdir())]))
    print_text("See it with `fitbook serve`.")
