"""An alarm: what raised it, who has answered it, and how it ended."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from enum import StrEnum

from models.alerts.levels import AlertLevel
from models.alerts.results import Result
from models.alerts.starter_actions import starter_action
from models.measures.finished_water import is_finished
from models.record import Variable
from models.variable_kinds import is_toxin


class Cause(StrEnum):
    """What raised an alarm, strongest first."""

    MEASURED = "measured"
    JUMP = "jump"  # a pigment sensor has risen severalfold
    UNCONFIRMED = "unconfirmed"  # measured, but not yet in enough samples in a row
    FORECAST = "forecast"
    NO_LEVEL = "no_level"  # a toxin or an early sign was found, and has no level to be judged by


class EndedBy(StrEnum):
    LATER_RESULT = "later result"
    CORRECTION = "correction"
    FALLING_BACK = "falling back"  # of a chance or a sensor
    PERSON = "person"
    ANOTHER_ALARM = "another alarm"  # which carries it on


@dataclass(frozen=True)
class Signed:
    """A person's answer to an alarm."""

    at: datetime
    author: str
    note: str = ""


@dataclass(frozen=True)
class Ending:
    at: datetime
    by: EndedBy
    why: str  # a sentence, which names no person


@dataclass(frozen=True)
class Alarm:
    """One level at one site, from when it is likely or reached until it has ended.

    A briefing that version 0.2.0 issued holds only the fields up to `sampled`.
    """

    level: AlertLevel
    variable: Variable
    cause: Cause
    headline: str
    evidence: str  # the result or the chance, as a sentence
    is_old: bool = False
    result: str = ""  # the latest one at the level, as text
    sampled: int = 0
    id: int = 0
    results: tuple[Result, ...] = ()  # those that it has told of, oldest first
    raised_at: datetime | None = None  # or when it last grew, and so needed a new answer
    is_quiet: bool = False  # raised by old history, so nobody was sent a notice
    unsupported: str = ""  # why the data no longer bear it out, though nothing has ended it
    acknowledged: Signed | None = None
    done: Signed | None = None
    ended: Ending | None = None
    is_shelved: bool = False  # a person ended it while its cause stood, and that still stands
    told_at: datetime | None = None  # when its first notice or its last reminder was written
    reminders: int = 0  # the second goes to the second list
    is_overdue_told: bool = False

    @property
    def is_due(self) -> bool:
        return self.cause in (Cause.MEASURED, Cause.JUMP)

    @property
    def is_forecast(self) -> bool:
        return self.cause is Cause.FORECAST

    @property
    def is_at_level(self) -> bool:
        return self.cause in (Cause.MEASURED, Cause.UNCONFIRMED)

    @property
    def is_measured_toxin(self) -> bool:
        return self.is_at_level and is_toxin(self.variable)

    @property
    def action(self) -> str:
        """What to do: the level's own action, or else one marked as a suggestion."""
        return self.level.action or f"Suggested: {starter_action(self.level, self.variable)}"

    @property
    def is_in_finished_water(self) -> bool:
        return is_finished(self.variable)

    @property
    def is_urgent(self) -> bool:
        """Whether it needs an answer within hours, and not by tomorrow."""
        return self.is_due or (is_toxin(self.variable) and not self.is_forecast)

    @property
    def is_listed(self) -> bool:
        """Whether screens show it. One that has ended stays until someone acknowledges it."""
        if not self.ended:
            return True
        return not (self.acknowledged or self.is_quiet or self.ended.by is EndedBy.ANOTHER_ALARM)

    @property
    def deadline(self) -> datetime | None:
        """When its action must be done."""
        if not (self.is_due and self.level.deadline_hours and self.raised_at) or self.is_quiet:
            return None
        return self.raised_at + timedelta(hours=self.level.deadline_hours)

    @property
    def version(self) -> str:
        """Changes when it needs a new answer, or has a new result for that answer to cover."""
        return f"{self.raised_at} {self.sampled if self.is_measured_toxin else ''}".strip()

    def is_overdue(self, at: datetime) -> bool:
        return bool(self.deadline and at > self.deadline and not (self.done or self.ended))

    def renewed(self, at: datetime) -> Alarm:
        """Return it as newly raised. Earlier answers were to something less, and do not count."""
        return replace(
            self,
            raised_at=at,
            is_quiet=False,
            acknowledged=None,
            done=None,
            told_at=None,
            reminders=0,
            is_overdue_told=False,
        )


class Happened(StrEnum):
    RAISED = "raised"
    NEW_RESULT = "new result"
    UPDATED = "updated"  # its wording or its state, which is no news
    UNSUPPORTED = "unsupported"  # its result, level or forecast has gone
    ENDED = "ended"
    REMINDER = "reminder"
    ESCALATED = "escalated"
    OVERDUE = "overdue"


@dataclass(frozen=True)
class AlarmChange:
    """One thing that happened to an alarm, for the log and for notices."""

    happened: Happened
    alarm: Alarm  # as it is afterwards
    text: str = ""


def most_pressing_first(alarms: Iterable[Alarm]) -> tuple[Alarm, ...]:
    def urgency(alarm: Alarm) -> tuple[float, ...]:
        strength, is_unjudged = list(Cause).index(alarm.cause), alarm.cause is Cause.NO_LEVEL
        is_less = not alarm.is_measured_toxin
        is_raw = not alarm.is_in_finished_water
        return alarm.is_old, is_raw, is_unjudged, is_less, strength, -alarm.level.threshold

    return tuple(sorted(alarms, key=urgency))


def headline_for(alarms: Sequence[Alarm]) -> str:
    """Name each variable's highest level. Old alarms are named only where there is no newer."""
    ordered = most_pressing_first(alarms)
    is_old = ordered[0].is_old
    highest: dict[str, float] = {}
    parts = []
    for alarm in ordered:
        level = alarm.level
        if alarm.is_old == is_old and level.threshold > highest.get(level.variable, -1):
            highest[level.variable] = level.threshold
            parts.append(alarm.headline)
    return "; ".join(parts) + (", on old data" if is_old else "")
