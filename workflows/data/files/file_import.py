"""Take files into a site."""

import hashlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from sqlalchemy import Connection

from ingest.formats.sheets import MAX_BYTES
from ingest.readings import Readings
from ingest.tables.reader import read_parsed, require_readable
from ingest.values.batches import ImportBatches, understand
from ingest.values.mapping import KnownVariable
from ingest.values.station_and_depth import raw_stations
from ingest.values.unused_choices import unused_choices, unused_roles
from models.errors import BloomwheelError
from models.import_choices import Choices, ColumnRole, ImportQuestion, Sampling
from store import sites
from store.data import imports, sources
from store.data.sources import RememberedLayout
from store.sites import Site
from workflows.data.files.remembered_layouts import recall
from workflows.data.import_effect import variables_for_import
from workflows.data.import_log import File as File
from workflows.data.import_log import FileNotes, store_batches
from workflows.data.import_log import Imported as Imported
from workflows.home import Home
from workflows.lakes import join_lake
from workflows.sites import add_site, changing_sites, require_real, require_site_name


@dataclass(frozen=True, eq=False)
class PreparedFile:
    """A file that has been read and understood, so that storing it holds the database briefly."""

    file: File
    choices: Choices  # with what the file itself settled
    readings: Readings
    understood: ImportBatches
    lone_station: str | None  # the only one in the file, where none was chosen


def import_files(
    home: Home,
    site_name: str,
    files: Sequence[File],
    choices: Choices,
    author: str = "",
    lake: str = "",
) -> list[Imported]:
    """Import files into a site.

    All of the files are stored, or none. A new site is created, and joins the `lake`.
    """
    require_site_name(site_name)
    with home.engine.connect() as db:
        site = sites.find_site(db, site_name)
        layouts = sources.layouts_of(db, site) if site else {}
        known = variables_for_import(db, site, lake)
    ready = []
    for file in files:
        earlier = recall(file, choices, layouts)
        own = choices.over(earlier.choices) if earlier else choices
        ready.append(read_and_prepare(file, own, known))
        known = with_new_variables(known, ready[-1])
    require_effect(choices, ready)
    with changing_sites(home) as db:
        site = sites.find_site(db, site_name) or add_site(db, site_name)
        require_real(site)
        if lake:
            site = join_lake(db, site, lake, site.is_intake, author)
        return store_drop(db, site, ready, author)


def require_effect(choices: Choices, ready: Sequence[PreparedFile]) -> None:
    """Refuse a choice that makes no difference to any of the files."""
    unused = [unused_choices(choices, each.readings, each.understood) for each in ready]
    if unused and (faults := set.intersection(*unused)):
        raise BloomwheelError(f"{min(faults)} Nothing was stored.")


def file_at(path: Path, most_bytes: int = MAX_BYTES) -> File:
    try:
        with path.open("rb") as stream:
            if path.stat().st_size > most_bytes:
                raise BloomwheelError(f"{path.name} is over the limit of {most_bytes // 10**6} MB.")
            return File(path.name, stream.read(most_bytes + 1))
    except OSError as error:
        raise BloomwheelError(f"Cannot open {path}: {error.strerror}. Check the path.") from error


def read_file(file: File, choices: Choices) -> Readings:
    with naming(file):
        return read_parsed(file.parsed, choices)


def read_as_told(file: File, choices: Choices) -> Readings:
    """Read a file, for choices that were all made for this file."""
    readings = read_file(file, choices)
    with naming(file):
        require_readable(readings)
    if faults := unused_roles(choices, readings):
        raise BloomwheelError(min(faults))
    return readings


def prepare(
    file: File, readings: Readings, choices: Choices, known: Sequence[KnownVariable]
) -> PreparedFile:
    """Return a file that is ready to store, or raise all of its open questions."""
    prepared = propose(file, readings, choices, known)
    if asked := prepared.understood.questions:
        raise UnreadableError(file, ImportQuestion(*asked))
    return prepared


def propose(
    file: File, readings: Readings, choices: Choices, known: Sequence[KnownVariable]
) -> PreparedFile:
    """Return a file as it is understood so far."""
    first = readings.tables[0]
    with naming(file):
        understood = understand(readings, file.name, choices, known)
    stations = raw_stations(readings, choices)
    lone = stations[0] if len(stations) == 1 and not choices.station else None
    settled = choices.over(replace(first.settled, station=lone))
    sampling = understood.sampling or choices.sampling or Sampling.DAILY
    fed = {column.column.key: column.variable.name for column in understood.columns if column.kept}
    fed = {**choices.variables, **fed} if first.is_clocked else {}
    settled = replace(settled, cell_texts={**choices.cell_texts, **first.settled.cell_texts})
    settled = replace(settled, sheets_seen=readings.sheets, sampling=sampling, variables=fed)
    return PreparedFile(file, settled, readings, understood, lone)


