"""Bloom onsets counted as events: caught or missed, with how much warning, at what cost."""

from dataclasses import dataclass

import numpy as np

from models.alerts.levels import Judgement, judge
from models.arrays import Flags, Ints
from models.days import years_of
from models.record import Series

# A sample at or above the level starts a new bloom after this many days without one.
QUIET_DAYS = 28


@dataclass(frozen=True)
class Onset:
    day: int
    watched: bool  # a forecast was made within the horizon before it
    days_of_warning: int  # 0 when it was missed


@dataclass(frozen=True)
class Events:
    onsets: tuple[Onset, ...]
    false_alarms: tuple[int, ...]  # the first day of each
    seasons: int

    @property
    def caught(self) -> int:
        return sum(onset.days_of_warning > 0 for onset in self.onsets)

    @property
    def missed(self) -> int:
        return sum(onset.watched for onset in self.onsets) - self.caught

    @property
    def unwatched(self) -> int:
        return sum(not onset.watched for onset in self.onsets)

    @property
    def days_of_warning(self) -> float | None:
        warned = [onset.days_of_warning for onset in self.onsets if onset.days_of_warning]
        return float(np.median(warned)) if warned else None


def days_at_level(target: Series, threshold: float) -> Ints:
    return target.sampled[judge(*target.results, threshold) == Judgement.REACHED]


def is_followed_by(high: Ints, days: Ints, horizon: int) -> Flags:
    """Return whether one of the `high` days is among the `horizon` days after each of `days`."""
    return high.searchsorted(days + horizon, "right") > high.searchsorted(days, "right")


def events_of(high: Ints, horizon: int, days: Ints, warned: Flags) -> Events:
    """Count the onsets at a level, and the false alarms.

    `high` are the days sampled at a level. `days` are forecast days, some of which `warned`. A
    false alarm is an unbroken run of warnings that began outside a bloom and was never borne out.
    """
    reached = is_followed_by(high, days, horizon)
    starts = high[np.diff(high, prepend=-np.inf) > QUIET_DAYS]
    onsets = []
    for start in starts[(starts > days[0]) & (starts <= days[-1] + horizon)].tolist():
        before = (days < start) & (days >= start - horizon)
        lead = start - days[before & warned].min(initial=start)
        onsets.append(Onset(start, bool(before.any()), int(lead)))

    continues = np.append(False, warned[:-1] & (np.diff(days) <= QUIET_DAYS))
    run = np.cumsum(~continues)
    borne_out = set(run[warned & reached].tolist())
    false_alarms = [
        int(days[first])
        for first in np.flatnonzero(warned & ~continues)
        if run[first] not in borne_out
        and not ((high <= days[first]) & (high >= days[first] - QUIET_DAYS)).any()
    ]
    return Events(tuple(onsets), tuple(false_alarms), len(np.unique(years_of(days))))
