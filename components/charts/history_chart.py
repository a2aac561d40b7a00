"""Recent samples running into the forecast, laid out for a small SVG that also prints."""

from dataclasses import dataclass

import numpy as np

from components.charts.axes import level_axis
from models.days import to_day
from models.forecast.target import to_level
from models.site_status import Standing

WIDTH, HEIGHT = 360, 132
_LEFT, _RIGHT, _TOP, _BOTTOM = 34, 62, 8, 20  # the names of alert levels stand on the right
# An alert level further above everything drawn than this, in levels, would flatten the chart.
_NEAR = 1.3


@dataclass(frozen=True)
class Peak:
    horizon: int
    x: float
    y: float
    low: float
    high: float


@dataclass(frozen=True)
class Chart:
    points: list[tuple[float, float]]
    peaks: list[Peak]
    levels: list[tuple[float, str]]
    ticks: list[tuple[float, str]]
    first_day: int
    now: float
    left: float = _LEFT
    right: float = WIDTH - _RIGHT
    bottom: float = HEIGHT - _BOTTOM
    box: str = f"0 0 {WIDTH} {HEIGHT}"


def chart_of(standing: Standing) -> Chart | None:
    if not standing.history:
        return None
    days, values = np.array(standing.history).T
    summary = standing.summary
    peaks = summary.horizons if summary else {}
    now = to_day(summary.as_of) if summary else days[-1]
    drawn = to_level([*values, *(v for peak in peaks.values() for v in (peak.low80, peak.high80))])
    levels = [
        (float(at), level.name)
        for level in standing.levels
        if level.variable == standing.measured[0].variable.name
        and drawn.min() - _NEAR < (at := to_level(level.threshold)) < drawn.max() + _NEAR
    ]
    axis = level_axis(drawn, [at for at, _ in levels], least=0.3)
    first, last = min(days[0], now - 28), now + 15

    def x(day: float) -> float:
        return round(float(np.interp(day, (first, last), (_LEFT + 4, WIDTH - _RIGHT))), 1)

    def y(level: float) -> float:
        return round(float(np.interp(level, axis.ends, (HEIGHT - _BOTTOM - 4, _TOP + 4))), 1)

    return Chart(
        points=[(x(day), y(level)) for day, level in zip(days, to_level(values), strict=True)],
        peaks=[
            Peak(horizon, x(now + horizon), *map(y, to_level([p.forecast, p.low80, p.high80])))
            for horizon, p in peaks.items()
        ],
        levels=[(y(at), name) for at, name in levels],
        ticks=[(y(at), text) for at, text in axis.ticks(4).items()],
        first_day=int(first),
        now=x(now),
    )
