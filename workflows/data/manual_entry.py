"""Readings that are typed in or posted, without a file."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, replace

import numpy as np

from ingest.readings import Column, Rows
from ingest.tables.layouts import PLAIN
from ingest.values.batches import Batch, concatenate_columns
from ingest.values.daily_values import daily_values
from ingest.values.doubts import check_results
from ingest.values.mapping import KnownVariable, Provenance
from ingest.values.samples import results_of
from ingest.values.variables import adds_up, possible_range, variable_of
from ingest.values.waters import map_by_water
from models import words
from models.daily_values import Contribution
from models.errors import BloomwheelError
from models.import_choices import Choices, Question
from models.measures.counterparts import quantity_of
from models.measures.finished_water import is_finished
from models.measures.names import name_of
from models.measures.quantities import is_vague
from models.measures.units import convert, converts, split_unit, symbol_of
from models.record import Variable
from models.variable_kinds import is_toxin
from workflows.data.csv_files import csv_text
from workflows.data.import_effect import TYPED_IN, variables_for_import
from workflows.data.import_log import File, FileNotes, Imported, store_batches
from workflows.home import Home
from workflows.sites import require_real, write_site
from workflows.typed_values import parse_past_day, parse_results

MAX_READINGS = 2_000


@dataclass(frozen=True)
class TypedReading:
    variable: str  # a variable's name or label, or the name of a new one
    sampled: str  # 2024-07-31
    value: str  # as a person types it: 1,200, 12.5, <0.1 or ND
    unit: str = ""  # if not the variable's own
    group: str = ""  # for a new variable
    reported: str = ""  # if not after the group's usual delay


def enter_readings(
    home: Home,
    site_name: str,
    readings: Sequence[TypedReading],
    author: str = "",
    source: str = TYPED_IN,
) -> Imported:
    """Store typed readings as one import that can be undone.

    A value for a day that has one is a correction.
    """
    if not 0 < len(readings) <= MAX_READINGS:
        raise BloomwheelError(f"Give at least one value, and at most {MAX_READINGS:,} at a time.")
    original = csv_text(
        ["variable", "sampled", "value", "unit", "group", "reported"], map(astuple, readings)
    )
    with write_site(home, site_name) as (db, site):
        require_real(site)
        known = {each.variable: each for each in variables_for_import(db, site)}
        columns: dict[Variable, list[Column]] = defaultdict(list)
        for reading in readings:
            variable, column = _understood(reading, known)
            known.setdefault(variable, KnownVariable(variable))
            columns[variable].append(column)
        batches = [_batch(variable, each) for variable, each in columns.items()]
        file = File(source, original.encode())
        notes = FileNotes(doubts=tuple(doubt for batch in batches for doubt in batch.doubts))
        return store_batches(db, site, file, batches, None, author, notes)


def _understood(
    reading: TypedReading, known: Mapping[Variable, KnownVariable]
) -> tuple[Variable, Column]:
    name = name_of(reading.variable)
    if not name or (is_vague(name) and all(name != each.name for each in known)):
        raise BloomwheelError(f'Say what the value "{reading.value:.30}" is a measurement of.')
    sampled = parse_past_day(reading.sampled, "The sampling day")
    reported = parse_past_day(reading.reported, "The report day") if reading.reported else None
    if reported is not None and reported < sampled:
        raise BloomwheelError("The report day cannot be before the sampling day.")
    number = parse_results([reading.value])
    times = np.array([sampled, reported], "M8[D]").astype("M8[s]")
    zero = np.zeros(1, np.int64)
    rows = Rows(zero, times[:1], times[1:], zero, np.full(1, np.nan), zero, zero)
    meaning, unit = split_unit(reading.variable)
    own_unit = "" if number.units is None else number.units[0]
    unit = symbol_of(own_unit or reading.unit.strip() or unit)
    column = Column(reading.variable, meaning, unit, rows, number.value, number.qualifier)

    called = [each for each in known if name in (name_of(each.name), name_of(each.title))]
    called = called or [each for each in known if name == name_of(each.label)]
    if not called and not unit:  # "MC" for Microcystins
        quantity = quantity_of(variable_of(name, "", None))
        called = [each for each in known if quantity_of(each) == quantity and is_toxin(each)]
        called = [each for each in called if not is_finished(each)]
    called = list(dict.fromkeys(known[each].merged_into or each for each in called))
    fitting = [each for each in called if converts(unit or each.unit, each.unit)]
    if len(fitting) > 1 or (called and not fitting and name == called[0].name):
        titles = words.listed([f'"{each.name}" ({each.unit or "no unit"})' for each in called])
        raise BloomwheelError(
            f"{called[0].label} is kept as {titles}. Give a name and unit that fit one."
        )
    choices = Choices(group=reading.group.strip()[:40] or None)
    if fitting:
        variable = fitting[0]
    else:
        asked: list[Question] = []
        (mapped,) = map_by_water([column], Provenance(PLAIN), choices, known.values(), asked)
        variable, unit = mapped.variable, mapped.unit
        if asked:
            raise BloomwheelError(f"Give the unit of {variable.label}, such as µg/L or cells/mL.")
    if np.isnan(number.value[0]):
        raise BloomwheelError(f'{variable.label}: "{reading.value:.30}" is not a number.')
    value = convert(number.value, unit or variable.unit, variable.unit)
    low, high = possible_range(variable)
    if not low <= value[0] <= high:
        raise BloomwheelError(
            f"{variable.label} cannot be {reading.value:.30} {unit or variable.unit}".strip() + "."
        )
    return variable, replace(column, value=value)


def _batch(variable: Variable, columns: list[Column]) -> Batch:
    column = concatenate_columns(columns)
    values = daily_values(column, adds_up(variable))
    contribution = Contribution(values, results=results_of(column, len(column.value)))
    return Batch(
        variable, (column.header,), contribution, tuple(check_results(column, variable)[1])
    )
