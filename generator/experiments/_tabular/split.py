"""How a table's rows are divided to test a model, so that the test is as hard as new data."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from generator.data.streams import stream
from generator.data.table import Column, Columns, Inputs, label
from generator.errors import ReportError
from generator.experiments._tabular.remarks import listed
from generator.learning.arrays import Floats, Indices
from generator.learning.folds import grouped_folds, later_folds, shuffled_folds
from generator.learning.forecast import drifts
from generator.learning.repeats import NOTICEABLE, copies, hashed, merged, numbered
from generator.text import say

MANY_GROUPS = 10  # Fewer are kinds of row, like shops or grades, that new rows will share.
LARGEST_SHARE = 0.25  # A larger group would outweigh a fold.
CLEAR_DRIFT = 3  # standard errors


@dataclass(frozen=True, eq=False)
class Split:
    method: Literal["shuffled", "groups", "forecast"]
    reason: str  # in sentences; empty for plain shuffling with nothing to explain
    groups: Indices | None = field(default=None, repr=False)  # each row's
    dates: int = field(default=0, repr=False)  # for forecasts, the feature that orders the rows

    def folds(self, table: Columns, count: int, seed: int) -> list[Indices]:
        """The held-out rows of up to `count` folds."""
        if self.method == "forecast":
            return self.forecasts(self.times(table), count)[0]
        rng = stream(seed, "data/folds")
        if self.groups is None:
            return shuffled_folds(table.rows, min(count, table.rows), rng)
        return grouped_folds(self.groups, min(count, int(self.groups.max()) + 1), rng)

    def times(self, table: Columns) -> Floats:
        return table.features[self.dates].values

    def forecasts(self, times: Floats, count: int) -> tuple[list[Indices], list[Indices]]:
        """Folds, and the rows that each is forecast from. A row with no date is in neither."""
        dated, folds, pasts = np.flatnonzero(~np.isnan(times)), [], []
        for at, later in enumerate(later_folds(times[dated], count)):
            fold = dated[later]
            is_past = times < times[fold].min()
            if self.groups is not None:
                # A group can't be on both sides, so half of those that span the two go to each.
                own = self.groups[fold]
                spanning = np.intersect1d(own, self.groups[is_past])
                fold = fold[~np.isin(own, spanning[at % 2 :: 2])]
                is_past &= ~np.isin(self.groups, self.groups[fold])
            if len(fold) and is_past.any():
                folds.append(fold)
                pasts.append(np.flatnonzero(is_past))
        return folds, pasts

    def groups_of(self, rows: Indices) -> Indices:
        """Where there are no groups, each row is one."""
        return np.arange(len(rows)) if self.groups is None else numbered(self.groups[rows])


def split_of(table: Columns, inputs: Inputs | None = None, by_dates: bool = True) -> Split:
    """By time or by groups if the table calls for it, unless the `inputs` to predict for don't."""
    if table.source.group == "":
        return Split("shuffled", "")
    (x, *_), is_number = table.features, table.target.kind == "number"
    if table.is_curve and x.kind == "date" and is_number and table.source.group is None:
        new = inputs.features[0].values if inputs else np.array([np.inf])
        if _mostly((new >= x.values.min()) & (new <= x.values.max())):
            return Split("shuffled", say(AMONG_THE_DATES))
        return Split("forecast", say(BY_TIME, label(x.name)))
    split, dates = _by_groups(table, inputs), _dates(table)
    if not (dates and by_dates):
        return split
    if inputs and not (table.is_curve and is_number):
        beyond = {at: _beyond(one, inputs.features[at]) for at, one in dates.items()}
        at = max(beyond, key=lambda at: beyond[at].sum())
        if _mostly(beyond[at]):
            return _by_time(table, split, at, BEYOND_THE_DATES)
    return _noting(split, say(NOT_BY_TIME, listed([label(one.name) for one in dates.values()])))


def split_after_fitting(table: Columns, split: Split, residuals: Floats) -> Split:
    """With no rows to predict for, the residuals show whether the order of the dates matters."""
    if table.source.group == "" or not (dates := _dates(table)):
        return split
    for at, column in dates.items():
        if drifts(column.values, residuals, CLEAR_DRIFT):
            return _by_time(table, _by_groups(table, None), at, DRIFTING)
    return _noting(split, say(NO_DRIFT))


