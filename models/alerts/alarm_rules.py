"""Work out a site's alarms from its results, levels, sensors and forecasts.

This is the one place where data raise or end an alarm. It never ends one for want of data: where an
alarm's result, level or forecast has gone, it is reported as unsupported, and holds.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from models.alerts.alarms import Alarm, AlarmChange, Cause, EndedBy, Happened
from models.alerts.forecast_alarms import follow_forecast
from models.alerts.levels import AlertLevel, levels_for, pair_levels
from models.alerts.result_alarms import follow_results, follow_unjudged
from models.alerts.results import Results
from models.alerts.sensor_jumps import follow_sensors
from models.alerts.transitions import Moment, ended, unsupported
from models.forecast.outlook import Outlook
from models.record import Series, Variable


@dataclass(frozen=True, eq=False)
class SiteFacts:
    """All that a site's alarms depend on. Each mapping is by the variable's name."""

    on: int
    at: datetime
    levels: Sequence[AlertLevel]
    results: Mapping[str, Results]
    # Each forecast's 14-day outlook, or None where it has failed or is out of date.
    forecasts: Mapping[str, tuple[Variable, Outlook | None]]
    judged_in_totals: Collection[str] = ()  # the parts of totals that have levels
    pigments: Sequence[Series] = ()  # the whole record of each pigment sensor
    counts: Results | None = None  # the lab's measure of the bloom, which sensors are compared with
    new_highs: Mapping[str, float] = field(default_factory=dict)  # the height that was passed


def work_out_alarms(earlier: Sequence[Alarm], facts: SiteFacts) -> list[AlarmChange]:
    """Return what has changed. `earlier` holds the open alarms, and those that ended lately."""
    when = Moment(facts.on, facts.at)
    changes: list[AlarmChange] = []
    live = [alarm for alarm in earlier if not alarm.ended or alarm.is_shelved]
    on_levels = [alarm for alarm in live if alarm.is_at_level or alarm.is_forecast]
    on_levels.sort(key=lambda alarm: (alarm.is_shelved, alarm.is_forecast))
    pairs = pair_levels([alarm.level for alarm in on_levels], facts.levels)
    matched = {level: on_levels[place] for place, level in pairs.items()}
    for level in dict.fromkeys(facts.levels):
        changes += _follow_level(level, matched.get(level), earlier, facts)
    for alarm in on_levels:
        if alarm not in matched.values():
            changes += _follow_without_level(alarm, facts)

    judged = {*facts.judged_in_totals, *(level.variable for level in facts.levels)}
    unjudged = {alarm.variable.name: alarm for alarm in live if alarm.cause is Cause.NO_LEVEL}
    for name in dict.fromkeys([*facts.results, *unjudged]):
        if name not in judged:
            results, passed = facts.results.get(name), facts.new_highs.get(name)
            changes += follow_unjudged(unjudged.get(name), results, passed, earlier, when)
        elif name in unjudged:
            changes += ended(unjudged[name], EndedBy.ANOTHER_ALARM, "A level now judges it.", when)

    jumps = [alarm for alarm in earlier if alarm.cause is Cause.JUMP]
    of_counts = levels_for(facts.counts.variable.name, facts.levels) if facts.counts else []
    return changes + list(follow_sensors(jumps, facts.pigments, facts.counts, of_counts, when))


def _follow_level(
    level: AlertLevel, alarm: Alarm | None, earlier: Sequence[Alarm], facts: SiteFacts
) -> Iterator[AlarmChange]:
    """Raise, follow or end the alarm on one level.

    Results come first. A forecast speaks only of a level that results have left free.
    """
    when, results = Moment(facts.on, facts.at), facts.results.get(level.variable)
    thresholds = [own.threshold for own in levels_for(level.variable, facts.levels)]
    at_levels = [other for other in earlier if other.is_at_level]
    changes = list(follow_results(level, alarm, results, at_levels, thresholds, when))
    yield from changes
    afterwards = {change.alarm.id: change.alarm for change in changes}
    if alarm:
        afterwards.setdefault(alarm.id, alarm)
    live = [other for other in afterwards.values() if not other.ended or other.is_shelved]
    if all(other.is_forecast for other in live):
        forecast = facts.forecasts.get(level.variable)
        yield from follow_forecast(level, next(iter(live), None), forecast, when)


def _follow_without_level(alarm: Alarm, facts: SiteFacts) -> Iterator[AlarmChange]:
    """Follow an alarm whose level has gone. It is judged by that level until something ends it."""
    when = Moment(facts.on, facts.at)
    if alarm.is_shelved:
        yield AlarmChange(Happened.UPDATED, replace(alarm, is_shelved=False))
    elif any(
        (level.variable, level.threshold) == (alarm.level.variable, alarm.level.threshold)
        for level in facts.levels
    ):
        yield from ended(alarm, EndedBy.ANOTHER_ALARM, "Another level is the same.", when)
    elif not alarm.unsupported:
        yield from unsupported(alarm, f"The level “{alarm.level.name}” has been removed.", when)
    else:
        changes = _follow_level(alarm.level, alarm, [alarm], facts)
        yield from (change for change in changes if change.happened is Happened.ENDED)
