"""A table of samples, and its columns as numbers that models can read."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from enum import Enum, auto

import numpy as np

from models.arrays import Flags, Floats
from models.errors import BloomwheelError
from models.study.problems.compounds import names_smiles
from models.words import listed

MAX_CATEGORIES = 12
_FEWEST_DAYS = 10  # for a table to be a record through time, and not a few batches


class ColumnKind(Enum):
    """What a column's name says that it holds."""

    NUMBERING = auto()  # a sample's number, or a first column with no heading
    ORDER = auto()  # "Run" or "Trial", which may number the rows or be a setting
    PLACE_OR_TIME = auto()
    CONDITION = auto()  # such as pH or temperature, which a culture neither eats nor makes
    CHEMISTRY = auto()  # such as nitrate or a toxin
    TOTAL = auto()
    OTHER = auto()


@dataclass(frozen=True, eq=False)
class SampleColumn:
    name: str
    cells: list[str]  # "" where a value is missing
    values: Floats  # NaN where a cell is not a number
    kind: ColumnKind = ColumnKind.OTHER
    days: Floats | None = None  # for a column of dates. NaN where one cannot be read.

    @property
    def is_numeric(self) -> bool:
        return bool(2 * np.isfinite(self.values).sum() >= max(sum(map(bool, self.cells)), 1))

    @property
    def categories(self) -> list[str]:
        return sorted(sorted(set(self.cells) - {""}), key=str.casefold)

    @property
    def is_dated(self) -> bool:
        if self.days is None:
            return False
        return len(np.unique(self.days, equal_nan=False)) >= _FEWEST_DAYS

    @property
    def counts_up(self) -> bool:
        return bool(self.values[0] in (0, 1) and (np.diff(self.values) == 1).all())

    @property
    def counts_rows(self) -> bool:
        """Like a run number, which says nothing about a sample."""
        is_whole = self.is_numeric and not (np.nan_to_num(self.values) % 1).any()
        if self.kind is ColumnKind.ORDER:
            return is_whole and len(self.categories) == len(self.cells)
        return is_whole and self.kind is ColumnKind.NUMBERING


@dataclass(frozen=True)
class UnusedColumns:
    """The names of the columns that a study passed over, by the reason."""

    names: dict[str, list[str]] = field(default_factory=dict)
    numeric: list[str] = field(default_factory=list)  # those that the user can ask to keep

    def add(self, column: SampleColumn, why: str) -> None:
        self.names.setdefault(why, []).append(column.name)
        if column.is_numeric and len(column.categories) > 1:
            self.numeric.append(column.name)

    @property
    def notes(self) -> list[str]:
        return [f"Left out as {why}: {listed(names, 8)}." for why, names in self.names.items()]


@dataclass(frozen=True, eq=False)
class Samples:
    columns: list[SampleColumn]
    lines: list[int]  # where each sample is in the file
    notes: tuple[str, ...] = ()  # on how it was read

    def column(self, name: str) -> SampleColumn:
        for same in str, str.casefold:
            if found := [
                column for column in self.columns if same(column.name) == same(name.strip())
            ]:
                return found[0]
        names = [column.name for column in self.columns]
        nearest = get_close_matches(name, names, n=len(names), cutoff=0)
        raise BloomwheelError(f'There is no column "{name}". Choose from {listed(nearest, 12)}.')

    def without(self, names: Iterable[str]) -> list[SampleColumn]:
        dropped = [self.column(name) for name in names]
        return [column for column in self.columns if column not in dropped]

    def numbers(self, column: SampleColumn) -> Floats:
        for line, cell, value in zip(self.lines, column.cells, column.values, strict=True):
            if cell and np.isnan(value):
                raise BloomwheelError(
                    f'The column "{column.name}" should hold numbers, but line {line} holds '
                    f'"{cell:.40}". Correct or empty that cell, or leave the column out.'
                )
        return column.values

    def days(self, column: SampleColumn, used: Flags) -> Floats:
        assert column.days is not None
        unread = np.isnan(column.days) & used
        if unread.any():
            raise BloomwheelError(
                f'The column "{column.name}" holds dates, but the one on line '
                f"{self.lines[unread.argmax()]} is missing or unclear. Write dates like "
                "2024-07-31, or leave the column out if the order of the samples does not matter."
            )
        if len(np.unique(column.days[used])) < _FEWEST_DAYS:
            raise BloomwheelError(
                f"Too few rows: a dated table needs an outcome on {_FEWEST_DAYS} different days. "
                f'Add samples, or leave out "{column.name}" if their order does not matter.'
            )
        return column.days[used]

    def only(self, rows: list[int]) -> Samples:
        columns = [
            replace(
                column,
                cells=[column.cells[row] for row in rows],
                values=column.values[rows],
                days=None if column.days is None else column.days[rows],
            )
            for column in self.columns
        ]
        return Samples(columns, [self.lines[row] for row in rows], self.notes)

    @property
    def naming(self) -> SampleColumn | None:
        """A first column that tells the samples apart, or else one of sample numbers."""
        first = self.columns[0]
        if first.counts_rows or (not first.is_numeric and len(set(first.cells)) == len(self.lines)):
            return first
        return next(
            (column for column in self.columns if column.kind is ColumnKind.NUMBERING), None
        )

    @property
    def labels(self) -> list[str]:
        cells = naming.cells if (naming := self.naming) else [""] * len(self.lines)
        return [cell or f"Line {line}" for cell, line in zip(cells, self.lines, strict=True)]


@dataclass(frozen=True)
class Encoding:
    """How one column becomes inputs: as it is, or one for each category, or as descriptors."""

    name: str
    categories: tuple[str, ...] = ()
    smiles: bool = False


def encodings_of(
    columns: Sequence[SampleColumn], kept: Sequence[SampleColumn]
) -> tuple[list[Encoding], UnusedColumns]:
    encodings: list[Encoding] = []
    left_out = UnusedColumns()
    for column in columns:
        distinct = len(column.categories)
        if distinct < 2:
            left_out.add(column, "never changing")
        elif column.counts_rows and column not in kept:
            left_out.add(column, "only numbering the rows")
        elif column.is_numeric:
            encodings.append(Encoding(column.name))
        elif names_smiles(column.name) and not any(each.smiles for each in encodings):
            encodings.append(Encoding(column.name, smiles=True))
        elif distinct <= min(MAX_CATEGORIES, len(column.cells) / 2):
            encodings.append(Encoding(column.name, tuple(column.categories)))
        else:
            left_out.add(column, "holding names or free text")
    return encodings, left_out


def encode(samples: Samples, encoding: Encoding) -> tuple[list[str], Floats]:
    """Return the inputs' names, and [samples, inputs]."""
    column = samples.column(encoding.name)
    if not encoding.categories:
        return [encoding.name], samples.numbers(column)[:, None]
    cells = np.char.lower(column.cells)[:, None]
    names = [f"{encoding.name} is {category}" for category in encoding.categories]
    return names, np.where(cells == "", np.nan, cells == np.char.lower(encoding.categories))
