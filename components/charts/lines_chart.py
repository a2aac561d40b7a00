"""Several series on one time axis and one scale: a lake's sites, or a site's years.

This is the geometry. The macro in templates/parts/lines_chart.html draws it as SVG, which prints.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from components.charts.axes import Axis, axis_over, log_axis, spaced
from components.charts.paths import band_path, dots_path, line_path
from models.alerts.levels import AlertLevel, levels_for
from models.alerts.site_status import SiteStatus
from models.arrays import Floats, Ints
from models.days import to_date, to_day
from models.forecast.scale import offset_of, to_log
from models.forecast.summary import Peak

_NEAR = 10  # a level that is more than this many times all else would flatten the chart
_MOST_DOTS = 70
_MOST_DAYS_BEHIND = 90


@dataclass(frozen=True, eq=False)
class Line:
    label: str
    days: Ints
    values: Floats
    qualifiers: Sequence[str]
    peaks: Mapping[int, Peak] = field(default_factory=dict)  # by the last day of each horizon
    is_faint: bool = False
    colour: int = 0


@dataclass(frozen=True)
class DrawnLine:
    colour: int
    label: str
    is_faint: bool
    path: str
    dots: str
    limits: str  # the dots that are a method's limit, and not a value
    peaks: list[tuple[float, float, float, float]]  # x, then the forecast, its low and its high


@dataclass(frozen=True)
class LinesChart:
    """Positions are percentages, from the left and from the top. Paths are in the same units."""

    lines: list[DrawnLine]
    band: str
    levels: list[tuple[str, float]]
    marks: list[tuple[float, str]]
    ticks: dict[float, str]
    dates: dict[float, str]
    ahead: float | None  # where the forecasts start


def lines_chart(
    lines: Sequence[Line],
    span: tuple[int, int],
    levels: Iterable[AlertLevel],
    band: tuple[Ints, Floats] | None = None,
    marks: Iterable[tuple[int, str]] = (),
    is_bloom_measure: bool = True,
) -> LinesChart | None:
    """`band` is some days with [2, days] values. Bloom measures get the forecasts' log scale."""
    ranges = [
        end for each in lines for peak in each.peaks.values() for end in (peak.low80, peak.high80)
    ]
    drawn = np.concatenate(
        [ranges, *(each.values for each in lines), band[1].ravel() if band else []]
    )
    drawn = drawn[~np.isnan(drawn)]
    if not len(drawn):
        return None
    near = {(each.name, each.threshold) for each in levels if each.threshold <= drawn.max() * _NEAR}
    axis = _axis(np.append(drawn, [threshold for _, threshold in near]), is_bloom_measure)

    def x(days: Ints | int) -> Floats:
        return np.asarray(np.interp(days, span, (0, 100))).round(2)

    def height(position: Floats | float) -> Floats:
        return np.asarray(np.interp(position, axis.ends, (96, 7))).round(1)

    def y(values: Floats | float) -> Floats:
        return height(axis.position(values))

    def drawn_line(place: int, line: Line) -> DrawnLine:
        beside = 1.4 * (place - (len(lines) - 1) / 2)  # so that the ranges do not hide each other
        has_dots = len(line.days) <= _MOST_DOTS and not line.is_faint
        xs, ys, is_limit = x(line.days), y(line.values), np.array(line.qualifiers, str) != ""
        return DrawnLine(
            colour=line.colour,
            label=line.label,
            is_faint=line.is_faint,
            path=line_path(line.days, xs, ys),
            dots=dots_path(xs, ys) if has_dots else "",
            limits=dots_path(xs[is_limit], ys[is_limit]) if has_dots else "",
            peaks=[
                (
                    round(float(x(day)) + beside, 2),
                    float(y(peak.forecast)),
                    float(y(peak.low80)),
                    float(y(peak.high80)),
                )
                for day, peak in line.peaks.items()
            ],
        )

    starts = [min(each.peaks) - 7 for each in lines if each.peaks]
    return LinesChart(
        lines=[drawn_line(place, each) for place, each in enumerate(lines)],
        band=band_path(x(band[0]), y(band[1])) if band else "",
        levels=[(name, float(y(threshold))) for name, threshold in sorted(near)],
        marks=[(float(x(day)), text) for day, text in marks],
        ticks=spaced({float(height(at)): text for at, text in axis.ticks(4).items()}, 9),
        dates={float(x(day)): text for day, text in _dates(*span).items()},
        ahead=float(x(max(starts))) if starts else None,
    )


def chart_of_sites(parts: Sequence[SiteStatus], colours: Mapping[str, int]) -> LinesChart | None:
    """The past weeks and the forecasts of one variable. Each part is about that variable."""
    newest, lines = max(each.history[-1][0] for each in parts), []
    # A site that has not been sampled for months would only squeeze the others.
    for each in (each for each in parts if newest - each.history[-1][0] <= _MOST_DAYS_BEHIND):
        days, values = np.array(each.history).T
        start = to_day(each.summary.as_of) if each.summary else 0
        peaks = (
            {start + h: peak for h, peak in each.summary.horizons.items()} if each.summary else {}
        )
        line = Line(each.site, days.astype(np.int64), values, each.history_qualifiers, peaks)
        lines.append(replace(line, colour=colours[each.site]))
    last = max(max([int(each.days[-1]), *each.peaks]) for each in lines)
    first = min(*(int(each.days[0]) for each in lines), last - 42)
    name = parts[0].measured[0].variable.name
    levels = levels_to_draw({each.site: levels_for(name, each.levels) for each in parts})
    return lines_chart(lines, (first - 1, last + max(3, (last - first) // 20)), levels)


def levels_to_draw(by_site: Mapping[str, Sequence[AlertLevel]]) -> list[AlertLevel]:
    """For each name, the levels of the first site that uses it, which is named if others differ."""
    held = [{(each.name, each.threshold) for each in levels} for levels in by_site.values()]
    first_site: dict[str, str] = {}
    drawn = []
    for site, levels in by_site.items():
        for level in levels:
            if first_site.setdefault(level.name, site) != site:
                continue
            is_shared = all((level.name, level.threshold) in each for each in held)
            drawn.append(level if is_shared else replace(level, name=f"{level.name} ({site})"))
    return drawn


def _axis(drawn: Floats, is_bloom_measure: bool) -> Axis:
    if not is_bloom_measure:
        return axis_over(np.sort(drawn))
    offset = offset_of(drawn) or 1.0
    return log_axis(to_log(drawn, offset), offset=offset, least=0.4)


def _dates(first: int, last: int) -> dict[int, str]:
    """Each month, or for a short span each half month."""
    every = {day: to_date(day) for day in range(first, last - (last - first) // 25)}
    if last - first < 120:
        return {day: f"{when.day} {when:%b}" for day, when in every.items() if when.day in (1, 15)}

    return {day: f"{when:%b}" for day, when in every.items() if when.day == 1}
