"""Files from the browser: preview what was understood, correct it, and then import them."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from pydantic import ValidationError

from ingest.formats.delimited import ENCODINGS as ENCODINGS
from ingest.formats.sheets import MAX_BYTES as MAX_BYTES
from ingest.readings import LeftOut, Readings
from ingest.text.units import SYMBOLS as SYMBOLS
from ingest.values.mapping import KnownVariable, MappedColumn
from ingest.values.station_and_depth import stations_in
from ingest.values.variables import FILE_GROUPS
from models.daily_values import DAILY, Contribution, as_tuples
from models.errors import BloomwheelError, NotFoundError
from models.explain import words
from models.import_choices import Choices, ColumnChoice, ColumnRole
from models.json_keys import JsonFormat, json_keys
from models.record import Variable
from store.data import imports, sources, uploads
from store.data.sources import CHOICES
from store.data.uploads import Upload
from store.database import writing
from workflows.data import file_import
from workflows.data.file_import import PreparedFile, UnreadableError
from workflows.data.import_effect import effect_of, known_variables
from workflows.data.import_log import File, Imported
from workflows.data.remembered_layouts import layouts_of, recall
from workflows.home import Home
from workflows.sites import read_site, require_real, write_site

MAX_WAITING = 50
GROUPS = (*FILE_GROUPS, "other")
_PLOTTED = 120
_COMPARED = 1_000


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
    "stations depths columns left_out effect"
)
@dataclass(frozen=True)
class Preview:
    choices: Choices
    remembered: str = ""  # the earlier file whose layout this one has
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


@dataclass(frozen=True)
class WaitingFile:
    id: int
    file_name: str
    preview: Preview


@dataclass(frozen=True)
class Clash:
    variable: Variable
    day: int
    results: tuple[tuple[str, str], ...]  # each file's name and what it says, in order of import


_PREVIEW = JsonFormat(Preview)


def waiting_of(home: Home, site_name: str) -> list[WaitingFile]:
    with read_site(home, site_name) as (db, site):
        found = uploads.uploads_of(db, site)
    return [
        WaitingFile(each.id, each.file_name, _PREVIEW.from_plain(each.preview)) for each in found
    ]


def clashes_among(waiting: Iterable[WaitingFile]) -> list[Clash]:
    """Where files that would be imported together give one day different values. Latest first."""
    said: dict[tuple[Variable, int], dict[int, tuple[str, str]]] = defaultdict(dict)
    for file in waiting:
        for column in file.preview.columns:
            for day, value, qualifier in column.samples:
                result = words.result(value, qualifier, column.variable.unit, digits=6)
                said[column.variable, day][file.id] = file.file_name, result
    found = [
        Clash(variable, day, tuple(by_file.values()))
        for (variable, day), by_file in said.items()
        if len({result for _, result in by_file.values()}) > 1
    ]
    return sorted(found, key=lambda each: -each.day)


def stations_of(home: Home, site_name: str, waiting: Iterable[WaitingFile]) -> list[str]:
    """Those that the site's files are from, imported or waiting."""
    previews = [each.preview for each in waiting if each.preview.effect]
    named = [each.choices.station for each in layouts_of(home, site_name)]
    named += [each.choices.station or next(iter(each.stations), None) for each in previews]
    return sorted(set(filter(None, named)))


def add_uploads(home: Home, site_name: str, files: Iterable[File], count: int) -> None:
    """`files` is read one at a time. None of them reaches the record yet."""
    with read_site(home, site_name) as (db, site):
        require_real(site)
        layouts = sources.layouts_of(db, site)
        if not 0 < count <= MAX_WAITING - len(uploads.uploads_of(db, site)):
            raise BloomwheelError(f"Choose some files. Up to {MAX_WAITING} can wait at a time.")
    for file in files:
        if len(file.content) > MAX_BYTES:
            raise BloomwheelError(f"{file.name} is larger than {MAX_BYTES // 10**6} MB. Split it.")
        earlier = recall(file, Choices(), layouts)
        start = Preview(earlier.choices, earlier.file_name) if earlier else Preview(Choices())
        preview = _PREVIEW.to_plain(_preview(home, site_name, file, start))
        with writing(home.engine) as db:
            uploads.add_upload(db, site, file.name, file.sealed[1], preview)


