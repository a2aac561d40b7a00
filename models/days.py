"""Days are whole numbers counted from 1970-01-01, which is also how NumPy counts them."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, date, datetime, time, timedelta

import numpy as np

from models.arrays import Floats, Ints

EPOCH = date(1970, 1, 1)
YEAR = 365.25
FIRST_YEAR = 1850  # an earlier date is a mistake
_supposed_day: ContextVar[int | None] = ContextVar("supposed_day", default=None)


def to_day(when: date) -> int:
    return (when - EPOCH).days


def to_date(day: int) -> date:
    return EPOCH + timedelta(days=int(day))


def today() -> int:
    return _supposed_day.get() or to_day(date.today())


@contextmanager
def as_on(day: int) -> Iterator[None]:
    """For this thread, `today` is that day."""
    token = _supposed_day.set(day)
    try:
        yield
    finally:
        _supposed_day.reset(token)


def local_day(moment: datetime) -> int:
    """Moments are kept in UTC, and days are those of this machine's calendar."""
    return to_day(moment.replace(tzinfo=UTC).astimezone().date())


def start_of(day: int) -> datetime:
    """In UTC, by the offset that this machine had then, or in 1971 for an earlier day."""
    noon = datetime.combine(to_date(max(day, 365)), time(12)).astimezone()
    return datetime.combine(to_date(day), time.min) - (noon.utcoffset() or timedelta())


def new_year(year: int) -> int:
    return to_day(date(year, 1, 1))


def years_of(days: Ints) -> Ints:
    return days.astype("M8[D]").astype("M8[Y]").astype(np.int64) + EPOCH.year


def day_numbers(days: Ints) -> Ints:
    """From 1 to 366."""
    dates = days.astype("M8[D]")
    return (dates - dates.astype("M8[Y]")).astype(np.int64) + 1


def days_of_year(days: Ints) -> Ints:
    """From 1 to 365. 29 February shares a number with the 28th, so a number is always one date."""
    number, year = day_numbers(days), days.astype("M8[D]").astype("M8[Y]")
    is_leap = (year + 1).astype("M8[D]") - year.astype("M8[D]") == np.timedelta64(366, "D")
    return np.where(is_leap & (number >= 60), number - 1, number)


def apart_in_year(one: Floats | Ints, other: Floats | Ints | float) -> Floats:
    """Days between days of the year, by the shorter way round."""
    apart = np.abs(one - other)
    return np.minimum(apart, YEAR - apart)


def samples_a_week(days: Ints) -> float:
    """At least 1."""
    return max(1.0, 7 / float(np.median(np.diff(days)))) if len(days) > 1 else 1.0
