"""A file's readings as daily values of a site's variables, ready to store."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, fields, replace
from functools import partial

import numpy as np

from ingest.formats.sheets import MAX_COLUMNS
from ingest.readings import DOUBTED, Column, Doubt, LeftOut, Readings, Rows
from ingest.tables.taxa import sum_taxa
from ingest.text.units import convert
from ingest.values import daily_values, doubts, quality, station_and_depth
from ingest.values.mapping import KnownVariable, MappedColumn, Provenance, map_columns
from ingest.values.samples import results_of
from ingest.values.sampling import sampling_of_rows
from ingest.values.variables import adds_up, group_named_by
from models.daily_values import Contribution, Flagged
from models.errors import BloomwheelError
from models.import_choices import SCORES, Choices, ColumnRole, Sampling
from models.record import Variable

MAX_DAILY_VALUES = 2_000_000
_DEEPEST_PROFILE = 500


@dataclass(frozen=True)
class Batch:
    variable: Variable
    columns: tuple[str, ...]  # what the file calls it
    contribution: Contribution
    doubts: tuple[Doubt, ...] = ()


@dataclass(frozen=True, eq=False)
class ImportBatches:
    batches: tuple[Batch, ...]
    columns: tuple[MappedColumn, ...]
    left_out: tuple[LeftOut, ...]
    doubts: tuple[Doubt, ...]
    sampling: Sampling | None


def understand(
    readings: Readings, file_name: str, choices: Choices, existing: Iterable[KnownVariable]
) -> ImportBatches:
    first = readings.tables[0]
    columns, left_out, doubtful = station_and_depth.at_one_station(readings, choices)
    profiled = station_and_depth.has_profiles(columns)
    band = station_and_depth.depth_band(readings, choices, profiled)
    if band:
        left_out += station_and_depth.outside_band(columns, band)
    # A file that is too short to show how it was sampled is like the last one, or else by hand.
    shown = sampling_of_rows(max((each.rows for each in columns), key=lambda rows: len(rows.time)))
    by_hand = not first.layout.mark and choices.sampling in (None, Sampling.SAMPLES)
    sampling = shown or (Sampling.SAMPLES if by_hand else None)
    from_lab = ColumnRole.VALUE in first.roles.values()
    provenance = Provenance(first.layout, group_named_by(file_name), from_lab, sampling)
    for column in (each for each in columns if each.taxon and choices.counts != SCORES):
        doubtful += doubts.doubted_in(column, "", column.meaning)
    columns, not_summed = sum_taxa(columns, choices.counts)
    every = map_columns(columns, provenance, choices, existing)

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
            doubtful += batch.doubts
            size += len(batch.contribution.values)
            if size > MAX_DAILY_VALUES:
                raise BloomwheelError(
                    f"It makes more than {MAX_DAILY_VALUES:,} daily values. Split it."
                )
    if not batches:
        why = doubtful[-1].text if doubtful else "Check the columns and the band of depth."
        raise BloomwheelError(f"None of its readings is left to store. {why}")
    left_out += not_summed
    return ImportBatches(tuple(batches), tuple(every), tuple(left_out), tuple(doubtful), sampling)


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
    doubtful = [
        found
        for each in parts
        if each.doubted
        for found in doubts.doubted_in(
            daily_values.only(each, station_and_depth.in_band(each, band)),
            variable.name,
            variable.label,
        )
    ]
    for source in (each for each in sources if each.column.rejected):
        used = daily_values.only(source.column, station_and_depth.in_band(source.column, band))
        doubtful += doubts.rejected_in(used, source.unit, variable)
    column = parts[0] if len(parts) == 1 else concatenate_columns(parts)
    if any(each.doubted for each in parts):
        column = replace(
            column, qualifier=np.where(column.qualifier == DOUBTED, "", column.qualifier)
        )
    column = daily_values.without_repeats(daily_values.only(column, ~np.isnan(column.value)))
    flagged: list[Flagged] = []
    if quality.is_tested(column, variable):
        keep, flagged = quality.check_readings(column, variable)
    else:
        keep, odd = doubts.check_results(column, variable)
        doubtful += odd
    in_water = keep & (column.rows.depth < _DEEPEST_PROFILE)
    profile = []
    if profiled:
        profile = daily_values.depth_profile(
            daily_values.by_sample(daily_values.only(column, in_water))
        )
    column = daily_values.only(column, keep & station_and_depth.in_band(column, band))
    values = daily_values.daily_values(daily_values.by_sample(column), adds_up(variable))
    called = {name for each in sources for name in (each.column.header, each.column.key)}
    contribution = Contribution(
        values, tuple(flagged), tuple(profile), results_of(column, len(values))
    )
    return Batch(variable, tuple(sorted(called)), contribution, tuple(doubtful))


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
