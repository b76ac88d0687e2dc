"""The `fitbook` command, and how its errors are shown."""

import io
import os
import signal
import sys
import traceback
from importlib import import_module

import click

from generator.commands.batch import collect_less_garbage
from generator.commands.terminal import harmless, status
from generator.errors import ReportError
from generator.execution.threads import ONE_THREAD

# Each command's module is imported only when it is asked for, so that the others cost no time.
COMMANDS = {
    "add": "add",
    "build": "build",
    "clean": "clean",
    "fit": "fit.command",
    "init": "init",
    "pdf": "forms",
    "run": "run",
    "serve": "serve",
    "slides": "forms",
    "word": "forms",
}


class Fitbook(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        for each in [name] if name in COMMANDS else COMMANDS:  # Click suggests one for a typo
            self.add_command(getattr(import_module(f"generator.commands.{COMMANDS[each]}"), each))
        return super().get_command(ctx, name)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (ReportError, OSError) as error:
            if ctx.params["show_traceback"]:
                traceback.print_exc()
            raise click.ClickException(harmless(str(error))) from error
        finally:
            status("")


@click.group(cls=Fitbook, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="fitbook")
@click.option("--traceback", "show_traceback", is_flag=True, help="Show where an error arose.")
def fitbook(show_traceback: bool) -> None:
    """Run machine-learning experiments and publish them as a static report."""
    if click.get_current_context().invoked_subcommand == "fit":
        os.environ.update(ONE_THREAD)


def main() -> None:
    collect_less_garbage()
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # stop the workers too
    if isinstance(sys.stdout, io.TextIOWrapper):  # Windows would give a pipe no way to say λ
        sys.stdout.reconfigure(encoding="utf-8")
    # Wildcards are left to the commands, or `--script "*.py"` would fall apart on Windows.
    fitbook(prog_name="fitbook", windows_expand_args=False)
