"""Some rows of a sheet as they stand in the file, each cell marked with what it became."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from ingest.formats.sheets import Sheet
from ingest.readings import DOUBTED, REJECTED, LeftOut, ReadingTable
from ingest.tables.headers import find_header, unnamed_column
from ingest.text.cells import letters_of, text_of
from ingest.text.dates import DAY
from ingest.text.numbers import is_limit, is_number
from models import words
from models.errors import BloomwheelError
from models.import_choices import Choices, ColumnRole
from models.measures.units import symbol_of

_LINES_ABOVE, _FIRST_LINES, _MOST_LINES, _MOST_COLUMNS = 25, 10, 32, 200
_LONGEST_CELL = 60
_READ_BUT_NOT_STORED = ("outside", "from another station", "dated in the future")


class CellUse(StrEnum):
    RESULT = "result"
    LIMIT = "limit"  # a result that is below or above a limit
    LABEL = "label"  # it says when, where or what a result is
    DOUBTED = "doubted"
    LEFT_OUT = "left-out"
    UNUSED = "unused"


@dataclass(frozen=True)
class SheetColumn:
    place: int
    letters: str
    header: str
    role: ColumnRole | None  # None where the table has a column for each sample


@dataclass(frozen=True)
class SheetRow:
    line: int
    cells: tuple[tuple[str, CellUse, str], ...]  # the text, its use, and what it became
    note: str = ""  # why it is left out


@dataclass(frozen=True)
class SheetView:
    columns: tuple[SheetColumn, ...]
    rows: tuple[SheetRow, ...]
    header_line: int  # 0 where there is none
    cells_above: dict[str, ColumnRole]  # by address, such as "B3"
    is_whole: bool

    def holds_results(self, column: int) -> bool:
        """Return whether the column at a place in `columns` shows any result."""
        return any(row.cells[column][1] in (CellUse.RESULT, CellUse.LIMIT) for row in self.rows)


def view_of(
    sheet: Sheet,
    choices: Choices,
    tables: Sequence[ReadingTable] = (),
    left_out: Sequence[LeftOut] = (),
    unwanted: Collection[int] = (),
) -> SheetView:
    """Return the top of a sheet, and examples of each kind of row that is left out or doubted.

    `tables` are those read from it, if any could be. `unwanted` are columns that are not kept.
    """
    header_line, named = _header_of(sheet, choices, tables)
    reasons = {line: out.reason for out in left_out for line, _ in out.lines}
    examples = [line for out in left_out for line, _ in out.lines[:2]]
    lines = _lines_shown(sheet, header_line, tables, examples)
    grid = {line: list(map(text_of, sheet.cells.loc[line])) for line in lines}
    width = sheet.cells.shape[1]
    places = [place for place in range(width) if any(row[place] for row in grid.values())]
    places = places[:_MOST_COLUMNS]
    above = {address: role for table in tables for address, role in table.cells_above.items()}
    results = _results_on(lines, tables, unwanted)
    # These rows were read, and left out afterwards.
    elsewhere = {line for line, why in reasons.items() if why.startswith(_READ_BUT_NOT_STORED)}
    results = {cell: use for cell, use in results.items() if cell[0] not in elsewhere}
    lines_used = {line for line, _ in results}
    first_result = min((int(c.rows.line.min()) for t in tables for c in t.columns), default=0)

    def use_of(line: int, place: int) -> tuple[CellUse, str]:
        if line < header_line:
            role = above.get(f"{letters_of(place)}{line}", ColumnRole.IGNORED)
            return CellUse.UNUSED if role is ColumnRole.IGNORED else CellUse.LABEL, ""
        if line == header_line:
            return CellUse.LABEL, ""
        if (line, place) in results:
            return results[line, place]
        if (line, -1) in results and is_number(grid[line][place]):  # a column for each sample
            return CellUse.LIMIT if is_limit(grid[line][place]) else CellUse.RESULT, ""
        if line < first_result and line not in reasons and tables[0].places:
            return CellUse.LABEL, ""  # a row of units or limits
        if line not in lines_used:
            return CellUse.LEFT_OUT if line in reasons else CellUse.UNUSED, reasons.get(line, "")
        role = named.get(place, ("", ColumnRole.VARIABLE))[1]
        is_label = role not in (ColumnRole.IGNORED, ColumnRole.MEASUREMENT, ColumnRole.VALUE)
        return CellUse.LABEL if is_label else CellUse.UNUSED, ""

    return SheetView(
        columns=tuple(
            SheetColumn(place, letters_of(place), name or unnamed_column(place), role)
            for place in places
            for name, role in [named.get(place, ("", None if tables else ColumnRole.MEASUREMENT))]
        ),
        rows=tuple(
            SheetRow(
                line,
                tuple((row[place][:_LONGEST_CELL], *use_of(line, place)) for place in places),
                reasons.get(line, ""),
            )
            for line, row in grid.items()
        ),
        header_line=header_line,
        cells_above=above,
        is_whole=len(lines) == len(sheet.cells) and not sheet.parse_all,
    )


def _header_of(
    sheet: Sheet, choices: Choices, tables: Sequence[ReadingTable]
) -> tuple[int, dict[int, tuple[str, ColumnRole]]]:
    """Return the line of the names, and each column's name and role."""
    if tables:
        named = [item for table in reversed(tables) for item in enumerate(table.places)]
        return tables[0].header_line, dict(sorted(named, key=lambda item: bool(item[1][0])))
    with suppress(BloomwheelError):
        header = find_header(sheet, choices)
        roles = header.roles([], choices)
        return header.line, dict(enumerate(zip(header.names, roles, strict=True)))
    return 0, {}


