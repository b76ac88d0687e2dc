"""Arguments that several commands take."""

import glob
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])

FOLDER = click.Path(file_okay=False, resolve_path=True, path_type=Path)
LANGUAGE = click.Choice(["en", "zh-Hant", "zh-Hans"])
OUTPUT = click.Path(dir_okay=False, resolve_path=True, path_type=Path)

report_argument = click.argument(
    "path", metavar="[FILE or DIR]", type=click.Path(resolve_path=True, path_type=Path), default="."
)
report_option = click.option(
    "--report", "root", metavar="DIR", type=FOLDER, default=".", help="The report's folder."
)
seed_option = click.option(
    "--seed", help="Use this seed instead of the report's: a whole number, or any text."
)


def _expanded(_: click.Context, __: click.Parameter, names: tuple[str, ...]) -> list[Path]:
    """Windows leaves wildcards to each program."""
    paths: list[str] = []
    for name in names or ["."]:
        matches = [] if Path(name).exists() else glob.glob(name, recursive=True)  # noqa: PTH207
        paths += sorted(matches) or [name]
    return list(dict.fromkeys(Path(path).resolve() for path in paths))


paths_argument = click.argument("paths", metavar="[FILE… or DIR]", nargs=-1, callback=_expanded)
python_option = click.option(
    "--python", metavar="PATH", help="Run scripts and notebooks in this Python or environment."
)


def _pairs(_: click.Context, __: click.Parameter, texts: tuple[str, ...]) -> tuple[object, ...]:
    pairs = []
    for text in texts:
        name, equals, value = text.partition("=")
        if not (name and equals):
            raise click.BadParameter(f"'{text}' has no name and value. Write it as K=5.")
        pairs.append((name.strip(), value))
    return tuple(pairs)


set_option = click.option(
    "--set",
    "set_values",
    metavar="NAME=VALUE",
    multiple=True,
    callback=_pairs,
    help="Replace a constant, a config entry or an argparse option of the code. Repeatable.",
)
script_option = click.option(
    "--script",
    "scripts",
    metavar="FILE",
    multiple=True,
    help="The code that a Markdown file is about. Repeatable, and may have wildcards.",
)
saved_option = click.option(
    "--saved", is_flag=True, help="Show one notebook's saved outputs, and run nothing."
)


fresh_option = click.option(
    "--fresh", "is_fresh", is_flag=True, help="Run all the code again, whatever is in the cache."
)


def run_options(command: Command) -> Command:
    """The options that say what runs, and how."""
    for option in (saved_option, python_option, script_option, set_option, seed_option):
        command = option(command)
    return command


def page_options(command: Command) -> Command:
    """The options that say what the result holds."""
    options = [
        click.option(
            "--code",
            type=click.Choice(["show", "hide", "appendix"]),
            help="Show the cells' code, hide it, or move it to an appendix.",
        ),
        click.option(
            "--no-answers",
            "answers",
            flag_value=False,
            default=None,
            help="Leave out answers and solutions, for students.",
        ),
        click.option(
            "--keep-going",
            is_flag=True,
            default=None,
            help="Mark a fault on the page and carry on. The exit status still tells.",
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command
