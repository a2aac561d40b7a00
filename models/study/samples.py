"""An undated table of samples, and its columns as numbers that models can read."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np

from models.arrays import Floats
from models.errors import BloomwheelError
from models.explain.words import listed
from models.study.compounds import names_smiles

MAX_CATEGORIES = 12


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    cells: list[str]  # "" where a value is missing
    values: Floats  # NaN where a cell is not a number
    is_index: bool = False  # a first column with no heading, as R and pandas write one

    @property
    def is_numeric(self) -> bool:
        return bool(2 * np.isfinite(self.values).sum() >= max(sum(map(bool, self.cells)), 1))

    @property
    def categories(self) -> list[str]:
        return sorted(set(self.cells) - {""})

    @property
    def counts_rows(self) -> bool:
        """Like a run number, which says nothing about a sample."""
        steps = np.diff(self.values)
        return self.is_index or bool(self.values[0] in (0, 1) and (steps == 1).all())


@dataclass(frozen=True, eq=False)
class Samples:
    columns: list[Column]
    lines: list[int]  # where each sample is in the file

    def column(self, name: str) -> Column:
        for same in str, str.casefold:
            if found := [each for each in self.columns if same(each.name) == same(name.strip())]:
                return found[0]
        names = [each.name for each in self.columns]
        nearest = get_close_matches(name, names, n=len(names), cutoff=0)
        raise BloomwheelError(f'There is no column "{name}". Choose from {listed(nearest, 12)}.')

    def without(self, names: Iterable[str]) -> list[Column]:
        dropped = [self.column(name) for name in names]
        return [each for each in self.columns if each not in dropped]

    def numbers(self, column: Column) -> Floats:
        for line, cell, value in zip(self.lines, column.cells, column.values, strict=True):
            if cell and np.isnan(value):
                raise BloomwheelError(
                    f'The column "{column.name}" should hold numbers, but line {line} holds '
                    f'"{cell:.40}". Correct or empty that cell, or leave the column out.'
                )
        return column.values

    @property
    def labels(self) -> list[str]:
        """The first column where it tells the samples apart, and otherwise their lines."""
        first = self.columns[0]
        if not first.is_numeric and len(first.categories) == len(self.lines):
            return first.cells
        return [f"Line {line}" for line in self.lines]


@dataclass(frozen=True)
class Encoding:
    """How one column becomes inputs: as it is, or one for each category, or as descriptors."""

    name: str
    categories: tuple[str, ...] = ()
    smiles: bool = False


def encodings_of(columns: Sequence[Column]) -> tuple[list[Encoding], list[str]]:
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
