"""Samples against their alert levels, running into the forecast if there is one.

This is the geometry. The macro in templates/parts/samples_chart.html draws it as SVG, which prints.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from components.charts.axes import log_axis
from models.alert_levels import AlertLevel
from models.arrays import Floats
from models.days import to_day
from models.forecast.scale import offset_of, to_log
from models.forecast.summary import Peak
from models.record import STALE_AFTER_DAYS, Variable
from models.site_status import SiteStatus
from workflows.alerts.samples_and_levels import SamplesSoFar

_MOST_SAMPLES = 400
_LEAST_DAYS = 14
# On a card, an alert level that is more than this many times from all else would flatten the chart.
_NEAR = 20


@dataclass(frozen=True)
class SampleMark:
    day: int
    value: float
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

    @property
    def reached(self) -> AlertLevel | None:
        """The highest, by the latest sample."""
        passed = [level for level, _ in self.levels if self.samples[-1].value >= level.threshold]
        return max(passed, key=lambda level: level.threshold, default=None)


def chart_of_samples(so_far: SamplesSoFar | None) -> SamplesChart | None:
    """A site's record so far, with every level."""
    if so_far is None:
        return None
    days, values = so_far.series.sampled[-_MOST_SAMPLES:], so_far.series.value[-_MOST_SAMPLES:]
    span = (int(days[0]), int(max(days[-1], days[0] + _LEAST_DAYS)))
    return _chart(so_far.series.variable, days, values, so_far.levels, span, int(days[-1]), {})


def chart_of_status(status: SiteStatus) -> SamplesChart | None:
    """The past weeks and the forecast, with the levels that are near."""
    if not status.history:
        return None
    days, values = np.array(status.history).T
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
    return _chart(variable, days, values, levels, span, now, peaks)


def _with_ranges(values: Floats, peaks: Mapping[int, Peak]) -> Floats:
    return np.append(values, [(peak.low80, peak.high80) for peak in peaks.values()])


def _chart(
    variable: Variable,
    days: ArrayLike,
    values: Floats,
    levels: Sequence[AlertLevel],
    span: tuple[int, int],
    now: int,
    peaks: Mapping[int, Peak],
) -> SamplesChart:
    thresholds = [level.threshold for level in levels]
    drawn = np.append(_with_ranges(values, peaks), thresholds)
    offset = offset_of(drawn) or 1.0
    axis = log_axis(to_log(drawn, offset), offset=offset, least=0.4)

    def x(day: float) -> float:
        return round(float(np.interp(day, span, (2, 97))), 2)

    def height(position: float) -> float:
        return round(float(np.interp(position, axis.ends, (94, 8))), 2)

    def y(value: float) -> float:
        return height(float(axis.position(value)))

    days = np.asarray(days, np.int64)
    gaps = np.diff(days, prepend=-np.inf) > STALE_AFTER_DAYS
    return SamplesChart(
        variable=variable,
        samples=[
            SampleMark(day, value, x(day), y(value), gap)
            for day, value, gap in zip(days.tolist(), values.tolist(), gaps.tolist(), strict=True)
        ],
        peaks=[
            PeakMark(horizon, x(now + horizon), y(peak.forecast), y(peak.low80), y(peak.high80))
            for horizon, peak in peaks.items()
        ],
        levels=[(level, y(level.threshold)) for level in levels],
        ticks={height(position): text for position, text in axis.ticks(4).items()},
        first_day=span[0],
        now=x(now),
    )
