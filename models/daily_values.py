"""A variable's daily values, with every version that imports have given of them."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.arrays import Flags, Floats, Ints
from models.non_detects import counted_value
from models.record import STALE_AFTER_DAYS, Series, Variable

NOT_REPORTED = -(2**31)  # earlier than any day


class DailyValue(NamedTuple):
    """One variable's readings on one day, after its daily rule."""

    sampled: int
    reported: int
    value: float
    qualifier: str  # "<" or ">" when `value` is a limit of the method
    readings: int
    first_second: int  # the part of the day that the readings cover
    last_second: int
    import_id: int  # this and the day of the import are 0 until it is stored
    imported: int


# The fields of DailyValue, in order. Stored arrays hold these names, so they never change.
DAILY = np.dtype(
    [
        ("sampled", "<i4"),
        ("reported", "<i4"),
        ("value", "<f8"),
        ("qualifier", "<U1"),
        ("readings", "<i4"),
        ("first_second", "<i4"),
        ("last_second", "<i4"),
        ("import_id", "<i4"),
        ("imported", "<i4"),
    ]
)
# An array of DAILY in order of sampled day. In a history, a day's versions follow each other.
# Naming its one dimension spares mypy most overloads of indexing, which take it minutes.
DailyValues = np.ndarray[tuple[int], np.dtype[np.void]]


# The single results behind the daily values of a series that is sampled, not logged.
RESULT = np.dtype(
    [
        ("sampled", "<i4"),
        ("second", "<i4"),  # of the day; 0 where no time is given
        ("sample", "<i8"),  # a code for its name; 0 where it has none
        ("depth", "<f4"),  # metres; -1 where none is given
        ("part", "<i8"),  # in a sum of taxa, a code for the taxon; otherwise 0
        ("reported", "<i4"),
        ("value", "<f8"),
        ("qualifier", "<U1"),
    ]
)
NONE_SEEN = 1  # as the part: the sample was counted, and held none of the sum's taxa
# An array of RESULT in order of time.
SampleResults = np.ndarray[tuple[int], np.dtype[np.void]]


def no_results() -> SampleResults:
    return np.empty(0, RESULT)


class Flagged(NamedTuple):
    """How many of one day's sensor readings failed one quality test."""

    day: int
    test: str
    readings: int
    kept: bool


class LoggedReadings(NamedTuple):
    """A logger's single readings in order of time, before any quality test."""

    time: Ints  # seconds since 1970, on its own clock
    value: Floats
    depth: NDArray[np.float16]  # metres, to three figures; NaN where none is given
    side: NDArray[np.int8]  # -1 for a limit that the value is below, and 1 for one it is above

    def only(self, which: Flags | Ints | slice) -> LoggedReadings:
        return LoggedReadings._make(part[which] for part in self)


