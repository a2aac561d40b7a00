"""What a waiting file was understood to hold, and what importing it would change."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ingest.readings import LeftOut, Readings
from ingest.tables.sheet_view import SheetView, view_of
from ingest.values.batches import ImportBatches
from ingest.values.mapping import KnownVariable, MappedColumn
from ingest.values.station_and_depth import finished_station, stations_in
from models.daily_values import DAILY, Contribution, as_tuples
from models.errors import BloomwheelError
from models.import_choices import Choices, ColumnRole, Question
from models.progress import Progress
from models.record import Variable
from store.data import imports
from workflows.data.files import file_import
from workflows.data.files.file_import import PreparedFile, UnreadableError
from workflows.data.import_effect import effect_of, variables_for_import
from workflows.data.import_log import NOTHING_TO_STORE, File, Imported
from workflows.home import Home
from workflows.sites import read_site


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
    place: int = -1  # of the sheet's column, where that holds this variable alone


@dataclass(frozen=True)
class Preview:
    choices: Choices
    remembered: str | None = ""  # the earlier file whose layout it has; None until that is known
    problem: str = ""
    questions: tuple[Question, ...] = ()
    view: SheetView | None = None
    layout: str = ""
    settled: Choices = field(default_factory=Choices)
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
        return variables_for_import(db, site)


def blank_preview(before: Preview) -> Preview:
    """Return an empty preview.

    Once a sheet is chosen the others are not read, but they must stay on offer.
    """
    return Preview(
        before.choices,
        before.remembered or "",
        sheets=before.sheets,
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
    readings = None
    try:
        readings = file_import.read_file(file, choices)
        progress(2, 3)
        preview = _with_layout(preview, readings)
        prepared = file_import.propose(file, readings, choices, known)
    except UnreadableError as error:
        problem = "" if error.questions else error.reason
        view = _view(file, choices, readings, None)
        return replace(preview, problem=problem, questions=error.questions, view=view)
    understood = prepared.understood
    preview = replace(preview, view=_view(file, choices, readings, understood))
    if typed_now and not understood.questions:
        file_import.require_effect(typed_now, [prepared])
    contributions = {batch.variable: batch.contribution for batch in understood.batches}
    # Columns of one table share their rows.
    distinct_rows = {id(column.column.rows): column.column.rows for column in understood.columns}
    depths = np.concatenate([rows.depth for rows in distinct_rows.values()])
    depths = depths[~np.isnan(depths)]
    effect, questions = None, understood.questions
    if not questions:
        effect, questions = _effect(home, site_name, prepared)
    is_wide = not {ColumnRole.VALUE, ColumnRole.TAXON} & set(readings.tables[0].roles.values())
    places = Counter(column.column.place for column in understood.columns)
    return replace(
        preview,
        problem="" if effect or questions else NOTHING_TO_STORE,
        questions=questions,
        depths=(float(depths.min()), float(depths.max())) if len(depths) else None,
        columns=tuple(
            replace(
                _column(column, contributions.get(column.variable), known),
                place=column.column.place if is_wide and places[column.column.place] == 1 else -1,
            )
            for column in understood.columns
        ),
        left_out=(*understood.left_out, *map(LeftOut, effect.left_out if effect else ())),
        effect=effect,
    )


def _view(
    file: File, choices: Choices, readings: Readings | None, understood: ImportBatches | None
) -> SheetView | None:
    """Return the sheet that was read, or else the first, unless the file has no cells at all."""
    try:
        sheets = [sheet for sheet in file.parsed.sheets(choices.encoding) if len(sheet.cells)]
    except BloomwheelError:
        return None
    name = readings.tables[0].sheet if readings else choices.sheet
    sheet = next((sheet for sheet in sheets if sheet.name == name), next(iter(sheets), None))
    if not sheet or not readings:
        return view_of(sheet, choices) if sheet else None
    tables = [table for table in readings.tables if table.sheet == name]
    left_out = [each for table in tables for each in table.left_out]
    if not understood:
        return view_of(sheet, choices, tables, left_out)
    chosen = (choices.station or "").casefold()
    here = [table for table in tables if chosen in map(str.casefold, table.stations)]
    finished = finished_station(readings, choices)
    here += [table for table in tables if here and finished in table.stations]
    kept = {column.column.place for column in understood.columns if column.kept}
    unwanted = {column.column.place for column in understood.columns} - kept - {-1}
    unwanted |= {c.place for table in tables if here and table not in here for c in table.columns}
    is_only_table = len(readings.tables) == 1
    return view_of(
        sheet, choices, tables, understood.left_out if is_only_table else left_out, unwanted - kept
    )


def _with_layout(preview: Preview, readings: Readings) -> Preview:
    first = readings.tables[0]
    sheets = dict.fromkeys([*preview.sheets, *(table.sheet for table in readings.tables)])
    return replace(
        preview,
        layout=f"{first.layout.name}, with {first.shape}",
        settled=replace(first.settled, finished=finished_station(readings, preview.choices)),
        sheets=tuple(filter(None, sheets)),
        stations=tuple(stations_in(readings)),
    )


def _effect(
    home: Home, site_name: str, prepared: PreparedFile
) -> tuple[Imported | None, tuple[Question, ...]]:
    """Return what importing would do, or else what has to be asked first."""
    name, understood = prepared.file.name, prepared.understood
    with read_site(home, site_name) as (db, site):
        if imports.has_import(db, site, file_import.digest_of(prepared)):
            return Imported(name), ()
        effect = effect_of(db, site, name, understood.batches, understood.doubts)
    return None if effect.questions or effect.summary.repeated else effect.summary, effect.questions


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
        is_new=all(named.variable != each.variable or not each.columns for each in known),
        readings=int(np.count_nonzero(~np.isnan(named.column.value))),
        flagged=sum(flag.readings for flag in contribution.flagged),
        days=tuple(peaks["sampled"].tolist()),
        values=tuple(peaks["value"].tolist()),
        span=(float(value.min()), float(value.max())) if len(values) else None,
        samples=tuple((each.sampled, each.value, each.qualifier) for each in sampled),
    )
