"""Two results of one variable and day are averaged only if they are of the same water."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from ingest.readings import REJECTED, Column, ReadingTable
from ingest.tables.classes import ABOUT_THE_WORK, PLACE_NAME, role_question
from ingest.tables.roles import is_replicate_name
from ingest.tables.taxa import is_per_volume
from ingest.text.cells import text_of
from ingest.text.dates import DAY
from ingest.text.places import PLACE_WORD, REPLICATE_WORD
from ingest.values.daily_values import only
from models import words
from models.arrays import Ints
from models.import_choices import Choices, ColumnRole, Question, Repeats, question
from models.measures.finished_water import GROUP as FINISHED_GROUP
from models.measures.names import name_of
from models.measures.quantities import needs_unit
from models.record import Variable

# Labs accept duplicates that differ by 20 to 30% of their mean.
CLOSE_RATIO = 1.3
_FAR_RATIO = 5
_ROUNDING = 1.03  # as between the same reading in feet and in metres
_LAB_GROUPS = ("toxins", "nutrients", "algae", "taste and odour", "qPCR", FINISHED_GROUP)
_LOGGED = 12  # readings a day, from which only those of the same moment are compared
_AVERAGE = {Repeats.AVERAGE.value: "They are repeats of the same water: average them"}


def is_lab_result(variable: Variable) -> bool:
    is_extracted = variable.name.startswith("chlorophyll_a")
    is_amount = variable.group in _LAB_GROUPS and "/" in variable.unit
    return variable.group != "taxa" and (is_extracted or is_amount or needs_unit(variable.label))


def latest_reports(column: Column) -> Column:
    """Leave out each result whose sample the file reports again at a later date."""
    rows = column.rows
    if not rows.sample.any() or np.isnat(rows.reported).all():
        return column
    is_given = ~np.isnan(column.value) | (column.qualifier == REJECTED)
    sample = _sample_keys(column)
    latest = pd.Series(rows.reported).where(is_given).groupby(sample).transform("max")
    return only(column, ~((rows.reported < latest.to_numpy()) & (rows.sample != 0)))


def without_rerun_limits(column: Column) -> Column:
    """Leave out a result above the method's range where its sample was run again, diluted."""
    rows, is_over = column.rows, column.qualifier == ">"
    if not is_over.any() or not rows.sample.any():
        return column
    sample = _sample_keys(column)
    rerun = pd.Series(column.value).where(column.qualifier == "").groupby(sample).transform("max")
    return only(column, ~(is_over & (rows.sample != 0) & (rerun.to_numpy() > column.value)))


def _sample_keys(column: Column) -> list[np.ndarray]:
    """Return the arrays that together say which sample each result is of."""
    rows = column.rows
    return [_days(column), rows.station, np.nan_to_num(rows.depth), rows.sample, rows.part]


def unlike_sets(column: Column, ratio: float) -> list[Ints]:
    """Return the places of each day's results that are more than `ratio` apart.

    `column` has a row for each sample. Limits that are all on one side agree.
    """
    rows, days = column.rows, _days(column)
    is_logged = len(days) >= _LOGGED * (np.count_nonzero(np.diff(days)) + 1)
    when = rows.time.view(np.int64) if is_logged else days
    if np.diff(when).all():
        return []
    table = pd.DataFrame({"when": when, "station": rows.station, "depth": rows.depth})
    table = table.assign(value=column.value, sign=column.qualifier, is_value=column.qualifier == "")
    sets = table.groupby(["when", "station", "depth"], dropna=False)
    low, high = sets["value"].transform("min"), sets["value"].transform("max")
    is_compared = sets["is_value"].transform("any") | (sets["sign"].transform("nunique") > 1)
    is_unlike = (is_compared & (high > low + np.abs(low) * (ratio - 1))).to_numpy()
    # A logger's clock repeats an hour each autumn.
    if not is_unlike.any() or (is_logged and is_unlike.mean() < 0.2):
        return []
    places = np.flatnonzero(is_unlike)
    members = pd.Series(places).groupby(sets.ngroup().to_numpy()[places]).indices
    return [places[own] for own in members.values()]


