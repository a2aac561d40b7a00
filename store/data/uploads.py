"""Files that wait for their preview to be accepted."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy import (
    JSON,
    Column,
    Connection,
    DateTime,
    ForeignKey,
    LargeBinary,
    String,
    Table,
    delete,
    insert,
    select,
    update,
)

from models.days import now
from store.packing import unpack
from store.schema import id_column, metadata
from store.sites import Site

KEPT_FOR = timedelta(days=7)

uploads = Table(
    "uploads",
    metadata,
    id_column(),
    Column("site_id", ForeignKey("sites.id"), nullable=False, index=True),
    Column("file_name", String, nullable=False),
    Column("uploaded_at", DateTime, nullable=False),
    Column("preview", JSON, nullable=False),
    Column("zlib_content", LargeBinary, nullable=False),
)


@dataclass(frozen=True)
class Upload:
    id: int
    file_name: str
    preview: Any


def add_upload(db: Connection, site: Site, file_name: str, packed: bytes, preview: Any) -> int:
    db.execute(delete(uploads).where(uploads.c.uploaded_at < now() - KEPT_FOR))
    values = {"file_name": file_name, "preview": preview, "zlib_content": packed}
    new = insert(uploads).values(site_id=site.id, uploaded_at=now(), **values)
    return int(db.execute(new.returning(uploads.c.id)).scalar_one())


def uploads_of(db: Connection, site: Site) -> list[Upload]:
    listed = select(uploads.c.id, uploads.c.file_name, uploads.c.preview).order_by(uploads.c.id)
    return [Upload(*row) for row in db.execute(listed.where(uploads.c.site_id == site.id))]


def content_of(db: Connection, upload: Upload) -> bytes:
    packed = db.execute(select(uploads.c.zlib_content).where(uploads.c.id == upload.id))
    return unpack(packed.scalar_one())


def set_preview(db: Connection, upload: Upload, preview: Any) -> None:
    db.execute(update(uploads).where(uploads.c.id == upload.id).values(preview=preview))


def remove_upload(db: Connection, upload: Upload) -> None:
    db.execute(delete(uploads).where(uploads.c.id == upload.id))
