"""Columns of readings from a wide table, or from one that has a row for each result."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from ingest.formats.sheets import MAX_COLUMNS
from ingest.readings import Column, LeftOut, Rows, Taxon, lines_left_out
from ingest.tables.body import Body
from ingest.tables.headers import date_parts
from ingest.tables.layouts import USGS_STATISTICS, meaning_of, usgs_meaning
from ingest.tables.taxa import taxon_named_by
from ingest.text.cells import distinct, matching, name_of, texts
from ingest.text.numbers import NOT_DETECTED, Numbers
from ingest.text.units import convert, converts, split_unit, symbol_of
from models.errors import BloomwheelError
from models.import_choices import ColumnRole

_BELOW = rf"^(<|u[jm]?$|(?:{NOT_DETECTED})$)|below (\w+ ){{0,2}}(quant|detect|report)"
_ABOVE = r"^>|above (\w+ ){0,2}(quant|detect|report|operat)"
_REJECTED = r"^(r|rej|rejected)$"
_FRACTIONS = {"^(unfiltered|total)": "total", "^(filtered|dissolved)": "dissolved", "^none$": ""}
_KEYS = (
    ColumnRole.VARIABLE,
    ColumnRole.FRACTION,
    ColumnRole.BASIS,
    ColumnRole.STATISTIC,
    ColumnRole.TAXON,
    ColumnRole.DIVISION,
)


def wide_columns(body: Body, rows: Rows) -> list[Column]:
    header = body.header
    columns: dict[int, Column] = {}
    parts = [] if body.places(ColumnRole.DATE) else list(date_parts(header.names).values())
    signs = []
    for place in body.places(ColumnRole.MEASUREMENT):
        name, cells = header.names[place], body.cells[place]
        if place in parts:
            continue
        if cells.dtype.kind == "O" and {"<", ">"} & set(distinct(cells)[1]):
            signs.append(place)
        elif numbers := _measured(body, name or f"number {place + 1}", cells):
            if not name:
                body.left_out.append(LeftOut(f"column {place + 1}, which has no name"))
                continue
            meaning, unit = meaning_of(header.layout, header.preamble, name)
            if header.units[place] and meaning and not name_of(name).endswith(name_of(unit)):
                meaning = name
            unit = header.units[place] or unit
            taxon = taxon_named_by(name, meaning)
            columns[place] = Column(
                name, meaning, unit, rows, numbers.value, numbers.qualifier, taxon
            )
    for place in signs:
        _apply_signs(body, place, columns)
    seen: Counter[str] = Counter()
    for place, column in columns.items():
        seen[column.key] += 1
        if seen[column.key] > 1:
            columns[place] = replace(column, header=f"{column.header} #{seen[column.key]}")
    return list(columns.values())


def _apply_signs(body: Body, place: int, columns: dict[int, Column]) -> None:
    """A column of "<" belongs to the column that it is named after, or else to the next."""
    name = f"_{name_of(body.header.names[place])}_"
    named = [p for p, each in columns.items() if f"_{name_of(each.meaning)}_" in name]
    owner = min(named or columns, key=lambda p: (abs(p - place), p < place), default=None)
    if owner is not None:
        columns[owner].qualifier[matching(body.cells[place], _BELOW)] = "<"
        columns[owner].qualifier[matching(body.cells[place], _ABOVE)] = ">"


def _measured(body: Body, name: str, cells: pd.Series) -> Numbers | None:
    """None for a column that is empty or holds text."""
    numbers = body.numbers(cells)
    read, bad = np.count_nonzero(~np.isnan(numbers.value)), cells[numbers.unreadable]
    if len(bad) > read:
        reason = f'the column "{name}", which holds text such as "{bad.iloc[0]!s:.40}"'
        body.left_out.append(LeftOut(reason))
        return None
    body.left_out.extend(lines_left_out(bad, f'not a number in "{name}"'))
    return numbers if read else None


def long_columns(body: Body, rows: Rows) -> list[Column]:
    """One column for each thing measured, or each taxon counted, and each unit."""
    header, columns = body.header, []
    keys = pd.DataFrame({role: body.text(role) for role in _KEYS})
    keys[ColumnRole.TAXON] = _taxon_names(body)
    for place in body.places(ColumnRole.VALUE) or body.places(ColumnRole.MEASUREMENT):
        name, cells = header.names[place], body.cells[place]
        measure, unit = split_unit(name)
        units = body.text(ColumnRole.UNIT).replace("", header.units[place] or unit)
        if body.places(ColumnRole.VALUE):
            numbers, units = _results(body, cells, units)
        elif measured := name and _measured(body, name, cells):
            numbers = measured
        else:
            continue
        read = np.flatnonzero(~np.isnan(numbers.value))
        by_key = keys.assign(unit=units).iloc[read].groupby([*_KEYS, "unit"], sort=False).indices
        if len(by_key) > 5 * MAX_COLUMNS:
            raise BloomwheelError(f"It names more than {5 * MAX_COLUMNS:,} things. Split it.")
        for key, members in by_key.items():
            at = read[members]
            parts = map(str, key if isinstance(key, tuple) else ())
            title, meaning, own_unit, taxon = _describe_result(measure, *parts)
            if not title:
                body.left_out.extend(
                    lines_left_out(cells.iloc[at], "does not say what was measured")
                )
                continue
            value, qualifier = numbers.value[at], numbers.qualifier[at]
            columns.append(Column(title, meaning, own_unit, rows.take(at), value, qualifier, taxon))
    return columns


def _taxon_names(body: Body) -> pd.Series:
    """Genus and species may have a column each, in either order."""
    places = sorted(
        body.places(ColumnRole.TAXON), key=lambda p: "species" in name_of(body.header.names[p])
    )
    if len(places) < 2:
        return body.text(ColumnRole.TAXON)
    first, second = (texts(body.cells[place]) for place in places[:2])
    whole = [b if b.startswith(a) else f"{a} {b}" for a, b in zip(first, second, strict=True)]
    return texts(pd.Series(whole, first.index, dtype=object))


def _describe_result(
    measure: str,
    variable: str,
    fraction: str,
    basis: str,
    statistic: str,
    taxon: str,
    division: str,
    unit: str,
) -> tuple[str, str, str, Taxon | None]:
    """The header, meaning and unit of a result, and its taxon."""
    if taxon:
        measure = variable or measure
        return f"{taxon}: {measure}", f"{taxon} {measure}", unit, Taxon(taxon, division, measure)
    details = [part for part in (fraction, basis, statistic) if part]
    title = ", ".join([variable, *details]) if variable else ""
    words, own_unit = split_unit(usgs_meaning(variable) or variable)
    if unit and not converts(symbol_of(own_unit), symbol_of(unit)) and not usgs_meaning(variable):
        words = variable
    if stated := re.fullmatch(r"(.+?) (as \w+)", unit):
        unit, basis = stated[1], stated[2]
    fraction = next((v for k, v in _FRACTIONS.items() if re.search(k, fraction, re.I)), fraction)
    fraction = "" if fraction.lower() in words.lower() else fraction
    parts = (fraction, words, basis, USGS_STATISTICS.get(statistic, statistic))
    meaning = " ".join(filter(None, parts))
    return title, meaning, unit or own_unit, taxon_named_by(variable, words)


def _results(body: Body, cells: pd.Series, units: pd.Series) -> tuple[Numbers, pd.Series]:
    """The values, with the qualifiers and limits that stand in columns of their own."""
    numbers = body.numbers(cells)
    numbers = replace(numbers, value=numbers.value.copy())
    value, qualifier = numbers.value, numbers.qualifier
    for place in body.places(ColumnRole.QUALIFIER):
        remarks = body.cells[place]
        below, rejected = matching(remarks, _BELOW), matching(remarks, _REJECTED)
        qualifier[below] = "<"
        qualifier[matching(remarks, _ABOVE)] = ">"
        value[below & np.isnan(value)] = 0
        body.left_out.extend(lines_left_out(remarks[rejected], "rejected by the lab"))
        value[rejected] = np.nan
    for place in body.places(ColumnRole.LIMIT)[:1]:
        limit, limit_units = body.numbers(body.cells[place]).value, body.text(ColumnRole.LIMIT_UNIT)
        wanting = (qualifier != "") & ~(np.abs(value) > 0) & (limit > 0)
        units = units.mask(wanting & (units == ""), limit_units)
        for source, target in set(zip(limit_units[wanting], units[wanting], strict=True)):
            these = wanting & (limit_units == source).to_numpy() & (units == target).to_numpy()
            if converts(symbol_of(source or target), symbol_of(target)):
                value[these] = convert(limit[these], symbol_of(source or target), symbol_of(target))
    bad = numbers.unreadable & np.isnan(value)
    body.left_out.extend(lines_left_out(cells[bad], "the result is not a number"))
    body.left_out.extend(lines_left_out(texts(cells[np.isnan(value) & ~bad]), "no usable result"))
    return numbers, units
