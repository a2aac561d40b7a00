"""Each site's own recipients, and what every recipient was last told of a site."""

from collections.abc import Iterable

from sqlalchemy import (
    JSON,
    Column,
    Connection,
    ForeignKey,
    Integer,
    String,
    Table,
    Text,
    delete,
    insert,
    select,
)

from models.alerts.notices import Channel, Recipient
from store.schema import metadata
from store.sites import Site

recipients = Table(
    "recipients",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("site_id", ForeignKey("sites.id"), nullable=False, index=True),
    Column("channel", String, nullable=False),
    Column("address", Text, nullable=False),
    sqlite_autoincrement=True,
)

last_told = Table(
    "last_told",
    metadata,
    Column("site_id", ForeignKey("sites.id"), primary_key=True),
    Column("channel", String, primary_key=True),
    Column("address", Text, primary_key=True),
    Column("concerns", JSON, nullable=False),
)


def recipients_of(db: Connection, site: Site) -> dict[int, Recipient]:
    """By id."""
    rows = db.execute(select(recipients).filter_by(site_id=site.id).order_by("id"))
    return {row.id: Recipient(Channel(row.channel), row.address) for row in rows}


def add_recipient(db: Connection, site: Site, recipient: Recipient) -> None:
    db.execute(insert(recipients).values(site_id=site.id, **vars(recipient)))


def remove_recipient(db: Connection, site: Site, recipient: Recipient) -> None:
    for table in recipients, last_told:
        db.execute(delete(table).filter_by(site_id=site.id, **vars(recipient)))


def told_of(db: Connection, site: Site) -> dict[Recipient, frozenset[str]]:
    """The concerns that each recipient knows of."""
    rows = db.execute(select(last_told).filter_by(site_id=site.id))
    return {Recipient(Channel(row.channel), row.address): frozenset(row.concerns) for row in rows}


def set_told(db: Connection, site: Site, recipient: Recipient, concerns: Iterable[str]) -> None:
    key = {"site_id": site.id, **vars(recipient)}
    db.execute(delete(last_told).filter_by(**key))
    db.execute(insert(last_told).values(**key, concerns=sorted(concerns)))
