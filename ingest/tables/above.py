"""What the lines above a table say of its rows: their date, station, sample or unit."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import pandas as pd

from ingest.readings import Column
from ingest.tables.body import Body
from ingest.tables.roles import date_parts, is_date_of_lab_work, is_sampling_date, role_called
from ingest.tables.taxa import is_taxon
from ingest.text.cells import letters_of, text_of
from ingest.text.dates import date_within, looks_like_date
from ingest.text.flags import is_legend, may_qualify
from ingest.text.places import CONTROL_WORD, FINISHED_WATER
from models.errors import BloomwheelError
from models.import_choices import ColumnRole, question
from models.measures.names import name_of
from models.measures.quantities import identity_of, is_known_quantity, needs_unit
from models.measures.units import converts, is_unit, split_unit

CELL_ROLES = (
    ColumnRole.DATE,
    ColumnRole.STATION,
    ColumnRole.SAMPLE,
    ColumnRole.DEPTH,
    ColumnRole.REPORTED,
    ColumnRole.SAMPLE_TYPE,
    ColumnRole.IGNORED,
)
_LABELLED = re.compile(r"#? ?([^\W\d][^:=]{0,40}?) ?[:=] ?(.*)")
_MULTIPLIER = re.compile(r"[x×] ?1,?000\b|[x×] ?10(\^|\*\*|[³⁶])|in thousands", re.IGNORECASE)
_ABOUT_ALL = re.compile(r"\b(all|results?|values?|units?|concentrations?|counts)\b", re.IGNORECASE)
_LONGEST_TITLE = 14  # words. Anything longer is prose.


@dataclass(frozen=True)
class _Statement:
    """A cell outside the columns, with the label that it follows, if any."""

    line: int
    place: int
    label: str
    value: str

    @property
    def address(self) -> str:
        return f"{letters_of(self.place)}{self.line}"


def with_cells_above(body: Body) -> Body:
    """Return the table with a column for each cell above it that speaks of all of its rows."""
    said = list(_statements(body.header.above))
    for address in sorted(body.choices.cells.keys() - {each.address for each in said}):
        if body.choices.cells[address] is not ColumnRole.IGNORED:
            raise BloomwheelError(f"It has nothing in cell {address} above its table.")
    roles = {each: _role_of(each, body) for each in said}
    body.cell_texts.update(
        (
            each.address,
            each.value if roles[each] is ColumnRole.IGNORED else each.label or each.value,
        )
        for each in said
        if each.address in body.choices.cells
    )
    date = _sampling_date(body, roles)
    if date:
        roles = {each: role for each, role in roles.items() if role is not ColumnRole.DATE}
        return _as_certificate(body, roles | {date: ColumnRole.DATE})
    for each, role in roles.items():
        is_chosen = each.address in body.choices.cells
        is_wanted = role is ColumnRole.STATION and not body.header.layout.station
        is_wanted |= role is ColumnRole.SAMPLE_TYPE and bool(CONTROL_WORD.search(each.value))
        if role and (is_chosen or (is_wanted and not body.places(role))):
            body.cells_above[each.address] = role
            if role is not ColumnRole.IGNORED:
                body = body.with_column(each.label or each.address, role, each.value)
        elif each.value not in body.header.headings or len(set(body.header.headings) - {""}) < 2:
            ask_about_title(body, each.address, each.value)
    return body


def labels_of_cells(rows: Mapping[int, list[str]]) -> dict[str, str]:
    """Return what each cell above a table is known by, by address: its label, or else its text."""
    return {each.address: each.label or each.value for each in _statements(rows)}


def with_unit_above(body: Body, columns: list[Column]) -> list[Column]:
    """Give the columns that lack a unit the one that a title states for them."""
    lacking = [
        column
        for column in columns
        if not column.unit and (column.taxon or _is_concentration(column))
    ]
    titles = [" ".join(row).strip() for row in body.header.above.values()]
    stated = [(title, split_unit(title.rstrip("."))[1]) for title in titles] if lacking else []
    with_unit = {}
    for column in lacking:
        is_count = bool(column.taxon) or "cyanobacteria" in name_of(column.meaning)
        units = {
            unit
            for title, unit in stated
            if is_unit(unit)
            and converts(unit, "cells/mL" if is_count else "µg/L")
            and not re.search(r"\d ?(ppb|[µμunm]g|cells)", title)  # a level, such as "0.3 µg/L"
            and _is_about(title, column)
        }
        if len(units) == 1:
            with_unit[column] = replace(column, unit=units.pop())
    return [with_unit.get(column, column) for column in columns]


def _is_concentration(column: Column) -> bool:
    return needs_unit(column.meaning) or identity_of(column.meaning, "") == "chlorophyll_a"


def _is_about(title: str, column: Column) -> bool:
    """Return whether a title that states a unit names a column, or is about all of them."""
    subject = re.sub(r" (results )?in$", "", split_unit(title.rstrip("."))[0], flags=re.I)
    if is_known_quantity(subject) or is_taxon(subject):
        is_of_counts = bool(column.taxon) and identity_of(subject, "") == "cyanobacteria"
        return is_of_counts or identity_of(subject, "") == identity_of(column.meaning, "")
    return bool(_ABOUT_ALL.search(title))


def _statements(rows: Mapping[int, list[str]]) -> Iterator[_Statement]:
    for line, row in rows.items():
        filled, label = [(place, cell) for place, cell in enumerate(row) if cell], ""
        for place, cell in filled:
            labelled = None if looks_like_date(cell) else _LABELLED.fullmatch(cell)
            if labelled and labelled[2]:
                yield _Statement(line, place, labelled[1], labelled[2])
                label = ""
            elif labelled or (
                not label and _is_label(cell, next(filter(None, row[place + 1 :]), ""))
            ):
                label = labelled[1] if labelled else cell
            else:
                yield _Statement(line, place, label, cell)
                label = ""


def _is_label(cell: str, following: str) -> bool:
    if not following or date_within(cell):
        return False
    return bool(role_called(cell) or name_of(cell) == "sample" or looks_like_date(following))


def _role_of(statement: _Statement, body: Body) -> ColumnRole | None:
    chosen = body.choices.cells.get(statement.address)
    by_label = {name_of(name): role for name, role in body.choices.roles.items()}
    role = chosen or by_label.get(name_of(statement.label)) or role_called(statement.label)
    if not statement.label and not chosen and re.search("sampled|collected", statement.value, re.I):
        role = ColumnRole.DATE
    if role in (ColumnRole.DATE, ColumnRole.REPORTED) and not date_within(statement.value):
        if chosen:
            raise BloomwheelError(f"Cell {statement.address} holds no date. Choose another.")
        return None
    return role if role in CELL_ROLES else None


def _sampling_date(body: Body, roles: Mapping[_Statement, ColumnRole | None]) -> _Statement | None:
    """Return the cell that dates the rows, unless a column does. Ask where that is not plain."""
    named = [each for each, role in roles.items() if role is ColumnRole.DATE]
    if chosen := [each for each in named if each.address in body.choices.cells]:
        return chosen[0]
    own, names = body.places(ColumnRole.DATE), body.header.names
    of_lab_work = (
        own if own and is_date_of_lab_work(names[own[0]]) and not body.is_chosen(own[0]) else []
    )
    own = [] if of_lab_work else own
    if own and (body.is_chosen(own[0]) or is_sampling_date(names[own[0]])):
        return None
    if (own and not (named and body.is_long)) or date_parts(names):
        return None
    if not own and len({date_within(each.value) for each in named}) == 1:
        return named[0]
    others = own or of_lab_work or body.places(ColumnRole.REPORTED)
    if own and body.text(ColumnRole.DATE).nunique() > 3:
        return None  # a record of many samples, with a note about one of them
    above = named or [role for role in roles if date_within(role.value)]
    if cells := {f"{e.address}=date": f"{e.label} {e.value}".strip()[:60] for e in above}:
        instead = (
            f' If it is in a column, give "{names[others[0]]}" the role "date".' if others else ""
        )
        text = f"Which cell gives the day on which the sample was taken?{instead}"
        body.questions.append(question(text, "cell", cells, above[0].address))
        return above[0]
    if others:
        text = f'Its only dates are in "{names[others[0]]}", which may not be the day of sampling.'
        answers = {f"{names[p]}=date": f'"{names[p]}" is the day of sampling' for p in others}
        body.questions.append(question(text, "role", answers, names[others[0]]))
        body.roles[others[0]] = ColumnRole.DATE
    return None


def _as_certificate(body: Body, roles: Mapping[_Statement, ColumnRole | None]) -> Body:
    """Add a column for each labelled cell. Lower down, the same labels begin the next sample."""
    labels = {role.label for role in roles} - {""}
    rows = {
        line: list(map(text_of, row))
        for line, row in zip(body.cells.index, body.cells.to_numpy().tolist(), strict=True)
    }
    has_title = any(not role.label and roles[role] is ColumnRole.DATE for role in roles)
    later = [
        each
        for each in _statements(rows)
        if each.label in labels
        or (has_title and not each.label and date_within(each.value) not in ("", each.value))
    ]
    headers = [line for line, row in rows.items() if row == body.header.names]
    later = [each for each in later if each.line not in headers]
    cells = body.cells.drop(index=list({*headers, *(each.line for each in later)}))
    demoted: list[ColumnRole] = [
        ColumnRole.REPORTED if own is ColumnRole.DATE else own for own in body.roles
    ]
    body = replace(body, cells=cells, roles=demoted)
    for first, role in roles.items():
        if not first.label and role in (None, ColumnRole.IGNORED):
            ask_about_title(body, first.address, first.value)
            continue
        if role and first.address not in (asked.column for asked in body.questions):
            body.cells_above[first.address] = role
        if role in (ColumnRole.STATION, ColumnRole.SAMPLE) and body.places(role):
            role = role if first.address in body.choices.cells else None
        is_date = role in (ColumnRole.DATE, ColumnRole.REPORTED)
        values = {
            each.line: date_within(each.value) if is_date else each.value
            for each in [first, *later]
            if each.label == first.label
        }
        column = pd.Series(values, dtype=object).sort_index().reindex(cells.index, method="ffill")
        if role is ColumnRole.DATE:  # a lone cell is a title or a footnote
            column[[sum(map(bool, rows[line])) < 2 for line in cells.index]] = ""
        body = body.with_column(first.label or first.address, role or ColumnRole.IGNORED, column)
    return body


def ask_about_title(body: Body, address: str, text: str) -> None:
    """Ask about a title or footnote that may change what all of the results mean."""
    choices = body.choices
    set_aside = [
        choices.cell_texts.get(a) for a, role in choices.cells.items() if role is ColumnRole.IGNORED
    ]
    if address in choices.cells:
        body.cell_texts[address] = text
    if choices.cells.get(address) is ColumnRole.IGNORED or text in set_aside:
        return
    is_title = len(text.split()) <= _LONGEST_TITLE and not is_legend(text)
    is_other_water = (
        is_title and not body.places(ColumnRole.STATION) and FINISHED_WATER.search(text)
    )
    is_telling = is_title and (may_qualify(text) or CONTROL_WORD.search(text))
    if is_other_water or is_telling or _MULTIPLIER.search(text):
        answers = {f"{address}={ColumnRole.IGNORED}": "It makes no difference: store the results"}
        asked = (
            f'Cell {address} says "{text:.60}". If that changes what the results mean, correct the '
            "file or give it to another site."
        )
        body.questions.append(question(asked, "cell", answers, address, to_store=True))
