"""A file's readings as daily values of a site's variables, ready to store."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, fields, replace
from functools import partial

import numpy as np

from ingest.formats.sheets import MAX_COLUMNS
from ingest.readings import DOUBTED, Column, Doubt, LeftOut, Readings, Rejection, Rows
from ingest.tables.taxa import sum_taxa
from ingest.values import daily_values, doubts, logged, quality, station_and_depth, unlike_results
from ingest.values.mapping import KnownVariable, MappedColumn, Provenance
from ingest.values.samples import LOGGED_GROUPS, results_of
from ingest.values.sampling import sampling_of_rows
from ingest.values.variables import adds_up, group_named_by
from ingest.values.waters import map_by_water
from models.daily_values import Contribution, Flagged
from models.errors import BloomwheelError
from models.import_choices import SCORES, Choices, ColumnRole, Question, Sampling, each_once
from models.measures.units import convert
from models.record import Variable

MAX_DAILY_VALUES = 2_000_000
_DEEPEST_PROFILE = 500


@dataclass(frozen=True)
class Batch:
    variable: Variable
    columns: tuple[str, ...]  # what the file calls it
    contribution: Contribution
    doubts: tuple[Doubt, ...] = ()
    questions: tuple[Question, ...] = ()
    # How many times a sample may differ from those of its day that are stored. None for any.
    agrees_within: float | None = None


@dataclass(frozen=True, eq=False)
class ImportBatches:
    batches: tuple[Batch, ...]
    columns: tuple[MappedColumn, ...]
    left_out: tuple[LeftOut, ...]
    doubts: tuple[Doubt, ...]
    sampling: Sampling | None
    questions: tuple[Question, ...]  # while there are any, nothing may be stored


@dataclass(frozen=True, eq=False)
class _FileFacts:
    """What holds for all of a file's variables."""

    readings: Readings
    choices: Choices
    band: tuple[float, float] | None
    profiled: bool
    sampling: Sampling | None
    allowed_ratio: float | None  # between its samples and those of other files


def understand(
    readings: Readings, file_name: str, choices: Choices, existing: Iterable[KnownVariable]
) -> ImportBatches:
    """Return what a site would store of a file, and all of the questions that come first."""
    first = readings.tables[0]
    questions: list[Question] = []
    columns, left_out, doubtful = station_and_depth.at_one_station(readings, choices, questions)
    profiled = station_and_depth.has_profiles(columns)
    band = station_and_depth.depth_band(readings, choices, profiled, questions)
    if band:
        left_out += station_and_depth.outside_band(columns, band)
    # A file that is too short to show how it was sampled is like the last one, or else by hand.
    longest = max((column.rows for column in columns), key=lambda rows: len(rows.time))
    shown = sampling_of_rows(longest, first.is_clocked)
    by_hand = not first.layout.mark and choices.sampling in (None, Sampling.SAMPLES)
    sampling = shown or (Sampling.SAMPLES if by_hand else None)
    from_lab = ColumnRole.VALUE in first.roles.values()
    is_sampled = shown is Sampling.SAMPLES and choices.sampling is Sampling.LOGGER
    fed = choices.variables if first.is_clocked and not is_sampled else {}
    provenance = Provenance(first.layout, group_named_by(file_name), from_lab, sampling, fed)
    for column in (column for column in columns if column.taxon and choices.counts != SCORES):
        doubtful += doubts.doubted_in(column, "", column.meaning)
    # What to ask of a sheet can wait until it is chosen.
    compared = questions if not readings.questions else []
    columns = [unlike_results.latest_reports(c) if c.taxon else c for c in columns]
    summed, not_summed = [], []
    for is_finished in sorted({column.is_finished for column in columns}):
        own = [column for column in columns if column.is_finished == is_finished]
        own = unlike_results.with_taxa_once(own, readings.tables, choices, compared)
        own, others = sum_taxa(own, choices.counts, compared)
        summed += [replace(column, is_finished=is_finished) for column in own]
        not_summed += others
    every = map_by_water(summed, provenance, choices, existing, compared)

    by_variable = defaultdict(list)
    for each in every:
        if each.kept:
            by_variable[each.variable].append(each)
    if len(by_variable) > MAX_COLUMNS:
        raise BloomwheelError(f"It holds more than {MAX_COLUMNS:,} variables. Split it.")
    ratio = unlike_results.allowed_ratio(first, choices)
    facts = _FileFacts(readings, choices, band, profiled, sampling or choices.sampling, ratio)
    batch_of = partial(_batch, facts=facts)
    batches, size = [], 0
    mixes_stations = readings.tables[1:] and any(
        question.option == "station" for question in questions
    )
    with ThreadPoolExecutor(2) as pool:  # NumPy releases the interpreter
        for batch in pool.map(batch_of, by_variable, by_variable.values()):
            if len(batch.contribution.values):
                batches.append(batch)
            left_out += _dropped_by_tests(batch)
            doubtful += batch.doubts
            compared += () if mixes_stations else batch.questions
            size += len(batch.contribution.values)
            if size > MAX_DAILY_VALUES:
                raise BloomwheelError(
                    f"It makes more than {MAX_DAILY_VALUES:,} daily values. Split it."
                )
    if not (batches or questions or any(isinstance(each, Rejection) for each in doubtful)):
        why = doubtful[-1].text if doubtful else "Check the columns and the band of depth."
        raise BloomwheelError(f"None of its readings is left to store. {why}")
    left_out += not_summed
    return ImportBatches(
        tuple(batches),
        tuple(every),
        tuple(left_out),
        tuple(doubtful),
        sampling,
        each_once(questions),
    )


