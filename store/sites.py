"""Sites."""

from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

from sqlalchemy import Connection, insert, select, update

from store.schema import sites


@dataclass(frozen=True)
class Site:
    id: int
    name: str
    simulated: bool
    record_stamp: str
    # Not compared, so that a loaded record and model stay cached when only this changes.
    stamp: str = field(compare=False)


def all_sites(db: Connection) -> list[Site]:
    return [Site(*row) for row in db.execute(select(sites).order_by(sites.c.name))]


def find_site(db: Connection, name: str) -> Site | None:
    row = db.execute(select(sites).where(sites.c.name == name)).first()
    return Site(*row) if row else None


def add_site(db: Connection, name: str, simulated: bool) -> Site:
    values = {"name": name, "simulated": simulated, "record_stamp": uuid4().hex, "stamp": ""}
    row: Any = db.execute(insert(sites).values(values).returning(sites)).one()
    return Site(*row)


def mark_record_changed(db: Connection, site: Site) -> None:
    db.execute(update(sites).where(sites.c.id == site.id).values(record_stamp=uuid4().hex))


def mark_changed(db: Connection, site: Site) -> None:
    db.execute(update(sites).where(sites.c.id == site.id).values(stamp=uuid4().hex))
