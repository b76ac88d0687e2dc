"""`fitbook run`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from generator.commands.batch import terminal_session
from generator.commands.options import FOLDER, python_option, report_option, seed_option, set_option
from generator.commands.terminal import print_table, print_text
from generator.errors import ReportError, nearby, suggest

if TYPE_CHECKING:
    from generator.outputs import Outputs


@click.command()
@click.argument("slug")
@click.option("--out", metavar="DIR", type=FOLDER, help="Where the files go.  [default: out/SLUG]")
@click.option("--json", "as_json", is_flag=True, help="Print every number as JSON, and no more.")
@seed_option
@set_option
@python_option
@report_option
def run(slug: str, out: Path | None, as_json: bool, root: Path, **overrides: Any) -> None:
    """Print a chapter's tables, and save its datasets and figures."""
    import pickle

    from generator.outputs.files import file_name
    from generator.pipeline.build import run_chapter
    from generator.pipeline.publish import save_files
    from generator.project.loading import load_report
    from generator.project.results import plain, to_json

    report = load_report(root, **overrides)
    chapters = {chapter.slug: chapter for chapter in report.chapters if chapter.has_code}
    if slug not in chapters:
        raise ReportError(f"No chapter '{slug}' has code to run. {suggest(slug, chapters)}")
    chapter, folder = chapters[slug], out or root / "out" / slug
    if folder.is_relative_to(report.content):
        raise ReportError("Files here would mix with the report's own. Choose another --out.", out)

    saves_files = bool(out) or not as_json
    with terminal_session() as session:
        outputs, _ = run_chapter(report, chapter, session, wants_pngs=saves_files)
    if as_json:
        variables = {name: plain(pickle.loads(data)) for name, data in outputs.variables.items()}
        click.echo(to_json(outputs.values | variables), nl=False)
    else:
        _print_outputs(outputs)
    if saves_files:
        names = chapter.settings.png_names
        pngs = {f"{file_name(names.get(n, n))}.png": png for n, png in outputs.pngs.items()}
        save_files(folder, files := outputs.datasets | pngs)
        if files and not as_json:
            print_text("\n  ".join([f"Wrote to {nearby(folder)}:", *files]))


def _print_outputs(outputs: "Outputs") -> None:
    from generator.exhibits import Table
    from generator.outputs import Bundle, Text
    from generator.outputs.bundles import without_colours

    for output in (output for cell in outputs.cells for output in cell):
        if isinstance(output, Table):
            print_table(output)
        elif isinstance(output, Text | Bundle):
            print_text(without_colours(output.text).expandtabs())
    if outputs.cells:  # its other tables are just its variables
        return
    for name, table in outputs.tables.items():
        print_text(f"{name} (quoted, not computed)" if table.quoted else name)
        print_table(table)
        print_text("")