def questions_about(
    column: Column,
    variable: Variable,
    is_lab: bool,
    tables: Sequence[ReadingTable],
    choices: Choices,
) -> Iterator[Question]:
    """Ask about the column that tells apart results that disagree, or else about the results."""
    sets = (
        []
        if variable.group == "taxa"
        else unlike_sets(column, CLOSE_RATIO if is_lab else _ROUNDING)
    )
    lines = [column.rows.line[places] for places in sets]
    for places, apart in zip(sets, _separators(lines, tables, is_lab), strict=True):
        if apart and not _says_repeats(apart, choices):
            yield _about_column(apart, tables)
        elif is_lab and (
            not (apart or choices.repeats)
            or (not _says_repeats(apart, Choices()) and _is_unforeseen(column, places, choices))
        ):
            yield repeats_question(variable, column, places)


def _is_unforeseen(column: Column, places: Ints, choices: Choices) -> bool:
    """Return whether results are too far apart for an answer about earlier days to cover them."""
    is_later = (
        choices.answered_until is not None and _days(column)[places[0]] > choices.answered_until
    )
    values = column.value[places]
    return bool(is_later and values.max() > _FAR_RATIO * values.min())


def repeats_question(variable: Variable, column: Column, places: Ints) -> Question:
    results = [
        words.result(column.value[at], column.qualifier[at], variable.unit) for at in places[:4]
    ]
    day = words.day_name(int(_days(column)[places[0]]))
    text = (
        f"{variable.label} on {day} would be the mean of {words.listed(results)}, and nothing says "
        "that they are replicates. If one is of other water, remove it or name its station."
    )
    return question(text, "repeats", _AVERAGE)


def allowed_ratio(table: ReadingTable, choices: Choices) -> float | None:
    """Return how many times a file's samples may differ from those of other files. None for any."""
    if _marks_replicates(table):
        return None
    if choices.repeats or ColumnRole.SAMPLE in choices.roles.values():
        return None if choices.answered_until is None else _FAR_RATIO
    return CLOSE_RATIO


def _marks_replicates(table: ReadingTable) -> bool:
    about_samples = (ColumnRole.SAMPLE, ColumnRole.SAMPLE_TYPE)
    named = {h: cells for h, cells in table.spare.items() if table.roles[h] in about_samples}
    return any(
        is_replicate_name(header) or any(REPLICATE_WORD.search(text_of(c)) for c in cells.unique())
        for header, cells in named.items()
    )


def with_taxa_once(
    columns: Sequence[Column],
    tables: Sequence[ReadingTable],
    choices: Choices,
    questions: list[Question],
) -> list[Column]:
    """Average or ask about a taxon that is listed twice in what looks like one sample.

    A few such taxa that another column tells apart are sizes or forms, and will be added up.
    """
    by_measure = defaultdict(list)
    for column in columns:
        if column.taxon:
            by_measure[column.taxon.measure, column.unit].append(column)
    averaged: dict[Column, Column] = {}
    summed = [taxa for (_, unit), taxa in by_measure.items() if is_per_volume(unit)]
    for taxa in summed or (by_measure.values() if len(by_measure) == 1 else ()):
        counts = pd.concat([_counts(column, place) for place, column in enumerate(taxa)])
        sample = ["time", "station", "depth", "sample"]
        counts = counts.dropna(subset="value").drop_duplicates([*sample, "taxon", "value"])
        counts["twice"] = counts.duplicated([*sample, "taxon"], keep=False)
        counts["share"] = counts.groupby(sample)["twice"].transform("mean")
        sets = [own for _, own in counts[counts["twice"]].groupby([*sample, "taxon"])]
        lines = [own["line"].to_numpy() for own in sets]
        is_averaged = choices.repeats is Repeats.AVERAGE
        for own, apart in zip(sets, _separators(lines, tables, is_lab=True), strict=True):
            labels = (label for column in apart.values() for label in column)
            is_averaged |= any(map(REPLICATE_WORD.search, labels))
            if own["share"].max() < 0.5 and (apart or own["sample"].any()):
                continue
            if apart and not _says_repeats(apart, choices):
                questions.append(_about_column(apart, tables))
            elif not apart and not choices.repeats:
                questions.append(_taxon_question(taxa[own["taxon"].iloc[0]], own["line"].tolist()))
        if is_averaged:
            averaged |= {column: _mean_of_sample(column) for column in taxa}
    return [averaged.get(column, column) for column in columns]


