"""Days are whole numbers counted from 1970-01-01, which is also how NumPy counts them."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, date, datetime, time, timedelta, tzinfo

import numpy as np

from models.arrays import Floats, Ints

EPOCH = date(1970, 1, 1)
YEAR = 365.25
FIRST_YEAR = 1850  # an earlier date is a mistake
_zone: tzinfo | None = None
_supposed_day: ContextVar[int | None] = ContextVar("supposed_day", default=None)


def to_day(when: date) -> int:
    return (when - EPOCH).days


def to_date(day: int | np.int64) -> date:
    return EPOCH + timedelta(days=int(day))


def use_time_zone(zone: tzinfo | None) -> None:
    """Set the zone for every day and time of day in this process. None is the machine's own."""
    global _zone
    _zone = zone


def today() -> int:
    return _supposed_day.get() or local_day(now())


def now() -> datetime:
    """Return the present moment. Moments are kept in UTC, with no zone attached."""
    return datetime.now(UTC).replace(tzinfo=None)


@contextmanager
def as_on(day: int) -> Iterator[None]:
    """Make `today` another day, for this thread."""
    token = _supposed_day.set(day)
    try:
        yield
    finally:
        _supposed_day.reset(token)


def local_time(moment: datetime) -> datetime:
    return moment.replace(tzinfo=UTC).astimezone(_zone)


def local_day(moment: datetime) -> int:
    return to_day(local_time(moment).date())


def moment_on(day: int, time_of_day: time) -> datetime:
    local = datetime.combine(to_date(day), time_of_day, _zone)
    return local.astimezone(UTC).replace(tzinfo=None)


def start_of(day: int) -> datetime:
    """Return the moment at which a day starts.

    An earlier day has the offset of 1971, since Windows knows of none before 1970.
    """
    known = max(day, 365)
    return moment_on(known, time.min) - timedelta(known - day)


def new_year(year: int) -> int:
    return to_day(date(year, 1, 1))


def years_of(days: Ints) -> Ints:
    return days.astype("M8[D]").astype("M8[Y]").astype(np.int64) + EPOCH.year


def day_numbers(days: Ints) -> Ints:
    """Return each day's number in its year, from 1 to 366."""
    dates = days.astype("M8[D]")
    return (dates - dates.astype("M8[Y]")).astype(np.int64) + 1


def days_of_year(days: Ints) -> Ints:
    """Return each day's date as a number from 1 to 365.

    29 February shares a number with the 28th, so a number is always one date.
    """
    number, year = day_numbers(days), days.astype("M8[D]").astype("M8[Y]")
    is_leap = (year + np.timedelta64(1, "Y")).astype("M8[D]") - year.astype(
        "M8[D]"
    ) == np.timedelta64(366, "D")
    return np.where(is_leap & (number >= 60), number - 1, number)


def apart_in_year(one: Floats | Ints, other: Floats | Ints | float) -> Floats:
    """Return the days between days of the year, by the shorter way round."""
    apart = np.abs(one - other)
    return np.minimum(apart, YEAR - apart)


def samples_a_week(days: Ints) -> float:
    """Return how many samples a week some days make, and at least 1."""
    return max(1.0, 7 / float(np.median(np.diff(days)))) if len(days) > 1 else 1.0
