"""Sites, with the names that they have had."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from uuid import uuid4

from sqlalchemy import ColumnElement, Connection, Select, delete, insert, select, update

from store.schema import former_names, lakes, sites


@dataclass(frozen=True)
class Site:
    id: int
    name: str
    simulated: bool
    record_stamp: str
    # Not compared, so that a loaded record and model stay cached when only this changes.
    stamp: str = field(compare=False)
    lake: str | None  # its name
    is_intake: bool
    lake_id: int | None
    archived_at: datetime | None  # from then on it can only be read


_SITES: Select[*tuple[Any, ...]] = select(
    *sites.c["id", "name", "simulated", "record_stamp", "stamp"],
    lakes.c.name.label("lake"),
    *sites.c["is_intake", "lake_id", "archived_at"],
).outerjoin_from(sites, lakes)


def all_sites(db: Connection, archived: bool = False) -> list[Site]:
    """Return the sites that are in use, or else the archived ones, by name."""
    is_wanted = sites.c.archived_at.is_not(None) if archived else sites.c.archived_at.is_(None)
    return [Site(*row) for row in db.execute(_SITES.where(is_wanted).order_by(sites.c.name))]


def find_site(db: Connection, name: str) -> Site | None:
    """Return the site that has this name, or that had it."""
    had_it = select(former_names.c.site_id).where(former_names.c.name == name)
    row = db.execute(_SITES.where((sites.c.name == name) | sites.c.id.in_(had_it))).first()
    return Site(*row) if row else None


def site_by_id(db: Connection, key: int) -> Site | None:
    row = db.execute(_SITES.where(sites.c.id == key)).first()
    return Site(*row) if row else None


def sites_of_lake(db: Connection, lake_id: int | None) -> list[Site]:
    """Return a lake's sites, oldest first."""
    own = _SITES.where(sites.c.lake_id == lake_id).order_by(sites.c.id)
    return [Site(*row) for row in db.execute(own)] if lake_id else []


def neighbours_of(db: Connection, site: Site) -> list[Site]:
    return [other for other in sites_of_lake(db, site.lake_id) if other.id != site.id]


def add_site(db: Connection, name: str, simulated: bool) -> Site:
    values = {"name": name, "simulated": simulated, "record_stamp": uuid4().hex, "stamp": ""}
    key = db.execute(insert(sites).values(values).returning(sites.c.id)).scalar_one()
    return Site(*db.execute(_SITES.where(sites.c.id == key)).one())


def change_site(db: Connection, site: Site, **values: object) -> Site:
    """Store a site's name, lake or state, and return it as it then is."""
    mark_record_changed(db, site)  # in the lake that it leaves, and then in the one that it joins
    db.execute(update(sites).where(sites.c.id == site.id).values(values))
    own = _SITES.where(sites.c.id == site.id)
    mark_record_changed(db, Site(*db.execute(own).one()))
    return Site(*db.execute(own).one())


def names_had(db: Connection) -> dict[str, int]:
    """Return the id of the site that had each former name, oldest name first."""
    had = select(former_names.c.name, former_names.c.site_id).order_by(former_names.c.id)
    return dict(db.execute(had.where(former_names.c.site_id.is_not(None))).all())


def keep_former_name(db: Connection, site: Site) -> None:
    db.execute(insert(former_names).values(name=site.name, site_id=site.id))


def forget_name(db: Connection, site: Site, name: str) -> None:
    db.execute(delete(former_names).filter_by(name=name, site_id=site.id))


def mark_record_changed(db: Connection, site: Site) -> None:
    """Give a site new stamps. Its neighbours read its record, so theirs changes too."""
    mark_changed(db, site)
    db.execute(update(sites).where(_in_lake_of(site)).values(record_stamp=uuid4().hex))


def mark_changed(db: Connection, site: Site) -> None:
    db.execute(update(sites).where(sites.c.id == site.id).values(stamp=uuid4().hex))


def stamps(db: Connection) -> dict[str, str]:
    """Return each site's stamp, by name. It changes with every write to that site."""
    return dict(db.execute(select(sites.c.name, sites.c.stamp)).all())


def _in_lake_of(site: Site) -> ColumnElement[bool]:
    itself = sites.c.id == site.id
    return itself | (sites.c.lake_id == site.lake_id) if site.lake_id else itself
