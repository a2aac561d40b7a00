"""The geometry of the Data screen's SVG charts. Positions are percentages of the plot."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from components.charts.axes import Axis, axis_over, date_ticks
from components.charts.figures import bloom_rgb
from components.charts.time_chart import Backdrop, Line, TimeChart, time_chart
from models import words
from models.alerts.levels import AlertLevel
from models.arrays import Floats
from models.daily_values import DailyValue
from models.gates import Profiles
from models.record import STALE_AFTER_DAYS
from models.season import Season, season_holding
from models.site_log import Event
from workflows.data.exclusions import Exclusion
from workflows.data.inventory import PROFILE_STEP, InventoryItem

_PROFILE_COLUMNS, _PROFILE_ROWS, _SHADES = 300, 60, 16


@dataclass(frozen=True)
class Span:
    first: int
    last: int

    def holds(self, day: int) -> bool:
        return self.first <= day <= self.last

    def x(self, days: ArrayLike) -> Floats:
        """Return the middle of each day."""
        return (100 * (np.asarray(days) - self.first + 0.5) / (self.last - self.first + 1)).round(2)

    def stretch(self, first: int, last: int) -> tuple[float, float]:
        """Return the left edge and the width."""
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
class DepthProfile:
    deepest: float  # metres, at the foot of the chart
    ticks: list[tuple[float, str]]
    shades: list[tuple[str, str]]  # a colour and the path of its cells
    key: list[tuple[str, str]]  # a colour and its value


def timeline(span: Span, events: Iterable[Event]) -> Timeline:
    ticks = [(float(span.x(day)), text) for day, text in date_ticks(span.first, span.last).items()]
    return Timeline(ticks, [(float(span.x(e.day)), e) for e in events if span.holds(e.day)])


def coverage(
    variables: Sequence[InventoryItem], exclusions: Sequence[Exclusion], events: Sequence[Event]
) -> Coverage | None:
    if not variables:
        return None
    ends = [int(each.days[end]) for each in variables for end in (0, -1)]
    span = Span(min(ends), max(ends + [event.day for event in events]))
    groups = defaultdict(list)
    for item in variables:
        # Days too close to tell apart are drawn as one bar.
        breaks = np.flatnonzero(np.diff(item.days) > max(1, (span.last - span.first) / 400))
        runs = zip(item.days[np.r_[0, breaks + 1]], item.days[np.r_[breaks, -1]], strict=True)
        stretches = (span.stretch(first, last) for first, last in runs)
        bars = "".join(f"M{left} 0h{width}v100h-{width}z" for left, width in stretches)
        own = [exclusion for exclusion in exclusions if exclusion.variable == item.variable.name]
        excluded = [span.stretch(each.first_day, each.last_day) for each in own]
        groups[item.variable.group].append((item, bars, excluded))
    return Coverage(timeline(span, events), dict(groups))


def spark(days: Sequence[int], values: Sequence[float]) -> str:
    x, y = Span(days[0], days[-1]).x(days), _heights(axis_over(np.sort(values)), values)
    return "M" + "L".join(f"{a} {b}" for a, b in zip(x, y, strict=True)) + "h0"


def series(
    values: Sequence[DailyValue], span: Span, levels: Sequence[AlertLevel], backdrop: Backdrop
) -> TimeChart | None:
    line = _line(values, "Daily values")
    return time_chart([line], (span.first, span.last), levels, backdrop, is_bloom_measure=False)


def _line(values: Sequence[DailyValue], label: str, days_later: int = 0) -> Line:
    days = np.array([value.sampled for value in values]) + days_later
    return Line(label, days, np.array([v.value for v in values]), [v.qualifier for v in values])


def profile(profiles: Profiles, span: Span) -> DepthProfile | None:
    """Lay out the chart of depth against time.

    Each reading is painted halfway to the next depth, and on until the next visit.
    """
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
) -> TimeChart | None:
    """Chart every season on the dates of the chosen one."""
    by_season: dict[Season, list[DailyValue]] = defaultdict(list)
    for each in values:
        by_season[season_holding(each.sampled, chosen.is_southern)].append(each)
    lines = [
        replace(_line(own, str(season), chosen.first - season.first), is_faint=season != chosen)
        for season, own in by_season.items()
    ]
    return time_chart(lines, (chosen.first, chosen.last), levels, is_bloom_measure=False)
