"""Alarms on levels that a forecast makes likely."""

from collections.abc import Iterator
from dataclasses import replace

from models import words
from models.alerts.alarms import Alarm, AlarmChange, Cause, EndedBy, Happened
from models.alerts.levels import AlertLevel
from models.alerts.transitions import Moment, ended, is_still_shelved, unsupported, updated
from models.forecast.outlook import Outlook
from models.forecast.target import HORIZONS
from models.record import Variable

# A chance has clearly fallen back below this share of the chance that raises its alarm.
_FALLEN_BACK = 0.5


def follow_forecast(
    level: AlertLevel,
    alarm: Alarm | None,
    forecast: tuple[Variable, Outlook | None] | None,
    when: Moment,
) -> Iterator[AlarmChange]:
    """Raise, follow or end the alarm on one level. `forecast` is None where there is none."""
    if forecast is None:
        if alarm:
            yield from unsupported(alarm, f"{alarm.variable.label} is no longer forecast.", when)
        return
    target, outlook = forecast
    if outlook is None:
        if alarm:
            yield from updated(alarm, replace(alarm, is_old=True))
        return

    chance = outlook.chance(level.threshold)
    said = f"{words.chance(chance, level.trigger_chance)} chance"
    headline = f"{target.label}: {said} of “{level.name}” within {max(HORIZONS)} days"
    evidence = f"Not measured yet. {target.label}: {said} within {max(HORIZONS)} days."
    if alarm and alarm.ended and not is_still_shelved(alarm, when):
        yield from updated(alarm, replace(alarm, is_shelved=False))
        alarm = None
    if alarm is None:
        if level.is_likely(chance):
            raised = Alarm(level, target, Cause.FORECAST, headline, evidence, raised_at=when.at)
            yield AlarmChange(Happened.RAISED, raised, f"{headline}.")
        return

    was = alarm.level
    is_moved = (level.threshold, level.trigger_chance) != (was.threshold, was.trigger_chance)
    has_fallen = chance < _FALLEN_BACK * level.trigger_chance
    if is_moved and not level.is_likely(chance) and not alarm.unsupported:
        yield from unsupported(alarm, "The level has been changed, and is not likely now.", when)
    elif has_fallen and (outlook.is_rough or not outlook.has_model):
        # It has fallen because the samples have stopped, which is no good news.
        yield from updated(alarm, replace(alarm, is_old=True))
    elif has_fallen:
        why = f"The chance has fallen to {words.chance(chance, level.trigger_chance)}."
        yield from ended(alarm, EndedBy.FALLING_BACK, why, when)
    elif not alarm.ended:
        now = replace(alarm, level=level, headline=headline, evidence=evidence)
        yield from updated(alarm, replace(now, is_old=False, unsupported=""))
