"""Each site's own recipients, and the housekeeping that each was last told of."""

from dataclasses import dataclass

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Connection,
    ForeignKey,
    Integer,
    String,
    Table,
    Text,
    delete,
    false,
    insert,
    select,
    update,
)

from models.alerts.notices import Channel, Recipient
from store.schema import metadata, sites
from store.sites import Site

recipients = Table(
    "recipients",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("site_id", ForeignKey("sites.id"), nullable=False, index=True),
    Column("channel", String, nullable=False),
    Column("address", Text, nullable=False),
    # The second list hears only of alarms that the first has left unanswered.
    Column("is_second", Boolean, nullable=False, server_default=false()),
    sqlite_autoincrement=True,
)

last_told = Table(
    "last_told",
    metadata,
    Column("site_id", ForeignKey("sites.id"), primary_key=True),
    Column("channel", String, primary_key=True),
    Column("address", Text, primary_key=True),
    Column("concerns", JSON, nullable=False),
    Column("digest_day", Integer, nullable=False, server_default="0"),
)


@dataclass(frozen=True)
class Told:
    """What a recipient knows of a site's housekeeping."""

    items: frozenset[str] = frozenset()
    digest_day: int = 0


def recipients_of(db: Connection, site: Site, is_second: bool = False) -> dict[int, Recipient]:
    """Return those on one of the site's two lists, by id."""
    own = select(recipients).filter_by(site_id=site.id, is_second=is_second).order_by("id")
    return {row.id: Recipient(Channel(row.channel), row.address) for row in db.execute(own)}


def add_recipient(db: Connection, site: Site, recipient: Recipient, is_second: bool) -> None:
    db.execute(insert(recipients).values(site_id=site.id, is_second=is_second, **vars(recipient)))


def remove_recipient(db: Connection, site: Site, key: int) -> None:
    db.execute(delete(recipients).filter_by(site_id=site.id, id=key))


def told_of(db: Connection, site: Site) -> dict[Recipient, Told]:
    """Return an entry for each recipient who has been told what is in force at the site."""
    return {
        Recipient(Channel(row.channel), row.address): Told(frozenset(row.concerns), row.digest_day)
        for row in db.execute(select(last_told).filter_by(site_id=site.id))
    }


def set_told(db: Connection, site: Site, recipient: Recipient, told: Told | None) -> None:
    """Store what a recipient knows. None forgets them."""
    key = {"site_id": site.id, **vars(recipient)}
    db.execute(delete(last_told).filter_by(**key))
    if told is not None:
        values = {"concerns": sorted(told.items), "digest_day": told.digest_day}
        db.execute(insert(last_told).values(**key, **values))


def remind_minutes_of(db: Connection, site: Site) -> int:
    return int(db.execute(select(sites.c.remind_minutes).filter_by(id=site.id)).scalar_one())


def set_remind_minutes(db: Connection, site: Site, minutes: int) -> None:
    db.execute(update(sites).filter_by(id=site.id).values(remind_minutes=minutes))
