"""A site's samples against its alert levels, for the `samples_chart` macro to draw as SVG."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from components.charts.axes import level_axis
from models.alert_levels import AlertLevel
from models.forecast.target import to_level
from models.record import Variable
from workflows.alerts.samples_and_levels import SamplesSoFar

_MOST_SAMPLES = 400
_LEAST_DAYS = 14


@dataclass(frozen=True)
class Point:
    day: int
    value: float
    x: float
    y: float


@dataclass(frozen=True)
class Chart:
    """Positions are percentages, from the left and from the top."""

    variable: Variable
    points: list[Point]
    ticks: dict[float, str]
    levels: list[tuple[AlertLevel, float]]
    reached: AlertLevel | None  # the highest, by the latest sample


def chart_of(samples: SamplesSoFar | None) -> Chart | None:
    if samples is None:
        return None
    days, values = samples.series.sampled[-_MOST_SAMPLES:], samples.series.value[-_MOST_SAMPLES:]
    thresholds = [level.threshold for level in samples.levels]
    axis = level_axis(to_level(values), to_level(thresholds), least=0.5)
    bottom, top = axis.ends

    def height(levels: ArrayLike) -> list[float]:
        return (94 - 84 * (np.asarray(levels) - bottom) / (top - bottom)).round(2).tolist()

    span = max(days[-1] - days[0], _LEAST_DAYS)
    across = (2 + 96 * (days - days[0]) / span).round(2).tolist()
    ticks = axis.ticks(4)
    reached = [level for level in samples.levels if values[-1] >= level.threshold]
    return Chart(
        samples.series.variable,
        list(map(Point, days.tolist(), values.tolist(), across, height(to_level(values)))),
        dict(zip(height(list(ticks)), ticks.values(), strict=True)),
        list(zip(samples.levels, height(to_level(thresholds)), strict=True)),
        max(reached, key=lambda level: level.threshold, default=None),
    )
