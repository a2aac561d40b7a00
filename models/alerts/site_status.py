"""Where a site stands on one day, as Today shows it and as an issued forecast keeps it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from models.alerts.across_plant import AcrossPlant
from models.alerts.alarms import Alarm, Cause, headline_for
from models.alerts.levels import AlertLevel
from models.alerts.measured import Measured
from models.alerts.this_week import ThisWeek
from models.forecast.summary import Caveat, Summary
from models.gates import GateWater
from models.json_keys import json_keys
from models.record import Variable


class Status(StrEnum):
    """Worst first. Only CLEAR is good news."""

    TOXIN = "toxin"  # a measured toxin is at or above a level
    ALERT = "alert"  # another measurement is, or the forecast warns of one
    UNKNOWN = "unknown"  # a status check has failed
    TREATED = "treated"  # counts cannot be trusted after an algaecide
    NO_LEVELS = "no_levels"
    CLEAR = "clear"

    @property
    def is_warning(self) -> bool:
        return self in (Status.TOXIN, Status.ALERT)

    @property
    def code(self) -> int:
        """From 1 for clear to 6 for a toxin. No status is 0, which an empty cell can be read as."""
        return len(Status) - list(Status).index(self)


@json_keys(drivers="pushes", only_level="level")
@dataclass(frozen=True)
class SiteStatus:
    site: str
    simulated: bool
    on: int  # the calendar day, which can be later than the forecast's
    status: Status
    headline: str
    severity: float = 0.0  # orders sites of the same status
    cautions: tuple[str, ...] = ()
    silent_groups: tuple[str, ...] = ()
    # The target first, then toxins, early signs and whatever has levels.
    measured: tuple[Measured, ...] = ()
    history: tuple[tuple[int, float], ...] = ()  # days and results of the first measured variable
    history_qualifiers: tuple[str, ...] = ()
    levels: tuple[AlertLevel, ...] = ()
    active: tuple[Alarm, ...] = ()  # the open alarms, the most pressing first
    # Housekeeping for the daily digest, as phrases that stay the same while it lasts.
    concerns: tuple[str, ...] = ()
    summary: Summary | None = None
    drivers: dict[str, float] | None = None  # only in a briefing from 0.2.0 or earlier
    move: str = ""  # likewise
    reasons: tuple[str, ...] = ()
    change: str = ""
    waiting_model: int = 0  # the number of one that waits for review
    # A briefing that version 0.1.0 issued has this one level in place of `active`.
    only_level: AlertLevel | None = None
    target: Variable | None = None  # of the main forecast
    # Each of the other forecasts, as the status that its variable alone would give.
    others: tuple[SiteStatus, ...] = ()
    lake: str | None = None
    is_intake: bool = False
    # In a lake, whose sites are drawn together: the days, results and qualifiers of the other
    # variables in `measured`, by name.
    other_histories: dict[str, tuple[tuple[int, float, str], ...]] = field(default_factory=dict)
    # By level name: the past rises to it that the 7-day forecast warned of, and all of them.
    past_rises: dict[str, tuple[int, int]] = field(default_factory=dict)
    ended: tuple[Alarm, ...] = ()  # alarms that have ended, and that nobody has acknowledged
    gates: tuple[GateWater, ...] = ()
    across_plant: tuple[AcrossPlant, ...] = ()  # the last results of finished water
    this_week: ThisWeek = field(default_factory=ThisWeek)

    @property
    def unanswered(self) -> list[Alarm]:
        return [alarm for alarm in (*self.active, *self.ended) if not alarm.acknowledged]

    @property
    def not_in_alarms(self) -> list[Measured]:
        """The latest results, without those that an open alarm already says all of."""
        told = {(a.variable.name, a.sampled) for a in self.active if a.result and not a.is_forecast}
        return [
            latest
            for latest in self.measured
            if (latest.variable.name, latest.sampled) not in told
            or latest.new_high
            or latest.among > 1
        ]

    @property
    def passed_levels(self) -> list[AlertLevel]:
        """The levels that recent results have reached, whose chances are no news."""
        return [a.level for a in self.active if a.is_at_level and not (a.is_old or a.unsupported)]

    @property
    def forecasts(self) -> tuple[SiteStatus, ...]:
        return (self, *self.others)

    @property
    def summaries(self) -> list[Summary]:
        """The main forecast's first."""
        return [each.summary for each in self.forecasts if each.summary]

    @property
    def caveats(self) -> dict[Caveat, list[str]]:
        """Each caveat once, with the labels of the forecasts that it is about."""
        found: dict[Caveat, list[str]] = {}
        for summary in self.summaries:
            for caveat in summary.caveats():
                found.setdefault(caveat, []).append(summary.label)
        return found

    @property
    def by_variable(self) -> dict[Variable, SiteStatus]:
        """For each measured variable that has a history: a status whose first variable it is."""
        found = {each.measured[0].variable: each for each in self.forecasts if each.history}
        for latest in self.measured:
            if latest.variable not in found and (
                past := self.other_histories.get(latest.variable.name)
            ):
                found[latest.variable] = replace(
                    self,
                    measured=(latest,),
                    history=tuple((day, value) for day, value, _ in past),
                    history_qualifiers=tuple(qualifier for _, _, qualifier in past),
                    summary=None,
                )
        return found

    def of_target(self, name: str) -> SiteStatus | None:
        own = (each for each in self.forecasts if each.summary and each.summary.target == name)
        return next(own, None)

    @property
    def rank(self) -> tuple[int, float]:
        """Orders sites, worst first. Finished water leads, and old or ended alarms come last."""
        place = list(Status).index
        is_old = bool(self.active) and self.active[0].is_old
        rank = place(Status.UNKNOWN if is_old else self.status)
        if self.active and self.active[0].is_in_finished_water and not is_old:
            rank -= len(Status)
        return min(rank, place(Status.UNKNOWN)) if self.ended else rank, -self.severity


def status_for(alarms: Sequence[Alarm]) -> Status:
    """Return the status that some alarms give. They are in order, the most pressing first."""
    current = [alarm for alarm in alarms if alarm.is_old == alarms[0].is_old]
    if any(alarm.is_measured_toxin for alarm in current):
        return Status.TOXIN
    is_judged = any(alarm.cause is not Cause.NO_LEVEL for alarm in current)
    return Status.ALERT if is_judged else Status.UNKNOWN


def status_headline(alarms: Sequence[Alarm]) -> str:
    """Word the status. A chance never shares it with a measurement, which looks different."""
    return headline_for([alarm for alarm in alarms if alarm.is_forecast == alarms[0].is_forecast])
