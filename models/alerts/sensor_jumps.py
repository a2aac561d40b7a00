"""Alarms on pigment sensors that have risen severalfold. They need no level and no model.

Only ratios and ranks are read, so a sensor's unit and calibration do not matter.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from models import words
from models.alerts.alarms import Alarm, AlarmChange, Cause, EndedBy, Happened
from models.alerts.levels import AlertLevel, Judgement
from models.alerts.results import Result, Results
from models.alerts.transitions import Moment, ended, is_still_shelved, unsupported, updated
from models.days import YEAR
from models.record import STALE_AFTER_DAYS, Series

ACTION = "Check the probe, and sample today."
SEVERALFOLD = 2.5
HIGH_QUANTILE = 0.75  # of the sensor's earlier days
# A rise this steep counts from the sensor's middle value up, even short of `HIGH_QUANTILE`.
_STEEP = 8.0
_HISTORY_DAYS = int(3 * YEAR)
_FEWEST_DAYS = 3
_FRESH_DAYS = 3  # an older reading is too late to act on
_NEAR_DAYS = 2  # readings up to so long before a sample stand for its day
_WEEK = 7
_NOISE = 0.1  # as a share of the middle value. Lower readings count as this much.
_FALLEN_BACK = 0.5  # as a share of the reading that raised the alarm, for two days
_RISEN_AGAIN = 3.0  # times that reading
_QUIET_DAYS = 21  # after an alarm, in which only a further rise raises another
# Chlorophyll rises with any alga, and a day's extremes with any bubble. Beside a sensor that is
# neither, they count only with a steep rise.
_LESS_TELLING = re.compile(r"chlorophyll|(^|_)(max|min)(imum)?(_|$)")


@dataclass(frozen=True)
class Jump:
    reading: Result
    before: float
    times: float
    since: str  # what it is compared with, as words


def jump_in(sensor: Series, last_sample: int | None, sample_name: str = "sample") -> Jump | None:
    """Return the rise that the sensor's latest day shows, if that is severalfold and high."""
    day, value = int(sensor.sampled[-1]), float(sensor.value[-1])
    age, earlier = day - sensor.sampled[:-1], sensor.value[:-1]
    usual = earlier[(age <= _HISTORY_DAYS) & (earlier > 0)]
    if len(usual) < _FEWEST_DAYS:
        return None
    middle, high = np.quantile(usual, [0.5, HIGH_QUANTILE])
    baselines = []
    if last_sample is not None and 0 < (gap := day - last_sample) <= STALE_AFTER_DAYS:
        then = earlier[(age >= gap) & (age <= gap + _NEAR_DAYS)][-1:]
        baselines.append((then, f"at your last {sample_name}"))
    baselines.append((earlier[age <= _WEEK], "in the past week"))
    for readings, since in baselines:
        if len(readings):
            before = float(np.median(readings))
            times = value / max(before, _NOISE * middle)
            if (times >= SEVERALFOLD and value >= high) or (times >= _STEEP and value >= middle):
                return Jump(Result(day, value), before, times, since)
    return None


def follow_sensors(
    earlier: Sequence[Alarm],
    sensors: Sequence[Series],
    counts: Results | None,
    count_levels: Sequence[AlertLevel],
    when: Moment,
) -> Iterator[AlarmChange]:
    """Raise, follow or end the site's alarms on jumps. `earlier` is oldest first."""
    by_name = {sensor.variable.name: sensor for sensor in sensors}
    alarms = {alarm.id: alarm for alarm in earlier}
    for alarm in earlier:
        if not alarm.ended:
            sensor = by_name.get(alarm.variable.name)
            for change in _follow(alarm, sensor, counts, count_levels, when):
                alarms[alarm.id] = change.alarm
                yield change

    name = "count" if counts and "/mL" in counts.variable.unit else "sample"
    fresh = [sensor for sensor in sensors if when.on - sensor.sampled[-1] <= _FRESH_DAYS]
    telling = [sensor for sensor in fresh if not _LESS_TELLING.search(sensor.variable.name)]
    for sensor in dict.fromkeys([*telling, *fresh]):
        jump = jump_in(sensor, counts.last_day if counts else None, name)
        if not jump or (telling and sensor not in telling and jump.times < _STEEP):
            continue
        if not any(_covers(alarm, sensor, when) for alarm in alarms.values()):
            # A site has one such alarm at a time, which a further rise renews.
            key = next((alarm.id for alarm in alarms.values() if not alarm.ended), 0)
            raised = replace(_alarm_on(sensor, jump, when), id=key)
            yield AlarmChange(Happened.RAISED, raised, f"{raised.headline}. {ACTION}")
            return


