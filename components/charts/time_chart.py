"""The one chart of results against time, with their levels and forecasts.

This is the geometry. The macro in templates/parts/time_chart.html draws it as SVG, which prints.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from components.charts.axes import Axis, axis_over, date_ticks, log_axis, spaced
from components.charts.paths import band_path, dots_path, line_path
from models import words
from models.alerts.levels import AlertLevel
from models.arrays import Floats, Ints
from models.forecast.outlook import Outlook
from models.forecast.scale import offset_of, to_log
from models.forecast.summary import Peak
from models.record import STALE_AFTER_DAYS

_NEAR = 10  # a level that is more than this many times from all else would flatten the chart
_MOST_DOTS, _MOST_HOVERED = 150, 800
_LABELS_APART = 9  # percent of the height


@dataclass(frozen=True, eq=False)
class Line:
    label: str
    days: Ints
    values: Floats  # for a result beyond the method's range, its limit
    qualifiers: Sequence[str] = ()
    peaks: Mapping[int, Peak | Outlook] = field(default_factory=dict)  # by each horizon's last day
    colour: int = 0
    is_faint: bool = False
    is_sensor: bool = False  # scaled from another unit, so its points are not results


@dataclass(frozen=True, eq=False)
class Backdrop:
    """What is drawn behind the lines."""

    band: tuple[Ints, Floats] | None = None  # some days, with [2, days] values
    band_label: str = "Past years"
    marks: Sequence[tuple[int, str, str]] = ()  # a day, a letter and what happened
    excluded: Sequence[tuple[int, int]] = ()  # first and last days
    flagged: Sequence[int] = ()
    ahead_of: int | None = None  # the day from which the forecasts start


@dataclass(frozen=True)
class DrawnLine:
    line: Line
    path: str
    dots: str
    limits: str  # the dots that are a method's limit, and not a value
    points: list[tuple[float, float, str]]  # each with what a pointer is told
    peaks: list[tuple[float, float, float, float]]  # x, then the forecast, its low and its high


@dataclass(frozen=True)
class TimeChart:
    """Positions are percentages, from the left and from the top. Paths are in the same units."""

    lines: list[DrawnLine]
    levels: list[tuple[AlertLevel, float]]
    next_level: AlertLevel | None  # the lowest of those that are too high to draw
    ticks: dict[float, str]
    dates: dict[float, str]
    band: str
    band_label: str
    marks: list[tuple[float, str, str]]
    excluded: list[tuple[float, float]]  # each left edge and width
    flagged: str
    ahead: float | None


def time_chart(
    lines: Sequence[Line],
    span: tuple[int, int],
    levels: Iterable[AlertLevel],
    backdrop: Backdrop | None = None,
    *,
    is_bloom_measure: bool = True,
    has_hover: bool = True,
) -> TimeChart | None:
    """Lay out lines between two days. Bloom measures get the forecasts' log scale."""
    behind, levels = backdrop or Backdrop(), sorted(levels, key=lambda level: level.threshold)
    ranges = [(peak.low80, peak.high80) for line in lines for peak in line.peaks.values()]
    band = behind.band[1] if behind.band else np.empty(0)
    drawn = np.concatenate([np.ravel(ranges), *(line.values for line in lines), np.ravel(band)])
    drawn = drawn[~np.isnan(drawn)]
    if not len(drawn):
        return None
    lowest, highest = drawn.min() / _NEAR, drawn.max() * _NEAR
    near = [level for level in levels if lowest <= level.threshold <= highest]
    thresholds = [level.threshold for level in near]
    axis = _axis(np.append(drawn, thresholds), is_bloom_measure)

    # Each of these gives one position for one value, and an array for several.
    def x(days: ArrayLike) -> Any:
        return np.interp(np.asarray(days), (span[0] - 0.5, span[1] + 0.5), (0, 100)).round(2)

    def height(position: ArrayLike) -> Any:
        return np.interp(np.asarray(position), axis.ends, (96, 8)).round(1)

    def y(values: ArrayLike) -> Any:
        return height(axis.position(values))

    forecasts = [line for line in lines if line.peaks]

    def drawn_line(line: Line) -> DrawnLine:
        xs, ys = x(line.days), y(line.values)
        qualifiers = list(line.qualifiers) or [""] * len(xs)
        is_limit = np.array(qualifiers, str) != ""
        are_results = not (line.is_faint or line.is_sensor)
        gaps = np.diff(line.days, prepend=-np.inf, append=np.inf) > STALE_AFTER_DAYS
        is_alone = gaps[:-1] & gaps[1:]  # no line reaches it
        is_dotted = (is_limit | is_alone | (len(xs) <= _MOST_DOTS)) & are_results
        told = zip(xs, ys, line.days.tolist(), line.values.tolist(), qualifiers, strict=True)
        # Side by side, so that the ranges do not hide each other.
        beside = 1.4 * (forecasts.index(line) - (len(forecasts) - 1) / 2) if line.peaks else 0
        return DrawnLine(
            line=line,
            path=line_path(line.days, xs, ys),
            dots=dots_path(xs[is_dotted], ys[is_dotted]),
            limits=dots_path(xs[is_dotted & is_limit], ys[is_dotted & is_limit]),
            points=[
                (across, down, f"{words.day_name(day)}: {words.result(v, sign, '', thresholds)}")
                for across, down, day, v, sign in told
            ]
            if has_hover and are_results and len(xs) <= _MOST_HOVERED
            else [],
            peaks=[
                (round(x(day) + beside, 2), y(peak.forecast), y(peak.low80), y(peak.high80))
                for day, peak in line.peaks.items()
            ],
        )

    def holds(day: int) -> bool:
        return span[0] <= day <= span[1]

    edges = [(x(first - 0.5), x(last + 0.5)) for first, last in behind.excluded]
    return TimeChart(
        lines=list(map(drawn_line, lines)),
        levels=[(level, y(level.threshold)) for level in near],
        next_level=next((level for level in levels if level.threshold > highest), None),
        ticks=spaced({height(at): text for at, text in axis.ticks(4).items()}, _LABELS_APART),
        dates={x(day): text for day, text in date_ticks(*span).items()},
        band=band_path(x(behind.band[0]), y(band)) if behind.band else "",
        band_label=behind.band_label,
        marks=[(x(day), letter, text) for day, letter, text in behind.marks if holds(day)],
        excluded=[(left, round(right - left, 2)) for left, right in edges if right > left],
        flagged="".join(f"M{x(day)} 100v-3" for day in behind.flagged if holds(day)),
        ahead=None if behind.ahead_of is None else x(behind.ahead_of),
    )


def _axis(drawn: Floats, is_bloom_measure: bool) -> Axis:
    if not is_bloom_measure:
        return axis_over(np.sort(drawn))
    offset = offset_of(drawn) or 1.0
    return log_axis(to_log(drawn, offset), offset=offset, least=0.4)
