"""What a user can say about how a file is to be read."""

from dataclasses import dataclass
from enum import StrEnum


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


class DecimalMark(StrEnum):
    POINT = "point"
    COMMA = "comma"


@dataclass(frozen=True)
class Choices:
    """Each is needed only where the file itself does not say."""

    encoding: str | None = None
    dates: DateOrder | None = None
    decimal: DecimalMark | None = None
    station: str | None = None
    group: str | None = None
