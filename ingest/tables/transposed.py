"""A table with a column for each sample, turned into one with a row for each result."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from ingest.tables.body import Body
from ingest.tables.taxa import division_named, is_taxon
from ingest.text.cells import matching, name_of, texts
from ingest.text.units import is_unit, split_unit
from models.import_choices import ColumnRole

_UNIT_IN_TITLE = r"(?:cells|units|[µμu]m\^?[3³]|mm\^?[3³]) ?(?:/|per) ?m?l\b"
_ABOUT_SAMPLE = {
    ColumnRole.STATION: r"^(station|site|location)( id| name)?:?$",
    ColumnRole.DEPTH: r"^(sample )?depth\b",
    ColumnRole.TIME: r"^(sample )?time:?$",
    ColumnRole.SAMPLE: r"^(lab |sample )+(id|no|number)",
    ColumnRole.REPORTED: r"^(report(ed)?( date)?|date reported):?$",
}


def to_long_table(body: Body, above: pd.DataFrame) -> Body:
    """`above` holds the rows over the dates, which may give each sample's station or depth."""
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
    wide: dict[ColumnRole, np.ndarray] = {
        ColumnRole.DATE: np.array(header.names, object)[header.dated]
    }
    names = {ColumnRole.DATE: header.names[place]}
    every = pd.concat([above, cells])
    for role, pattern in _ABOUT_SAMPLE.items():
        for line in [n for p in labels for n in every.index[matching(every[p], pattern)]][:1]:
            row = texts(pd.Series(every[every.index == line].to_numpy()[0]))
            given = row.iloc[header.dated]
            # A station's name is often written once, over all of its samples.
            if role is ColumnRole.STATION:
                given = given.mask(given == "").ffill()
            wide[role] = given.to_numpy()
            names[role] = " ".join(row.iloc[: len(labels)]).strip()
            label = label.drop(line, errors="ignore")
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
        given or (written if is_unit(written) else unit_in_title)
        for given, (_, written) in zip(stated, own, strict=True)
    ]
    taxon = [
        words if is_unit(written) else text
        for text, (words, written) in zip(label, own, strict=True)
    ]
    names_taxon = [counted and not re.search("total|^sum", name_of(text)) for text in label]
    in_count_unit = [not each or bool(re.search(_UNIT_IN_TITLE, each, re.I)) for each in unit]
    is_count = np.array(names_taxon, bool) & np.array(in_count_unit, bool)
    tall = {
        ColumnRole.TAXON: np.where(is_count, np.array(taxon, object), ""),
        ColumnRole.VARIABLE: np.where(is_count, "", label),
        ColumnRole.DIVISION: division.mask(division == "", heading).to_numpy(),
        ColumnRole.UNIT: np.array(unit, object),
    }
    table = {role: np.tile(each, len(label)) for role, each in wide.items()}
    table |= {role: np.repeat(each, count) for role, each in tall.items()}
    # Samples without names are told apart by their turn on their date.
    turn = pd.Series(wide[ColumnRole.DATE]).groupby(wide[ColumnRole.DATE]).cumcount()
    turns = np.where(turn > 0, turn.astype(str), "")
    table.setdefault(ColumnRole.SAMPLE, np.tile(turns, len(label)))
    table[ColumnRole.VALUE] = values.to_numpy().ravel()
    long = pd.DataFrame(
        dict(enumerate(table.values())), np.repeat(label.index, count), dtype=object
    )
    roles = list(table)
    long_header = replace(
        header,
        names=[names.get(role, "count" if role is ColumnRole.VALUE else role) for role in roles],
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