def _counts(column: Column, taxon: int) -> pd.DataFrame:
    rows = column.rows
    where = {"time": rows.time, "station": rows.station, "depth": np.nan_to_num(rows.depth)}
    what = {"sample": rows.sample, "taxon": taxon, "value": column.value, "line": rows.line}
    return pd.DataFrame(where | what)


def _mean_of_sample(column: Column) -> Column:
    counts, sample = _counts(column, 0), ["time", "station", "depth", "sample"]
    mean = counts.groupby(sample)["value"].transform("mean").to_numpy()
    return only(replace(column, value=mean), ~counts.duplicated(sample).to_numpy())


def _taxon_question(column: Column, lines: list[int]) -> Question:
    name = column.taxon.name if column.taxon else column.header
    text = f'"{name}" is counted twice in one sample, on lines {lines[0]} and {lines[1]}.'
    return question(text, "repeats", {**_AVERAGE, Repeats.ADD.value: "They are parts: add them"})


def _days(column: Column) -> Ints:
    return column.rows.time.view(np.int64) // DAY


def _separators(
    sets: Sequence[Ints], tables: Sequence[ReadingTable], is_lab: bool
) -> list[dict[str, list[str]]]:
    """Return, for each set of lines, their labels in each column that tells them apart, by header.

    The column that is likeliest to say why comes first.
    """
    found: list[dict[str, list[str]]] = [{} for _ in sets]
    if not sets:
        return found
    lines, ends = np.concatenate(sets), np.cumsum(list(map(len, sets))).tolist()
    spare = [
        (header, list(map(text_of, cells.reindex(lines, fill_value="").tolist())))
        for table in tables
        for header, cells in table.spare.items()
    ]
    for header, every in sorted(spare, key=lambda column: _rank(*column)):
        by_set = [every[start:end] for start, end in pairwise([0, *ends])]
        is_note = re.search(ABOUT_THE_WORK, name_of(header))
        # Field readings differ through the day, so only a class that keeps returning counts.
        if not is_lab and (is_note or not _recurs(by_set)):
            continue
        for labels, apart in zip(by_set, found, strict=True):
            if len(set(labels)) > 1 and (not is_note or any(map(REPLICATE_WORD.search, labels))):
                apart[header] = labels
    return found


def _recurs(by_set: Sequence[list[str]]) -> bool:
    """Return whether the same few labels come round in most sets, or they are words."""
    if not any(re.search(r"\d", label) for labels in by_set for label in labels):
        return True
    ((_, usual),) = Counter(map(frozenset, by_set)).most_common(1)
    is_once_each = all(len(set(labels)) == len(labels) for labels in by_set)
    return usual > max(1, len(by_set) / 2) and is_once_each


def _rank(header: str, cells: list[str]) -> tuple[bool, bool, bool, bool, int]:
    labels, name = set(cells), name_of(header)
    return (
        is_replicate_name(header),
        not any(map(PLACE_WORD.search, labels)),
        not re.search(PLACE_NAME, name),
        not re.search("sample|desc|type|method|(^|_)id$", name),
        len(labels),
    )


def _says_repeats(apart: dict[str, list[str]], choices: Choices) -> bool:
    chosen = {name_of(header): role for header, role in choices.roles.items()}
    if chosen.get(name_of(next(iter(apart), ""))) in (ColumnRole.SAMPLE, ColumnRole.IGNORED):
        return True
    return any(
        (is_replicate_name(header) and len(set(labels)) == len(labels))
        or chosen.get(name_of(header)) is ColumnRole.SAMPLE
        # Of three results, one marked as a duplicate does not explain the other two.
        or sum(not REPLICATE_WORD.search(label) for label in labels) < 2
        for header, labels in apart.items()
    )


def _about_column(apart: dict[str, list[str]], tables: Sequence[ReadingTable]) -> Question:
    header, labels = next(iter(apart.items()))
    return role_question(header, list(dict.fromkeys(labels)), tables[0].roles.values())
