"""A grid of cells, and the limits on its size."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from ingest.text.cells import text_of
from models.errors import BloomwheelError
from models.import_choices import DecimalMark

MAX_BYTES = 250_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 40_000_000
_SEARCHED_ROWS = 400

# Given the first line, the columns that hold plain numbers and their decimal mark, every row.
Parser = Callable[[int, Collection[int], DecimalMark], pd.DataFrame]


@dataclass(frozen=True, eq=False)
class Sheet:
    name: str
    cells: pd.DataFrame  # rows that hold anything, indexed by line number
    parse_all: Parser | None  # where `cells` is only the start of a long file
    hidden: frozenset[int] = frozenset()  # the lines that someone has hidden

    @cached_property
    def top(self) -> dict[int, list[str]]:
        """The text of the rows among which the header is looked for, by line number."""
        first = self.cells.iloc[:_SEARCHED_ROWS]
        rows = zip(first.index, first.to_numpy().tolist(), strict=True)
        return {line: list(map(text_of, row)) for line, row in rows}


def sheet_of(name: str, rows: Sequence[Sequence[object]], parse_all: Parser | None = None) -> Sheet:
    width = max(map(len, rows), default=0)
    require_size(len(rows), width)
    filled = {
        line: [*row, *[""] * (width - len(row))]
        for line, row in enumerate(rows, 1)
        if any(map(text_of, row))
    }
    return Sheet(name, pd.DataFrame(list(filled.values()), list(filled), dtype=object), parse_all)


def require_size(rows: int, columns: int, most: int = MAX_CELLS) -> None:
    if columns > MAX_COLUMNS:
        raise BloomwheelError(f"It has more than {MAX_COLUMNS:,} columns. Split it.")
    if rows * columns > most:
        raise BloomwheelError(
            f"It spans at least {rows:,} rows by {columns:,} columns, and the limit is {most:,} "
            "cells. Split it by year."
        )
