"""The one reader: bytes in, tables of readings out."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from ingest.formats.detection import ParsedFile
from ingest.formats.sheets import Sheet
from ingest.readings import LeftOut, Readings, ReadingTable, lines_left_out
from ingest.tables.above import with_cells_above, with_unit_above
from ingest.tables.body import Body
from ingest.tables.classes import ask_about_classes, sole_labels, spare_columns
from ingest.tables.columns import long_columns, wide_columns
from ingest.tables.contents import with_roles_from_contents
from ingest.tables.headers import Header, find_header, unnamed_column
from ingest.tables.margins import (
    by_heading,
    with_limit_rows,
    with_section_headings,
    without_side_notes,
)
from ingest.tables.rows import locate
from ingest.tables.transposed import to_long_table
from ingest.text.cells import text_of
from ingest.text.numbers import is_number, proven_marks
from ingest.text.places import FINISHED_WATER, is_raw_and_finished
from models.errors import BloomwheelError
from models.import_choices import (
    ALL,
    Choices,
    ColumnRole,
    DecimalMark,
    HiddenRows,
    ImportQuestion,
    Question,
    question,
)
from models.measures.names import name_of

_SAMPLED_ROWS = 3_000
_MAX_SECTIONS = 200


def require_readable(readings: Readings) -> None:
    """Raise the questions without which a file's readings cannot even be listed."""
    asked = [each for table in readings.tables for each in table.questions]
    if needed := [each for each in asked if not each.is_about_storing]:
        sheets = readings.questions if any(each.option != "dates" for each in needed) else ()
        raise ImportQuestion(*sheets, *needed)


def read_parsed(file: ParsedFile, choices: Choices) -> Readings:
    """Return a file's readings as far as they can be proposed, with all that is still open.

    A column that only tells raw water from finished needs no question: it names the station.
    """
    readings = _read_sheets(file, choices)
    asked = (question for table in readings.tables for question in table.questions)
    roles = {q.column: ColumnRole.STATION for q in asked if is_raw_and_finished(q.places)}
    if not roles:
        return readings
    again = _read_sheets(file, replace(choices, roles={**roles, **choices.roles}))
    tables = (replace(t, settled=Choices(roles=roles).over(t.settled)) for t in again.tables)
    return replace(again, tables=tuple(tables))


def _read_sheets(file: ParsedFile, choices: Choices) -> Readings:
    sheets = [each for each in file.sheets(choices.encoding) if len(each.cells)]
    names = {sheet.name: sheet.name for sheet in sheets if sheet.name}
    if choices.sheet not in (None, ALL) and names:
        if choices.sheet not in names:
            raise ImportQuestion(question(f'It has no sheet "{choices.sheet}".', "sheet", names))
        sheets = [sheet for sheet in sheets if sheet.name == choices.sheet]
    tables: list[ReadingTable] = []
    faults: dict[str, BloomwheelError] = {}
    for sheet in sheets:
        try:
            tables += list(_tables_of(sheet, choices))
        except BloomwheelError as error:
            faults[sheet.name] = error
    if not tables:
        raise next(iter(faults.values()), BloomwheelError("It is empty. Export it again."))
    unread = (f'the sheet "{name}". {error}'.rsplit(". ", 1)[0] for name, error in faults.items())
    read = {table.sheet: table.sheet for table in tables}
    read |= {name: name for name, error in faults.items() if isinstance(error, ImportQuestion)}
    asked: list[Question] = []
    is_by_water = is_raw_and_finished(read) or (
        len(read) == 1 and FINISHED_WATER.search(tables[0].sheet)
    )
    if is_by_water and not (choices.sheet or faults) and all(t.stations == ("",) for t in tables):
        tables = [replace(table, stations=(table.sheet,)) for table in tables]
    elif len(read) > 1 and choices.sheet != ALL:
        answers = {**read, ALL: "All of them: they are one place"}
        asked = [
            question(
                "It has readings on several sheets. Which is this site?",
                "sheet",
                answers,
                to_store=True,
            )
        ]
    elif not choices.sheet and any(map(FINISHED_WATER.search, read)):
        text = f'Its sheet is called "{tables[0].sheet}". Choose it only if that is this site.'
        asked = [question(text, "sheet", read, to_store=True)]
    elif open_questions := [e for e in faults.values() if isinstance(e, ImportQuestion)]:
        raise open_questions[0]
    return Readings(tuple(tables), tuple(map(LeftOut, unread)), tuple(names), tuple(asked))


def headers_of(file: ParsedFile, choices: Choices) -> dict[str, Header]:
    """Return each sheet's header by the sheet's name, without reading the rest."""
    found = {}
    for sheet in file.sheets(choices.encoding):
        try:
            found[sheet.name] = find_header(sheet, choices)
        except BloomwheelError:
            continue
    return found


