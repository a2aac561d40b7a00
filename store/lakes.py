"""Lakes, and the variables that their levels and totals are about."""

from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import Column, Connection, ForeignKey, String, Table, delete, insert, select, update

from models.record import Variable
from store.schema import former_names, lakes, metadata
from store.sites import mark_record_changed, sites_of_lake

# A site follows each of these with whichever of its own variables measures the same.
lake_variables = Table(
    "lake_variables",
    metadata,
    Column("lake_id", ForeignKey("lakes.id"), primary_key=True),
    Column("name", String, primary_key=True),
    Column("label", String, nullable=False),
    Column("unit", String, nullable=False),
    Column("group_name", String, nullable=False),
)


@dataclass(frozen=True)
class Lake:
    id: int
    name: str


def all_lakes(db: Connection) -> list[Lake]:
    return [Lake(*row) for row in db.execute(select(lakes).order_by(lakes.c.name))]


def find_lake(db: Connection, name: str) -> Lake | None:
    """Return the lake that has this name in any case, or failing that the one that had it."""
    had = (
        select(former_names.c.name, lakes.c.id, lakes.c.name)
        .join(lakes)
        .order_by(former_names.c.id.desc())
    )
    named = [(lake.name, lake) for lake in all_lakes(db)]
    named += [(former, Lake(key, own)) for former, key, own in db.execute(had)]
    return next((lake for own, lake in named if own.casefold() == name.casefold()), None)


def add_lake(db: Connection, name: str) -> Lake:
    return Lake(
        db.execute(insert(lakes).values(name=name).returning(lakes.c.id)).scalar_one(), name
    )


def rename_lake(db: Connection, lake: Lake, name: str) -> None:
    db.execute(insert(former_names).values(name=lake.name, lake_id=lake.id))
    db.execute(update(lakes).filter_by(id=lake.id).values(name=name))
    mark_lake_changed(db, lake.id)


def mark_lake_changed(db: Connection, lake_id: int) -> None:
    for site in sites_of_lake(db, lake_id):
        mark_record_changed(db, site)


def variables_of_lake(db: Connection, lake_id: int | None) -> dict[str, Variable]:
    own = select(*lake_variables.c["name", "label", "unit", "group_name"]).filter_by(
        lake_id=lake_id
    )
    return {row.name: Variable(*row) for row in db.execute(own)} if lake_id else {}


def put_variables(db: Connection, lake_id: int, variables: Iterable[Variable]) -> None:
    for variable in variables:
        key = {"lake_id": lake_id, "name": variable.name}
        db.execute(delete(lake_variables).filter_by(**key))
        rest = {"label": variable.label, "unit": variable.unit, "group_name": variable.group}
        db.execute(insert(lake_variables).values(**key, **rest))
