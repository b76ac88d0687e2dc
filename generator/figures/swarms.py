"""A number's redraws as a heap of dots, written straight as SVG so that it needs no Matplotlib."""

import html
import math
import statistics
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from generator.figures.style import HEIGHT, PALETTE, WIDTH
from generator.figures.ticks import distinct
from generator.outputs import LegendEntry, Panel
from generator.text import fixed, named, say, with_separators

LEFT, RIGHT, TOP, BOTTOM = 24, WIDTH - 24, 4, HEIGHT - 26
COLOURS = ["purple", "orange", "green", "blue"]  # one for each row that a panel has room for
NARROWEST = 1 / 12  # of a shared axis: a narrower heap gets an axis of its own
DOT = 5
MAX_LETTERS = 45  # that an axis has room for


@dataclass(frozen=True)
class Swarm:
    label: str
    values: Sequence[float]
    middle: tuple[float, float]  # 95% of the values
    own: float  # the value in the script's own run

    @property
    def limits(self) -> tuple[float, float]:
        return min(*self.values, self.own), max(*self.values, self.own)


def draw_swarms(swarms: Sequence[Swarm]) -> list[Panel]:
    """Neighbours share a panel and its axis, unless their scales are far apart."""
    groups: list[list[Swarm]] = []
    for swarm in swarms:
        if groups and _can_share([*groups[-1], swarm]):
            groups[-1].append(swarm)
        else:
            groups.append([swarm])
    legend = (
        LegendEntry(say("one of {} redraws", len(swarms[0].values)), _dots("M14 7h0", "muted")),
        LegendEntry(say("middle 95% of the redraws"), _line("M2 7h24", "muted", 3)),
        LegendEntry(say("this run"), _line("M14 0v14", "ink", 1.6)),
    )
    return [Panel(_panel(group), legend) for group in groups]


def waiting(done: int, total: int) -> Panel:
    words = say("{} of {} redraws have run", done, total)
    return Panel(_text(words, WIDTH / 2, HEIGHT / 2, "muted", "middle"), ())


def _limits(swarms: list[Swarm]) -> tuple[float, float]:
    return min(each.limits[0] for each in swarms), max(each.limits[1] for each in swarms)


def _can_share(swarms: list[Swarm]) -> bool:
    low, high = _limits(swarms)
    widths = [each.limits[1] - each.limits[0] for each in swarms]
    return len(swarms) <= len(COLOURS) and all(w >= NARROWEST * (high - low) for w in widths if w)


def _panel(swarms: list[Swarm]) -> str:
    low, high = _limits(swarms)
    margin = (high - low) / 25 or abs(low) / 10 or 1
    low, high = low - margin, high + margin

    def across(value: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * (value - low) / (high - low), 1)

    whole = all(isinstance(value, int) for swarm in swarms for value in swarm.values)
    ticks = _ticks(low, high, whole)
    if sum(map(len, _labels(ticks))) > MAX_LETTERS:
        ticks = ticks[::2]
    marks = [_line("".join(f"M{across(tick)} {TOP}V{BOTTOM}" for tick in ticks), "grid", 0.8)]
    for tick, label in zip(ticks, _labels(ticks), strict=True):
        marks.append(_text(label, across(tick), BOTTOM + 17, "muted", "middle"))
    marks.append(_line(f"M{LEFT} {BOTTOM}H{RIGHT}", "muted", 0.8))
    height = (BOTTOM - TOP) / len(swarms)
    tallest = max(len(heap) for each in swarms for heap in _heaps(map(across, each.values)))
    rise = min(DOT, (height - 40) / tallest)  # a tall heap's dots overlap
    for row, swarm in enumerate(swarms):
        marks += _row(swarm, COLOURS[row], across, TOP + row * height, height, rise)
    return "".join(marks)


def _row(
    swarm: Swarm,
    colour: str,
    across: Callable[[float], float],
    top: float,
    height: float,
    rise: float,
) -> list[str]:
    floor = round(top + height - 16, 1)
    dots = "".join(
        f"M{statistics.fmean(heap):.1f} {floor - level * rise:.1f}h0"
        for heap in _heaps(map(across, swarm.values))
        for level in range(len(heap))
    )
    low, high = map(across, swarm.middle)
    return [
        _dots(dots, colour),
        _line(f"M{low} {floor + 8:.1f}H{high}", colour, 3),
        _line(f"M{across(swarm.own)} {top + 22:.1f}V{floor + 12:.1f}", "ink", 1.6),
        _text(named(html.escape(swarm.label)), LEFT, top + 15, colour, "start"),
    ]


def _heaps(places: Iterable[float]) -> list[list[float]]:
    """Wilkinson's dot plot: a heap takes all that lie within a dot's width of its first."""
    heaps: list[list[float]] = []
    for place in sorted(places):
        if not heaps or place - heaps[-1][0] >= DOT:
            heaps.append([])
        heaps[-1].append(place)
    return heaps


def _ticks(low: float, high: float, whole: bool) -> list[float]:
    """At most seven round numbers."""
    power = math.floor(math.log10((high - low) / 7))
    steps = (unit * 10.0**power for unit in (1, 2, 5, 10))
    step = next(step for step in steps if (high - low) / step < 7)
    step = max(step, 1) if whole else step
    counts = range(math.ceil(low / step), math.floor(high / step) + 1)
    return [round(count * step, -power) for count in counts]


def _labels(ticks: list[float]) -> list[str]:
    """With equally many decimals: 0.80 beside 0.85."""
    if 1e4 <= max(map(abs, ticks), default=0) <= 1e9 and all(t == int(t) for t in ticks):
        return [f"{tick:z,.0f}".replace("-", "−") for tick in ticks]
    labels = distinct(ticks)
    if any(not label.lstrip("−").replace(".", "").isdecimal() for label in labels):
        return labels
    decimals = max(len(label.partition(".")[2]) for label in labels)
    return [with_separators(fixed(tick, decimals)) for tick in ticks]


def _colour(name: str) -> str:
    return f"var(--{name},{PALETTE[name]})"


def _line(data: str, colour: str, width: float) -> str:
    return f'<path d="{data}" style="stroke:{_colour(colour)}" stroke-width="{width}"/>'


def _dots(data: str, colour: str) -> str:
    return _line(data, colour, DOT - 0.5).replace("/>", ' stroke-linecap="round"/>')


def _text(words: str, x: float, y: float, colour: str, anchor: str) -> str:
    place = f'x="{x}" y="{y:.1f}" text-anchor="{anchor}"'
    return f'<text {place} style="fill:{_colour(colour)}">{words}</text>'
