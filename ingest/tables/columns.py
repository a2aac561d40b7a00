"""Columns of readings from a wide table, or from one that has a row for each result."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from ingest.formats.sheets import MAX_COLUMNS
from ingest.readings import DOUBTED, REJECTED, Column, LeftOut, Rows, Taxon, lines_left_out
from ingest.tables.body import Body
from ingest.tables.contents import labels_in
from ingest.tables.headers import unnamed_column
from ingest.tables.layouts import USGS_STATISTICS, meaning_of, usgs_meaning
from ingest.tables.results import COMPANIONS, ColumnResults, companions_of, results_in
from ingest.tables.roles import date_parts
from ingest.tables.taxa import TAXON_FORM, division_named, is_per_volume, taxon_named_by
from ingest.text.cells import matching, texts
from ingest.text.numbers import Numbers
from models.arrays import Floats, Ints
from models.errors import BloomwheelError
from models.import_choices import ColumnChoice, ColumnRole, question
from models.measures.names import name_of
from models.measures.quantities import is_known_quantity, is_vague, quantity_in
from models.measures.units import converts, is_unit, split_unit, symbol_of

_FRACTIONS = {"^(unfiltered|total)": "total", "^(filtered|dissolved)": "dissolved", "^none$": ""}
_FEW = 3  # a column of more words than this, and no number, holds no results
_KEYS = (
    ColumnRole.VARIABLE,
    ColumnRole.FRACTION,
    ColumnRole.BASIS,
    ColumnRole.STATISTIC,
    ColumnRole.TAXON,
    ColumnRole.DIVISION,
)


def wide_columns(body: Body, rows: Rows) -> list[Column]:
    measured = _measured(body)
    return _columns_at(body, rows, measured, companions_of(body, list(measured)))


def _columns_at(
    body: Body, rows: Rows, measured: dict[int, Numbers], about: dict[int, list[int]]
) -> list[Column]:
    """Read the columns of results. `about` lists each column's flags, limits and units."""
    header, columns, counted = body.header, [], _a_sample_a_row(body, rows)
    flags = Counter(
        p for own in about.values() for p in own if body.roles[p] is ColumnRole.QUALIFIER
    )
    for place, companions in about.items():
        name = header.names[place]
        meaning, unit = meaning_of(header.layout, header.preamble, name)
        if header.units[place] and meaning and unit and not name_of(name).endswith(name_of(unit)):
            meaning = name
        unit = header.units[place] or unit
        shares_flags = any(flags[own] > 1 for own in companions)
        found = results_in(body, rows, place, measured[place], companions, unit, shares_flags)
        if np.isnan(found.value).all() and not (found.doubted or found.rejected):
            continue
        taxon = taxon_named_by(name, meaning)
        whole = Column(
            name,
            meaning,
            unit,
            counted if taxon else rows,
            found.value,
            found.qualifier,
            taxon,
            doubted=found.doubted,
            rejected=found.rejected,
            place=place,
        )
        for column in _by_unit(whole, found):
            is_unnamed = meaning and is_vague(meaning)
            columns.append(_named_above(body, place, column) if is_unnamed else column)
    seen: Counter[str] = Counter()
    for place, column in enumerate(columns):
        seen[column.key] += 1
        if seen[column.key] > 1:
            columns[place] = replace(column, header=f"{column.header} #{seen[column.key]}")
    return columns


def _a_sample_a_row(body: Body, rows: Rows) -> Rows:
    """Tell apart two rows of one time and place, so that their taxa are not added together."""
    if not any(taxon_named_by(name, name) for name in body.header.names):
        return rows
    sample = [rows.time, rows.station, np.nan_to_num(rows.depth)]
    turn = pd.Series(rows.line).groupby(sample).cumcount().to_numpy()
    return replace(rows, sample=np.where(rows.sample == 0, turn, rows.sample))


def _measured(body: Body) -> dict[int, Numbers]:
    """Return the columns of unknown role that hold results.

    Those that hold text are noted as left out.
    """
    header, found = body.header, {}
    parts = [] if body.places(ColumnRole.DATE) else list(date_parts(header.names).values())
    for place in body.places(ColumnRole.MEASUREMENT):
        if place in parts:
            continue
        name, cells = header.names[place], body.cells[place]
        numbers = body.numbers(cells, body.unit_at(place))
        read, bad = np.count_nonzero(~np.isnan(numbers.value)), cells[numbers.unreadable]
        # However many of its results are unreadable, a column that is named for them is kept.
        is_result = is_unit(body.unit_at(place) or "?")
        is_result |= is_known_quantity(name)
        is_result &= bool(read) or len(bad) <= _FEW or bool(matching(bad, r"\d").any())
        is_result |= bool((numbers.qualifier != "").any())
        if len(bad) > read and not is_result:
            reason = (
                f'the column "{name or place + 1}", which holds text such as "{bad.iloc[0]!s:.40}"'
            )
            body.left_out.append(LeftOut(reason))
        elif (read or len(bad)) and not name:
            _note_unnamed(body, place, numbers.value)
        elif read or len(bad) or is_result:  # its results may stand in a column of flags
            found[place] = numbers
    return found


