"""`fitbook clean`."""

import shutil
from pathlib import Path

import click

from generator.commands.options import report_option
from generator.commands.terminal import print_text
from generator.errors import nearby


@click.command()
@report_option
def clean(root: Path) -> None:
    """Delete the cached results of all single files, and of the report in this folder."""
    from generator.project.workspace import report_workspace, size_of, user_cache

    folders = [folder for folder in (user_cache(), report_workspace(root)) if folder.is_dir()]
    for folder in folders:
        size = size_of(folder)
        shutil.rmtree(folder)
        print_text(f"Deleted {nearby(folder)} ({size / 10**6:.1f} MB).")
    if not folders:
        print_text("Nothing is cached.")
