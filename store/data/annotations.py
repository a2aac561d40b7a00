"""What people note about a record: days to exclude, and events. Undoing one keeps its row."""

from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any

from sqlalchemy import (
    Column,
    Connection,
    DateTime,
    ForeignKey,
    Integer,
    Select,
    String,
    Table,
    Text,
    insert,
    select,
    update,
)

from models.days import now
from store.schema import id_column, metadata
from store.sites import Site, mark_changed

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

events = Table(
    "events",
    metadata,
    id_column(),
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
    undone_at: datetime | None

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
    undone_at: datetime | None


def exclusions_of(db: Connection, site: Site, with_undone: bool = False) -> list[Exclusion]:
    listed = _listed(exclusions, Exclusion, site, with_undone).order_by("first_day", "id")
    return [Exclusion(*row) for row in db.execute(listed)]


def events_of(db: Connection, site: Site, with_undone: bool = False) -> list[Event]:
    listed = _listed(events, Event, site, with_undone).order_by("day", "id")
    return [Event(*row) for row in db.execute(listed)]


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


def _listed(
    table: Table, row: type[Exclusion | Event], site: Site, with_undone: bool
) -> Select[*tuple[Any, ...]]:
    own = select(*(table.c[each.name] for each in fields(row))).filter_by(site_id=site.id)
    return own if with_undone else own.filter_by(undone_at=None)
