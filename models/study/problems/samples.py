"""A table of samples, and its columns as numbers that models can read."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches

import numpy as np

from models.arrays import Flags, Floats
from models.errors import BloomwheelError
from models.explain.words import listed
from models.json_keys import json_keys
from models.study.problems.compounds import names_smiles

MAX_CATEGORIES = 12
_FEWEST_DAYS = 10  # for a table to be a record through time, and not a few batches
_NUMBERING = re.compile(r"id|sample|(sample|run|row|jar)[\W_]*(id|no\.?|number|#)", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class SampleColumn:
    name: str
    cells: list[str]  # "" where a value is missing
    values: Floats  # NaN where a cell is not a number
    is_index: bool = False  # a first column with no heading, as R and pandas write one
    days: Floats | None = None  # for a column of dates. NaN where one cannot be read.

    @property
    def is_numeric(self) -> bool:
        return bool(2 * np.isfinite(self.values).sum() >= max(sum(map(bool, self.cells)), 1))

    @property
    def categories(self) -> list[str]:
        return sorted(set(self.cells) - {""})

    @property
    def is_dated(self) -> bool:
        if self.days is None:
            return False
        return len(np.unique(self.days, equal_nan=False)) >= _FEWEST_DAYS

    @property
    def counts_rows(self) -> bool:
        """Like a run number, which says nothing about a sample."""
        if self.is_index or (self.is_numeric and _NUMBERING.fullmatch(self.name)):
            return True
        return bool(self.values[0] in (0, 1) and (np.diff(self.values) == 1).all())


@dataclass(frozen=True, eq=False)
class Samples:
    columns: list[SampleColumn]
    lines: list[int]  # where each sample is in the file

    def column(self, name: str) -> SampleColumn:
        for same in str, str.casefold:
            if found := [each for each in self.columns if same(each.name) == same(name.strip())]:
                return found[0]
        names = [each.name for each in self.columns]
        nearest = get_close_matches(name, names, n=len(names), cutoff=0)
        raise BloomwheelError(f'There is no column "{name}". Choose from {listed(nearest, 12)}.')

    def without(self, names: Iterable[str]) -> list[SampleColumn]:
        dropped = [self.column(name) for name in names]
        return [each for each in self.columns if each not in dropped]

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

    def only(self, rows: list[int]) -> "Samples":
        columns = [
            replace(
                each,
                cells=[each.cells[row] for row in rows],
                values=each.values[rows],
                days=None if each.days is None else each.days[rows],
            )
            for each in self.columns
        ]
        return Samples(columns, [self.lines[row] for row in rows])

    @property
    def labels(self) -> list[str]:
        """The first column where it tells the samples apart, and otherwise their lines."""
        first = self.columns[0]
        if not first.is_numeric and len(first.categories) == len(self.lines):
            return first.cells
        return [f"Line {line}" for line in self.lines]


@json_keys("name categories smiles")
@dataclass(frozen=True)
class Encoding:
    """How one column becomes inputs: as it is, or one for each category, or as descriptors."""

    name: str
    categories: tuple[str, ...] = ()
    smiles: bool = False


def encodings_of(columns: Sequence[SampleColumn]) -> tuple[list[Encoding], list[str]]:
    """With a note on each kind of column that cannot be an input."""
    encodings: list[Encoding] = []
    left_out: dict[str, list[str]] = {}
    for column in columns:
        distinct = len(column.categories)
        if distinct < 2:
            left_out.setdefault("never changing", []).append(column.name)
        elif column.counts_rows:
            left_out.setdefault("only numbering the rows", []).append(column.name)
        elif column.is_numeric:
            encodings.append(Encoding(column.name))
        elif names_smiles(column.name) and not any(each.smiles for each in encodings):
            encodings.append(Encoding(column.name, smiles=True))
        elif distinct <= min(MAX_CATEGORIES, len(column.cells) / 2):
            encodings.append(Encoding(column.name, tuple(column.categories)))
        else:
            left_out.setdefault("holding names or free text", []).append(column.name)
    return encodings, [f"Left out as {why}: {listed(names)}." for why, names in left_out.items()]


def encode(samples: Samples, encoding: Encoding) -> tuple[list[str], Floats]:
    """The inputs' names, and [samples, inputs]."""
    column = samples.column(encoding.name)
    if not encoding.categories:
        return [encoding.name], samples.numbers(column)[:, None]
    cells = np.array(column.cells)[:, None]
    names = [f"{encoding.name} is {category}" for category in encoding.categories]
    return names, np.where(cells == "", np.nan, cells == np.array(encoding.categories))
