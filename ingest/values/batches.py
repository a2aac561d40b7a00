"""A file's readings as daily values of a site's variables, ready to store."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, fields, replace
from functools import partial

import numpy as np

from ingest.formats.sheets import MAX_COLUMNS
from ingest.readings import Column, LeftOut, Readings, Rows
from ingest.tables.taxa import sum_taxa
from ingest.text.units import convert
from ingest.values import daily_values, quality, station_and_depth
from ingest.values.mapping import MappedColumn, map_columns
from ingest.values.variables import adds_up, group_named_by
from models.daily_values import Contribution
from models.errors import BloomwheelError
from models.import_choices import Choices, ColumnRole
from models.record import Variable

MAX_DAILY_VALUES = 2_000_000
_DEEPEST_PROFILE = 500


@dataclass(frozen=True)
class Batch:
    variable: Variable
    columns: tuple[str, ...]  # what the file calls it
    contribution: Contribution


@dataclass(frozen=True, eq=False)
class ImportBatches:
    batches: tuple[Batch, ...]
    columns: tuple[MappedColumn, ...]
    left_out: tuple[LeftOut, ...]


def understand(
    readings: Readings, file_name: str, choices: Choices, existing: Iterable[Variable]
) -> ImportBatches:
    first = readings.tables[0]
    columns, left_out = station_and_depth.at_one_station(readings, choices)
    profiled = station_and_depth.has_profiles(columns)
    band = station_and_depth.depth_band(readings, choices, profiled)
    if band:
        left_out += station_and_depth.outside_band(columns, band)
    columns, not_summed = sum_taxa(columns, choices.counts)
    group = first.layout.group or group_named_by(file_name)
    every = map_columns(
        columns, first.layout, group, ColumnRole.VALUE in first.roles.values(), choices, existing
    )

    by_variable = defaultdict(list)
    for each in every:
        if each.kept:
            by_variable[each.variable].append(each)
    if len(by_variable) > MAX_COLUMNS:
        raise BloomwheelError(f"It holds more than {MAX_COLUMNS:,} variables. Split it.")
    batch_of = partial(_batch, band=band, profiled=profiled)
    batches, size = [], 0
    with ThreadPoolExecutor(2) as pool:  # NumPy releases the interpreter
        for batch in pool.map(batch_of, by_variable, by_variable.values()):
            if len(batch.contribution.values):
                batches.append(batch)
            left_out += _dropped_by_tests(batch)
            size += len(batch.contribution.values)
            if size > MAX_DAILY_VALUES:
                raise BloomwheelError(
                    f"It makes more than {MAX_DAILY_VALUES:,} daily values. Split it."
                )
    if not batches:
        raise BloomwheelError(
            "None of its readings is left to store. Check the columns and the band of depth."
        )
    return ImportBatches(tuple(batches), tuple(every), (*left_out, *not_summed))


def _batch(
    variable: Variable,
    sources: Sequence[MappedColumn],
    band: tuple[float, float] | None,
    profiled: bool,
) -> Batch:
    parts = [
        replace(each.column, value=convert(each.column.value, each.unit, variable.unit))
        for each in sources
    ]
    column = parts[0] if len(parts) == 1 else concatenate_columns(parts)
    column = daily_values.without_repeats(daily_values.only(column, ~np.isnan(column.value)))
    keep, flagged = quality.check_readings(column, variable)
    in_water = keep & (column.rows.depth < _DEEPEST_PROFILE)
    profile = daily_values.depth_profile(daily_values.only(column, in_water)) if profiled else []
    column = daily_values.only(column, keep & station_and_depth.in_band(column, band))
    values = daily_values.daily_values(column, adds_up(variable))
    called = {name for each in sources for name in (each.column.header, each.column.key)}
    contribution = Contribution(values, tuple(flagged), tuple(profile))
    return Batch(variable, tuple(sorted(called)), contribution)


def concatenate_columns(parts: Sequence[Column]) -> Column:
    rows = Rows(*(np.concatenate([getattr(c.rows, f.name) for c in parts]) for f in fields(Rows)))
    order = np.argsort(rows.time, kind="stable")
    return replace(
        parts[0],
        rows=rows.take(order),
        value=np.concatenate([each.value for each in parts])[order],
        qualifier=np.concatenate([each.qualifier for each in parts])[order],
    )


def _dropped_by_tests(batch: Batch) -> list[LeftOut]:
    dropped: Counter[str] = Counter()
    for flag in batch.contribution.flagged:
        dropped[flag.test] += 0 if flag.kept else flag.readings
    return [
        LeftOut(f'{count:,} of the readings of "{batch.columns[0]}", flagged as {test}')
        for test, count in (+dropped).items()
    ]
