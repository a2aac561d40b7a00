"""Imports: their original bytes, and what each gave for each variable."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import uuid4

import numpy as np
import orjson
from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    ColumnElement,
    Connection,
    ForeignKey,
    Integer,
    LargeBinary,
    Table,
    delete,
    false,
    func,
    insert,
    select,
    update,
)

from models.daily_values import Contribution, Flagged, LoggedReadings, no_results
from models.days import now
from store.packing import pack, pack_array, pack_arrays, unpack, unpack_array, unpack_arrays
from store.schema import LAST_ID, imports, metadata
from store.sites import Site, mark_changed, mark_record_changed

# Histories hold only what an import changed. These hold all it gave, so that the values can be
# worked out again when an earlier import is undone.
contributions = Table(
    "contributions",
    metadata,
    Column("variable_id", ForeignKey("variables.id"), primary_key=True),
    Column("import_id", ForeignKey("imports.id"), primary_key=True),
    Column("columns", JSON, nullable=False),
    Column("zlib_npy", LargeBinary, nullable=False),  # its daily values
    Column("zlib_json", LargeBinary, nullable=False),  # its quality flags and depth profiles
    Column("has_profiles", Boolean, nullable=False, server_default=false()),
    Column("zlib_results", LargeBinary),  # the single results behind its daily values
    Column("zlib_logged", LargeBinary),  # or a logger's readings, and their first and last day
    Column("logged_from", Integer),
    Column("logged_to", Integer),
)
_DAY = 86_400
_COMPARED_FILES = 50


@dataclass(frozen=True)
class Original:
    """An imported file, as it is kept."""

    packed: bytes  # all of it, or what follows the import that it `continues`
    size: int
    sha256: str
    continues: int | None = None


@dataclass(frozen=True)
class Import:
    id: int
    file_name: str
    imported_at: datetime
    author: str
    summary: Any
    undone_at: datetime | None
    undone_by: str


def has_import(db: Connection, site: Site, digest: str) -> bool:
    same = select(imports.c.id).where(imports.c.site_id == site.id, imports.c.digest == digest)
    return db.scalar(same) is not None


def last_import_id(db: Connection) -> int | None:
    """Return the number of the latest import at any site."""
    return db.scalar(select(func.max(imports.c.id)))


def add_import(
    db: Connection,
    site: Site,
    file_name: str,
    original: Original,
    digest: str,
    author: str,
    summary: Any,
) -> int:
    mark_record_changed(db, site)
    new = insert(imports).values(
        site_id=site.id,
        file_name=file_name,
        digest=digest,
        imported_at=now(),
        zlib_content=original.packed,
        size=original.size,
        sha256=original.sha256,
        continues=original.continues,
        author=author,
        summary=summary,
    )
    return int(db.execute(new.returning(imports.c.id)).scalar_one())


def imports_of(db: Connection, site: Site, since: datetime = datetime.min) -> list[Import]:
    """Return a site's imports, newest first."""
    return _listed(db, site, imports.c.imported_at >= since)


def imports_before(db: Connection, site: Site, before: int, most: int) -> list[Import]:
    return _listed(db, site, imports.c.id < before, most)


def imports_numbered(db: Connection, site: Site, ids: Collection[int]) -> list[Import]:
    return _listed(db, site, imports.c.id.in_([key for key in ids if 0 < key <= LAST_ID]))


def _listed(
    db: Connection, site: Site, condition: ColumnElement[bool], most: int | None = None
) -> list[Import]:
    listed = select(*(imports.c[name] for name in Import.__dataclass_fields__))
    own = listed.where(imports.c.site_id == site.id, condition).order_by(imports.c.id.desc())
    return [Import(*row) for row in db.execute(own.limit(most))]


def imports_named(db: Connection, site: Site, file_names: Collection[str]) -> list[int]:
    named = (
        select(imports.c.id).filter_by(site_id=site.id).where(imports.c.file_name.in_(file_names))
    )
    return list(db.scalars(named))


def set_summary(db: Connection, site: Site, import_id: int, summary: Any) -> None:
    mark_changed(db, site)
    db.execute(update(imports).where(imports.c.id == import_id).values(summary=summary))


def original_of(db: Connection, import_id: int) -> bytes:
    """Return an import's whole file, with the beginning that earlier imports hold."""
    parts, earlier = [], import_id
    while earlier:
        kept = select(imports.c.zlib_content, imports.c.continues).filter_by(id=earlier)
        packed, earlier = db.execute(kept).one()
        parts.append(unpack(packed))
    return b"".join(reversed(parts))


