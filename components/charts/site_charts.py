"""What each screen puts on the chart of results against time."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from components.charts.axes import log_axis
from components.charts.paths import dots_path, line_path
from components.charts.time_chart import Backdrop, Line, TimeChart, time_chart
from models import words
from models.alerts.levels import AlertLevel, levels_for
from models.alerts.site_status import SiteStatus
from models.arrays import Floats, Ints
from models.days import to_day
from models.explain.past_years import band_of_past_years
from models.forecast.outlook import Outlook
from models.forecast.scale import offset_of, to_log
from models.memoize import memoize
from models.record import Series
from models.site_log import EVENTS, Event
from workflows.alerts.samples_and_levels import SamplesSoFar

TREND_DAYS = 30
_MOST_SAMPLES = 400
_MOST_DAYS_BEHIND = 90
_DAYS_BEFORE, _DAYS_AFTER = 126, 42  # around the day that Explain shows


def line_of(series: Series, label: str, colour: int = 0) -> Line:
    values, qualifiers = series.results
    return Line(label, series.sampled, values, qualifiers.tolist(), colour=colour)


def marks_of(events: Iterable[Event]) -> list[tuple[int, str, str]]:
    return [
        (event.day, EVENTS[event.kind], ": ".join(filter(None, [event.kind, event.note])))
        for event in events
    ]


def chart_of_status(status: SiteStatus, events: Iterable[Event] = ()) -> TimeChart | None:
    """Chart a site's past weeks, its sensor since the last sample, and its forecast."""
    if not status.history:
        return None
    lines = [_past_weeks(status, "Results")]
    if sensed := status.this_week.sensed:
        days, values = np.array(sensed.scaled).T
        label = f"{sensed.variable.label} sensor, scaled to the last sample"
        lines.append(Line(label, days.astype(np.int64), values, colour=2, is_sensor=True))
    levels = levels_for(status.measured[0].variable.name, status.levels)
    backdrop = Backdrop(marks=marks_of(events), ahead_of=_start_of([status]))
    return time_chart(lines, _span_of(lines), levels, backdrop)


def chart_of_sites(parts: Sequence[SiteStatus], colours: Mapping[str, int]) -> TimeChart | None:
    """Chart the past weeks and the forecasts of one variable. Each part is about that variable."""
    newest, name = max(part.history[-1][0] for part in parts), parts[0].measured[0].variable.name
    # A site that has not been sampled for months would only squeeze the others.
    shown = [part for part in parts if newest - part.history[-1][0] <= _MOST_DAYS_BEHIND]
    lines = [replace(_past_weeks(part, part.site), colour=colours[part.site]) for part in shown]
    levels = levels_to_draw({part.site: levels_for(name, part.levels) for part in parts})
    return time_chart(lines, _span_of(lines), levels, Backdrop(ahead_of=_start_of(shown)))


def chart_of_samples(so_far: SamplesSoFar) -> TimeChart | None:
    """Chart a site's record so far."""
    every = np.arange(len(so_far.series.value))
    lines = [line_of(so_far.series.only(every[-_MOST_SAMPLES:]), "Results")]
    return time_chart(lines, _span_of(lines), so_far.levels)


def chart_of_year(
    series: Series, day: int, horizon: int, outlook: Outlook, levels: Sequence[AlertLevel]
) -> TimeChart | None:
    """Chart what was known on a day over the band of past years, with that day's forecast."""
    line, band = _known_on(series, day)
    lines = [replace(line, peaks={day + horizon: outlook})]
    span = (day - _DAYS_BEFORE, day + _DAYS_AFTER)
    return time_chart(lines, span, levels, Backdrop(band), has_hover=False)


def trend_of(status: SiteStatus) -> tuple[str, str, str] | None:
    """Return the line and the last dot of the past month's results, and the same in words."""
    recent = [point for point in status.history if status.on - point[0] <= TREND_DAYS]
    if len(recent) < 2:
        return None
    days, values = np.array(recent).T
    offset = offset_of(values) or 1.0
    axis = log_axis(to_log(values, offset), offset=offset, least=0.7)
    xs = np.asarray(np.interp(days, (status.on - TREND_DAYS, status.on), (3, 97))).round()
    ys = np.asarray(np.interp(axis.position(values), axis.ends, (88, 12))).round()
    said = f"From {words.number(values[0])} to {words.number(values[-1])}"
    return line_path(days, xs, ys), dots_path(xs[-1:], ys[-1:]), said


def levels_to_draw(by_site: Mapping[str, Sequence[AlertLevel]]) -> list[AlertLevel]:
    """Return each name's levels at the first site that uses it, named where others differ."""
    held = [{(level.name, level.threshold) for level in levels} for levels in by_site.values()]
    first_site: dict[str, str] = {}
    drawn = []
    for site, levels in by_site.items():
        for level in levels:
            if first_site.setdefault(level.name, site) != site:
                continue
            is_shared = all((level.name, level.threshold) in each for each in held)
            drawn.append(level if is_shared else replace(level, name=f"{level.name} ({site})"))
    return drawn


def _past_weeks(status: SiteStatus, label: str) -> Line:
    days, values = np.array(status.history).T
    start, horizons = _start_of([status]) or 0, status.summary.horizons if status.summary else {}
    peaks = {start + horizon: peak for horizon, peak in horizons.items()}
    return Line(label, days.astype(np.int64), values, status.history_qualifiers, peaks)


def _start_of(parts: Iterable[SiteStatus]) -> int | None:
    return max((to_day(part.summary.as_of) for part in parts if part.summary), default=None)


def _span_of(lines: Sequence[Line]) -> tuple[int, int]:
    last = max(max([int(line.days[-1]), *line.peaks]) for line in lines)
    first = min(*(int(line.days[0]) for line in lines), last - 28)
    return first - 1, last + max(2, (last - first) // 20)


@memoize(4)
def _known_on(series: Series, day: int) -> tuple[Line, tuple[Ints, Floats]]:
    known = series.known_by(day)
    weeks = np.arange(day - _DAYS_BEFORE, day + _DAYS_AFTER + 1, 7)
    line = line_of(known.only(known.sampled >= day - _DAYS_BEFORE), "This year")
    return line, (weeks, band_of_past_years(known, weeks))