def _tables_of(sheet: Sheet, choices: Choices) -> Iterator[ReadingTable]:
    found = find_header(sheet, choices)
    header = _with_chosen_names(found, choices)
    cells = sheet.cells.loc[header.first_data_line :]
    if cells.empty:
        raise BloomwheelError("It has column names but no rows. Export it again.")
    sample = [row for line, row in sheet.top.items() if line >= header.first_data_line]
    roles = header.roles(sample, choices)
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
        above = sheet.cells.loc[: header.line - 1]
        yield _table(sheet, found, to_long_table(_shown_rows(sheet, body), above))
        return
    for part in (part for section in _sections(body) for part in by_heading(section)):
        part = _shown_rows(sheet, part)
        whole = with_cells_above(with_section_headings(with_limit_rows(without_side_notes(part))))
        yield _table(sheet, found, with_roles_from_contents(whole))


def _with_chosen_names(header: Header, choices: Choices) -> Header:
    """Name by its letter each column without a name that the user has spoken of."""
    spoken_of = set(map(name_of, [*choices.roles, *choices.columns]))
    names = [
        name or (unnamed_column(place) if name_of(unnamed_column(place)) in spoken_of else "")
        for place, name in enumerate(header.names)
    ]
    return header if names == header.names else replace(header, names=names)


def _shown_rows(sheet: Sheet, body: Body) -> Body:
    """Ask about hidden rows that hold results, or leave them out if the user has said so."""
    hidden = body.cells[body.cells.index.isin(sheet.hidden)] if sheet.hidden else body.cells[:0]
    if body.choices.hidden is HiddenRows.SKIP:
        body.left_out.extend(lines_left_out(hidden[0], "hidden"))
        return replace(body, cells=body.cells.drop(index=hidden.index))
    with_results = [
        line
        for line, row in zip(hidden.index, hidden.to_numpy().tolist(), strict=True)
        if any(is_number(text_of(cell)) for cell in row)
    ]
    if with_results and not body.choices.hidden:
        answers = {HiddenRows.SKIP.value: "Leave them out", HiddenRows.USE.value: "Use them"}
        text = f"It has hidden rows with results, such as line {with_results[0]}."
        body.questions.append(question(text, "hidden", answers, to_store=True))
    return body


def _sections(body: Body) -> Iterator[Body]:
    """Split a table at each repeat of its header.

    Exports that were joined repeat their header, not always with the same columns.
    """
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
            yield body.part(part)
        units = dict(zip(header.names, header.units, strict=True))
        dated = [header.names[p] for p in header.dated]
        changed = replace(
            header,
            names=names,
            units=[units.get(name, "") for name in names],
            dated=[p for p, each in enumerate(names) if each in dated],
        )
        body = replace(body, header=changed, roles=changed.roles([], body.choices))
        start = line + 1
    if len(part := cells.loc[start:]):
        yield body.part(part)


def _table(sheet: Sheet, header: Header, body: Body) -> ReadingTable:
    located = locate(body)
    body, rows = located.body, located.rows
    read_columns = long_columns if body.is_long else wide_columns
    columns = with_unit_above(body, read_columns(body, rows)) if len(rows.time) else []
    if not columns and not all(asked.is_about_storing for asked in body.questions):
        raise ImportQuestion(*body.questions)
    if not columns:
        why = f" It left out {body.left_out[0]}." if body.left_out else ""
        raise BloomwheelError(f"It has no column of numbers beside its dates.{why} Add one.")
    ignored = [p for p in body.places(ColumnRole.IGNORED) if p < len(header.names)]
    if listed := ", ".join(f'"{body.header.names[place]}"' for place in ignored):
        body.left_out.append(LeftOut(f"the columns that are ignored: {listed}"))
    shape = "a row for each result" if body.is_long else "a column for each variable"
    named = [] if header.across else list(zip(body.header.names, body.roles, strict=True))
    if header.across:  # its places are those of the table that it was turned into
        columns = [replace(column, place=-1) for column in columns]
    spare = spare_columns(body)
    ask_about_classes(body, rows, spare, columns)
    decimal = body.marks[0] if len(body.marks) == 1 else None
    return ReadingTable(
        sheet=sheet.name,
        layout=header.layout,
        signature=header.signature,
        shape="a column for each sample" if header.across else shape,
        header_line=header.line,
        roles={name: role for name, role in named if name},
        stations=located.stations,
        columns=tuple(columns),
        left_out=tuple(body.left_out),
        settled=Choices(
            dates=located.order,
            decimal=decimal,
            cell_texts=body.cell_texts,
            labels=sole_labels(body, spare),
        ),
        depth_unit_unknown=located.depth_unit_unknown,
        questions=tuple(body.questions),
        doubts=tuple(body.doubts),
        spare={} if header.across else {body.header.names[p]: body.cells[p] for p in spare},
        is_clocked=located.is_clocked,
        places=tuple(named[: len(header.names)]),
        cells_above=body.cells_above,
    )
