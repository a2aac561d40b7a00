"""A table with a column for each sample, turned into one with a row for each result."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from ingest.tables.body import Body
from ingest.tables.roles import role_called
from ingest.tables.taxa import division_named, is_taxon
from ingest.text.cells import text_of, texts
from ingest.text.numbers import is_number
from models.import_choices import ColumnRole
from models.measures.names import name_of
from models.measures.quantities import is_known_quantity
from models.measures.units import is_unit, split_unit

_UNIT_IN_TITLE = r"(?:cells|units|[µμu]m\^?[3³]|mm\^?[3³]) ?(?:/|per) ?m?l\b"
_ABOUT_SAMPLE = (
    ColumnRole.STATION,
    ColumnRole.DEPTH,
    ColumnRole.TIME,
    ColumnRole.SAMPLE,
    ColumnRole.SAMPLE_TYPE,
    ColumnRole.REPORTED,
)
_ABOUT_RESULT = (ColumnRole.LIMIT, ColumnRole.LIMIT_UNIT, ColumnRole.FRACTION)


def to_long_table(body: Body, above: pd.DataFrame) -> Body:
    """Turn a table that has a column for each sample into a long one.

    `above` holds the rows over the dates, which may give each sample's station or depth.
    """
    header, cells = body.header, body.cells
    labels = range(min(header.dated))
    named = [
        p
        for role in (ColumnRole.TAXON, ColumnRole.VARIABLE)
        for p in body.places(role)
        if p in labels
    ]
    place = named[0] if named else max(labels, key=lambda p: texts(cells[int(p)]).nunique())
    label = (
        body.text(ColumnRole.TAXON)
        if body.roles[place] is ColumnRole.TAXON
        else texts(cells[int(place)])
    )

    count = len(header.dated)
    of_samples = _rows_about_samples(body, pd.concat([above, cells]), labels)
    label = label.drop(list(of_samples), errors="ignore")
    dates = np.array(header.names, object)[header.dated]
    wide = [(header.names[place], ColumnRole.DATE, dates), *of_samples.values()]
    if all(role is not ColumnRole.SAMPLE for _, role, _ in wide):
        # Samples without names are told apart by their turn on their date.
        turn = pd.Series(dates).groupby(dates).cumcount()
        wide.append(("sample", ColumnRole.SAMPLE, np.where(turn > 0, turn.astype(str), "")))
    values = cells.loc[label.index, header.dated]

    counted = body.roles[place] is ColumnRole.TAXON or any(map(is_taxon, label))
    # A row with only a division's name heads the taxa below it.
    empty = (values.map(lambda cell: not str(cell).strip())).all(axis=1)
    heading = label.map(division_named).where(empty & (label != "")).ffill().fillna("")
    division = body.text(ColumnRole.DIVISION)[label.index]
    title = re.search(_UNIT_IN_TITLE, header.preamble, re.I)
    stated = body.text(ColumnRole.UNIT)[label.index]
    own = [split_unit(text) for text in label]
    unit_in_title = title[0] if title and counted else ""
    unit = [
        given
        or (written if is_unit(written) else "" if _is_other_quantity(name) else unit_in_title)
        for given, (name, written) in zip(stated, own, strict=True)
    ]
    taxon = [
        words if is_unit(written) else text
        for text, (words, written) in zip(label, own, strict=True)
    ]
    names_taxon = [
        counted and not re.search("total|^sum", name_of(text)) and not _is_other_quantity(text)
        for text in label
    ]
    in_count_unit = [not each or bool(re.search(_UNIT_IN_TITLE, each, re.I)) for each in unit]
    is_count = np.array(names_taxon, bool) & np.array(in_count_unit, bool)
    tall = {
        ColumnRole.TAXON: np.where(is_count, np.array(taxon, object), ""),
        ColumnRole.VARIABLE: np.where(is_count, "", label),
        ColumnRole.DIVISION: division.mask(division == "", heading).to_numpy(),
        ColumnRole.UNIT: np.array(unit, object),
    }
    beside = [
        (header.names[p], body.roles[p], cells[p][label.index].to_numpy())
        for p in labels
        if body.roles[p] in _ABOUT_RESULT
    ]
    beside += [(role.value, role, own) for role, own in tall.items()]
    table = [(name, role, np.tile(own, len(label))) for name, role, own in wide]
    table += [(name, role, np.repeat(own, count)) for name, role, own in beside]
    table.append(("count", ColumnRole.VALUE, values.to_numpy().ravel()))
    names, roles, columns = map(list, zip(*table, strict=True))
    long = pd.DataFrame(dict(enumerate(columns)), np.repeat(label.index, count), dtype=object)
    long_header = replace(
        header,
        names=names,
        units=[""] * len(roles),
        dated=[
            place
            for place, role in enumerate(roles)
            if role in (ColumnRole.DATE, ColumnRole.REPORTED)
        ],
        across=False,
    )
    filled = (texts(long[len(roles) - 1]) != "").to_numpy()
    return replace(body, header=long_header, cells=long[filled], roles=roles)


def _is_other_quantity(label: str) -> bool:
    return is_known_quantity(label) and not division_named(label)


def _may_be_result(cell: str) -> bool:
    return is_number(cell) or bool(re.match(r"[<>≤≥]? ?[\d.]", cell))


def _rows_about_samples(
    body: Body, every: pd.DataFrame, labels: range
) -> dict[int, tuple[str, ColumnRole, np.ndarray]]:
    """Return the name, role and cells of each row that describes the samples, by its line."""
    header, found = body.header, {}
    chosen = {name_of(name): role for name, role in body.choices.roles.items()}
    for line, cells in zip(every.index, every.to_numpy().tolist(), strict=True):
        row = list(map(text_of, cells))
        name = next(
            (text for text in row[: len(labels)] if text and not is_number(text)), ""
        ).rstrip(":")
        given = pd.Series([row[place] for place in header.dated], dtype=object)
        has_numbers = any(map(_may_be_result, given)) or is_known_quantity(name) or is_taxon(name)
        if not given.any() or (has_numbers and role_called(name) not in _ABOUT_SAMPLE):
            continue
        role = chosen.get(name_of(name)) or role_called(name)
        if role not in _ABOUT_SAMPLE:
            role = ColumnRole.IGNORED
        # A station's name is often written once, over all of its samples.
        if role is ColumnRole.STATION or (line < header.line and not name):
            given = given.mask(given == "").ffill().fillna("")
        found[line] = name or f"Line {line}", role, given.to_numpy()
    return found