def shorter_files(db: Connection, site: Site, sizes: range) -> list[tuple[int, int, str, Any]]:
    """Return the number, size, hash and summary of the latest standing imports of such sizes."""
    listed = select(imports.c.id, imports.c.size, imports.c.sha256, imports.c.summary)
    fitting = listed.filter_by(site_id=site.id, undone_at=None).where(
        imports.c.size >= sizes.start, imports.c.size < sizes.stop
    )
    return list(db.execute(fitting.order_by(imports.c.id.desc()).limit(_COMPARED_FILES)))


def continuation_of(db: Connection, import_id: int) -> str | None:
    """Return the file name of a standing import that continues this one."""
    return db.scalar(select(imports.c.file_name).filter_by(continues=import_id, undone_at=None))


def withdraw(
    db: Connection, site: Site, import_id: int, author: str
) -> dict[int, tuple[int, int] | None]:
    """Undo an import but keep its file, and free its digest so that it can come in again.

    Returns its variables, each with the first and last day of its logger's readings.
    """
    mark_record_changed(db, site)
    undone = {"undone_at": now(), "undone_by": author, "digest": uuid4().hex}
    db.execute(update(imports).where(imports.c.id == import_id).values(undone))
    gone = delete(contributions).where(contributions.c.import_id == import_id)
    rows = db.execute(gone.returning(*contributions.c["variable_id", "logged_from", "logged_to"]))
    return {key: None if first is None else (first, last) for key, first, last in rows}


def add_contribution(
    db: Connection,
    variable_id: int,
    import_id: int,
    columns: tuple[str, ...],
    contribution: Contribution,
) -> None:
    row: dict[str, object] = {
        "variable_id": variable_id,
        "import_id": import_id,
        "columns": columns,
        "has_profiles": bool(contribution.profile),
        "zlib_npy": pack_array(contribution.values),
        "zlib_json": pack(orjson.dumps([contribution.flagged, contribution.profile], default=list)),
        "zlib_results": pack_array(contribution.results) if len(contribution.results) else None,
    }
    if logged := contribution.logged:
        steps = np.diff(logged.time, prepend=0)  # which pack to almost nothing
        first, last = (logged.time[[0, -1]] // _DAY).tolist()
        row |= {
            "zlib_logged": pack_arrays([steps, *logged[1:]]),
            "logged_from": first,
            "logged_to": last,
        }
    db.execute(insert(contributions), row)


def remove_contributions(db: Connection, variable_id: int, import_id: int | None = None) -> None:
    """Remove what one import gave a variable, or what all of them did."""
    gone = delete(contributions).filter_by(variable_id=variable_id)
    db.execute(gone if import_id is None else gone.filter_by(import_id=import_id))


def _logged(packed: bytes) -> LoggedReadings:
    steps, *others = unpack_arrays(packed, len(LoggedReadings._fields))
    return LoggedReadings(np.cumsum(steps), *others)


def profiles_of(db: Connection, variable_id: int) -> dict[int, dict[float, float]]:
    """Return a variable's value at each depth, by day. Where imports overlap, the later counts."""
    own = select(contributions.c.zlib_json).filter_by(variable_id=variable_id, has_profiles=True)
    profiles: dict[int, dict[float, float]] = {}
    for packed in db.scalars(own.order_by(contributions.c.import_id)):
        for day, depth, value in orjson.loads(unpack(packed))[1]:
            profiles.setdefault(day, {})[depth] = value
    return profiles


def profiled_variables(db: Connection, variable_ids: Collection[int]) -> set[int]:
    own = select(contributions.c.variable_id).filter_by(has_profiles=True).distinct()
    return set(db.scalars(own.where(contributions.c.variable_id.in_(variable_ids))))


def contributions_to(
    db: Connection, variable_id: int, logged_on: tuple[int, int] | None = None
) -> list[tuple[tuple[str, ...], Contribution]]:
    """Return what each import gave, oldest first, with what its file called the variable.

    A logger's readings are left out, unless only those are wanted that were `logged_on` some days.
    """
    wanted = [c for c in contributions.c if logged_on or c is not contributions.c.zlib_logged]
    own = select(*wanted).where(contributions.c.variable_id == variable_id)
    if logged_on:
        first, last = logged_on
        own = own.where(contributions.c.logged_to >= first, contributions.c.logged_from <= last)
    found = []
    for row in db.execute(own.order_by(contributions.c.import_id)):
        flagged, profile = orjson.loads(unpack(row.zlib_json))
        contribution = Contribution(
            unpack_array(row.zlib_npy),
            tuple(map(Flagged._make, flagged)),
            tuple(map(tuple, profile)),
            unpack_array(row.zlib_results) if row.zlib_results else no_results(),
            _logged(row.zlib_logged) if logged_on else None,
        )
        found.append((tuple(row.columns), contribution))
    return found
