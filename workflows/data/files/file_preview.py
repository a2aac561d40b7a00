"""Files from the browser: preview what was understood, correct it, and then import them."""

import io
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import IO

from pydantic import ValidationError

from ingest.formats.delimited import ENCODINGS as ENCODINGS
from ingest.formats.sheets import MAX_BYTES as MAX_BYTES
from ingest.tables.above import CELL_ROLES as CELL_ROLES
from ingest.values.variables import FILE_GROUPS
from models import words
from models.errors import BloomwheelError, ConflictError, NotFoundError
from models.import_choices import Choices, ColumnChoice, ColumnRole
from models.json_keys import JsonFormat
from models.measures.units import SYMBOLS as SYMBOLS
from models.progress import Progress
from models.record import Variable
from store.data import sources, uploads
from store.data.sources import CHOICES
from store.data.uploads import Upload
from store.database import writing
from store.packing import pack_stream
from workflows.data.files import file_import
from workflows.data.files.preview import Preview, blank_preview, preview_of, unwatched, variables_at
from workflows.data.files.remembered_layouts import layouts_of, recall
from workflows.data.import_log import File, Imported
from workflows.home import Home
from workflows.sites import read_site, require_real, write_site

MAX_WAITING = 50
LARGE_BYTES = 4_000_000  # in one drop. A workbook of this size unpacks to some 40 MB
GROUPS = (*FILE_GROUPS, "other")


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
    """Return where files that would be imported together give one day different values.

    Latest first.
    """
    said: dict[tuple[Variable, int], dict[int, tuple[str, str]]] = defaultdict(dict)
    for file in waiting:
        for column in file.preview.columns if file.preview.effect else ():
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
    """Return the stations that the site's files are from, imported or waiting."""
    previews = [each.preview for each in waiting if each.preview.effect]
    named = [layout.choices.station for layout in layouts_of(home, site_name)]
    for preview in previews:
        raw = (name for name in preview.stations if name != preview.settled.finished)
        named.append(preview.choices.station or next(raw, None))
    return sorted(set(filter(None, named)))


def add_uploads(home: Home, site_name: str, files: Sequence[tuple[str, IO[bytes]]]) -> None:
    """Keep files for a preview. None of them reaches the record yet."""
    with read_site(home, site_name) as (db, site):
        require_real(site)
        if not 0 < len(files) <= MAX_WAITING - len(uploads.uploads_of(db, site)):
            raise BloomwheelError(f"Choose some files. Up to {MAX_WAITING} can wait at a time.")
    sizes = [stream.seek(0, io.SEEK_END) for _, stream in files]
    if max(sizes) > MAX_BYTES:
        name = files[sizes.index(max(sizes))][0]
        raise BloomwheelError(f"{name} is larger than {MAX_BYTES // 10**6} MB. Split it.")
    unread = Preview(Choices(), None, is_large=sum(sizes) > LARGE_BYTES, is_unread=True)
    for name, stream in files:
        stream.seek(0)
        packed = pack_stream(stream)
        with writing(home.engine) as db:
            upload_id = uploads.add_upload(db, site, name, packed, _PREVIEW.to_plain(unread))
        if not unread.is_large:
            read_upload(home, site_name, upload_id)


def read_upload(home: Home, site_name: str, upload_id: int, progress: Progress = unwatched) -> None:
    """Read a waiting file. A file that has just come is read as its layout was last time."""
    upload, before = _waiting(home, site_name, upload_id)
    progress(0, 3)
    file = _file_of(home, upload)
    if before.remembered is None:
        with read_site(home, site_name) as (db, site):
            layouts = sources.layouts_of(db, site)
        if earlier := recall(file, Choices(), layouts):
            before = replace(before, choices=earlier.choices, remembered=earlier.file_name)
    progress(1, 3)
    _show(home, upload, preview_of(home, site_name, file, before, progress=progress))


def mark_unreadable(home: Home, site_name: str, upload_id: int, why: str) -> None:
    with suppress(NotFoundError):
        upload, before = _waiting(home, site_name, upload_id)
        _show(home, upload, replace(before, problem=why, is_unread=False))


@dataclass(frozen=True)
class Corrections:
    """All that a person has typed or chosen under one file."""

    options: Mapping[str, str] = field(default_factory=dict)  # an empty one is as the file says
    # These three count only where they differ from the preview.
    roles: Mapping[str, str] = field(default_factory=dict)  # by header
    cells: Mapping[str, str] = field(default_factory=dict)  # by address
    columns: Mapping[str, ColumnChoice] = field(default_factory=dict)  # by key
    answers: Sequence[tuple[str, str]] = ()  # each question's option, and a value of it


