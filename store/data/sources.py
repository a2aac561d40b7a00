"""Where a site's data come from: remembered layouts, feeds, and files in its watched folder."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Connection,
    DateTime,
    ForeignKey,
    Integer,
    String,
    Table,
    Text,
    delete,
    insert,
    select,
)

from models.import_choices import Choices
from models.json_keys import JsonFormat
from store.schema import metadata
from store.sites import Site, mark_changed

CHOICES = JsonFormat(Choices)

layouts = Table(
    "layouts",
    metadata,
    Column("site_id", ForeignKey("sites.id"), primary_key=True),
    Column("signature", String, primary_key=True),
    Column("file_name", String, nullable=False),
    Column("choices", JSON, nullable=False),
)

feeds = Table(
    "feeds",
    metadata,
    Column("site_id", ForeignKey("sites.id"), primary_key=True),
    Column("service", String, primary_key=True),
    Column("place", String, primary_key=True),
    Column("since", Integer, nullable=False),
    Column("fetched_to", Integer),
    Column("tried_at", DateTime),
    Column("failed", Boolean, nullable=False),
    Column("message", Text, nullable=False),
    Column("series", JSON),
)

watched_files = Table(
    "watched_files",
    metadata,
    Column("site_id", ForeignKey("sites.id"), primary_key=True),
    Column("file_name", String, primary_key=True),
    Column("stamp", String, nullable=False),
    Column("seen_at", DateTime, nullable=False),
    Column("failed", Boolean, nullable=False),
    Column("message", Text, nullable=False),
)


@dataclass(frozen=True)
class RememberedLayout:
    signature: str
    file_name: str  # the last file that had this layout
    choices: Choices


@dataclass(frozen=True)
class Feed:
    service: str
    place: str  # a gauge, or latitude and longitude
    since: int
    fetched_to: int | None = None  # the last day that had a value
    tried_at: datetime | None = None
    failed: bool = False
    message: str = ""
    series: dict[str, str] | None = None  # by the service's id: what sets its variable's name apart


@dataclass(frozen=True)
class WatchedFile:
    file_name: str
    stamp: str  # changes when the file is worth trying again
    seen_at: datetime
    failed: bool
    message: str


def layouts_of(db: Connection, site: Site) -> dict[str, RememberedLayout]:
    rows = db.execute(select(layouts).where(layouts.c.site_id == site.id).order_by("file_name"))
    return {
        row.signature: RememberedLayout(
            row.signature, row.file_name, CHOICES.from_plain(row.choices)
        )
        for row in rows
    }


def remember(db: Connection, site: Site, layout: RememberedLayout) -> None:
    choices = CHOICES.to_plain(layout.choices)
    _put(db, layouts, site, vars(layout) | {"choices": choices})


def forget(db: Connection, site: Site, signature: str) -> None:
    db.execute(delete(layouts).filter_by(site_id=site.id, signature=signature))


def feeds_of(db: Connection, site: Site) -> list[Feed]:
    rows = db.execute(select(feeds).where(feeds.c.site_id == site.id).order_by("service", "place"))
    return [Feed(*row[1:]) for row in rows]


def put_feed(db: Connection, site: Site, feed: Feed) -> None:
    mark_changed(db, site)
    _put(db, feeds, site, vars(feed))


def remove_feed(db: Connection, site: Site, service: str, place: str) -> None:
    mark_changed(db, site)
    db.execute(delete(feeds).filter_by(site_id=site.id, service=service, place=place))


def watched_of(db: Connection, site: Site) -> list[WatchedFile]:
    """Return a site's watched files, newest first."""
    own = select(watched_files).where(watched_files.c.site_id == site.id)
    return [
        WatchedFile(*row[1:]) for row in db.execute(own.order_by(watched_files.c.seen_at.desc()))
    ]


def put_watched(db: Connection, site: Site, file: WatchedFile) -> None:
    mark_changed(db, site)
    _put(db, watched_files, site, vars(file))


def forget_watched(db: Connection, site: Site, names: Iterable[str]) -> None:
    mark_changed(db, site)
    own = delete(watched_files).filter_by(site_id=site.id)
    db.execute(own.where(watched_files.c.file_name.in_(names)))


def _put(db: Connection, table: Table, site: Site, values: dict[str, object]) -> None:
    row = {"site_id": site.id, **values}
    db.execute(delete(table).where(*(key == row[key.name] for key in table.primary_key)))
    db.execute(insert(table).values(row))