def _lines_shown(
    sheet: Sheet, header_line: int, tables: Sequence[ReadingTable], examples: list[int]
) -> list[int]:
    every = sheet.cells.index
    below = every[every > header_line][: _MOST_LINES if not tables else _FIRST_LINES // 2].tolist()
    for column in (column for table in tables for column in table.columns[:_MOST_COLUMNS]):
        examples = [*examples, *(line for line, _ in [*column.doubted, *column.rejected][:3])]
    first = [column.rows.line[:_FIRST_LINES] for table in tables for column in table.columns[:50]]
    used = np.unique(np.concatenate([every[:0], *first]))[:_FIRST_LINES].tolist()
    wanted = [line for line in dict.fromkeys([*below, *used, *examples]) if line in every]
    return sorted({*every[every <= header_line][-_LINES_ABOVE:].tolist(), *wanted[:_MOST_LINES]})


def _results_on(
    lines: list[int],
    tables: Sequence[ReadingTable],
    unwanted: Collection[int],
) -> dict[tuple[int, int], tuple[CellUse, str]]:
    """Return what became of each result on some lines, by its line and place."""
    found, shown = {}, {}
    for column in (column for table in tables for column in table.columns):
        rows = column.rows
        if id(rows) not in shown:
            shown[id(rows)] = np.flatnonzero(np.isin(rows.line, lines)).tolist()
        for at in shown[id(rows)] if column.place not in unwanted else ():
            line, second = int(rows.line[at]), int(rows.time[at].astype(np.int64))
            value, sign = float(column.value[at]), str(column.qualifier[at])
            if sign == REJECTED:
                found[line, column.place] = CellUse.LEFT_OUT, "Rejected"
            elif sign == DOUBTED:
                found[line, column.place] = (
                    CellUse.DOUBTED,
                    f"It {column.doubted.get((line, second))}",
                )
            elif not np.isnan(value):
                result = words.result(value, sign, symbol_of(column.unit), digits=6)
                became = (
                    f"{words.capital(column.meaning)}, {words.day_name(second // DAY)}: {result}"
                )
                found[line, column.place] = CellUse.LIMIT if sign else CellUse.RESULT, became
    return found