def correct(home: Home, site_name: str, upload_id: int, given: Corrections) -> None:
    """Read a waiting file again with its corrections and the answers to its questions."""
    upload, before = _waiting(home, site_name, upload_id)
    chosen = CHOICES.to_plain(before.choices)
    chosen |= {name: value.strip() or None for name, value in given.options.items()}
    if view := before.view:
        shown_roles = {(column.header, column.role) for column in view.columns}
        chosen["roles"] |= dict(given.roles.items() - shown_roles)
        for address, role in given.cells.items():
            if role != view.cells_above.get(address, ColumnRole.IGNORED):
                chosen["cells"][address] = role
    columns = dict(before.choices.columns)
    for shown in before.columns:
        if typed := given.columns.get(shown.key):
            old = columns.get(shown.key, ColumnChoice())
            new = ColumnChoice(
                old.name if typed.name == shown.variable.label else typed.name,
                old.unit if typed.unit == shown.unit else typed.unit,
                old.group if typed.group == shown.variable.group else typed.group,
                old.keep if typed.keep == shown.kept else typed.keep,
            )
            if new != old:
                columns[shown.key] = new
    for option, answer in given.answers:
        subject, _, value = answer.rpartition("=")
        if option in ("role", "flag", "cell"):
            chosen[f"{option}s"][subject] = value
        elif option == "unit":
            columns[subject] = replace(columns.get(subject, ColumnChoice()), unit=value)
        elif option == "column":
            columns[subject] = replace(columns.get(subject, ColumnChoice()), name=value)
        elif not isinstance(chosen.get(option), dict):
            chosen[option] = answer
    chosen["columns"] = columns
    if any(option in ("role", "repeats") for option, _ in given.answers):
        chosen["answered_until"] = None
    try:
        choices = CHOICES.from_plain(chosen)
    except ValidationError as error:
        name = str(error.errors()[0]["loc"][0]).replace("_", " ")
        raise BloomwheelError(f"That is not a possible choice of {name}.") from error
    typed_now = Choices(depth=choices.depth if choices.depth != before.choices.depth else None)
    _read_again(home, site_name, upload, replace(before, choices=choices), typed_now)


def start_again(home: Home, site_name: str, upload_id: int) -> None:
    upload, before = _waiting(home, site_name, upload_id)
    _read_again(home, site_name, upload, Preview(Choices(), is_large=before.is_large))


def discard(home: Home, site_name: str, upload_id: int) -> None:
    upload, _ = _waiting(home, site_name, upload_id)
    with writing(home.engine) as db:
        uploads.remove_upload(db, upload)


def import_uploads(
    home: Home,
    site_name: str,
    upload_ids: Sequence[int],
    author: str = "",
    progress: Progress = unwatched,
) -> list[Imported]:
    """Import waiting files. All of them are stored, or none."""
    if not upload_ids:
        raise BloomwheelError("No file is ready to import. Answer its questions first.")
    known, ready, steps = variables_at(home, site_name), [], 2 * len(upload_ids)
    for place, upload_id in enumerate(upload_ids):
        progress(2 * place, steps)
        upload, preview = _waiting(home, site_name, upload_id)
        if preview.is_unread:
            raise ConflictError(f"{upload.file_name} is being read again. Check its new preview.")
        file = _file_of(home, upload)
        progress(2 * place + 1, steps)
        ready.append((upload, file_import.read_and_prepare(file, preview.choices, known)))
        known = file_import.with_new_variables(known, ready[-1][1])
    progress(steps, steps)
    with write_site(home, site_name) as (db, site):
        for upload, _ in ready:
            uploads.remove_upload(db, upload)
        return file_import.store_drop(db, site, [each for _, each in ready], author)


def _waiting(home: Home, site_name: str, upload_id: int) -> tuple[Upload, Preview]:
    with read_site(home, site_name) as (db, site):
        for upload in uploads.uploads_of(db, site):
            if upload.id == upload_id:
                return upload, _PREVIEW.from_plain(upload.preview)
    raise NotFoundError("That file is no longer waiting: it has been imported or removed.")


def _file_of(home: Home, upload: Upload) -> File:
    with home.engine.connect() as db:
        return File(upload.file_name, uploads.content_of(db, upload))


def _read_again(
    home: Home, site_name: str, upload: Upload, wanted: Preview, typed_now: Choices | None = None
) -> None:
    if wanted.is_large:
        _show(home, upload, replace(blank_preview(wanted), is_unread=True))
    else:
        _show(home, upload, preview_of(home, site_name, _file_of(home, upload), wanted, typed_now))


def _show(home: Home, upload: Upload, preview: Preview) -> None:
    with writing(home.engine) as db:
        uploads.set_preview(db, upload, _PREVIEW.to_plain(preview))
