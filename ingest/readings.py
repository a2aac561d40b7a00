"""What a file was understood to say."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ingest.tables.layouts import Layout
from ingest.text.places import FINISHED_IN_NAME
from models.arrays import Flags, Floats, Ints
from models.import_choices import Choices, ColumnRole, Question

Times = NDArray[np.datetime64]
_LISTED_LINES = 500
# As a qualifier: a result that cannot be read, or that its file calls suspect.
DOUBTED = "?"
# As a qualifier: a result that its file rejects. Its value is NaN.
REJECTED = "x"


@dataclass(frozen=True, eq=False)
class Rows:
    """When and where each reading was taken, in order of time."""

    line: Ints
    time: Times  # in seconds, on the file's own clock
    reported: Times  # NaT where the file gives no report date
    station: Ints  # a place in `ReadingTable.stations`
    depth: Floats  # metres; NaN where the file gives none
    sample: Ints  # the `code_of` its name, which tells apart bottles filled at one time and place
    part: Ints  # in a sum of taxa, the `code_of` the taxon. Otherwise 0.

    def take(self, which: Flags | Ints) -> Rows:
        return Rows(*(getattr(self, each.name)[which] for each in fields(self)))


@dataclass(frozen=True)
class Taxon:
    name: str
    division: str  # "" where the file does not say
    measure: str  # the name of the column that counts it


@dataclass(frozen=True, eq=False)
class Column:
    """The readings of one thing in one unit. The arrays have one entry for each of `rows`."""

    header: str  # as the file writes it
    meaning: str  # the header in words, without its unit
    unit: str  # as the file writes it
    rows: Rows
    value: Floats  # NaN where there is no reading
    qualifier: NDArray[np.str_]  # "<" or ">" where `value` is a limit of the method
    taxon: Taxon | None = None
    group: str | None = None
    doubted: Mapping[tuple[int, int], str] = field(default_factory=dict)  # why, by line and time
    rejected: Mapping[tuple[int, int], float] = field(default_factory=dict)  # their values
    place: int = -1  # of the sheet's column that holds its numbers
    is_finished: bool = False  # whether its rows are from the site's finished water

    @property
    def key(self) -> str:
        """What the user calls it in a choice."""
        shown = not self.unit or self.unit in self.header or self.header.islower()
        key = self.header if shown else f"{self.header} ({self.unit})"
        return (
            f"{key} in finished water"
            if self.is_finished and not FINISHED_IN_NAME.search(key)
            else key
        )


@dataclass(frozen=True)
class LeftOut:
    reason: str
    count: int = 0  # of lines
    lines: tuple[tuple[int, str], ...] = ()  # the first of them, each with the cell at fault

    def __str__(self) -> str:
        if not self.lines:
            return self.reason
        line, cell = self.lines[0]
        others = f" and {self.count - 1:,} more" if self.count > 1 else ""
        return f'line {line} ("{cell}"){others}: {self.reason}'


@dataclass(frozen=True)
class Doubt:
    """Something about a result that a person should check."""

    day: int
    variable: str  # its name, where that is known
    text: str


@dataclass(frozen=True)
class Rejection(Doubt):
    """A result that its file rejects. It needs checking only if an earlier file stored it."""

    value: float  # in the variable's unit; NaN where the file no longer gives it


def lines_left_out(cells: pd.Series, reason: str) -> list[LeftOut]:
    """Describe the lines that were left out. `cells` is indexed by line number."""
    first = cells.sort_index().iloc[:_LISTED_LINES]
    lines = tuple(
        (int(line), str(cell)[:40]) for line, cell in zip(first.index, first, strict=True)
    )
    return [LeftOut(reason, len(cells), lines)] if lines else []


@dataclass(frozen=True, eq=False)
class ReadingTable:
    sheet: str
    layout: Layout
    signature: str  # the same for next week's file from the same source
    shape: str  # in words
    header_line: int
    roles: Mapping[str, ColumnRole]  # by header
    stations: tuple[str, ...]
    columns: tuple[Column, ...]
    left_out: tuple[LeftOut, ...]
    settled: Choices  # what the file itself showed about its dates and numbers
    depth_unit_unknown: bool = False
    questions: tuple[Question, ...] = ()  # while there are any, all of it is only a proposal
    doubts: tuple[Doubt, ...] = ()  # about rows that could not be placed
    # By header, the cells of the columns that may tell two results of one day apart.
    spare: Mapping[str, pd.Series] = field(default_factory=dict)
    is_clocked: bool = False  # whether its rows give a time of day
    places: tuple[tuple[str, ColumnRole], ...] = ()  # the header and role of each sheet column
    cells_above: Mapping[str, ColumnRole] = field(default_factory=dict)  # those used, such as "B3"


@dataclass(frozen=True, eq=False)
class Readings:
    tables: tuple[ReadingTable, ...]
    left_out: tuple[LeftOut, ...] = ()  # sheets that hold no readings
    sheets: tuple[str, ...] = ()  # all that the workbook has
    questions: tuple[Question, ...] = ()  # about the file as a whole
