"""What people note about a record: days to exclude, and events. Undoing one keeps its row."""

from dataclasses import dataclass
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

from store.database import now
from store.schema import metadata
from store.sites import Site, mark_changed

exclusions = Table(
    "exclusions",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("site_id", ForeignKey("sites.id"), nullable=False, index=True),
    Column("variable", String, nullable=False),
    Column("first_day", Integer, nullable=False),
    Column("last_day", Integer, nullable=False),
    Column("reason", Text, nullable=False),
    Column("author", String, nullable=False),
    Column("made_at", DateTime, nullable=False),
    Column("undone_at", DateTime),
)

events = Table(
    "events",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("site_id", ForeignKey("sites.id"), nullable=False, index=True),
    Column("kind", String, nullable=False),
    Column("day", Integer, nullable=False),
    Column("note", Text, nullable=False),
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

    def covers(self, day: int) -> bool:
        return self.first_day <= day <= self.last_day


@dataclass(frozen=True)
class Event:
    id: int
    kind: str
    day: int
    note: str
    author: str
    made_at: datetime


def exclusions_of(db: Connection, site: Site) -> list[Exclusion]:
    listed = select(*(exclusions.c[name] for name in Exclusion.__dataclass_fields__))
    active = listed.where(exclusions.c.site_id == site.id, exclusions.c.undone_at.is_(None))
    return [Exclusion(*row) for row in db.execute(active.order_by("first_day", "id"))]


def events_of(db: Connection, site: Site) -> list[Event]:
    listed = select(*(events.c[name] for name in Event.__dataclass_fields__))
    active = listed.where(events.c.site_id == site.id, events.c.undone_at.is_(None))
    return [Event(*row) for row in db.execute(active.order_by("day", "id"))]


def add(db: Connection, table: Table, site: Site, **values: object) -> None:
    mark_changed(db, site)
    db.execute(insert(table).values(site_id=site.id, made_at=now(), **values))


def move_exclusions(db: Connection, site: Site, variable: str, to: str) -> None:
    db.execute(update(exclusions).filter_by(site_id=site.id, variable=variable).values(variable=to))


def undo(db: Connection, table: Table, site: Site, key: int) -> bool:
    """False if there is no such row, or it is already undone."""
    mark_changed(db, site)
    row = (table.c.id == key, table.c.site_id == site.id, table.c.undone_at.is_(None))
    return bool(db.execute(update(table).where(*row).values(undone_at=now())).rowcount)