def correct(
    home: Home,
    site_name: str,
    upload_id: int,
    options: Mapping[str, str],
    roles: Mapping[str, str],
    columns: Mapping[str, ColumnChoice],
) -> None:
    """An empty option goes back to what the file says. Roles and columns count where changed."""
    upload, file, before = _opened(home, site_name, upload_id)
    chosen = CHOICES.to_plain(before.choices)
    chosen |= {name: value.strip() or None for name, value in options.items()}
    changed = {header: role for header, role in roles.items() if (header, role) not in before.roles}
    chosen["roles"] = {**chosen["roles"], **changed}
    if answer := chosen.pop("role", None):
        header, _, role = answer.rpartition("=")
        chosen["roles"][header] = role
    if answer := chosen.pop("flag", None):
        header, _, meaning = answer.rpartition("=")
        chosen["flags"][header] = meaning
    if (name := chosen.pop("column", None)) and before.option == "column":
        chosen["columns"][before.answers[0][1]] = ColumnChoice(name)
    for shown in before.columns:
        if typed := columns.get(shown.key):
            old = before.choices.columns.get(shown.key, ColumnChoice())
            new = ColumnChoice(
                old.name if typed.name == shown.variable.label else typed.name,
                old.unit if typed.unit == shown.unit else typed.unit,
                old.group if typed.group == shown.variable.group else typed.group,
                old.keep if typed.keep == shown.kept else typed.keep,
            )
            if new != old:
                chosen["columns"][shown.key] = new
    try:
        choices = CHOICES.from_plain(chosen)
    except ValidationError as error:
        name = str(error.errors()[0]["loc"][0]).replace("_", " ")
        raise BloomwheelError(f"That is not a possible choice of {name}.") from error
    typed_now = Choices(depth=choices.depth if choices.depth != before.choices.depth else None)
    _show(
        home, upload, _preview(home, site_name, file, replace(before, choices=choices), typed_now)
    )


def start_again(home: Home, site_name: str, upload_id: int) -> None:
    upload, file, _ = _opened(home, site_name, upload_id)
    _show(home, upload, _preview(home, site_name, file, Preview(Choices())))


def discard(home: Home, site_name: str, upload_id: int) -> None:
    upload = _require_upload(home, site_name, upload_id)
    with writing(home.engine) as db:
        uploads.remove_upload(db, upload)


def import_uploads(
    home: Home, site_name: str, upload_ids: Sequence[int], author: str = ""
) -> list[Imported]:
    """All of them are stored, or none."""
    if not upload_ids:
        raise BloomwheelError("No file is ready to import. Answer its question first.")
    known, ready = _variables(home, site_name), []
    for upload_id in upload_ids:
        upload, file, preview = _opened(home, site_name, upload_id)
        ready.append((upload, file_import.read_and_prepare(file, preview.choices, known)))
        known = file_import.with_new_variables(known, ready[-1][1])
    with write_site(home, site_name) as (db, site):
        for upload, _ in ready:
            uploads.remove_upload(db, upload)
        return file_import.store_drop(db, site, [each for _, each in ready], author)


def _variables(home: Home, site_name: str) -> list[KnownVariable]:
    with read_site(home, site_name) as (db, site):
        return known_variables(db, site)


def _require_upload(home: Home, site_name: str, upload_id: int) -> Upload:
    with read_site(home, site_name) as (db, site):
        for upload in uploads.uploads_of(db, site):
            if upload.id == upload_id:
                return upload
    raise NotFoundError("That file is no longer waiting: it has been imported or removed.")


def _opened(home: Home, site_name: str, upload_id: int) -> tuple[Upload, File, Preview]:
    upload = _require_upload(home, site_name, upload_id)
    with home.engine.connect() as db:
        file = File(upload.file_name, uploads.content_of(db, upload))
    return upload, file, _PREVIEW.from_plain(upload.preview)


def _show(home: Home, upload: Upload, preview: Preview) -> None:
    with writing(home.engine) as db:
        uploads.set_preview(db, upload, _PREVIEW.to_plain(preview))


def _preview(
    home: Home, site_name: str, file: File, before: Preview, typed_now: Choices | None = None
) -> Preview:
    choices, known = before.choices, _variables(home, site_name)
    # Once a sheet is chosen the others are not read, but they must stay on offer.
    preview = Preview(choices, before.remembered, sheets=before.sheets, roles=before.roles)
    try:
        readings = file_import.read_file(file, choices)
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
