"""Alarms on results: a lab's, or a sensor's daily values."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from models import words
from models.alerts.alarms import Alarm, AlarmChange, Cause, EndedBy, Happened
from models.alerts.levels import AlertLevel, Judgement
from models.alerts.results import SLOW_LAB_DAYS, Result, Results, highest
from models.alerts.transitions import Moment, ended, is_still_shelved, unsupported, updated
from models.gates import is_at_gate
from models.record import STALE_AFTER_DAYS
from models.variable_kinds import is_toxin

# A sensor has clearly fallen back after two days below this share of its level.
_FALLEN_BACK = 0.8
_SET_A_LEVEL = "Decide what this calls for, and give it an alert level in Setup."


def follow_results(
    level: AlertLevel,
    alarm: Alarm | None,
    results: Results | None,
    earlier: Sequence[Alarm],
    thresholds: Sequence[float],
    when: Moment,
    cause: Cause = Cause.MEASURED,
) -> Iterator[AlarmChange]:
    """Raise, follow or end the alarm on one level.

    `alarm` is the one that is open or shelved on it, and `earlier` says which results have been
    told. `thresholds` are those that no number may be rounded across.
    """
    if results is None:
        if alarm and not alarm.is_forecast:
            yield from unsupported(alarm, _gone(alarm), when)
        return
    judged = _judged(results, level.threshold)
    last_below = max((day for day in judged if judged[day] is Judgement.BELOW), default=-(2**31))
    reached = [each for each in results.all() if each.against(level.threshold) is Judgement.REACHED]
    standing = [result for result in reached if result.sampled > last_below]
    new = _not_yet_told(reached, results, earlier, when.on)

    def resting_on(support: Sequence[Result]) -> Alarm:
        return _alarm_on(level, results, support, thresholds, cause, when)

    if alarm and alarm.is_shelved and not alarm.is_forecast:
        holds = is_still_shelved(alarm, when) if results.is_sensor else not new
        if standing and holds:
            yield from updated(alarm, replace(alarm, is_old=resting_on(standing).is_old))
            return
        yield from updated(alarm, replace(alarm, is_shelved=False))
        alarm = None
    if alarm and alarm.is_forecast and (alarm.ended or not standing):
        if standing:
            yield from updated(alarm, replace(alarm, is_shelved=False))
        alarm = None

    if alarm is None:
        if standing or new:
            raised = _with_results(resting_on(standing or new), [*standing, *new], when)
            if when.on - raised.sampled > SLOW_LAB_DAYS:
                raised = replace(raised, is_quiet=True)
            yield from _announced(raised, new, results, thresholds, Happened.RAISED)
            if not standing:
                why = _why_below(results, last_below, level, thresholds)
                yield from ended(raised, _ended_by(results), why, when)
        return

    kept = [result for result in alarm.results if result.is_among(reached)]
    if standing:
        now = _carried_on(alarm, resting_on(standing), when, has_news=bool(new))
        now = _with_results(now, [*kept, *standing, *new], when)
        if now.raised_at is not alarm.raised_at:
            yield from _announced(now, new, results, thresholds, Happened.RAISED)
        elif new and not results.is_sensor:
            yield from _announced(now, new, results, thresholds, Happened.NEW_RESULT)
        else:
            yield from updated(alarm, now)
        return
    if new:
        alarm = _with_results(replace(alarm, is_quiet=False), [*alarm.results, *new], when)
        if not results.is_sensor:
            yield from _announced(alarm, new, results, thresholds, Happened.NEW_RESULT)
    yield from _no_longer_standing(level, alarm, results, last_below, thresholds, when)


def follow_unjudged(
    alarm: Alarm | None,
    results: Results | None,
    passed: float | None,
    earlier: Sequence[Alarm],
    when: Moment,
) -> Iterator[AlarmChange]:
    """Follow a variable that has no level: a toxin that is found, or an early sign at a new high.

    `passed` is the height of the year before, where an early sign's latest result is above it. Such
    a finding stands in for a level, until someone sets one.
    """
    heights = [alarm.level.threshold] if alarm else []
    recent = [
        result
        for result in (results.all() if results else [])
        if result.is_detected and when.on - result.sampled <= SLOW_LAB_DAYS
    ]
    if results and is_toxin(results.variable):
        heights += [result.value for result in recent]
    elif results and passed is not None and results.latest in recent and not alarm:
        heights.append((passed + results.latest.value) / 2)
    variable = results.variable if results else alarm.variable if alarm else None
    if variable and heights:
        level = AlertLevel("No level", min(heights), variable.unit, variable.name, _SET_A_LEVEL)
        yield from follow_results(level, alarm, results, earlier, (), when, Cause.NO_LEVEL)


def _judged(results: Results, threshold: float) -> dict[int, Judgement]:
    """Judge each day. A sensor hovers, and reads nothing when dead, so it must be clearly below."""
    judged = results.judged(threshold)
    if not results.is_sensor:
        return judged
    low = results.judged(_FALLEN_BACK * threshold)
    is_low = {day: low[day] is Judgement.BELOW and results.by_day[day][0].value > 0 for day in low}
    fallen = {day for before, day in pairwise(is_low) if is_low[before] and is_low[day]}
    return {
        day: Judgement.BELOW if day in fallen else max(judgement, Judgement.INCONCLUSIVE)
        for day, judgement in judged.items()
    }


def _not_yet_told(
    reached: Sequence[Result], results: Results, earlier: Sequence[Alarm], on: int
) -> list[Result]:
    own = (alarm for alarm in earlier if alarm.variable.name == results.variable.name)
    told = [result for alarm in own for result in alarm.results]
    recent = [result for result in dict.fromkeys(reached) if on - result.sampled <= SLOW_LAB_DAYS]
    if results.is_sensor:  # whose value for a day moves with each reading
        last_told = max((result.sampled for result in told), default=-(2**31))
        return [result for result in recent if result.sampled > last_told]
    return [result for result in recent if not result.is_among(told)]


def _alarm_on(
    level: AlertLevel,
    results: Results,
    support: Sequence[Result],
    thresholds: Sequence[float],
    cause: Cause,
    when: Moment,
) -> Alarm:
    """Return a new alarm that rests on some results at the level."""
    variable, days = results.variable, {result.sampled for result in support}
    latest = highest(result for result in support if result.sampled == max(days))
    text = latest.text(variable.unit, thresholds)
    headline = f"{variable.label} measured at or above “{level.name}”"
    evidence = f"{variable.label}: {text}, {_on_day(results, latest.sampled)}"
    if cause is Cause.NO_LEVEL:
        finding = "was found" if is_toxin(variable) else "is at a new high"
        headline = f"{variable.label} {finding}, and has no alert level"
    elif len(days) < level.samples_in_a_row:
        cause, needed = Cause.UNCONFIRMED, level.samples_in_a_row
        headline += f" in {len(days)} of {needed} samples"
        evidence += f". That is {len(days)} of the {needed} samples in a row that it needs"
    last_heard = results.last_day if results.is_sensor else latest.sampled
    return Alarm(
        level=level,
        variable=variable,
        cause=cause,
        headline=headline,
        evidence=f"{evidence}.",
        is_old=when.on - last_heard > STALE_AFTER_DAYS,
        result=text,
        sampled=latest.sampled,
        raised_at=when.at,
    )


def _carried_on(alarm: Alarm, now: Alarm, when: Moment, has_news: bool) -> Alarm:
    """Bring an open alarm up to date. It needs a new answer if it has grown, or has come back."""
    causes = list(Cause)
    has_grown = causes.index(now.cause) < causes.index(alarm.cause)
    is_back = has_news and (alarm.is_old or alarm.is_quiet or bool(alarm.unsupported))
    carried = replace(
        alarm,
        level=now.level,
        variable=now.variable,
        cause=now.cause,
        headline=now.headline,
        evidence=now.evidence,
        is_old=now.is_old,
        result=now.result,
        sampled=now.sampled,
        unsupported="",
    )
    return carried.renewed(when.at) if has_grown or is_back else carried


def _with_results(alarm: Alarm, results: Sequence[Result], when: Moment) -> Alarm:
    """Keep the results that could still be taken for news, and those of the alarm's own day."""
    kept = [
        replace(result, sample=())
        for result in dict.fromkeys(results)
        if when.on - result.sampled <= SLOW_LAB_DAYS or result.sampled == alarm.sampled
    ]
    return replace(alarm, results=tuple(sorted(kept, key=lambda each: (each.sampled, each.value))))


