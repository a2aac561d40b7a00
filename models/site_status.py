"""Where a site stands on one day, as Today shows it and as an issued forecast keeps it."""

from dataclasses import dataclass
from enum import StrEnum

from models.alert_levels import AlertLevel
from models.explain import words
from models.forecast.summary import Summary
from models.json_keys import json_keys
from models.record import Variable


class Status(StrEnum):
    """Worst first. Only CLEAR is good news."""

    TOXIN = "toxin"  # a measured toxin is at or above a level
    ALERT = "alert"  # another measurement is, or the forecast warns of one
    UNKNOWN = "unknown"  # no forecast, or its data are overdue
    TREATED = "treated"  # counts cannot be trusted after an algaecide
    NO_LEVELS = "no_levels"
    CLEAR = "clear"


@json_keys("variable sampled value qualifier reached")
@dataclass(frozen=True)
class Measured:
    variable: Variable
    sampled: int
    value: float
    qualifier: str  # "<" or ">" where `value` is a limit of the method
    reached: AlertLevel | None

    @property
    def result(self) -> str:
        return words.result(self.value, self.qualifier, self.variable.unit)


@json_keys(
    "site simulated on status headline level severity cautions silent_groups measured "
    "history levels summary pushes reasons change"
)
@dataclass(frozen=True)
class SiteStatus:
    site: str
    simulated: bool
    on: int  # the calendar day, which can be later than the forecast's
    status: Status
    headline: str
    level: AlertLevel | None  # the one whose action applies
    severity: float  # orders sites of the same status
    cautions: tuple[str, ...]
    silent_groups: tuple[str, ...]
    measured: tuple[Measured, ...]  # the target first, then toxins and whatever has levels
    history: tuple[tuple[int, float], ...]  # of the first measured variable
    levels: tuple[AlertLevel, ...]
    summary: Summary | None = None
    drivers: dict[str, float] | None = None  # the 7-day drivers
    reasons: tuple[str, ...] = ()
    change: str = ""

    @property
    def rank(self) -> tuple[int, float]:
        return list(Status).index(self.status), -self.severity