def _note_unnamed(body: Body, place: int, value: Floats) -> None:
    """Ask about a column of numbers without a name, unless it is constant or counts the rows."""
    name, in_order = unnamed_column(place), value[np.argsort(body.cells.index)]
    steps = np.diff(in_order[~np.isnan(in_order)])
    is_counter = ((steps > 0) & (steps % 1 == 0)).all() or (place == 0 and not (value % 1).any())
    body.left_out.append(LeftOut(f"{name}, which has no name"))
    if steps.any() and not is_counter:
        text = f"{name} holds numbers but has no name. Name it, or leave it out."
        body.questions.append(question(text, "column", {f"{name}=NAME": name}, name, to_store=True))


def _by_unit(whole: Column, found: ColumnResults) -> list[Column]:
    if found.units is None:
        return [whole]
    given = _given(found)
    units = found.units.iloc[given].map(symbol_of).to_numpy()
    if not whole.unit and len(stated := set(units) - {""}) == 1:
        units[:] = stated.pop()
    return [
        replace(
            whole,
            unit=unit,
            rows=whole.rows.take(at),
            value=whole.value[at],
            qualifier=whole.qualifier[at],
        )
        for unit in pd.unique(units)
        for at in [given[units == unit]]
    ]


def _given(found: ColumnResults) -> Ints:
    return np.flatnonzero(~np.isnan(found.value) | np.isin(found.qualifier, (DOUBTED, REJECTED)))


def _named_above(body: Body, place: int, column: Column) -> Column:
    """Name a column from the lines above the table.

    A column called "Value" is often named in the lines above it.
    """
    above = body.header.preamble.split("\n")[:-1]
    over_it = [cells[place] for cells in body.header.above.values() if place < len(cells)]
    for lines in (over_it, above):
        if len(named := {quantity_in(line) for line in lines} - {""}) == 1:
            return replace(column, meaning=named.pop())
    if symbol_of(column.unit) in ("°C", "°F"):
        return replace(column, meaning="Temperature")
    return column


def long_columns(body: Body, rows: Rows) -> list[Column]:
    """Return one column for each thing measured, or each taxon counted, and each unit."""
    header, columns = body.header, []
    keys = pd.DataFrame({role: body.text(role) for role in _KEYS})
    keys[ColumnRole.TAXON] = _taxon_names(body)
    companions = [place for role in COMPANIONS for place in body.places(role)]
    measured = {place: body.numbers(body.cells[place]) for place in body.places(ColumnRole.VALUE)}
    if measured:
        others = body.places(ColumnRole.MEASUREMENT)
        # Without a unit, a name such as "Discharge" may head a column of codes.
        with_unit = [p for p in others if is_unit(body.unit_at(p) or header.names[p])]
        beside = {
            p: body.numbers(body.cells[p]) for p in with_unit if _is_no_count(header.names[p])
        }
        _note_unused(body, [place for place in others if place not in beside])
    else:
        measured = _measured(body)
        # Beside the counts may stand what else was measured in their sample.
        beside = {p: measured.pop(p) for p in list(measured) if _is_no_count(header.names[p])}
        measured = {p: own for p, own in measured.items() if _choice(body, p).keep is not False}
    columns += _columns_at(body, rows, beside, {place: [] for place in beside})
    measured, factor = _tallied(body, measured)
    for place, numbers in measured.items():
        measure, unit = split_unit(header.names[place])
        unit = header.units[place] or unit or _choice(body, place).unit
        found = results_in(body, rows, place, numbers, companions, unit)
        value = found.value if factor is None else _multiplied(rows, found, factor)
        given = _given(found)
        units = unit if found.units is None else _with_units_of_limits(found, keys)
        by_key = keys.assign(unit=units).iloc[given].groupby([*_KEYS, "unit"], sort=False).indices
        if len(by_key) > 5 * MAX_COLUMNS:
            raise BloomwheelError(f"It names more than {5 * MAX_COLUMNS:,} things. Split it.")
        for key, members in by_key.items():
            at = given[members]
            parts = map(str, key if isinstance(key, tuple) else ())
            title, meaning, own_unit, taxon = _describe_result(measure, *parts)
            if not title:
                unnamed = body.cells[place].iloc[at]
                body.left_out.extend(lines_left_out(unnamed, "does not say what was measured"))
                continue
            readings = rows.take(at), value[at], found.qualifier[at]
            notes = found.doubted, found.rejected
            columns.append(Column(title, meaning, own_unit, *readings, taxon, None, *notes, place))
    return columns


