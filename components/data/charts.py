"""The geometry of the Data screen's SVG charts. Positions are percentages of the plot."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from components.charts.axes import Axis, axis_over
from components.charts.figures import bloom_rgb
from components.charts.lines_chart import Line, LinesChart, lines_chart
from components.charts.paths import dots_path, line_path
from models.alerts.levels import AlertLevel
from models.arrays import Floats
from models.daily_values import DailyValue, Flagged
from models.days import to_date, to_day
from models.explain import words
from models.gates import Profiles
from models.record import STALE_AFTER_DAYS
from models.season import Season, season_holding
from models.site_log import Event
from workflows.data.exclusions import Exclusion
from workflows.data.inventory import PROFILE_STEP, InventoryItem

_TICKS = 6
_NEAR = 10  # a level that is more than this many times all else would flatten the plot
# Spacings of ticks: a pandas frequency, and about how many days that is.
_STEPS = (
    ("D", 1),
    ("2D", 2),
    ("7D", 7),
    ("14D", 14),
    ("MS", 30),
    ("2MS", 61),
    ("QS", 91),
    ("6MS", 183),
    *((f"{years}YS", 365 * years) for years in (1, 2, 5, 10, 20, 100)),
)
_HOVERED = 800  # more points than this are too close to point at
_PROFILE_COLUMNS, _PROFILE_ROWS, _SHADES = 300, 60, 16


@dataclass(frozen=True)
class Span:
    first: int
    last: int

    def holds(self, day: int) -> bool:
        return self.first <= day <= self.last

    def x(self, days: ArrayLike) -> Floats:
        """The middle of each day."""
        return (100 * (np.asarray(days) - self.first + 0.5) / (self.last - self.first + 1)).round(2)

    def stretch(self, first: int, last: int) -> tuple[float, float]:
        """The left edge and the width."""
        left, right = self.x([first - 0.5, last + 0.5]).clip(0, 100).tolist()
        return left, round(right - left, 2)


@dataclass(frozen=True)
class Timeline:
    ticks: list[tuple[float, str]]
    events: list[tuple[float, Event]]


@dataclass(frozen=True)
class Coverage:
    timeline: Timeline
    # By group: each variable, the path of its sampled days, and its excluded stretches.
    groups: dict[str, list[tuple[InventoryItem, str, list[tuple[float, float]]]]]


@dataclass(frozen=True)
class Plot:
    ticks: list[tuple[float, str]]
    levels: list[tuple[AlertLevel, float]]
    line: str
    dots: str
    limits: str  # non-detects
    flagged: str
    hovered: list[tuple[float, float, DailyValue]]


@dataclass(frozen=True)
class DepthProfile:
    deepest: float  # metres, at the foot of the chart
    ticks: list[tuple[float, str]]
    shades: list[tuple[str, str]]  # a colour and the path of its cells
    key: list[tuple[str, str]]  # a colour and its value


def timeline(span: Span, events: Iterable[Event]) -> Timeline:
    step, days = next(each for each in _STEPS if span.last - span.first <= _TICKS * each[1])
    ticks = []
    for when in pd.date_range(to_date(span.first), to_date(span.last), freq=step):
        if days > 360:
            label = f"{when:%Y}"
        elif days > 20:
            label = f"{when:%b %Y}"
        else:
            label = f"{when.day} {when:%b}"
        ticks.append((float(span.x(to_day(when.date()))), label))
    return Timeline(ticks, [(float(span.x(e.day)), e) for e in events if span.holds(e.day)])


def coverage(
    variables: Sequence[InventoryItem], exclusions: Sequence[Exclusion], events: Sequence[Event]
) -> Coverage | None:
    if not variables:
        return None
    ends = [int(each.days[end]) for each in variables for end in (0, -1)]
    span = Span(min(ends), max(ends + [each.day for each in events]))
    groups = defaultdict(list)
    for item in variables:
        # Days too close to tell apart are drawn as one bar.
        breaks = np.flatnonzero(np.diff(item.days) > max(1, (span.last - span.first) / 400))
        runs = zip(item.days[np.r_[0, breaks + 1]], item.days[np.r_[breaks, -1]], strict=True)
        stretches = (span.stretch(first, last) for first, last in runs)
        bars = "".join(f"M{left} 0h{width}v100h-{width}z" for left, width in stretches)
        own = [each for each in exclusions if each.variable == item.variable.name]
        excluded = [span.stretch(each.first_day, each.last_day) for each in own]
        groups[item.variable.group].append((item, bars, excluded))
    return Coverage(timeline(span, events), dict(groups))


def spark(days: Sequence[int], values: Sequence[float]) -> str:
    x, y = Span(days[0], days[-1]).x(days), _heights(axis_over(np.sort(values)), values)
    return "M" + "L".join(f"{a} {b}" for a, b in zip(x, y, strict=True)) + "h0"


def series(
    values: Sequence[DailyValue],
    flagged: Sequence[Flagged],
    span: Span,
    levels: Sequence[AlertLevel],
) -> Plot:
    days = np.array([each.sampled for each in values])
    drawn = [each.value for each in values]
    near = [each for each in levels if each.threshold <= _NEAR * max(drawn)]
    axis = axis_over(np.sort([*drawn, *(each.threshold for each in near)]))
    x, y = span.x(days), _heights(axis, drawn)
    below = np.array([each.qualifier == "<" for each in values])

    ticks = axis.ticks()
    tick_heights = _heights(axis, axis.value(list(ticks))).tolist()
    points = zip(x.tolist(), y.tolist(), values, strict=True)
    return Plot(
        ticks=list(zip(tick_heights, ticks.values(), strict=True)),
        levels=[(each, float(_heights(axis, each.threshold))) for each in near],
        line=line_path(days, x, y),
        dots=dots_path(x[~below], y[~below]),
        limits=dots_path(x[below], y[below]),
        flagged="".join(f"M{at} 100v-3" for at in span.x(sorted({each.day for each in flagged}))),
        hovered=list(points) if len(values) <= _HOVERED else [],
    )


def profile(profiles: Profiles, span: Span) -> DepthProfile | None:
    """Each reading is painted halfway to the next depth, and on until the next visit."""
    table = pd.DataFrame(
        [(day, *at) for day, own in profiles.items() if span.holds(day) for at in own.items()],
        columns=["day", "depth", "value"],
    )
    if table.empty:
        return None
    deepest = float(table["depth"].max()) + PROFILE_STEP / 2
    days = math.ceil((span.last - span.first + 1) / _PROFILE_COLUMNS)
    metres = deepest / _PROFILE_ROWS
    table["day"] -= (table["day"] - span.first) % days
    if metres > PROFILE_STEP:
        table["depth"] = table["depth"] // metres * metres
    table = table.groupby(["day", "depth"], as_index=False).mean()
    axis = axis_over(np.sort(table["value"].to_numpy()))
    visits = np.unique(table["day"])
    lasting = dict(zip(visits, np.diff(visits, append=visits[-1] + days), strict=True))
    paths: dict[int, str] = defaultdict(str)
    for day, cast in zip(visits, (each for _, each in table.groupby("day")), strict=True):
        left, width = span.stretch(day, day + max(min(lasting[day], STALE_AFTER_DAYS), days) - 1)
        depth = cast["depth"].to_numpy()
        edges = np.r_[
            depth[0] - PROFILE_STEP / 2, (depth[1:] + depth[:-1]) / 2, depth[-1] + PROFILE_STEP / 2
        ]
        edges = (100 * edges.clip(0) / deepest).round(1)
        shades = np.rint(_share(axis, cast["value"]) * (_SHADES - 1)).astype(int)
        for shade, top, bottom in zip(shades, edges, edges[1:], strict=False):
            paths[shade] += f"M{left} {top}h{width}V{bottom}H{left}z"
    shares = np.linspace(0, 1, 5)
    start, end = axis.ends
    keyed = axis.value(start + shares * (end - start))
    return DepthProfile(
        deepest,
        [
            (round(100 * at / deepest, 2), f"{text} m")
            for at, text in Axis(0, deepest).ticks().items()
        ],
        [(_colour(shade / (_SHADES - 1)), path) for shade, path in paths.items()],
        [(_colour(s), words.number(v, 3)) for s, v in zip(shares, keyed, strict=True)],
    )


def _share(axis: Axis, values: ArrayLike) -> Floats:
    start, end = axis.ends
    return (axis.position(values) - start) / ((end - start) or 1)


def _heights(axis: Axis, values: ArrayLike) -> Floats:
    return (94 - 88 * _share(axis, values)).round(2)


def _colour(share: float) -> str:
    return "#" + bytes(bloom_rgb(np.array(share)).astype(np.uint8)).hex()


def years_overlaid(
    values: Sequence[DailyValue], chosen: Season, levels: Sequence[AlertLevel]
) -> LinesChart | None:
    """Every season on the dates of the chosen one."""
    by_season: dict[Season, list[DailyValue]] = defaultdict(list)
    for each in values:
        by_season[season_holding(each.sampled, chosen.is_southern)].append(each)
    lines = [
        Line(
            label=str(season),
            days=np.array([each.sampled for each in own]) - season.first + chosen.first,
            values=np.array([each.value for each in own]),
            qualifiers=[each.qualifier for each in own],
            is_faint=season != chosen,
        )
        for season, own in by_season.items()
    ]
    return lines_chart(lines, (chosen.first, chosen.last), levels, is_bloom_measure=False)
