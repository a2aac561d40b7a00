"""Uploaded tables of samples, kept as they came."""

import hashlib
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any

from sqlalchemy import (
    JSON,
    Column,
    Connection,
    DateTime,
    Integer,
    LargeBinary,
    String,
    Table,
    delete,
    insert,
    select,
)

from models.days import now
from store.packing import pack, unpack
from store.schema import id_column, metadata

sample_tables = Table(
    "sample_tables",
    metadata,
    id_column(),
    Column("name", String, nullable=False),
    Column("digest", String, nullable=False),
    Column("row_count", Integer, nullable=False),
    Column("headings", JSON, nullable=False),
    Column("added_at", DateTime, nullable=False),
    Column("zlib_content", LargeBinary, nullable=False),
)


@dataclass(frozen=True)
class SampleTable:
    id: int
    name: str
    row_count: int
    headings: list[str]
    added_at: datetime


_LISTED = select(*(sample_tables.c[field.name] for field in fields(SampleTable)))


def add_table(db: Connection, name: str, content: bytes, rows: int, headings: list[str]) -> int:
    """Store a table, and return its id. The same bytes under the same name are the same table."""
    own, digest = sample_tables.c, hashlib.sha256(content).hexdigest()
    if same := db.scalar(select(own.id).where(own.digest == digest, own.name == name)):
        return int(same)
    new = insert(sample_tables).values(
        name=name,
        digest=digest,
        row_count=rows,
        headings=headings,
        added_at=now(),
        zlib_content=pack(content),
    )
    return int(db.execute(new.returning(own.id)).scalar_one())


def all_tables(db: Connection) -> list[SampleTable]:
    rows: Any = db.execute(_LISTED.order_by(sample_tables.c.id.desc()))
    return [SampleTable(*row) for row in rows]


def find_table(db: Connection, table_id: int) -> SampleTable | None:
    row: Any = db.execute(_LISTED.where(sample_tables.c.id == table_id)).first()
    return SampleTable(*row) if row else None


def content_of(db: Connection, table_id: int) -> bytes:
    stored = select(sample_tables.c.zlib_content).where(sample_tables.c.id == table_id)
    return unpack(db.execute(stored).scalar_one())


def remove_table(db: Connection, table_id: int) -> None:
    db.execute(delete(sample_tables).where(sample_tables.c.id == table_id))
