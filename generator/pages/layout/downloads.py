"""The numbers that a site publishes: results.json, and the datasets."""

from typing import Any

from generator.outputs import Outputs
from generator.pages.layout.book import Book
from generator.project.results import FORMAT, plain, to_json


def downloads(book: Book) -> dict[str, bytes]:
    files = {
        f"data/{slug}/{name}": data
        for slug, outputs in book.outputs.items()
        for name, data in outputs.datasets.items()
    }
    # Any value that the pages don't cite may be the answer to an exercise.
    has_answers = book.report.settings.answers
    chapters = {
        slug: (_public(outputs) if has_answers else {}) | _cited(book, slug) | _seeds(outputs)
        for slug, outputs in book.outputs.items()
    }
    results = {"format": FORMAT, "seed": book.report.settings.seed, "chapters": chapters}
    return files | {"results.json": to_json(results)}


def _public(outputs: Outputs) -> dict[str, Any]:
    """A user's own rows are only counted, unless the chapter publishes them."""
    if not (outputs.is_private and "datasets" in outputs.values):
        return outputs.values
    described = {name: _described(data) for name, data in outputs.values["datasets"].items()}
    return outputs.values | {"datasets": described}


def _described(dataset: dict[str, Any]) -> dict[str, Any]:
    if isinstance(dataset.get("rows"), int):
        return dataset
    columns = [cells for cells in dataset.values() if isinstance(cells, list)]
    return {"rows": max(map(len, columns), default=0)}


def _seeds(outputs: Outputs) -> dict[str, Any]:
    """With these, a reader can repeat any redraw."""
    if not outputs.redraws:
        return {}
    return {"redraws.seeds": [each and each.seed for each in outputs.redraws]}


def _cited(book: Book, slug: str) -> dict[str, Any]:
    cited = sorted(book.cited.get(slug, {}).items())
    return {name: plain(value) for name, value in cited}
