"""The definitions of totals, a site's own and its lake's. Their values are never stored."""

from dataclasses import replace

from sqlalchemy import JSON, Column, Connection, ForeignKey, String, Table, delete, insert, select

from models.derived import Derived
from models.json_keys import JsonFormat
from models.measures.counterparts import converted, counterparts
from store.data.variables import merged_variables_of, variables_of
from store.lakes import mark_lake_changed, variables_of_lake
from store.schema import metadata
from store.sites import Site, mark_record_changed

derived_variables = Table(
    "derived_variables",
    metadata,
    Column("site_id", ForeignKey("sites.id"), primary_key=True),
    Column("name", String, primary_key=True),
    Column("definition", JSON, nullable=False),
)
lake_totals = Table(
    "lake_totals",
    metadata,
    Column("lake_id", ForeignKey("lakes.id"), primary_key=True),
    Column("name", String, primary_key=True),
    Column("definition", JSON, nullable=False),
)
_DERIVED = JsonFormat(Derived)


def derived_of(db: Connection, site: Site) -> list[Derived]:
    """Return those in force at a site, by name. Its own takes the place of its lake's namesake."""
    every = [*totals_from_lake(db, site), *own_derived_of(db, site)]
    by_name = {derived.variable.name: derived for derived in every}
    return [by_name[name] for name in sorted(by_name)]


def own_derived_of(db: Connection, site: Site) -> list[Derived]:
    return _read(db, derived_variables, site_id=site.id)


def totals_of_lake(db: Connection, lake_id: int | None) -> list[Derived]:
    return _read(db, lake_totals, lake_id=lake_id) if lake_id else []


def totals_from_lake(db: Connection, site: Site) -> list[Derived]:
    """Return the lake's totals, as sums of the site's own variables in their own units."""
    if not (totals := totals_of_lake(db, site.lake_id)):
        return []
    of_lake = variables_of_lake(db, site.lake_id)
    held, merged = variables_of(db, site), merged_variables_of(db, site)

    def at_site(total: Derived) -> Derived:
        parts = {}
        for name, factor in total.parts.items():
            own = counterparts(of_lake[name], held, merged) if name in of_lake else []
            if own and own[0].name != name:
                parts[own[0].name] = converted(factor, own[0].unit, of_lake[name].unit)
            else:
                parts[name] = factor
        return replace(total, parts=parts)

    return list(map(at_site, totals))


def put_derived(db: Connection, site: Site, derived: Derived) -> None:
    name, definition = derived.variable.name, _DERIVED.to_plain(derived)
    remove_derived(db, site, name)
    db.execute(insert(derived_variables).values(site_id=site.id, name=name, definition=definition))


def remove_derived(db: Connection, site: Site, name: str) -> None:
    mark_record_changed(db, site)
    db.execute(delete(derived_variables).filter_by(site_id=site.id, name=name))


def put_lake_total(db: Connection, lake_id: int, total: Derived) -> None:
    name, definition = total.variable.name, _DERIVED.to_plain(total)
    remove_lake_total(db, lake_id, name)
    db.execute(insert(lake_totals).values(lake_id=lake_id, name=name, definition=definition))


def remove_lake_total(db: Connection, lake_id: int, name: str) -> None:
    mark_lake_changed(db, lake_id)
    db.execute(delete(lake_totals).filter_by(lake_id=lake_id, name=name))


def _read(db: Connection, table: Table, **owner: int) -> list[Derived]:
    own = select(table.c.definition).filter_by(**owner).order_by(table.c.name)
    return list(map(_DERIVED.from_plain, db.scalars(own)))
