"""The steps that every kind of alarm shares."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from models.alerts.alarms import Alarm, AlarmChange, EndedBy, Ending, Happened
from models.record import STALE_AFTER_DAYS

# A forecast or a sensor can stay high for a season, so a person silences it only for a while.
SHELVED_DAYS = 7


class Moment(NamedTuple):
    on: int  # the local day
    at: datetime


def updated(before: Alarm, after: Alarm) -> Iterator[AlarmChange]:
    if after != before:
        yield AlarmChange(Happened.UPDATED, after)


def ended(alarm: Alarm, by: EndedBy, why: str, when: Moment) -> Iterator[AlarmChange]:
    """End an alarm. One that a person has already ended is free to be raised again."""
    if alarm.ended:
        yield from updated(alarm, replace(alarm, is_shelved=False))
    else:
        over = replace(alarm, ended=Ending(when.at, by, why), unsupported="")
        yield AlarmChange(Happened.ENDED, over, f"{alarm.headline}. {why}")


def unsupported(alarm: Alarm, why: str, when: Moment) -> Iterator[AlarmChange]:
    """Report, once, that the data no longer bear an alarm out."""
    if alarm.ended:
        yield from updated(alarm, replace(alarm, is_shelved=False))
    elif alarm.unsupported:
        is_old = bool(alarm.sampled) and when.on - alarm.sampled > STALE_AFTER_DAYS
        yield from updated(alarm, replace(alarm, is_old=is_old))
    else:
        held = replace(alarm, unsupported=why)
        yield AlarmChange(Happened.UNSUPPORTED, held, f"{alarm.headline}. {why}")


def is_still_shelved(alarm: Alarm, when: Moment) -> bool:
    return bool(alarm.ended and (when.at - alarm.ended.at).days < SHELVED_DAYS)
