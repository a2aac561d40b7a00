"""Take files into a site."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from sqlalchemy import Connection

from ingest.formats.sheets import MAX_BYTES
from ingest.readings import Readings
from ingest.tables.reader import read_table, signatures_of
from ingest.values.batches import ImportBatches, understand
from ingest.values.station_and_depth import stations_in
from models.errors import BloomwheelError
from models.import_choices import Choices, ImportQuestion
from models.record import Variable
from store import sites
from store.data import imports, records, sources
from store.data.sources import RememberedLayout
from store.database import writing
from store.sites import Site
from workflows.data.import_log import File as File
from workflows.data.import_log import Imported as Imported
from workflows.data.import_log import store_batches
from workflows.home import Home
from workflows.sites import require_real, require_site_name


@dataclass(frozen=True, eq=False)
class PreparedFile:
    """A file that has been read and understood, so that storing it holds the database briefly."""

    file: File
    choices: Choices  # with what the file itself settled
    signature: str
    understood: ImportBatches
    lone_station: str | None  # the only one in the file, where none was chosen


def import_files(
    home: Home, site_name: str, files: Sequence[File], choices: Choices, author: str = ""
) -> list[Imported]:
    """All of the files are stored, or none. The site is created if it is new."""
    require_site_name(site_name)
    with home.engine.connect() as db:
        site = sites.find_site(db, site_name)
        layouts = sources.layouts_of(db, site) if site else {}
        known = list(records.variables_of(db, site)) if site else []
    ready = []
    for file in files:
        earlier = recall(file, choices, layouts)
        own = choices.over(earlier.choices) if earlier else choices
        ready.append(read_and_prepare(file, own, known))
        known = with_new_variables(known, ready[-1])
    with writing(home.engine) as db:
        site = sites.find_site(db, site_name) or sites.add_site(db, site_name, simulated=False)
        require_real(site)
        return [store_prepared(db, site, each, author) for each in ready]


def file_at(path: Path, most_bytes: int = MAX_BYTES) -> File:
    try:
        with path.open("rb") as stream:
            if path.stat().st_size > most_bytes:
                raise BloomwheelError(f"{path.name} is over the limit of {most_bytes // 10**6} MB.")
            return File(path.name, stream.read(most_bytes + 1))
    except OSError as error:
        raise BloomwheelError(f"Cannot open {path}: {error.strerror}. Check the path.") from error


def recall(
    file: File, choices: Choices, layouts: Mapping[str, RememberedLayout]
) -> RememberedLayout | None:
    """The remembered layout that has this file's column names."""
    ways = {
        (choices.encoding or each.choices.encoding, choices.header_line or each.choices.header_line)
        for each in layouts.values()
    }
    for encoding, header_line in sorted(ways, key=str):
        try:
            found = signatures_of(file.content, Choices(encoding, header_line=header_line))
        except BloomwheelError:
            continue
        for signature in found:
            if signature in layouts:
                return layouts[signature]
    return None


def read_file(file: File, choices: Choices) -> Readings:
    with _naming(file):
        return read_table(file.content, choices)


def prepare(
    file: File, readings: Readings, choices: Choices, known: Sequence[Variable]
) -> PreparedFile:
    first = readings.tables[0]
    with _naming(file):
        understood = understand(readings, file.name, choices, known)
    stations = stations_in(readings)
    lone = stations[0] if len(stations) == 1 and not choices.station else None
    settled = choices.over(replace(first.settled, station=lone))
    return PreparedFile(file, settled, first.signature, understood, lone)


def read_and_prepare(file: File, choices: Choices, known: Sequence[Variable]) -> PreparedFile:
    # Hashing and packing release the interpreter, so they can run beside the reading.
    with ThreadPoolExecutor(1) as beside:
        beside.submit(lambda: file.sealed)
        return prepare(file, read_file(file, choices), choices, known)


def with_new_variables(known: Sequence[Variable], prepared: PreparedFile) -> list[Variable]:
    return list(dict.fromkeys([*known, *(each.variable for each in prepared.understood.batches)]))


def store_readings(
    db: Connection, site: Site, file: File, readings: Readings, choices: Choices
) -> Imported:
    known = list(records.variables_of(db, site))
    return store_prepared(db, site, prepare(file, readings, choices, known), "")


def store_prepared(db: Connection, site: Site, prepared: PreparedFile, author: str) -> Imported:
    file, choices, understood = prepared.file, prepared.choices, prepared.understood
    earlier = sources.layouts_of(db, site).get(prepared.signature)
    usual, lone = earlier and earlier.choices.station, prepared.lone_station
    if usual and lone and usual.casefold() != lone.casefold():
        raise BloomwheelError(
            f'{file.name} is from the station "{lone}", and another file like it is from '
            f'"{usual}". Give each station a site of its own. Nothing was stored.'
        )
    sources.remember(db, site, RememberedLayout(prepared.signature, file.name, choices))
    digest = digest_of(prepared)
    if imports.has_import(db, site, digest):
        return Imported(file.name)
    left_out = tuple(map(str, understood.left_out))
    if skipped := [f'"{each.column.key}"' for each in understood.columns if not each.kept]:
        left_out += (f"{', '.join(skipped)}: about the instrument, a repeat, or not wanted",)
    return store_batches(db, site, file, understood.batches, digest, author, left_out)


def digest_of(prepared: PreparedFile) -> str:
    """The same bytes read with other choices say something else, and so are not a repeat."""
    digest = hashlib.sha256(prepared.file.sealed[0].encode())
    for batch in prepared.understood.batches:
        digest.update(batch.variable.name.encode())
        for field in "sampled", "value":
            digest.update(batch.contribution.values[field].tobytes())
    return digest.hexdigest()


class UnreadableError(BloomwheelError):
    """A file's fault, with the file's name."""

    def __init__(self, file: File, cause: BloomwheelError) -> None:
        super().__init__(f"Cannot read {file.name}. {cause} Nothing was stored.")
        self.reason = cause.text if isinstance(cause, ImportQuestion) else str(cause)
        self.question = cause if isinstance(cause, ImportQuestion) else None


@contextmanager
def _naming(file: File) -> Iterator[None]:
    try:
        yield
    except BloomwheelError as error:
        raise UnreadableError(file, error) from error
