"""Samples against their alert levels, running into the forecast if there is one.

This is the geometry. The macro in templates/parts/samples_chart.html draws it as SVG, which prints.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from components.charts.axes import log_axis, spaced
from models.alerts.levels import AlertLevel
from models.alerts.site_status import SiteStatus
from models.arrays import Floats
from models.days import to_day
from models.explain import words
from models.forecast.scale import offset_of, to_log
from models.forecast.summary import Peak
from models.record import STALE_AFTER_DAYS, Variable
from workflows.alerts.samples_and_levels import SamplesSoFar

_MOST_SAMPLES = 400
_LEAST_DAYS = 14
_TICKS_APART = 11  # percent of the height
# On a card, an alert level that is more than this many times from all else would flatten the chart.
_NEAR = 20


@dataclass(frozen=True)
class SampleMark:
    day: int
    result: str
    is_limit: bool
    x: float
    y: float
    follows_gap: bool  # no line leads to it


@dataclass(frozen=True)
class PeakMark:
    horizon: int
    x: float
    y: float
    low: float
    high: float


@dataclass(frozen=True)
class SamplesChart:
    """Positions are percentages, from the left and from the top."""

    variable: Variable
    samples: list[SampleMark]
    peaks: list[PeakMark]
    levels: list[tuple[AlertLevel, float]]
    ticks: dict[float, str]
    first_day: int
    now: float  # where the forecast starts


def chart_of_samples(so_far: SamplesSoFar) -> SamplesChart:
    """A site's record so far, with every level."""
    series = so_far.series
    values, qualifiers = series.results
    results = list(zip(series.sampled.tolist(), values.tolist(), qualifiers.tolist(), strict=True))
    results = results[-_MOST_SAMPLES:]
    first, last = results[0][0], results[-1][0]
    span = (first, max(last, first + _LEAST_DAYS))
    return _chart(series.variable, results, so_far.levels, span, last, {})


def chart_of_status(status: SiteStatus) -> SamplesChart | None:
    """The past weeks and the forecast, with the levels that are near."""
    if not status.history:
        return None
    days, values = np.array(status.history).T
    qualifiers = status.history_qualifiers or [""] * len(days)  # version 0.1.0 kept none
    results = [(*each, sign) for each, sign in zip(status.history, qualifiers, strict=True)]
    variable, summary = status.measured[0].variable, status.summary
    peaks = summary.horizons if summary else {}
    now = to_day(summary.as_of) if summary else int(days[-1])
    drawn = _with_ranges(values, peaks)
    levels = [
        level
        for level in status.levels
        if level.variable == variable.name
        and drawn.min() / _NEAR < level.threshold < drawn.max() * _NEAR
    ]
    span = (min(int(days[0]), now - 28), now + 15)
    return _chart(variable, results, levels, span, now, peaks)


def _with_ranges(values: Floats, peaks: Mapping[int, Peak]) -> Floats:
    return np.append(values, [(peak.low80, peak.high80) for peak in peaks.values()])


def _chart(
    variable: Variable,
    results: Sequence[tuple[int, float, str]],
    levels: Sequence[AlertLevel],
    span: tuple[int, int],
    now: int,
    peaks: Mapping[int, Peak],
) -> SamplesChart:
    """Each result is a day, a value or limit, and its qualifier."""
    days, values = np.array([(day, value) for day, value, _ in results]).T
    thresholds = [level.threshold for level in levels]
    drawn = np.append(_with_ranges(values, peaks), thresholds)
    offset = offset_of(drawn) or 1.0
    axis = log_axis(to_log(drawn, offset), offset=offset, least=0.4)

    ends = axis.ends

    # Each gives a float for one value, and a list for several.
    def x(day: ArrayLike) -> Any:
        return np.interp(np.asarray(day), span, (2, 97)).round(2).tolist()

    def height(position: ArrayLike) -> Any:
        return np.interp(np.asarray(position), ends, (94, 8)).round(2).tolist()

    def y(value: ArrayLike) -> Any:
        return height(axis.position(value))

    gaps = (np.diff(days, prepend=-np.inf) > STALE_AFTER_DAYS).tolist()
    marks = zip(results, x(days), y(values), gaps, strict=True)
    return SamplesChart(
        variable=variable,
        samples=[
            SampleMark(
                day=day,
                result=words.result(value, qualifier, variable.unit, thresholds),
                is_limit=bool(qualifier),
                x=across,
                y=down,
                follows_gap=gap,
            )
            for (day, value, qualifier), across, down, gap in marks
        ],
        peaks=[
            PeakMark(horizon, x(now + horizon), y(peak.forecast), y(peak.low80), y(peak.high80))
            for horizon, peak in peaks.items()
        ],
        levels=[(level, y(level.threshold)) for level in levels],
        ticks=spaced({height(at): text for at, text in axis.ticks(4).items()}, _TICKS_APART),
        first_day=span[0],
        now=x(now),
    )
