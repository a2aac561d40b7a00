"""Text to dates and times. The order of day and month is never guessed."""

import calendar
import re
from datetime import date

import numpy as np
import pandas as pd

from ingest.readings import Times
from models.choices import DateOrder
from models.errors import BloomwheelError

FIRST_YEAR = 1850
_MONTHS = {name.lower(): number for number, name in enumerate(calendar.month_abbr) if name}
_PART = r"\d{1,4}|[^\W\d]{3,9}"
_DATE = re.compile(
    rf"^(?:(?P<a>{_PART})(?P<mark>[-/. ]) ?(?P<b>{_PART})[-/., ] ?(?P<c>\d{{1,4}})\.?"
    r"|(?P<packed>(?:18|19|20)\d\d[01]\d[0-3]\d))"
    r"(?:[T ,]+(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)? ?"
    r"(?P<half>[AP]M)? ?(?:Z|[+-]\d\d:?(?:\d\d)?)?)?$",
    re.IGNORECASE,
)


def looks_like_date(cell: str) -> bool:
    found = _DATE.match(cell)
    if not found:
        return False
    words = [part for part in (found["a"], found["b"]) if part and not part.isdigit()]
    return all(word[:3].lower() in _MONTHS for word in words)


def parse_times(cells: "pd.Series[str]", order: DateOrder | None) -> Times:
    """NaT where a cell is not a real date. Times stay on the file's own clock."""
    parts = cells.str.extract(_DATE)
    packed = parts["packed"].str
    a = parts["a"].fillna(packed[:4])
    b, c = parts["b"].fillna(packed[4:6]), parts["c"].fillna(packed[6:])
    first, second, third = (pd.to_numeric(part, errors="coerce") for part in (a, b, c))
    first_named, second_named = (part.str[:3].str.lower().map(_MONTHS) for part in (a, b))

    year_first = (a.str.len() == 4) & first.notna()
    unclear = ~year_first & first.notna() & second.notna()
    day_first = _day_comes_first(cells[unclear], first[unclear], second[unclear], order)
    month_leads = first_named.notna() | (unclear & (not day_first))
    year = first.where(year_first, third)
    short = ~year_first & (c.str.len() == 2)
    year = year.mask(short, date.today().year + 1 - (date.today().year + 1 - year) % 100)

    hour, minute, seconds = (
        pd.to_numeric(parts[name]).fillna(0) for name in ("hour", "minute", "second")
    )
    hour = hour.mask(parts["half"].notna(), hour % 12 + 12 * (parts["half"].str.upper() == "PM"))
    days = pd.to_datetime(
        pd.DataFrame(
            {
                "year": year.where(year >= FIRST_YEAR),
                "month": first.fillna(first_named).where(month_leads, second.fillna(second_named)),
                "day": third.where(year_first, second.where(month_leads, first)),
            }
        ),
        errors="coerce",
    )
    clock = (3600 * hour + 60 * minute + seconds).where((hour <= 24) & (minute < 60))
    return np.asarray(days + pd.to_timedelta(clock, unit="s"), "M8[s]")


def _day_comes_first(
    cells: "pd.Series[str]",
    first: "pd.Series[float]",
    second: "pd.Series[float]",
    order: DateOrder | None,
) -> bool:
    if order:
        return order is DateOrder.DAY_FIRST
    day_first = cells[first.between(13, 31) & (second <= 12)]
    month_first = cells[second.between(13, 31) & (first <= 12)]
    if len(day_first) and len(month_first):
        raise BloomwheelError(
            f"Its dates disagree: line {day_first.index[0]} has the day first "
            f"({day_first.iloc[0]}) and line {month_first.index[0]} the month "
            f"({month_first.iloc[0]}). Write them one way."
        )
    doubtful = cells[first != second]
    if len(doubtful) and not len(day_first) and not len(month_first):
        raise BloomwheelError(
            f"The date {doubtful.iloc[0]} on line {doubtful.index[0]} could have the day or the "
            "month first. Say which with --dates day-first or --dates month-first."
        )
    return bool(len(day_first))
