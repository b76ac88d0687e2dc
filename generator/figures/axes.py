"""A panel's tick labels as people write them: no TeX, no "1e6", and none on top of another."""

import re
from collections.abc import Sequence
from itertools import pairwise

from matplotlib.axis import Axis
from matplotlib.dates import AutoDateFormatter, AutoDateLocator
from matplotlib.ticker import (
    FixedFormatter,
    FixedLocator,
    LogFormatter,
    LogLocator,
    MaxNLocator,
    NullLocator,
    ScalarFormatter,
)

from generator.figures.ticks import distinct
from generator.text import brief

CHARACTER = 7.5  # points, in the widest font that a page uses
LONGEST = 8  # characters in a label


class PlainFormatter(ScalarFormatter):
    """Each tick's value in full, with no offset beside the axis, unless that is too long."""

    _in_full = False  # whether the latest labels do without Matplotlib's offset

    def format_ticks(self, values: Sequence[float]) -> list[str]:
        labels = super().format_ticks(list(values))
        self._in_full = False
        if not super().get_offset():
            return labels
        step = abs(values[-1] - values[0]) / len(values)
        full = distinct([value if abs(value) > step / 1e6 else 0 for value in values])
        self._in_full = max(map(len, full)) <= LONGEST
        return full if self._in_full else labels

    def get_offset(self) -> str:
        if self._in_full:
            return ""
        parts = re.findall(r"([+-]?)([\d.]+(?:e-?\d+)?)", super().get_offset().replace("−", "-"))
        signs = {"": "×", "+": "+", "-": "−"}
        return " ".join(signs[sign] + brief(float(size), 12) for sign, size in parts)


def tidy_ticks(axis: Axis) -> None:
    formatter = axis.get_major_formatter()
    if isinstance(formatter, LogFormatter):
        axis.set_major_formatter(lambda value, _: brief(value))
        axis.set_minor_locator(NullLocator())
    elif type(formatter) is ScalarFormatter and axis.isDefault_majfmt:
        axis.set_major_formatter(PlainFormatter(useMathText=False))
    if isinstance(axis.get_major_locator(), LogLocator):
        low, high = sorted(axis.get_view_interval())
        subs = (1.0,) if high > 100 * low else (1.0, 2.0, 5.0)
        axis.set_major_locator(LogLocator(subs=subs, numticks=8))
    if axis.axis_name == "x":  # type: ignore[attr-defined]
        _make_room(axis)


def _make_room(axis: Axis) -> None:
    """Where Matplotlib chose the ticks, keep every second or third until their labels fit."""
    is_automatic = isinstance(axis.get_major_locator(), AutoDateLocator | MaxNLocator)
    if not is_automatic or axis.majorTicks[0].label1.get_rotation():
        return
    low, high = sorted(axis.get_view_interval())
    places = [place for place in axis.get_majorticklocs() if low <= place <= high]
    formatter = axis.get_major_formatter()
    labels = formatter.format_ticks(places)
    room = axis.axes.bbox.width / (high - low) / CHARACTER  # characters to the unit
    for step in range(1, len(places)):
        kept = slice(places.index(0) % step if 0 in places else 0, None, step)  # 0 always stays
        if not _have_room(places[kept], labels[kept], room):
            continue
        if step > 1:
            axis.set_major_locator(FixedLocator(places[kept]))
            if isinstance(formatter, AutoDateFormatter):  # it would ask the old locator
                axis.set_major_formatter(FixedFormatter(labels[kept]))
        return


def _have_room(places: list[float], labels: list[str], room: float) -> bool:
    """Whether a character fits between each label and the next."""
    gaps = [(right - left) * room for left, right in pairwise(places)]
    needs = [(len(left) + len(right)) / 2 + 1 for left, right in pairwise(labels)]
    return all(gap >= need for gap, need in zip(gaps, needs, strict=True))
