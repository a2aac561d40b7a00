"""Take files into a site."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from sqlalchemy import Connection

from ingest.daily import daily_values, reconcile
from ingest.readings import Readings
from ingest.table import MAX_BYTES, read_table
from ingest.variables import adds_up, group_named_by, name_of, variable_of
from models.choices import Choices
from models.errors import BloomwheelError
from models.record import Variable
from store import records, sites
from store.database import writing
from store.sites import Site
from workflows.home import Home


@dataclass(frozen=True)
class File:
    name: str
    content: bytes


@dataclass(frozen=True)
class Imported:
    file: str
    variables: tuple[Variable, ...] = ()
    first_day: int = 0
    last_day: int = 0
    new: int = 0
    corrected: int = 0
    left_out: tuple[str, ...] = ()

    @property
    def repeated(self) -> bool:
        return not self.variables


def import_files(
    home: Home, site_name: str, files: Sequence[File], choices: Choices
) -> list[Imported]:
    """All of the files are stored, or none. The site is created if it is new."""
    if not re.fullmatch(r"\w[\w .-]{0,62}(?<![ .])", site_name):
        raise BloomwheelError(
            f'"{site_name}" cannot be a site name. Use up to 63 letters, digits, spaces, dots and '
            "hyphens, starting with a letter or digit."
        )
    read = [(file, read_file(file, choices)) for file in files]
    with writing(home.engine) as db:
        site = sites.find_site(db, site_name) or sites.add_site(db, site_name, simulated=False)
        if site.simulated:
            raise BloomwheelError(
                f"{site_name} is a simulated demo site. Import real data under another name."
            )
        return [store_readings(db, site, file, readings, choices) for file, readings in read]


def file_at(path: Path) -> File:
    try:
        with path.open("rb") as stream:
            # One byte past the limit is enough for the reader to refuse it.
            return File(path.name, stream.read(MAX_BYTES + 1))
    except OSError as error:
        raise BloomwheelError(f"Cannot open {path}: {error.strerror}. Check the path.") from error


def read_file(file: File, choices: Choices) -> Readings:
    try:
        return read_table(file.content, choices)
    except BloomwheelError as error:
        raise BloomwheelError(f"Cannot read {file.name}. {error} Nothing was stored.") from error


def store_readings(
    db: Connection, site: Site, file: File, readings: Readings, choices: Choices
) -> Imported:
    # The same bytes read with other choices say something else, and so are not a repeat.
    how = repr((choices.dates, choices.decimal, choices.station)).encode()
    digest = hashlib.sha256(file.content + how).hexdigest()
    if records.has_import(db, site, digest):
        return Imported(file.name)
    import_id = records.add_import(db, site, file.name, digest, file.content)
    group = choices.group or group_named_by(file.name)
    stored = records.variables_of(db, site)
    by_name = {variable.name: variable for variable in stored}

    variables, days, new, corrected = [], set[int](), 0, 0
    for column in readings.columns:
        variable = variable_of(column.header, group)
        if group and by_name.get(variable.name, variable).group != group:
            # A lab's pH is not a correction of the sonde's.
            name, label = f"{variable.name}_{name_of(group)}", f"{variable.label} ({group})"
            variable = replace(variable, name=name, label=label)
        variable = by_name.get(variable.name, variable)
        key = stored.get(variable) or records.add_variable(db, site, variable)
        standing = records.current_values(db, key)
        changes, summed = [], adds_up(variable)
        for value in daily_values(column, summed):
            old = standing.get(value.sampled)
            days.add(value.sampled)
            if old is None or (value := reconcile(old, value, summed)) != old:
                changes.append(value)
                new, corrected = new + (old is None), corrected + (old is not None)
        records.add_values(db, key, import_id, changes)
        variables.append(variable)
    return Imported(
        file.name, tuple(variables), min(days), max(days), new, corrected, readings.left_out
    )
