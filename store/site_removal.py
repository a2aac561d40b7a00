"""Remove a site with everything that refers to it."""

from sqlalchemy import ColumnElement, Connection, MetaData, Table, select

from store.alerts.levels import replace_levels_of_lake
from store.sites import Site, mark_record_changed, neighbours_of


def remove_site(db: Connection, site: Site) -> None:
    if site.lake and not neighbours_of(db, site):
        replace_levels_of_lake(db, site.lake, [])
    mark_record_changed(db, site)
    schema = MetaData()
    schema.reflect(db)
    sites = schema.tables["sites"]
    _remove(db, sites, sites.c.id == site.id)


def _remove(db: Connection, table: Table, which: ColumnElement[bool]) -> None:
    for child in table.metadata.tables.values():
        for key in child.foreign_keys:
            if key.column.table is table and child is not table:
                _remove(db, child, key.parent.in_(select(key.column).where(which)))
    db.execute(table.delete().where(which))
