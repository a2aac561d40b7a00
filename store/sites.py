"""Sites, and the lakes that they belong to. A lake is a name that its sites share."""

from dataclasses import dataclass, field, fields
from uuid import uuid4

from sqlalchemy import ColumnElement, Connection, insert, select, update

from store.schema import sites


@dataclass(frozen=True)
class Site:
    id: int
    name: str
    simulated: bool
    record_stamp: str
    # Not compared, so that a loaded record and model stay cached when only this changes.
    stamp: str = field(compare=False)
    lake: str | None
    is_intake: bool


_FIELDS = [sites.c[each.name] for each in fields(Site)]


def all_sites(db: Connection) -> list[Site]:
    return [Site(*row) for row in db.execute(select(*_FIELDS).order_by(sites.c.name))]


def find_site(db: Connection, name: str) -> Site | None:
    row = db.execute(select(*_FIELDS).where(sites.c.name == name)).first()
    return Site(*row) if row else None


def sites_of_lake(db: Connection, lake: str) -> list[Site]:
    """Oldest first."""
    own = select(*_FIELDS).where(sites.c.lake == lake)
    return [Site(*row) for row in db.execute(own.order_by(sites.c.id))]


def neighbours_of(db: Connection, site: Site) -> list[Site]:
    return (
        [each for each in sites_of_lake(db, site.lake) if each.id != site.id] if site.lake else []
    )


def add_site(db: Connection, name: str, simulated: bool) -> Site:
    values = {"name": name, "simulated": simulated, "record_stamp": uuid4().hex, "stamp": ""}
    return Site(*db.execute(insert(sites).values(values).returning(*_FIELDS)).one())


def place_site(db: Connection, site: Site, lake: str | None, is_intake: bool) -> Site:
    mark_record_changed(db, site)  # in the lake that it leaves, and then in the one that it joins
    own = update(sites).where(sites.c.id == site.id).values(lake=lake, is_intake=is_intake)
    placed = Site(*db.execute(own.returning(*_FIELDS)).one())
    mark_record_changed(db, placed)
    return placed


def mark_record_changed(db: Connection, site: Site) -> None:
    """Its neighbours read its record too."""
    mark_changed(db, site)
    db.execute(update(sites).where(_in_lake_of(site)).values(record_stamp=uuid4().hex))


def mark_changed(db: Connection, site: Site) -> None:
    db.execute(update(sites).where(sites.c.id == site.id).values(stamp=uuid4().hex))


def stamps(db: Connection) -> dict[str, str]:
    """Return each site's stamp, by name. It changes with every write to that site."""
    return dict(db.execute(select(sites.c.name, sites.c.stamp)).all())


def _in_lake_of(site: Site) -> ColumnElement[bool]:
    itself = sites.c.id == site.id
    return itself | (sites.c.lake == site.lake) if site.lake else itself