def _batch(variable: Variable, sources: Sequence[MappedColumn], facts: _FileFacts) -> Batch:
    band, tables = facts.band, facts.readings.tables
    parts = [
        replace(source.column, value=convert(source.column.value, source.unit, variable.unit))
        for source in sources
    ]
    doubtful = [
        found
        for part in parts
        if part.doubted
        for found in doubts.doubted_in(
            daily_values.only(part, station_and_depth.in_band(part, band)),
            variable.name,
            variable.label,
        )
    ]
    for source in (source for source in sources if source.column.rejected):
        used = daily_values.only(source.column, station_and_depth.in_band(source.column, band))
        doubtful += doubts.rejected_in(used, source.unit, variable)
    column = parts[0] if len(parts) == 1 else concatenate_columns(parts)
    column = unlike_results.without_rerun_limits(unlike_results.latest_reports(column))
    if any(part.doubted for part in parts):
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
    if facts.profiled:
        profile = daily_values.depth_profile(
            daily_values.by_sample(daily_values.only(column, in_water))
        )
    in_band = station_and_depth.in_band(column, band)
    readings = None
    if _is_logged(variable, column, facts):
        readings = logged.logged_in(daily_values.only(column, in_band))
    column = daily_values.only(column, keep & in_band)
    samples = daily_values.by_sample(column)
    values = daily_values.daily_values(samples, adds_up(variable))
    called = {name for source in sources for name in (source.column.header, source.column.key)}
    contribution = Contribution(values, tuple(flagged), tuple(profile))
    if readings:
        with_spans = logged.with_spans(values, readings)
        contribution = replace(contribution, values=with_spans, logged=readings)
    else:
        contribution = replace(contribution, results=results_of(column, len(values)))
    is_lab = unlike_results.is_lab_result(variable) and not readings
    asked = each_once(
        unlike_results.questions_about(samples, variable, is_lab, tables, facts.choices)
    )
    agrees_within = facts.allowed_ratio if is_lab else None
    return Batch(
        variable, tuple(sorted(called)), contribution, tuple(doubtful), asked, agrees_within
    )


def _is_logged(variable: Variable, column: Column, facts: _FileFacts) -> bool:
    """Return whether readings are known by their time alone, as a logger's are."""
    rows = column.rows
    is_sensor = variable.group in LOGGED_GROUPS or variable.unit == "RFU"
    return (
        (is_sensor or facts.sampling is Sampling.LOGGER)
        and all(table.is_clocked for table in facts.readings.tables)
        and not (rows.sample.any() or rows.part.any())
        and bool(np.isnat(rows.reported).all())
    )


def concatenate_columns(parts: Sequence[Column]) -> Column:
    rows = Rows(*(np.concatenate([getattr(c.rows, f.name) for c in parts]) for f in fields(Rows)))
    order = np.argsort(rows.time, kind="stable")
    return replace(
        parts[0],
        rows=rows.take(order),
        value=np.concatenate([part.value for part in parts])[order],
        qualifier=np.concatenate([part.qualifier for part in parts])[order],
    )


def _dropped_by_tests(batch: Batch) -> list[LeftOut]:
    dropped: Counter[str] = Counter()
    for flag in batch.contribution.flagged:
        dropped[flag.test] += 0 if flag.kept else flag.readings
    return [
        LeftOut(f'{count:,} of the readings of "{batch.columns[0]}", flagged as {test}')
        for test, count in (+dropped).items()
    ]
