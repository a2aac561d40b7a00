"""What a waiting file was understood to hold, and what importing it would change."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ingest.readings import LeftOut, Readings
from ingest.values.mapping import KnownVariable, MappedColumn
from ingest.values.station_and_depth import stations_in
from models.daily_values import DAILY, Contribution, as_tuples
from models.import_choices import Choices, ColumnRole
from models.json_keys import json_keys
from models.progress import Progress
from models.record import Variable
from store.data import imports
from workflows.data.files import file_import
from workflows.data.files.file_import import PreparedFile, UnreadableError
from workflows.data.import_effect import effect_of, known_variables
from workflows.data.import_log import File, Imported
from workflows.home import Home
from workflows.sites import read_site


@json_keys("key unit variable kept is_new readings flagged days values span samples")
@dataclass(frozen=True)
class ColumnPreview:
    key: str
    unit: str  # in the file
    variable: Variable
    kept: bool
    is_new: bool
    readings: int
    flagged: int
    days: tuple[int, ...]  # for a small plot: the highest value in each stretch of days
    values: tuple[float, ...]
    span: tuple[float, float] | None
    # To compare with other waiting files: the latest days, values and qualifiers, unless logged.
    samples: tuple[tuple[int, float, str], ...] = ()


@json_keys(
    "choices remembered problem option answers layout header_line settled roles sheets "
    "stations depths columns left_out effect is_large is_unread"
)
@dataclass(frozen=True)
class Preview:
    choices: Choices
    remembered: str | None = ""  # the earlier file whose layout it has; None until that is known
    problem: str = ""
    option: str = ""  # the choice that settles the problem, and its answers with their labels
    answers: tuple[tuple[str, str], ...] = ()
    layout: str = ""
    header_line: int = 0
    settled: Choices = field(default_factory=Choices)
    roles: tuple[tuple[str, ColumnRole], ...] = ()
    sheets: tuple[str, ...] = ()
    stations: tuple[str, ...] = ()
    depths: tuple[float, float] | None = None
    columns: tuple[ColumnPreview, ...] = ()
    left_out: tuple[LeftOut, ...] = ()
    effect: Imported | None = None  # None until the file is ready to import
    is_large: bool = False  # then only the worker reads it
    is_unread: bool = False  # since it came, or since its choices changed


_PLOTTED = 120


_COMPARED = 1_000


def unwatched(done: int, total: int) -> None:
    pass


def variables_at(home: Home, site_name: str) -> list[KnownVariable]:
    with read_site(home, site_name) as (db, site):
        return known_variables(db, site)


def blank_preview(before: Preview) -> Preview:
    """Once a sheet is chosen the others are not read, but they must stay on offer."""
    return Preview(
        before.choices,
        before.remembered or "",
        sheets=before.sheets,
        roles=before.roles,
        is_large=before.is_large,
    )


def preview_of(
    home: Home,
    site_name: str,
    file: File,
    before: Preview,
    typed_now: Choices | None = None,
    progress: Progress = unwatched,
) -> Preview:
    choices, known = before.choices, variables_at(home, site_name)
    preview = blank_preview(before)
    try:
        readings = file_import.read_file(file, choices)
        progress(2, 3)
        preview = _with_layout(preview, readings)
        prepared = file_import.prepare(file, readings, choices, known)
    except UnreadableError as error:
        if not (asked := error.question):
            return replace(preview, problem=error.reason)
        answers = tuple((str(value), label) for value, label in asked.answers.items())
        return replace(preview, problem=error.reason, option=asked.option, answers=answers)
    if typed_now:
        file_import.require_effect(typed_now, [prepared])
    understood = prepared.understood
    contributions = {batch.variable: batch.contribution for batch in understood.batches}
    # Columns of one table share their rows.
    distinct_rows = {id(each.column.rows): each.column.rows for each in understood.columns}
    depths = np.concatenate([rows.depth for rows in distinct_rows.values()])
    depths = depths[~np.isnan(depths)]
    effect = _effect(home, site_name, prepared)
    return replace(
        preview,
        depths=(float(depths.min()), float(depths.max())) if len(depths) else None,
        columns=tuple(
            _column(each, contributions.get(each.variable), known) for each in understood.columns
        ),
        left_out=(*understood.left_out, *map(LeftOut, effect.left_out)),
        effect=effect,
    )


def _with_layout(preview: Preview, readings: Readings) -> Preview:
    first = readings.tables[0]
    sheets = dict.fromkeys([*preview.sheets, *(table.sheet for table in readings.tables)])
    return replace(
        preview,
        layout=f"{first.layout.name}, with {first.shape}",
        header_line=first.header_line,
        settled=first.settled,
        roles=tuple(first.roles.items()),
        sheets=tuple(filter(None, sheets)),
        stations=tuple(stations_in(readings)),
    )


def _effect(home: Home, site_name: str, prepared: PreparedFile) -> Imported:
    with read_site(home, site_name) as (db, site):
        if imports.has_import(db, site, file_import.digest_of(prepared)):
            return Imported(prepared.file.name)
        understood = prepared.understood
        return effect_of(
            db, site, prepared.file.name, understood.batches, understood.doubts
        ).summary


def _column(
    named: MappedColumn, contribution: Contribution | None, known: Sequence[KnownVariable]
) -> ColumnPreview:
    if contribution is None or not named.kept:
        contribution = Contribution(np.empty(0, DAILY))
    values = contribution.values
    value = values["value"]
    step = max(math.ceil(len(values) / _PLOTTED), 1)
    peaks = values[[at + value[at : at + step].argmax() for at in range(0, len(values), step)]]
    sampled = as_tuples(values[-_COMPARED:]) if len(contribution.results) else []
    return ColumnPreview(
        key=named.column.key,
        unit=named.unit,
        variable=named.variable,
        kept=named.kept,
        is_new=all(named.variable != each.variable for each in known),
        readings=int(np.count_nonzero(~np.isnan(named.column.value))),
        flagged=sum(flag.readings for flag in contribution.flagged),
        days=tuple(peaks["sampled"].tolist()),
        values=tuple(peaks["value"].tolist()),
        span=(float(value.min()), float(value.max())) if len(values) else None,
        samples=tuple((each.sampled, each.value, each.qualifier) for each in sampled),
    )
