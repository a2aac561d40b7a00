"""What stands around a table's cells: headings, a row of limits, and notes at its side."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ingest.readings import LeftOut
from ingest.tables.body import Body
from ingest.tables.headers import unnamed_column
from ingest.tables.roles import role_called
from ingest.tables.taxa import division_named, is_taxon
from ingest.text.cells import distinct, letters_of, matching, text_of, texts
from ingest.text.numbers import is_number
from ingest.text.places import FINISHED_WATER
from models.errors import BloomwheelError
from models.import_choices import ColumnRole
from models.measures.names import name_of
from models.measures.quantities import is_known_quantity, is_vague
from models.measures.units import is_unit, split_unit

_SERIAL_NUMBER = re.compile(r"\d\d[A-Z]\d{6}|^\d{6,}$")
_SHARED = (ColumnRole.DATE, ColumnRole.TIME, ColumnRole.VARIABLE, ColumnRole.TAXON)
_NO_PLACE = (
    r"^$|\d{4}|\d[-/.]\d|^(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(uary|ruary|ch|il|e|y|ust"
    r"|t|tember|ober|ember)?\b|^(spring|summer|autumn|fall|winter|week \d+)$"
)
_MOST_SECTIONED = 20_000  # rows. Nobody types headings into a longer table.
_LIMIT_ROWS = 4  # at either end of the table, among which a row of limits is looked for


def without_side_notes(body: Body) -> Body:
    """Set aside what stands beyond an empty column, to the right of the last name.

    A number straight after the last name is what an unquoted decimal comma looks like.
    """
    names = body.header.names
    beside = list(
        range(max((p + 1 for p, name in enumerate(names) if name), default=1), len(names))
    )
    filled = [place for place in beside if (texts(body.cells[place]) != "").any()]
    if filled and filled[0] > beside[0]:
        body.left_out.append(LeftOut(f"the notes beside the table, in {unnamed_column(filled[0])}"))
        return body.without_columns(beside)
    for place in filled:
        codes, found = distinct(body.cells[place])
        numbers = np.array([is_number(text) for text in found], bool)[codes]
        if numbers.any():
            raise BloomwheelError(
                f"Line {body.cells.index[numbers].min()} has more cells than there are column "
                "names. Name every column, and put numbers that hold a comma in quotes."
            )
    return body


def by_heading(body: Body) -> Iterator[Body]:
    """Yield a table for each place that heads some of the columns, or else the whole table."""
    names, headings = list(body.header.names), list(body.header.headings)
    own = [p for p, name in enumerate(names[: len(headings)]) if name and headings[p]]
    own = [p for p in own if body.roles[p] not in _SHARED and headings[p] != names[p]]
    # A heading that stands over the dates too is about neither a quantity nor a place.
    over_dates = [headings[p] for p in body.places(ColumnRole.DATE) if p < len(headings)]
    own = [place for place in own if headings[place] not in over_dates]
    of_quantities = [p for p in own if is_known_quantity(headings[p]) or is_taxon(headings[p])]
    for place in of_quantities:
        name, heading = names[place], headings[place]
        if is_vague(name):
            names[place] = (
                heading if split_unit(heading)[1] else f"{heading} {_in_brackets(name)}".strip()
            )
        elif role_called(name) in (ColumnRole.QUALIFIER, ColumnRole.LIMIT, ColumnRole.UNIT):
            names[place] = f"{split_unit(heading)[0]} {name}"
        elif not _is_explained(name):  # "Microcystin" over "Raw" and "Finished"
            names[place], headings[place] = heading, name
    renamed = [p for p in of_quantities if names[p] != body.header.names[p]]
    roles = [
        ColumnRole.MEASUREMENT if place in renamed and is_vague(name) else role
        for place, (name, role) in enumerate(zip(body.header.names, body.roles, strict=True))
    ]
    body = replace(body, header=replace(body.header, names=names), roles=roles)
    places = list(dict.fromkeys(headings[p] for p in own))
    measured = [
        (names[p], headings[p]) for p in own if not role_called(names[p]) or is_vague(names[p])
    ]
    is_repeated = len(set(measured)) > len({name for name, _ in measured})
    are_places = len(places) > 1 and (is_repeated or any(map(FINISHED_WATER.search, places)))
    if not are_places or any(_SERIAL_NUMBER.search(p) or _is_explained(p) for p in places):
        yield body
        return
    for heading in places:
        part = body.part(body.cells).without_columns([p for p in own if headings[p] != heading])
        first = body.header.headings.index(heading) if heading in body.header.headings else None
        if first is not None:
            part.cells_above[f"{letters_of(first)}{body.header.line - 1}"] = ColumnRole.STATION
        yield part.with_column("Heading", ColumnRole.STATION, heading)


def with_section_headings(body: Body) -> Body:
    """Turn rows such as "North Basin", each above its own dated rows, into a column of stations."""
    dated = body.places(ColumnRole.DATE)
    if not dated or body.places(ColumnRole.STATION) or len(body.cells) > _MOST_SECTIONED:
        return body
    first, lines = texts(body.cells[dated[0]]), body.cells.index
    is_heading = ~matching(first, _NO_PLACE) & matching(first.shift(-1, fill_value=""), r"\d")
    if is_heading.sum() < 2:
        return body
    is_heading &= (body.cells.map(text_of) != "").sum(axis=1).to_numpy() == 1
    is_heading &= [not _is_explained(text) and not division_named(text) for text in first]
    if first[is_heading].nunique() < 2:
        return body
    places = first.where(is_heading).ffill().fillna("")
    rows = replace(body, cells=body.cells.drop(index=lines[is_heading]))
    return rows.with_column("Section", ColumnRole.STATION, places)


def with_limit_rows(body: Body) -> Body:
    """Turn a row such as "Reporting limit" into a column of limits beside each measurement."""
    if body.places(ColumnRole.VALUE):
        return body
    measured = body.places(ColumnRole.MEASUREMENT)
    index = body.cells.index
    for line in index[:_LIMIT_ROWS].union(index[-_LIMIT_ROWS:]):
        row = list(map(text_of, body.cells.loc[line]))
        label = next(filter(None, row), "").rstrip(":")
        if role_called(label) is not ColumnRole.LIMIT:
            continue
        body = replace(body, cells=body.cells.drop(index=line))
        for place in (place for place in measured if is_number(row[place])):
            words = split_unit(body.header.names[place])[0]
            body = body.with_column(f"{words} {name_of(label)}", ColumnRole.LIMIT, row[place])
    return body


def _in_brackets(name: str) -> str:
    unit = split_unit(name)[1]
    return f"({unit})" if unit else ""


def _is_explained(name: str) -> bool:
    """Return whether a name says something other than a place."""
    return any(fits(name) for fits in (is_known_quantity, is_taxon, is_vague, is_unit, role_called))
