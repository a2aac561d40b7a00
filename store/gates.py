"""The depths from which a site can draw its water."""

from collections.abc import Iterable
from dataclasses import asdict

from sqlalchemy import (
    Boolean,
    Column,
    Connection,
    Double,
    ForeignKey,
    String,
    Table,
    delete,
    insert,
    select,
)

from models.gates import Gate
from store.schema import metadata
from store.sites import Site, mark_changed

gates = Table(
    "gates",
    metadata,
    Column("site_id", ForeignKey("sites.id"), primary_key=True),
    Column("name", String, primary_key=True),
    Column("depth_m", Double, nullable=False),
    Column("in_use", Boolean, nullable=False),
)


def gates_of(db: Connection, site: Site) -> list[Gate]:
    """Return a site's gates, from the top down."""
    own = select(*gates.c["name", "depth_m", "in_use"]).filter_by(site_id=site.id)
    return [Gate(*row) for row in db.execute(own.order_by("depth_m", "name"))]


def replace_gates(db: Connection, site: Site, new: Iterable[Gate]) -> None:
    mark_changed(db, site)
    db.execute(delete(gates).filter_by(site_id=site.id))
    for gate in new:
        db.execute(insert(gates).values(site_id=site.id, **asdict(gate)))
