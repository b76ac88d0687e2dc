"""How a table's rows are divided to test a model, so that the test is as hard as new data."""

from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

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


class Folds(NamedTuple):
    held_out: list[Indices]
    pasts: list[Indices]  # for forecasts, the rows that each fold is predicted from

    def fewest_training_rows(self, rows: int) -> int:
        return min(map(len, self.pasts)) if self.pasts else rows - max(map(len, self.held_out))


@dataclass(frozen=True, eq=False)
class Split:
    method: Literal["shuffled", "groups", "forecast"]
    reason: str  # in sentences; empty for plain shuffling with nothing to explain
    groups: Indices | None = field(default=None, repr=False)  # each row's
    dates: int = field(default=0, repr=False)  # for forecasts, the feature that orders the rows

    def folds(self, table: Columns, count: int, seed: int) -> Folds:
        """Up to `count` of them."""
        if self.method == "forecast":
            return self.forecasts(self.times(table), count)
        if self.groups is None:
            rng = stream(seed, "data/folds")
            return Folds(shuffled_folds(table.rows, min(count, table.rows), rng), [])
        return Folds(folds_of_groups(self.groups, count, seed), [])

    def times(self, table: Columns) -> Floats:
        return table.features[self.dates].values

    def forecasts(self, times: Floats, count: int) -> Folds:
        """A row with no date is in no fold, and in no fold's past."""
        dated, folds = np.flatnonzero(~np.isnan(times)), Folds([], [])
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
                folds.held_out.append(fold)
                folds.pasts.append(np.flatnonzero(is_past))
        return folds

    def groups_of(self, rows: Indices) -> Indices:
        """Where there are no groups, each row is one."""
        return np.arange(len(rows)) if self.groups is None else numbered(self.groups[rows])


def folds_of_groups(groups: Indices, count: int, seed: int) -> list[Indices]:
    """The held-out rows of `count` folds, or of one for each group if they are fewer."""
    return grouped_folds(groups, min(count, int(groups.max()) + 1), stream(seed, "data/folds"))


def split_of(table: Columns, inputs: Inputs | None = None, by_dates: bool = True) -> Split:
    """By time or by groups if the table calls for it, unless the `inputs` to predict for don't."""
    if table.source.group == "":
        return Split("shuffled", "")
    x = table.features[0]
    fits_curve = table.is_curve and table.target.kind == "number"
    if fits_curve and x.kind == "date" and table.source.group is None:
        new = inputs.features[0].values if inputs else None
        if new is not None and _mostly((new >= x.values.min()) & (new <= x.values.max())):
            return Split("shuffled", say(AMONG_THE_DATES))
        return Split("forecast", say(BY_TIME, label(x.name)))

    split, dates = _by_groups(table, inputs), _dates(table)
    if not (dates and by_dates):
        return split
    if inputs and not fits_curve:
        beyond = {at: _beyond(one, inputs.features[at]) for at, one in dates.items()}
        at = max(beyond, key=lambda at: beyond[at].sum())
        if _mostly(beyond[at]):
            return _by_time(table, split, at, BEYOND_THE_DATES)
    return _noting(split, say(NOT_BY_TIME, listed([label(one.name) for one in dates.values()])))


def split_after_fitting(table: Columns, split: Split, residuals: Floats) -> Split:
    """With no rows to predict for, the residuals show whether the order of the dates matters."""
    dates = _dates(table)
    if table.source.group == "" or not dates:
        return split
    for at, column in dates.items():
        if drifts(column.values, residuals, CLEAR_DRIFT):
            return _by_time(table, _by_groups(table, None), at, DRIFTING)
    return _noting(split, say(NO_DRIFT))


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
    pasts = by_time.forecasts(by_time.times(table), 1).pasts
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
    """Keep together the rows that share an identifier, and those that copy one another.

    Groups that the `inputs` belong to are not kept apart, as knowing them is the task at hand.
    """
    known = [name for name in table.keys if inputs and _has_known_keys(inputs, table, name)]
    groups, names = _by_identifiers(table, [name for name in table.keys if name not in known])
    reasons = [say(BY_IDENTIFIER, listed(names))] if names else []
    has_known_groups = any(table.source.group or _are_many(_groups(table, name)) for name in known)

    features = [column.values for column in table.features]
    whole_rows = [*features, table.target.values]
    # Rows that agree in their features alone are copies too, if there are enough features to tell.
    for columns in [features, whole_rows] if len(features) > 1 else [whole_rows]:
        found = copies(columns)
        if found is None:
            continue
        if inputs and columns is features and _has_known_rows(inputs, features):
            has_known_groups = True
            continue
        joined = found if groups is None else merged(groups, found)
        if groups is not None and joined.max() == groups.max():
            break  # the identifiers keep the copies together already
        if _are_many(joined):
            groups, reasons = joined, [*reasons, say(BY_COPIES)]
            break
    if groups is None:
        return Split("shuffled", say(SAME_GROUPS) if has_known_groups else "")
    return Split("groups", say("{} {}", *reasons) if len(reasons) > 1 else reasons[0], groups)


def _by_identifiers(table: Columns, names: list[str]) -> tuple[Indices | None, list[str]]:
    """The groups that these identifiers make, and the labels of those that were used.

    They are merged from the finest on, for as long as many groups remain.
    """
    own = {name: _groups(table, name) for name in names}
    groups, used = None, []
    for name in sorted(own, key=lambda name: -own[name].max()):
        joined = own[name] if groups is None else merged(groups, own[name])
        if table.source.group and not joined.any():
            problem = f"'{name}' is the same in every row, so it makes only one group."
            raise ReportError(f"{problem} Choose another.", table.source.file)
        if table.source.group or _are_many(joined):
            groups = joined
            used.append(label(name))
    return groups, used


def _groups(table: Columns, name: str) -> Indices:
    """A row with no identifier is a group by itself."""
    keys = table.keys[name][table.complete]
    return numbered(np.where(keys > 0, keys, np.arange(len(keys), dtype=keys.dtype)))


def _are_many(groups: Indices) -> bool:
    """Whether they are worth splitting by: enough, none too large, and not just single rows."""
    sizes = np.bincount(groups)
    is_even = bool(sizes.max() <= LARGEST_SHARE * len(groups))
    return is_even and MANY_GROUPS <= len(sizes) < (1 - NOTICEABLE) * len(groups)


def _has_known_keys(inputs: Inputs, table: Columns, name: str) -> bool:
    keys = table.keys[name]
    return name in inputs.keys and _mostly(np.isin(inputs.keys[name], keys[keys > 0]))


def _has_known_rows(inputs: Inputs, features: list[NDArray[np.generic]]) -> bool:
    return _mostly(np.isin(hashed([one.values for one in inputs.features]), hashed(features)))


def _mostly(rows: NDArray[np.bool_]) -> bool:
    return bool(rows.mean() > 0.5)
