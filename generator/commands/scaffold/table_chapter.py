"""A new chapter about a table. It gets a copy of the columns that it uses, and of no others."""

from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

import click
import tomlkit

from generator.commands.fit.kinds import Kind, Question, kind_of
from generator.commands.scaffold.starters import new_chapter, starter_files
from generator.data.table import describe, write_extract
from generator.errors import ReportError
from generator.outputs.files import file_name
from generator.project.loading import load_report
from generator.project.settings import convert

STARTERS = {"polynomial": "data", "regression": "regression", "classification": "classes"}


def add_table(root: Path, slug: str, options: Mapping[str, Any]) -> str:
    """Make the chapter from the command's options, and say what was read."""
    report = load_report(root).settings
    question, degrees = Question.of(options), sorted({*options.get("degrees", ())})
    if degrees and question.label is not None:
        raise click.UsageError("--degree doesn't go with --class.")
    source = question.source
    with new_chapter(root, slug) as draft:
        table = question.read()
        names, data = write_extract(table, draft / f"{file_name(source.file.stem)}.csv")
        given: dict[str, Any] = {"degrees": degrees} if degrees else {}
        given |= _settings(kind_of(table), names[:-1], names[-1], data)
        texts = starter_files(STARTERS[kind_of(table)], report.languages)
        settings = tomlkit.parse(texts["chapter.toml"])

        # A trial run, so that a table that can't be fitted leaves no broken chapter behind.
        kind = import_module(f"generator.experiments.{settings['experiment']}")
        keys = {key: value for key, value in settings.unwrap().items() if key != "experiment"}
        try:
            kind.run(convert(keys | given, kind.Params, draft), report.seed)
        except ReportError as error:
            raise ReportError(error.message, source.file) from None

        if "omitted" in data:
            given["data"]["omitted"] = _inline(data["omitted"])
        settings.update(given)
        publishing = "# publish = true  # would offer these rows for download on the site\n"
        texts["chapter.toml"] = tomlkit.dumps(settings) + publishing
        for name, text in texts.items():
            (draft / name).write_text(text, encoding="utf-8")
    return describe(table)


def _inline(entries: Mapping[str, str]) -> tomlkit.items.InlineTable:
    """On one line, so that a key added at the end of the file still belongs to [data]."""
    table = tomlkit.inline_table()
    table.update(entries)
    return table


def _settings(kind: Kind, features: list[str], target: str, data: dict[str, Any]) -> dict[str, Any]:
    if kind == "classification":
        return {"class_column": target, "features": features, "data": data}
    return {"data": data | {"x": features[0] if kind == "polynomial" else features, "y": target}}
