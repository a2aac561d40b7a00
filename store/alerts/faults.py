"""What last went wrong at a site while nobody was watching. A fault lasts until it is cleared."""

from sqlalchemy import Column, Connection, ForeignKey, String, Table, Text, delete, insert, select

from store.schema import metadata, sites
from store.sites import Site, mark_changed

FOLDER, DAILY_RUN = "folder", "daily run"

faults = Table(
    "faults",
    metadata,
    Column("site_id", ForeignKey("sites.id"), primary_key=True),
    Column("source", String, primary_key=True),
    Column("message", Text, nullable=False),
)


def faults_of(db: Connection, site: Site) -> dict[str, str]:
    """Return a site's faults by source."""
    rows = db.execute(select(faults).filter_by(site_id=site.id))
    return {row.source: row.message for row in rows}


def faults_from(db: Connection, source: str) -> dict[str, str]:
    """Return one source's faults, by the site's name."""
    found = select(sites.c.name, faults.c.message).join(faults).where(faults.c.source == source)
    return {row.name: row.message for row in db.execute(found.order_by(sites.c.name))}


def set_fault(db: Connection, site: Site, source: str, message: str) -> None:
    """Store a site's fault. An empty message clears it."""
    if faults_of(db, site).get(source, "") == message:
        return
    mark_changed(db, site)
    db.execute(delete(faults).filter_by(site_id=site.id, source=source))
    if message:
        db.execute(insert(faults).values(site_id=site.id, source=source, message=message))
