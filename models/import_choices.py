"""What a user can say about how a file is to be read, and the questions that ask for it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from shlex import quote

from models.errors import BloomwheelError
from models.json_keys import json_keys

ALL = "all"  # as a sheet, a depth band, or what a flag is about
SCORES = "scores"  # as the unit of taxon counts that must not be added up


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"
    YEAR_FIRST = "year-first"


class DecimalMark(StrEnum):
    POINT = "point"
    COMMA = "comma"


class UnitSystem(StrEnum):
    US = "us"
    METRIC = "metric"
    TENTHS = "tenths"


class DepthUnit(StrEnum):
    METRES = "m"
    FEET = "ft"


class ColumnRole(StrEnum):
    """What a column of a file holds."""

    MEASUREMENT = "measurement"
    DATE = "date"
    TIME = "time"
    REPORTED = "report-date"
    STATION = "station"
    DEPTH = "depth"
    DEPTH_UNIT = "depth-unit"
    VARIABLE = "variable"
    FRACTION = "fraction"
    BASIS = "basis"
    STATISTIC = "statistic"
    VALUE = "value"
    UNIT = "unit"
    QUALIFIER = "qualifier"
    LIMIT = "detection-limit"
    LIMIT_UNIT = "limit-unit"
    SAMPLE = "sample-id"
    SAMPLE_TYPE = "sample-type"
    TAXON = "taxon"
    DIVISION = "division"
    FACTOR = "factor"  # what a tally is multiplied by
    IGNORED = "ignored"


class Sampling(StrEnum):
    """How a series was measured."""

    LOGGER = "logger"  # many readings a day
    DAILY = "daily"  # a value for every day
    SAMPLES = "samples"  # now and then


@json_keys("name unit group keep")
@dataclass(frozen=True)
class ColumnChoice:
    """What is left empty stays as it was understood."""

    name: str = ""
    unit: str = ""  # of the numbers in the file
    group: str = ""
    keep: bool | None = None


@json_keys(
    "encoding dates decimal station group sheet depth depth_unit units counts header_line "
    "roles columns flags sheets_seen sampling"
)
@dataclass(frozen=True)
class Choices:
    """Each is needed only where the file itself does not say."""

    encoding: str | None = None
    dates: DateOrder | None = None
    decimal: DecimalMark | None = None
    station: str | None = None
    group: str | None = None
    sheet: str | None = None
    depth: str | None = None  # a band in metres, as "0-2"
    depth_unit: DepthUnit | None = None
    units: UnitSystem | None = None
    counts: str | None = None  # the unit of taxon counts
    header_line: int | None = None
    roles: Mapping[str, ColumnRole] = field(default_factory=dict)
    columns: Mapping[str, ColumnChoice] = field(default_factory=dict)
    # By a column of flags, the column that it is about. By "column:code", what that code means.
    flags: Mapping[str, str] = field(default_factory=dict)
    sheets_seen: tuple[str, ...] = ()  # those that the workbook had when `sheet` was chosen
    sampling: Sampling | None = None  # of earlier files, for one that is too short to show it

    def over(self, earlier: Choices) -> Choices:
        """These choices, with the earlier ones wherever these say nothing."""
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        given = {name: value for name, value in values.items() if value}
        given["roles"] = {**earlier.roles, **self.roles}
        given["columns"] = {**earlier.columns, **self.columns}
        given["flags"] = {**earlier.flags, **self.flags}
        return replace(earlier, **given)


class ImportQuestion(BloomwheelError):
    """A file can be read in more than one way. `answers` labels each value of the `option`."""

    def __init__(self, text: str, option: str, answers: Mapping[str, str]) -> None:
        flag = "--" + option.replace("_", "-")
        ways = [f"{flag} {quote(answer)}" for answer in list(answers)[:12]]
        more = f" (or one of {len(answers) - len(ways)} more)" if len(answers) > len(ways) else ""
        super().__init__(f"{text} Say which with {' or '.join(ways)}{more}.")
        self.text, self.option, self.answers = text, option, dict(answers)
