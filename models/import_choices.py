"""What a user can say about how a file is to be read, and the questions that ask for it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from shlex import quote

from models.errors import BloomwheelError

ALL = "all"  # as a sheet, a depth band, or what a flag is about
NO_STATION = "none"
SCORES = "scores"  # as the unit of taxon counts that must not be added up
MOST_QUESTIONS = 30  # at a time
_LISTED_ANSWERS = 12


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


class Repeats(StrEnum):
    """What to do with results of one day that disagree, where no column tells them apart."""

    AVERAGE = "average"
    ADD = "add"  # for a taxon that is listed twice in a sample. Other results are averaged.


class HiddenRows(StrEnum):
    USE = "use"
    SKIP = "skip"


@dataclass(frozen=True)
class ColumnChoice:
    """What is left empty stays as it was understood."""

    name: str = ""
    unit: str = ""  # of the numbers in the file
    group: str = ""
    keep: bool | None = None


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
    cells: Mapping[str, ColumnRole] = field(default_factory=dict)  # above the table, such as "B3"
    repeats: Repeats | None = None
    hidden: HiddenRows | None = None
    # By column, the name of the variable that it went to last time.
    variables: Mapping[str, str] = field(default_factory=dict)
    # The rest say what earlier files held, so that an answer does not cover what nobody has seen.
    cell_texts: Mapping[str, str] = field(default_factory=dict)  # each of `cells`' label or text
    labels: Mapping[str, str] = field(default_factory=dict)  # by column, the only one that it had
    answered_until: int | None = None  # the last day of the file that was answered for
    finished: str | None = None  # the station that is the site's finished water, or NO_STATION

    def over(self, earlier: Choices) -> Choices:
        """Return these choices, with the earlier ones wherever these say nothing."""
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        given = {name: value for name, value in values.items() if value}
        for name in ("roles", "columns", "flags", "cells", "variables", "cell_texts", "labels"):
            given[name] = {**getattr(earlier, name), **values[name]}
        if self.roles or self.repeats:
            given["answered_until"] = self.answered_until
        return replace(earlier, **given)


@dataclass(frozen=True)
class Question:
    """One way in which a file can be read differently."""

    text: str
    option: str  # the choice that settles it
    answers: tuple[tuple[str, str], ...]  # each value of the option, with its label
    column: str = ""  # the column or cell that it is about
    is_about_storing: bool = False  # then the file's readings can be listed without an answer
    places: tuple[str, ...] = ()  # the stations to choose from, should its column name them

    def __str__(self) -> str:
        flag = "--" + self.option.replace("_", "-")
        first, *others = (answer for answer, _ in self.answers[:_LISTED_ANSWERS])
        subject = first[: first.rfind("=") + 1]
        if subject and all(answer.startswith(subject) for answer in others):
            ways = [f"={answer.removeprefix(subject)}" for answer in others]
        else:
            ways = [f"{flag} {quote(answer)}" for answer in others]
        unlisted = len(self.answers) - _LISTED_ANSWERS
        more = f" (or one of {unlisted} more)" if unlisted > 0 else ""
        return f"{self.text} Say which with {' or '.join([f'{flag} {quote(first)}', *ways])}{more}."


def question(
    text: str, option: str, answers: Mapping[str, str], column: str = "", *, to_store: bool = False
) -> Question:
    labelled = tuple((str(value), label) for value, label in answers.items())
    return Question(text, option, labelled, column, to_store)


def each_once(questions: Iterable[Question]) -> tuple[Question, ...]:
    """Return the first of the questions that have the same answers."""
    by_answers: dict[object, Question] = {}
    for asked in questions:
        by_answers.setdefault((asked.option, asked.answers), asked)
    return tuple(by_answers.values())[:MOST_QUESTIONS]


class ImportQuestion(BloomwheelError):
    """A file cannot be stored until these questions are answered."""

    def __init__(self, *questions: Question) -> None:
        self.questions = each_once(questions)
        numbered = "".join(f"\n{n}. {asked}" for n, asked in enumerate(self.questions, 1))
        several = f"It raises {len(self.questions)} questions.{numbered}"
        super().__init__(several if self.questions[1:] else str(self.questions[0]))
