"""Days are whole numbers counted from 1970-01-01, which is also how NumPy counts them."""

from datetime import date, timedelta

import numpy as np

from models.arrays import Ints

EPOCH = date(1970, 1, 1)
YEAR = 365.25


def to_day(when: date) -> int:
    return (when - EPOCH).days


def to_date(day: int) -> date:
    return EPOCH + timedelta(days=int(day))


def today() -> int:
    return to_day(date.today())


def new_year(year: int) -> int:
    return to_day(date(year, 1, 1))


def years_of(days: Ints) -> Ints:
    return days.astype("M8[D]").astype("M8[Y]").astype(np.int64) + EPOCH.year


def days_of_year(days: Ints) -> Ints:
    """1 on 1 January."""
    dates = days.astype("M8[D]")
    return (dates - dates.astype("M8[Y]")).astype(np.int64) + 1
