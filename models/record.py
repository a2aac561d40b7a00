"""What has been measured at a site, and when each value became known."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from models.arrays import Floats, Ints

# A value older than this says too little about today to forecast from.
STALE_AFTER_DAYS = 21


@dataclass(frozen=True)
class Variable:
    name: str
    label: str
    unit: str
    group: str

    @property
    def title(self) -> str:
        return f"{self.label}, {self.unit}" if self.unit else self.label


class DailyValue(NamedTuple):
    """One variable's readings on one day, after its daily rule."""

    sampled: int
    reported: int | None
    value: float
    qualifier: str  # "<" or ">" when `value` is a limit of the method
    readings: int
    first_second: int  # the part of the day that the readings cover
    last_second: int


class Flagged(NamedTuple):
    """How many of one day's sensor readings failed one quality test."""

    day: int
    test: str
    readings: int
    kept: bool


@dataclass(frozen=True)
class Contribution:
    """All that one import says about one variable."""

    values: tuple[DailyValue, ...]
    flagged: tuple[Flagged, ...] = ()
    profile: tuple[tuple[int, float, float], ...] = ()  # day, depth in metres, value


@dataclass(frozen=True, eq=False)
class Series:
    """Daily values in order of sampled day.

    A day appears more than once when it was corrected: the last entry that is known wins.
    """

    variable: Variable
    sampled: Ints
    known: Ints
    value: Floats
    columns: tuple[str, ...] = ()  # what the files called it

    def known_by(self, day: int) -> "Series":
        """The series as it stood on `day`, with one value for each sampled day."""
        seen = np.flatnonzero(self.known <= day)
        sampled = self.sampled[seen]
        keep = seen[sampled != np.append(sampled[1:], np.iinfo(np.int64).max)]
        return replace(
            self, sampled=self.sampled[keep], known=self.known[keep], value=self.value[keep]
        )

    def recent(self, days: Ints, span: int) -> tuple[Floats, Floats]:
        """Look back from the latest sample known on each of `days`.

        Returns that sample's age in days [days], NaN before the first one, and the values from
        it backwards, one column a day [days, span]. Days without a sample are NaN, and so is the
        whole row when the latest sample is stale.
        """
        by_arrival = np.argsort(self.known, kind="stable")
        arrived = np.searchsorted(self.known[by_arrival], days, side="right")
        latest = np.maximum.accumulate(self.sampled[by_arrival])[np.maximum(arrived - 1, 0)]
        age = np.where(arrived > 0, days - latest, np.nan)

        origin = self.sampled[0] - span
        wanted = (latest - origin)[:, None] - np.arange(span)
        version = np.arange(len(self.sampled)) - np.searchsorted(self.sampled, self.sampled)
        window = np.full(wanted.shape, np.nan)
        for number in range(version.max() + 1):
            entries = np.flatnonzero(version == number)
            entry_on = np.full(self.sampled[-1] - origin + 1, -1)
            entry_on[self.sampled[entries] - origin] = entries
            entry = entry_on[wanted]
            seen = (entry >= 0) & (self.known[entry] <= days[:, None])
            window[seen] = self.value[entry[seen]]
        window[~(age <= STALE_AFTER_DAYS)] = np.nan
        return age, window


# Every series of a site by variable name. None of them is empty.
Record = Mapping[str, Series]


def newest_day(record: Record) -> int:
    """The day on which the last value arrives."""
    return max(int(series.known.max()) for series in record.values())
