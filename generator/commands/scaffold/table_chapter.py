"""A new chapter about a table. It gets a copy of the columns that it uses, and of no others."""

from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

import click
import tomlkit

from generator.commands.scaffold.starters import new_chapter, starter_files
from generator.data.table import (
    Columns,
    TableFile,
    describe,
    read_columns,
    read_table,
    write_extract,
)
from generator.errors import ReportError
from generator.outputs.files import file_name
from generator.project.report import load_report
from generator.project.settings import convert

COLUMN_OPTIONS = ("x", "y", "ignore", "label", "features")


def add_table(root: Path, slug: str, options: Mapping[str, Any]) -> str:
    """Make the chapter from the command's options, and say what was read."""
    report = load_report(root).settings
    source = convert({k: v for k, v in options.items() if k not in COLUMN_OPTIONS}, TableFile)
    with new_chapter(root, slug) as draft:
        starter, table = _read(source, options)
        names, data = write_extract(table, draft / f"{file_name(source.file.stem)}.csv")
        given = _settings(starter, names[:-1], names[-1], data)
        texts = starter_files(starter, report.languages)
        settings = tomlkit.parse(texts["chapter.toml"])

        # A trial run, so that a table that can't be fitted leaves no broken chapter behind.
        kind = import_module(f"generator.experiments.{settings['experiment']}")
        keys = {key: value for key, value in settings.unwrap().items() if key != "experiment"}
        try:
            kind.run(convert(keys | given, kind.Params, draft), report.seed)
        except ReportError as error:
            raise ReportError(error.message, source.file) from None

        settings.update(given)
        publishing = "# publish = true  # would offer these rows for download on the site\n"
        texts["chapter.toml"] = tomlkit.dumps(settings) + publishing
        for name, text in texts.items():
            (draft / name).write_text(text, encoding="utf-8")
    return describe(table)


def _read(source: TableFile, options: Mapping[str, Any]) -> tuple[str, Columns]:
    """The starter that suits the table, and the table."""
    features = [*options.get("features", ()), *options.get("x", ())]
    y, ignore = options.get("y"), options.get("ignore", ())
    if "label" in options:
        if y is not None:
            raise click.UsageError("Name the column to predict with --class or --y, not both.")
        return "classes", read_table(source, options["label"], features, ignore, classes=True)
    if y is None:
        if ignore or len(features) > 1:
            raise click.UsageError("Name the column to predict, with --y or --class.")
        return "data", read_columns(source, [features[0] if features else None, None])
    table = read_table(source, y, features, ignore)
    return "data" if table.is_curve else "regression", table


def _settings(
    starter: str, features: list[str], target: str, data: dict[str, Any]
) -> dict[str, Any]:
    if starter == "classes":
        return {"class_column": target, "features": features, "data": data}
    return {"data": data | {"x": features[0] if starter == "data" else features, "y": target}}
