"""Which columns and rows of a table a model gets."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from generator.data.table import kinds
from generator.data.table.body import Body
from generator.data.table.columns import MISSING, Column, Columns, Notation
from generator.data.table.description import missing_values
from generator.data.table.reading import Reading, Request, reading_order, recoded
from generator.data.table.source import MAX_FEATURES, MAX_LABELS, TableFile, listing
from generator.data.table.totals import Totals
from generator.errors import ReportError

IGNORED = "ignored"


def read_columns(
    source: TableFile, numbers: Sequence[str | None], labels: Sequence[str]
) -> Columns:
    body = Body(source, [name for name in [*numbers, *labels] if name is not None])
    chosen = body.header.choose([*numbers, *labels])
    samples = body.sample(chosen)
    requests = [
        Request(at, kinds.numeric_notation(samples[at]), samples[at])
        for at in chosen[: len(numbers)]
    ]
    requests += [
        Request(at, Notation("category"), samples[at], most_levels=MAX_LABELS)
        for at in chosen[len(numbers) :]
    ]
    return _read(body, requests, {}, gaps=False)


def read_table(
    source: TableFile,
    target: str,
    features: Sequence[str],
    ignore: Sequence[str],
    classes: bool,
    gaps: bool,
) -> Columns:
    body = Body(source, [target, *features, *ignore])
    target_at = body.header.find(target)
    ignored = [body.header.find(name) for name in ignore]
    named = list(dict.fromkeys(body.header.find(name) for name in features))
    coded = [body.header.find(name) for name in source.categories]
    roles = {"a feature": named, "ignored": ignored, "a category": [] if classes else coded}
    for role, columns in roles.items():
        if target_at in columns:
            title = body.header.title(target_at)
            raise ReportError(f"'{title}' is the column to predict, so it can't be {role}.")

    chosen, unused = _candidates(body, target_at, named, ignored, coded)
    samples, requests = body.sample([*chosen, target_at]), []
    for at in chosen:
        if at in coded:
            requests.append(Request(at, Notation("category", is_code=True), samples[at]))
            continue
        request = Request(at, kinds.notation_of(samples[at]), samples[at], optional=not features)
        if request.optional and kinds.is_mixed(request.sample, request.notation):
            unused[at] = f"{request.notation.kind}s mixed with text"
            _note_mixture(body, request)
        else:
            requests.append(request)
    requests.append(_target(body, target_at, samples[target_at], classes))
    table = _read(body, requests, unused, gaps)
    if not table.features:
        reasons = "".join(f" '{name}': {why}." for name, why in list(table.unused.items())[:20])
        raise ReportError(f"No column is left to predict '{table.target.name}' from.{reasons}")
    return table


def _candidates(
    body: Body, target: int, named: list[int], ignored: list[int], coded: list[int]
) -> tuple[list[int], dict[int, str]]:
    """The columns to predict from, as far as their names tell, and why others are passed over."""
    if named:
        chosen, unused = named + [at for at in coded if at not in [*named, target]], {}
    else:
        chosen = [at for at in body.header.used if at != target]
        identifiers = [*_identifiers(body, chosen), *_group(body)]
        unused = {at: kinds.AN_IDENTIFIER for at in identifiers if at not in coded}
    unused |= dict.fromkeys(ignored, IGNORED)
    chosen = [at for at in chosen if at not in unused]
    if len(chosen) > MAX_FEATURES:
        raise ReportError(
            f"There are {len(chosen):,} columns to predict from, and the limit is "
            f"{MAX_FEATURES:,}. Name the ones you want."
        )
    return chosen, unused


def _identifiers(body: Body, columns: list[int]) -> list[int]:
    names = body.header.names
    suspects = [at for at in columns if any(names) and kinds.names_an_identifier(names[at])]
    samples = body.sample(suspects) if suspects else {}
    return [at for at, cells in samples.items() if not kinds.is_indicator(cells)]


def _group(body: Body) -> list[int]:
    return [body.header.find(body.source.group)] if body.source.group else []


def _possible_groups(body: Body, requests: list[Request]) -> tuple[list[int], list[Request]]:
    """The columns that may say which rows belong together.

    Their names tell of some. The others hold text, which may prove too varied for categories.
    """
    header, target = body.header, requests[-1].index
    if target in _group(body):
        raise ReportError(f"'{header.title(target)}' is the column to predict, not a group.")
    if body.source.group is not None:
        return _group(body), []
    taken = [target, *(one.index for one in requests if one.notation.is_code)]
    named = [at for at in header.used if at not in taken and kinds.names_a_group(header.names[at])]
    texts = [one for one in requests if one.optional and one.notation.kind == "category"]
    return named, [one for one in texts if one.sample.n_unique() > kinds.FEW]


def _repeats(hashes: NDArray[np.uint64]) -> bool:
    in_order = np.sort(hashes[hashes > 0])
    return bool((in_order[1:] == in_order[:-1]).any())


def _note_mixture(body: Body, request: Request) -> None:
    """The reason for leaving a column out may be published, so its cell goes in a note."""
    example = listing(kinds.strays(request.sample, request.notation)[:1])
    body.notes[f"mixed {request.index}"] = (
        f"{body.header.title(request.index)} has text such as {example}. "
        "If that marks a missing value, say so with --missing."
    )


def _target(body: Body, index: int, sample: pl.Series, classes: bool) -> Request:
    if classes:
        return Request(index, Notation("category"), sample, most_levels=MAX_LABELS)
    notation = kinds.numeric_notation(sample)
    if len(kinds.strays(sample, notation)) == len(sample) > 0:
        raise ReportError(
            f"Column '{body.header.title(index)}' holds text such as {listing(sample[:1])}, which "
            "is not a number. To predict a class, name the column with --class."
        )
    return Request(index, notation, sample)


def _read(body: Body, requests: list[Request], unused: dict[int, str], gaps: bool) -> Columns:
    """Read the columns, pass over optional ones that have a flaw, and keep the complete rows."""
    groups, texts = _possible_groups(body, requests)
    reading, totals = Reading(body, requests, groups + [one.index for one in texts]), Totals(body)
    columns = reading.columns(totals)
    lines = reading.lines.take()
    totals.refuse(columns.values(), lines)
    for at, column in columns.items():
        if requests[at].optional:
            requests[at].flaw = kinds.flaw(column)
    columns = {at: column for at, column in columns.items() if not requests[at].flaw}
    groups += [one.index for one in texts if one.flaw in kinds.TOO_VARIED]

    target_at = len(requests) - 1
    complete = _complete_rows([columns[target_at]] if gaps else list(columns.values()))
    # Leaving out rows can leave a column with one value. Without it, more rows may be complete.
    optional = [at for at in columns if requests[at].optional]
    if optional and not gaps and not complete.all():
        if complete.sum() == 1 and len(optional) == len(columns) - 1:  # no feature would be left
            raise _too_few_complete("Only one row", list(columns.values()))
        for at in optional:
            if np.ptp(columns[at].values[complete]) == 0:
                requests[at].flaw = "a constant"
                del columns[at]
        complete = _complete_rows(list(columns.values()))
    unused |= {request.index: request.flaw for request in requests if request.flaw}
    target = requests[target_at].index
    incomplete = [replace(column, values=column.values[~complete]) for column in columns.values()]
    return Columns(
        body.source,
        # One at a time, so that a large table is never held twice.
        [_on_rows(columns.pop(at), complete) for at in list(columns)],
        complete,
        incomplete,
        lines,
        keys={
            name: hashes
            for name, hashes in reading.keys(groups).items()
            if body.source.group or _repeats(hashes)
        },
        unused={body.header.title(at): unused[at] for at in sorted(unused)},
        notes=list(body.notes.values()),
        decimal=reading.decimal,
        width=body.width,
        answer=body.header.names[target] or body.header.title(target),
    )


def _complete_rows(columns: list[Column]) -> NDArray[np.bool_]:
    complete = columns[0].present
    for column in columns[1:]:
        complete &= column.present
    if not complete.any():
        raise _too_few_complete("No row", columns)
    return complete


def _too_few_complete(how_many: str, columns: list[Column]) -> ReportError:
    missing = missing_values(columns)
    where = f" Missing: {missing}." if missing else ""
    names = listing(column.name for column in columns)
    return ReportError(f"{how_many} has a value in each of {names}.{where}")


def _on_rows(column: Column, rows: NDArray[np.bool_]) -> Column:
    """The column on these rows, with only the categories that they have, in reading order."""
    if not rows.all():
        column = replace(column, values=column.values[rows])
    if column.kind != "category":
        return column
    counts = np.bincount(column.values - MISSING)[1:]  # of each category, without the missing
    levels = [column.levels[code] for code in np.flatnonzero(counts)]
    return recoded(column, sorted(levels, key=reading_order))
