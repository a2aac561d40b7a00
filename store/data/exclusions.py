"""The days that people exclude from a record. Undoing an exclusion keeps its row."""

from dataclasses import dataclass, fields
from datetime import datetime

from sqlalchemy import (
    Column,
    Connection,
    DateTime,
    ForeignKey,
    Integer,
    String,
    Table,
    Text,
    insert,
    select,
    update,
)

from models.days import now
from store.schema import id_column, metadata
from store.sites import Site, mark_record_changed

exclusions = Table(
    "exclusions",
    metadata,
    id_column(),
    Column("site_id", ForeignKey("sites.id"), nullable=False, index=True),
    Column("variable", String, nullable=False),
    Column("first_day", Integer, nullable=False),
    Column("last_day", Integer, nullable=False),
    Column("reason", Text, nullable=False),
    Column("author", String, nullable=False),
    Column("made_at", DateTime, nullable=False),
    Column("undone_at", DateTime),
)


@dataclass(frozen=True)
class Exclusion:
    id: int
    variable: str
    first_day: int
    last_day: int
    reason: str
    author: str
    made_at: datetime
    undone_at: datetime | None

    def covers(self, day: int) -> bool:
        return self.first_day <= day <= self.last_day


def exclusions_of(db: Connection, site: Site, with_undone: bool = False) -> list[Exclusion]:
    own = select(*(exclusions.c[field.name] for field in fields(Exclusion)))
    own = own.filter_by(site_id=site.id).order_by("first_day", "id")
    return [
        Exclusion(*row) for row in db.execute(own if with_undone else own.filter_by(undone_at=None))
    ]


def add(db: Connection, site: Site, exclusion: Exclusion) -> None:
    """Store an exclusion under a new id."""
    mark_record_changed(db, site)
    values = {name: value for name, value in vars(exclusion).items() if name != "id"}
    db.execute(insert(exclusions).values(site_id=site.id, **values))


def move(db: Connection, exclusion: Exclusion) -> None:
    """Store another variable or other days for an exclusion."""
    values = {name: getattr(exclusion, name) for name in ("variable", "first_day", "last_day")}
    db.execute(update(exclusions).filter_by(id=exclusion.id).values(values))


def undo(db: Connection, site: Site, key: int) -> bool:
    """Undo an exclusion. Return False if there is no such one in force."""
    mark_record_changed(db, site)
    own = update(exclusions).filter_by(id=key, site_id=site.id, undone_at=None)
    return bool(db.execute(own.values(undone_at=now())).rowcount)