def _with_units_of_limits(found: ColumnResults, keys: pd.DataFrame) -> np.ndarray:
    """Return each row's unit. A bare non-detect without one takes that of its variable."""
    assert found.units is not None
    is_stated = found.units.map(symbol_of) != ""
    usual = (
        found.units.where(is_stated)
        .groupby(keys[ColumnRole.VARIABLE].to_numpy())
        .transform("first")
    )
    is_bare = ~is_stated.to_numpy() & (found.value == 0) & (found.qualifier == "<")
    return np.where(is_bare, usual.fillna("").to_numpy(), found.units.to_numpy())


def _is_no_count(header: str) -> bool:
    return is_known_quantity(header) and not division_named(split_unit(header)[0])


def _choice(body: Body, place: int) -> ColumnChoice:
    chosen = {name_of(key): choice for key, choice in body.choices.columns.items()}
    return chosen.get(name_of(body.header.names[place]), ColumnChoice())


def _note_unused(body: Body, places: list[int]) -> None:
    unused = [
        f'"{body.header.names[place]}"'
        for place in places
        if (texts(body.cells[place]) != "").any()
    ]
    if unused:
        body.left_out.append(LeftOut(f"the columns that are not needed: {', '.join(unused)}"))


def _tallied(body: Body, measured: dict[int, Numbers]) -> tuple[dict[int, Numbers], Floats | None]:
    """Return the tally that counts and its factor, where taxa have only tallies and a factor."""
    names, factors = body.header.names, body.places(ColumnRole.FACTOR)
    if not factors:
        return measured, None
    units = {place: body.unit_at(place) for place in measured}
    is_worked_out = body.places(ColumnRole.VARIABLE) or any(map(is_per_volume, units.values()))
    if is_worked_out and not body.is_chosen(factors[0]):
        reason = f'the column "{names[factors[0]]}", since the results are already per volume'
        body.left_out.append(LeftOut(reason))
        return measured, None
    tallies = [place for place in measured if not units[place]] or list(measured)
    if len(tallies) > 1:
        text = f'Which column, multiplied by "{names[factors[0]]}", gives the count?'
        answers = {f"{names[place]}={ColumnRole.VALUE}": names[place] for place in tallies}
        body.questions.append(question(text, "role", answers, names[factors[0]]))
        tallies = tallies[:1]
    unused = (f'the column "{names[place]}"' for place in measured if place not in tallies)
    body.left_out.extend(map(LeftOut, unused))
    factor = np.prod([body.numbers(body.cells[place]).value for place in factors], axis=0)
    return {place: measured[place] for place in tallies}, factor


def _multiplied(rows: Rows, found: ColumnResults, factor: Floats) -> Floats:
    """Multiply tallies by their factor. A factor is often written once for its sample."""
    sample = [rows.time, rows.station, np.nan_to_num(rows.depth), rows.sample]
    factor = np.asarray(pd.Series(factor).groupby(sample).ffill(), np.float64)
    if (lacking := np.isnan(factor) & ~np.isnan(found.value)).any():
        raise BloomwheelError(f"Line {rows.line[lacking].min()} has a tally but no factor. Add it.")
    return found.value * factor


def _taxon_names(body: Body) -> pd.Series:
    """Return each row's taxon. Genus and species may have a column each, in either order."""
    places = sorted(
        body.places(ColumnRole.TAXON), key=lambda p: "species" in name_of(body.header.names[p])
    )
    if not places:
        return body.text(ColumnRole.TAXON)
    # One taxon may be counted in several sizes or forms.
    places += [
        place
        for place in body.places(ColumnRole.MEASUREMENT)
        if re.search(TAXON_FORM, name_of(body.header.names[place])) and labels_in(body, place)
    ]
    whole = texts(body.cells[places[0]])
    for place in places[1:]:
        pairs = zip(whole, texts(body.cells[place]), strict=True)
        joined = [b if b.startswith(a) else a if b in a else f"{a} {b}" for a, b in pairs]
        whole = texts(pd.Series(joined, whole.index, dtype=object))
    return whole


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
    """Return the header, meaning and unit of a result, and its taxon."""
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
