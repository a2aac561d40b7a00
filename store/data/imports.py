"""Imports: their original bytes, and what each gave for each variable."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import uuid4

import orjson
from sqlalchemy import (
    JSON,
    Column,
    Connection,
    ForeignKey,
    LargeBinary,
    Table,
    delete,
    insert,
    select,
    update,
)

from models.daily_values import Contribution, Flagged, no_results
from models.days import now
from store.packing import pack, pack_array, unpack, unpack_array
from store.schema import imports, metadata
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
    Column("zlib_results", LargeBinary),  # the single results behind its daily values
)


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


def add_import(
    db: Connection,
    site: Site,
    file_name: str,
    packed: bytes,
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
        zlib_content=packed,
        author=author,
        summary=summary,
    )
    return int(db.execute(new.returning(imports.c.id)).scalar_one())


def imports_of(db: Connection, site: Site, since: datetime = datetime.min) -> list[Import]:
    """Newest first."""
    listed = select(*(imports.c[name] for name in Import.__dataclass_fields__))
    own = listed.where(imports.c.site_id == site.id, imports.c.imported_at >= since)
    return [Import(*row) for row in db.execute(own.order_by(imports.c.id.desc()))]


def imports_named(db: Connection, site: Site, file_names: Collection[str]) -> list[int]:
    named = (
        select(imports.c.id).filter_by(site_id=site.id).where(imports.c.file_name.in_(file_names))
    )
    return list(db.scalars(named))


def set_summary(db: Connection, site: Site, import_id: int, summary: Any) -> None:
    mark_changed(db, site)
    db.execute(update(imports).where(imports.c.id == import_id).values(summary=summary))


def original_of(db: Connection, import_id: int) -> bytes:
    packed = db.execute(select(imports.c.zlib_content).where(imports.c.id == import_id))
    return unpack(packed.scalar_one())


def withdraw(db: Connection, site: Site, import_id: int, author: str) -> list[int]:
    """Keeps the file, and frees its digest so that it can come in again. Gives its variables."""
    mark_record_changed(db, site)
    undone = {"undone_at": now(), "undone_by": author, "digest": uuid4().hex}
    db.execute(update(imports).where(imports.c.id == import_id).values(undone))
    gone = delete(contributions).where(contributions.c.import_id == import_id)
    return list(db.scalars(gone.returning(contributions.c.variable_id)))


def add_contribution(
    db: Connection,
    variable_id: int,
    import_id: int,
    columns: tuple[str, ...],
    contribution: Contribution,
) -> None:
    row = {
        "variable_id": variable_id,
        "import_id": import_id,
        "columns": columns,
        "zlib_npy": pack_array(contribution.values),
        "zlib_json": pack(orjson.dumps([contribution.flagged, contribution.profile], default=list)),
        "zlib_results": pack_array(contribution.results) if len(contribution.results) else None,
    }
    db.execute(insert(contributions), row)


def remove_contributions(db: Connection, variable_id: int) -> None:
    db.execute(delete(contributions).where(contributions.c.variable_id == variable_id))


def contributions_to(
    db: Connection, variable_id: int
) -> list[tuple[tuple[str, ...], Contribution]]:
    """Oldest first, each with what its file called the variable."""
    own = select(contributions).where(contributions.c.variable_id == variable_id)
    found = []
    for row in db.execute(own.order_by(contributions.c.import_id)):
        flagged, profile = orjson.loads(unpack(row.zlib_json))
        contribution = Contribution(
            unpack_array(row.zlib_npy),
            tuple(map(Flagged._make, flagged)),
            tuple(map(tuple, profile)),
            unpack_array(row.zlib_results) if row.zlib_results else no_results(),
        )
        found.append((tuple(row.columns), contribution))
    return found