def read_and_prepare(file: File, choices: Choices, known: Sequence[KnownVariable]) -> PreparedFile:
    # Hashing and packing release the interpreter, so they can run beside the reading.
    with ThreadPoolExecutor(1) as beside:
        beside.submit(lambda: file.sealed)
        return prepare(file, read_file(file, choices), choices, known)


def with_new_variables(
    known: Sequence[KnownVariable], prepared: PreparedFile
) -> list[KnownVariable]:
    stored = {each.variable for each in known}
    new = (batch for batch in prepared.understood.batches if batch.variable not in stored)
    return [*known, *(KnownVariable(b.variable, b.columns, b.contribution.values) for b in new)]


def store_readings(
    db: Connection, site: Site, file: File, readings: Readings, choices: Choices
) -> Imported:
    prepared = prepare(file, readings, choices, variables_for_import(db, site))
    return store_drop(db, site, [prepared], "")[0]


def store_drop(
    db: Connection, site: Site, ready: Sequence[PreparedFile], author: str
) -> list[Imported]:
    done: list[Imported] = []
    for each in ready:
        done.append(_store(db, site, each, author, tuple(done)))
    return done


def _store(
    db: Connection, site: Site, prepared: PreparedFile, author: str, same_drop: Sequence[Imported]
) -> Imported:
    file, choices, understood = prepared.file, prepared.choices, prepared.understood
    signature = prepared.readings.tables[0].signature
    layouts = sources.layouts_of(db, site)
    earlier = layouts.get(signature)
    alike = earlier or recall(file, choices, layouts)
    usual, lone = alike and alike.choices.station, prepared.lone_station
    if alike and not usual:  # a column that has only now been called the station
        roles = prepared.readings.tables[0].roles
        earlier_labels = alike.choices.labels.items()
        usual = next(
            (label for header, label in earlier_labels if roles.get(header) is ColumnRole.STATION),
            None,
        )
    if usual and lone and usual.casefold() != lone.casefold():
        raise BloomwheelError(
            f'{file.name} is from the station "{lone}", and another file like it is from '
            f'"{usual}". Give each station a site of its own. Nothing was stored.'
        )
    # A station that was chosen for one file is not the answer for the next.
    remembered = replace(choices, station=usual or choices.station)
    if choices.answered_until is None and understood.batches:
        last_days = (batch.contribution.values["sampled"][-1] for batch in understood.batches)
        remembered = replace(remembered, answered_until=int(max(last_days)))
    sources.remember(db, site, RememberedLayout(signature, file.name, remembered))
    digest = digest_of(prepared)
    if imports.has_import(db, site, digest):
        return Imported(file.name)
    left_out = tuple(map(str, understood.left_out))
    if skipped := [f'"{column.column.key}"' for column in understood.columns if not column.kept]:
        left_out += (f"{', '.join(skipped)}: about the instrument, a repeat, or not wanted",)
    if usual and choices.station and usual.casefold() != choices.station.casefold():
        left_out += (
            f'the choice of "{choices.station}" for later files, which stay with "{usual}"',
        )
    before = earlier.choices if earlier else None
    notes = FileNotes(left_out, understood.doubts, signature, before, same_drop)
    try:
        return store_batches(db, site, file, understood.batches, digest, author, notes)
    except ImportQuestion as error:
        raise UnreadableError(file, error) from error


def digest_of(prepared: PreparedFile) -> str:
    """Return what identifies an import.

    The same bytes read with other choices say something else, and so are not a repeat.
    """
    digest = hashlib.sha256(prepared.file.sealed[0].encode())
    for batch in prepared.understood.batches:
        digest.update(batch.variable.name.encode())
        for field in "sampled", "value":
            digest.update(batch.contribution.values[field].tobytes())
    return digest.hexdigest()


class UnreadableError(BloomwheelError):
    """A file's fault, with the file's name."""

    def __init__(self, file: File, cause: BloomwheelError) -> None:
        gap = "\n" if "\n" in str(cause) else " "
        super().__init__(f"Cannot read {file.name}. {cause}{gap}Nothing was stored.")
        self.questions = cause.questions if isinstance(cause, ImportQuestion) else ()
        self.reason = " ".join(asked.text for asked in self.questions[:3]) or str(cause)


@contextmanager
def naming(file: File) -> Iterator[None]:
    try:
        yield
    except BloomwheelError as error:
        raise UnreadableError(file, error) from error