AMONG_THE_DATES = "The dates to predict for lie among these, so the rows are split at random."
BY_TIME = (
    "{} holds dates, so each fold is forecast from the earlier rows alone. "
    "Shuffled folds would only test filling gaps."
)
BEYOND_THE_DATES = (
    "Most rows to predict for lie beyond the range of {}, "
    "so each fold is forecast from the earlier rows alone."
)
DRIFTING = (
    "The residuals drift with {}, so each fold is forecast from the earlier rows alone. "
    "Shuffled folds would only test filling gaps."
)
NOT_BY_TIME = "The split ignores the order of {}, so it tests on dates among these, not later ones."
NO_DRIFT = "The residuals show no clear drift with time."
TOO_FEW_EARLIER = "There are too few earlier rows to test forecasts."
BY_IDENTIFIER = "Rows with the same {} stay on one side of every split, to test on new ones."
BY_COPIES = (
    "Rows recur more often than chance explains, so the copies of a row stay on one side of every "
    "split. Otherwise a model could pass by remembering them."
)
SAME_GROUPS = "The rows to predict for come from the same groups, so those are not kept together."


def _dates(table: Columns) -> dict[int, Column]:
    """The features that can put the rows in order of time, by position."""
    return {
        at: one
        for at, one in enumerate(table.features)
        if one.kind == "date" and np.fmin.reduce(one.values) < np.fmax.reduce(one.values)
    }


def _beyond(known: Column, new: Column) -> NDArray[np.bool_]:
    return np.asarray(
        (new.values < np.nanmin(known.values)) | (new.values > np.nanmax(known.values))
    )


def _by_time(table: Columns, split: Split, dates: int, reason: str) -> Split:
    """Forecasts that keep the groups of `split`, or else that split if none can be made."""
    name, y = label(table.features[dates].name), table.target.values
    by_time = _noting(replace(split, method="forecast", dates=dates), say(reason, name))
    _, pasts = by_time.forecasts(by_time.times(table), 1)
    is_possible = bool(pasts)
    if pasts and table.target.kind == "category":
        # Classifiers are compared within the earlier rows, which takes every class and many groups.
        is_possible = np.bincount(y[pasts[0]], minlength=y.max() + 1).min() > 1
        is_possible &= split.groups is None or _are_many(split.groups)
    if is_possible:
        return by_time
    return _noting(_noting(split, say(TOO_FEW_EARLIER)), say(NOT_BY_TIME, name))


def _noting(split: Split, sentence: str) -> Split:
    return replace(split, reason=say("{} {}", split.reason, sentence) if split.reason else sentence)


def _by_groups(table: Columns, inputs: Inputs | None) -> Split:
    shared = [name for name, keys in table.keys.items() if inputs and _holds(inputs, name, keys)]
    own = {name: _groups(table, name) for name in table.keys if name not in shared}
    groups, names = None, list[str]()
    for name in sorted(own, key=lambda name: -own[name].max()):
        joined = own[name] if groups is None else merged(groups, own[name])
        if table.source.group and not joined.any():
            problem = f"'{name}' is the same in every row, so it makes only one group."
            raise ReportError(f"{problem} Choose another.", table.source.file)
        if table.source.group or _are_many(joined):
            groups, names = joined, [*names, label(name)]
    reasons = [say(BY_IDENTIFIER, listed(names))] if names else []

    is_shared = any(table.source.group or _are_many(_groups(table, name)) for name in shared)
    # Rows that agree in their features alone are copies too, if there are enough features to tell.
    features = [column.values for column in table.features]
    for columns in [features] * (len(features) > 1) + [[*features, table.target.values]]:
        if (found := copies(columns)) is None:
            continue
        if inputs and columns is features and _are_in(inputs, features):
            is_shared = True
            continue
        joined = found if groups is None else merged(groups, found)
        if groups is not None and joined.max() == groups.max():
            break
        if _are_many(joined):
            groups, reasons = joined, [*reasons, say(BY_COPIES)]
            break
    if groups is None:
        return Split("shuffled", say(SAME_GROUPS) if is_shared else "")
    return Split("groups", say("{} {}", *reasons) if len(reasons) > 1 else reasons[0], groups)


def _groups(table: Columns, name: str) -> Indices:
    """A row with no identifier is a group by itself."""
    keys = table.keys[name][table.complete]
    return numbered(np.where(keys > 0, keys, np.arange(len(keys), dtype=keys.dtype)))


def _are_many(groups: Indices) -> bool:
    sizes = np.bincount(groups)
    is_even = bool(sizes.max() <= LARGEST_SHARE * len(groups))
    return is_even and MANY_GROUPS <= len(sizes) < (1 - NOTICEABLE) * len(groups)


def _holds(inputs: Inputs, name: str, keys: NDArray[np.uint64]) -> bool:
    return name in inputs.keys and _mostly(np.isin(inputs.keys[name], keys[keys > 0]))


def _are_in(inputs: Inputs, features: list[NDArray[np.generic]]) -> bool:
    return _mostly(np.isin(hashed([one.values for one in inputs.features]), hashed(features)))


def _mostly(rows: NDArray[np.bool_]) -> bool:
    return bool(rows.mean() > 0.5)
