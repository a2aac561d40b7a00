"""Each site's log. Entries are only added: one that is withdrawn keeps its row."""

from dataclasses import replace
from datetime import datetime

from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    DateTime,
    ForeignKey,
    Index,
    Integer,
    String,
    Table,
    Text,
    func,
    insert,
    select,
    update,
)

from models.days import now
from models.site_log import Entry, Event, Kind
from store.alerts.alarms import alarms
from store.schema import id_column, metadata
from store.sites import Site

log = Table(
    "log",
    metadata,
    id_column(),
    Column("site_id", ForeignKey("sites.id"), nullable=False),
    Column("at", DateTime, nullable=False),
    Column("kind", String, nullable=False),
    Column("author", String, nullable=False),
    Column("text", Text, nullable=False),
    Column("topic", Text, nullable=False),
    Column("day", Integer),
    Column("issued_id", ForeignKey("issued.id"), index=True),
    Column("alarm_id", ForeignKey("alarms.id"), index=True),
    Column("withdrawn_at", DateTime),
    Index("ix_log_site_id", "site_id", "kind"),
)
_FIELDS = [column for column in log.c if column.name != "site_id"]


def add(db: Connection, site_id: int, entry: Entry) -> None:
    given = {column.name: getattr(entry, column.name) for column in _FIELDS if column.name != "id"}
    db.execute(insert(log).values(site_id=site_id, **given))


def note(
    db: Connection, site: Site, kind: Kind, author: str, text: str, alarm_id: int | None = None
) -> None:
    """Add an entry about this moment."""
    add(db, site.id, Entry(now(), kind, author, text, alarm_id=alarm_id))


def withdraw(db: Connection, site: Site, key: int, kinds: tuple[Kind, ...]) -> bool:
    """Mark an entry as withdrawn. Return False if there is none of those kinds that stands."""
    own = update(log).filter_by(site_id=site.id, id=key, withdrawn_at=None)
    return bool(db.execute(own.where(log.c.kind.in_(kinds)).values(withdrawn_at=now())).rowcount)


def newest(db: Connection, site: Site, most: int, before: int | None = None) -> list[Entry]:
    """Return the latest entries, or those before the one numbered, newest first."""
    return _read(db, site, *([log.c.id < before] if before else []), most=most)[::-1]


def last_id(db: Connection) -> int:
    return db.scalar(select(func.max(log.c.id))) or 0


def after(db: Connection, site: Site, key: int) -> list[Entry]:
    return _read(db, site, log.c.id > key)


def between(db: Connection, site: Site, start: datetime, end: datetime) -> list[Entry]:
    """Return those that were made or withdrawn in the period, oldest first."""
    return _read(db, site, log.c.at.between(start, end) | log.c.withdrawn_at.between(start, end))


def of_alarms_open_at(db: Connection, site: Site, moment: datetime) -> list[Entry]:
    """Return what had been logged by then about the alarms that were open then, oldest first."""
    not_yet_ended = alarms.c.ended_at.is_(None) | (alarms.c.ended_at >= moment)
    open_then = select(alarms.c.id).where(alarms.c.site_id == site.id, not_yet_ended)
    return _read(db, site, log.c.alarm_id.in_(open_then), log.c.at < moment)


def decisions_of(db: Connection, site: Site) -> list[Entry]:
    return _read(db, site, log.c.kind == Kind.DECIDED)


def events_of(db: Connection, site: Site) -> list[Event]:
    """Return those that stand, in order of their day."""
    standing = _read(db, site, log.c.kind == Kind.EVENT, log.c.withdrawn_at.is_(None))
    events = [Event(entry.topic, entry.day or 0, entry.text) for entry in standing]
    return sorted(events, key=lambda event: event.day)


def _read(
    db: Connection, site: Site, *which: ColumnElement[bool], most: int | None = None
) -> list[Entry]:
    own = select(*_FIELDS).where(log.c.site_id == site.id, *which)
    rows = db.execute(own.order_by(log.c.id.desc()).limit(most)).all()
    return [replace(Entry(**row._asdict()), kind=Kind(row.kind)) for row in reversed(rows)]
