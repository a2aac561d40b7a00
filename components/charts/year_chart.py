"""This year's samples over the band of past years, running into the forecast and its range.

This is the geometry. The macro in templates/parts/year_chart.html draws it as SVG.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from components.charts.axes import log_axis, spaced
from components.charts.paths import band_path, dots_path, line_path, points
from models.alerts.levels import AlertLevel
from models.arrays import Flags, Floats, Ints
from models.days import to_date
from models.explain.past_years import band_of_past_years
from models.forecast.outlook import Outlook
from models.forecast.scale import to_log
from models.memoize import memoize
from models.record import Series

_DAYS_BEFORE, _DAYS_AFTER = 126, 42
_NEAR = 4  # a level that is more than this many times all else would flatten the chart
_MOST_DOTS = 40


@dataclass(frozen=True)
class YearChart:
    """Positions are percentages, from the left and from the top. Paths are in the same units."""

    band: str
    line: str
    dots: str
    limits: list[tuple[float, float]]  # of the results that were not detected
    onward: str  # from the latest sample to the forecast
    now: float
    end: float  # of the horizon
    peak: tuple[float, float, float]  # the forecast, and the low and high of its range
    levels: list[tuple[AlertLevel, float]]
    ticks: dict[float, str]
    months: dict[float, str]


def year_chart(
    series: Series, day: int, horizon: int, outlook: Outlook, levels: Sequence[AlertLevel]
) -> YearChart:
    days, values, undetected, weeks, band = _known_on(series, day)
    peak = np.array([outlook.forecast, outlook.low80, outlook.high80])
    drawn = np.concatenate([values, band[~np.isnan(band)], peak])
    near = [each for each in levels if drawn.min() / _NEAR <= each.threshold <= drawn.max() * _NEAR]
    drawn = np.append(drawn, [each.threshold for each in near])
    axis = log_axis(to_log(drawn, outlook.offset), offset=outlook.offset, least=0.4)

    def x(when: Ints | int) -> Floats:
        return np.asarray(np.interp(when, (day - _DAYS_BEFORE, day + _DAYS_AFTER), (0, 100))).round(
            1
        )

    def height(position: Floats | float) -> Floats:
        return np.asarray(np.interp(position, axis.ends, (96, 9))).round(1)

    def y(value: Floats | float) -> Floats:
        return height(axis.position(value))

    xs, ys = x(days), y(values)
    dotted = ~undetected & ((len(days) <= _MOST_DOTS) | (days == days.max(initial=0)))
    onward = points(xs[-1:], ys[-1:]) + points(x(np.array([day + horizon])), y(peak[:1]))
    forecast, low, high = y(peak).tolist()
    firsts = [each for each in range(weeks[0], weeks[-1] - 12) if to_date(each).day == 1]
    return YearChart(
        band=band_path(x(weeks), y(band)),
        line=line_path(days, xs, ys),
        dots=dots_path(xs[dotted], ys[dotted]),
        limits=list(zip(xs[undetected].tolist(), ys[undetected].tolist(), strict=True)),
        onward="M" + "L".join(onward),
        now=float(x(day)),
        end=float(x(day + horizon)),
        peak=(forecast, low, high),
        levels=[(each, float(y(each.threshold))) for each in near],
        ticks=spaced({float(height(at)): text for at, text in axis.ticks(4).items()}, 11),
        months={float(x(each)): f"{to_date(each):%b}" for each in firsts},
    )


@memoize(4)
def _known_on(series: Series, day: int) -> tuple[Ints, Floats, Flags, Ints, Floats]:
    known = series.known_by(day)
    recent = known.only(known.sampled >= day - _DAYS_BEFORE)
    weeks = np.arange(day - _DAYS_BEFORE, day + _DAYS_AFTER + 1, 7)
    values, qualifiers = recent.results
    return recent.sampled, values, qualifiers == "<", weeks, band_of_past_years(known, weeks)
