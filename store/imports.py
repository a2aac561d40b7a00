"""Imports: their original bytes, and what each said about each variable."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import uuid4

import orjson
from isal import isal_zlib as zlib  # the standard library's takes as long as reading the file
from sqlalchemy import (
    JSON,
    Column,
    Connection,
    ForeignKey,
    LargeBinary,
    Table,
    delete,
    func,
    insert,
    select,
    update,
)

from models.record import Contribution, DailyValue, Flagged
from store.database import now
from store.sites import Site, mark_record_changed
from store.tables import daily_values, imports, metadata, variables

# Daily values hold only what an import changed. These hold all it said, so that the values can be
# worked out again when an earlier import is undone.
contributions = Table(
    "contributions",
    metadata,
    Column("variable_id", ForeignKey("variables.id"), primary_key=True),
    Column("import_id", ForeignKey("imports.id"), primary_key=True),
    Column("columns", JSON, nullable=False),
    Column("zlib_json", LargeBinary, nullable=False),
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


@dataclass(frozen=True)
class Correction:
    import_id: int
    imported_at: datetime
    variable: str
    sampled: int
    old: float
    new: float
    old_qualifier: str
    new_qualifier: str


def pack(content: bytes) -> bytes:
    return zlib.compress(content, 1)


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


def imports_of(db: Connection, site: Site) -> list[Import]:
    """Newest first."""
    listed = select(*(imports.c[name] for name in Import.__dataclass_fields__))
    rows = db.execute(listed.where(imports.c.site_id == site.id).order_by(imports.c.id.desc()))
    return [Import(*row) for row in rows]


def original_of(db: Connection, import_id: int) -> bytes:
    packed = db.execute(select(imports.c.zlib_content).where(imports.c.id == import_id))
    return zlib.decompress(packed.scalar_one())


def withdraw(db: Connection, site: Site, import_id: int, author: str) -> list[int]:
    """Keeps the file, and frees its digest so that it can come in again. Gives its variables."""
    mark_record_changed(db, site)
    undone = {"undone_at": now(), "undone_by": author, "digest": uuid4().hex}
    db.execute(update(imports).where(imports.c.id == import_id).values(undone))
    gone = delete(contributions).where(contributions.c.import_id == import_id)
    return list(db.scalars(gone.returning(contributions.c.variable_id)))


def add_contribution(
    db: Connection, variable_id: int, import_id: int, columns: tuple[str, ...], said: Contribution
) -> None:
    packed = zlib.compress(orjson.dumps([said.values, said.flagged, said.profile], default=list))
    keys = {"variable_id": variable_id, "import_id": import_id}
    db.execute(insert(contributions).values(columns=columns, zlib_json=packed, **keys))


def contributions_to(db: Connection, variable_id: int) -> dict[int, Contribution]:
    """By import, oldest first."""
    own = select(contributions).where(contributions.c.variable_id == variable_id)
    found = {}
    for row in db.execute(own.order_by(contributions.c.import_id)):
        values, flagged, profile = orjson.loads(zlib.decompress(row.zlib_json))
        found[row.import_id] = Contribution(
            tuple(map(DailyValue._make, values)),
            tuple(map(Flagged._make, flagged)),
            tuple(map(tuple, profile)),
        )
    return found


def corrections_of(db: Connection, site: Site) -> list[Correction]:
    """Every value that replaced another, in order of import."""
    new = daily_values.c

    def before(column: Any) -> Any:
        return func.lag(column).over(
            partition_by=(new.variable_id, new.sampled), order_by=new.import_id
        )

    pairs = (
        select(
            new.import_id,
            imports.c.imported_at,
            variables.c.name,
            new.sampled,
            before(new.value).label("old"),
            new.value,
            before(new.qualifier).label("old_qualifier"),
            new.qualifier,
        )
        .join_from(daily_values, variables)
        .join(imports, imports.c.id == new.import_id)
        .where(variables.c.site_id == site.id)
        .subquery()
    )
    changed = (pairs.c.old != pairs.c.value) | (pairs.c.old_qualifier != pairs.c.qualifier)
    in_order = select(pairs).where(changed).order_by("import_id", "name", "sampled")
    return [Correction(*row) for row in db.execute(in_order)]
