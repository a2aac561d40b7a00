"""What has been measured at a site, and when each value became known."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from models.arrays import Flags, Floats, Ints
from models.non_detects import detection_limit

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
    # -1 for a non-detect, whose value is half its limit, and 1 for a result above the method's
    # range. None where there is neither.
    censored: Ints | None = None
    # Before exclusions, and with corrections only from the day they came. None where that is the
    # same. A forecast that is scored reads this, since nobody knew better at the time.
    unrevised: Series | None = None
    # For a value that is worked out from others: the days on which the last one ceased to hold.
    lapses: Ints | None = None

    @property
    def as_seen(self) -> Series:
        return self.unrevised or self

    @property
    def excluded_days(self) -> Ints:
        return np.setdiff1d(self.as_seen.sampled, self.sampled)

    def known_by(self, day: int) -> Series:
        """Return the series as it stood on `day`, with one value for each sampled day."""
        seen = np.flatnonzero(self.known <= day)
        sampled = self.sampled[seen]
        return self.only(seen[sampled != np.append(sampled[1:], np.iinfo(np.int64).max)])

    def arrivals(self, day: int) -> Ints:
        """Return the days up to `day` on which a newer sample came in. A correction is none."""
        order = np.argsort(self.known, kind="stable")
        newest = np.maximum.accumulate(self.sampled[order])
        known = self.known[order][np.diff(newest, prepend=newest[0] - 1) > 0]
        return np.unique(known[known <= day])

    def only(self, which: Flags | Ints) -> Series:
        censored = None if self.censored is None else self.censored[which]
        return Series(
            variable=self.variable,
            sampled=self.sampled[which],
            known=self.known[which],
            value=self.value[which],
            columns=self.columns,
            censored=censored,
            lapses=self.lapses,
        )

    @property
    def results(self) -> tuple[Floats, NDArray[np.str_]]:
        """As the lab gave them: values or limits, and each limit's "<" or ">"."""
        side = np.zeros(len(self.value)) if self.censored is None else self.censored
        values = np.where(side < 0, detection_limit(self.value), self.value)
        return values, np.select([side < 0, side > 0], ["<", ">"], "")

    @property
    def last_result(self) -> tuple[float, str]:
        values, qualifiers = self.only(np.array([-1])).results
        return float(values[0]), str(qualifiers[0])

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
        window[~self.is_fresh(days, age)] = np.nan
        return age, window

    def last_change(self, days: Ints) -> Ints:
        """Return, for each of `days`, the earliest day on which `recent` gives the same values."""
        lapses = self.known[:0] if self.lapses is None else self.lapses
        expiries = self.sampled + STALE_AFTER_DAYS + 1
        changes = np.sort(np.concatenate([[days.min(initial=0)], self.known, expiries, lapses]))
        return changes[changes.searchsorted(days, "right") - 1]

    def is_fresh(self, days: Ints, age: Floats) -> Flags:
        """Return whether a value of that age on each of `days` can still be forecast from."""
        fresh = age <= STALE_AFTER_DAYS
        if self.lapses is not None:
            before, since = (self.lapses.searchsorted(each, "right") for each in (days - age, days))
            fresh &= before == since
        return fresh


# Every series of a site by variable name. None of them is empty.
Record = Mapping[str, Series]


def as_seen(record: Record) -> Record:
    return {name: series.as_seen for name, series in record.items()}


def newest_day(record: Record) -> int:
    """Return the day on which the last value arrives."""
    return max(int(series.known.max()) for series in record.values())