def _announced(
    alarm: Alarm,
    new: Sequence[Result],
    results: Results,
    thresholds: Sequence[float],
    happened: Happened,
) -> Iterator[AlarmChange]:
    """Tell each new lab result by name, and anything else by the alarm's evidence."""
    if results.is_sensor or not new:
        yield AlarmChange(happened, alarm, f"{alarm.headline}. {alarm.evidence}")
        return
    verdict = f"is at or above “{alarm.level.name}”"
    if alarm.cause is Cause.NO_LEVEL:
        verdict = "has no alert level to be judged by"
    for place, result in enumerate(new):
        text = result.text(alarm.variable.unit, thresholds)
        said = (
            f"{alarm.variable.label} {text}, sampled {words.day_name(result.sampled)}, {verdict}."
        )
        yield AlarmChange(Happened.NEW_RESULT if place else happened, alarm, said)


def _no_longer_standing(
    level: AlertLevel,
    alarm: Alarm,
    results: Results,
    last_below: int,
    thresholds: Sequence[float],
    when: Moment,
) -> Iterator[AlarmChange]:
    """End an open alarm if a result says so. Otherwise it holds."""
    of_its_day = results.by_day.get(alarm.sampled, ())
    now = highest(of_its_day).text(alarm.variable.unit, thresholds) if of_its_day else ""
    that_result = f"The result of {words.day_name(alarm.sampled)}"
    if level.threshold > alarm.level.threshold:
        was, raised = (words.number(each.threshold, 6) for each in (alarm.level, level))
        why = f"The level has been raised from {was} to {raised} {level.unit}".strip()
        yield from unsupported(alarm, f"{why}.", when)
    elif last_below > alarm.sampled or (results.is_sensor and last_below == alarm.sampled):
        why = _why_below(results, last_below, level, thresholds)
        yield from ended(alarm, _ended_by(results), why, when)
    elif last_below == alarm.sampled:
        why = f"{that_result} has been corrected from {alarm.result} to {now}."
        if is_at_gate(alarm.variable.name):
            why = f"{that_result} is {now} at the gate now in use, where it was {alarm.result}."
        yield from ended(alarm, EndedBy.CORRECTION, why, when)
    elif not of_its_day:
        yield from unsupported(alarm, _gone(alarm), when)
    elif not results.is_sensor:
        yield from unsupported(alarm, f"{that_result} is now {now}, which settles nothing.", when)
    else:
        is_old = when.on - results.last_day > STALE_AFTER_DAYS
        yield from updated(alarm, replace(alarm, is_old=is_old))


def _why_below(results: Results, day: int, level: AlertLevel, thresholds: Sequence[float]) -> str:
    text = highest(results.by_day[day]).text(level.unit, thresholds)
    if results.is_sensor:
        return f"The sensor has fallen back to {text}, {_on_day(results, day)}."
    return f"A later result is lower: {text}, {_on_day(results, day)}."


def _ended_by(results: Results) -> EndedBy:
    return EndedBy.FALLING_BACK if results.is_sensor else EndedBy.LATER_RESULT


def _on_day(results: Results, day: int) -> str:
    return f"{'on' if results.is_sensor else 'sampled'} {words.day_name(day)}"


def _gone(alarm: Alarm) -> str:
    return f"The result of {words.day_name(alarm.sampled)} has been excluded or withdrawn."