@dataclass(frozen=True, eq=False)
class Contribution:
    """All that one import says about one variable."""

    values: DailyValues
    flagged: tuple[Flagged, ...] = ()
    profile: tuple[tuple[int, float, float], ...] = ()  # day, depth in metres, value
    results: SampleResults = field(default_factory=no_results)  # none from a logger
    logged: LoggedReadings | None = None

    def on_days(self, days: Ints) -> Contribution:
        """Return only what it says about some days."""
        kept = set(days.tolist())
        return Contribution(
            self.values[np.isin(self.values["sampled"], days)],
            tuple(flag for flag in self.flagged if flag.day in kept),
            tuple(point for point in self.profile if point[0] in kept),
            self.results[np.isin(self.results["sampled"], days)],
            self.logged and self.logged.only(np.isin(self.logged.time // 86_400, days)),
        )


def as_tuples(values: DailyValues) -> list[DailyValue]:
    return list(map(DailyValue._make, values.tolist()))


def current_values(history: DailyValues) -> DailyValues:
    """Return the last version of each day."""
    return history[np.diff(history["sampled"], append=NOT_REPORTED) != 0]


def with_versions(history: DailyValues, newer: DailyValues) -> DailyValues:
    return np.insert(history, history["sampled"].searchsorted(newer["sampled"], "right"), newer)


def same_value(old: DailyValues, new: DailyValues) -> Flags:
    """Return which values are the same.

    A spreadsheet's rounding in the last digits is no correction.
    """
    before: Floats = old["value"]
    close = np.isclose(new["value"], before, rtol=1e-9, atol=0)
    return close & (old["qualifier"] == new["qualifier"])


def replacements(history: DailyValues) -> tuple[DailyValues, DailyValues]:
    """Return each value that a correction replaced, and that correction."""
    old, new = history[:-1], history[1:]
    replaced = _is_revision(history)[1:] & ~same_value(old, new) & ~completions(history)[1:]
    return old[replaced], new[replaced]


def completions(history: DailyValues) -> Flags:
    """Return versions that add more of a day's readings, as when a logger was last read at noon."""
    span = history["last_second"] - history["first_second"]
    longer, more = (np.diff(each, prepend=0) > 0 for each in (span, history["readings"]))
    return _is_revision(history) & longer & more


def known_days(history: DailyValues, delay: int) -> Ints:
    """Return the day on which each value became known: its report date, or else after the group's
    delay.

    What is in hand is known, however early.
    """
    sampled = history["sampled"].astype(np.int64)
    due = np.where(history["reported"] == NOT_REPORTED, sampled + delay, history["reported"])
    in_hand: Ints = np.maximum(history["imported"], sampled)
    known: Ints = np.minimum(due, in_hand)
    return _in_turn(sampled, known)


def seen_days(history: DailyValues, known: Ints) -> Ints:
    """Return the `known` days, but count a revision only from its import.

    That holds for values that came in time to forecast from. Of those that came in with years of
    history nobody knows what was seen when, so their report dates stand.
    """
    sampled = history["sampled"].astype(np.int64)
    in_time = history["imported"][sampled.searchsorted(sampled)] - sampled <= STALE_AFTER_DAYS
    waits = _is_revision(history) & in_time
    imported: Ints = np.maximum(known, history["imported"])
    seen: Ints = np.where(waits, imported, known)
    return _in_turn(sampled, seen)


def series_of(
    variable: Variable,
    history: DailyValues,
    delay: int,
    excluded: Iterable[tuple[int, int]],
    columns: tuple[str, ...],
) -> Series | None:
    """Return a history as a series, without the `excluded` spans of days.

    None if nothing else is left.
    """
    replaced = _replaced_guesses(history)
    if replaced.any():
        history = history[~replaced]
    sampled, known = history["sampled"].astype(np.int64), known_days(history, delay)
    below, above = history["qualifier"] == "<", history["qualifier"] == ">"
    censored = None
    if (below | above).any():
        censored = np.select([below, above], [-1, 1], default=0).astype(np.int64)
    values = counted_value(history["value"], history["qualifier"])
    whole = Series(variable, sampled, known, values, columns, censored)
    kept = np.ones(len(history), bool)
    for first, last in excluded:
        kept &= (sampled < first) | (sampled > last)
    seen = seen_days(history, known)
    if kept.all() and (seen == known).all():
        return whole
    as_seen = replace(whole, known=seen)
    return replace(whole.only(kept), unrevised=as_seen) if kept.any() else None


def _is_revision(history: DailyValues) -> Flags:
    return np.diff(history["sampled"], prepend=NOT_REPORTED) == 0


def _in_turn(sampled: Ints, known: Ints) -> Ints:
    """Put known days in order. No version of a day is known before the one that it follows."""
    apart = sampled << 32
    return np.maximum.accumulate(known + apart) - apart


def _replaced_guesses(history: DailyValues) -> Flags:
    """Return which known days were only guessed, and have been replaced.

    The group's delay gives way where the next file has the same value with its report date.
    """
    old, new, is_revision = history[:-1], history[1:], _is_revision(history)
    dated = (old["reported"] == NOT_REPORTED) & (new["reported"] != NOT_REPORTED)
    return np.append(dated & is_revision[1:] & ~is_revision[:-1] & same_value(old, new), False)
