"""Read the table, check that it can be classified, and split it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from generator.data.streams import stream
from generator.data.table import Column, Columns, label, read_inputs, read_table
from generator.data.table.source import option
from generator.errors import ReportError, suggest
from generator.experiments._tabular.split import Split, split_of
from generator.experiments.classification.rows import LARGEST, SMALLEST, Rows, by_group, pick
from generator.experiments.classification.settings import MAX_CLASSES, Params
from generator.experiments.classification.terms import Term, matrix, terms_of
from generator.learning.arrays import Indices
from generator.learning.predictors import Mask
from generator.text import say

BY_LATEST = (
    "Most rows to predict for lie beyond the range of {}, so the latest rows are the test rows."
)
GROUPS_SHARED = (
    "Most test rows come from the same groups as the training rows, so the score holds for "
    "those groups, not new ones."
)
GROUPS_PARTED = "{} Rows left out of training for sharing a group with a test row: {}."


@dataclass(frozen=True)
class Dataset:
    table: Columns
    classes: list[str]
    features: list[Column]
    terms: list[Term]  # those of the features, then of the extra columns
    sets: dict[str, list[int]]  # the terms that make up "plane", "all" and "extra"
    plane: list[int]  # the one or two that the figures show
    explored: list[int]
    train: Rows
    test: Rows
    split: Split


def load(params: Params, seed: int, to_predict: Path | None = None) -> Dataset:
    """The rows of a file `to_predict` for may change how the table is split."""
    try:
        return _load(params, seed, to_predict)
    except ReportError as error:
        raise ReportError(error.message, params.data.file, error.line) from None


def _load(params: Params, seed: int, to_predict: Path | None) -> Dataset:
    table, columns = _read(params)
    inputs = read_inputs(to_predict, table) if to_predict else None
    split = split_of(table, inputs, by_dates=not params.split)
    others = {*params.extra, *([params.split.column] if params.split else [])}
    features = {
        name: column
        for name, column in columns.items()
        if name in params.features or name not in others
    }
    used = [*features.values(), *(columns[name] for name in params.extra)]
    terms = terms_of(used)
    classes, y = number_classes(table.target, params.classes)
    is_train, is_test, split = _divide(params, table, columns, y, split, seed)
    train, test = (
        Rows(matrix(used, terms, at), y[at], None if split.groups is None else split.groups[at])
        for at in (is_train, is_test)
    )
    _check(train, test, classes, terms)

    every = [at for at, term in enumerate(terms) if term.column < len(features)]
    plane, explored = _terms_to_draw(params, list(features), terms, every, train)
    sets = {"plane": plane, "all": every} if len(plane) < len(every) else {"all": every}
    if params.extra:
        sets["extra"] = list(range(len(terms)))
    return Dataset(
        table, classes, list(features.values()), terms, sets, plane, explored, train, test, split
    )


def _terms_to_draw(
    params: Params, features: list[str], terms: list[Term], every: list[int], train: Rows
) -> tuple[list[int], list[int]]:
    """The one or two for the figures, and those for the explorer."""
    varying = [at for at in every if np.ptp(train.X[:, at]) >= SMALLEST]
    if not varying:
        raise ReportError("No feature varies among the training rows. Choose other `features`.")
    # A figure shows a feature of text by the first of its indicators.
    axes = {features[terms[at].column]: at for at in reversed(varying)}
    plane = _drawn("plane", params.plane, features, axes)
    if not plane:  # the first two, preferring numbers that vary within every class
        flat = train.flat().sum(axis=0) > 0
        plane = sorted(varying, key=lambda at: (flat[at], terms[at].level is not None))[:2]
    return plane, _drawn("explore", params.explore, features, axes)


def _divide(
    params: Params, table: Columns, columns: dict[str, Column], y: Indices, split: Split, seed: int
) -> tuple[Mask, Mask, Split]:
    """Which rows train and which test, and the split with the reason to give for it."""
    if params.split:
        return _split_at(columns[params.split.column], params.split.test_from, y, split)
    if split.method == "forecast":
        return _split_by_time(table, y, split, params.test_share)
    return *_split_at_random(y, split.groups, params.test_share, seed), split


def _split_at_random(
    y: Indices, groups: Indices | None, share: float, seed: int
) -> tuple[Mask, Mask]:
    """Rows of unwanted classes neither train nor test."""
    classes, places = by_group(y, groups)
    is_test = pick(classes, share, stream(seed, "classes/split"), spare=1)[places]
    if groups is not None and not is_test.any():
        raise ReportError(
            "Each class is a single group of rows, so none can be held out for testing. "
            f"To split the groups, use {option('group', '')}."
        )
    return (y >= 0) & ~is_test, (y >= 0) & is_test


def _split_by_time(
    table: Columns, y: Indices, split: Split, share: float
) -> tuple[Mask, Mask, Split]:
    """The last forecast is the test. Forecasts divide the later half of the dates among them."""
    folds, pasts = split.forecasts(split.times(table), max(1, round(0.5 / share)))
    is_train, is_test = (np.isin(np.arange(len(y)), rows[-1]) & (y >= 0) for rows in (pasts, folds))
    reason = say(BY_LATEST, label(table.features[split.dates].name))
    return is_train, is_test, replace(split, reason=reason)


def _split_at(
    column: Column, test_from: float, y: Indices, split: Split
) -> tuple[Mask, Mask, Split]:
    """Test on the rows asked for. To keep groups apart, it is training rows that are dropped."""
    if column.kind == "category":
        raise ReportError(f"'{column.name}' holds text, and `split.column` takes numbers.")
    is_test = (y >= 0) & (column.values >= test_from)
    is_train, groups = (y >= 0) & ~is_test, split.groups
    if groups is None:
        return is_train, is_test, split
    # As with a file to predict for, mostly known groups are the task at hand.
    if 2 * np.isin(groups[is_test], groups[is_train]).sum() > is_test.sum():
        return is_train, is_test, replace(split, reason=say(GROUPS_SHARED))
    is_shared = is_train & np.isin(groups, groups[is_test])
    if is_shared.any():
        split = replace(split, reason=say(GROUPS_PARTED, split.reason, f"{is_shared.sum():,}"))
    return is_train & ~is_shared, is_test, split


def _drawn(key: str, names: Sequence[str], features: list[str], axes: dict[str, int]) -> list[int]:
    for name in names:
        if name not in features:
            advice = suggest(name, features)
            raise ReportError(f"'{name}' is in `{key}` but is not a feature. {advice}")
        if name not in axes:
            raise ReportError(f"'{name}' does not vary, so no figure can show it. Change `{key}`.")
    return [axes[name] for name in names]


def _read(params: Params) -> tuple[Columns, dict[str, Column]]:
    """The table, and its columns under the names that the settings give them."""
    data, names = params.data, list(params.features)
    others = [*params.extra, *([params.split.column] if params.split else [])]
    if not names:
        table = read_table(data, params.class_column, (), [*data.ignore, *others], classes=True)
        if not others:
            return table, {column.heading: column for column in table.features}
        names = [column.heading for column in table.features]
    names = list(dict.fromkeys([*names, *others]))
    table = read_table(data, params.class_column, names, data.ignore, classes=True)
    if len(table.features) < len(names):
        raise ReportError("A column is named twice, or is both used and ignored. Name it once.")
    names += [column.heading for column in table.features[len(names) :]]  # from `categories`
    return table, dict(zip(names, table.features, strict=True))


def number_classes(labels: Column, wanted: Sequence[str] = ()) -> tuple[list[str], Indices]:
    """The class names, and each row's position among them, or −1 if its class is not wanted."""
    classes = list(wanted) or labels.levels
    if len(classes) > MAX_CLASSES:
        raise ReportError(
            f"Column '{labels.name}' has {len(classes):,} different values, and the limit"
            f" is {MAX_CLASSES} classes. If it holds IDs or measurements, choose another"
            " column; otherwise list the ones you want in a chapter's `classes`."
        )
    for name in classes:
        if name not in labels.levels:
            advice = suggest(name, labels.levels)
            raise ReportError(f"Column '{labels.name}' has no class '{name}'. {advice}")
    if len(classes) < 2:
        raise ReportError(f"There is only one class, '{classes[0]}', and it takes two to classify.")
    places = [classes.index(name) if name in classes else -1 for name in labels.levels]
    return classes, np.array(places, np.intp)[labels.values]


def _check(train: Rows, test: Rows, classes: list[str], terms: list[Term]) -> None:
    counts = np.bincount(train.y, minlength=len(classes))
    if counts.min() == 0 or np.count_nonzero(counts > 1) < 2:
        raise ReportError(
            f"Class '{classes[counts.argmin()]}' is too small: it has {counts.min()} of the "
            "training rows. Every class needs one, and two classes need two."
        )
    if not len(test.y):
        raise ReportError("No row is left for testing. Lower `split.test_from`.")
    ends = [extreme(rows.X, axis=0) for rows in (train, test) for extreme in (np.min, np.max)]
    sizes = np.abs(ends).max(axis=0)
    tiny = (sizes > 0) & (sizes < SMALLEST)
    for beyond, where in {"beyond 1e100": sizes > LARGEST, "below 1e-100": tiny}.items():
        if where.any():
            raise ReportError(
                f"'{terms[where.argmax()].name}' has values {beyond}. Change its unit."
            )
