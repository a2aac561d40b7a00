"""The one reader: bytes in, tables of readings out."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from ingest.formats.detection import sheets_of
from ingest.formats.sheets import Sheet
from ingest.readings import LeftOut, Readings, ReadingTable
from ingest.tables.body import Body
from ingest.tables.classes import divider_of
from ingest.tables.columns import long_columns, wide_columns
from ingest.tables.contents import with_roles_from_contents
from ingest.tables.headers import Header, find_header, roles_of
from ingest.tables.rows import locate
from ingest.tables.transposed import to_long_table
from ingest.text.cells import distinct, text_of
from ingest.text.numbers import is_number, proven_marks
from models.errors import BloomwheelError
from models.import_choices import ALL, Choices, ColumnRole, DecimalMark, ImportQuestion

_SAMPLED_ROWS = 3_000
_MAX_SECTIONS = 200


def read_table(content: bytes, choices: Choices) -> Readings:
    sheets = [each for each in sheets_of(content, choices.encoding) if len(each.cells)]
    names = {sheet.name: sheet.name for sheet in sheets if sheet.name}
    if choices.sheet not in (None, ALL) and names:
        if choices.sheet not in names:
            raise ImportQuestion(f'It has no sheet "{choices.sheet}".', "sheet", names)
        sheets = [sheet for sheet in sheets if sheet.name == choices.sheet]
    tables: list[ReadingTable] = []
    faults: dict[str, BloomwheelError] = {}
    for sheet in sheets:
        try:
            tables += list(_tables_of(sheet, choices))
        except ImportQuestion as question:
            if question.option in ("role", "flag") and len(sheets) > 1 and not choices.sheet:
                answers = {**names, ALL: "All of them: they are one place"}
                raise ImportQuestion("It has several sheets.", "sheet", answers) from question
            raise
        except BloomwheelError as error:
            faults[sheet.name] = error
    if not tables:
        raise next(iter(faults.values()), BloomwheelError("It is empty. Export it again."))
    unread = (f'the sheet "{name}". {error}'.rsplit(". ", 1)[0] for name, error in faults.items())
    return Readings(tuple(tables), tuple(map(LeftOut, unread)), tuple(names))


def headers_of(content: bytes, choices: Choices) -> dict[str, Header]:
    """By the name of each sheet that has one, without reading the rest."""
    found = {}
    for sheet in sheets_of(content, choices.encoding):
        try:
            found[sheet.name] = find_header(sheet, choices)
        except BloomwheelError:
            continue
    return found


def _tables_of(sheet: Sheet, choices: Choices) -> Iterator[ReadingTable]:
    header = find_header(sheet, choices)
    cells = sheet.cells.loc[header.first_data_line :]
    if cells.empty:
        raise BloomwheelError("It has column names but no rows. Export it again.")
    sample = [row for line, row in sheet.top.items() if line >= header.first_data_line]
    roles = roles_of(header, sample, choices)
    numeric = [
        p
        for p, role in enumerate(roles)
        if role in (ColumnRole.MEASUREMENT, ColumnRole.VALUE, ColumnRole.DEPTH)
    ]
    marks = proven_marks(pd.unique(cells.iloc[:_SAMPLED_ROWS][numeric].to_numpy().ravel()))
    if sheet.parse_all:
        # Until the decimal mark is certain, numbers have to stay text.
        mark = marks[0] if len(marks) == 1 else None
        plain = [p for p in numeric if mark and any(is_number(row[p]) for row in sample)]
        cells = sheet.parse_all(
            header.first_data_line, [] if header.across else plain, mark or DecimalMark.POINT
        )
    body = Body(header, cells, roles, choices, marks)
    if header.across:
        yield _table(sheet, header, to_long_table(body, sheet.cells.loc[: header.line - 1]))
        return
    for section in _sections(body):
        yield _table(sheet, header, with_roles_from_contents(section))


def _sections(body: Body) -> Iterator[Body]:
    """Exports that were joined repeat their header, not always with the same columns."""
    header, cells = body.header, body.cells
    place = (body.places(ColumnRole.DATE) or [0])[0]
    name = header.names[place]
    again = [
        cells.index[np.flatnonzero(cells[p].to_numpy() == name)]
        for p in cells
        if name and cells[p].dtype.kind == "O"
    ]
    start = header.first_data_line
    for count, line in enumerate(sorted({line for lines in again for line in lines})):
        names = [text_of(cell) for cell in cells.loc[line]]
        if names == body.header.names:
            continue
        if count > _MAX_SECTIONS:
            raise BloomwheelError(f"Its columns change more than {_MAX_SECTIONS} times. Split it.")
        if len(part := cells.loc[start : line - 1]):
            yield replace(body, cells=part, left_out=[], doubts=[])
        units = dict(zip(header.names, header.units, strict=True))
        dated = [header.names[p] for p in header.dated]
        changed = replace(
            header,
            names=names,
            units=[units.get(each, "") for each in names],
            dated=[p for p, each in enumerate(names) if each in dated],
        )
        body = replace(body, header=changed, roles=roles_of(changed, [], body.choices))
        start = line + 1
    if len(part := cells.loc[start:]):
        yield replace(body, cells=part, left_out=[], doubts=[])


def _table(sheet: Sheet, header: Header, body: Body) -> ReadingTable:
    located = locate(body)
    body, rows = located.body, located.rows
    _require_named_cells(body)
    read_columns = long_columns if body.is_long else wide_columns
    columns = read_columns(body, rows) if len(rows.time) else []
    if not columns:
        why = f" It left out {body.left_out[0]}." if body.left_out else ""
        raise BloomwheelError(f"It has no column of numbers beside its dates.{why} Add one.")
    if ignored := [f'"{body.header.names[p]}"' for p in body.places(ColumnRole.IGNORED)]:
        body.left_out.append(LeftOut(f"the columns that are ignored: {', '.join(ignored)}"))
    shape = "a row for each result" if body.is_long else "a column for each variable"
    named = zip(body.header.names, body.roles, strict=True)
    divider = None if header.across else divider_of(body, rows)
    decimal = body.marks[0] if len(body.marks) == 1 else None
    return ReadingTable(
        sheet=sheet.name,
        layout=header.layout,
        signature=header.signature,
        shape="a column for each sample" if header.across else shape,
        header_line=header.line,
        roles={} if header.across else {name: role for name, role in named if name},
        stations=located.stations,
        columns=tuple(columns),
        left_out=tuple(body.left_out),
        settled=Choices(dates=located.order, decimal=decimal),
        depth_unit_unknown=located.depth_unit_unknown,
        divider=divider,
        doubts=tuple(body.doubts),
    )


def _require_named_cells(body: Body) -> None:
    """A number beyond the last name is what an unquoted decimal comma looks like."""
    last = max((place for place, name in enumerate(body.header.names) if name), default=0)
    for place in range(last + 1, len(body.header.names)):
        codes, found = distinct(body.cells[place])
        numbers = np.array([is_number(text) for text in found], bool)[codes]
        if numbers.any():
            raise BloomwheelError(
                f"Line {body.cells.index[numbers].min()} has more cells than there are column "
                "names. Name every column, and put numbers that hold a comma in quotes."
            )