def _covers(alarm: Alarm, sensor: Series, when: Moment) -> bool:
    """Return whether an earlier alarm has already told of the height that the sensor is at."""
    is_in_force = not (alarm.ended or alarm.is_old) or is_still_shelved(alarm, when)
    if not (is_in_force or when.on - alarm.sampled <= _QUIET_DAYS):
        return False
    then = sensor.value[sensor.sampled <= alarm.sampled][-1:]
    told = alarm.level.threshold if alarm.variable == sensor.variable else then.max(initial=0)
    return bool(sensor.value[-1] < _RISEN_AGAIN * told)


def _alarm_on(sensor: Series, jump: Jump, when: Moment) -> Alarm:
    variable, reading = sensor.variable, jump.reading
    text = reading.text(variable.unit)
    before = words.result(jump.before, "", variable.unit, digits=2)
    day = words.day_name(reading.sampled)
    times = words.number(jump.times if jump.times < 4 else round(jump.times))
    return Alarm(
        level=AlertLevel("Sensor jump", reading.value, variable.unit, variable.name, ACTION),
        variable=variable,
        cause=Cause.JUMP,
        headline=f"{variable.label} is {times} times what it was {jump.since}",
        evidence=f"{variable.label}: {text} on {day}, up from {before}.",
        result=text,
        sampled=reading.sampled,
        raised_at=when.at,
    )


def _follow(
    alarm: Alarm,
    sensor: Series | None,
    counts: Results | None,
    count_levels: Sequence[AlertLevel],
    when: Moment,
) -> Iterator[AlarmChange]:
    """End an open alarm once the sensor has fallen back, or a later sample has been judged."""
    if counts and count_levels and counts.last_day >= alarm.sampled:
        lowest, latest = count_levels[0], counts.latest
        shown = latest.text(lowest.unit, [level.threshold for level in count_levels])
        said = f"{counts.variable.label}: {shown}, sampled {words.day_name(latest.sampled)}"
        judgement = counts.judged(lowest.threshold)[counts.last_day]
        if judgement is Judgement.REACHED:
            yield from ended(alarm, EndedBy.ANOTHER_ALARM, f"A sample bears it out. {said}.", when)
            return
        if judgement is Judgement.BELOW and counts.last_day > alarm.sampled:
            why = f"A later sample is below every level. {said}."
            yield from ended(alarm, EndedBy.LATER_RESULT, why, when)
            return
    if sensor is None:
        yield from unsupported(alarm, "Its readings have been excluded or withdrawn.", when)
        return
    last_day, last_two = int(sensor.sampled[-1]), sensor.value[-2:]
    is_low = (last_two > 0) & (last_two < _FALLEN_BACK * alarm.level.threshold)
    if last_day >= alarm.sampled and is_low.all():
        shown = words.result(float(last_two[-1]), "", sensor.variable.unit)
        why = f"The sensor has fallen back to {shown}, on {words.day_name(last_day)}."
        yield from ended(alarm, EndedBy.FALLING_BACK, why, when)
    elif alarm.sampled not in sensor.sampled:
        yield from unsupported(alarm, "Its readings have been excluded or withdrawn.", when)
    else:
        is_old = when.on - alarm.sampled > STALE_AFTER_DAYS
        yield from updated(alarm, replace(alarm, is_old=is_old, unsupported=""))
